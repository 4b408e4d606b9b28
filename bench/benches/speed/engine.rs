//! Evaluation and search on every CPU path.

use criterion::{Criterion, Throughput};
use plyometer_engine::{Depth, Searcher, Signals, bench};
use plyometer_movegen::cpu::Path;

pub fn measure(criterion: &mut Criterion) {
    let (positions, signals) = (bench::positions(), Signals::default());
    for path in Path::available() {
        let mut searcher = Searcher::new(1).expect("a megabyte is free");
        searcher.set_cpu_path(path);
        let mut group = criterion.benchmark_group(format!("engine/{}", path.name()));

        group.throughput(Throughput::Elements(positions.len() as u64));
        group.bench_function("evaluate afresh", |timer| {
            timer.iter(|| positions.iter().map(|position| searcher.evaluate(position)).max());
        });

        let mut search =
            || bench::run(&mut searcher, Depth::new(8), &signals).expect("nothing stops it").nodes;
        group.sample_size(20).throughput(Throughput::Elements(search()));
        group.bench_function("search", |timer| timer.iter(&mut search));
    }
}
