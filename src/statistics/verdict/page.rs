//! The HTML page of a match.

use plyometer_bench::stats::{LlrPath, PairCounts, Posterior, Prior, Score, Sprt};

use super::Verdict;
use crate::report::{Axis, Chart, Page};

const CURVE_POINTS: u32 = 200;

impl Verdict {
    /// The match as a page, to which a command may add sections of its own before writing it.
    /// `endings` counts the games by how they ended. It and `path` may be empty.
    pub fn page(&self, path: &LlrPath, endings: &[(String, u64)]) -> Page {
        let mut page = Page::new(&format!("{} vs {}", self.names[0], self.names[1]));
        page.lead(&self.sentence()).paragraph(&self.tally());
        if self.score.total_games() == 0 {
            return page;
        }
        page.table(&self.estimate_table());
        if let Some(test) = self.test_summary() {
            page.heading("Sequential test").paragraph(&test);
        }
        let course = self.course(path);
        if course.len() > 1 {
            page.chart(&match self.sprt {
                Some(sprt) => llr_chart(sprt, &course),
                None => elo_chart(&course),
            });
        }
        page.heading("Prior and posterior").table(&self.posterior_table());
        page.chart(&self.belief_chart());

        page.heading("The games").shares(&self.results_title(), &self.results());
        if !endings.is_empty() {
            let mut endings: Vec<_> =
                endings.iter().map(|(how, n)| (how.clone(), *n as f64)).collect();
            endings.sort_by(|a, b| b.1.total_cmp(&a.1));
            page.shares("How the games ended", &endings);
        }
        page.heading("What was assumed");
        for assumption in self.assumptions() {
            page.paragraph(&assumption);
        }
        for warning in self.warnings() {
            page.warning(&warning);
        }
        page
    }

    /// The recorded scores up to the final one, each counted in the same way as that.
    fn course(&self, path: &LlrPath) -> Vec<Score> {
        let recorded = path.scores().iter().filter_map(|&score| match self.score.is_paired() {
            true => score.is_paired().then_some(score),
            false => Some(Score { pairs: PairCounts::default(), ..score }),
        });
        recorded.chain([self.score]).collect()
    }

    fn belief_chart(&self) -> Chart {
        let informed = || {
            self.posteriors.iter().filter_map(|posterior| match posterior.prior() {
                Prior::Patches(prior) => Some((prior, posterior)),
                Prior::Flat => None,
            })
        };
        let mut ends = vec![-1.0, 1.0];
        for (prior, _) in informed() {
            ends.extend([-3.0, 3.0].map(|z| prior.mean() + z * prior.deviation()));
        }
        for interval in self.posteriors.iter().chain([&self.flat]).filter_map(Posterior::interval) {
            let margin = 0.35 * (interval.high - interval.low);
            ends.extend([interval.low - margin, interval.high + margin]);
        }
        ends.sort_by(f64::total_cmp);
        // Points between each end and the next, so that a narrow peak on a wide axis is not missed.
        let steps = CURVE_POINTS / 4;
        let between = |pair: &[f64]| {
            let (from, width) = (pair[0], pair[1] - pair[0]);
            (0..=steps).map(move |i| from + width * f64::from(i) / f64::from(steps))
        };
        let elos: Vec<f64> = ends.windows(2).flat_map(between).collect();
        let curve = |density: &dyn Fn(f64) -> f64| -> Vec<(f64, f64)> {
            elos.iter().map(|&elo| (elo, density(elo))).collect()
        };

        let (x, y) = (Axis::linear("Elo"), Axis::linear("Probability per Elo").including(0.0));
        let mut chart = Chart::new("What to believe, before and after the games", x, y);
        for (prior, posterior) in informed() {
            chart = chart
                .dashed(format!("prior {prior}"), curve(&|elo| prior.density(elo)))
                .same_colour()
                .line("its posterior", curve(&|elo| posterior.density(elo)));
        }
        chart.line("games alone (flat prior)", curve(&|elo| self.flat.density(elo)))
    }

    fn results_title(&self) -> String {
        let unit = if self.score.is_paired() { "Pairs" } else { "Games" };
        format!("{unit} by the result of {}", self.names[0])
    }

    fn results(&self) -> Vec<(String, f64)> {
        let Score { games, pairs } = self.score;
        let counts: Vec<(&str, u64)> = if self.score.is_paired() {
            let names = ["0 points", "½ point", "1 point", "1½ points", "2 points"];
            names.into_iter().zip(pairs.0).rev().collect()
        } else {
            vec![("won", games.wins), ("drawn", games.draws), ("lost", games.losses)]
        };
        counts.into_iter().map(|(name, count)| (name.to_owned(), count as f64)).collect()
    }
}

fn llr_chart(sprt: Sprt, course: &[Score]) -> Chart {
    let (lower, upper) = sprt.bounds();
    let points = course.iter().map(|&score| (score.total_games() as f64, sprt.llr(score)));
    Chart::new("The log-likelihood ratio, game by game", Axis::linear("Games"), Axis::linear("LLR"))
        .line("", [(0.0, 0.0)].into_iter().chain(points))
        .level("pass", upper)
        .level("fail", lower)
}

fn elo_chart(course: &[Score]) -> Chart {
    // The first estimates swing so widely that they would flatten the rest.
    let settled = &course[course.len() / 20..];
    let curve = |pick: fn(Score) -> Option<f64>| {
        settled.iter().filter_map(move |&score| Some((score.total_games() as f64, pick(score)?)))
    };
    Chart::new("The estimate, game by game", Axis::linear("Games"), Axis::linear("Elo"))
        .line("Elo", curve(|score| score.estimate().elo))
        .same_colour()
        .dashed("95% interval", curve(|score| score.estimate().elo_low))
        .same_colour()
        .dashed("", curve(|score| score.estimate().elo_high))
        .level("equal", 0.0)
}
