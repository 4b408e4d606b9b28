//! Reads a divide by its meaning, since people print one in every imaginable way.

mod layout;
mod line;
mod spelling;
#[cfg(test)]
mod tests;

use std::sync::atomic::AtomicBool;
use std::time::Duration;

use layout::{Layout, Reading};
use plyometer_movegen::Variant;

use super::{Answer, Failure, Query, Setup, Subject};
use crate::Depth;
use crate::exact::{self, Settings};

/// Positions that even a faulty generator is likely to count rightly, with their depths.
const CALIBRATIONS: [(&str, u32); 2] = [
    ("rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1", 3),
    ("8/1k6/8/8/8/8/6K1/8 w - - 0 1", 2),
];
const BASE_TIMEOUT: Duration = Duration::from_secs(10);
/// Generators in interpreted languages manage about this many leaves a second.
const SLOWEST_SPEED: u128 = 50_000;
const MAX_TIMEOUT_SECONDS: u128 = 10_000_000;
/// No line of a divide is longer, and reading takes time.
const MAX_LINE_CHARS: usize = 300;
const QUOTED_LINES: usize = 8;

/// A move generator that answers in text.
pub trait Program {
    /// Asks `query`, and shows each line to `hear`, which says whether the answer is whole. With
    /// `has_last_line` that is certain, and otherwise more may follow. After a crash or a hang, the
    /// program must be ready for the next query.
    fn print_divide(
        &mut self,
        query: &Query,
        timeout: Duration,
        has_last_line: bool,
        hear: &mut dyn FnMut(&str) -> bool,
    ) -> Result<(), Failure>;
}

/// What a test needs of an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Need {
    /// A count for each move.
    Divide,
    /// Their sum.
    Total,
}

/// A [`Program`] as a [`Subject`]. It first learns the program's layout from an answer that is
/// known, and whatever it then cannot read is [`Failure::Unusable`], never a fault.
pub struct Calibrated<P> {
    program: P,
    need: Need,
    timeout: Option<Duration>,
    layout: Option<Layout>,
}

impl<P: Program> Calibrated<P> {
    /// Without a `timeout`, a count may take 10 seconds and one more for every 50,000 leaves.
    pub fn new(program: P, need: Need, timeout: Option<Duration>) -> Self {
        Self { program, need, timeout, layout: None }
    }

    fn calibrate(&mut self) -> Result<Layout, Failure> {
        let (mut best, mut complaint) = (None::<Layout>, None);
        for (fen, plies) in CALIBRATIONS {
            let setup = Setup::from_fen(fen, Variant::Standard).expect("the position is legal");
            let query = Query::new(setup, Depth::new(plies).expect("the depth is small"));
            let known = right_answer(&query);
            let (lines, outcome) = self.listen_blindly(&query, &known);
            let layout = Layout::learn(&lines, &query, &known);
            let found = match outcome {
                Ok(()) if layout.has_moves() && layout.has_total() => return Ok(layout),
                Ok(()) => misfit(&lines, &layout, &query, &known),
                Err(Failure::Crash(how)) => format!("the program {how}"),
                Err(Failure::Hang(waited)) => format!("it gave no answer within {waited:?}"),
                Err(failure) => return Err(failure),
            };
            complaint.get_or_insert(format!("asked for depth {plies} of `{fen}`, {found}"));
            let is_enough = layout.has_moves() || layout.has_total() && self.need == Need::Total;
            best = best.or(is_enough.then_some(layout));
        }
        best.ok_or(Failure::Unusable(complaint.unwrap_or_default()))
    }

    /// The lines of an answer whose layout is not known yet.
    fn listen_blindly(
        &mut self,
        query: &Query,
        known: &Answer,
    ) -> (Vec<String>, Result<(), Failure>) {
        let (mut lines, mut seems_whole) = (Vec::new(), false);
        let total = known.sum().to_string();
        let mut hear = |line: &str| {
            lines.push(shortened(line));
            let is_total = line.replace(|c: char| !c.is_ascii_digit(), "").contains(&total);
            // Learning takes a while, so it is tried only where an answer is likely to end.
            let may_end = (known.moves.len()..4 * known.moves.len()).contains(&lines.len());
            seems_whole = seems_whole
                || shows_no_perft(line)
                || (is_total || may_end) && is_whole(&lines, query, known);
            seems_whole
        };
        let timeout = self.timeout.unwrap_or_default().max(BASE_TIMEOUT);
        let outcome = self.program.print_divide(query, timeout, false, &mut hear);
        (lines, outcome)
    }

    fn ask(&mut self, layout: &Layout, query: &Query, leaves: u128) -> Result<Answer, Failure> {
        let seconds = (leaves / SLOWEST_SPEED).min(MAX_TIMEOUT_SECONDS) as u64;
        let timeout = self.timeout.unwrap_or(BASE_TIMEOUT + Duration::from_secs(seconds));
        let legal = query.end().position().legal_moves().len();
        let (mut lines, mut listed) = (Vec::new(), 0);
        let mut hear = |line: &str| {
            let line = shortened(line);
            let heard = layout.read_line(&line, query).answer;
            lines.push(line);
            listed += heard.moves.len();
            if layout.ends_in_total { heard.total.is_some() } else { listed >= legal }
        };
        let outcome = self.program.print_divide(query, timeout, layout.ends_in_total, &mut hear);
        let Reading { answer, doubtful } = layout.read(&lines, query, leaves);
        let is_right = |count: i128| count.try_into() == Ok(leaves);
        match outcome {
            // Its last line was worded otherwise this time.
            Err(Failure::Hang(_)) if is_right(answer.sum()) && !lines.is_empty() => {}
            outcome => outcome?,
        }
        if self.need == Need::Total && answer.total.is_some() {
            return Ok(answer);
        }
        if answer.moves.is_empty() && answer.leaves() != 0 && query.depth().plies() == 1 {
            return self.ask_one_ply_deeper(layout, query, answer.total);
        }
        // A right total proves that counts which do not add up to it were misread.
        let is_misread = answer.total.is_some_and(is_right) && !is_right(answer.sum());
        let is_empty = answer == Answer::default() && leaves > 0 && !lines.is_empty();
        if is_misread || is_empty || answer.moves.len() < legal && !doubtful.is_empty() {
            let all: Vec<_> = lines.iter().map(String::as_str).collect();
            let quoted = quote(if doubtful.is_empty() { &all } else { &doubtful });
            let (depth, fen) = (query.depth(), query.end().fen());
            return Err(Failure::Unusable(format!(
                "at depth {depth} of `{fen}`, these lines could not be read as a divide:{quoted}"
            )));
        }
        Ok(answer)
    }

    /// A generator that counts the last ply without playing it may list no moves at depth 1.
    fn ask_one_ply_deeper(
        &mut self,
        layout: &Layout,
        query: &Query,
        total: Option<i128>,
    ) -> Result<Answer, Failure> {
        let deeper = query.at(Depth::new(2).expect("the depth is small"));
        let listed = self.ask(layout, &deeper, right_answer(&deeper).sum().cast_unsigned())?;
        Ok(Answer { moves: listed.moves.into_iter().map(|(name, _)| (name, 1)).collect(), total })
    }
}

impl<P: Program> Subject for Calibrated<P> {
    fn divide(&mut self, query: &Query, leaves: u128) -> Result<Answer, Failure> {
        let layout = self.layout.take().map_or_else(|| self.calibrate(), Ok)?;
        let answer = self.ask(&layout, query, leaves);
        self.layout = Some(layout);
        answer
    }
}

fn right_answer(query: &Query) -> Answer {
    let (end, stop) = (query.end(), AtomicBool::new(false));
    let counts = exact::divide(end.position().board(), query.depth(), &Settings::default(), &stop);
    let counts = counts.expect("a small count needs no resources").into_iter();
    let moves: Vec<_> = counts.map(|(mv, leaves)| (end.name(mv), leaves.cast_signed())).collect();
    Answer { total: Some(moves.iter().map(|(_, leaves)| leaves).sum()), moves }
}

fn is_whole(lines: &[String], query: &Query, known: &Answer) -> bool {
    let layout = Layout::learn(lines, query, known);
    let answer = layout.read(lines, query, known.sum().cast_unsigned()).answer;
    answer.total.is_some() || answer.moves.len() >= known.moves.len()
}

/// Why the answer to a calibration is not enough.
fn misfit(lines: &[String], layout: &Layout, query: &Query, known: &Answer) -> String {
    if let Some(line) = lines.iter().find(|line| shows_no_perft(line)) {
        let advice = "name its own word with --perft-command, or use --script";
        return format!("it answers with `{line}`; {advice}");
    }
    let quoted = quote(&lines.iter().map(String::as_str).collect::<Vec<_>>());
    let (name, count) = &known.moves[0];
    let (example, depth, total) = (format!("`{name}: {count}`"), query.depth(), known.sum());
    if layout.has_total() {
        format!(
            "it prints the right total, but no lines such as {example} to descend by. \
             `perft-suite` needs only totals. It printed:{quoted}"
        )
    } else if quoted.is_empty() {
        "it prints nothing; if it has a word other than `go perft`, give --perft-command".to_owned()
    } else {
        format!(
            "it prints neither lines such as {example} nor the total {total}. Either its layout \
             is not understood, or it does not count {depth} plies in all. It printed:{quoted}"
        )
    }
}

/// Whether an engine has started a search, or does not know the command.
fn shows_no_perft(line: &str) -> bool {
    let line = line.to_ascii_lowercase();
    line.starts_with("bestmove") || line.contains(" score ") || line.contains("unknown command")
}

fn shortened(line: &str) -> String {
    line.chars().take(MAX_LINE_CHARS).collect()
}

/// The first and the last of the lines that are not blank.
fn quote(lines: &[&str]) -> String {
    let mut lines: Vec<_> = lines.iter().copied().filter(|line| !line.trim().is_empty()).collect();
    if lines.len() > QUOTED_LINES {
        lines.splice(QUOTED_LINES / 2..lines.len() - QUOTED_LINES / 2, ["..."]);
    }
    lines.iter().map(|line| format!("\n  | {}", line.replace(char::is_control, " "))).collect()
}
