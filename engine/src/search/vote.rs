//! The threads' vote on the move to play.

use std::cmp::Reverse;

use super::report::PvLine;
use crate::depth::Depth;
use crate::score::Bound;

/// The lines to play and report, from each thread's. The main thread's come first, and win ties.
pub fn elect(mut by_thread: Vec<Vec<PvLine>>) -> Vec<PvLine> {
    // Several lines are for analysis, which wants them all from one search.
    let ballots = by_thread.iter().map_while(|lines| lines.first().filter(|_| lines.len() == 1));
    let ballots: Vec<_> = ballots.collect();
    let winner = quickest_win(&ballots).or_else(|| most_voted(&ballots));
    by_thread.swap_remove(winner.unwrap_or(0))
}

/// A proof outweighs any number of opinions.
fn quickest_win(ballots: &[&PvLine]) -> Option<usize> {
    let wins = (0..ballots.len()).filter(|&thread| ballots[thread].score.is_win());
    wins.min_by_key(|&thread| Reverse((ballots[thread].score, is_exact(ballots[thread]))))
}

/// Scores only break ties: a deeper thread's is often lower because it has found a refutation.
fn most_voted(ballots: &[&PvLine]) -> Option<usize> {
    let deepest = ballots.iter().map(|line| line.depth).max()?;
    let votes = |line: &PvLine| -> u64 {
        let backers = ballots.iter().filter(|other| other.moves[0] == line.moves[0]);
        backers.map(|backer| weight(backer.depth, deepest)).sum()
    };
    (0..ballots.len()).min_by_key(|&thread| {
        let line = ballots[thread];
        Reverse((votes(line), line.depth, is_exact(line), line.score))
    })
}

/// A ply deeper is about twice the work.
fn weight(depth: Depth, deepest: Depth) -> u64 {
    1 << (32 - (deepest.plies() - depth.plies())).max(0)
}

fn is_exact(line: &PvLine) -> bool {
    line.bound == Bound::Exact
}

#[cfg(test)]
mod tests {
    use plyometer_movegen::Position;

    use super::*;
    use crate::depth::Ply;
    use crate::score::Score;

    fn line(move_index: usize, depth: i32, score: Score) -> PvLine {
        PvLine {
            depth: Depth::new(depth),
            selective_depth: 0,
            score,
            bound: Bound::Exact,
            is_solved: false,
            moves: vec![Position::start().legal_moves()[move_index]],
        }
    }

    fn guess(move_index: usize, depth: i32, units: i32) -> PvLine {
        line(move_index, depth, Score::estimate(units))
    }

    fn winner(lines: &[PvLine]) -> usize {
        let elected = elect(lines.iter().map(|line| vec![line.clone()]).collect());
        lines.iter().position(|line| *line == elected[0]).unwrap()
    }

    #[test]
    fn a_deeper_refutation_beats_a_higher_score_which_wins_only_at_equal_depth() {
        assert_eq!(winner(&[guess(0, 10, 90), guess(1, 11, -20)]), 1);
        assert_eq!(winner(&[guess(0, 11, -20), guess(1, 10, 90)]), 0);
        assert_eq!(winner(&[guess(0, 10, -20), guess(1, 10, 90)]), 1);
        assert_eq!(winner(&[guess(0, 10, 5), guess(1, 10, 5)]), 0);
    }

    #[test]
    fn three_threads_outvote_one_that_is_a_ply_deeper_but_not_two_plies() {
        let against =
            |depth| [guess(1, depth, 50), guess(0, 10, 0), guess(0, 10, 9), guess(0, 10, 3)];
        assert_eq!([11, 12, 200].map(|depth| winner(&against(depth))), [2, 0, 0]);
    }

    #[test]
    fn the_quickest_mate_wins_however_shallow_and_alone_it_is() {
        let (soon, late) = (Ply::ROOT.next(), Ply::ROOT.next().next().next());
        let mates = [line(1, 9, Score::mate_at(late)), line(2, 3, Score::mate_at(soon))];
        assert_eq!(winner(&[&[guess(0, 30, 900), guess(0, 30, 800)][..], &mates].concat()), 3);
    }

    #[test]
    fn several_lines_stay_the_main_threads() {
        let own = vec![guess(0, 5, 10), guess(1, 5, 0)];
        assert_eq!(elect(vec![own.clone(), vec![guess(2, 9, 70)]]), own);
    }
}
