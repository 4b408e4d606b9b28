//! Move generation on every CPU path.

use std::hint::black_box;

use criterion::{Criterion, Throughput};
use plyometer_engine::bench;
use plyometer_movegen::cpu::{Cpu, Path};
use plyometer_movegen::{GenType, MoveList, Position, with_cpu};

fn count(cpu: impl Cpu, positions: &[Position]) {
    cpu.run(
        #[inline(always)]
        || {
            for position in positions {
                black_box(black_box(position).board().count_moves(cpu));
            }
        },
    );
}

fn list(cpu: impl Cpu, positions: &[Position], plays: bool) {
    cpu.run(
        #[inline(always)]
        || {
            for position in positions {
                let mut moves = MoveList::new();
                black_box(position).for_each_move(
                    cpu,
                    GenType::All,
                    #[inline(always)]
                    |mv| moves.push(mv),
                );
                for &mv in black_box(&moves).iter().filter(|_| plays) {
                    black_box(position.after(mv));
                }
            }
        },
    );
}

pub fn measure(criterion: &mut Criterion) {
    let positions = bench::positions();
    for path in Path::available() {
        let mut group = criterion.benchmark_group(format!("movegen/{}", path.name()));
        group.throughput(Throughput::Elements(positions.len() as u64));
        with_cpu!(path, cpu => {
            group.bench_function("count", |timer| timer.iter(|| count(cpu, &positions)));
            group.bench_function("list", |timer| timer.iter(|| list(cpu, &positions, false)));
            group.bench_function("list and play", |timer| timer.iter(|| list(cpu, &positions, true)));
        });
    }
}
