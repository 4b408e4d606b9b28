//! Timed attempts at problems.

use super::{MAX_SECONDS, MIN_SECONDS};
use crate::{InvalidValue, require};

/// How an attempt ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Answer {
    /// With the right answer.
    Correct,
    /// With a wrong answer.
    Wrong,
    /// With none, because time ran out or the solver gave up.
    Timeout,
}

/// One attempt at one problem.
#[derive(Clone, Debug, PartialEq)]
pub struct Attempt {
    /// The problem's name, which may be empty. Names let two solvers be compared more closely.
    pub problem: String,
    /// How long the attempt lasted.
    pub seconds: f64,
    /// How it ended.
    pub answer: Answer,
}

/// Attempts to which a curve can be fitted.
#[derive(Clone, Debug, PartialEq)]
pub struct Attempts {
    /// Shortest first, and answers before timeouts of the same length.
    pub(super) sorted: Vec<Attempt>,
}

impl Attempts {
    /// Checks that times are from 0 to a billion seconds, that some answer is correct, and that
    /// some attempt took time.
    pub fn new(mut attempts: Vec<Attempt>) -> Result<Self, InvalidValue> {
        require(!attempts.is_empty(), InvalidValue::NoAttempts)?;
        for attempt in &mut attempts {
            let is_time = (0.0..=MAX_SECONDS).contains(&attempt.seconds);
            require(is_time, InvalidValue::AttemptTime)?;
            if attempt.seconds < MIN_SECONDS {
                attempt.seconds = 0.0;
            }
        }
        attempts.sort_by(|a, b| a.seconds.total_cmp(&b.seconds).then(a.answer.cmp(&b.answer)));
        let attempts = Self { sorted: attempts };
        require(attempts.count(Answer::Correct) > 0, InvalidValue::NoCorrectAnswer)?;
        require(attempts.longest() > 0.0, InvalidValue::AllTimesZero)?;
        Ok(attempts)
    }

    /// The attempts, shortest first.
    pub fn iter(&self) -> impl Iterator<Item = &Attempt> {
        self.sorted.iter()
    }

    /// The number of attempts.
    pub fn total(&self) -> usize {
        self.sorted.len()
    }

    /// The number that ended in this way.
    pub fn count(&self, answer: Answer) -> usize {
        self.times(answer).count()
    }

    /// The seconds that the longest attempt lasted.
    pub fn longest(&self) -> f64 {
        self.sorted.last().map_or(0.0, |attempt| attempt.seconds)
    }

    /// The time limit, if most timeouts agree on one.
    pub fn limit(&self) -> Option<f64> {
        let timeouts: Vec<f64> = self.times(Answer::Timeout).collect();
        let longest = *timeouts.last()?;
        let near = timeouts.iter().filter(|&&seconds| seconds >= 0.9 * longest).count();
        (longest > 0.0 && near >= 2 && 2 * near >= timeouts.len()).then_some(longest)
    }

    /// The number of attempts that were given up well before the longest ended.
    pub fn given_up_early(&self) -> usize {
        let end = self.limit().unwrap_or(self.longest());
        self.times(Answer::Timeout).filter(|&seconds| seconds < 0.9 * end).count()
    }

    /// The share solved by the time of each correct answer, assuming no model. Attempts that were
    /// given up are taken to have gone on like the rest (the Aalen-Johansen estimate).
    pub fn solved_shares(&self) -> Vec<(f64, f64)> {
        let (mut unanswered, mut solved) = (1.0, 0.0);
        let mut shares = Vec::new();
        for (ended, attempt) in self.sorted.iter().enumerate() {
            let step = unanswered / (self.total() - ended) as f64;
            if attempt.answer != Answer::Timeout {
                unanswered -= step;
            }
            if attempt.answer == Answer::Correct {
                solved += step;
                shares.pop_if(|&mut (seconds, _)| seconds == attempt.seconds);
                shares.push((attempt.seconds, solved));
            }
        }
        shares
    }

    pub(super) fn times(&self, answer: Answer) -> impl Iterator<Item = f64> {
        self.sorted.iter().filter(move |a| a.answer == answer).map(|attempt| attempt.seconds)
    }

    pub(super) fn answers(&self) -> usize {
        self.total() - self.count(Answer::Timeout)
    }

    pub(super) fn total_seconds(&self) -> f64 {
        self.sorted.iter().map(|attempt| attempt.seconds).sum()
    }
}
