//! A testing plan as text, JSON and HTML.

use plyometer_stats::plan::{FittedPrior, FixedTest, Planner, Yield};
use plyometer_stats::{DrawRate, SkewNormal, Sprt};
use serde_json::{Value, json};

use super::detection::Detection;
use crate::console::say;
use crate::report::figures::{chance, counted, elo_interval, percent, signed, wrapped};
use crate::report::{Axis, Chart, Page, Table};

/// A best test shorter than this says more about the assumptions than about testing.
const ABSURDLY_SHORT: f64 = 10.0;
/// Below this many Elo per 10,000 decisive games, testing is not worth the trouble.
const NEGLIGIBLE_RATE: f64 = 1e-6;
const FEW_TESTS: usize = 30;

#[derive(Clone, Copy)]
pub struct Costed {
    pub test: FixedTest,
    pub result: Yield,
}

pub struct PlanReport {
    pub planner: Planner,
    pub prior: SkewNormal,
    pub fitted: Option<FittedPrior>,
    pub draw_rate: DrawRate,
    pub games_per_patch: Option<f64>,
    pub detection: Option<Detection>,
    /// The test whose length or bar was given, or that sees the difference.
    pub asked: Option<Costed>,
    pub best: Costed,
    pub sprt: Option<(Sprt, Yield)>,
    /// The best length for each of a range of bars.
    pub table: Vec<Costed>,
}

impl PlanReport {
    pub fn print(&self, verbose: bool) {
        say!("{}", wrapped(&self.answer()));
        self.detection.iter().for_each(|detection| say!("\n{}", detection.table()));
        if let Some((sprt, _)) = self.sprt {
            say!("\n{}", self.forecast_table(sprt));
        }
        // The games needed to see a difference owe nothing to the prior.
        if self.detection.is_some() && !verbose {
            return;
        }
        say!("\n{}\n", self.comparison());
        for remark in self.assumptions().iter().chain(&self.warnings()) {
            say!("{}", wrapped(remark));
        }
        if !self.table.is_empty() && (verbose || self.sprt.is_none()) {
            say!("\nThe best length for each bar\n{}\n\n{}", self.bar_table(), self.rate_chart());
        }
    }

    pub fn page(&self) -> Page {
        let mut page = Page::new("Testing plan");
        page.lead(&self.answer());
        self.detection.iter().for_each(|detection| _ = page.table(&detection.table()));
        for warning in self.warnings() {
            page.warning(&warning);
        }
        page.table(&self.comparison()).heading("What was assumed");
        for assumption in self.assumptions() {
            page.paragraph(&assumption);
        }
        page.chart(&self.prior_chart());
        if let Some((sprt, _)) = self.sprt {
            page.heading(&format!("SPRT {sprt}")).table(&self.forecast_table(sprt));
        }
        if !self.table.is_empty() {
            page.heading("The best length for each bar").chart(&self.rate_chart());
            page.table(&self.bar_table());
        }
        page
    }

    /// The top-level figures are those of the test asked for; failing that, of the best.
    pub fn json(&self) -> Value {
        let sprt = self.sprt.map(|(sprt, result)| {
            let mut value = json!(result);
            value["bar"] = Value::Null;
            value["test"] = json!(sprt);
            value
        });
        let best = self.costed_json(&self.best);
        let asked = self.asked.map(|asked| self.costed_json(&asked));
        let mut value = asked.or(sprt.clone()).unwrap_or(best.clone());
        value["prior"] = json!(self.prior.to_string());
        value["prior_mean"] = json!(self.prior.mean());
        value["prior_deviation"] = json!(self.prior.deviation());
        value["prior_above_zero"] = json!(self.prior.mass_above(0.0));
        value["draw_rate"] = json!(self.draw_rate);
        value["games_per_patch"] = json!(self.games_per_patch);
        value["history"] = json!(self.fitted.as_ref().map(fitted_json));
        value["detection"] = json!(self.detection.as_ref().map(Detection::json));
        value["best"] = best;
        value["sprt"] = json!(sprt);
        value["table"] = self.table.iter().map(|row| self.costed_json(row)).collect();
        value["warnings"] = json!(self.warnings());
        value
    }

    fn costed_json(&self, costed: &Costed) -> Value {
        let mut value = json!(costed.result);
        value["bar"] = json!(costed.test.bar());
        value["bar_elo"] = json!(self.bar_elo(costed.test));
        value["wins_needed"] = json!(costed.test.wins_needed());
        value
    }

    fn bar_elo(&self, test: FixedTest) -> Option<f64> {
        self.draw_rate.elo_of_win_share(test.bar().share())
    }

    /// A sentence for each thing that was asked about; failing any, for the best test.
    fn answer(&self) -> String {
        let asked = match &self.detection {
            Some(detection) => Some(detection.sentence()),
            None => self.asked.map(|asked| describe_test("This test", asked)),
        };
        let sprt = self.sprt.map(|(sprt, result)| self.describe_sprt(sprt, result));
        let answers: Vec<String> = asked.into_iter().chain(sprt).collect();
        if !answers.is_empty() {
            answers.join(" ")
        } else if self.best.result.rate < NEGLIGIBLE_RATE {
            "Under this prior no test gains anything: too few patches are good.".to_owned()
        } else if self.best.test.wins_needed() == 0 {
            "Under this prior patches are so good that it pays to accept them all.".to_owned()
        } else {
            describe_test("The best test of fixed length", self.best)
        }
    }

    fn describe_sprt(&self, sprt: Sprt, result: Yield) -> String {
        let ((elo0, elo1), (low, high)) = (sprt.hypotheses(), self.planner.hypotheses_in_elo(sprt));
        format!(
            "An SPRT of [{elo0}, {elo1}] {} Elo takes {:.0} games on average, and {:.0} for a patch \
             midway between its bounds. It passes {} of patches, and gains {:.3} Elo per 10,000 \
             decisive games.",
            sprt.model(),
            result.games,
            self.planner.forecast(sprt, (low + high) / 2.0).games,
            percent(result.acceptance),
            result.rate,
        )
    }

    fn assumptions(&self) -> Vec<String> {
        let supply = self.games_per_patch.map_or("Patches never run out.".to_owned(), |games| {
            format!("A patch comes every {games} games, and rates count idle time as games.")
        });
        let setting = format!(
            "Patches follow {}: they average {} Elo with a deviation of {:.2}, and {} are \
             improvements. {} of games are drawn. {supply}",
            self.prior,
            signed(self.prior.mean()),
            self.prior.deviation(),
            percent(self.prior.mass_above(0.0)),
            percent(self.draw_rate.share()),
        );
        self.fitted.iter().map(describe_fit).chain([setting]).collect()
    }

    fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        if self.best.test.decisive() < ABSURDLY_SHORT && self.games_per_patch.is_none() {
            warnings.push(
                "The best test collapses to next to nothing, because patches are taken to be free \
                 and, on average, harmless. Say how often you have one with --games-per-patch."
                    .to_owned(),
            );
        }
        if let Some(fitted) = self.fitted {
            if fitted.tests < FEW_TESTS || fitted.deviation.low < fitted.deviation.high / 4.0 {
                let loose = "The history says little about the spread of your patches; try the \
                             ends of its interval with --prior.";
                warnings.push(loose.to_owned());
            }
            warnings.push("The fit holds only if the history includes failed tests.".to_owned());
        }
        warnings
    }

    fn comparison(&self) -> Table {
        let fixed = |name, costed: Costed| (name, Some(costed.test), costed.result);
        let asked = self.asked.map(|asked| fixed("This test", asked));
        let sprt = self.sprt.map(|(_, result)| ("SPRT (mean)", None, result));
        let best = fixed("Best fixed test", self.best);
        let columns: Vec<_> = asked.into_iter().chain(sprt).chain([best]).collect();

        let mut table = Table::new([""].into_iter().chain(columns.iter().map(|column| column.0)));
        let mut add = |name: &str, cell: &dyn Fn(Option<FixedTest>, Yield) -> Option<String>| {
            let cells = columns.iter().map(|&(_, test, result)| cell(test, result));
            table.row([name.to_owned()].into_iter().chain(cells.map(Option::unwrap_or_default)));
        };
        let elo = |value: f64| Some(format!("{value:+.3}"));
        add("Decisive games", &|_, result| Some(format!("{:.0}", result.decisive)));
        add("All games", &|_, result| Some(format!("{:.0}", result.games)));
        add("Bar", &|test, _| Some(percent(test?.bar().share())));
        add("Bar in Elo", &|test, _| Some(signed(self.bar_elo(test?))));
        add("Patches accepted", &|_, result| Some(percent(result.acceptance)));
        add("Elo per tested patch", &|_, result| elo(result.gain_per_test));
        add("Elo per accepted patch", &|_, result| elo(result.gain_per_accepted?));
        add("Elo per 10,000 decisive games", &|_, result| elo(result.rate));
        add("Part from gains", &|_, result| elo(result.rate_positive));
        add("Part from regressions", &|_, result| elo(result.rate_negative));
        table
    }

    fn bar_table(&self) -> Table {
        let mut table = Table::new([
            "Bar",
            "Elo",
            "Decisive",
            "Accepted",
            "Elo/test",
            "Elo/accepted",
            "Rate",
            "Gains",
            "Regressions",
        ]);
        for &Costed { test, result } in &self.table {
            table.row([
                format!("{:.1}%", 100.0 * test.bar().share()),
                signed(self.bar_elo(test)),
                format!("{:.0}", result.decisive),
                percent(result.acceptance),
                format!("{:+.3}", result.gain_per_test),
                signed(result.gain_per_accepted),
                format!("{:+.3}", result.rate),
                format!("{:+.3}", result.rate_positive),
                format!("{:+.3}", result.rate_negative),
            ]);
        }
        table
    }

    fn forecast_table(&self, sprt: Sprt) -> Table {
        let (low, high) = self.planner.hypotheses_in_elo(sprt);
        let mut table = Table::new(["True Elo", "Passes", "Mean games", ""]);
        let places =
            [(-1.0, ""), (-0.5, ""), (0.0, "H0"), (0.5, ""), (1.0, "H1"), (1.5, ""), (2.0, "")];
        for (place, name) in places {
            let elo = low + place * (high - low);
            let forecast = self.planner.forecast(sprt, elo);
            let games = format!("{:.0}", forecast.games);
            table.row([signed(elo), chance(forecast.acceptance), games, name.to_owned()]);
        }
        table
    }

    fn rate_chart(&self) -> Chart {
        let point = |row: &Costed| (100.0 * row.test.bar().share(), row.result.rate);
        let x = Axis::linear("Bar, % of decisive games");
        let y = Axis::linear("Elo per 10,000 decisive games");
        let is_among_rows = |best: &Costed| {
            self.table
                .first()
                .is_some_and(|row| best.test.bar().share() > row.test.bar().share() - 0.01)
        };
        let chart = Chart::new("The rate at each bar's best length", x, y)
            .line("fixed length", self.table.iter().map(point))
            .scatter("best", Some(self.best).filter(is_among_rows).as_ref().map(point));
        self.sprt.iter().fold(chart, |chart, (_, result)| chart.level("SPRT", result.rate))
    }

    fn prior_chart(&self) -> Chart {
        let elo = |step| self.prior.mean() + self.prior.deviation() * f64::from(step) / 25.0;
        let points = (-100..=100).map(elo).map(|elo| (elo, self.prior.density(elo)));
        let y = Axis::linear("Probability per Elo").including(0.0);
        Chart::new("What patches are worth", Axis::linear("Elo"), y).line("", points)
    }
}

fn describe_test(name: &str, Costed { test, result }: Costed) -> String {
    format!(
        "{name} plays {} (about {:.0} in all) and accepts on {} or more, which gains {:.3} Elo per \
         10,000 decisive games.",
        counted(test.decisive().round() as u64, "decisive game"),
        result.games,
        counted(test.wins_needed(), "win"),
        result.rate,
    )
}

fn describe_fit(fitted: &FittedPrior) -> String {
    let shape = match fitted.skewed {
        Some(skewed) => format!("{skewed} fits significantly better"),
        None => "a skewed prior fits no better".to_owned(),
    };
    format!(
        "The {} past tests have a deviation of {:.2} Elo as measured. Without their noise they fit \
         {} (95% intervals: mean {}, deviation {:.2} to {:.2}); {shape}.",
        fitted.tests,
        fitted.measured_deviation,
        fitted.normal,
        elo_interval(Some(fitted.mean)),
        fitted.deviation.low,
        fitted.deviation.high,
    )
}

fn fitted_json(fitted: &FittedPrior) -> Value {
    json!({
        "tests": fitted.tests,
        "normal": fitted.normal.to_string(),
        "skewed": fitted.skewed.map(|skewed| skewed.to_string()),
        "mean": fitted.normal.mean(),
        "mean_interval": fitted.mean,
        "deviation": fitted.normal.deviation(),
        "deviation_interval": fitted.deviation,
        "measured_deviation": fitted.measured_deviation,
    })
}
