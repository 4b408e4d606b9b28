//! The parameters behind the tables.
//!
//! The logarithm of each entry is a sum of terms. Broad terms, such as a slope across a whole
//! table, learn from few examples. Narrow ones, down to a single entry, refine them given many.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::features::{BAND_WIDTH, CASTLING, CHANGES, CHECKING, LIFTING, TABLES, Table};

pub static TERMS: LazyLock<Terms> = LazyLock::new(Terms::new);

/// A parameter's index, and its coefficient in one entry.
pub type Term = (u16, f32);

#[derive(Default)]
pub struct Terms {
    by_entry: Vec<Vec<Term>>,
    /// How far each parameter is expected to lie from its value two plies further down.
    pub spreads: Vec<f32>,
    /// Each parameter's value before any fitting, as a constant and a rate for each ply left.
    guesses: Vec<(f32, f32)>,
}

/// Collects the terms of one entry.
struct Entry<'a> {
    terms: &'a mut Terms,
    known: &'a mut HashMap<(usize, &'static str, usize), u16>,
    table: usize,
    own: Vec<Term>,
}

impl Entry<'_> {
    /// Adds `coefficient` times the parameter with this `name` and `key` in the entry's table.
    fn add(&mut self, name: &'static str, key: usize, coefficient: f32, spread: f32) {
        self.guess(name, key, coefficient, spread, (0.0, 0.0));
    }

    fn guess(
        &mut self,
        name: &'static str,
        key: usize,
        coefficient: f32,
        spread: f32,
        guess: (f32, f32),
    ) {
        if coefficient == 0.0 {
            return;
        }
        let parameter = *self.known.entry((self.table, name, key)).or_insert_with(|| {
            self.terms.spreads.push(spread);
            self.terms.guesses.push(guess);
            self.terms.spreads.len() as u16 - 1
        });
        self.own.push((parameter, coefficient));
    }

    fn describe(&mut self, table: Table, row: usize, column: usize) {
        let bit = |index: usize| (column >> index & 1) as f32;
        let whole = row * table.width() + column;
        let checks = (CHECKING..CASTLING).contains(&row);
        match table {
            Table::Square if checks => {
                self.guess("check", 0, 1.0, 0.3, (-2.0, 0.0));
                self.add("actor", row, 1.0, 0.2);
                self.add("entry", whole, 1.0, 0.2);
            }
            Table::Square => {
                self.add("actor", row, 1.0, 0.1);
                self.add("rank", row * 8 + column / 8, 1.0, 0.04);
                self.add("entry", whole, 1.0, 0.04);
            }
            Table::Marks => {
                let occupant = column & 7;
                let spread = if checks { 0.1 } else { 0.02 };
                self.add(
                    "occupant",
                    occupant,
                    occupant.min(1) as f32,
                    if self.table < LIFTING { 0.5 } else { 0.2 },
                );
                self.add("occupant and actor", row * 8 + occupant, occupant.min(1) as f32, 0.05);
                for mark in 3..8 {
                    self.add("mark", mark, bit(mark), 0.03);
                    self.add("mark and actor", row * 8 + mark, bit(mark), spread);
                }
                self.add("entry", whole, 1.0, spread);
            }
            Table::OurChange | Table::TheirChange => {
                let moves = ((row + 1) * BAND_WIDTH) as f32 + 4.0;
                let change = ((column + CHANGES / 2) % CHANGES) as f32 - (CHANGES / 2) as f32;
                let growth = (1.0 + change / moves).max(0.25).ln();
                let start = if table == Table::OurChange { -0.4 } else { 0.4 };
                self.guess("growth", 0, growth, 0.5, (start, 0.2));
                self.add("slope", 0, change, 0.01);
                self.add("band", row, change, 0.003);
                self.add("change", column, 1.0, 0.015);
            }
        }
    }
}

impl Terms {
    fn new() -> Self {
        let (mut terms, mut known) = (Self::default(), HashMap::new());
        for (index, table) in TABLES.into_iter().enumerate() {
            for place in 0..table.rows() * table.width() {
                let mut entry =
                    Entry { terms: &mut terms, known: &mut known, table: index, own: Vec::new() };
                entry.describe(table, place / table.width(), place % table.width());
                let own = entry.own;
                terms.by_entry.push(own);
            }
        }
        terms
    }

    pub fn of(&self, entry: usize) -> &[Term] {
        &self.by_entry[entry]
    }

    /// The parameters for a board with `plies_left`, from first principles: checks leave few
    /// replies, and a side's mobility counts once for each turn that it lasts.
    pub fn guess(&self, plies_left: u32) -> Vec<f32> {
        let lasting = plies_left.min(12) as f32;
        self.guesses.iter().map(|(constant, rate)| constant + rate * lasting).collect()
    }

    pub fn logarithm(&self, entry: usize, parameters: &[f32]) -> f32 {
        let terms = self.of(entry).iter();
        terms
            .map(|&(parameter, coefficient)| parameters[usize::from(parameter)] * coefficient)
            .sum()
    }
}
