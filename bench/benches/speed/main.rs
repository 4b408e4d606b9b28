//! Criterion benchmarks of the hot paths.

mod engine;
mod movegen;

fn main() {
    let mut criterion = criterion::Criterion::default().configure_from_args();
    movegen::measure(&mut criterion);
    engine::measure(&mut criterion);
    criterion.final_summary();
}
