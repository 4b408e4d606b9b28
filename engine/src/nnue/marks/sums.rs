//! The sums of the marks' rows along the line being searched. Each is made from that of a position
//! nearby, with which it shares most marks.

use plyometer_movegen::cpu::{Cpu, Vectors};
use plyometer_movegen::{Board, Color};

use super::Marks;
use super::changes::Changes;
use crate::depth::Ply;
use crate::nnue::Network;
use crate::nnue::kernels::{Block, update_marks};

#[derive(Clone)]
struct Slot {
    marks: Marks,
    /// By side, the sum of their rows.
    sums: [Vec<Block>; 2],
}

#[derive(Clone)]
pub struct MarkSums {
    /// A spare one, and then one for each ply that has been reached. They are boxed to swap cheaply.
    #[expect(clippy::vec_box)]
    slots: Vec<Box<Slot>>,
    blank: Slot,
    /// By slot, whether it holds the position that is now at its ply.
    is_current: [bool; Ply::TABLE_LENGTH + 1],
    /// The slot that was filled last.
    latest: usize,
    changes: Changes,
}

impl MarkSums {
    pub fn new(network: &Network) -> Self {
        let sums = [(); 2].map(|()| vec![Block::ZERO; network.width.blocks()]);
        let blank = Slot { marks: Marks::NONE, sums };
        Self {
            slots: vec![Box::new(blank.clone())],
            blank,
            is_current: [false; Ply::TABLE_LENGTH + 1],
            latest: 0,
            changes: Changes::new(),
        }
    }

    /// Another position is now at `ply`.
    #[inline(always)]
    pub fn forget(&mut self, ply: Ply) {
        self.is_current[ply.index() + 1] = false;
    }

    /// The mover's sum and the other side's for `board`, which is the position at `ply`.
    #[inline(always)]
    pub fn of(
        &mut self,
        cpu: impl Cpu,
        vectors: Vectors,
        network: &Network,
        board: &Board,
        ply: Ply,
    ) -> [&[Block]; 2] {
        let slot = if network.has_marks() {
            self.fill(cpu, vectors, network, board, ply.index() + 1);
            &self.slots[ply.index() + 1]
        } else {
            &self.blank
        };
        let sum = |side: Color| &slot.sums[side.index()][..];
        [sum(board.turn()), sum(!board.turn())]
    }

    #[inline(always)]
    fn fill(
        &mut self,
        cpu: impl Cpu,
        vectors: Vectors,
        network: &Network,
        board: &Board,
        index: usize,
    ) {
        while self.slots.len() <= index {
            self.slots.push(Box::new(self.blank.clone()));
        }
        // A parent whose evaluation came from the TT has no marks.
        let mut source = index - 1;
        if !self.is_current[source] {
            if self.latest < index {
                source = self.latest;
            } else {
                self.slots.swap(source, self.latest);
            }
        }
        (self.latest, self.is_current[index]) = (index, true);
        let (earlier, later) = self.slots.split_at_mut(index);
        let (source, target) = (&*earlier[source], &mut *later[0]);
        target.marks.find(
            cpu,
            #[inline(always)]
            |color, role| board.pieces(color, role),
        );
        let is_alike = source.marks.is_mirrored == target.marks.is_mirrored;
        let source = if is_alike { source } else { &self.blank };

        let [added, removed] = self.changes.between(vectors, &source.marks, &target.marks);
        #[allow(unsafe_code)]
        // SAFETY: the lists hold only real marks and the padding.
        unsafe {
            update_marks(&mut target.sums, &source.sums, &network.marks, added, removed)
        };
    }
}
