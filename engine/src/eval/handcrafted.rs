//! A small tapered evaluation: material, squares, mobility, pawns and king danger.

use std::ops::{AddAssign, Mul};

use plyometer_movegen::cpu::Cpu;
use plyometer_movegen::{Bitboard, Board, Color, File, Role, attacks};

/// A term's worth in the middlegame and in the endgame.
#[derive(Clone, Copy)]
struct Pair(i32, i32);

const MATERIAL: [Pair; 6] =
    [Pair(80, 115), Pair(340, 330), Pair(355, 350), Pair(470, 600), Pair(1020, 1100), Pair(0, 0)];
/// For each step nearer the centre, and each rank further up the board.
const CENTRE: [Pair; 6] =
    [Pair(4, -2), Pair(8, 7), Pair(3, 3), Pair(2, 0), Pair(0, 6), Pair(-12, 11)];
const ADVANCE: [Pair; 6] =
    [Pair(3, 5), Pair(4, 1), Pair(1, 1), Pair(2, 4), Pair(-2, 5), Pair(-18, 5)];
/// For each safe square beyond the usual number.
const MOBILITY: [(Pair, i32); 6] = [
    (Pair(0, 0), 0),
    (Pair(6, 5), 4),
    (Pair(6, 6), 5),
    (Pair(3, 4), 6),
    (Pair(2, 4), 11),
    (Pair(0, 0), 0),
];
const KING_ATTACK: [i32; 6] = [0, 3, 2, 3, 4, 0];
const BISHOP_PAIR: Pair = Pair(25, 55);
const ROOK_ON_OPEN_FILE: Pair = Pair(24, 6);
const ISOLATED_PAWN: Pair = Pair(-9, -11);
const DOUBLED_PAWN: Pair = Pair(-8, -20);
const CONNECTED_PAWN: Pair = Pair(7, 6);
const SHIELD_PAWN: Pair = Pair(13, 0);
const PAWN_THREAT: Pair = Pair(45, 35);
const TEMPO: i32 = 16;
const OPENING_PHASE: i32 = 24;

impl AddAssign for Pair {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = Self(self.0 + other.0, self.1 + other.1);
    }
}

impl Mul<i32> for Pair {
    type Output = Self;

    #[inline(always)]
    fn mul(self, times: i32) -> Self {
        Self(self.0 * times, self.1 * times)
    }
}

/// The score for the side to move.
#[inline(always)]
pub fn evaluate(cpu: impl Cpu, board: &Board) -> i32 {
    let mut total = side(cpu, board, Color::White);
    total += side(cpu, board, Color::Black) * -1;
    let phase = force(board, Bitboard::FULL).min(OPENING_PHASE);
    let mut score = (total.0 * phase + total.1 * (OPENING_PHASE - phase)) / OPENING_PHASE;
    let leader = if score > 0 { Color::White } else { Color::Black };
    let lead = force(board, board.side(leader)) - force(board, board.side(!leader));
    if board.pieces(leader, Role::Pawn).is_empty()
        && (lead <= 1 || board.straight_sliders().is_empty() && board.diagonal_sliders().is_empty())
    {
        score /= 8;
    }
    TEMPO + if board.turn() == Color::White { score } else { -score }
}

/// The pieces on `squares`, counting a minor as 1, a rook as 2 and a queen as 4.
#[inline(always)]
fn force(board: &Board, squares: Bitboard) -> i32 {
    count((board.role(Role::Knight) | board.diagonal_sliders()) & squares)
        + 2 * count(board.straight_sliders() & squares)
        + count(board.role(Role::Queen) & squares)
}

#[inline(always)]
fn count(squares: Bitboard) -> i32 {
    squares.count() as i32
}

#[inline(always)]
fn side(cpu: impl Cpu, board: &Board, us: Color) -> Pair {
    let safe = !(board.pieces(us, Role::Pawn) | attacks::pawns(!us, board.pieces(!us, Role::Pawn)));
    let king_zone = attacks::king(board.king(!us));
    let (mut total, mut danger) = (pawns(board, us), 0);
    for role in Role::ALL {
        for square in board.pieces(us, role) {
            let (file, rank) = (square.file() as i32, square.seen_by(us).rank() as i32);
            let reach = match role {
                Role::Pawn | Role::King => Bitboard::EMPTY,
                Role::Knight => attacks::knight(square),
                Role::Bishop => cpu.diagonal_attacks(square, board.occupied()),
                Role::Rook => cpu.straight_attacks(square, board.occupied()),
                Role::Queen => {
                    cpu.diagonal_attacks(square, board.occupied())
                        | cpu.straight_attacks(square, board.occupied())
                }
            };
            let (per_square, usual) = MOBILITY[role.index()];
            total += MATERIAL[role.index()];
            total += CENTRE[role.index()] * (file.min(7 - file) + rank.min(7 - rank) - 3);
            total += ADVANCE[role.index()] * (rank - 1);
            total += per_square * (count(reach & safe) - usual);
            danger += KING_ATTACK[role.index()] * count(reach & king_zone);
            if role == Role::Rook
                && (square.file().squares() & board.pieces(us, Role::Pawn)).is_empty()
            {
                total += ROOK_ON_OPEN_FILE;
            }
        }
    }
    total += BISHOP_PAIR * i32::from(board.pieces(us, Role::Bishop).has_several());
    total += Pair((danger * danger / 3).min(450), 0);
    total
}

#[inline(always)]
fn pawns(board: &Board, us: Color) -> Pair {
    let (ours, theirs) = (board.pieces(us, Role::Pawn), board.pieces(!us, Role::Pawn));
    let (ahead, behind) = (span(us, ours), span(!us, ours));
    let contested = span(!us, theirs) | beside(span(!us, theirs));
    let (guarded, king) = (attacks::pawns(us, ours), board.king(us));
    let shelter = attacks::king(king) | attacks::king(king).shift(us.forward());

    let mut total = ISOLATED_PAWN * count(ours & !beside(ours | ahead | behind));
    total += DOUBLED_PAWN * count(ours & behind);
    total += CONNECTED_PAWN * count(ours & (guarded | beside(ours)));
    total += SHIELD_PAWN * count(ours & shelter).min(3);
    total += PAWN_THREAT * count(guarded & board.side(!us) & !theirs);
    for passer in ours & !contested & !behind {
        let (steps, stop) = (passer.seen_by(us).rank() as i32 - 1, passer.offset(us.forward()));
        let distance = |color| {
            let king = board.king(color);
            (king.file() as i32 - stop.file() as i32)
                .abs()
                .max((king.rank() as i32 - stop.rank() as i32).abs())
        };
        let freedom = if board.occupied().contains(stop) { 3 } else { 6 };
        total += Pair(
            3 * steps * steps,
            8 + freedom * steps * steps + steps * (4 * distance(!us) - 3 * distance(us)),
        );
    }
    total
}

/// The squares in front of `color`'s `pawns`.
#[inline(always)]
fn span(color: Color, pawns: Bitboard) -> Bitboard {
    let mut squares = pawns.shift(color.forward());
    for ranks in [1, 2, 4] {
        squares |= squares.shift(ranks * color.forward());
    }
    squares
}

#[inline(always)]
fn beside(squares: Bitboard) -> Bitboard {
    (squares & !File::A.squares()).shift(-1) | (squares & !File::H.squares()).shift(1)
}
