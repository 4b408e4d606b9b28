//! The flags that have keys of their own, other than the engines'.

use std::num::NonZeroU32;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use plyometer_arena::{
    Detail, DrawRule, Notation, OpeningPolicy, OutputFile, PgnStyle, ResignRule,
};
use plyometer_stats::{EloModel, Sprt};

use super::words::{Flag, Pair, choose};
use crate::console::flags::list;

const MAX_GENERATED_PLIES: usize = 100;
const MAX_PROCESSORS: usize = 1024;
const MODELS: [(&str, EloModel); 2] =
    [("normalized", EloModel::Normalized), ("logistic", EloModel::Logistic)];

#[derive(Clone, Default)]
pub struct BookRequest {
    /// Openings are generated if there is none.
    pub file: Option<PathBuf>,
    pub is_shuffled: bool,
    pub plies: Option<usize>,
    pub start: Option<NonZeroU32>,
    pub policy: OpeningPolicy,
}

pub struct LogRequest {
    pub file: OutputFile,
    pub has_transcript: bool,
}

/// `-sprt elo0=0 elo1=5 alpha=0.1`, or as `stats` spells it, `--sprt 0,5 --alpha 0.1`.
#[derive(Default)]
pub struct SprtRequest {
    is_wanted: bool,
    hypotheses: [Option<f64>; 2],
    error_rates: [Option<f64>; 2],
    pub model: Option<EloModel>,
}

impl SprtRequest {
    pub fn read(&mut self, flag: &Flag) -> Result<()> {
        self.is_wanted = true;
        if flag.name() != "sprt" {
            return self.read_key(Pair { key: flag.name(), value: Some(flag.text()?) });
        }
        let (bare, keyed): (Vec<_>, Vec<_>) = flag.pairs().partition(|pair| pair.value.is_none());
        if !bare.is_empty() {
            let text = Vec::from_iter(bare.iter().map(|pair| pair.key)).join(" ");
            let both = list(&text).with_context(|| format!("`{text}` is not like 0,5"))?;
            self.hypotheses = both.map(Some);
        }
        keyed.into_iter().try_for_each(|pair| self.read_key(pair))
    }

    fn read_key(&mut self, pair: Pair) -> Result<()> {
        match pair.key {
            "elo0" => self.hypotheses[0] = Some(pair.parse()?),
            "elo1" => self.hypotheses[1] = Some(pair.parse()?),
            "alpha" => self.error_rates[0] = Some(pair.parse()?),
            "beta" => self.error_rates[1] = Some(pair.parse()?),
            "model" => self.model = Some(pair.choose(&MODELS)?),
            key => bail!("`{key}` is not supported; write it like elo0=0 elo1=5"),
        }
        Ok(())
    }

    pub fn test(&self) -> Result<Option<Sprt>> {
        let [Some(elo0), Some(elo1)] = self.hypotheses else {
            ensure!(!self.is_wanted, "needs elo0= and elo1=, or two numbers such as 0,5");
            return Ok(None);
        };
        let [alpha, beta] = self.error_rates.map(|rate| rate.unwrap_or(0.05));
        let sprt = Sprt::new(elo0, elo1, self.model.unwrap_or(EloModel::Normalized))?;
        Ok(Some(sprt.with_error_rates(alpha, beta)?))
    }
}

pub fn only_pair<'a>(flag: &Flag<'a>, key: &str) -> Result<Pair<'a>> {
    if let Some(other) = flag.pairs().find(|pair| pair.key != key) {
        return Err(other.unknown());
    }
    flag.pairs().last().with_context(|| format!("needs {key}="))
}

pub fn read_book(flag: &Flag) -> Result<BookRequest> {
    let (mut book, mut generates) = (BookRequest::default(), false);
    for (index, pair) in flag.pairs().enumerate() {
        match pair.key {
            "file" => book.file = Some(pair.parse()?),
            "generate" => generates = pair.switch()?,
            name if index == 0 && pair.value.is_none() => book.file = Some(name.into()),
            // The file says which it is.
            "format" => pair.choose(&[("epd", ()), ("pgn", ()), ("bin", ())])?,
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

pub fn read_draw(flag: &Flag) -> Result<DrawRule> {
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

pub fn read_resign(flag: &Flag) -> Result<ResignRule> {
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
pub fn read_file(flag: &Flag, mut other: impl FnMut(Pair) -> Result<()>) -> Result<OutputFile> {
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

pub fn read_style(pair: Pair, style: &mut PgnStyle) -> Result<()> {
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

pub fn read_log(flag: &Flag) -> Result<LogRequest> {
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

/// A list such as `0,2,8-11`, which is empty if the flag has none.
pub fn read_processors(flag: &Flag) -> Result<Vec<usize>> {
    let mut processors = Vec::new();
    for part in flag.values.iter().flat_map(|list| list.split(',')).filter(|part| !part.is_empty())
    {
        let (first, last) = part.split_once('-').unwrap_or((part, part));
        let range = first.parse().ok().zip(last.parse().ok());
        let (first, last) =
            range.filter(|&(first, last)| first <= last && last < MAX_PROCESSORS).with_context(
                || format!("`{part}` is not in a list of processors such as 0,2,8-11"),
            )?;
        let new: Vec<_> = (first..=last).filter(|number| !processors.contains(number)).collect();
        processors.extend(new);
    }
    Ok(processors)
}
