//! Our positions as shakmaty's, for the file formats that it knows.

use plyometer_movegen::{Color, Position, Role};
use shakmaty::{ByColor, ByRole, CastlingMode, Chess, FromSetup, Setup};

pub fn to_shakmaty(position: &Position) -> Option<Chess> {
    let board = position.board();
    let by_role = ByRole::new_with(|role| board.role(Role::ALL[role as usize - 1]).0.into());
    let by_color = ByColor {
        white: board.side(Color::White).0.into(),
        black: board.side(Color::Black).0.into(),
    };
    let setup = Setup {
        board: shakmaty::Board::try_from_bitboards(by_role, by_color).ok()?,
        turn: shakmaty::Color::from_white(board.turn() == Color::White),
        ep_square: board.en_passant().map(|square| shakmaty::Square::new(square.index() as u32)),
        castling_rights: board.castling_rooks().0.into(),
        ..Setup::empty()
    };
    Chess::from_setup(setup, CastlingMode::Chess960).ok()
}
