//! A command line of fastchess or cutechess-cli, read into what it asks for.

use std::num::NonZeroU32;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use plyometer_arena::{Adjudication, DrawRule, LedgerFiles, PgnStyle, Timeouts};
use plyometer_stats::{EloPrior, Sprt};

use super::dialect::Dialect;
use super::keys::{
    BookRequest, LogRequest, SprtRequest, only_pair, read_book, read_draw, read_file, read_log,
    read_processors, read_resign, read_style,
};
use super::words::{Flag, Pair, choose};
use crate::report::OutputFlags;

#[derive(Default)]
pub struct TablebaseRequest<'a> {
    pub directories: Option<&'a str>,
    pub max_pieces: Option<NonZeroU32>,
    pub ignores_fifty_moves: bool,
    pub plays_on_wins: bool,
    pub plays_on_draws: bool,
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
    /// The processors of `-use-affinity`, or none for all.
    pub affinity: Option<Vec<usize>>,
    pub pause: Duration,
    pub timeouts: Timeouts,
    pub adjudication: Adjudication,
    pub tablebase: TablebaseRequest<'a>,
    pub sprt: Option<Sprt>,
    pub sprt_keys: SprtRequest,
    pub ignores_pairs: bool,
    pub priors: Vec<EloPrior>,
    pub style: PgnStyle,
    pub files: LedgerFiles,
    pub log: Option<LogRequest>,
    pub output: OutputFlags,
    pub rating_interval: Option<u64>,
    pub score_interval: Option<u64>,
    pub dialect: Option<Dialect>,
    pub verbose: bool,
    pub debug: bool,
    pub strict: bool,
    /// Flags that change only what another runner prints.
    pub ignored: Vec<&'a str>,
    /// The games of a round that `-repeat` overrode.
    pub overridden_games: Option<NonZeroU32>,
}

impl<'a> Request<'a> {
    pub fn read(flags: &[Flag<'a>]) -> Result<Self> {
        let mut request = Self::default();
        for flag in flags {
            request.apply(flag).with_context(|| flag.typed.to_owned())?;
        }
        request.sprt = request.sprt_keys.test().context("-sprt")?;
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
            "use-affinity" => self.affinity = Some(read_processors(flag)?),
            "sprt" | "model" | "alpha" | "beta" => self.sprt_keys.read(flag)?,
            "quick" => self.read_quick(flag)?,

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
                let formats =
                    [("fastchess", Dialect::Fastchess), ("cutechess", Dialect::Cutechess)];
                self.dialect = Some(only_pair(flag, "format")?.choose(&formats)?);
            }
            "debug" => self.debug = flag.values == ["all"] || flag.switch()?,
            "strict" => self.strict = flag.switch()?,
            "verbose" | "v" => self.verbose = flag.switch()?,
            "state" => self.files.state = Some(flag.parse()?),
            "prior" => self.priors.push(flag.parse()?),
            "html" => self.output.html = Some(flag.parse()?),
            "json" => self.output.json = flag.switch()?,

            // What these ask for is always done.
            "recover" | "testEnv" => _ = flag.switch()?,
            "autosaveinterval" => _ = flag.parse::<u64>()?,
            "bookmode" => choose(flag.text()?, &[("ram", ()), ("disk", ())])?,
            "resultformat" | "outcomeinterval" | "show-latency" | "check-mate-pvs" | "crc32" => {
                self.ignored.push(flag.typed);
            }
            "config" => bail!("this flag is not supported; `--state FILE` resumes a match"),
            _ => bail!("this flag is not supported; `plyometer match --help` lists those that are"),
        }
        Ok(())
    }

    /// To fastchess this sets the games of a round, which Cute Chess lets be many more.
    fn read_repeat(&mut self, flag: &Flag) -> Result<()> {
        self.repeat = if flag.values.is_empty() { NonZeroU32::new(2) } else { Some(flag.parse()?) };
        self.overridden_games = self.games.take_if(|games| Some(*games) < self.repeat);
        Ok(())
    }

    /// fastchess's shorthand for a long match at 10+0.1.
    fn read_quick(&mut self, flag: &Flag<'a>) -> Result<()> {
        let mut book = BookRequest { is_shuffled: true, ..BookRequest::default() };
        for pair in flag.pairs() {
            match pair.key {
                "cmd" => self.engines.push(vec![pair, Pair { key: "tc", value: Some("10+0.1") }]),
                "book" => book.file = Some(pair.parse()?),
                _ => return Err(pair.unknown()),
            }
        }
        ensure!(book.file.is_some(), "needs cmd=FIRST cmd=SECOND book=FILE");
        (self.book, self.games, self.rounds) =
            (Some(book), NonZeroU32::new(2), NonZeroU32::new(25_000));
        (self.concurrency, self.dialect) = (Some(-2), Some(Dialect::Cutechess));
        self.adjudication.draw = Some(DrawRule { move_number: 30, move_count: 8, score: 8 });
        Ok(())
    }
}
