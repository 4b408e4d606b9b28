//! `plyometer stats`: the figures of a match, from counts or PGN.

use std::path::PathBuf;

use anyhow::{Context, ensure};
use clap::builder::RangedU64ValueParser;
use plyometer_arena::tally::{Skipped, Summary, Tally};
use plyometer_stats::ratings::Settings;
use plyometer_stats::{DrawRate, EloPrior, LlrPath, Pentanomial, Score, Trinomial};
use serde_json::{Value, json};

use crate::console::flags::{SprtFlags, list};
use crate::console::{FileKind, Outcome, Progress, note, prepare_outputs, say};
use crate::report::figures::counted;
use crate::report::{Anchor, OutputFlags, RatingList, Repeats, Verdict, ranking};

const RATINGS_SHOWN: usize = 50;
/// The fit of more players than this may take seconds.
const MANY_PLAYERS: usize = 1000;

const EXAMPLES: &str = "Examples:
  plyometer stats --wins 2060 --losses 1887 --draws 6053
  plyometer stats --pairs 127,4883,10712,5150,104 --sprt -1.75,0.25
  plyometer stats games.pgn --player new --prior skew:0,3,-1 --html match.html
  plyometer stats tournament.pgn --anchor Stockfish=3600 --csv ratings.csv";

/// Judge a match from counts or PGN, or rate the players of a tournament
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
    /// Count a game even if it has the players and moves of an earlier one
    #[arg(long, conflicts_with_all = ["wins", "pairs"])]
    count_repeats: bool,
    /// Give this player this rating [default: the ratings average 0]
    #[arg(long, value_name = "NAME=ELO", conflicts_with_all = ["wins", "pairs"])]
    anchor: Option<Anchor>,
    /// White's advantage for the ratings [default: fitted]
    #[arg(long, value_name = "ELO", value_parser = advantage, allow_negative_numbers = true)]
    #[arg(conflicts_with_all = ["wins", "pairs"])]
    white_advantage: Option<f64>,
    /// Also write the ratings as CSV
    #[arg(long, value_name = "FILE", conflicts_with_all = ["wins", "pairs"])]
    csv: Option<PathBuf>,
    /// cauchy:CENTRE,SCALE, normal:MEAN,SD, skew:LOCATION,SCALE,SKEW or flat; may be repeated
    /// [default: cauchy:0,3, but flat against a field]
    #[arg(long)]
    prior: Vec<EloPrior>,
    /// The draw rate to assume for unpaired games [default: any that they allow]
    #[arg(long, value_name = "SHARE")]
    draw_rate: Option<DrawRate>,
    #[command(flatten)]
    sprt: SprtFlags,
    /// Show every estimate, every prior and every player
    #[arg(short, long)]
    verbose: bool,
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

fn advantage(text: &str) -> Result<f64, &'static str> {
    let elo = text.trim().parse().ok().filter(|elo: &f64| elo.abs() <= 1000.0);
    elo.ok_or("expected a number within ±1000")
}

impl Args {
    pub fn run(self) -> anyhow::Result<Outcome> {
        let outputs =
            [(RatingList::CSV, self.csv.as_deref()), (FileKind::Page, self.output.html.as_deref())];
        prepare_outputs(self.files.iter().map(PathBuf::as_path), &outputs)?;
        if self.files.is_empty() { self.report_counts() } else { self.report_games() }
    }

    fn verdict(&self, names: [&str; 2], score: Score) -> anyhow::Result<Verdict> {
        Ok(Verdict::new(names, score, self.sprt.test()?, &self.prior, self.draw_rate))
    }

    fn print(&self, verdict: &Verdict) {
        if self.verbose {
            verdict.print_details();
        }
        verdict.print();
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
        self.output.deliver(|| self.print(&verdict), || verdict.json(), page)
    }

    fn report_games(&self) -> anyhow::Result<Outcome> {
        // Bad bounds should not come to light only after a long read.
        let sprt = self.sprt.test()?;
        let (summary, skipped) = self.read_files()?;
        let Summary { player, score, names, .. } = &summary;
        let verdict = match &names[..] {
            [name, own] | [own, name] if own == player => self.verdict([player, name], *score)?,
            _ => Verdict::against_field(player, *score, sprt, &self.prior, self.draw_rate),
        };
        let repeats =
            Repeats { counted: summary.repeats_counted, left_out: summary.repeats_left_out };
        let verdict = verdict.with_repeats(repeats).with_forfeits(summary.forfeits);

        let anchor = self.anchor.as_ref().map(|anchor| anchor.among(names)).transpose()?;
        let settings = Settings { anchor, white_advantage: self.white_advantage };
        if names.len() > MANY_PLAYERS {
            note!("Fitting the ratings of {} players.", names.len());
        }
        let ratings = RatingList::new(names, &summary.crosstable, settings);
        self.csv.iter().try_for_each(|path| ratings.write_csv(path))?;
        let is_about_one =
            names.len() == 2 || sprt.is_some() || self.player.is_some() || self.opponent.is_some();
        let shows_ratings = names.len() > 2 || anchor.is_some();
        let field_warnings = if is_about_one { Vec::new() } else { field_warnings(&summary) };

        let print = || {
            field_warnings.iter().for_each(|warning| note!("warning: {warning}"));
            if shows_ratings {
                ratings.print(if self.verbose { usize::MAX } else { RATINGS_SHOWN });
            }
            if shows_ratings && is_about_one {
                say!();
            }
            if is_about_one {
                self.print(&verdict);
            }
        };
        let json = || {
            let mut value = verdict.json();
            value["skipped_games"] = json!(skipped);
            value["standings"] =
                summary.standings.iter().map(|(name, score)| ranking::json(name, *score)).collect();
            if !is_about_one {
                value["warnings"] = Value::from(&field_warnings[..]);
            }
            ratings.add_to_json(&mut value);
            value
        };
        let page = || {
            let mut page = if is_about_one {
                verdict.page(&summary.path, &summary.endings)
            } else {
                ratings.page()
            };
            field_warnings.iter().for_each(|warning| _ = page.warning(warning));
            if shows_ratings && is_about_one {
                ratings.add_to_page(page.heading("Ratings"));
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
        if self.unpaired {
            tally = tally.without_pairs();
        }
        if self.count_repeats {
            tally = tally.with_repeats();
        }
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
        if let Some(name) =
            summary.names.iter().find(|name| name.contains(char::REPLACEMENT_CHARACTER))
        {
            note!(
                "warning: the name {name} is not UTF-8; name the file's encoding, as in \
                 PLYOMETER_ENCODING=windows-1252"
            );
        }
        Ok((summary, skipped))
    }
}

fn field_warnings(summary: &Summary) -> Vec<String> {
    let games = summary.standings.iter().map(|(_, score)| score.games.total()).sum::<u64>() / 2;
    let (forfeits, all) = (summary.forfeits_in_all, games + summary.repeats_left_out);
    let repeats = (games < all).then(|| {
        format!("Only {games} of {all} games are distinct, and the repeats are left out.")
    });
    let forfeits = (forfeits > 0).then(|| {
        format!("Forfeits decided {forfeits} of {games} games, and count in the ratings.")
    });
    repeats.into_iter().chain(forfeits).collect()
}
