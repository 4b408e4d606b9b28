//! Criterion benchmarks of the hot paths.

mod engine;
mod movegen;
mod perft;

fn main() {
    let mut criterion = criterion::Criterion::default().configure_from_args();
    movegen::measure(&mut criterion);
    perft::measure(&mut criterion);
    engine::measure(&mut criterion);
    criterion.final_summary();
}
