//! The problems on which two solvers differ.

use std::collections::BTreeMap;

use plyometer_stats::solve_time::{Answer, Attempt, Attempts};
use serde_json::{Value, json};

use crate::report::Table;
use crate::report::figures::significant;

/// If both solved a problem, one must have taken this many times as long.
const MUCH_SLOWER: f64 = 10.0;
/// And it must have taken this share of the longest attempt, since very short times are noise.
const NOTICEABLE: f64 = 0.1;

/// Pairs of attempts: what only the second solved, what only the first did, and then the rest.
pub struct Differences(Vec<[Attempt; 2]>);

impl Differences {
    /// There are none to find unless both name some of the same problems.
    pub fn between(first: &Attempts, second: &Attempts) -> Option<Self> {
        let theirs = by_name(second);
        let both = by_name(first)
            .into_iter()
            .filter_map(|(name, own)| Some([own?, (*theirs.get(name)?)?]));
        let both: Vec<[&Attempt; 2]> = both.collect();
        let noticeable = NOTICEABLE * first.longest().max(second.longest());
        let differs = |pair: &&[&Attempt; 2]| match pair.map(is_solved) {
            [true, true] => {
                let [a, b] = pair.map(|attempt| attempt.seconds);
                a.max(b) >= noticeable.max(MUCH_SLOWER * a.min(b))
            }
            [own, other] => own != other,
        };
        let mut pairs: Vec<_> =
            both.iter().filter(differs).map(|pair| pair.map(Attempt::clone)).collect();
        pairs.sort_by_key(|pair| pair.each_ref().map(is_solved));
        (!both.is_empty()).then_some(Self(pairs))
    }

    pub fn sentence(&self, [first, second]: &[String; 2]) -> String {
        let count =
            |solved| self.0.iter().filter(|pair| pair.each_ref().map(is_solved) == solved).count();
        let (gained, lost, slower) =
            (count([false, true]), count([true, false]), count([true, true]));
        let speeds =
            (slower > 0).then(|| format!(" Both solved {slower} more at very different speeds."));
        format!(
            "Only {second} solved {gained}, and only {first} solved {lost}.{}",
            speeds.unwrap_or_default()
        )
    }

    pub fn table(&self, [first, second]: &[String; 2], most: usize) -> Option<Table> {
        let cell = |attempt: &Attempt| match attempt.answer {
            Answer::Correct => format!("{} s", significant(attempt.seconds)),
            other => word(other).to_owned(),
        };
        let mut table = Table::new(["Position", first, second]);
        for [own, other] in self.0.iter().take(most) {
            table.row([own.problem.clone(), cell(own), cell(other)]);
        }
        if self.0.len() > most {
            table.row([format!("and {} more", self.0.len() - most)]);
        }
        (!self.0.is_empty()).then_some(table)
    }

    pub fn json(&self) -> Value {
        let row = |pair: &[Attempt; 2]| {
            let attempts = pair.each_ref();
            json!({
                "id": pair[0].problem,
                "results": attempts.map(|attempt| word(attempt.answer)),
                "seconds": attempts.map(|attempt| attempt.seconds),
            })
        };
        self.0.iter().map(row).collect()
    }
}

/// A name that several attempts have stands for none of them.
fn by_name(attempts: &Attempts) -> BTreeMap<&str, Option<&Attempt>> {
    let mut named = BTreeMap::new();
    for attempt in attempts.iter().filter(|attempt| !attempt.problem.is_empty()) {
        named.entry(&*attempt.problem).and_modify(|only| *only = None).or_insert(Some(attempt));
    }
    named
}

fn is_solved(attempt: &Attempt) -> bool {
    attempt.answer == Answer::Correct
}

fn word(answer: Answer) -> &'static str {
    match answer {
        Answer::Correct => "correct",
        Answer::Wrong => "wrong",
        Answer::Timeout => "timeout",
    }
}
