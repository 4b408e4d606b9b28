//! Owns the searcher, and does the controller's jobs in order.

use std::fs::OpenOptions;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crossbeam_channel::Receiver;
use plyometer_movegen::{Board, Color, Move, Position};
use plyometer_perft::{estimate, exact};
use plyometer_timeman::Record;

use super::go::Sampling;
use super::options::Options;
use super::reply::{Output, Reply, Style};
use crate::book::{Book, Choice};
use crate::nnue::{Network, Wdl, WdlModel};
use crate::{
    Depth, Event, Game, Limits, PvLine, ResourceError, Searcher, Signals, Tablebases, bench,
    fresh_seed,
};

/// Enough for a sane score.
const GLANCE_NODES: u64 = 500;

pub enum Task {
    Identify,
    Ready,
    Help,
    Clear,
    LoadNetwork(Option<PathBuf>),
    OpenTablebases(String),
    OpenBook(Option<PathBuf>),
    Search {
        game: Game,
        limits: Limits,
        infinite: bool,
        is_play: bool,
    },
    /// Answers a `go` that has no position to search.
    Decline,
    Perft(Board, plyometer_perft::Depth),
    Estimate(Board, Sampling),
    Bench(Depth),
    Display(Position),
    Evaluate(Position),
}

/// A task with the options as they stood when it was asked for.
pub struct Job {
    pub task: Task,
    pub signals: Arc<Signals>,
    pub options: Options,
}

pub struct Runner<'a, 'b> {
    output: &'a Output<'b>,
    searcher: Searcher,
    book: Option<Book>,
    /// Scores a weakened search's moves, whose own scores are mostly its deliberate errors.
    honest: Option<Searcher>,
    network: Arc<Network>,
    /// Where the open tablebases were found.
    open_folders: String,
    /// The options that the searcher was last set up for.
    options: Options,
}

impl<'a, 'b> Runner<'a, 'b> {
    pub fn new(output: &'a Output<'b>) -> Result<Self, ResourceError> {
        let options = Options::default();
        Ok(Self {
            output,
            searcher: Searcher::new(options.hash_megabytes)?,
            book: None,
            honest: None,
            network: Network::built_in(),
            open_folders: String::new(),
            options,
        })
    }

    pub fn work(mut self, jobs: Receiver<Job>) {
        for Job { task, signals, options } in jobs {
            self.adopt(options);
            let (output, variant) = (self.output, self.options.variant);
            match task {
                Task::Identify => output.send(Reply::Identity),
                Task::Ready => {
                    self.searcher.warm_up();
                    output.send(Reply::Ready);
                }
                Task::Help => output.send(Reply::Help),
                Task::Clear => self.searcher.clear(),
                Task::LoadNetwork(path) => self.load_network(path.as_deref()),
                Task::OpenTablebases(folders) => self.open_tablebases(folders),
                Task::OpenBook(path) => self.open_book(path.as_deref()),
                Task::Search { game, mut limits, infinite, is_play } => {
                    if is_play && let Some(mv) = self.book_move(game.position()) {
                        output.notice("book move");
                        // Clients expect a score and a move to ponder on.
                        (limits.root_moves, limits.soft_nodes) = (vec![mv], Some(GLANCE_NODES));
                    }
                    self.search(&game, &limits, infinite, &signals)
                }
                Task::Decline => output.send(Reply::BestMove(&[], variant)),
                Task::Perft(board, depth) => self.perft(&board, depth, &signals),
                Task::Estimate(board, sampling) => self.estimate(&board, &sampling, &signals),
                Task::Bench(depth) => self.bench(depth, &signals),
                Task::Display(position) => output.send(Reply::Board(&position, variant)),
                Task::Evaluate(position) => {
                    let score = self.searcher.evaluate(&position);
                    let for_white = if position.turn() == Color::White { score } else { -score };
                    output.send(Reply::Evaluation(for_white, self.wdl_at(&position)));
                }
            }
        }
    }

    /// Setting up waits for the next job, so that it is done once whatever the options' order.
    fn adopt(&mut self, options: Options) {
        let old = std::mem::replace(&mut self.options, options);
        let Self { output, searcher, options: new, .. } = self;
        if new.threads != old.threads
            && let Err(error) = searcher.set_threads(new.threads)
        {
            output.refuse_option(format_args!("Threads is unchanged: {error}"));
        }
        if new.hash_megabytes != old.hash_megabytes
            && let Err(error) = searcher.resize_tt(new.hash_megabytes)
        {
            output.refuse_option(format_args!("Hash is unchanged: {error}"));
        }
    }

    fn load_network(&mut self, path: Option<&Path>) {
        match path.map(Network::read).transpose() {
            Ok(network) => {
                let network = network.map_or_else(Network::built_in, Arc::new);
                (self.network, self.honest) = (Arc::clone(&network), None);
                self.searcher.set_network(network);
            }
            Err(error) => self.output.refuse_option(format_args!("EvalFile is unchanged: {error}")),
        }
    }

    /// Some clients send every option before every game, so tables that are open stay open.
    fn open_tablebases(&mut self, folders: String) {
        if folders.is_empty() {
            self.searcher.set_tablebases(None);
        } else if folders != self.open_folders {
            let (tablebases, notices) = Tablebases::open(&folders);
            notices.iter().for_each(|notice| self.output.notice(notice));
            if tablebases.is_empty() {
                return self.open_tablebases(String::new());
            }
            self.searcher.set_tablebases(Some(tablebases));
        }
        self.open_folders = folders;
    }

    fn open_book(&mut self, path: Option<&Path>) {
        let opened = path.map(Book::open).transpose();
        self.book = opened.unwrap_or_else(|error| {
            self.output.refuse_option(format_args!("no book is used: {error}"));
            None
        });
    }

    fn book_move(&self, position: &Position) -> Option<Move> {
        let Options { own_book, book_moves, best_book_move, .. } = self.options;
        let book =
            self.book.as_ref().filter(|_| own_book && position.fullmove_number() <= book_moves)?;
        let choice = if best_book_move { Choice::Best } else { Choice::Weighted(fresh_seed()) };
        book.choose(position, choice).inspect_err(|error| self.output.notice(error)).ok()?
    }

    fn wdl_at(&self, position: &Position) -> Wdl {
        self.network.wdl_model().at(WdlModel::material(position.board()))
    }

    fn search(&mut self, game: &Game, limits: &Limits, infinite: bool, signals: &Signals) {
        let (output, variant) = (self.output, self.options.variant);
        let style =
            Style { variant, wdl: self.wdl_at(game.position()), shows_wdl: self.options.show_wdl };
        if limits.strength.is_some() && self.honest.is_none() {
            self.honest = Searcher::new(1).ok();
            self.honest.iter_mut().for_each(|honest| honest.set_network(Arc::clone(&self.network)));
        }
        let mut honest = self.honest.as_mut().filter(|_| limits.strength.is_some());
        let result =
            self.searcher.search(game, limits, signals, &mut |event| match (event, &mut honest) {
                (Event::Lines(lines, stats), Some(honest)) => {
                    let lines: Vec<_> =
                        lines.iter().map(|line| rescore(honest, game, line)).collect();
                    output.send(Reply::Search(Event::Lines(&lines, stats), style));
                }
                _ => output.send(Reply::Search(event, style)),
            });
        self.searcher.untold_tablebase_failure().into_iter().for_each(|why| output.notice(why));
        let moves = result.best.map_or(Vec::new(), |line| line.moves);
        if moves.is_empty() {
            output.send(Reply::GameOver { is_mate: game.position().is_check() });
        }
        signals.wait_for_release(infinite && !moves.is_empty());
        self.conclude(signals, Reply::BestMove(&moves, variant));
        if let (Some(record), Some(path)) = (result.time, &self.options.time_log)
            && let Err(error) = log_time(path, &record)
        {
            output.notice(format_args!("cannot write the time log {}: {error}", path.display()));
        }
    }

    fn perft(&mut self, board: &Board, depth: plyometer_perft::Depth, signals: &Signals) {
        let Options { threads, hash_megabytes, variant, .. } = self.options;
        let settings = exact::Settings { threads, hash_megabytes, ..exact::Settings::default() };
        // The count has a table of its own, and both together would exceed Hash.
        self.searcher.release_tt();
        match exact::divide(board, depth, &settings, signals.stop_flag()) {
            Ok(counts) => {
                let total = if depth.plies() == 0 {
                    1
                } else {
                    counts.iter().map(|(_, count)| count).sum()
                };
                self.conclude(signals, Reply::Divide(&counts, total, variant));
            }
            Err(error) => self.conclude(signals, Reply::Notice(&format_args!("perft: {error}"))),
        }
    }

    fn estimate(&self, board: &Board, sampling: &Sampling, signals: &Signals) {
        let seed = sampling.seed.unwrap_or_else(fresh_seed);
        self.output.notice(format_args!("seed {seed}"));
        let settings = estimate::Settings {
            limits: sampling.limits,
            seed,
            threads: self.options.threads,
            ..Default::default()
        };
        match estimate::estimate(board, sampling.depth, &settings, signals.stop_flag(), |so_far| {
            self.output.notice(so_far)
        }) {
            Ok(result) => self.conclude(signals, Reply::Estimate(&result)),
            Err(error) => self.conclude(signals, Reply::Notice(&format_args!("perftmc: {error}"))),
        }
    }

    /// Uses a searcher of its own, so that no option can change the node count.
    fn bench(&self, depth: Depth, signals: &Signals) {
        match Searcher::new(bench::HASH_MEGABYTES)
            .map(|mut searcher| bench::run(&mut searcher, depth, signals))
        {
            Ok(Some(measurement)) => self.conclude(signals, Reply::Bench(measurement)),
            Ok(None) => self.conclude(signals, Reply::Notice(&"bench: stopped")),
            Err(error) => self.conclude(signals, Reply::Notice(&error)),
        }
    }

    /// Marks a task finished before its last words go out, so that any answer to them finds it so.
    fn conclude(&self, signals: &Signals, reply: Reply) {
        signals.stop();
        self.output.send(reply);
    }
}

fn rescore(honest: &mut Searcher, game: &Game, line: &PvLine) -> PvLine {
    let root_moves = line.moves[..1].to_vec();
    let limits = Limits {
        soft_nodes: Some(GLANCE_NODES),
        nodes: Some(4 * GLANCE_NODES),
        root_moves,
        ..Limits::default()
    };
    let glance = honest.search_silently(game, &limits, &Signals::default()).best;
    match glance.filter(|_| !line.score.is_decisive()) {
        // A mate that the weakened search has missed would have no line to show.
        Some(glance) => {
            PvLine { score: crate::Score::estimate(glance.score.units()), ..line.clone() }
        }
        None => line.clone(),
    }
}

/// One write for each record keeps the lines whole when several engines share the file.
fn log_time(path: &Path, record: &Record) -> io::Result<()> {
    let line = serde_json::to_string(record)? + "\n";
    OpenOptions::new().create(true).append(true).open(path)?.write_all(line.as_bytes())
}
