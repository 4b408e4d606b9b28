//! What an engine says between `go` and `bestmove`.

use std::fmt;
use std::time::{Duration, Instant};

use crate::clock::Clock;
use crate::{Engine, Fault};

/// Output beyond this, plus [`FLOOD_BYTES_A_SECOND`], is a flood.
const FLOOD_BYTES: u64 = 32 << 20;
const FLOOD_BYTES_A_SECOND: u64 = 1 << 20;
/// An engine without a clock that keeps talking gets this many times as long as a silent one.
const TALKING_FACTOR: u32 = 10;
/// Some engines miss a `stop` that follows `go` closely, so it is repeated.
const STOP_INTERVAL: Duration = Duration::from_millis(100);

/// An evaluation from the mover's point of view.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Score {
    Centipawns(i32),
    /// In moves; zero or negative when being mated.
    Mate(i32),
}

impl Score {
    /// Centipawns, with mates beyond all of them.
    pub fn value(self) -> i64 {
        match self {
            Self::Centipawns(value) => value.into(),
            Self::Mate(1..) => i64::MAX,
            Self::Mate(_) => -i64::MAX,
        }
    }

    pub fn flipped(self) -> Self {
        match self {
            Self::Centipawns(value) => Self::Centipawns(value.saturating_neg()),
            Self::Mate(moves) => Self::Mate(moves.saturating_neg()),
        }
    }
}

/// Pawns, or plies to mate, as in other runners' PGN.
impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Centipawns(0) => f.write_str("0.00"),
            Self::Centipawns(value) => write!(f, "{:+.2}", f64::from(value) / 100.0),
            Self::Mate(moves @ 1..) => write!(f, "+M{}", 2 * i64::from(moves) - 1),
            Self::Mate(moves) => write!(f, "-M{}", -2 * i64::from(moves)),
        }
    }
}

/// The latest value of everything that `info` lines have said about the best line.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Info {
    pub depth: u64,
    pub seldepth: u64,
    pub score: Option<Score>,
    pub nodes: u64,
    pub nps: u64,
    pub milliseconds: u64,
    pub hashfull: u64,
    pub tbhits: u64,
    pub pv: String,
}

impl Info {
    /// Takes in the words that follow `info`.
    fn update<'a>(&mut self, words: impl Iterator<Item = &'a str>) {
        let mut words = words.take_while(|&word| word != "string").peekable();
        let (mut depth, mut score, mut pv) = (None, None, String::new());
        let (mut is_bound, mut is_best) = (false, true);
        while let Some(word) = words.next() {
            let number = words.peek().and_then(|next| next.parse::<i64>().ok());
            let signed = number.and_then(|number| i32::try_from(number).ok());
            match (word, number.and_then(|number| u64::try_from(number).ok())) {
                ("cp", _) => score = signed.map(Score::Centipawns),
                ("mate", _) => score = signed.map(Score::Mate),
                ("lowerbound" | "upperbound", _) => is_bound = true,
                ("multipv", Some(rank)) => is_best = rank <= 1,
                ("depth", count) => depth = count,
                ("seldepth", Some(count)) => self.seldepth = count,
                ("nodes", Some(count)) => self.nodes = count,
                ("nps", Some(count)) => self.nps = count,
                ("time", Some(count)) => self.milliseconds = count,
                ("hashfull", Some(count)) => self.hashfull = count,
                ("tbhits", Some(count)) => self.tbhits = count,
                ("pv", _) => {
                    let is_move =
                        |word: &&str| word.as_bytes().get(1).is_some_and(u8::is_ascii_digit);
                    while let Some(played) = words.next_if(is_move) {
                        pv.extend([if pv.is_empty() { "" } else { " " }, played]);
                    }
                }
                _ => {}
            }
        }
        if is_best && !pv.is_empty() {
            self.pv = pv;
        }
        if is_best && score.is_some() && !(is_bound && self.score.is_some()) {
            self.score = score;
            self.depth = depth.unwrap_or(self.depth);
        }
    }
}

/// The words of a `bestmove` line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct BestMove {
    pub played: String,
    pub ponder: Option<String>,
}

/// A search in progress.
pub(crate) struct Search {
    pub began: Instant,
    pub info: Info,
    pub best: Option<BestMove>,
    last_heard: Instant,
    bytes: u64,
}

impl Search {
    /// Sends `commands`, the last of which is `go`.
    pub fn start(engine: &mut Engine, commands: &str) -> Result<Self, Fault> {
        let began = Instant::now();
        engine.send(commands)?;
        Ok(Self { began, info: Info::default(), best: None, last_heard: began, bytes: 0 })
    }

    /// Turns pondering into a search on the clock.
    pub fn restart_clock(&mut self) {
        self.began = Instant::now();
        (self.last_heard, self.bytes) = (self.began, 0);
    }

    /// When to give up on the engine: as its flag falls or, without a clock, as it seems to hang.
    pub fn deadline(&self, clock: &Clock, timeout: Duration) -> Instant {
        if let Some(allowance) = clock.allowance() {
            return self.began + allowance;
        }
        let silence = timeout + clock.limits.generous_time();
        (self.last_heard + silence).min(self.began + silence * TALKING_FACTOR)
    }

    pub fn hear(&mut self, line: &str) -> Result<(), Fault> {
        self.last_heard = Instant::now();
        self.bytes += line.len() as u64 + 1;
        let seconds = (self.last_heard - self.began).as_secs();
        if self.bytes > FLOOD_BYTES + FLOOD_BYTES_A_SECOND * seconds {
            return Err(Fault::Flood);
        }
        let mut words = line.split_ascii_whitespace();
        match words.next() {
            Some("info") => self.info.update(words),
            Some("bestmove") => {
                let played = words.next().unwrap_or_default().to_owned();
                self.best = Some(BestMove { played, ponder: words.nth(1).map(str::to_owned) });
            }
            _ => {}
        }
        Ok(())
    }

    /// Sends `stop` unless the search is over, and waits for its end.
    pub fn stop(&mut self, engine: &mut Engine, timeout: Duration) -> Result<(), Fault> {
        let deadline = Instant::now() + timeout;
        let mut next_stop = Instant::now();
        while self.best.is_none() {
            if Instant::now() >= next_stop {
                engine.send("stop")?;
                next_stop = Instant::now() + STOP_INTERVAL;
            }
            match engine.read_line(Some(next_stop.min(deadline))) {
                Err(Fault::Timeout) if Instant::now() < deadline => {}
                line => self.hear(&line?)?,
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_best_lines_exact_score_is_kept() {
        let mut info = Info::default();
        for line in [
            "depth 7 multipv 1 score mate -3 wdl 0 0 1000 pv e2e4 e7e5 nodes 50",
            "depth 7 multipv 2 score cp 10 pv d2d4",
            "depth 8 score cp 99 lowerbound nodes 70",
            "depth 9 currmove a2a3 nodes -1",
            "string depth 99 score cp 1 nodes 1",
        ] {
            info.update(line.split(' '));
        }
        assert_eq!((info.depth, info.nodes, &*info.pv), (7, 70, "e2e4 e7e5"));
        assert_eq!(info.score.unwrap().to_string(), "-M6");
    }
}
