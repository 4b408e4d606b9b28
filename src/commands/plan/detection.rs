//! `plan --elo`: the games needed to see a difference.

use anyhow::Context;
use plyometer_stats::plan::{FixedTest, Planner};
use plyometer_stats::{DrawRate, EloModel, Sprt};
use serde_json::{Value, json};

use crate::report::Table;
use crate::report::figures::percent;

const POWERS: [f64; 4] = [0.5, 0.8, 0.9, 0.95];

pub struct Detection {
    elo: f64,
    power: f64,
    draw_rate: DrawRate,
    pub test: FixedTest,
    by_power: Vec<(f64, FixedTest)>,
    /// The mean length of an SPRT of zero against this difference, if that is the truth.
    sprt_games: Option<f64>,
}

impl Detection {
    pub fn new(
        planner: &Planner,
        draw_rate: DrawRate,
        elo: f64,
        power: f64,
    ) -> anyhow::Result<Self> {
        let elo = elo.abs();
        let test = planner
            .test_to_see(elo, power)
            .with_context(|| format!("cannot plan to see {elo} Elo"))?;
        let at_power = |power| Some((power, planner.test_to_see(elo, power).ok()?));
        let sprt = Sprt::new(0.0, elo, EloModel::Logistic).ok();
        Ok(Self {
            by_power: POWERS.into_iter().filter_map(at_power).collect(),
            sprt_games: sprt.map(|sprt| planner.forecast(sprt, elo).games),
            elo,
            power,
            draw_rate,
            test,
        })
    }

    fn games(&self, test: FixedTest) -> u64 {
        (test.decisive() / (1.0 - self.draw_rate.share())).ceil() as u64
    }

    pub fn sentence(&self) -> String {
        let Self { elo, power, .. } = self;
        let sprt = self.sprt_games.map(|games| {
            format!(" An SPRT of [0, {elo}] logistic Elo would take {games:.0} on average.")
        });
        format!(
            "It takes {} games to see a difference of {elo} Elo: in {:.0}% of such matches the 95% \
             interval leaves out zero. That is with {} draws.{}",
            self.games(self.test),
            100.0 * power,
            percent(self.draw_rate.share()),
            sprt.unwrap_or_default()
        )
    }

    pub fn table(&self) -> Table {
        let mut table = Table::new(["Chance of seeing it", "Games", "Error bar"]);
        for &(power, test) in &self.by_power {
            let error = self.draw_rate.elo_of_win_share(test.bar().share());
            let error = error.map(|elo| format!("± {elo:.2}")).unwrap_or_default();
            table.row([format!("{:.0}%", 100.0 * power), self.games(test).to_string(), error]);
        }
        table
    }

    pub fn json(&self) -> Value {
        let row = |&(power, test): &_| json!({ "power": power, "games": self.games(test) });
        json!({
            "elo": self.elo,
            "power": self.power,
            "games": self.games(self.test),
            "sprt_games": self.sprt_games,
            "by_power": self.by_power.iter().map(row).collect::<Vec<_>>(),
        })
    }
}
