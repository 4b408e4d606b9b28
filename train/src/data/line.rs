//! A game in progress whose blunders may be taken back.
//!
//! In very fast games most of a label's noise is from blunders that the next few plies expose.
//! Trying another move just there is far cheaper than searching every move more deeply.

use plyometer_engine::Game;
use plyometer_movegen::Move;

use super::record::ScoredMove;
use crate::trainer::points;

/// The fall in a mover's expected points that makes it look for another move. A smaller one also
/// undoes much of what the network has to learn.
const BLUNDER: f32 = 0.2;
/// What another move must promise over the line that it replaces.
const LEAST_GAIN: f32 = 0.14;
/// Moves further than this behind the furthest one so far are final.
const OPEN_PLIES: usize = 6;
const MOST_TRIES: usize = 3;

/// A position of the line, with the other moves that were found there.
struct Fork {
    game: Game,
    others: Vec<Variation>,
    /// The points that the last move found here promised. No untried move promises more.
    promise: f32,
}

/// A move that is not being played, and what had followed it.
struct Variation {
    /// For its mover, by its last score.
    points: f32,
    moves: Vec<ScoredMove>,
    /// Where the moves after the first were played.
    forks: Vec<Fork>,
}

pub struct Line {
    moves: Vec<ScoredMove>,
    /// Where each was played.
    forks: Vec<Fork>,
    /// After them.
    game: Game,
    final_plies: usize,
}

impl Line {
    pub fn new(game: Game) -> Self {
        Self { moves: Vec::new(), forks: Vec::new(), game, final_plies: 0 }
    }

    pub fn game(&self) -> &Game {
        &self.game
    }

    pub fn moves(&self) -> &[ScoredMove] {
        &self.moves
    }

    pub fn play(&mut self, scored: ScoredMove) {
        let (game, promise) = (self.game.clone(), points(scored.score.into()));
        self.forks.push(Fork { game, others: Vec::new(), promise });
        self.moves.push(scored);
        self.game.play(scored.mv);
    }

    /// Backs the last score up through the open moves, and lets each mover change to a much better
    /// one. `choose` gives the best of some moves.
    pub fn take_back_blunders(
        &mut self,
        mut choose: impl FnMut(&Game, &[Move]) -> Option<ScoredMove>,
    ) {
        let Some(last) = self.moves.len().checked_sub(1) else { return };
        self.final_plies = self.final_plies.max(last.saturating_sub(OPEN_PLIES));
        let mut points = points(self.moves[last].score.into());
        for ply in (self.final_plies..last).rev() {
            points = 1.0 - points;
            let fork = &mut self.forks[ply];
            if fork.promise - points > BLUNDER && fork.better_than(points).is_none() {
                fork.try_another(self.moves[ply].mv, &mut choose);
            }
            if let Some(index) = fork.better_than(points) {
                points = self.change(ply, index, points);
            }
        }
    }

    /// Swaps the moves from `ply` on, which are worth `points`, for a variation. Returns its points.
    fn change(&mut self, ply: usize, index: usize, points: f32) -> f32 {
        let (moves, forks) = (self.moves.split_off(ply), self.forks.split_off(ply + 1));
        let left = Variation { points, moves, forks };
        let taken = std::mem::replace(&mut self.forks[ply].others[index], left);
        self.moves.extend(taken.moves);
        self.forks.extend(taken.forks);
        let last = self.moves.len() - 1;
        self.game.clone_from(&self.forks[last].game);
        self.game.play(self.moves[last].mv);
        taken.points
    }
}

impl Fork {
    fn better_than(&self, points: f32) -> Option<usize> {
        let others = self.others.iter().map(|other| other.points).enumerate();
        let (index, best) = others.max_by(|one, other| one.1.total_cmp(&other.1))?;
        (best - points > LEAST_GAIN).then_some(index)
    }

    fn try_another(
        &mut self,
        played: Move,
        choose: impl FnOnce(&Game, &[Move]) -> Option<ScoredMove>,
    ) {
        let mut untried = self.game.position().legal_moves();
        untried.retain(|mv| *mv != played && self.others.iter().all(|old| old.moves[0].mv != *mv));
        if self.others.len() + 1 < MOST_TRIES
            && !untried.is_empty()
            && let Some(next) = choose(&self.game, &untried)
        {
            let points = points(next.score.into());
            self.others.push(Variation { points, moves: vec![next], forks: Vec::new() });
            self.promise = points;
        }
    }
}

#[cfg(test)]
mod tests {
    use plyometer_movegen::Position;

    use super::*;

    /// Plays the moves with their scores, taking the `alternatives` in turn when asked for one.
    fn after(moves: &[(&str, i16)], alternatives: &[(&str, i16)]) -> String {
        let scored = |game: &Game, &(mv, score): &(&str, i16)| ScoredMove {
            mv: game.position().board().parse_move(mv).unwrap(),
            score,
        };
        let (mut line, mut alternatives) =
            (Line::new(Game::new(Position::start())), alternatives.iter());
        for mv in moves {
            line.play(scored(line.game(), mv));
            line.take_back_blunders(|game, untried| {
                let next = scored(game, alternatives.next().expect("no more should be asked for"));
                assert!(untried.contains(&next.mv));
                Some(next)
            });
        }
        assert_eq!(alternatives.len(), 0);
        let mut replayed = Position::start();
        line.moves().iter().for_each(|scored| _ = replayed.play(scored.mv));
        assert_eq!(replayed.key(), line.game().position().key());
        Vec::from_iter(line.moves().iter().map(|scored| scored.mv.to().to_string())).join(" ")
    }

    #[test]
    fn a_blunder_is_taken_back_but_not_a_slip_or_a_forced_loss() {
        assert_eq!(after(&[("f2f3", 0), ("e7e5", 400)], &[("e2e4", -20)]), "e4");
        assert_eq!(after(&[("f2f3", 0), ("e7e5", 300)], &[]), "f3 e5");
        assert_eq!(after(&[("f2f3", 0), ("e7e5", 400)], &[("e2e4", -300)]), "f3 e5");
    }

    #[test]
    fn the_first_line_goes_on_if_the_second_turns_out_worse() {
        let moves = [("f2f3", 0), ("e7e5", 400), ("d7d5", 2000)];
        assert_eq!(after(&moves, &[("g2g4", 0)]), "f3 e5");
    }

    #[test]
    fn a_position_gets_three_tries() {
        let moves = [("f2f3", 0), ("e7e5", 400), ("d7d5", 400), ("c7c5", 400)];
        assert_eq!(after(&moves, &[("g2g4", 0), ("h2h4", 0)]), "h4 c5");
    }

    #[test]
    fn a_loss_goes_back_to_the_latest_move_that_avoids_it_while_that_is_open() {
        let level = ["a2a3", "a7a6", "b2b3", "b7b6", "c2c3", "c7c6", "d2d3"].map(|mv| (mv, 0));
        let (moves, lost) = ([&level[..], &[("d7d6", 400)]].concat(), ("h2h3", -400));
        assert_eq!(after(&moves, &[lost, ("e2e4", 0)]), "a3 a6 b3 b6 e4");
        assert_eq!(after(&moves, &[lost; 3]), "a3 a6 b3 b6 c3 c6 d3 d6");
    }
}
