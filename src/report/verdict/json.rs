//! The verdict as JSON.

use plyometer_stats::{DrawRate, EloModel, Estimate, Posterior, Sprt};
use serde_json::{Value, json};

use super::Verdict;
use super::details::in_model;

impl Verdict {
    /// A JSON object, to which a command may add fields of its own.
    pub fn json(&self) -> Value {
        let Self { score, sprt, .. } = *self;
        let games = (score.games.total() > 0 || !score.is_paired()).then_some(score.games);
        let pairs = score.is_paired().then_some(score.pairs);
        let headline = &self.posteriors[0];
        let draw_rate = games
            .filter(|_| pairs.is_none())
            .map(|games| self.draw_rate.unwrap_or(DrawRate::observed(games)));
        let Estimate { elo, elo_low, elo_high, elo_error, nelo, nelo_error, .. } = score.estimate();
        json!({
            "player": self.names[0],
            "opponent": self.names[1],
            "games": score.total_games(),
            "wins": games.map(|games| games.wins),
            "losses": games.map(|games| games.losses),
            "draws": games.map(|games| games.draws),
            "pairs": pairs,
            "score": score.estimate().score,
            "elo": elo,
            "elo_low": elo_low,
            "elo_high": elo_high,
            "elo_error": elo_error,
            "nelo": nelo,
            "nelo_error": nelo_error,
            "nelo_error_delta": score.estimate().nelo_error_delta,
            "los": score.estimate().los,
            "classic_los": games.map(|games| games.classic_los()),
            "llr": sprt.map(|sprt| sprt.llr(score)),
            "sprt": sprt.map(|sprt| self.sprt_json(sprt)),
            "prior": headline.elo_prior(),
            "bayes_los": headline.los(),
            "posterior_mean": headline.mean(),
            "posterior_low": headline.interval().map(|interval| interval.low),
            "posterior_high": headline.interval().map(|interval| interval.high),
            "draw_rate": draw_rate,
            "posteriors": self.all_posteriors().map(posterior_json).collect::<Vec<_>>(),
            "trinomial": games.map(|games| games.estimate()),
            "pentanomial": pairs.map(|pairs| pairs.estimate()),
            "distinct_games": self.distinct_games(),
            "repeats_left_out": self.repeats.left_out,
            "forfeits": { "player": self.forfeits[0], "opponent": self.forfeits[1] },
            "conditions": self.conditions,
            "no_verdict": self.doubt(),
            "verdict": self.sentence(),
            "warnings": self.warnings(),
        })
    }

    fn sprt_json(&self, sprt: Sprt) -> Value {
        let llr_in = |model| in_model(sprt, model).map(|sprt| sprt.llr(self.score));
        let mut value = json!(sprt);
        value["lower"] = json!(sprt.bounds().0);
        value["upper"] = json!(sprt.bounds().1);
        value["decision"] = json!(self.decision());
        value["expected_games_left"] = json!(sprt.outlook(self.score).map(|outlook| outlook.games));
        value["llr_logistic"] = json!(llr_in(EloModel::Logistic));
        value["llr_normalized"] = json!(llr_in(EloModel::Normalized));
        value
    }
}

fn posterior_json(posterior: &Posterior) -> Value {
    json!({
        "prior": posterior.elo_prior(),
        "los": posterior.los(),
        "mean": posterior.mean(),
        "low": posterior.interval().map(|interval| interval.low),
        "high": posterior.interval().map(|interval| interval.high),
        "contradicted": posterior.contradicts_prior(),
    })
}
