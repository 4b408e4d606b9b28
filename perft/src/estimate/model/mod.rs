//! Predicts the leaves below each of a board's moves, without making the moves.
//!
//! A small network is fitted to the one tree in hand. A bad one costs precision, never correctness:
//! walks divide by the probabilities that they used.

mod bytes;
mod contents;
mod features;
mod fit;
mod fixed;
mod learner;
mod network;
mod scout;
mod survey;

use plyometer_movegen::cpu::Cpu;
use plyometer_movegen::{Bitboard, Board, Color, Square};

use super::legal::LegalMoves;
use super::weighed::WeighedMoves;
use contents::{Content, Contents, Mailbox};
use features::{Change, Mobilities, Scene, Threat};
use fixed::{FixedRow, Output};
use survey::Survey;

/// Sets with moves that are not plain wait until there are this many, to spare branches.
const WAITING: usize = 8;

/// The network in whole numbers, which are quicker to add.
pub struct Model {
    root: Contents,
    root_mailbox: Mailbox,
    /// The root's hidden values.
    root_hidden: FixedRow,
    /// By content and square. Those of an empty square and of no threat are zero.
    men: Box<[[FixedRow; 64]; Content::COUNT]>,
    threats: Box<[FixedRow; Threat::COUNT]>,
    /// By colour and number of moves.
    mobility: Box<[[FixedRow; 256]; Color::ALL.len()]>,
    /// By the plies that are left after the move.
    outputs: Vec<Output>,
}

impl Model {
    /// Fills `weighed` with the `legal` moves of a `board` that has `plies_left`. Adds the move
    /// generations that its checks cost to `nodes`.
    #[inline(always)]
    pub fn weigh(
        &self,
        cpu: impl Cpu,
        (board, plies_left): (&Board, u32),
        legal: &LegalMoves,
        weighed: &mut WeighedMoves,
        nodes: &mut u64,
    ) {
        let mut survey = Survey::BLANK;
        survey.fill(cpu, board);
        self.weigh_scene(Scene { cpu, board, survey: &survey }, plies_left, legal, weighed, nodes);
    }

    #[inline(always)]
    fn weigh_scene(
        &self,
        scene: Scene<impl Cpu>,
        plies_left: u32,
        legal: &LegalMoves,
        weighed: &mut WeighedMoves,
        nodes: &mut u64,
    ) {
        let (node, sets) = (self.node(scene.board, plies_left), legal.sets());
        weighed.fill_by_prospects(
            node.output.unit,
            #[inline(always)]
            |list| {
                let (mut others, mut waiting) = ([(0, Bitboard::EMPTY); WAITING], 0);
                for (index, set) in sets.iter().enumerate() {
                    let rest = scene.plain_moves(
                        set,
                        #[inline(always)]
                        |man, from| (man, node.hidden - self.row(man, from)),
                        #[inline(always)]
                        |(man, lifted), mv, mobility| {
                            list.add(mv, node.prospect(lifted + self.row(man, mv.to()), mobility));
                        },
                    );
                    others[waiting] = (index, rest);
                    waiting += usize::from(rest.any());
                    if waiting < WAITING && index + 1 < sets.len() {
                        continue;
                    }
                    for &(index, targets) in &others[..std::mem::take(&mut waiting)] {
                        for to in targets {
                            let change = scene.change(sets[index].move_to(to), nodes);
                            list.add(change.mv, self.prospect(&node, change));
                        }
                    }
                }
            },
        );
    }

    #[inline(always)]
    fn node(&self, board: &Board, plies_left: u32) -> Node<'_> {
        let (contents, mut hidden) = (Contents::of(board), self.root_hidden);
        let mailbox = contents.mailbox();
        for square in contents.differences(&self.root) {
            hidden = hidden + self.row(mailbox.at(square), square)
                - self.row(self.root_mailbox.at(square), square);
        }
        let mobility = [board.turn(), !board.turn()].map(|color| &self.mobility[color.index()]);
        Node { mailbox, hidden, mobility, output: self.outputs[plies_left as usize - 1] }
    }

    #[inline(always)]
    fn prospect(&self, node: &Node, Change { mv, man, threat, mobility }: Change) -> i16 {
        let present = |square| self.row(node.mailbox.at(square), square);
        let moved = node.hidden - present(mv.from()) - present(mv.to()) + self.row(man, mv.to());
        node.prospect(moved + &self.threats[threat.index()], mobility)
    }

    #[inline(always)]
    fn row(&self, content: Content, square: Square) -> &FixedRow {
        &self.men[content.index()][square.index()]
    }
}

/// What all moves of one board share.
struct Node<'a> {
    mailbox: Mailbox,
    /// For its men alone.
    hidden: FixedRow,
    /// The mover's rows, and the opponent's.
    mobility: [&'a [FixedRow; 256]; 2],
    output: Output,
}

impl Node<'_> {
    #[inline(always)]
    fn prospect(&self, hidden: FixedRow, [ours, theirs]: Mobilities) -> i16 {
        self.output.of(&(hidden
            + &self.mobility[0][usize::from(ours)]
            + &self.mobility[1][usize::from(theirs)]))
    }
}
