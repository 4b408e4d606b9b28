//! The lines of a Polyglot book.
//!
//! Walks that are weighted by the book would repeat its popular lines, and repeated games are no
//! evidence. So each position where the book ends is one opening.

use std::collections::HashSet;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use plyometer_files::Error;
use shakmaty::uci::UciMove;
use shakmaty::zobrist::Zobrist64;
use shakmaty::{Chess, EnPassantMode, Move, Position, Role, Square};

use super::Opening;

/// An entry is a key of eight bytes, a move and a weight of two, and four for learning, big-endian.
type Entry = [u8; 16];

const MAX_BYTES: u64 = 256 << 20;

/// A position that the book leads to.
struct Node {
    /// The index of the node before, and the move from there.
    arrival: Option<(usize, Move)>,
    /// How often a player who goes by the weights comes this way.
    chance: f64,
}

/// The shortest line to each position where the book ends or `max_plies` is reached, the likeliest
/// first.
pub fn lines(path: &Path, max_plies: usize) -> Result<impl Iterator<Item = Opening>, Error> {
    let bytes = read(path)?;
    let (entries, rest): (&[Entry], _) = bytes.as_chunks();
    if !rest.is_empty() || !entries.is_sorted_by_key(key_of) {
        return Err(Error::damaged(path, "a Polyglot book is sorted entries of 16 bytes"));
    }
    let (mut nodes, mut leaves) = (vec![Node { arrival: None, chance: 1.0 }], Vec::new());
    let (mut level, mut seen) =
        (vec![(0, Chess::default())], HashSet::from([key(&Chess::default())]));
    for _ in 0..max_plies {
        if level.is_empty() {
            break;
        }
        for (at, position) in std::mem::take(&mut level) {
            let moves = book_moves(entries, &position);
            if moves.is_empty() && at > 0 {
                leaves.push(at);
            }
            let total: f64 = moves.iter().map(|(_, _, weight)| weight).sum();
            for (played, next, weight) in moves {
                if seen.insert(key(&next)) {
                    level.push((nodes.len(), next));
                    let chance = nodes[at].chance * weight / total;
                    nodes.push(Node { arrival: Some((at, played)), chance });
                }
            }
        }
    }
    leaves.extend(level.iter().map(|(at, _)| at));
    leaves.sort_by(|&a, &b| nodes[b].chance.total_cmp(&nodes[a].chance));
    Ok(leaves.into_iter().map(move |leaf| {
        let arrivals = std::iter::successors(nodes[leaf].arrival, |&(at, _)| nodes[at].arrival);
        let mut moves: Vec<_> = arrivals.map(|(_, played)| played).collect();
        moves.reverse();
        Opening { start: Chess::default(), moves }
    }))
}

fn read(path: &Path) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes));
    match read.map_err(|error| Error::new(path, error))? as u64 {
        ..=MAX_BYTES => Ok(bytes),
        _ => Err(Error::new(path, std::io::Error::other("a Polyglot book has at most 256 MiB"))),
    }
}

fn key(position: &Chess) -> u64 {
    position.zobrist_hash::<Zobrist64>(EnPassantMode::PseudoLegal).0
}

fn key_of(entry: &Entry) -> u64 {
    (u128::from_be_bytes(*entry) >> 64) as u64
}

/// Each move with the position after it and its weight, unless it is illegal, has no weight or ends
/// the game.
fn book_moves(entries: &[Entry], position: &Chess) -> Vec<(Move, Chess, f64)> {
    let key = key(position);
    let first = entries.partition_point(|entry| key_of(entry) < key);
    let own = entries[first..].iter().take_while(|entry| key_of(entry) == key);
    let book_move = |entry: &Entry| {
        let [bits, weight] = [8, 10].map(|at| u16::from_be_bytes([entry[at], entry[at + 1]]));
        let [to, from] = [0, 6].map(|shift| Square::new(u32::from(bits >> shift & 63)));
        let promotion = match usize::from(bits >> 12) {
            0 => None,
            role => Some(*Role::ALL.get(role)?),
        };
        // Castling is stored as the king taking its rook, which shakmaty reads in any variant.
        let played = UciMove::Normal { from, to, promotion }.to_move(position).ok()?;
        let next = position.clone().play(played).ok()?;
        (weight > 0 && !next.is_game_over()).then_some((played, next, weight.into()))
    };
    own.filter_map(book_move).collect()
}
