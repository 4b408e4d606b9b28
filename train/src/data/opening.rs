//! The moves that make games differ. They depend only on a seed and the game's number.

use std::ops::RangeInclusive;

use plyometer_engine::{Depth, Game, Limits, Searcher, Signals};
use plyometer_movegen::{Move, Position};
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

use super::selfplay::{search, soft_limits};

const ATTEMPTS: usize = 100;
const CHECK_NODES: u64 = 1000;
/// The least and the most that a game's plausible moves may lose on average.
const CARELESSNESS: (f32, f32) = (20.0, 100.0);

/// How long an opening is, and how level.
struct Style {
    plies: RangeInclusive<usize>,
    /// An opening that one side has already won teaches little.
    lopsided_score: u16,
}

const RANDOM: Style = Style { plies: 6..=11, lopsided_score: 500 };
const PLAUSIBLE: Style = Style { plies: 8..=18, lopsided_score: 300 };

/// A game after its random moves.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Opening {
    /// The moves.
    pub moves: Vec<Move>,
    /// The game that they lead to.
    pub game: Game,
}

/// Random moves from one of `starts` that leave a playable game, if any are found soon.
/// They depend only on `seed` and `number`.
pub fn random_opening(
    searcher: &mut Searcher,
    starts: &[Position],
    seed: u64,
    number: u64,
) -> Option<Opening> {
    let mut random = dice(seed, number);
    let start = *starts.choose(&mut random)?;
    RANDOM.open(searcher, start, CHECK_NODES, &mut random, |_, game, random| {
        game.position().legal_moves().choose(random).copied()
    })
}

/// Moves that lose little, and so lead to the pawns and kings of real games. The result is checked
/// with up to `soft_nodes`.
pub fn plausible_opening(
    searcher: &mut Searcher,
    soft_nodes: u64,
    seed: u64,
    number: u64,
) -> Opening {
    let (mut random, start, (least, most)) = (dice(seed, number), Position::start(), CARELESSNESS);
    let carelessness = least * (most / least).powf(random.random());
    let choose = |searcher: &mut Searcher, game: &Game, random: &mut Random| {
        plausible_move(searcher, game, -carelessness * random.random::<f32>().ln(), random)
    };
    let opening = PLAUSIBLE.open(searcher, start, soft_nodes.min(CHECK_NODES), &mut random, choose);
    opening.unwrap_or_else(|| Opening { moves: Vec::new(), game: Game::new(start) })
}

/// Any move that a search of one ply puts within `margin` of the best.
fn plausible_move(
    searcher: &mut Searcher,
    game: &Game,
    margin: f32,
    random: &mut Random,
) -> Option<Move> {
    let mut best_of = |moves: &[Move]| {
        let mut limits = Limits::to_depth(Depth::new(1));
        (limits.root_moves, limits.skips_mate_hunt) = (moves.to_vec(), true);
        search(searcher, &Signals::default(), game, &limits)
    };
    let mut moves = game.position().legal_moves();
    moves.shuffle(random);
    let best = best_of(&moves)?;
    let least = f32::from(best.score) - margin;
    let is_plausible = |&mv: &Move| {
        mv == best.mv || best_of(&[mv]).is_some_and(|own| f32::from(own.score) >= least)
    };
    moves.iter().copied().find(is_plausible)
}

pub(super) fn dice(seed: u64, number: u64) -> Random {
    let run = Random::seed_from_u64(seed).random::<u64>();
    Random::seed_from_u64(run.wrapping_add(number))
}

impl Style {
    fn open(
        self,
        searcher: &mut Searcher,
        start: Position,
        soft_nodes: u64,
        random: &mut Random,
        choose: impl Fn(&mut Searcher, &Game, &mut Random) -> Option<Move>,
    ) -> Option<Opening> {
        searcher.clear();
        (0..ATTEMPTS).find_map(|_| {
            let (mut game, mut moves) = (Game::new(start), Vec::new());
            for _ in 0..random.random_range(self.plies.clone()) {
                let mv = choose(searcher, &game, random)?;
                game.play(mv);
                moves.push(mv);
            }
            let score =
                search(searcher, &Signals::default(), &game, &soft_limits(soft_nodes))?.score;
            (score.unsigned_abs() < self.lopsided_score).then_some(Opening { moves, game })
        })
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use plyometer_movegen::Variant;

    use super::*;

    #[test]
    fn a_hanging_queen_is_taken_unless_the_margin_covers_her() {
        let fen = "rnb1kbnr/pppp1ppp/8/4p3/4P2q/5N2/PPPP1PPP/RNBQKB1R w KQkq - 2 3";
        let game = Game::new(Position::from_fen(fen, Variant::Standard).unwrap());
        let (mut searcher, mut random) = (Searcher::new(1).unwrap(), dice(1, 1));
        let mut captures = |margin| {
            let moves = (0..20).map(|_| plausible_move(&mut searcher, &game, margin, &mut random));
            moves.filter(|mv| mv.unwrap().to().to_string() == "h4").count()
        };
        assert_eq!(captures(CARELESSNESS.1), 20);
        assert!(captures(f32::INFINITY) < 5);
    }

    #[test]
    fn plausible_openings_differ_and_owe_nothing_to_earlier_searches() {
        let mut searcher = Searcher::new(1).unwrap();
        let mut open = |number| plausible_opening(&mut searcher, 75, 1, number).moves;
        let openings: Vec<_> = (0..50).map(&mut open).collect();
        assert!(openings.iter().all(|moves| PLAUSIBLE.plies.contains(&moves.len())));
        assert_eq!(HashSet::<_>::from_iter(&openings).len(), openings.len());
        assert_eq!(open(7), openings[7]);
    }
}
