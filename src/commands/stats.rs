//! `plyometer stats`: the figures of a match, from counts or PGN.

use std::path::PathBuf;

use anyhow::{Context, ensure};
use clap::builder::RangedU64ValueParser;
use plyometer_arena::tally::{Skipped, Summary, Tally};
use plyometer_stats::{DrawRate, LlrPath, Pentanomial, Prior, Score, Trinomial};
use serde_json::json;

use crate::console::flags::{SprtFlags, list};
use crate::console::{Outcome, Progress, note, say};
use crate::report::OutputFlags;
use crate::report::Table;
use crate::report::figures::counted;
use crate::report::{Verdict, ranking};

const STANDINGS_SHOWN: usize = 50;

const EXAMPLES: &str = "Examples:
  plyometer stats --wins 2060 --losses 1887 --draws 6053
  plyometer stats --pairs 127,4883,10712,5150,104 --sprt -1.75,0.25
  plyometer stats games.pgn --player new --prior skew:0,3,-1 --html match.html";

/// Give Elo, LOS, the SPRT and Bayesian figures for a match, from counts or PGN
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// PGN files from any match runner, plain or gzipped
    #[arg(value_name = "PGN", conflicts_with_all = ["wins", "losses", "draws", "pairs"])]
    files: Vec<PathBuf>,
    /// Games won
    #[arg(long, value_name = "N", value_parser = count(), requires = "losses")]
    wins: Option<u64>,
    /// Games lost
    #[arg(long, value_name = "N", value_parser = count(), requires = "wins")]
    losses: Option<u64>,
    /// Games drawn [default: 0]
    #[arg(long, value_name = "N", value_parser = count(), requires = "wins")]
    draws: Option<u64>,
    /// Pairs that scored 0, ½, 1, 1½ and 2 points
    #[arg(long, value_name = "A,B,C,D,E", value_parser = pair_counts)]
    pairs: Option<Pentanomial>,
    /// The engine to give figures for [default: whoever had White first]
    #[arg(long, value_name = "NAME")]
    player: Option<String>,
    /// Count only games against this engine
    #[arg(long, value_name = "NAME")]
    opponent: Option<String>,
    /// Take the games of a PGN one by one, even if they form pairs
    #[arg(long, conflicts_with_all = ["wins", "pairs"])]
    unpaired: bool,
    /// normal:MEAN,SD, skew:LOCATION,SCALE,SKEW or flat; may be repeated
    /// [default: normal:0,3 and normal:-2,3]
    #[arg(long)]
    prior: Vec<Prior>,
    /// The draw rate to assume for unpaired games [default: as observed]
    #[arg(long, value_name = "SHARE")]
    draw_rate: Option<DrawRate>,
    #[command(flatten)]
    sprt: SprtFlags,
    #[command(flatten)]
    output: OutputFlags,
}

fn count() -> RangedU64ValueParser {
    RangedU64ValueParser::new().range(..=Trinomial::MAX_COUNT)
}

fn pair_counts(text: &str) -> Result<Pentanomial, &'static str> {
    let in_range = |counts: &[u64; 5]| counts.iter().all(|&count| count <= Trinomial::MAX_COUNT);
    let counts = list(text).filter(in_range);
    counts.map(Pentanomial).ok_or("expected five counts of up to a billion, worst result first")
}

impl Args {
    pub fn run(self) -> anyhow::Result<Outcome> {
        if self.files.is_empty() { self.report_counts() } else { self.report_games() }
    }

    fn verdict(&self, names: [&str; 2], score: Score) -> anyhow::Result<Verdict> {
        Ok(Verdict::new(names, score, self.sprt.test()?, &self.prior, self.draw_rate))
    }

    fn report_counts(&self) -> anyhow::Result<Outcome> {
        let given = self.wins.is_some() || self.pairs.is_some();
        ensure!(given, "give --wins, --losses and --draws, or --pairs, or PGN files");
        let [wins, losses, draws] = [self.wins, self.losses, self.draws].map(|n| n.unwrap_or(0));
        let (games, pairs) = (Trinomial { wins, losses, draws }, self.pairs.unwrap_or_default());
        ensure!(
            games.total() == 0 || games.total() >= 2 * pairs.total(),
            "{} need more than the {} given",
            counted(pairs.total(), "pair"),
            counted(games.total(), "game")
        );
        let names = [(&self.player, "patch"), (&self.opponent, "base")];
        let names = names.map(|(name, usual)| name.as_deref().unwrap_or(usual));
        let verdict = self.verdict(names, Score { games, pairs })?;
        let page = || verdict.page(&LlrPath::default(), &[]);
        self.output.deliver(|| verdict.print(), || verdict.json(), page)
    }

    fn report_games(&self) -> anyhow::Result<Outcome> {
        // Bad bounds should not come to light only after a long read.
        self.sprt.test()?;
        let (mut summary, skipped) = self.read_files()?;
        if self.unpaired {
            summary.score.pairs = Pentanomial::default();
            summary
                .standings
                .iter_mut()
                .for_each(|(_, score)| score.pairs = Pentanomial::default());
        }
        let opponent = match &summary.standings[..] {
            [(name, _), (player, _)] | [(player, _), (name, _)] if *player == summary.player => {
                name
            }
            _ => "the field",
        };
        let verdict = self.verdict([&summary.player, opponent], summary.score)?;
        let standings = (summary.standings.len() > 2).then(|| standings_table(&summary.standings));

        let print = || {
            standings.iter().for_each(|table| say!("{table}\n"));
            verdict.print();
            if self.player.is_none() {
                say!("Figures are for {}; --player chooses another.", summary.player);
            }
        };
        let json = || {
            let mut value = verdict.json();
            value["skipped_games"] = json!(skipped);
            value["standings"] =
                summary.standings.iter().map(|(name, score)| ranking::json(name, *score)).collect();
            value
        };
        let page = || {
            let mut page = verdict.page(&summary.path, &summary.endings);
            if let Some(table) = &standings {
                page.heading("Standings").table(table);
            }
            page
        };
        self.output.deliver(print, json, page)
    }

    /// The summary of all files, and how many games were left out of it.
    fn read_files(&self) -> anyhow::Result<(Summary, u64)> {
        let distinct = self.player.is_none() || self.player != self.opponent;
        ensure!(distinct, "--player and --opponent name the same engine");
        let mut tally = Tally::new(self.player.as_deref(), self.opponent.as_deref());
        let progress = Progress::open_ended();
        for path in &self.files {
            tally.read(path, |games| {
                if games.is_multiple_of(1024) {
                    progress.describe(|| format!("{games} games read"));
                }
            })?;
        }
        drop(progress);
        for Skipped { flaw, games, path, line } in tally.skipped() {
            let (games, path) = (counted(*games, "game"), path.display());
            note!("warning: left out {games} with {flaw}, first at {path}, line {line}");
        }
        let skipped = tally.skipped().iter().map(|skipped| skipped.games).sum();
        let names: Vec<_> = self.player.iter().chain(&self.opponent).map(String::as_str).collect();
        let (wanted, found) = (names.join(" and "), tally.sample_names().join(", "));
        let summary =
            tally.finish().with_context(|| match names.is_empty() || found.is_empty() {
                true => {
                    format!("{}: no finished game between two players", self.files[0].display())
                }
                false => format!("no finished game has {wanted}; the players include {found}"),
            })?;
        Ok((summary, skipped))
    }
}

fn standings_table(standings: &[(String, Score)]) -> Table {
    let shown = standings.iter().take(STANDINGS_SHOWN);
    let mut table = ranking::table(shown.map(|(name, score)| (name.as_str(), *score)));
    if standings.len() > STANDINGS_SHOWN {
        table.row([String::new(), format!("and {} more", standings.len() - STANDINGS_SHOWN)]);
    }
    table
}
