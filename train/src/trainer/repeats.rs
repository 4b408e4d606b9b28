//! Finds games that repeat earlier ones. A search is deterministic, so games that once reach the
//! same position often go on alike, and a network would learn the luck of each such game by heart.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hasher};

use crate::data::record::GameRecord;

/// Games that end in the same moves have nearly always been alike since soon after their openings,
/// even where those differ in order or in length.
const TELLING_PLIES: usize = 16;

/// The endings of the games so far.
#[derive(Default)]
pub struct Endings(HashSet<u64>);

impl Endings {
    /// Notes the `game`, and tells whether an earlier one ended in the same moves.
    pub fn is_repeat(&mut self, game: &GameRecord) -> bool {
        let moves = game.opening.iter().chain(game.moves.iter().map(|scored| &scored.mv));
        let mut ending = DefaultHasher::new();
        moves.rev().take(TELLING_PLIES).for_each(|mv| ending.write_u16(mv.to_bits()));
        !self.0.insert(ending.finish())
    }
}

#[cfg(test)]
mod tests {
    use plyometer_engine::{Searcher, Signals};

    use super::*;
    use crate::data::selfplay::play_game;

    #[test]
    fn a_game_repeats_one_that_it_joined_but_not_one_that_it_left() {
        let game = play_game(&mut Searcher::new(1).unwrap(), &Signals::default(), 40, 1, 1);
        let (mut joined, mut left) = (game.clone(), game.clone());
        joined.opening.swap(0, 2);
        joined.opening.push(joined.moves.remove(0).mv);
        left.moves.pop();

        let mut endings = Endings::default();
        let verdicts = [&game, &joined, &left, &game].map(|game| endings.is_repeat(game));
        assert_eq!(verdicts, [false, true, false, true]);
    }
}
