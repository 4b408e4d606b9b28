//! Prints estimates as text and JSON.

use plyometer_movegen::Variant;
use plyometer_perft::Depth;
use plyometer_perft::estimate::{Estimate, Method};
use serde_json::{Value, json};

use super::divide::{self, Part};
use super::figures::{fields, percent, rounded};
use crate::console::{print_json, say};
use crate::report::Table;

/// A finished run.
pub struct Summary {
    pub estimate: Estimate,
    pub depth: Depth,
    pub variant: Variant,
    pub method: Method,
    pub seed: Option<u64>,
    /// The estimates on the way.
    pub earlier: Vec<Estimate>,
}

impl Summary {
    pub fn print(&self, json: bool) {
        if json {
            return print_json(&self.json());
        }
        if !self.estimate.divide.is_empty() {
            say!("{}\n", divide::table(&self.parts()));
        }
        if self.estimate.exact.is_some() {
            say!("{}", self.estimate);
        } else {
            self.facts().into_iter().for_each(|(name, fact)| say!("{name:<19}{fact}"));
        }
        self.caveats().for_each(|caveat| say!("{:<19}{caveat}", "warning"));
    }

    pub fn parts(&self) -> Vec<Part<'_>> {
        divide::parts(&self.estimate, self.variant)
    }

    /// All that a reader of the result must know before relying on it.
    pub fn caveats(&self) -> impl Iterator<Item = String> {
        let Estimate { complete, missed_precision, warning, .. } = self.estimate;
        let unfinished = (!complete).then(|| "unfinished: no limit has been reached".to_owned());
        let missed = missed_precision.map(|goal| {
            let factor = (self.estimate.relative_error() / goal).powi(2);
            format!("the precision was missed: it needs about {factor:.1} times these samples")
        });
        let whole = [unfinished, missed, warning.map(|warning| warning.to_string())];
        let parts = self.parts().into_iter().filter(|part| part.estimate.warning.is_some());
        let doubtful = Vec::from_iter(parts.map(|part| part.name));
        let moves = (!doubtful.is_empty()).then(|| {
            format!("these moves' error bars are not to be trusted: {}", doubtful.join(" "))
        });
        whole.into_iter().chain([moves]).flatten()
    }

    pub fn named_caveats(&self) -> impl Iterator<Item = String> {
        self.caveats().map(|caveat| format!("{}: {caveat}", self.method))
    }

    fn facts(&self) -> [(&'static str, String); 9] {
        let found = &self.estimate;
        [
            ("estimate", rounded(found, found.value)),
            (
                "standard error",
                format!(
                    "{} ({})",
                    found.scientific(found.std_error, 1),
                    percent(found.relative_error())
                ),
            ),
            (
                "95% interval",
                format!("{} to {}", rounded(found, found.low), rounded(found, found.high)),
            ),
            ("samples", found.samples.to_string()),
            ("nodes", found.nodes.to_string()),
            ("seconds", format!("{:.2}", found.time.as_secs_f64())),
            ("error*sqrt(nodes)", format!("{:.2}", found.error_root_nodes())),
            ("method", self.method.to_string()),
            ("seed", self.seed.map_or("one for each shard".to_owned(), |seed| seed.to_string())),
        ]
    }

    fn json(&self) -> Value {
        let found = &self.estimate;
        let mut fields = fields(found);
        fields["seconds"] = found.time.as_secs_f64().into();
        fields["method"] = json!(self.method);
        fields["seed"] = self.seed.into();
        fields["depth"] = json!(self.depth);
        fields["move_generations"] = found.nodes.into();
        fields["error_root_nodes"] = found.error_root_nodes().into();
        fields["complete"] = found.complete.into();
        fields["precision_missed"] = found.missed_precision.is_some().into();
        if !found.divide.is_empty() {
            fields["divide"] = divide::json(&self.parts());
        }
        fields
    }

    /// Relative variance × seconds, which more time leaves much the same.
    fn cost(&self) -> f64 {
        self.estimate.relative_error().powi(2) * self.estimate.time.as_secs_f64()
    }
}

/// A row for each run. Its gain is how many times cheaper it is than the first.
pub fn comparison(runs: &[Summary]) -> Table {
    let mut table = Table::new([
        "method",
        "estimate",
        "error",
        "samples",
        "seconds",
        "error*sqrt(nodes)",
        "variance*seconds",
        "gain",
    ]);
    for run in runs {
        let gain = runs[0].cost() / run.cost();
        table.row([
            run.method.to_string(),
            rounded(&run.estimate, run.estimate.value),
            percent(run.estimate.relative_error()),
            run.estimate.samples.to_string(),
            format!("{:.2}", run.estimate.time.as_secs_f64()),
            format!("{:.2}", run.estimate.error_root_nodes()),
            format!("{:.1e}", run.cost()),
            if gain.is_finite() { format!("{gain:.1}") } else { "-".to_owned() },
        ]);
    }
    table
}

pub fn print_comparison(runs: &[Summary], complete: bool, json: bool) {
    if json {
        let row = |run: &Summary| {
            let mut row = run.json();
            row["variance_seconds"] = run.cost().into();
            row["gain"] = (runs[0].cost() / run.cost()).into();
            row
        };
        let methods: Vec<_> = runs.iter().map(row).collect();
        print_json(&json!({ "methods": methods, "complete": complete }));
    } else if runs[0].estimate.exact.is_some() {
        say!("{}", runs[0].estimate);
    } else {
        say!("{}", comparison(runs));
        runs[0].seed.into_iter().for_each(|seed| say!("seed {seed}"));
        runs.iter().flat_map(Summary::named_caveats).for_each(|it| say!("warning: {it}"));
    }
}
