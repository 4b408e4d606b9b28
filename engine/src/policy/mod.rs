//! The policy: a tiny network that says how likely each quiet move is to be the best one.
//!
//! A move has a few features, whose rows sum into a hidden layer. Its logit is the first half's
//! ReLUs less the second half's. The numbers are for the trainer, and may change with any release.

mod kernels;
mod survey;

use arrayvec::ArrayVec;
use plyometer_movegen::cpu::{Cpu, Vectors};
use plyometer_movegen::{Bitboard, Move, Piece, Position, Role};

pub use self::survey::{FEATURES, Feature};
use self::survey::{FEATURES_OF_A_ROLE, Survey, Trait};

/// The rows that a move sums.
pub const FEATURES_OF_A_MOVE: usize = 7;
/// The hidden values.
pub const WIDTH: usize = 16;
/// The integer that stands for 1 in a weight, and so in a logit.
pub const UNIT: i32 = 32;

type Row = [i8; WIDTH];

/// A row for each feature.
#[repr(align(64))]
pub struct Weights(pub [Row; FEATURES]);

/// docs/training.md says how they are made.
pub static WEIGHTS: Weights =
    Weights(bytemuck::must_cast(*include_bytes!("../../built-in.policy")));

/// What all of a piece's moves share.
#[derive(Clone, Copy)]
#[repr(align(32))]
struct Origin {
    hidden: Row,
    attacks: Bitboard,
    role: Role,
}

/// Gives each of the `moves` the built-in policy's logit, at its index in `logits`.
#[inline(always)]
pub fn judge(cpu: impl Cpu, position: &Position, moves: &[Move], logits: &mut [i32]) {
    cpu.run_wide(
        #[inline(always)]
        move |vectors| {
            let survey = Survey::new(cpu, vectors, position);
            let (mut origins, mut places) = (ArrayVec::<_, 64>::new(), [0; 64]);
            for from in position.board().side(position.turn()) {
                let role = position.piece_at(from).map_or(Role::Pawn, Piece::role);
                let [a, b, c] = survey.leaving(role, from);
                let hidden = add(add(add([0; WIDTH], role, a), role, b), role, c);
                places[from.index()] = origins.len() as u8;
                origins.push(Origin { hidden, attacks: survey.attacks(role, from), role });
            }
            for (logit, &mv) in logits.iter_mut().zip(moves) {
                let Origin { hidden, attacks, role } =
                    origins[usize::from(places[mv.from().index()])];
                let [a, b, c, d] = survey.arriving(role, mv, attacks);
                let hidden = add(add(add(add(hidden, role, a), role, b), role, c), role, d);
                *logit = kernels::logit(vectors, hidden);
            }
        },
    );
}

/// Calls `visit` with the features of each of the `moves`, in order.
#[inline(always)]
pub fn for_each_features(
    cpu: impl Cpu,
    vectors: Vectors,
    position: &Position,
    moves: &[Move],
    mut visit: impl FnMut([Feature; FEATURES_OF_A_MOVE]),
) {
    let survey = Survey::new(cpu, vectors, position);
    for &mv in moves {
        let role = position.mover(mv).role();
        let [a, b, c] = survey.leaving(role, mv.from());
        let [d, e, f, g] = survey.arriving(role, mv, survey.attacks(role, mv.from()));
        let first = role.index() * FEATURES_OF_A_ROLE;
        visit([a, b, c, d, e, f, g].map(|(kind, case)| first + kind + usize::from(case)));
    }
}

/// Callers spell their sums out, as a loop over the traits is not always unrolled.
#[inline(always)]
fn add(mut hidden: Row, role: Role, (kind, case): Trait) -> Row {
    let rows = &WEIGHTS.0.as_chunks::<FEATURES_OF_A_ROLE>().0[role.index()];
    for (value, weight) in hidden.iter_mut().zip(rows[kind + usize::from(case)]) {
        *value = value.saturating_add(weight);
    }
    hidden
}

#[cfg(test)]
mod tests {
    use plyometer_movegen::cpu::{Path, Portable};
    use plyometer_movegen::{GenType, MoveList, Variant, with_cpu};

    use super::*;
    use crate::bench;

    fn logits(cpu: impl Cpu, fen: &str) -> Vec<(i32, String)> {
        let position = Position::from_fen(fen, Variant::Standard).unwrap();
        let (mut moves, mut logits) = (MoveList::new(), [0; 256]);
        position.for_each_move(cpu, GenType::Quiet, |mv| moves.push(mv));
        judge(cpu, &position, &moves, &mut logits);
        let names = moves.iter().map(|mv| mv.uci(Variant::Standard).to_string());
        let mut logits: Vec<_> = logits.into_iter().zip(names).collect();
        logits.sort();
        logits
    }

    #[test]
    fn every_path_gives_the_same_logits() {
        for fen in bench::positions().iter().map(|position| position.fen(Variant::Standard)) {
            for path in Path::available() {
                assert_eq!(with_cpu!(path, cpu => logits(cpu, &fen)), logits(Portable, &fen));
            }
        }
    }

    #[test]
    fn it_likes_a_fork_whichever_way_the_board_is_turned() {
        let cases = [
            ("r3k3/pp3ppp/8/3N4/8/8/PP3PPP/1R4K1 w - -", "d5c7"),
            ("3k3r/ppp3pp/8/4N3/8/8/PPP3PP/1K4R1 w - -", "e5f7"),
            ("1r4k1/pp3ppp/8/8/3n4/8/PP3PPP/R3K3 b - -", "d4c2"),
        ]
        .map(|(fen, fork)| {
            let (logits, moves): (Vec<_>, Vec<_>) = logits(Portable, fen).into_iter().unzip();
            assert_eq!(moves[moves.len() - 1], fork);
            logits
        });
        assert!(cases[0] == cases[1] && cases[0] == cases[2]);
    }
}
