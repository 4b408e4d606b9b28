//! What a score says about two engines.

mod details;
mod doubts;
mod json;
mod live;
mod page;

pub use doubts::Repeats;
pub use live::score_line;

use plyometer_stats::{Decision, DrawRate, EloPrior, Posterior, Score, SkewNormal, Sprt};

use super::Conditions;
use super::figures::{chance, counted, percent, signed, with_error, wrapped};
use crate::console::{note, say};
use doubts::Doubt;

/// Below this many games the normal approximation makes intervals too narrow.
const FEW_GAMES: u64 = 30;
const DRAW_RATE_SLACK: f64 = 0.1;

/// Everything that `stats` and `match` report of a score.
pub struct Verdict {
    names: [String; 2],
    score: Score,
    sprt: Option<Sprt>,
    draw_rate: Option<DrawRate>,
    flat: Posterior,
    /// One for each prior asked for, never empty. The first gives the headline figures.
    posteriors: Vec<Posterior>,
    /// Under priors that nobody asked for, which only the details show.
    for_comparison: Vec<Posterior>,
    conditions: Conditions,
    repeats: Repeats,
    forfeits: [u64; 2],
}

impl Verdict {
    /// Judges `score`, which is that of `names[0]`. No `priors` means one that suits any patch,
    /// and no `draw_rate` that it is unknown.
    pub fn new(
        names: [&str; 2],
        score: Score,
        sprt: Option<Sprt>,
        priors: &[EloPrior],
        draw_rate: Option<DrawRate>,
    ) -> Self {
        let (priors, for_comparison) = match priors {
            [] => (
                &[EloPrior::ANY_PATCH][..],
                &SkewNormal::SMALL_PATCHES.map(EloPrior::SkewNormal)[..],
            ),
            _ => (priors, &[][..]),
        };
        let posterior = |&prior: &EloPrior| Posterior::of(score, draw_rate, prior);
        Self {
            names: names.map(str::to_owned),
            score,
            sprt,
            draw_rate,
            flat: posterior(&EloPrior::Flat),
            posteriors: priors.iter().map(posterior).collect(),
            for_comparison: for_comparison.iter().map(posterior).collect(),
            conditions: Conditions::default(),
            repeats: Repeats::default(),
            forfeits: [0; 2],
        }
    }

    /// Judges one player of a tournament. It is no patch, so no `priors` means the flat one.
    pub fn against_field(
        name: &str,
        score: Score,
        sprt: Option<Sprt>,
        priors: &[EloPrior],
        draw_rate: Option<DrawRate>,
    ) -> Self {
        let priors = if priors.is_empty() { &[EloPrior::Flat] } else { priors };
        Self::new([name, "the field"], score, sprt, priors, draw_rate)
    }

    pub fn with_conditions(self, conditions: Conditions) -> Self {
        Self { conditions, ..self }
    }

    pub fn with_repeats(self, repeats: Repeats) -> Self {
        Self { repeats, ..self }
    }

    /// Takes the games of the score that each side lost by a failure, in the order of the names.
    pub fn with_forfeits(self, forfeits: [u64; 2]) -> Self {
        Self { forfeits, ..self }
    }

    /// Gives any warnings on stderr, and then a block of at most six lines to paste into a commit.
    pub fn print(&self) {
        self.warnings()
            .iter()
            .for_each(|warning| note!("{}", wrapped(&format!("warning: {warning}"))));
        say!("{}", self.sentence());
        self.figures().iter().for_each(|(label, figures)| say!("{label:5} | {figures}"));
    }

    /// The conclusion, in one sentence.
    pub fn sentence(&self) -> String {
        let [player, opponent] = &self.names;
        if self.score.total_games() == 0 {
            return "No game has finished.".to_owned();
        }
        if let Some(doubt) = self.doubt() {
            return format!("No verdict on {player} vs {opponent}: {}.", self.explain(doubt));
        }
        match self.decision() {
            Some(Decision::Accept) => {
                format!("The SPRT passed for {player} vs {opponent}: H1 accepted.")
            }
            Some(Decision::Reject) => {
                format!("The SPRT failed for {player} vs {opponent}: H0 accepted.")
            }
            Some(Decision::Continue) => {
                format!("The SPRT needs more games of {player} vs {opponent}.")
            }
            None => self.comparison(),
        }
    }

    /// What the SPRT says. Games that are in doubt decide nothing.
    fn decision(&self) -> Option<Decision> {
        let decision = self.sprt.map(|sprt| sprt.decide(sprt.llr(self.score)))?;
        Some(if self.doubt().is_some() { Decision::Continue } else { decision })
    }

    /// The posterior to go by: the first, unless the games contradict its prior.
    fn belief(&self) -> &Posterior {
        if self.posteriors[0].contradicts_prior() { &self.flat } else { &self.posteriors[0] }
    }

    fn comparison(&self) -> String {
        let ([player, opponent], belief) = (&self.names, self.belief());
        let odds =
            format!("Bayesian LOS {} under the {} prior", chance(belief.los()), belief.elo_prior());
        match (finding(belief), finding(&self.flat)) {
            (Some(finding), _) => format!("{player} is {finding} than {opponent}: {odds}."),
            (None, Some(finding)) => {
                format!(
                    "{player} is {finding} than {opponent} by the games alone (LOS {}), but they \
                     are few: {odds}.",
                    chance(self.flat.los())
                )
            }
            (None, None) => {
                format!("{player} is not clearly stronger or weaker than {opponent}: {odds}.")
            }
        }
    }

    /// The lines of the block below its first, each with its label.
    fn figures(&self) -> Vec<(&'static str, String)> {
        let is_played = self.score.total_games() > 0;
        let lines = [
            ("Elo", is_played.then(|| self.elo_line())),
            ("LLR", self.sprt.map(|sprt| self.llr_line(sprt))),
            ("Games", is_played.then(|| self.games_line())),
            ("Pairs", self.score.is_paired().then(|| format!("{:?}", self.score.pairs.0))),
            ("Setup", self.conditions.line()),
        ];
        lines.into_iter().filter_map(|(label, line)| Some((label, line?))).collect()
    }

    fn elo_line(&self) -> String {
        let estimate = self.score.estimate();
        match self.doubt() {
            Some(Doubt::Repeats) => return "not measured".to_owned(),
            Some(Doubt::Forfeits) => return format!("{}, forfeits included", signed(estimate.elo)),
            None => {}
        }
        let mut parts = vec![match (estimate.elo, estimate.elo_error) {
            (None, _) => format!("no finite estimate from a score of {}", percent(estimate.score)),
            (elo, None) => signed(elo),
            (elo, error) => format!("{} (95%)", with_error(elo, error)),
        }];
        parts.extend(
            estimate
                .nelo
                .map(|nelo| format!("nElo {}", with_error(Some(nelo), estimate.nelo_error))),
        );
        let expected = self.belief().mean().filter(|_| self.belief().elo_prior() != EloPrior::Flat);
        parts.extend(
            expected.map(|mean| {
                format!("{} expected under {}", signed(mean), self.belief().elo_prior())
            }),
        );
        parts.join(", ")
    }

    fn llr_line(&self, sprt: Sprt) -> String {
        let ((elo0, elo1), model) = (sprt.hypotheses(), sprt.model());
        let test =
            format!("{} for [{elo0}, {elo1}] {model}", live::llr_with_bounds(sprt, self.score));
        let outlook = live::sprt_outlook(sprt, self.score).filter(|_| self.doubt().is_none());
        [test].into_iter().chain(outlook).collect::<Vec<_>>().join(", ")
    }

    fn games_line(&self) -> String {
        let games = self.score.games;
        let mut line = self.score.total_games().to_string();
        if games.total() > 0 {
            line += &format!(": +{} -{} ={}", games.wins, games.losses, games.draws);
        }
        if self.repeats.counted > 0 {
            line += &format!(", {} distinct", self.distinct_games());
        }
        if self.repeats.left_out > 0 {
            line += &format!(", {} left out", counted(self.repeats.left_out, "repeat"));
        }
        for (name, count) in self.names.iter().zip(self.forfeits).filter(|&(_, count)| count > 0) {
            line += &format!(", {count} forfeited by {name}");
        }
        line
    }

    fn warnings(&self) -> Vec<String> {
        let mut warnings =
            Vec::from_iter(self.repeat_warning().into_iter().chain(self.forfeit_warning()));
        let contradicted = self.posteriors.iter().filter(|posterior| posterior.contradicts_prior());
        let contradicted: Vec<String> = contradicted.map(|p| p.elo_prior().to_string()).collect();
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
        // A match that stops with several games running leaves a few without their partners.
        let unpaired = self.score.total_games() - 2 * self.score.pairs.total();
        if self.score.is_paired() && 50 * unpaired > self.score.total_games() {
            let games = counted(unpaired, "game");
            warnings.push(format!("The figures for pairs leave out {games} without a partner."));
        }
        if (1..FEW_GAMES).contains(&self.score.total_games()) && self.doubt().is_none() {
            warnings.push("With so few games, every interval is rough.".to_owned());
        }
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
