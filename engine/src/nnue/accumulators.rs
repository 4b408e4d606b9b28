//! The accumulators along the line being searched. A move is only noted; its rows are added when
//! a position at or below it is evaluated, which many never are.

use std::sync::Arc;

use arrayvec::ArrayVec;
use plyometer_movegen::cpu::{Cpu, Vectors};
use plyometer_movegen::{Bitboard, Color, DirtyPieces, Piece, Position, Role};

use super::kernels::{Accumulator, Block, update};
use super::marks::sums::MarkSums;
use super::{Network, Parameters, Perspective, output_bucket};
use crate::depth::Ply;

#[derive(Clone, Copy)]
struct Step {
    /// What leads here from the ply before. A null move changes nothing.
    changes: Option<DirtyPieces>,
    /// By side, whether the accumulator is up to date.
    is_ready: [bool; 2],
}

/// An entry of the Finny table: the accumulator that a perspective last had. When a king changes
/// its perspective, the few pieces that have moved since then cost much less than all of them.
#[derive(Clone)]
struct FinnyEntry {
    pieces: [Bitboard; 12],
    /// By square, the feature of the piece that stands there.
    features: [u16; 64],
    accumulator: Vec<Block>,
}

#[derive(Clone)]
pub struct Accumulators {
    network: Arc<Network>,
    steps: Box<[Step; Ply::TABLE_LENGTH]>,
    /// By side, an accumulator for each ply.
    stacks: [Vec<Block>; 2],
    finny_table: [FinnyEntry; Perspective::COUNT],
    marks: MarkSums,
}

impl Accumulators {
    pub fn new(network: Arc<Network>) -> Self {
        Self {
            steps: Box::new([Step { changes: None, is_ready: [false; 2] }; Ply::TABLE_LENGTH]),
            stacks: [(); 2].map(|()| vec![Block::ZERO; network.width.blocks() * Ply::TABLE_LENGTH]),
            finny_table: std::array::from_fn(|_| FinnyEntry {
                pieces: [Bitboard::EMPTY; 12],
                features: [0; 64],
                accumulator: network.row(Parameters::BIAS_ROW).to_vec(),
            }),
            marks: MarkSums::new(&network),
            network,
        }
    }

    pub fn start_at(&mut self, root: &Position) {
        Color::ALL.into_iter().for_each(|side| self.refresh(root, Ply::ROOT, side));
        self.marks.forget(Ply::ROOT);
    }

    /// The position at `ply` follows from its parent by `changes`, or else by a null move.
    #[inline(always)]
    pub fn record(&mut self, ply: Ply, changes: Option<DirtyPieces>) {
        self.steps[ply.index()] = Step { changes, is_ready: [false; 2] };
        self.marks.forget(ply);
    }

    /// The network's output for `position`, which must be the one recorded at `ply`.
    #[inline(always)]
    pub fn evaluate(
        &mut self,
        cpu: impl Cpu,
        vectors: Vectors,
        position: &Position,
        ply: Ply,
    ) -> i32 {
        for side in Color::ALL {
            self.catch_up(position, ply, side);
        }
        let (blocks, output_bucket) =
            (self.network.width.blocks(), output_bucket(position.board().occupied()));
        let pieces = |side: Color| &self.stacks[side.index()][ply.index() * blocks..][..blocks];
        let marks = self.marks.of(cpu, vectors, &self.network, position.board(), ply);
        self.network.output(
            vectors,
            output_bucket,
            Accumulator(pieces(position.turn()), marks[0]),
            Accumulator(pieces(!position.turn()), marks[1]),
        )
    }

    #[inline(always)]
    fn catch_up(&mut self, position: &Position, ply: Ply, side: Color) {
        let perspective = Perspective::new(side, position.board().king(side));
        let mut ready = ply;
        while !self.steps[ready.index()].is_ready[side.index()] {
            if let Some(DirtyPieces { lifted: (piece, from), .. }) =
                self.steps[ready.index()].changes
                && piece.role() == Role::King
                && piece.color() == side
                && Perspective::new(side, from) != perspective
            {
                return self.refresh(position, ply, side);
            }
            ready = ready.back(1);
        }
        while ready < ply {
            ready = ready.next();
            self.apply_step(ready, side, perspective);
        }
    }

    #[inline(always)]
    fn apply_step(&mut self, ply: Ply, side: Color, perspective: Perspective) {
        let (network, step) = (&*self.network, &mut self.steps[ply.index()]);
        let blocks = network.width.blocks();
        let both = &mut self.stacks[side.index()][(ply.index() - 1) * blocks..][..2 * blocks];
        let (source, target) = both.split_at_mut(blocks);
        let row = |(piece, square)| network.row(perspective.feature(piece, square));
        step.is_ready[side.index()] = true;
        let Some(changes) = step.changes else { return target.copy_from_slice(source) };
        let (placed, lifted) = (row(changes.placed), row(changes.lifted));
        match (changes.also_placed, changes.also_lifted) {
            (_, None) => update(target, source, [placed], [lifted]),
            (None, Some(victim)) => update(target, source, [placed], [lifted, row(victim)]),
            (Some(rook), Some(corner)) => {
                update(target, source, [placed, row(rook)], [lifted, row(corner)])
            }
        }
    }

    #[inline(always)]
    fn refresh(&mut self, position: &Position, ply: Ply, side: Color) {
        let (network, perspective) =
            (&*self.network, Perspective::new(side, position.board().king(side)));
        let FinnyEntry { pieces, features, accumulator } =
            &mut self.finny_table[perspective.index()];
        // A loop for each kind of piece would be mispredicted far more often than these two.
        let (mut left, mut entered) = (Bitboard::EMPTY, Bitboard::EMPTY);
        for (piece, before) in Piece::ALL.into_iter().zip(pieces) {
            let now = position.board().pieces(piece.color(), piece.role());
            (left, entered) = (left | *before & !now, entered | now & !*before);
            *before = now;
        }
        let (mut removed, mut added) = (ArrayVec::<_, 64>::new(), ArrayVec::<_, 64>::new());
        for square in left {
            removed.push(network.row(features[square.index()].into()));
        }
        for square in entered {
            let piece = position.piece_at(square).expect("it has just entered");
            let feature = perspective.feature(piece, square);
            features[square.index()] = feature as u16;
            added.push(network.row(feature));
        }
        let target = &mut self.stacks[side.index()][ply.index() * accumulator.len()..];
        for (index, (kept, target)) in accumulator.iter_mut().zip(target).enumerate() {
            let mut sum = *kept;
            for row in &added {
                sum.add(&row[index]);
            }
            for row in &removed {
                sum.subtract(&row[index]);
            }
            (*kept, *target) = (sum, sum);
        }
        self.steps[ply.index()].is_ready[side.index()] = true;
    }
}

#[cfg(test)]
mod tests {
    use plyometer_movegen::Variant;
    use plyometer_movegen::cpu::Portable;
    use rand::seq::IndexedRandom;
    use rand::{Rng, SeedableRng};

    use super::*;
    use crate::nnue::marks::{MARKS, Marks};
    use crate::nnue::{WdlModel, Width};

    /// The slow twin: the row of every piece and mark, added to the biases.
    fn evaluate_afresh(network: &Network, position: &Position) -> i32 {
        let (mut marks, blocks) = (Marks::NONE, network.width.blocks());
        marks.find(Portable, |color, role| position.board().pieces(color, role));
        let sums = |side| {
            let perspective = Perspective::new(side, position.board().king(side));
            let mut of_pieces = network.row(Parameters::BIAS_ROW).to_vec();
            for (piece, square) in position.pieces() {
                let row = network.row(perspective.feature(piece, square));
                of_pieces.iter_mut().zip(row).for_each(|(sum, term)| sum.add(term));
            }
            let mut of_marks = vec![Block::ZERO; blocks];
            marks.for_each(|mark| {
                let row = &network.marks[usize::from(mark[side.index()]) * blocks..];
                for (sum, term) in of_marks.iter_mut().zip(row) {
                    sum.add(&Block(term.weights().map(i16::from)));
                }
            });
            (of_pieces, of_marks)
        };
        let sums = [position.turn(), !position.turn()].map(sums);
        let [stm, nstm] = sums.each_ref().map(|(pieces, marks)| Accumulator(pieces, marks));
        let output_bucket = output_bucket(position.board().occupied());
        Portable.run_wide(|vectors| network.output(vectors, output_bucket, stm, nstm))
    }

    #[test]
    fn lazy_updates_equal_a_fresh_start_however_the_line_wanders() {
        let mut random = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(1);
        let parameters = Parameters {
            width: Width::new(128).unwrap(),
            rows: (0..(Parameters::ROWS + MARKS) * 128)
                .map(|_| random.random_range(-0.6_f32..0.65).powi(3))
                .collect(),
            output_biases: random.random(),
        };
        let network = Arc::new(Network::quantise(&parameters, WdlModel::default()));
        let mut lazy = Accumulators::new(Arc::clone(&network));
        let root =
            Position::from_fen("r3k2r/1P1p4/8/2P5/5p2/8/1p2P3/R2K3R b HAha -", Variant::Chess960)
                .unwrap();
        let mut line = vec![(Ply::ROOT, root)];
        lazy.start_at(&root);
        for _ in 0..30_000 {
            if random.random_ratio(1, 8) {
                line.truncate(random.random_range(1..=line.len()));
            }
            let (ply, mut position) = line[line.len() - 1];
            if !position.is_check() && random.random_ratio(1, 10) {
                position.make_null_move();
                lazy.record(ply.next(), None);
            } else if let Some(&mv) = position.legal_moves().choose(&mut random) {
                lazy.record(ply.next(), Some(position.play(mv)));
            } else {
                continue;
            }
            line.push((ply.next(), position));
            if random.random_ratio(1, 3) {
                assert_eq!(
                    Portable.run_wide(|vectors| lazy.evaluate(
                        Portable,
                        vectors,
                        &position,
                        ply.next()
                    )),
                    evaluate_afresh(&network, &position)
                );
            }
        }
    }
}
