//! A command line of fastchess or cutechess-cli, read into what it asks for.

use std::num::NonZeroU32;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use plyometer_arena::{
    Adjudication, Detail, DrawRule, LedgerFiles, Notation, OpeningPolicy, OutputFile, PgnStyle,
    ResignRule, Timeouts,
};
use plyometer_stats::{EloModel, EloPrior, Sprt};

use super::words::{Flag, Pair, choose};
use crate::report::OutputFlags;

const MAX_GENERATED_PLIES: usize = 100;

#[derive(Default)]
pub struct BookRequest {
    /// Openings are generated if there is none.
    pub file: Option<PathBuf>,
    pub is_shuffled: bool,
    pub plies: Option<usize>,
    pub start: Option<NonZeroU32>,
    pub policy: OpeningPolicy,
}

#[derive(Default)]
pub struct TablebaseRequest<'a> {
    pub directories: Option<&'a str>,
    pub max_pieces: Option<NonZeroU32>,
    pub ignores_fifty_moves: bool,
    pub plays_on_wins: bool,
    pub plays_on_draws: bool,
}

pub struct LogRequest {
    pub file: OutputFile,
    pub has_transcript: bool,
}

#[derive(Default)]
pub struct Request<'a> {
    pub engines: Vec<Vec<Pair<'a>>>,
    pub each: Vec<Pair<'a>>,
    pub rounds: Option<NonZeroU32>,
    pub games: Option<NonZeroU32>,
    pub repeat: Option<NonZeroU32>,
    pub is_gauntlet: bool,
    pub seeds: Option<NonZeroU32>,
    pub no_swap: bool,
    pub reverse: bool,
    pub chess960: bool,
    pub book: Option<BookRequest>,
    pub seed: Option<u64>,
    pub concurrency: Option<i64>,
    pub force_concurrency: bool,
    pub pause: Duration,
    pub timeouts: Timeouts,
    pub adjudication: Adjudication,
    pub tablebase: TablebaseRequest<'a>,
    pub sprt: Option<Sprt>,
    pub has_sprt_model: bool,
    pub ignores_pairs: bool,
    pub priors: Vec<EloPrior>,
    pub style: PgnStyle,
    pub files: LedgerFiles,
    pub log: Option<LogRequest>,
    pub output: OutputFlags,
    pub rating_interval: Option<u64>,
    pub score_interval: Option<u64>,
    pub cutechess_output: bool,
    pub debug: bool,
    pub strict: bool,
}

impl<'a> Request<'a> {
    pub fn read(flags: &[Flag<'a>]) -> Result<Self> {
        let mut request = Self::default();
        for flag in flags {
            request.apply(flag).with_context(|| flag.typed.to_owned())?;
        }
        Ok(request)
    }

    fn apply(&mut self, flag: &Flag<'a>) -> Result<()> {
        let milliseconds = || flag.parse::<u32>().map(|count| Duration::from_millis(count.into()));
        match flag.name() {
            "engine" => self.engines.push(flag.pairs().collect()),
            "each" => self.each.extend(flag.pairs()),
            "rounds" => self.rounds = Some(flag.parse()?),
            "games" => self.games = Some(flag.parse()?),
            "repeat" => self.read_repeat(flag)?,
            "noswap" => self.no_swap = flag.switch()?,
            "reverse" => self.reverse = flag.switch()?,
            "tournament" => {
                let kinds = [("roundrobin", false), ("round-robin", false), ("gauntlet", true)];
                self.is_gauntlet = choose(flag.text()?, &kinds)?;
            }
            "seeds" => self.seeds = NonZeroU32::new(flag.parse()?),
            "variant" => {
                let variants = [("standard", false), ("fischerandom", true), ("chess960", true)];
                self.chess960 = choose(flag.text()?, &variants)?;
            }
            "openings" => self.book = Some(read_book(flag)?),
            "srand" | "seed" => self.seed = Some(flag.parse()?),
            "concurrency" => self.concurrency = Some(flag.parse::<i32>()?.into()),
            "force-concurrency" => self.force_concurrency = flag.switch()?,
            "wait" => self.pause = milliseconds()?,
            "startup-ms" => self.timeouts.startup = milliseconds()?,
            "ucinewgame-ms" => self.timeouts.new_game = milliseconds()?,
            "ping-ms" => self.timeouts.answer = milliseconds()?,
            "sprt" => self.read_sprt(flag)?,

            "draw" => self.adjudication.draw = Some(read_draw(flag)?),
            "resign" => self.adjudication.resign = Some(read_resign(flag)?),
            "maxmoves" => self.adjudication.max_moves = NonZeroU32::new(flag.parse()?),
            "tb" => self.tablebase.directories = Some(flag.text()?),
            "tbpieces" => self.tablebase.max_pieces = NonZeroU32::new(flag.parse()?),
            "tbignore50" => self.tablebase.ignores_fifty_moves = flag.switch()?,
            "tbadjudicate" => {
                let kinds = [
                    ("BOTH", (false, false)),
                    ("WIN_LOSS", (false, true)),
                    ("DRAW", (true, false)),
                ];
                let TablebaseRequest { plays_on_wins, plays_on_draws, .. } = &mut self.tablebase;
                (*plays_on_wins, *plays_on_draws) = choose(flag.text()?, &kinds)?;
            }

            "pgnout" => {
                self.files.pgn = Some(read_file(flag, |pair| read_style(pair, &mut self.style))?)
            }
            "epdout" => self.files.epd = Some(read_file(flag, |pair| Err(pair.unknown()))?),
            "log" => self.log = Some(read_log(flag)?),
            "event" => self.style.event = Some(flag.values.join(" ")),
            "site" => self.style.site = Some(flag.values.join(" ")),
            "ratinginterval" => self.rating_interval = Some(flag.parse()?),
            "scoreinterval" => self.score_interval = Some(flag.parse()?),
            "report" => self.ignores_pairs = !only_pair(flag, "penta")?.switch()?,
            "output" => {
                let formats = [("fastchess", false), ("cutechess", true)];
                self.cutechess_output = only_pair(flag, "format")?.choose(&formats)?;
            }
            "debug" => self.debug = flag.values == ["all"] || flag.switch()?,
            "strict" => self.strict = flag.switch()?,
            "state" => self.files.state = Some(flag.parse()?),
            "prior" => self.priors.push(flag.parse()?),
            "html" => self.output.html = Some(flag.parse()?),
            "json" => self.output.json = flag.switch()?,

            // What these ask for is always done.
            "recover" | "testEnv" => _ = flag.switch()?,
            "autosaveinterval" => _ = flag.parse::<u64>()?,
            "config" => bail!("this flag is not supported; `--state FILE` resumes a match"),
            _ => bail!("this flag is not supported; `plyometer match --help` lists those that are"),
        }
        Ok(())
    }

    /// To fastchess this sets the games of a round, which Cute Chess lets be many more.
    fn read_repeat(&mut self, flag: &Flag) -> Result<()> {
        self.repeat = if flag.values.is_empty() { NonZeroU32::new(2) } else { Some(flag.parse()?) };
        self.games = self.games.filter(|&games| Some(games) >= self.repeat);
        Ok(())
    }

    fn read_sprt(&mut self, flag: &Flag) -> Result<()> {
        let (mut elo0, mut elo1, mut alpha, mut beta, mut model) = (None, None, 0.05, 0.05, None);
        let models = [("normalized", EloModel::Normalized), ("logistic", EloModel::Logistic)];
        for pair in flag.pairs() {
            match pair.key {
                "elo0" => elo0 = Some(pair.parse()?),
                "elo1" => elo1 = Some(pair.parse()?),
                "alpha" => alpha = pair.parse()?,
                "beta" => beta = pair.parse()?,
                "model" => model = Some(pair.choose(&models)?),
                _ => bail!("`{}` is not supported; write it like elo0=0 elo1=5", pair.key),
            }
        }
        let (elo0, elo1) = elo0.zip(elo1).context("needs elo0= and elo1=")?;
        let sprt = Sprt::new(elo0, elo1, model.unwrap_or(EloModel::Normalized))?;
        self.sprt = Some(sprt.with_error_rates(alpha, beta)?);
        self.has_sprt_model = model.is_some();
        Ok(())
    }
}

fn only_pair<'a>(flag: &Flag<'a>, key: &str) -> Result<Pair<'a>> {
    if let Some(other) = flag.pairs().find(|pair| pair.key != key) {
        return Err(other.unknown());
    }
    flag.pairs().last().with_context(|| format!("needs {key}="))
}

fn read_book(flag: &Flag) -> Result<BookRequest> {
    let (mut book, mut generates) = (BookRequest::default(), false);
    for (index, pair) in flag.pairs().enumerate() {
        match pair.key {
            "file" => book.file = Some(pair.parse()?),
            "generate" => generates = pair.switch()?,
            name if index == 0 && pair.value.is_none() => book.file = Some(name.into()),
            // The contents say which it is.
            "format" => pair.choose(&[("epd", ()), ("pgn", ())])?,
            "order" => {
                book.is_shuffled = pair.choose(&[("sequential", false), ("random", true)])?
            }
            "plies" => book.plies = Some(pair.parse()?),
            "start" => book.start = Some(pair.parse()?),
            "policy" => {
                book.policy = pair.choose(&[
                    ("default", OpeningPolicy::Repeat),
                    ("encounter", OpeningPolicy::Encounter),
                    ("round", OpeningPolicy::Round),
                ])?;
            }
            _ => return Err(pair.unknown()),
        }
    }
    ensure!(generates != book.file.is_some(), "needs either file=BOOK or `generate`");
    let is_short = book.plies.is_none_or(|plies| plies <= MAX_GENERATED_PLIES);
    ensure!(!generates || is_short, "generated openings have at most {MAX_GENERATED_PLIES} plies");
    Ok(book)
}

fn read_draw(flag: &Flag) -> Result<DrawRule> {
    ensure!(!flag.values.is_empty(), "needs movenumber=, movecount= and score=");
    let mut rule = DrawRule { move_number: 0, move_count: 1, score: 0 };
    for pair in flag.pairs() {
        match pair.key {
            "movenumber" => rule.move_number = pair.parse()?,
            "movecount" => rule.move_count = pair.parse()?,
            "score" => rule.score = pair.parse()?,
            _ => return Err(pair.unknown()),
        }
    }
    Ok(rule)
}

fn read_resign(flag: &Flag) -> Result<ResignRule> {
    ensure!(!flag.values.is_empty(), "needs movecount= and score=");
    let mut rule = ResignRule { move_count: 1, score: 0, two_sided: false };
    for pair in flag.pairs() {
        match pair.key {
            "movecount" => rule.move_count = pair.parse()?,
            "score" => rule.score = pair.parse()?,
            "twosided" => rule.two_sided = pair.switch()?,
            _ => return Err(pair.unknown()),
        }
    }
    Ok(rule)
}

/// Takes `file=NAME` as fastchess does, or a first word `NAME` as Cute Chess does.
fn read_file(flag: &Flag, mut other: impl FnMut(Pair) -> Result<()>) -> Result<OutputFile> {
    let (mut path, mut append) = (None, true);
    for (index, pair) in flag.pairs().enumerate() {
        match (pair.key, pair.value) {
            (name, None) if index == 0 => path = Some(name.into()),
            ("file", _) => path = Some(pair.parse()?),
            ("append", _) => append = pair.switch()?,
            _ => other(pair)?,
        }
    }
    let extension = flag.name().trim_end_matches("out");
    Ok(OutputFile { path: path.unwrap_or_else(|| format!("plyometer.{extension}").into()), append })
}

fn read_style(pair: Pair, style: &mut PgnStyle) -> Result<()> {
    let notations = [("san", Notation::San), ("lan", Notation::Lan), ("uci", Notation::Uci)];
    let details = [
        ("timeleft", Detail::TimeLeft),
        ("latency", Detail::Latency),
        ("nodes", Detail::Nodes),
        ("seldepth", Detail::SelectiveDepth),
        ("nps", Detail::Speed),
        ("hashfull", Detail::HashFull),
        ("tbhits", Detail::TablebaseHits),
        ("pv", Detail::Pv),
    ];
    match pair.key {
        "notation" => style.notation = pair.choose(&notations)?,
        "min" => style.minimal = pair.switch()?,
        "match_line" => style.keep_lines(pair.text()?)?,
        // Only finished games are ever written.
        "fi" => {}
        key => {
            let detail = choose(key, &details).map_err(|_| pair.unknown())?;
            style.details.extend(pair.switch()?.then_some(detail));
        }
    }
    Ok(())
}

fn read_log(flag: &Flag) -> Result<LogRequest> {
    let mut has_transcript = true;
    let file = read_file(flag, |pair| match pair.key {
        "engine" => pair.switch().map(|wanted| has_transcript = wanted),
        // Every line is written at once, and none is of a level too low.
        "realtime" => pair.switch().map(drop),
        "level" => pair.choose(&["trace", "info", "warn", "err", "fatal"].map(|level| (level, ()))),
        "compress" if !pair.switch()? => Ok(()),
        _ => Err(pair.unknown()),
    })?;
    Ok(LogRequest { file, has_transcript })
}
