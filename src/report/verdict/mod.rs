//! What a score says about two engines.

mod json;
mod page;

use plyometer_stats::{
    Decision, DrawRate, EloModel, Estimate, Likelihood, Posterior, Prior, Score, Sprt,
};

use crate::console::say;
use crate::report::Table;
use crate::report::figures::{
    chance, counted, elo_interval, elo_range, percent, signed, with_error, wrapped,
};

/// Below this many games the normal approximation makes intervals too narrow.
const FEW_GAMES: u64 = 30;
const DRAW_RATE_SLACK: f64 = 0.1;

/// The score, Elo and LLR in one short line, cheap enough to show after every game.
pub fn score_line(score: Score, sprt: Option<Sprt>) -> String {
    let (games, estimate) = (score.games, score.estimate());
    let elo = with_error(estimate.elo, estimate.elo_error);
    let test = sprt.map(|sprt| format!(", {}", llr_with_bounds(sprt, score))).unwrap_or_default();
    format!("+{} -{} ={}, Elo {elo}{test}", games.wins, games.losses, games.draws)
}

fn llr_with_bounds(sprt: Sprt, score: Score) -> String {
    let (lower, upper) = sprt.bounds();
    format!("LLR {:.2} ({lower:.2}, {upper:.2})", sprt.llr(score))
}

/// Everything that `stats` and `match` report of a score.
pub struct Verdict {
    names: [String; 2],
    score: Score,
    sprt: Option<Sprt>,
    draw_rate: Option<DrawRate>,
    flat: Posterior,
    /// One for each prior asked for, never empty. The first gives the headline figures.
    posteriors: Vec<Posterior>,
}

impl Verdict {
    /// Judges `score`, which is that of `names[0]`. No `priors` means the small-patch ones, and no
    /// `draw_rate` the observed one.
    pub fn new(
        names: [&str; 2],
        score: Score,
        sprt: Option<Sprt>,
        priors: &[Prior],
        draw_rate: Option<DrawRate>,
    ) -> Self {
        let priors = if priors.is_empty() { &Prior::SMALL_PATCHES } else { priors };
        let posterior = |prior| Posterior::new(Likelihood::of(score, draw_rate), prior);
        Self {
            names: names.map(str::to_owned),
            score,
            sprt,
            draw_rate,
            flat: posterior(Prior::Flat),
            posteriors: priors.iter().copied().map(posterior).collect(),
        }
    }

    pub fn print(&self) {
        say!("{} vs {}: {}\n", self.names[0], self.names[1], self.tally());
        if self.score.total_games() == 0 {
            return;
        }
        say!("{}\n\n{}\n", self.estimate_table(), self.posterior_table());
        if let Some(test) = self.test_summary() {
            say!("{}\n", wrapped(&test));
        }
        say!("{}\n", wrapped(&self.sentence()));
        for remark in self.assumptions().iter().chain(&self.warnings()) {
            say!("{}", wrapped(remark));
        }
    }

    fn all_posteriors(&self) -> impl Iterator<Item = &Posterior> {
        let informed = self.posteriors.iter().filter(|posterior| posterior.prior() != Prior::Flat);
        std::iter::once(&self.flat).chain(informed)
    }

    fn tally(&self) -> String {
        let Score { games, pairs } = self.score;
        let mut parts = vec![counted(self.score.total_games(), "game")];
        if games.total() > 0 {
            parts.push(format!("+{} -{} ={}", games.wins, games.losses, games.draws));
            parts.push(format!("{} drawn", percent(games.draws as f64 / games.total() as f64)));
        }
        if self.score.is_paired() {
            parts.push(format!("pairs {:?}", pairs.0));
        }
        parts.join(", ")
    }

    fn estimate_table(&self) -> Table {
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

    fn posterior_table(&self) -> Table {
        let mut table = Table::new(["Prior", "Bayesian LOS", "Expected Elo", "95% interval", ""]);
        for posterior in self.all_posteriors() {
            let remark = if posterior.contradicts_prior() { "contradicted" } else { "" };
            table.row([
                posterior.prior().to_string(),
                chance(posterior.los()),
                signed(posterior.mean()),
                elo_interval(posterior.interval()),
                remark.to_owned(),
            ]);
        }
        table
    }

    fn test_summary(&self) -> Option<String> {
        let sprt = self.sprt?;
        let state = match sprt.decide(sprt.llr(self.score)) {
            Decision::Accept => "H1 accepted",
            Decision::Reject => "H0 accepted",
            Decision::Continue => "undecided",
        };
        let other_model = match sprt.model() {
            EloModel::Logistic => EloModel::Normalized,
            EloModel::Normalized => EloModel::Logistic,
        };
        let aside = in_model(sprt, other_model).map_or(String::new(), |other| {
            format!(" Read as {other_model} Elo, the bounds give {:.2}.", other.llr(self.score))
        });
        Some(format!("SPRT {sprt}: {}, {state}.{aside}", llr_with_bounds(sprt, self.score)))
    }

    /// The conclusion, in one sentence.
    pub fn sentence(&self) -> String {
        let [player, opponent] = &self.names;
        if self.score.total_games() == 0 {
            return "No game has finished.".to_owned();
        }
        let test = match self.sprt.map(|sprt| sprt.decide(sprt.llr(self.score))) {
            Some(Decision::Accept) => "The SPRT passed; ",
            Some(Decision::Reject) => "The SPRT failed; ",
            Some(Decision::Continue) => "The SPRT needs more games; ",
            None => "",
        };
        let asked = &self.posteriors[0];
        let posterior = if asked.contradicts_prior() { &self.flat } else { asked };
        let size = posterior.mean().map(|mean| format!(", and {} Elo is expected", signed(mean)));
        let belief = format!(
            "under the {} prior the chance that it is stronger is {}{}",
            posterior.prior(),
            chance(posterior.los()),
            size.unwrap_or_default()
        );
        match (finding(posterior), finding(&self.flat)) {
            (Some(finding), _) => format!("{test}{player} is {finding} than {opponent}: {belief}."),
            (None, Some(finding)) => format!(
                "{test}{player} is {finding} than {opponent} by the games alone (LOS {}), but they \
                 are too few to outweigh the prior: {belief}.",
                chance(self.flat.los())
            ),
            (None, None) => {
                format!(
                    "{test}{player} is not clearly stronger or weaker than {opponent}: {belief}."
                )
            }
        }
    }

    fn assumptions(&self) -> Vec<String> {
        let model = match (Likelihood::of(self.score, self.draw_rate), self.draw_rate) {
            (Likelihood::Pairs(_), None) => "independent pairs of games".to_owned(),
            (Likelihood::Pairs(_), Some(_)) => {
                "independent pairs of games, which need no draw rate, so that given is unused"
                    .into()
            }
            (Likelihood::Games(_, rate), given) => {
                let source = if given.is_some() { "as given" } else { "from the games" };
                format!(
                    "independent games, and a draw rate of {} ({source})",
                    percent(rate.share())
                )
            }
        };
        vec![format!("Assumed: {model}. Priors are in logistic Elo.")]
    }

    fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        let contradicted = self.posteriors.iter().filter(|posterior| posterior.contradicts_prior());
        let contradicted: Vec<String> = contradicted.map(|p| p.prior().to_string()).collect();
        if !contradicted.is_empty() {
            warnings.push(format!(
                "The games contradict {}: this is not the kind of difference expected there, so \
                 go by the flat prior or give a wider one.",
                contradicted.join(" and ")
            ));
        }
        let observed = DrawRate::observed(self.score.games).share();
        let is_far_off = |given: DrawRate| (given.share() - observed).abs() > DRAW_RATE_SLACK;
        if !self.score.is_paired() && self.draw_rate.is_some_and(is_far_off) {
            warnings.push(format!(
                "The draw rate given is far from the {} seen, and the expected Elo hangs on it.",
                percent(observed)
            ));
        }
        let unpaired = self.score.total_games() - 2 * self.score.pairs.total();
        if self.score.is_paired() && unpaired > 0 {
            let games = counted(unpaired, "game");
            warnings.push(format!("The figures for pairs leave out {games} without a partner."));
        }
        if self.score.total_games() < FEW_GAMES {
            warnings.push("With so few games, every interval is rough.".to_owned());
        }
        let stopping = match self.sprt {
            Some(_) => {
                "An SPRT stops early, on a lucky or unlucky run, so after one they overstate"
            }
            None => "If it was stopped early because of its score, they overstate",
        };
        warnings.push(format!(
            "Elo, its interval and LOS hold for a match of fixed length. {stopping} the case; \
             the Bayesian figures still hold if the prior does."
        ));
        warnings
    }
}

fn finding(posterior: &Posterior) -> Option<&'static str> {
    match posterior.los() {
        0.99.. => Some("very likely stronger"),
        0.95.. => Some("probably stronger"),
        ..=0.01 => Some("very likely weaker"),
        ..=0.05 => Some("probably weaker"),
        _ => None,
    }
}

/// The same test with its hypotheses read on the scale of `model`, if they fit it.
fn in_model(sprt: Sprt, model: EloModel) -> Option<Sprt> {
    let (elo0, elo1) = sprt.hypotheses();
    Sprt::new(elo0, elo1, model).ok()
}
