//! Names the rule of chess behind a move that was missed, invented or badly made.

use plyometer_movegen::cpu::{Cpu, Portable};
use plyometer_movegen::{
    Bitboard, Board, Castle, Move, MoveKind, Position, Rank, Role, Square, attacks,
};

use super::Setup;

/// What is special about a legal move that a generator might miss.
pub(super) fn of_legal(position: &Position, mv: Move) -> &'static str {
    let (board, role) = (position.board(), position.mover(mv).role());
    let is_pinned = position.check_info().pins().contains(mv.from());
    let captures = position.victim(mv).is_some();
    match mv.kind() {
        MoveKind::Castle => {
            let castle = Castle { king: mv.from(), rook: mv.to() };
            let rook_path = attacks::between(mv.from(), mv.to()) | mv.to().bitboard();
            if (rook_path & !castle.king_path() & attacked(board)).any() {
                "castling, which is legal though the rook or a square that only it crosses is attacked"
            } else {
                "castling, with the right intact and the king's path empty and safe"
            }
        }
        MoveKind::EnPassant if position.is_check() => {
            "an en-passant capture of the pawn that gives check"
        }
        MoveKind::EnPassant if is_pinned => "an en-passant capture along the line of a pin",
        MoveKind::EnPassant => "an en-passant capture",
        MoveKind::KnightPromotion | MoveKind::BishopPromotion | MoveKind::RookPromotion => {
            "a promotion to a piece other than a queen"
        }
        _ if is_pinned && captures => "a pinned piece capturing the piece that pins it",
        _ if is_pinned => "a pinned piece moving along the line of its pin",
        _ if role == Role::King => "a king's move to a square that is not attacked",
        MoveKind::DoublePush if position.is_check() => "a pawn's double step that blocks a check",
        _ if position.is_check() && captures => "a capture of the piece that gives check",
        _ if position.is_check() => "a move that blocks a check",
        MoveKind::QueenPromotion if captures => "a promotion that captures",
        MoveKind::QueenPromotion => "a promotion",
        MoveKind::DoublePush => "a pawn's double step from its first square",
        _ if role == Role::Pawn && captures => "a pawn's capture",
        _ if captures => "an ordinary capture",
        _ => "an ordinary move",
    }
}

/// What has to be updated when a legal move is made.
pub(super) fn of_making(position: &Position, mv: Move) -> &'static str {
    let board = position.board();
    let lost_rights = board.castling_rooks() & !board.after(mv).castling_rooks();
    match mv.kind() {
        MoveKind::Castle => "castling moves both king and rook, and ends both castling rights",
        MoveKind::EnPassant => {
            "an en-passant capture removes a pawn that is not on its destination"
        }
        _ if lost_rights.contains(mv.to()) => "capturing a rook at home ends its castling right",
        _ if lost_rights.contains(mv.from()) => "a rook that moves loses its castling right",
        _ if lost_rights.any() => "a king that moves loses both castling rights",
        _ if mv.promotion().is_some() => "a promotion replaces the pawn with the chosen piece",
        MoveKind::DoublePush => {
            "a double step sets the en-passant square, and ends any earlier one"
        }
        _ if position.victim(mv).is_some() => {
            "a capture removes its victim, and ends any right to capture en passant"
        }
        _ => "every move empties its origin, and ends any right to capture en passant",
    }
}

/// Why the move called `name` does not belong in the list.
pub(super) fn of_extra(setup: &Setup, name: &str) -> &'static str {
    let (position, board) = (setup.position(), setup.position().board());
    match board.parse_move(name) {
        Ok(mv) if setup.name(mv) == name => return "a legal move that is listed twice",
        Ok(_) => return "castling misspelt: it is e1g1 in chess, and king takes rook in Chess960",
        Err(_) => {}
    }
    let square = |range| name.get(range).and_then(Square::from_name);
    let (Some(from), Some(to)) = (square(0..2), square(2..4)) else {
        return "a move off the board";
    };
    let Some(piece) = position.piece_at(from).filter(|piece| piece.color() == board.turn()) else {
        return "a move from a square that holds no piece of the side to move";
    };
    let promotes =
        piece.role() == Role::Pawn && to.rank() == Rank::Eighth.relative_to(board.turn());
    let flaw = match (piece.role(), &name[4..]) {
        (Role::King, _) if let Some(castle) = attempted_castle(board, from, to) => {
            Some(of_castling(position, castle))
        }
        _ if board.side(board.turn()).contains(to) => Some("a capture of the mover's own piece"),
        (_, "") if promotes => Some("a pawn that reaches the last rank without promoting"),
        (_, "n" | "b" | "r" | "q") if !promotes => Some("a promotion of no pawn on the last rank"),
        (Role::Pawn, "" | "n" | "b" | "r" | "q") => of_pawn_path(setup, from, to),
        (role, "") => of_piece_path(board, role, from, to),
        _ => Some("a promotion to a piece other than a queen, rook, bishop or knight"),
    };
    flaw.unwrap_or_else(|| of_king_safety(position, from, to))
}

fn attempted_castle(board: &Board, king: Square, to: Square) -> Option<Castle> {
    let us = board.turn();
    if king.rank() != Rank::First.relative_to(us) || to.rank() != king.rank() {
        return None;
    }
    if board.pieces(us, Role::Rook).contains(to) {
        return Some(Castle { king, rook: to });
    }
    let corner = Square::from_index(king.index() & !7 | if to > king { 7 } else { 0 });
    (king.index().abs_diff(to.index()) == 2).then_some(Castle { king, rook: corner })
}

fn of_castling(position: &Position, castle: Castle) -> &'static str {
    let board = position.board();
    let attacked_path = castle.king_path() & attacked(board);
    if !board.castling_rooks().contains(castle.rook) {
        "castling without the right to"
    } else if (castle.clearance() & board.occupied()).any() {
        "castling with a piece in the way of the king or the rook"
    } else if position.is_check() {
        "castling out of check"
    } else if (attacked_path & !castle.king_target().bitboard()).any() {
        "castling across an attacked square"
    } else if attacked_path.any() {
        "castling into check"
    } else {
        "castling into a check from which the rook shielded the king"
    }
}

fn of_pawn_path(setup: &Setup, from: Square, to: Square) -> Option<&'static str> {
    let board = setup.position().board();
    let (us, occupied) = (board.turn(), board.occupied());
    let ahead = from.offset(us.forward());
    if attacks::pawn(us, from).contains(to) {
        match setup.passed() == Some(to) {
            _ if occupied.contains(to) => None,
            true if board.is_check() => Some("an en-passant capture that leaves the king in check"),
            true => Some("an en-passant capture that exposes the king"),
            false => Some("a pawn's capture on an empty square, with no right to take en passant"),
        }
    } else if from.file() != to.file() && (from.index() % 8).abs_diff(to.index() % 8) == 7 {
        Some("a pawn's capture that wraps round the edge of the board")
    } else if to != ahead && to != ahead.offset(us.forward()) {
        Some("a move that no pawn can make")
    } else if to != ahead && from.rank() != Rank::Second.relative_to(us) {
        Some("a double step by a pawn that has moved")
    } else if to != ahead && occupied.contains(ahead) {
        Some("a pawn's double step over a piece")
    } else {
        occupied.contains(to).then_some("a pawn's step onto an occupied square")
    }
}

fn of_piece_path(board: &Board, role: Role, from: Square, to: Square) -> Option<&'static str> {
    let reach = |occupied| {
        let diagonal = Portable.bishop_attacks(from, occupied);
        let straight = Portable.rook_attacks(from, occupied);
        match role {
            Role::Knight => attacks::knight(from),
            Role::Bishop => diagonal,
            Role::Rook => straight,
            Role::Queen => diagonal | straight,
            Role::King | Role::Pawn => attacks::king(from),
        }
    };
    if !reach(Bitboard::EMPTY).contains(to) {
        Some("a move that this piece cannot make, as when one wraps round the edge of the board")
    } else {
        (!reach(board.occupied()).contains(to)).then_some("a slide through another piece")
    }
}

/// Why a move that its piece could otherwise make is illegal.
fn of_king_safety(position: &Position, from: Square, to: Square) -> &'static str {
    let (board, check_info) = (position.board(), position.check_info());
    let them = !board.turn();
    if from != board.king(board.turn()) {
        return if check_info.checkers.more_than_one() {
            "a move by another piece than the king in double check"
        } else if !check_info.check_mask(board.king(board.turn())).contains(to) {
            "a move that leaves the king in check"
        } else {
            "a pinned piece leaving the line of its pin"
        };
    }
    if attacks::king(board.king(them)).contains(to) {
        "a king's move next to the other king"
    } else if (board.attackers(Portable, to, board.occupied()) & board.side(them)).is_empty() {
        "a king's retreat along the line of the piece that checks it"
    } else if board.occupied().contains(to) {
        "a king's capture of a defended piece"
    } else {
        "a king's move to an attacked square"
    }
}

fn attacked(board: &Board) -> Bitboard {
    board.attacked_by(Portable, !board.turn())
}

#[cfg(test)]
mod tests {
    use plyometer_movegen::Variant;

    use super::*;

    #[test]
    fn illegal_moves_are_explained() {
        let castling = "4k3/8/8/2r2r2/8/8/8/R3K2R w KQ -";
        let pawns = "n3k3/1P6/8/7P/n7/4n3/P3P3/K7 w - -";
        for (fen, name, expected) in [
            (castling, "e1g1", "across an attacked"),
            (castling, "e1c1", "castling into check"),
            (castling, "e1f1", "to an attacked square"),
            (castling, "a1f1", "through another piece"),
            (castling, "a1b2", "cannot make"),
            (castling, "a1e1", "own piece"),
            (castling, "c5c6", "no piece of the side"),
            (castling, "a1a9", "off the board"),
            (castling, "a1a2", "twice"),
            (castling, "a1a8q", "no pawn"),
            ("4k3/8/8/8/8/8/8/R3K2R w K -", "e1h1", "misspelt"),
            ("4k3/8/8/8/8/8/8/RN2K2R w Q -", "e1c1", "in the way"),
            ("4k3/8/8/8/8/8/8/qRK5 w B -", "c1b1", "shielded"),
            (pawns, "b7b8", "without promoting"),
            (pawns, "b7a8k", "other than a queen, rook"),
            (pawns, "e2e4", "over a piece"),
            (pawns, "a2a4", "occupied"),
            (pawns, "h5h7", "has moved"),
            (pawns, "h5a7", "wraps"),
            ("2b4k/8/8/3pP3/8/7K/8/8 w - d6", "e5d6", "leaves the king in check"),
            ("4r2k/8/8/8/8/5n2/6P1/4K3 w - -", "g2f3", "double check"),
            ("8/8/8/8/8/4k3/8/4K3 w - -", "e1e2", "next to the other king"),
        ] {
            let rule = of_extra(&Setup::from_fen(fen, Variant::Standard).unwrap(), name);
            assert!(rule.contains(expected), "{name} in {fen}: {rule}");
        }
    }
}
