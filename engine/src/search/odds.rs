//! The odds that a move beats alpha, and that a node falls below beta. Pruning and LMR go by them.
//!
//! They are logistic regressions. docs/architecture.md says what they were fitted to.

use plyometer_movegen::cpu::Cpu;
use plyometer_movegen::{Position, Role};

use super::hunt::Hunt;
use super::moves::Candidate;
use super::node::{Node, StaticEval};
use super::see;
use super::worker::Worker;
use crate::score::{Score, Window};
use crate::tunables as tuned;

/// The regressions tell no larger distances from the window apart.
const LARGEST_GAP: i32 = 900;
const LARGEST_SURPLUS: i32 = 100;
/// The history that a weight stands for.
const HISTORY_UNIT: i32 = 8192;

/// Natural logarithms, in 32nds.
static LOGARITHM: [u8; 256] = {
    let mut table = [0; 256];
    let (mut number, mut sum) = (2, 0.0);
    while number < 256 {
        // The integral of 1/x over one step, by the midpoint rule.
        sum += 1.0 / (number as f64 - 0.5);
        table[number] = (32.0 * sum + 0.5) as u8;
        number += 1;
    }
    table
};

/// A natural logarithm of odds, in 1024ths.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Odds(pub i32);

/// What the moves after a node's first have in common.
#[derive(Clone, Copy, Default)]
pub struct Prospects {
    quiet: i32,
    noisy: i32,
    quiet_check: i32,
    /// The least odds that are worth a search. A miss costs more with each ply.
    pub bar: Odds,
}

impl Prospects {
    #[inline(always)]
    pub fn new<const PV: bool>(node: &Node, window: Window, hunt: Hunt) -> Self {
        let (depth, cut_node) = (node.query.depth.plies(), i32::from(node.query.cut_node));
        let gap = if hunt.is_hunting(window) { 0 } else { gap(node, window.alpha) };
        // An earlier search that was nearly as deep has already had its chance.
        let tried = node.entry.map_or(0, |entry| (entry.depth.plies() + 4 - depth).clamp(0, 5));
        let shared = match node.static_eval {
            Some(_) => -times_root(tuned::odds_gap_root(), gap),
            None => cut_node * tuned::odds_cut_evasion() - tuned::odds_evasion(),
        };
        let pv = i32::from(PV) * tuned::bar_pv();
        Self {
            quiet: shared + cut_node * tuned::odds_cut_quiet()
                - tried * tuned::odds_tried_quiet()
                - gap * tuned::odds_gap_16ths() / (16 * depth),
            noisy: shared + tuned::odds_noisy() + cut_node * tuned::odds_cut_noisy()
                - tried * tuned::odds_tried_noisy(),
            quiet_check: tuned::odds_check() + gap * tuned::odds_check_gap_16ths() / 16,
            bar: Odds(-tuned::bar_base() - tuned::bar_slope() * depth - pv),
        }
    }

    /// Only a move that is still above the bar is worth a SEE.
    #[inline(always)]
    pub fn of(&self, cpu: impl Cpu, position: &Position, candidate: Candidate) -> Odds {
        let Candidate { mv, checks, history, lag, .. } = candidate;
        let gains_less = |odds, gain| odds >= self.bar.0 && !see::see_ge(cpu, position, mv, gain);
        if !candidate.is_noisy {
            // The policy knows most of what the SEE does, but has not seen a killer.
            let (merit, risk) = match lag {
                Some(_) => (0, tuned::odds_hanging()),
                None => (tuned::odds_killer(), tuned::odds_hanging_killer()),
            };
            let odds = self.by_order(candidate) + merit + i32::from(checks) * self.quiet_check;
            return Odds(odds - i32::from(candidate.is_exposed && gains_less(odds, 0)) * risk);
        }
        let mut odds = self.noisy - lateness(candidate.number)
            + history * tuned::odds_noisy_history() / HISTORY_UNIT
            + see::immediate_gain(position, mv) * tuned::odds_gain_16ths() / 16
            + i32::from(checks) * tuned::odds_check();
        if gains_less(odds, 1) {
            odds -= tuned::odds_no_gain();
            let loses_a_piece = gains_less(odds, -see::value(Role::Pawn) - 10);
            odds -= i32::from(loses_a_piece) * tuned::odds_sacrifice();
        }
        Odds(odds)
    }

    /// Whether the quiet moves that the policy put after `candidate` are not worth looking at.
    #[inline(always)]
    pub fn rules_out_quiets_after(&self, candidate: Candidate) -> bool {
        candidate.lag.is_some() && self.by_order(candidate) + tuned::quiets_slack() < self.bar.0
    }

    /// Whether even the policy's favourite would come too late, after `number` moves.
    #[inline(always)]
    pub fn rules_out_quiets(&self, number: i32) -> bool {
        self.quiet - lateness(number + 1) + tuned::unseen_quiets_slack() < self.bar.0
    }

    #[inline(always)]
    fn by_order(&self, Candidate { number, history, lag, .. }: Candidate) -> i32 {
        self.quiet - lateness(number) + history * tuned::odds_history() / HISTORY_UNIT
            - lag.unwrap_or(0) * tuned::odds_lag() / 32
    }
}

impl Worker<'_> {
    /// For a node whose evaluation reaches beta.
    #[inline(always)]
    pub fn odds_of_failing_low(&self, node: &Node, static_eval: StaticEval) -> Odds {
        let StaticEval { raw, corrected, expected, .. } = static_eval;
        let lead = (expected - node.query.window.beta).min(LARGEST_GAP);
        let parent = &self.stack[node.ply.back(1).index()];
        let history = if let Some(key) = parent.quiet { self.history.quiet(key) } else { 0 };
        let known = match node.entry.map(|entry| entry.best_move) {
            None => 0,
            Some(None) => tuned::risk_failed_low(),
            Some(Some(mv)) if node.position.is_noisy(mv) => -tuned::risk_noisy_tt_move(),
            Some(Some(_)) => -tuned::risk_quiet_tt_move(),
        };
        Odds(
            known
                + (raw - corrected).max(0) * tuned::risk_correction()
                + history * tuned::risk_history() / HISTORY_UNIT
                - times_root(tuned::risk_lead_root(), lead)
                - lead * tuned::risk_lead_16ths() / (16 * node.query.depth.plies())
                - i32::from(node.query.cut_node) * tuned::risk_cut_node()
                - i32::from(parent.reduction).clamp(0, 3) * tuned::risk_reduction(),
        )
    }
}

/// In 32nds.
#[inline(always)]
pub fn logarithm(number: i32) -> i32 {
    LOGARITHM[number.clamp(0, 255) as usize].into()
}

#[inline(always)]
fn lateness(number: i32) -> i32 {
    logarithm(number) * tuned::odds_lateness() / 32
}

/// How far the evaluation falls short of `alpha`.
#[inline(always)]
fn gap(node: &Node, alpha: Score) -> i32 {
    node.static_eval.map_or(0, |StaticEval { expected, corrected, .. }| {
        (alpha - expected.midpoint(corrected)).clamp(-LARGEST_SURPLUS, LARGEST_GAP)
    })
}

/// The root keeps the sign. It is rounded alike on every machine.
#[inline(always)]
fn times_root(factor: i32, number: i32) -> i32 {
    (factor as f32 * (number.abs() as f32).sqrt()) as i32 * number.signum()
}

#[cfg(test)]
mod tests {
    use plyometer_movegen::Variant;
    use plyometer_movegen::cpu::Portable;

    use super::*;
    use crate::depth::Depth;
    use crate::search::node::Query;
    use crate::search::worker::with_worker;

    /// Whether the policy's favourite is searched in second place, with alpha `gap` above the
    /// evaluation.
    fn is_searched(mv: &str, depth: i32, gap: i32) -> bool {
        let fen = "r3k3/1p3ppp/8/p2N2n1/7P/8/PP3PP1/1Q4K1 w - -";
        let position = Position::from_fen(fen, Variant::Standard).unwrap();
        let mv = position.board().parse_move(mv).unwrap();
        with_worker(position, |worker| {
            let query = Query::new(Window::FULL, Depth::new(depth), false);
            let node = worker.root_node(&position, query);
            let alpha = node.static_eval.unwrap().corrected + gap;
            let (prospects, is_noisy) = (
                Prospects::new::<false>(&node, Window::above(alpha), Hunt::OFF),
                position.is_noisy(mv),
            );
            let candidate = Candidate {
                mv,
                number: 2,
                is_noisy,
                is_killer: false,
                checks: position.after(mv).is_check(),
                is_exposed: true,
                history: 0,
                lag: (!is_noisy).then_some(0),
                odds: Odds::default(),
                improvements: 0,
            };
            prospects.of(Portable, &position, candidate) >= prospects.bar
        })
    }

    #[test]
    fn checks_gains_and_depth_bridge_wider_gaps() {
        let reach =
            |mv, depth| (0..90).take_while(|tens| is_searched(mv, depth, 10 * tens)).count();
        let [quiet, check, free_knight, poisoned_pawn] = ["g1h2", "d5c7", "h4g5", "b1h7"];
        assert!(0 < reach(quiet, 1) && reach(quiet, 1) < reach(quiet, 3));
        assert!(reach(quiet, 2) < reach(check, 2));
        assert!(reach(quiet, 1) < reach(free_knight, 1));
        assert!(reach(poisoned_pawn, 1) < reach(free_knight, 1) / 2);
    }

    #[test]
    fn logarithms_are_within_two_32nds() {
        for number in 1..256 {
            assert!((f64::from(logarithm(number)) - 32.0 * f64::from(number).ln()).abs() < 2.0);
        }
    }
}
