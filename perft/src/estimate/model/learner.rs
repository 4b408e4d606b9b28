//! Stochastic gradient descent on the network, with Adagrad's step for each row.

use std::array;
use std::sync::LazyLock;

use plyometer_movegen::cpu::Cpu;
use plyometer_movegen::{Bitboard, Board, Color, Square};

use super::Model;
use super::contents::{Content, Contents, Mailbox};
use super::features::{Change, Threat};
use super::fixed::{FixedRow, Output};
use super::network::{LINEAR, Row};
use crate::estimate::arithmetic::exp;
use crate::estimate::random::Stream;

/// The rows lie end to end, from those of each content on each square. Men of a kind share one
/// more, as do all checks, so that rare features learn from the others.
const KIND_ROWS: usize = 64 * Content::COUNT;
const THREAT_ROWS: usize = KIND_ROWS + Content::KINDS;
const CHECK_ROW: usize = THREAT_ROWS + Threat::COUNT;
/// White's and Black's, which are scaled by [`MOBILITY`].
const MOBILITY_ROWS: usize = CHECK_ROW + 1;
const BIAS_ROW: usize = MOBILITY_ROWS + 2;
/// The output weights that each side's plies share, then those of each knot for either side.
const OUTPUT_ROWS: usize = BIAS_ROW + 1;

/// The first hidden values start as White's mobility, Black's, and this: the cost of a check.
const CHECK_LANE: usize = 2;
const TYPICAL_MOVES: f32 = 28.0;
const MOBILITY_SCALE: f32 = 3.0;

/// The hidden rows' rate, over the square root of the depth, and the output weights'.
const HIDDEN_RATE: f32 = 2.2;
const OUTPUT_RATE: f32 = 0.25;
/// Keeps a row's first steps small.
const FIRST_EFFORT: f32 = 0.1;

/// The input for each number of moves. A rough count may have fallen below zero, and wrapped round.
static MOBILITY: LazyLock<[f32; 256]> = LazyLock::new(|| {
    let input = |moves: f32| MOBILITY_SCALE * ((moves + 5.0).max(2.0) / (TYPICAL_MOVES + 5.0)).ln();
    array::from_fn(|moves| input(if moves < 240 { moves as f32 } else { 0.0 }))
});

/// A move that a walk made, and what came of it.
#[derive(Clone, Copy)]
pub struct Example {
    pub before: Contents,
    pub mover: Color,
    pub change: Change,
    /// After the move.
    pub plies_left: u16,
    pub target: f32,
}

/// A row, and its factor in a sum.
type Term = (usize, f32);

pub struct Learner {
    root: Contents,
    root_mailbox: Mailbox,
    rows: Vec<Row>,
    /// For each row, the sum of its squared gradients.
    effort: Vec<f32>,
    /// For each ply, the rows that make its output weights.
    blends: Vec<[Term; 3]>,
    /// For each ply, the mean error, which is of no account.
    offsets: Vec<f32>,
    hidden_rate: f32,
}

impl Learner {
    /// Starts from first principles: checks leave few replies, and mobility lasts some turns.
    pub fn new(root: &Board, depth: u32, stream: &mut Stream) -> Self {
        let blends = Vec::from_iter((0..depth).map(blend));
        let length =
            blends.iter().flatten().fold(OUTPUT_ROWS + 1, |last, term| last.max(term.0)) + 1;
        let mut rows = vec![Row::ZERO; length];
        for (scattered, spread) in [
            (0..KIND_ROWS, 0.05),
            (MOBILITY_ROWS..BIAS_ROW, 0.2),
            (OUTPUT_ROWS..OUTPUT_ROWS + 2, 0.12),
        ] {
            for row in &mut rows[scattered] {
                row.0[CHECK_LANE + 1..].fill_with(|| spread * (2.0 * stream.unit() as f32 - 1.0));
            }
        }
        rows[BIAS_ROW].0[LINEAR..].fill(0.15);
        for color in Color::ALL {
            rows[MOBILITY_ROWS + color.index()].0[color.index()] = 1.0;
        }
        for threat in Threat::all() {
            let share =
                threat.evasions().map_or(1.0, |moves| f32::from(moves).max(0.1) / TYPICAL_MOVES);
            rows[THREAT_ROWS + threat.index()].0[CHECK_LANE] = share.ln();
        }
        for (plies_left, &[_, (knot, scale), (_, beyond)]) in (0..).zip(&blends).skip(1) {
            if beyond == 0.0 {
                let mover = if (depth - plies_left) % 2 == 1 { root.turn() } else { !root.turn() };
                let lasting = 0.2 * plies_left.min(12) as f32;
                rows[knot].0[mover.index()] = (lasting - 0.2) / MOBILITY_SCALE / scale;
                rows[knot].0[(!mover).index()] = (lasting + 0.6) / MOBILITY_SCALE / scale;
                rows[knot].0[CHECK_LANE] = 1.0 / scale;
            }
        }
        // The root is the bias alone, so an example needs only the squares that differ from it.
        let (root, root_mailbox) = (Contents::of(root), Contents::of(root).mailbox());
        for square in Bitboard::FULL {
            rows[square_row(square, root_mailbox.at(square))] = Row::ZERO;
        }
        let (effort, offsets) = (vec![FIRST_EFFORT; length], vec![0.0; blends.len()]);
        let hidden_rate = HIDDEN_RATE / (depth as f32).sqrt();
        Self { root, root_mailbox, rows, effort, blends, offsets, hidden_rate }
    }

    pub fn model(&self, cpu: impl Cpu) -> Model {
        let mut model = Model {
            root: self.root,
            root_mailbox: self.root.mailbox(),
            root_hidden: FixedRow::of(&self.rows[BIAS_ROW]),
            men: Box::new([[FixedRow::ZERO; _]; _]),
            threats: Box::new([FixedRow::ZERO; _]),
            mobility: Box::new([[FixedRow::ZERO; _]; _]),
            outputs: self.blends.iter().map(|blend| Output::new(&self.sum(blend))).collect(),
        };
        cpu.run_wide(
            #[inline(always)]
            |_| self.round_rows(&mut model),
        );
        model
    }

    #[inline(always)]
    fn round_rows(&self, model: &mut Model) {
        for content in Content::all() {
            for square in Bitboard::FULL {
                let row = self.sum(&[
                    (square_row(square, content), 1.0),
                    (square_row(square, Content::EMPTY), -1.0),
                    (KIND_ROWS + content.kind(square), 1.0),
                    (KIND_ROWS + Content::EMPTY.kind(square), -1.0),
                ]);
                model.men[content.index()][square.index()] = FixedRow::of(&row);
            }
        }
        for threat in Threat::all().filter(|&threat| threat != Threat::NONE) {
            let row = self.sum(&[(THREAT_ROWS + threat.index(), 1.0), (CHECK_ROW, 1.0)]);
            model.threats[threat.index()] = FixedRow::of(&row);
        }
        for (side, rows) in model.mobility.iter_mut().enumerate() {
            for (fixed, &input) in rows.iter_mut().zip(&*MOBILITY) {
                *fixed = FixedRow::of(&self.sum(&[(MOBILITY_ROWS + side, input)]));
            }
        }
    }

    /// Takes a step for each example, at this share of the usual `pace`.
    pub fn learn(&mut self, cpu: impl Cpu, examples: &[Example], pace: f32) {
        self.offsets.fill(0.0);
        cpu.run_wide(
            #[inline(always)]
            |_| {
                let mut inputs = Inputs { terms: [(0, 0.0); _], length: 0 };
                for example in examples {
                    self.list_inputs(example, &mut inputs);
                    self.step(example, &inputs.terms[..inputs.length], pace);
                }
            },
        );
    }

    #[inline(always)]
    fn step(&mut self, example: &Example, inputs: &[Term], pace: f32) {
        let ply = usize::from(example.plies_left);
        let blend = self.blends[ply];
        let (hidden, output) = (self.sum(inputs), self.sum(&blend));
        let activated = hidden.activated();
        let miss = example.target - activated.times(&output).sum() - self.offsets[ply];
        // The mean of the leaves is wanted, and not that of their logarithm.
        let error = exp(miss.clamp(-4.0, 0.7)) - 1.0;
        self.offsets[ply] += 0.01 * error;
        self.descend(inputs, error, &hidden.slopes().times(&output), pace * self.hidden_rate);
        self.descend(&blend, error, &activated, pace * OUTPUT_RATE);
    }

    #[inline(always)]
    fn descend(&mut self, terms: &[Term], error: f32, slopes: &Row, rate: f32) {
        let size = error * error * slopes.times(slopes).sum();
        for &(row, factor) in terms {
            self.effort[row] += size * factor * factor;
            self.rows[row].add_scaled(rate * error * factor / self.effort[row].sqrt(), slopes);
        }
    }

    #[inline(always)]
    fn sum(&self, terms: &[Term]) -> Row {
        let mut sum = Row::ZERO;
        for &(row, factor) in terms {
            sum.add_scaled(factor, &self.rows[row]);
        }
        sum
    }

    #[inline(always)]
    fn list_inputs(&self, Example { before, mover, change, .. }: &Example, inputs: &mut Inputs) {
        let contents = change.applied_to(*before);
        let (mailbox, mut gained) = (contents.mailbox(), [0i8; Content::KINDS]);
        inputs.length = 0;
        for square in contents.differences(&self.root) {
            let [now, original] = [mailbox.at(square), self.root_mailbox.at(square)];
            inputs.add(square_row(square, now), 1.0);
            gained[now.kind(square)] += 1;
            gained[original.kind(square)] -= 1;
        }
        for (kind, &gained) in gained.iter().enumerate() {
            inputs.add(KIND_ROWS + kind, gained.into());
        }
        if change.threat != Threat::NONE {
            inputs.add(THREAT_ROWS + change.threat.index(), 1.0);
            inputs.add(CHECK_ROW, 1.0);
        }
        for (side, moves) in [*mover, !*mover].into_iter().zip(change.mobility) {
            inputs.add(MOBILITY_ROWS + side.index(), MOBILITY[usize::from(moves)]);
        }
        inputs.add(BIAS_ROW, 1.0);
    }
}

#[inline(always)]
fn square_row(square: Square, content: Content) -> usize {
    square.index() * Content::COUNT + content.index()
}

/// The terms of one example's hidden values.
struct Inputs {
    terms: [Term; 128],
    length: usize,
}

impl Inputs {
    #[inline(always)]
    fn add(&mut self, row: usize, factor: f32) {
        self.terms[self.length] = (row, factor);
        self.length += usize::from(factor != 0.0);
    }
}

/// A side's plies lie between knots, which grow further apart as the plies differ less.
fn blend(plies_left: u32) -> [Term; 3] {
    let (side, turns) = (plies_left as usize % 2, plies_left / 2);
    let (mut knot, mut at, next) = (0, 0, |at: u32| at + 1 + at / 4);
    while next(at) <= turns {
        (knot, at) = (knot + 1, next(at));
    }
    let beyond = (turns - at) as f32 / (next(at) - at) as f32;
    // Deeper subtrees differ more in size.
    let scale = (plies_left as f32 / 4.0).sqrt();
    let row = OUTPUT_ROWS + 2 + 2 * knot + side;
    [(OUTPUT_ROWS + side, scale), (row, scale * (1.0 - beyond)), (row + 2, scale * beyond)]
}
