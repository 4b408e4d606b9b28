//! What games were played with, so that a report can be understood and repeated.

use plyometer_arena::{EngineConfig, Limits, TimeControl};
use serde::{Serialize, Serializer};

use super::{Page, Table};

#[derive(Clone, Default, Serialize)]
pub struct Conditions {
    pub engines: Vec<EngineConditions>,
    /// The file, or how the openings were made.
    pub book: Option<String>,
    pub seed: Option<u64>,
    /// Anything else, each a phrase such as `concurrency 8`. The one line has no room for these.
    pub other: Vec<String>,
}

#[derive(Clone, Default, Serialize)]
pub struct EngineConditions {
    pub name: String,
    pub command: Option<String>,
    /// With any other limits: `8+0.08`, or `nodes=5000`.
    pub time_control: Option<String>,
    #[serde(serialize_with = "as_map")]
    pub options: Vec<(String, String)>,
}

fn as_map<S: Serializer>(pairs: &[(String, String)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(pairs.iter().map(|(name, value)| (name, value)))
}

/// Such as `8+0.08` or `nodes=5000`.
pub fn limits(Limits { time, nodes, depth, .. }: Limits) -> String {
    let parts = [
        (time != TimeControl::Unlimited).then(|| time.to_string()),
        nodes.map(|nodes| format!("nodes={nodes}")),
        depth.map(|depth| format!("depth={depth}")),
    ];
    Vec::from_iter(parts.into_iter().flatten()).join(" ")
}

impl From<&EngineConfig> for EngineConditions {
    fn from(engine: &EngineConfig) -> Self {
        Self {
            name: engine.name.clone(),
            command: Some(engine.command.to_string()),
            time_control: Some(limits(engine.limits)),
            options: engine.options.clone(),
        }
    }
}

impl EngineConditions {
    fn options(&self) -> impl Iterator<Item = String> {
        self.options.iter().map(|(name, value)| format!("{name}={value}"))
    }

    fn settings(&self) -> Vec<String> {
        self.time_control.iter().cloned().chain(self.options()).collect()
    }
}

impl Conditions {
    /// What all engines share and then what each has of its own, if anything is known.
    pub fn line(&self) -> Option<String> {
        let settings: Vec<_> = self.engines.iter().map(EngineConditions::settings).collect();
        let is_shared = |setting: &&String| settings.iter().all(|its| its.contains(setting));
        let shared = settings.iter().take(1).flatten().filter(is_shared).cloned();
        let mut parts = vec![shared.chain(self.openings()).collect::<Vec<_>>().join(", ")];
        for (engine, settings) in self.engines.iter().zip(&settings) {
            let own: Vec<_> =
                settings.iter().filter(|setting| !is_shared(setting)).cloned().collect();
            parts.extend((!own.is_empty()).then(|| format!("{}: {}", engine.name, own.join(", "))));
        }
        parts.retain(|part| !part.is_empty());
        (!parts.is_empty()).then(|| parts.join("; "))
    }

    pub fn print(&self) {
        self.table().iter().for_each(|table| crate::console::say!("{table}"));
        self.rest().iter().for_each(|rest| crate::console::say!("{rest}"));
    }

    pub fn add_to(&self, page: &mut Page) {
        if self.table().is_some() || self.rest().is_some() {
            page.heading("Conditions");
        }
        self.table().iter().for_each(|table| _ = page.table(table));
        self.rest().iter().for_each(|rest| _ = page.paragraph(rest));
    }

    fn openings(&self) -> impl Iterator<Item = String> {
        let book = self.book.iter().map(|book| format!("book {book}"));
        book.chain(self.seed.map(|seed| format!("seed {seed}")))
    }

    fn rest(&self) -> Option<String> {
        let parts: Vec<String> = self.openings().chain(self.other.iter().cloned()).collect();
        (!parts.is_empty()).then(|| format!("Played with {}.", parts.join(", ")))
    }

    fn table(&self) -> Option<Table> {
        let mut table = Table::new(["Engine", "Command", "Time control", "Options"]);
        for engine in &self.engines {
            let [command, limits] = [&engine.command, &engine.time_control]
                .map(|text| text.clone().unwrap_or_default());
            table.row([
                engine.name.clone(),
                command,
                limits,
                engine.options().collect::<Vec<_>>().join(", "),
            ]);
        }
        (!self.engines.is_empty()).then_some(table)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shared_settings_are_said_once() {
        let engine = |name: &str, threads: &str| EngineConditions {
            name: name.to_owned(),
            command: None,
            time_control: Some("8+0.08".to_owned()),
            options: vec![("Hash".into(), "16".into()), ("Threads".into(), threads.into())],
        };
        let engines = vec![engine("new", "2"), engine("old", "1")];
        let conditions =
            Conditions { engines, book: Some("a.epd".into()), seed: Some(7), other: Vec::new() };
        let line = "8+0.08, Hash=16, book a.epd, seed 7; new: Threads=2; old: Threads=1";
        assert_eq!(conditions.line().as_deref(), Some(line));
        assert_eq!(Conditions::default().line(), None);
    }
}
