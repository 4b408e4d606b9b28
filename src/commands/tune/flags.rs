//! The flags of `tune`: its own, and those of `match` that make sense for it.

use std::num::NonZeroU32;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use plyometer_arena::EngineConfig;
use plyometer_arena::tune::{Parameter, Spec};
use shell_words::quote;

use crate::commands::r#match::engines::limited;
use crate::commands::r#match::request::Request;
use crate::commands::r#match::words::{Flag, Pair};
use crate::console::engines::own_program;

const DEFAULT_GAMES: u32 = 10_000;
const MAX_GAMES: u32 = 100_000_000;
/// Flags of `match` that set the conditions of play, which a confirming match must share.
const CONDITIONS: [&str; 16] = [
    "openings",
    "variant",
    "draw",
    "resign",
    "maxmoves",
    "tb",
    "tbpieces",
    "tbignore50",
    "tbadjudicate",
    "concurrency",
    "force-concurrency",
    "use-affinity",
    "wait",
    "startup-ms",
    "ucinewgame-ms",
    "ping-ms",
];
const OTHER_MATCH_FLAGS: [&str; 16] = [
    "engine", "each", "srand", "seed", "state", "html", "json", "pgnout", "epdout", "event",
    "site", "log", "debug", "strict", "recover", "repeat",
];

pub struct Flags<'a> {
    pub specs: Vec<Spec>,
    pub list: Option<PathBuf>,
    pub pairs: NonZeroU32,
    pub output: Option<PathBuf>,
    pub request: Request<'a>,
    /// The words of the [`CONDITIONS`], as they were typed.
    conditions: Vec<&'a str>,
}

impl<'a> Flags<'a> {
    pub fn read(flags: Vec<Flag<'a>>) -> Result<Self> {
        let mut read = Self {
            specs: Vec::new(),
            list: None,
            pairs: pairs(DEFAULT_GAMES)?,
            output: None,
            request: Request::default(),
            conditions: Vec::new(),
        };
        let mut shared = Vec::new();
        for flag in flags {
            if CONDITIONS.contains(&flag.name()) {
                read.conditions.extend([flag.typed].iter().chain(&flag.values));
                shared.push(flag);
            } else if OTHER_MATCH_FLAGS.contains(&flag.name()) {
                shared.push(flag);
            } else {
                read.apply(&flag).with_context(|| flag.typed.to_owned())?;
            }
        }
        read.request = Request::read(&shared)?;
        ensure!(read.request.engines.len() <= 1, "tune takes one -engine, which plays itself");
        if read.request.book.is_none() {
            read.request.book = Some(Default::default());
            read.conditions.extend(["-openings", "generate"]);
        }
        if read.request.concurrency.is_none() {
            read.request.concurrency = Some(0);
            read.conditions.extend(["-concurrency", "0"]);
        }
        Ok(read)
    }

    fn apply(&mut self, flag: &Flag) -> Result<()> {
        match flag.name() {
            // An option's name may have spaces.
            "param" => self.specs.push(flag.values.join(" ").parse()?),
            "params" if self.list.is_some() => bail!("takes one file"),
            "params" => self.list = Some(flag.parse()?),
            "games" => self.pairs = pairs(flag.parse()?)?,
            "output" => self.output = Some(flag.parse()?),
            "rounds" => bail!("this flag is not supported; `--games N` sets the length of the run"),
            _ => bail!("this flag is not supported; `plyometer tune --help` lists those that are"),
        }
        Ok(())
    }

    pub fn engine(&self) -> Result<EngineConfig> {
        let (program, Request { engines, each, .. }) = (own_program()?, &self.request);
        let own = [Pair { key: "cmd", value: Some(&program) }];
        limited(engines.first().map_or(&own[..], Vec::as_slice), each)
    }

    pub fn is_own_engine(&self) -> bool {
        self.request.engines.is_empty() && self.request.each.iter().all(|pair| pair.key != "cmd")
    }

    /// The `match` that tests the `tuned` values against those at the `start`.
    pub fn confirming_command(&self, start: &[Parameter], tuned: &[Parameter]) -> Result<String> {
        let mut words = vec!["plyometer".to_owned(), "match".to_owned()];
        for (name, parameters) in [("tuned", tuned), ("start", start)] {
            words.extend(["-engine".to_owned(), format!("name={name}")]);
            words.extend(
                parameters.iter().map(|it| format!("option.{}={}", it.name, it.round(it.start))),
            );
        }
        words.push("-each".to_owned());
        let Request { engines, each, .. } = &self.request;
        words.extend(
            self.is_own_engine().then(own_program).transpose()?.map(|own| format!("cmd={own}")),
        );
        let is_tuned = |option: &str| tuned.iter().any(|it| it.name.eq_ignore_ascii_case(option));
        for Pair { key, value } in engines.iter().flatten().chain(each) {
            if *key != "name" && !key.strip_prefix("option.").is_some_and(is_tuned) {
                words.push(value.map_or(key.to_string(), |value| format!("{key}={value}")));
            }
        }
        let rest = self.conditions.iter().chain(&["-sprt", "elo0=0", "elo1=5"]);
        words.extend(rest.map(|word| word.to_string()));
        Ok(Vec::from_iter(words.iter().map(|word| quoted(word))).join(" "))
    }
}

fn pairs(games: u32) -> Result<NonZeroU32> {
    let pairs = NonZeroU32::new(games.div_ceil(2)).filter(|_| games <= MAX_GAMES);
    pairs.with_context(|| format!("a run has from 2 to {MAX_GAMES} games"))
}

/// The library would also quote every `=`, which matters only in a command's first word.
fn quoted(word: &str) -> String {
    match word.split_once('=') {
        Some((key, value)) if !value.is_empty() => format!("{}={}", quote(key), quote(value)),
        _ => quote(word).into_owned(),
    }
}
