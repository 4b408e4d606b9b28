//! Who plays whom, with which colour and from which opening. Each game follows from its index
//! alone, so a schedule of any length takes no memory and resumes anywhere.

use std::num::NonZeroU32;

use serde::Serialize;

/// When the next opening is taken.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum OpeningPolicy {
    /// After [`Schedule::repeat`] games, and with each new encounter.
    #[default]
    Repeat,
    /// With each new encounter.
    Encounter,
    /// With each new round, so that all engines play the same openings.
    Round,
}

/// Rounds in which every two opponents have one encounter of some games.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Schedule {
    /// In a gauntlet, how many of the first engines play all those after them. Otherwise all do.
    pub gauntlet_seeds: Option<NonZeroU32>,
    /// The rounds.
    pub rounds: NonZeroU32,
    /// The games of an encounter.
    pub games: NonZeroU32,
    /// How often an opening is played under [`OpeningPolicy::Repeat`].
    pub repeat: NonZeroU32,
    /// Whether an opening that has not been played that often carries over into the next round of a
    /// match of two engines.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub repeat_spans_rounds: bool,
    /// When the next opening is taken.
    pub policy: OpeningPolicy,
    /// Whether opponents change colours after each game.
    pub swap: bool,
    /// Whether the later engine has White first.
    pub reverse: bool,
}

/// One game of a schedule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Pairing {
    /// The index of White among the engines.
    pub white: usize,
    /// The index of Black among the engines.
    pub black: usize,
    /// PGN's round, counting from 1. Each pair of games between two opponents has its own.
    pub round: u64,
    pub(crate) opening: u64,
}

impl Schedule {
    /// A round robin in which each encounter is one opening played with both colours.
    pub fn pairs(rounds: NonZeroU32) -> Self {
        let two = NonZeroU32::MIN.saturating_add(1);
        Self {
            gauntlet_seeds: None,
            rounds,
            games: two,
            repeat: two,
            repeat_spans_rounds: false,
            policy: OpeningPolicy::Repeat,
            swap: true,
            reverse: false,
        }
    }

    /// Whether games 0 and 1, 2 and 3 and so on are one opening with colours reversed.
    pub fn is_paired(&self) -> bool {
        let is_even = |count: NonZeroU32| count.get().is_multiple_of(2);
        let repeats = self.policy != OpeningPolicy::Repeat || is_even(self.repeat);
        self.swap && (is_even(self.games) || self.spans_rounds()) && repeats
    }

    fn spans_rounds(&self) -> bool {
        self.repeat_spans_rounds && self.policy == OpeningPolicy::Repeat
    }

    /// The opponents of a round, the earlier engine first.
    fn encounters(&self, engines: usize) -> impl Iterator<Item = (usize, usize)> {
        let seeds = self.gauntlet_seeds.map_or(engines, |seeds| seeds.get() as usize).min(engines);
        (0..seeds).flat_map(move |first| (first + 1..engines).map(move |second| (first, second)))
    }

    pub(crate) fn game_count(&self, engines: usize) -> u64 {
        let each = u64::from(self.rounds.get()) * u64::from(self.games.get());
        each.saturating_mul(self.encounters(engines).count() as u64)
    }

    /// `index` must be below the [`game_count`](Self::game_count).
    pub(crate) fn pairing(&self, engines: usize, index: u64) -> Pairing {
        let (games, repeat) = (u64::from(self.games.get()), u64::from(self.repeat.get()));
        let per_round = self.encounters(engines).count() as u64;
        let (encounter, game) = (index / games, index % games);
        let (round, place) = (encounter / per_round, encounter % per_round);
        let opponents = self.encounters(engines).nth(place as usize);
        let (first, second) = opponents.expect("the place is a remainder of the count");
        // An odd game out goes to each opponent in turn.
        let is_swapped = self.swap && ((round + place) * games + game) % 2 == 1;
        let (white, black) =
            if is_swapped == self.reverse { (first, second) } else { (second, first) };
        if self.spans_rounds() && per_round == 1 {
            return Pairing { white, black, round: index / 2 + 1, opening: index / repeat };
        }
        let opening = match self.policy {
            OpeningPolicy::Repeat => encounter * games.div_ceil(repeat) + game / repeat,
            OpeningPolicy::Encounter => encounter,
            OpeningPolicy::Round => round,
        };
        Pairing { white, black, round: round * games.div_ceil(2) + game / 2 + 1, opening }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn count(number: u32) -> NonZeroU32 {
        NonZeroU32::new(number).unwrap()
    }

    /// Each game as White, Black and opening.
    fn list(schedule: &Schedule, engines: usize) -> String {
        let games = (0..schedule.game_count(engines)).map(|index| {
            let Pairing { white, black, opening, .. } = schedule.pairing(engines, index);
            format!("{white}{black}:{opening}")
        });
        games.collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn schedules_are_fair() {
        let pairs = Schedule::pairs(count(1));
        assert_eq!(list(&pairs, 3), "01:0 10:0 02:1 20:1 12:2 21:2");
        let long = Schedule { games: count(4), reverse: true, ..pairs.clone() };
        assert_eq!(list(&long, 2), "10:0 01:0 10:1 01:1");
        let single = Schedule { games: count(1), rounds: count(2), ..pairs.clone() };
        assert_eq!(list(&single, 3), "01:0 20:1 12:2 10:3 02:4 21:5");
        assert!(long.is_paired() && !single.is_paired());
        let spanning = Schedule { rounds: count(4), repeat_spans_rounds: true, ..single };
        assert_eq!((&*list(&spanning, 2), spanning.is_paired()), ("01:0 10:0 01:1 10:1", true));
        let policy = OpeningPolicy::Round;
        let gauntlet = Schedule { gauntlet_seeds: Some(count(1)), policy, swap: false, ..pairs };
        assert_eq!(list(&gauntlet, 3), "01:0 01:0 02:0 02:0");
    }
}
