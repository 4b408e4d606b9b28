//! Mating a bare king. All such positions are simply won, so games teach nothing about which are
//! nearer the end, and the way there has to be spelt out.

use plyometer_movegen::{Board, Color, Role, Square};

use crate::score::Score;

/// Every chase scores more than this.
const SURE_WIN: i32 = 3000;

/// The score for the side to move, if one side has only a king and the result is sure.
#[inline(always)]
pub fn evaluate(board: &Board) -> Option<i32> {
    let weak = Color::ALL.into_iter().find(|&color| !board.side(color).more_than_one())?;
    let score = chase(board, weak)?;
    Some(if board.turn() == weak { -score } else { score })
}

/// Whether an evaluation may be a chase's. Its small steps towards mate must reach the search as they
/// are: corrections would drown them, and fading would make the TT's old scores look like progress.
#[inline(always)]
pub fn is_sure(evaluation: Score) -> bool {
    evaluation.units().abs() > SURE_WIN
}

#[inline(never)]
fn chase(board: &Board, weak: Color) -> Option<i32> {
    let count = |role| board.role(role).count() as i32;
    let bishops_on =
        |dark| board.role(Role::Bishop).into_iter().any(|square| is_dark(square) == dark);
    let (prey, hunter) = (board.king(weak), board.king(!weak));
    let (file, rank) = coordinates(prey);
    let cornering = if board.straight_sliders().any() || bishops_on(true) && bishops_on(false) {
        12 * ((2 * file - 7).abs() + (2 * rank - 7).abs())
    } else if count(Role::Bishop) > 0 && count(Role::Knight) > 0 {
        // Bishop and knight mate only in a corner of the bishop's colour.
        let off_the_other_diagonal = if bishops_on(true) { file + rank - 7 } else { file - rank };
        60 * off_the_other_diagonal.abs()
    } else {
        // Without pawns, two knights or less cannot force mate.
        return (count(Role::Pawn) == 0 && count(Role::Knight) <= 2).then_some(0);
    };
    if board.turn() == weak && board.legal_moves().is_empty() {
        return Some(0);
    }
    let (hunter_file, hunter_rank) = coordinates(hunter);
    let distance = (file - hunter_file).abs() + (rank - hunter_rank).abs();
    let material = 100 * count(Role::Pawn)
        + 300 * (count(Role::Knight) + count(Role::Bishop))
        + 500 * count(Role::Rook)
        + 900 * count(Role::Queen);
    Some(SURE_WIN + material + cornering - 14 * distance)
}

fn coordinates(square: Square) -> (i32, i32) {
    (square.file() as i32, square.rank() as i32)
}

fn is_dark(square: Square) -> bool {
    let (file, rank) = coordinates(square);
    (file + rank) % 2 == 0
}
