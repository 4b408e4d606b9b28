//! The figures behind a verdict, which `--verbose` and the page show.

use plyometer_stats::{EloModel, EloPrior, Estimate, Posterior, Score, Sprt};

use super::Verdict;
use crate::console::say;
use crate::report::Table;
use crate::report::figures::{
    chance, elo_interval, elo_range, percent, signed, with_error, wrapped,
};

impl Verdict {
    /// Prints what goes before [`Self::print`] under `--verbose`.
    pub fn print_details(&self) {
        if self.score.total_games() == 0 {
            return;
        }
        say!("{}\n\n{}\n", self.estimate_table(), self.posterior_table());
        for remark in self.test_summary().iter().chain(&self.assumptions()) {
            say!("{}\n", wrapped(remark));
        }
        if self.conditions.line().is_some() {
            self.conditions.print();
            say!();
        }
    }

    pub(super) fn all_posteriors(&self) -> impl Iterator<Item = &Posterior> {
        let informed =
            self.posteriors.iter().filter(|posterior| posterior.elo_prior() != EloPrior::Flat);
        std::iter::once(&self.flat).chain(informed).chain(&self.for_comparison)
    }

    pub(super) fn estimate_table(&self) -> Table {
        let Score { games, pairs } = self.score;
        let mut table = Table::new(["", "Score", "Elo", "95% interval", "Normalized Elo", "LOS"]);
        let mut add = |name: &str, estimate: Estimate| {
            table.row([
                name.to_owned(),
                percent(estimate.score),
                with_error(estimate.elo, estimate.elo_error),
                elo_range(estimate.elo_low, estimate.elo_high),
                with_error(estimate.nelo, estimate.nelo_error),
                chance(estimate.los),
            ]);
        };
        if pairs.total() > 0 {
            add("Pairs (pentanomial)", pairs.estimate());
        }
        if games.total() > 0 {
            add("Games (trinomial)", games.estimate());
            table.row(["Decisive (classic)", "", "", "", "", &chance(games.classic_los())]);
        }
        table
    }

    pub(super) fn posterior_table(&self) -> Table {
        let mut table = Table::new(["Prior", "Bayesian LOS", "Expected Elo", "95% interval", ""]);
        for posterior in self.all_posteriors() {
            let remark = if posterior.contradicts_prior() { "contradicted" } else { "" };
            table.row([
                posterior.elo_prior().to_string(),
                chance(posterior.los()),
                signed(posterior.mean()),
                elo_interval(posterior.interval()),
                remark.to_owned(),
            ]);
        }
        table
    }

    pub(super) fn test_summary(&self) -> Option<String> {
        let sprt = self.sprt?;
        let other_model = match sprt.model() {
            EloModel::Logistic => EloModel::Normalized,
            EloModel::Normalized => EloModel::Logistic,
        };
        let aside = in_model(sprt, other_model).map_or(String::new(), |other| {
            let llr = other.llr(self.score);
            format!(
                " The same numbers in {other_model} Elo are another test, whose LLR is {llr:.2}."
            )
        });
        Some(format!("The SPRT is {sprt}.{aside}"))
    }

    pub(super) fn assumptions(&self) -> [String; 2] {
        let model = match (self.score.is_paired(), self.draw_rate) {
            (true, None) => "independent pairs of games".to_owned(),
            (true, Some(_)) => {
                "independent pairs of games, which need no draw rate, so that given is unused"
                    .into()
            }
            (false, None) => "independent games, at any draw rate that they allow".to_owned(),
            (false, Some(rate)) => {
                format!(
                    "independent games, and a draw rate of {} (as given)",
                    percent(rate.share())
                )
            }
        };
        let stopping = match self.sprt {
            Some(_) => {
                "An SPRT stops early, on a lucky or unlucky run, so after one they overstate"
            }
            None => "If it was stopped early because of its score, they overstate",
        };
        [
            format!("Assumed: {model}. Priors are in logistic Elo."),
            format!(
                "Elo, its interval and LOS hold for a match of fixed length. {stopping} the case; \
                 the Bayesian figures still hold if the prior does."
            ),
        ]
    }
}

/// The same test with its hypotheses read on the scale of `model`, if they fit it.
pub(super) fn in_model(sprt: Sprt, model: EloModel) -> Option<Sprt> {
    let (elo0, elo1) = sprt.hypotheses();
    Sprt::new(elo0, elo1, model).ok()
}
