//! Which players can be rated against each other.
//!
//! Finite ratings exist only within a strongly connected component of the graph of who
//! took points from whom. Between two components one side won every game, which gives only a bound.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use petgraph::Graph;
use petgraph::algo::kosaraju_scc;

use super::fit::{Fit, expected};
use super::{Bound, Crosstable};
use crate::numeric::bisect;

/// A perfect score rules out the ratings at which it has less than this chance.
const TAIL: f64 = 0.025;
/// In logits. No perfect score is sought further than this beyond its opponents.
const REACH: f64 = 60.0;

pub struct Components {
    /// Each component comes before all that beat it.
    pub members: Vec<Vec<usize>>,
    /// The component of each player.
    pub of: Vec<usize>,
}

/// Where a component's average stands relative to that of its group's core, in logits.
#[derive(Clone, Copy)]
pub struct Placement {
    pub component: usize,
    pub bound: Option<Bound>,
    pub offset: f64,
    /// The offset at the bound.
    pub limit: f64,
}

/// Games with one colour between two players, which a component won or lost without exception.
struct Sweep {
    other: usize,
    is_won: bool,
    games: f64,
    /// The lead of this component's player, if both components had the same average.
    lead: f64,
}

impl Components {
    pub fn of(crosstable: &Crosstable) -> Self {
        let mut graph = Graph::<(), ()>::new();
        let nodes: Vec<_> = (0..crosstable.players).map(|_| graph.add_node(())).collect();
        for encounter in &crosstable.encounters {
            let ([first, second], games) = (encounter.players, encounter.score().games);
            for (from, to, wins) in [(first, second, games.wins), (second, first, games.losses)] {
                if wins + games.draws > 0 {
                    graph.add_edge(nodes[from], nodes[to], ());
                }
            }
        }
        let indices = |nodes: Vec<petgraph::graph::NodeIndex>| {
            nodes.iter().map(|node| node.index()).collect()
        };
        let members: Vec<Vec<usize>> = kosaraju_scc(&graph).into_iter().map(indices).collect();
        let mut of = vec![0; crosstable.players];
        for (component, members) in members.iter().enumerate() {
            members.iter().for_each(|&player| of[player] = component);
        }
        Self { members, of }
    }

    /// Each group is a core, the components known to be above it, and those known to be below.
    pub fn groups(
        &self,
        crosstable: &Crosstable,
        fit: &Fit,
        anchor: Option<usize>,
    ) -> Vec<Vec<Placement>> {
        let (sweeps, totals) = (self.sweeps(crosstable, fit), crosstable.totals());
        let games = |component: usize| {
            self.members[component].iter().map(|&player| totals[player].total()).sum::<u64>()
        };
        let is_anchored =
            |component| anchor.and_then(|player| self.of.get(player)) == Some(&component);
        let mut cores: Vec<usize> =
            (0..self.members.len()).filter(|&component| games(component) > 0).collect();
        cores.sort_by_cached_key(|&core| {
            Reverse((is_anchored(core), self.members[core].len(), games(core)))
        });

        let mut placed: Vec<Option<(usize, Placement)>> = vec![None; self.members.len()];
        let mut groups = Vec::new();
        for core in cores {
            if placed[core].is_some() {
                continue;
            }
            let mut group =
                vec![Placement { component: core, bound: None, offset: 0.0, limit: 0.0 }];
            placed[core] = Some((core, group[0]));
            for bound in [Bound::Lower, Bound::Upper] {
                let is_above = bound == Bound::Lower;
                let beyond = |component: usize| {
                    let outward =
                        sweeps[component].iter().filter(move |sweep| sweep.is_won != is_above);
                    outward.map(|sweep| sweep.other)
                };
                let mut waiting: BTreeSet<usize> = beyond(core).collect();
                // In this order a component comes after all those between it and the core.
                while let Some(component) =
                    if is_above { waiting.pop_first() } else { waiting.pop_last() }
                {
                    if placed[component].is_some() {
                        continue;
                    }
                    let telling = sweeps[component].iter().filter_map(|sweep| {
                        let (its_core, other) = placed[sweep.other]?;
                        let tells = its_core == core && other.bound.is_none_or(|its| its == bound);
                        tells.then_some((sweep, other))
                    });
                    let placement = place(component, bound, &telling.collect::<Vec<_>>());
                    placed[component] = Some((core, placement));
                    group.push(placement);
                    waiting.extend(beyond(component));
                }
            }
            groups.push(group);
        }
        groups
    }

    fn sweeps(&self, crosstable: &Crosstable, fit: &Fit) -> Vec<Vec<Sweep>> {
        let mut sweeps: Vec<Vec<Sweep>> = self.members.iter().map(|_| Vec::new()).collect();
        for encounter in &crosstable.encounters {
            let [first, second] = encounter.players.map(|player| self.of[player]);
            for (games, colour) in encounter.by_colour().filter(|_| first != second) {
                let (lead, is_won) = (fit.lead(encounter, colour), games.wins > 0);
                let games = games.total() as f64;
                sweeps[first].push(Sweep { other: second, is_won, games, lead });
                sweeps[second].push(Sweep { other: first, is_won: !is_won, games, lead: -lead });
            }
        }
        sweeps
    }
}

/// Places a component that won, or lost, all of these games against others that are placed.
fn place(component: usize, bound: Bound, sweeps: &[(&Sweep, Placement)]) -> Placement {
    let sign = if bound == Bound::Lower { 1.0 } else { -1.0 };
    // Finds the offset at which the `cost` of the expected scores of the winners comes to `total`.
    let solve = |of_other: fn(&Placement) -> f64, cost: fn(f64) -> f64, total: f64| {
        let start = of_other(&sweeps[0].1);
        let spread =
            sweeps.iter().map(|(sweep, other)| (of_other(other) - sweep.lead - start).abs());
        let reach = sign * (REACH + spread.fold(0.0, f64::max));
        bisect(start - reach, start + reach, |offset| {
            let costs = sweeps.iter().map(|(sweep, other)| {
                sweep.games * cost(expected(sign * (offset + sweep.lead - of_other(other))))
            });
            costs.sum::<f64>() > total
        })
    };
    Placement {
        component,
        bound: Some(bound),
        offset: solve(|other| other.offset, |score| 1.0 - score, 0.5),
        limit: solve(|other| other.limit, |score| -score.ln(), -TAIL.ln()),
    }
}
