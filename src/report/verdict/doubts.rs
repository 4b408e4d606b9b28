//! Repeated games and forfeits, which are no evidence of strength.

use plyometer_stats::{Posterior, Score};

use super::{FEW_GAMES, Verdict, finding};
use crate::report::figures::counted;

/// Games repeat by chance, but not more than this share of them.
const CHANCE_REPEATS: f64 = 0.05;
/// Forfeits matter if they are this share of the games, or move the score by this many of its
/// standard errors.
const MANY_FORFEITS: f64 = 0.05;
const TELLING_SHIFT: f64 = 0.5;

/// The games that have the players, start and moves of an earlier one.
#[derive(Clone, Copy, Default)]
pub struct Repeats {
    /// Those that are part of the score.
    pub counted: u64,
    /// Those that were kept out of it.
    pub left_out: u64,
}

/// Why no verdict is given.
#[derive(Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Doubt {
    Repeats,
    Forfeits,
}

impl Verdict {
    /// What keeps the games from giving a verdict, if anything does.
    pub fn doubt(&self) -> Option<Doubt> {
        let (games, Repeats { counted, left_out }) = (self.score.total_games(), self.repeats);
        let few_are_left = left_out >= games.max(1) && games < FEW_GAMES;
        if few_are_left || counted as f64 > CHANCE_REPEATS * games as f64 {
            return Some(Doubt::Repeats);
        }
        let are_most = 2 * self.forfeits.iter().sum::<u64>() > games;
        (are_most || self.forfeits_move_score() && self.forfeits_decide())
            .then_some(Doubt::Forfeits)
    }

    pub(super) fn explain(&self, doubt: Doubt) -> String {
        match doubt {
            Doubt::Repeats => format!("only {}", self.distinct_share()),
            Doubt::Forfeits => format!("{}, enough to decide the result", self.forfeit_share()),
        }
    }

    pub(super) fn distinct_games(&self) -> u64 {
        self.score.total_games().saturating_sub(self.repeats.counted)
    }

    pub(super) fn repeat_warning(&self) -> Option<String> {
        let fate = match self.repeats {
            Repeats { counted: 0, left_out: 0 } => return None,
            Repeats { counted: 0, .. } => "are left out",
            Repeats { left_out: 0, .. } => "are counted",
            _ => "are left out, unless their partner in a pair is new",
        };
        Some(format!(
            "Only {}. Repeats are no new evidence, and {fate}. They come from too few openings, or \
             from games that are given twice.",
            self.distinct_share()
        ))
    }

    pub(super) fn forfeit_warning(&self) -> Option<String> {
        let share = self.forfeits.iter().sum::<u64>() as f64 / self.score.total_games() as f64;
        (share >= MANY_FORFEITS || self.forfeits_move_score()).then(|| {
            let elo = crate::report::figures::signed(self.without_forfeits().estimate().elo);
            format!(
                "{} by crashing, losing on time or breaking the rules. Had those games been drawn, \
                 the Elo would be {elo}.",
                self.forfeit_share()
            )
        })
    }

    fn distinct_share(&self) -> String {
        let (distinct, all) =
            (self.distinct_games(), self.score.total_games() + self.repeats.left_out);
        format!("{distinct} of {all} games {} distinct", if distinct == 1 { "is" } else { "are" })
    }

    fn forfeit_share(&self) -> String {
        let culprits = self.names.iter().zip(self.forfeits).filter(|&(_, count)| count > 0);
        let parts: Vec<_> =
            culprits.map(|(name, count)| format!("{name} forfeited {count}")).collect();
        format!("{} of {}", parts.join(" and "), counted(self.score.total_games(), "game"))
    }

    fn without_forfeits(&self) -> Score {
        let [own, theirs] = self.forfeits;
        match own.checked_sub(theirs) {
            Some(net) => self.score.reversed().with_wins_drawn(net).reversed(),
            None => self.score.with_wins_drawn(theirs - own),
        }
    }

    fn forfeits_move_score(&self) -> bool {
        let points = self.forfeits[0].abs_diff(self.forfeits[1]) as f64 / 2.0;
        let error = self.score.standard_error() * self.score.total_games() as f64;
        points > TELLING_SHIFT * error
    }

    fn forfeits_decide(&self) -> bool {
        let other = self.without_forfeits();
        match self.sprt {
            Some(sprt) => sprt.decide(sprt.llr(other)) != sprt.decide(sprt.llr(self.score)),
            None => [&self.flat, self.belief()].into_iter().any(|posterior| {
                let direction =
                    |posterior: &Posterior| finding(posterior).map(|_| posterior.los() > 0.5);
                direction(posterior)
                    != direction(&Posterior::of(other, self.draw_rate, posterior.elo_prior()))
            }),
        }
    }
}
