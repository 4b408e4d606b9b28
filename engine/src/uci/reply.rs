//! From replies to text.

use std::fmt::{self, Display, Formatter};
use std::io::Write;

use crossbeam_channel::Sender;
use parking_lot::Mutex;
use plyometer_movegen::{Move, Position, Variant};
use plyometer_perft::estimate::Estimate;

use super::options;
use crate::bench::{self, Measurement};
use crate::nnue::Wdl;
use crate::{Bound, Event, PvLine, Score, SearchStats};

/// Longer notices are echoing someone's garbage.
const NOTICE_CHARACTERS: usize = 400;
/// How GUIs expect a tablebase win at the root to be scored, in centipawns.
const TABLEBASE_CENTIPAWNS: i32 = 20_000;
const LARGEST_CENTIPAWNS: i32 = 19_000;

const HELP: &str = "\
Plyometer speaks UCI, so it is best run from a chess GUI. Besides the protocol it understands:
  go perft N     count the move sequences of N plies, by first move
  go perftmc N   estimate that count, until `stop` or for `movetime T` or `nodes N` samples
  bench [DEPTH]  search a fixed set of positions, and print nodes and speed
  d              draw the board
  eval           print the static evaluation
For example:
  position startpos moves e2e4
  go movetime 1000
Run `plyometer --help` for the match runner and the other tools.";

/// How a search's lines are written.
#[derive(Clone, Copy)]
pub struct Style {
    pub variant: Variant,
    pub wdl: Wdl,
    pub shows_wdl: bool,
}

pub enum Reply<'a> {
    Identity,
    Ready,
    Help,
    Notice(&'a dyn Display),
    Search(Event<'a>, Style),
    /// The score of a position without moves.
    GameOver {
        is_mate: bool,
    },
    /// The best line, of which the first two moves are sent.
    BestMove(&'a [Move], Variant),
    Divide(&'a [(Move, u128)], u128, Variant),
    Estimate(&'a Estimate),
    Bench(Measurement),
    Board(&'a Position, Variant),
    /// From White's side.
    Evaluation(Score, Wdl),
}

/// The one way out, shared by the controller and the runner.
pub struct Output<'a> {
    writer: Mutex<Box<dyn Write + Send + 'a>>,
    report_closed: Sender<()>,
}

impl<'a> Output<'a> {
    pub fn new(writer: impl Write + Send + 'a, report_closed: Sender<()>) -> Self {
        Self { writer: Mutex::new(Box::new(writer)), report_closed }
    }

    pub fn send(&self, reply: Reply) {
        let text = reply.to_string();
        let mut writer = self.writer.lock();
        if writer.write_all(text.as_bytes()).and_then(|()| writer.flush()).is_err() {
            let _ = self.report_closed.try_send(());
        }
    }

    /// Match runners stop at the word `error`, rather than test the default against itself.
    pub fn refuse_option(&self, reason: impl Display) {
        self.notice(format_args!("error: {reason}"));
    }

    pub fn notice(&self, text: impl Display) {
        self.send(Reply::Notice(&text));
    }
}

impl Display for Reply<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Identity => {
                writeln!(f, "id name Plyometer {}", env!("CARGO_PKG_VERSION"))?;
                writeln!(f, "id author the Plyometer developers")?;
                options::declarations().iter().try_for_each(|option| writeln!(f, "{option}"))?;
                writeln!(f, "uciok")
            }
            Self::Ready => writeln!(f, "readyok"),
            Self::Help => writeln!(f, "{HELP}"),
            Self::Notice(text) => {
                let text = text.to_string().replace(char::is_control, " ");
                writeln!(f, "info string {text:.NOTICE_CHARACTERS$}")
            }
            Self::Search(Event::Lines(lines, stats), style) => (1..)
                .zip(lines)
                .try_for_each(|(rank, line)| write_line(f, rank, line, stats, style)),
            Self::Search(Event::RootMove { depth, mv, number }, Style { variant, .. }) => {
                writeln!(
                    f,
                    "info depth {depth} currmove {} currmovenumber {number}",
                    mv.uci(variant)
                )
            }
            Self::Search(Event::NoMate(moves), _) => {
                writeln!(f, "info string there is no mate in {moves}")
            }
            Self::GameOver { is_mate } => {
                writeln!(f, "info depth 0 score {} 0", if is_mate { "mate" } else { "cp" })
            }
            Self::BestMove([], _) => writeln!(f, "bestmove (none)"),
            Self::BestMove([best], variant) => writeln!(f, "bestmove {}", best.uci(variant)),
            Self::BestMove([best, answer, ..], variant) => {
                writeln!(f, "bestmove {} ponder {}", best.uci(variant), answer.uci(variant))
            }
            Self::Divide(counts, total, variant) => {
                counts
                    .iter()
                    .try_for_each(|(mv, count)| writeln!(f, "{}: {count}", mv.uci(variant)))?;
                writeln!(f, "\nNodes searched: {total}\n")
            }
            Self::Estimate(estimate) => {
                estimate
                    .warning
                    .iter()
                    .try_for_each(|warning| writeln!(f, "info string warning: {warning}"))?;
                writeln!(f, "\nNodes estimated: {estimate}\n")
            }
            Self::Bench(measurement) => writeln!(f, "{measurement}"),
            Self::Board(position, variant) => {
                writeln!(
                    f,
                    "\n{position}\n\nFen: {}\nKey: {:016X}",
                    position.fen(variant),
                    position.key().0
                )?;
                write!(f, "Checkers:")?;
                position
                    .check_info()
                    .checkers
                    .into_iter()
                    .try_for_each(|square| write!(f, " {square}"))?;
                writeln!(f)
            }
            Self::Evaluation(score, wdl) => {
                writeln!(
                    f,
                    "Evaluation: {:+.2} (White's side)",
                    f64::from(wdl.centipawns(score.units())) / 100.0
                )
            }
        }
    }
}

fn write_line(
    f: &mut Formatter<'_>,
    rank: usize,
    line: &PvLine,
    stats: SearchStats,
    style: Style,
) -> fmt::Result {
    let Style { variant, wdl, shows_wdl } = style;
    write!(f, "info depth {} seldepth {} multipv {rank} score ", line.depth, line.selective_depth)?;
    match (line.score.mate_in_moves(), line.score.tablebase_distance()) {
        (Some(moves), _) => write!(f, "mate {moves}")?,
        (_, Some(plies)) => {
            write!(f, "cp {}", line.score.units().signum() * (TABLEBASE_CENTIPAWNS - plies))?
        }
        _ => {
            let centipawns = wdl.centipawns(line.score.units());
            write!(f, "cp {}", centipawns.clamp(-LARGEST_CENTIPAWNS, LARGEST_CENTIPAWNS))?;
        }
    }
    match line.bound {
        Bound::Exact => {}
        Bound::Lower => write!(f, " lowerbound")?,
        Bound::Upper => write!(f, " upperbound")?,
    }
    if shows_wdl {
        let is_drawn = line.is_solved && line.score == Score::DRAW;
        let chances = if is_drawn { [0.0, 1.0, 0.0] } else { wdl.chances(line.score.units()) };
        let [win, _, loss] = chances.map(|chance| (1000.0 * chance) as u32);
        write!(f, " wdl {win} {} {loss}", 1000 - win - loss)?;
    }
    let SearchStats { nodes, elapsed, table_permille: hashfull, tablebase_hits } = stats;
    write!(f, " nodes {nodes} nps {}", bench::nodes_per_second(nodes, elapsed))?;
    write!(f, " hashfull {hashfull} tbhits {tablebase_hits} time {} pv", elapsed.as_millis())?;
    line.moves.iter().try_for_each(|mv| write!(f, " {}", mv.uci(variant)))?;
    writeln!(f)
}
