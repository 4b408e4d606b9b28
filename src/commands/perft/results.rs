//! Prints the result of a count. JSON holds counts as strings, which no parser rounds.

use plyometer_files::Shard;
use plyometer_movegen::{Move, Position, Variant};
use plyometer_perft::exact::{Counts, Job, PlyStats};
use serde_json::{Map, Value, json};

use crate::console::{print_json, say};
use crate::report::Table;

pub struct Results {
    pub job: Job,
    pub counts: Counts,
    /// Merged shards need not share one.
    pub seed: Option<u64>,
}

impl Results {
    pub fn print(&self, divide: bool) {
        let Self { job, counts, .. } = self;
        if divide {
            for (name, leaves) in by_name(&counts.moves, job.variant) {
                say!("{name}: {leaves}");
            }
            say!();
        }
        if job.stats {
            say!("{}\n", stats_table(&counts.stats));
        }
        match job.shard {
            Shard::WHOLE => say!("Nodes: {}", counts.nodes),
            shard => say!("Nodes in shard {shard}: {}", counts.nodes),
        }
        let seconds = counts.time.as_secs_f64();
        let millions = counts.nodes as f64 / counts.time.as_micros().max(1) as f64;
        let seed = self.seed.map(|seed| format!(", seed {seed}")).unwrap_or_default();
        say!("Time: {seconds:.3} s, {millions:.0} million nodes a second{seed}");
    }

    pub fn print_json(&self, divide: bool) {
        let Self { job, counts, seed } = self;
        let mut fields = json!({
            "fen": Position::from(job.board).fen(job.variant),
            "depth": job.depth,
            "nodes": counts.nodes.to_string(),
            "seconds": counts.time.as_secs_f64(),
            "seed": seed,
            "shard": job.shard,
        });
        if divide {
            let moves = by_name(&counts.moves, job.variant).into_iter();
            fields["divide"] = moves.map(|(name, leaves)| (name, leaves.to_string())).collect();
        }
        if job.stats {
            fields["stats"] = (1..).zip(&counts.stats).map(stats_json).collect();
        }
        print_json(&fields);
    }
}

/// The moves in UCI notation and alphabetical order.
pub fn by_name(moves: &[(Move, u128)], variant: Variant) -> Vec<(String, u128)> {
    let named = moves.iter().map(|(mv, leaves)| (mv.uci(variant).to_string(), *leaves));
    let mut named: Vec<_> = named.collect();
    named.sort();
    named
}

fn stats_table(plies: &[PlyStats]) -> Table {
    let header =
        "Depth Nodes Captures E.p. Castles Promotions Checks Direct Discovered Double Mates";
    let mut table = Table::new(header.split(' '));
    for (depth, ply) in (1..).zip(plies) {
        table.row([
            depth,
            ply.nodes,
            ply.captures,
            ply.en_passant,
            ply.castles,
            ply.promotions,
            ply.checks.total() + ply.mates.total(),
            ply.checks.direct,
            ply.checks.discovered,
            ply.checks.double(),
            ply.mates.total(),
        ]);
    }
    table
}

/// The fields are named as in the results of the Grand Chess Tree.
fn stats_json((depth, ply): (u32, &PlyStats)) -> Value {
    let mut fields = Map::from_iter([("depth".to_owned(), depth.into())]);
    let mut add = |name: &str, count: u128| fields.insert(name.into(), count.to_string().into());
    add("nodes", ply.nodes);
    add("captures", ply.captures);
    add("enpassants", ply.en_passant);
    add("castles", ply.castles);
    add("promotions", ply.promotions);
    for (noun, kinds) in [("checks", ply.checks), ("mates", ply.mates)] {
        add(&format!("direct_{noun}"), kinds.direct);
        add(&format!("single_discovered_{noun}"), kinds.discovered);
        add(&format!("direct_discovered_{noun}"), kinds.direct_and_discovered);
        add(&format!("double_discovered_{noun}"), kinds.doubly_discovered);
        add(&format!("total_{noun}"), kinds.total());
    }
    fields.into()
}
