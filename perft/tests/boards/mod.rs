//! Random boards, and their twins in shakmaty.

use std::{array, iter};

use plyometer_movegen::{Board, Position, Variant};
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use shakmaty::fen::Fen;
use shakmaty::{CastlingMode, Chess, PositionError};

pub fn board(fen: &str) -> Board {
    *Position::from_fen(fen, Variant::Chess960).unwrap().board()
}

pub fn fen(board: &Board) -> String {
    Position::from(*board).fen(Variant::Chess960)
}

/// Nothing if no game could have led to its checks.
pub fn twin(board: &Board) -> Option<Chess> {
    let position = fen(board).parse::<Fen>().unwrap().into_position(CastlingMode::Chess960);
    position.or_else(PositionError::ignore_too_much_material).ok()
}

/// The boards of random games, out of strewn boards and of random back ranks.
pub fn random_boards(seed: u64) -> impl Iterator<Item = Board> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let game = move || {
        let (first, plies) = match random.random_ratio(1, 30) {
            true => (Some(shuffled_start(&mut random)), 150),
            false => (strewn_board(&mut random), 12),
        };
        let next = |board: &Board| Some(board.after(*board.legal_moves().choose(&mut random)?));
        Vec::from_iter(iter::successors(first, next).take(plies))
    };
    iter::repeat_with(game).flatten()
}

fn shuffled_start(random: &mut impl Rng) -> Board {
    let [black, white] = [*b"rnbqkbnr", *b"RNBQKBNR"].map(|mut rank| {
        rank.shuffle(random);
        String::from_utf8(rank.into()).unwrap()
    });
    board(&format!("{black}/pppppppp/8/8/8/8/PPPPPPPP/{white} w KQkq"))
}

/// Pieces strewn over the board, often with kings and rooks ready for Chess960 castling.
fn strewn_board(random: &mut impl Rng) -> Option<Board> {
    let density = random.random_range(0.02..0.6);
    let mut ranks: [[u8; 8]; 8] = array::from_fn(|rank| {
        let men: &[u8] = if rank % 7 == 0 { b"nbrqNBRQ111111" } else { b"pppnbrqPPPNBRQ" };
        array::from_fn(|_| match random.random_bool(density) {
            true => *men.choose(random).unwrap(),
            false => b'1',
        })
    });
    for (home, king, rook) in [(0, b'k', b'r'), (7, b'K', b'R')] {
        let mut files: [usize; 8] = array::from_fn(|file| file);
        files.shuffle(random);
        let rank = if random.random() { home } else { random.random_range(0..8) };
        (ranks[home][files[0]], ranks[home][files[1]], ranks[rank][files[2]]) = (rook, rook, king);
    }
    let placement = String::from_utf8(ranks.map(Vec::from).join(&b'/')).unwrap();
    let turn = if random.random() { 'w' } else { 'b' };
    let position = Position::from_fen(&format!("{placement} {turn} KQkq"), Variant::Chess960);
    Some(*position.ok()?.board())
}
