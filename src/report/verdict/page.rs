//! The HTML page of a match.

use plyometer_stats::{EloPrior, Interval, LlrPath, Pentanomial, Posterior, Score, Sprt};

use super::Verdict;
use crate::report::{Axis, Chart, Page};

/// On an axis more than this many times as wide as they need, priors shrink to spikes.
const WIDEST_SHARED_AXIS: f64 = 5.0;
const POINTS_BETWEEN_ENDS: u32 = 80;

impl Verdict {
    /// The match as a page, to which a command may add sections of its own before writing it.
    /// `endings` counts the games by how they ended. It and `path` may be empty.
    pub fn page(&self, path: &LlrPath, endings: &[(String, u64)]) -> Page {
        let mut page = Page::new(&format!("{} vs {}", self.names[0], self.names[1]));
        page.lead(&self.sentence()).facts(&self.figures());
        for warning in self.warnings() {
            page.warning(&warning);
        }
        if self.score.total_games() == 0 {
            return page;
        }
        let course = self.course(path);
        if course.len() > 1 {
            page.chart(&match self.sprt {
                Some(sprt) => llr_chart(sprt, &course),
                None => elo_chart(&course),
            });
        }
        page.heading("Estimates").table(&self.estimate_table());
        self.test_summary().iter().for_each(|test| _ = page.paragraph(test));
        page.heading("Prior and posterior").table(&self.posterior_table());
        self.belief_charts().iter().for_each(|chart| _ = page.chart(chart));

        page.heading("The games").shares(&self.results_title(), &self.results());
        if !endings.is_empty() {
            let mut endings: Vec<_> =
                endings.iter().map(|(how, n)| (how.clone(), *n as f64)).collect();
            endings.sort_by(|a, b| b.1.total_cmp(&a.1));
            page.shares("How the games ended", &endings);
        }
        self.conditions.add_to(&mut page);
        page.heading("What was assumed");
        for assumption in self.assumptions() {
            page.paragraph(&assumption);
        }
        page
    }

    /// The recorded scores up to the final one, each counted in the same way as that.
    fn course(&self, path: &LlrPath) -> Vec<Score> {
        let recorded = path.scores().iter().filter_map(|&score| match self.score.is_paired() {
            true => score.is_paired().then_some(score),
            false => Some(Score { pairs: Pentanomial::default(), ..score }),
        });
        recorded.chain([self.score]).collect()
    }

    fn belief_charts(&self) -> Vec<Chart> {
        let informed = || {
            let all = self.posteriors.iter().map(|posterior| (posterior.elo_prior(), posterior));
            all.filter(|&(prior, _)| prior != EloPrior::Flat)
        };
        let mut informed_ends = Vec::new();
        for (prior, posterior) in informed() {
            informed_ends.extend(prior.bulk().into_iter().flatten());
            informed_ends.extend(bulk(posterior));
        }
        let flat_ends = bulk(&self.flat);
        let all_ends = [&informed_ends[..], &flat_ends].concat();

        let empty = |title| {
            let y = Axis::linear("Probability per Elo").including(0.0);
            Chart::new(title, Axis::linear("Elo").including(0.0), y)
        };
        let before_and_after = |ends: &[f64]| {
            let chart = empty("What to believe, before and after the games");
            informed().fold(chart, |chart, (prior, posterior)| {
                chart
                    .dashed(format!("prior {prior}"), trace(ends, |elo| prior.density(elo)))
                    .same_colour()
                    .line("its posterior", trace(ends, |elo| posterior.density(elo)))
            })
        };
        let with_flat = |chart: Chart, ends: &[f64]| {
            chart.line("games alone (flat prior)", trace(ends, |elo| self.flat.density(elo)))
        };
        if width(&all_ends) <= WIDEST_SHARED_AXIS * width(&informed_ends) {
            return vec![with_flat(before_and_after(&all_ends), &all_ends)];
        }
        let informed = (!informed_ends.is_empty()).then(|| before_and_after(&informed_ends));
        let flat = (!flat_ends.is_empty())
            .then(|| with_flat(empty("What the games alone say"), &flat_ends));
        informed.into_iter().chain(flat).collect()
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

/// The ends of the range that holds nearly all of a posterior, if it has one.
fn bulk(posterior: &Posterior) -> Vec<f64> {
    let widened = |Interval { low, high }| [low - 0.35 * (high - low), high + 0.35 * (high - low)];
    posterior.interval().into_iter().flat_map(widened).collect()
}

fn width(ends: &[f64]) -> f64 {
    let ends = || ends.iter().copied();
    ends().reduce(f64::max).zip(ends().reduce(f64::min)).map_or(0.0, |(high, low)| high - low)
}

/// Points between each end and the next, so that a narrow peak on a wide axis is not missed.
fn trace(ends: &[f64], density: impl Fn(f64) -> f64) -> Vec<(f64, f64)> {
    let mut ends = ends.to_vec();
    ends.sort_by(f64::total_cmp);
    let between = |pair: &[f64]| {
        let (from, step) = (pair[0], (pair[1] - pair[0]) / f64::from(POINTS_BETWEEN_ENDS));
        (0..=POINTS_BETWEEN_ENDS).map(move |index| from + step * f64::from(index))
    };
    ends.windows(2).flat_map(between).map(|elo| (elo, density(elo))).collect()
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
