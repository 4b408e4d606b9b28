//! Leaves a second: by plain move generation, by the two-ply shortcut, and of whole counts.

use std::hint::black_box;
use std::sync::atomic::AtomicBool;

use criterion::{Criterion, Throughput};
use plyometer_movegen::cpu::{Cpu, Path, Portable};
use plyometer_movegen::{Board, Position, Variant, with_cpu};
use plyometer_perft::Depth;
use plyometer_perft::exact::{Settings, TwoPlies, count};

/// Each with a depth that takes some tens of milliseconds.
const POSITIONS: [(&str, &str, u32); 3] = [
    ("start", "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq -", 6),
    ("kiwipete", "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq -", 5),
    ("ending", "8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - -", 7),
];

fn board(fen: &str) -> Board {
    *Position::from_fen(fen, Variant::Standard).expect("the position is legal").board()
}

fn children(board: Board) -> impl Iterator<Item = Board> {
    board.legal_moves().into_iter().map(move |mv| board.after(mv))
}

fn play_two_plies(cpu: impl Cpu, board: &Board) -> u32 {
    cpu.run(
        #[inline(always)]
        || {
            let mut leaves = 0;
            for &mv in &board.legal_moves() {
                leaves += board.after(mv).count_moves(cpu);
            }
            leaves
        },
    )
}

fn last_two_plies(criterion: &mut Criterion) {
    for (name, fen, _) in POSITIONS {
        let boards: Vec<_> = children(board(fen)).flat_map(children).collect();
        let sum =
            |leaves: &dyn Fn(&Board) -> u32| black_box(&boards).iter().map(leaves).sum::<u32>();
        let mut group = criterion.benchmark_group(format!("two-plies/{name}"));
        let leaves = sum(&|board| play_two_plies(Portable, board));
        group.throughput(Throughput::Elements(leaves.into()));
        for path in Path::available() {
            group.bench_function(format!("plain/{}", path.name()), |bencher| {
                bencher.iter(|| sum(&|board| with_cpu!(path, cpu => play_two_plies(cpu, board))));
            });
            group.bench_function(format!("shortcut/{}", path.name()), |bencher| {
                let mut shortcut = TwoPlies::new(path);
                bencher.iter(|| shortcut.count(black_box(&boards)).iter().sum::<u32>());
            });
        }
    }
}

fn whole_counts(criterion: &mut Criterion) {
    for (name, fen, plies) in POSITIONS {
        let (board, depth) = (board(fen), Depth::new(plies).expect("the depth is small"));
        let leaves = |hash_megabytes| {
            let settings = Settings { hash_megabytes, ..Settings::default() };
            count(&board, depth, &settings, &AtomicBool::new(false)).expect("nothing stops it")
        };
        let mut group = criterion.benchmark_group(format!("perft/{name}"));
        group.sample_size(10).throughput(Throughput::Elements(leaves(0) as u64));
        group.bench_function("no-table", |bencher| bencher.iter(|| leaves(0)));
        group.bench_function("table", |bencher| bencher.iter(|| leaves(64)));
    }
}

pub fn measure(criterion: &mut Criterion) {
    last_two_plies(criterion);
    whole_counts(criterion);
}
