//! What a tuning run found.

use plyometer_arena::tune::{Progress, Track, Trend};
use serde_json::{Map, Value, json};

use crate::console::{note, say};
use crate::report::figures::counted;
use crate::report::{Axis, Chart, Conditions, Page, Table};

const SPARK_WIDTH: usize = 24;
const SPARK_LEVELS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
/// The live line has room for no more.
const MAX_IN_LINE: usize = 4;

pub struct Results {
    pub progress: Progress,
    pub is_complete: bool,
    pub seed: u64,
    pub conditions: Conditions,
    pub warnings: Vec<String>,
    pub confirming_command: String,
}

/// The parameters that have gone furthest, for the live line.
pub fn line(progress: &Progress) -> String {
    let distance = |track: &Track| {
        let parameter = track.parameter();
        (track.result().start - parameter.start).abs() / (parameter.max - parameter.min)
    };
    let mut tracks: Vec<_> = progress.tracks.iter().collect();
    if tracks.len() > MAX_IN_LINE {
        tracks.sort_by(|a, b| distance(b).total_cmp(&distance(a)));
    }
    let values = tracks.iter().take(MAX_IN_LINE).map(|track| track.result());
    let values: Vec<_> = values.map(|it| format!("{} {}", it.name, it.start)).collect();
    format!("{} games, {}", progress.games, values.join(", "))
}

impl Results {
    /// The lines that `--params` and OpenBench read.
    pub fn list(&self) -> String {
        self.progress.tracks.iter().map(|track| format!("{}\n", track.result())).collect()
    }

    fn sentence(&self) -> String {
        let Progress { games, tracks, .. } = &self.progress;
        let moved = tracks.iter().filter(|track| track.trend() != Trend::Wandered).count();
        let all = counted(tracks.len() as u64, "parameter");
        let unfinished = if self.is_complete { "" } else { " of an unfinished run" };
        format!(
            "After {games} games{unfinished}, {moved} of {all} moved further than by chance or hit a bound."
        )
    }

    fn warnings(&self) -> Vec<String> {
        let Progress { games, forfeits, .. } = self.progress;
        let forfeits = (forfeits > 0).then(|| {
            format!("{forfeits} of {games} games were forfeited, and counted as they ended.")
        });
        self.warnings.iter().cloned().chain(forfeits).collect()
    }

    fn table(&self, has_paths: bool) -> Table {
        let header = ["Parameter", "Start", "Tuned", "Range", "Path", "Remark"];
        let is_shown = |column: usize| has_paths || header[column] != "Path";
        let shown = |cells: [String; 6]| {
            cells.into_iter().enumerate().filter(move |&(at, _)| is_shown(at)).map(|(_, cell)| cell)
        };
        let mut table = Table::new(shown(header.map(str::to_owned)));
        for track in &self.progress.tracks {
            let parameter = track.parameter();
            table.row(shown([
                parameter.name.clone(),
                parameter.start.to_string(),
                track.result().start.to_string(),
                format!("{} to {}", parameter.min, parameter.max),
                sparkline(track),
                describe(track.trend()).1.to_owned(),
            ]));
        }
        table
    }

    pub fn print(&self) {
        self.warnings().iter().for_each(|warning| note!("warning: {warning}"));
        say!("{}\n\n{}\n\n{}", self.sentence(), self.table(true), self.list());
        say!("Tuning proves no gain. This match would:\n{}", self.confirming_command);
    }

    pub fn json(&self) -> Value {
        let (mut parameters, mut details) = (Map::new(), Vec::new());
        for track in &self.progress.tracks {
            let tuned = track.result();
            let value =
                if tuned.is_integer { json!(tuned.start as i64) } else { json!(tuned.start) };
            let mut detail = json!(track.parameter());
            detail["value"] = value.clone();
            detail["trend"] = json!(describe(track.trend()).0);
            detail["path"] = json!(track.path());
            parameters.insert(tuned.name, value);
            details.push(detail);
        }
        json!({
            "parameters": parameters,
            "games": self.progress.games,
            "complete": self.is_complete,
            "seed": self.seed,
            "forfeits": self.progress.forfeits,
            "confirm": self.confirming_command,
            "warnings": self.warnings(),
            "conditions": self.conditions,
            "details": details,
        })
    }

    pub fn page(&self) -> Page {
        let mut page = Page::new("Tuning by SPSA");
        page.lead(&self.sentence());
        self.warnings().iter().for_each(|warning| _ = page.warning(warning));
        page.table(&self.table(false));
        page.paragraph("Tuning proves no gain. This match would:")
            .paragraph(&self.confirming_command);
        for track in &self.progress.tracks {
            let parameter = track.parameter();
            let title = format!("{}: {}", parameter.name, describe(track.trend()).1);
            let values = Axis::linear("Value").including(parameter.min).including(parameter.max);
            let path = track.path().iter().map(|&(games, value)| (games as f64, value));
            let chart = Chart::new(title, Axis::linear("Games"), values);
            page.chart(&chart.line("", path).level("start", parameter.start));
        }
        self.conditions.add_to(&mut page);
        page
    }
}

/// A word for scripts, and some for people.
fn describe(trend: Trend) -> (&'static str, &'static str) {
    match trend {
        Trend::Moved => ("moved", "moved"),
        Trend::AtMin => ("at_min", "hit its lower bound"),
        Trend::AtMax => ("at_max", "hit its upper bound"),
        _ => ("wandered", "wandered no further than chance would"),
    }
}

/// The path between the bounds of its range.
fn sparkline(track: &Track) -> String {
    let (path, parameter) = (track.path(), track.parameter());
    let level = |column: usize| {
        let (_, value) = path[column * (path.len() - 1) / (SPARK_WIDTH - 1)];
        let share = (value - parameter.min) / (parameter.max - parameter.min);
        SPARK_LEVELS[((share * SPARK_LEVELS.len() as f64) as usize).min(SPARK_LEVELS.len() - 1)]
    };
    (0..SPARK_WIDTH).map(level).collect()
}
