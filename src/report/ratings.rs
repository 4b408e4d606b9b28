//! The ratings of a field, as `stats` and tournaments give them.

use std::path::Path;
use std::str::FromStr;

use anyhow::Context;
use plyometer_stats::Trinomial;
use plyometer_stats::ratings::{
    Bound, Crosstable, MAX_PLAYERS_WITH_INTERVALS, Rating, Ratings, Settings,
};
use serde_json::{Value, json};

use super::figures::{chance, counted, whole_elo, wrapped};
use super::{Page, Table};
use crate::console::{FileKind, note, say};

const MAX_IN_CROSSTABLE: usize = 24;
/// Longer names would spread the crosstable too wide, so its columns go by rank.
const MAX_HEADING: usize = 9;
const MAX_NAMED: usize = 5;
const CSV_FIELDS: [&str; 13] = [
    "rank",
    "name",
    "rating",
    "low",
    "high",
    "bound",
    "superiority",
    "games",
    "points",
    "wins",
    "losses",
    "draws",
    "group",
];

/// A player whose rating is given: `NAME=ELO`.
#[derive(Clone)]
pub struct Anchor {
    name: String,
    elo: f64,
}

impl FromStr for Anchor {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let anchor = text.rsplit_once('=').and_then(|(name, elo)| {
            let elo = elo.trim().parse().ok().filter(|elo: &f64| elo.abs() <= 1e5)?;
            Some(Self { name: name.trim().to_owned(), elo })
        });
        anchor.ok_or("expected NAME=ELO, such as Stockfish=3600")
    }
}

impl Anchor {
    /// Its number among `names` and its rating, as [`Settings`] takes them.
    pub fn among(&self, names: &[impl AsRef<str>]) -> anyhow::Result<(usize, f64)> {
        let player =
            names.iter().position(|name| name.as_ref() == self.name).with_context(|| {
                let known = some_of(names.iter().map(AsRef::as_ref));
                format!("the anchor {} did not play; the players are {known}", self.name)
            })?;
        Ok((player, self.elo))
    }
}

pub struct RatingList<'a> {
    names: Vec<&'a str>,
    crosstable: &'a Crosstable,
    totals: Vec<Trinomial>,
    settings: Settings,
    ratings: Ratings,
}

impl<'a> RatingList<'a> {
    pub const CSV: FileKind = FileKind::Table("rank,");

    /// Fits the ratings. The `names` are in the order of the players' numbers in `crosstable`.
    pub fn new(
        names: &'a [impl AsRef<str>],
        crosstable: &'a Crosstable,
        settings: Settings,
    ) -> Self {
        let (totals, ratings) = (crosstable.totals(), Ratings::fit(crosstable, settings));
        Self {
            names: names.iter().map(AsRef::as_ref).collect(),
            crosstable,
            totals,
            settings,
            ratings,
        }
    }

    /// Gives any warnings on stderr, and then the answer, the `most` best and a crosstable.
    pub fn print(&self, most: usize) {
        self.warnings()
            .iter()
            .for_each(|warning| note!("{}", wrapped(&format!("warning: {warning}"))));
        say!("{}", wrapped(&self.sentence()));
        if !self.ratings.groups.is_empty() {
            say!("\n{}\n\n{}", self.table(most), wrapped(&self.notes().join(" ")));
            self.crosstable().iter().for_each(|table| say!("\n{table}"));
        }
    }

    /// The leaders in one line, for a tournament that is being played.
    pub fn line(&self) -> String {
        let entry = |(_, _, rating): (_, _, &Rating)| {
            format!("{} {}", self.names[rating.player], self.elo(rating))
        };
        some_of(self.rows().map(entry))
    }

    pub fn table(&self, most: usize) -> Table {
        let header = [
            "Rank",
            "Name",
            "Rating",
            "95% interval",
            "Over next",
            "Games",
            "Points",
            "Score",
            "Drawn",
        ];
        let has_groups = self.ratings.groups.len() > 1;
        let mut table = Table::new(has_groups.then_some("Group").into_iter().chain(header));
        for (group, rank, rating) in self.rows().take(most) {
            let games = self.totals[rating.player];
            let share = |part: f64| format!("{:.1}%", 100.0 * part / games.total() as f64);
            let interval = match [rating.low, rating.high]
                .map(|end| end.map(|elo| self.number(elo)))
            {
                _ if self.settings.anchor.is_some_and(|(anchor, _)| anchor == rating.player) => {
                    "anchor".to_owned()
                }
                [Some(low), Some(high)] => format!("{low} to {high}"),
                [Some(low), None] => format!("{low} or more"),
                [None, Some(high)] => format!("{high} or less"),
                [None, None] => String::new(),
            };
            table.row(has_groups.then(|| group.to_string()).into_iter().chain([
                rank.to_string(),
                self.names[rating.player].to_owned(),
                self.elo(rating),
                interval,
                rating.superiority.map(chance).unwrap_or_default(),
                games.total().to_string(),
                format!("{:.1}", games.points()),
                share(games.points()),
                share(games.draws as f64),
            ]));
        }
        if let hidden @ 1.. = self.rows().count().saturating_sub(most) {
            table.row(
                [""; 2]
                    .into_iter()
                    .take(1 + usize::from(has_groups))
                    .chain([&*format!("and {hidden} more")]),
            );
        }
        table
    }

    /// Adds `ratings` and `white_advantage` to an object, and its own to any `warnings` there.
    pub fn add_to_json(&self, value: &mut Value) {
        value["ratings"] = self.rows().map(|row| self.row_json(row)).collect();
        value["white_advantage"] = json!(self.ratings.white_advantage.map(|(elo, interval)| {
            json!({ "elo": elo, "low": interval.low, "high": interval.high })
        }));
        let earlier = value["warnings"].as_array().into_iter().flatten().cloned();
        value["warnings"] = earlier.chain(self.warnings().into_iter().map(Value::from)).collect();
    }

    /// A page of its own, to which a command may add sections before writing it.
    pub fn page(&self) -> Page {
        let mut page =
            Page::new(&format!("Ratings of {}", counted(self.rows().count() as u64, "player")));
        page.lead(&self.sentence());
        self.add_to_page(&mut page);
        page
    }

    pub fn add_to_page(&self, page: &mut Page) {
        self.warnings().iter().for_each(|warning| _ = page.warning(warning));
        page.table(&self.table(usize::MAX)).paragraph(&self.notes().join(" "));
        self.crosstable().iter().for_each(|table| _ = page.heading("Crosstable").table(table));
    }

    pub fn write_csv(&self, path: &Path) -> anyhow::Result<()> {
        Self::CSV.check(path)?;
        let mut writer = csv::Writer::from_writer(Vec::new());
        writer.write_record(CSV_FIELDS)?;
        for row in self.rows().map(|row| self.row_json(row)) {
            writer.write_record(CSV_FIELDS.map(|field| match &row[field] {
                Value::Null => String::new(),
                // A spreadsheet would run such a name as a formula.
                Value::String(text) if text.starts_with(['=', '+', '-', '@']) => format!("'{text}"),
                Value::String(text) => text.clone(),
                number => number.as_f64().map_or(0.0, |x| (x * 1e4).round() / 1e4).to_string(),
            }))?;
        }
        Ok(plyometer_files::write_atomically(path, &writer.into_inner()?)?)
    }

    /// Each rating with its group and its rank there, both from 1.
    fn rows(&self) -> impl Iterator<Item = (usize, usize, &Rating)> {
        let groups = self.ratings.groups.iter().zip(1..);
        groups.flat_map(|(ratings, group)| {
            ratings.iter().zip(1..).map(move |(rating, rank)| (group, rank, rating))
        })
    }

    fn row_json(&self, (group, rank, rating): (usize, usize, &Rating)) -> Value {
        let games = self.totals[rating.player];
        json!({
            "rank": rank,
            "name": self.names[rating.player],
            "rating": rating.elo,
            "low": rating.low,
            "high": rating.high,
            "bound": rating.bound,
            "superiority": rating.superiority,
            "games": games.total(),
            "points": games.points(),
            "wins": games.wins,
            "losses": games.losses,
            "draws": games.draws,
            "group": group,
        })
    }

    /// A rating has no sign once an anchor has put it on a list's scale.
    fn number(&self, elo: f64) -> String {
        match self.settings.anchor {
            Some((_, anchor)) if anchor != 0.0 => (elo.round() + 0.0).to_string(),
            _ => whole_elo(elo),
        }
    }

    fn elo(&self, rating: &Rating) -> String {
        let mark = rating.bound.map(|bound| if bound == Bound::Lower { ">" } else { "<" });
        format!("{}{}", mark.unwrap_or_default(), self.number(rating.elo))
    }

    fn sentence(&self) -> String {
        let games = counted(self.totals.iter().map(|games| games.total()).sum::<u64>() / 2, "game");
        let lead = match &self.ratings.groups[..] {
            [] => return "No game has finished.".to_owned(),
            [group] => {
                let [first, second] = [group[0], group[1]].map(|rating| self.names[rating.player]);
                let lead = group[0].superiority.map(|los| {
                    format!(
                        ", {:.0} Elo ahead of {second} (LOS {})",
                        group[0].elo - group[1].elo,
                        chance(los)
                    )
                });
                format!("{first} leads{}", lead.unwrap_or_default())
            }
            groups => format!("there are {} groups that cannot be compared", groups.len()),
        };
        format!("After {games} among {} players, {lead}.", self.rows().count())
    }

    fn notes(&self) -> Vec<String> {
        let zero = self.settings.anchor.map_or("their average", |(anchor, _)| self.names[anchor]);
        let white = match (self.ratings.white_advantage, self.settings.white_advantage) {
            (Some((elo, ends)), _) => format!(
                "{} Elo ({} to {})",
                whole_elo(elo),
                whole_elo(ends.low),
                whole_elo(ends.high)
            ),
            (None, Some(elo)) => format!("{elo} Elo, as given"),
            (None, None) => "taken as 0, since these games cannot tell it".to_owned(),
        };
        let mut notes = vec![format!(
            "Ratings are fitted together, relative to {zero}. White's advantage is {white}."
        )];
        if self.rows().any(|(_, _, rating)| rating.bound.is_some()) {
            let bound = "A perfect score gives only a bound: > and < mark the rating if one game \
                         had been drawn.";
            notes.push(bound.to_owned());
        }
        notes
    }

    fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        if self.ratings.groups.len() > 1 {
            let group = |ratings: &Vec<Rating>| {
                format!("({})", some_of(ratings.iter().map(|rating| self.names[rating.player])))
            };
            warnings.push(format!(
                "These groups never met, or only through perfect scores, so each has a scale of \
                 its own and they cannot be compared: {}.",
                some_of(self.ratings.groups.iter().map(group))
            ));
        }
        if self.rows().any(|(_, _, rating)| rating.low.or(rating.high).is_none()) {
            warnings.push(format!(
                "More than {MAX_PLAYERS_WITH_INTERVALS} players who are rated together get no \
                 intervals."
            ));
        }
        warnings
    }

    fn crosstable(&self) -> Option<Table> {
        let order: Vec<usize> = self.rows().map(|(_, _, rating)| rating.player).collect();
        if order.len() > MAX_IN_CROSSTABLE {
            return None;
        }
        let is_numbered =
            order.iter().any(|&player| self.names[player].chars().count() > MAX_HEADING);
        let heading = |(place, &player): (usize, &usize)| match is_numbered {
            true => (format!("#{}", place + 1), format!("#{} {}", place + 1, self.names[player])),
            false => (self.names[player].to_owned(), self.names[player].to_owned()),
        };
        let (columns, rows): (Vec<_>, Vec<_>) = order.iter().enumerate().map(heading).unzip();
        let mut table = Table::new(["Points against".to_owned()].into_iter().chain(columns));
        for (&player, name) in order.iter().zip(rows) {
            let cells = order.iter().map(|&opponent| {
                match self.crosstable.between(player, opponent).games {
                    games if games.total() == 0 => "-".to_owned(),
                    games => format!("{}/{}", games.points(), games.total()),
                }
            });
            table.row([name].into_iter().chain(cells));
        }
        Some(table)
    }
}

/// The first few items, and how many more there are.
fn some_of(mut items: impl Iterator<Item = impl ToString>) -> String {
    let first: Vec<String> = items.by_ref().take(MAX_NAMED).map(|item| item.to_string()).collect();
    match items.count() {
        0 => first.join(", "),
        more => format!("{} and {more} more", first.join(", ")),
    }
}
