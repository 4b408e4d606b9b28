//! The marks that tell one position from another, found with as few branches as can be.

use plyometer_movegen::Bitboard;
use plyometer_movegen::cpu::Vectors;

use super::planes::PLANES;
use super::{MARKS, Mark, Marks, NO_MARK, corner, first_mark};
use crate::nnue::kernels::differences;

const CAPACITY: usize = MARKS.next_power_of_two();
const PADDING: usize = 16;

/// The squares of a plane that are still to be listed.
#[derive(Clone, Copy)]
struct Unlisted {
    corner: Mark,
    /// Those gained, and those lost.
    squares: [Bitboard; 2],
}

#[derive(Clone)]
pub struct Changes {
    /// The marks gained, and those lost.
    lists: Box<[[Mark; CAPACITY]; 2]>,
    /// A ring, which holds each plane at most once.
    queue: Box<[Unlisted; 2 * PLANES]>,
}

impl Changes {
    pub fn new() -> Self {
        let blank = Unlisted { corner: NO_MARK, squares: [Bitboard::EMPTY; 2] };
        Self { lists: bytemuck::zeroed_box(), queue: Box::new([blank; _]) }
    }

    /// The marks that only `new` has and those that only `old` has, padded to the same length.
    #[inline(always)]
    pub fn between(&mut self, vectors: Vectors, old: &Marks, new: &Marks) -> [&[Mark]; 2] {
        let (lists, queue, mut tallies) = (&mut *self.lists, &mut *self.queue, 0);
        for (old, new) in old.tallies.into_iter().zip(new.tallies) {
            (lists[0][tallies], lists[1][tallies]) = (new, old);
            tallies += usize::from(old != new);
        }

        let (mut lengths, mut head, mut tail) = ([tallies; 2], 0, 0);
        let changed = [0, 1].map(
            #[inline(always)]
            |side| Bitboard(differences(vectors, &old.planes[side], &new.planes[side])),
        );
        // Most planes change by a square or two, so each goes to the back of the queue after that.
        macro_rules! list_first {
            ($unlisted:expr) => {
                let Unlisted { corner, mut squares } = $unlisted;
                for way in 0..2 {
                    lists[way][lengths[way] % CAPACITY] = first_mark(corner, squares[way]);
                    lengths[way] += usize::from(squares[way].any());
                    squares[way].0 &= squares[way].0.wrapping_sub(1);
                }
                queue[tail % queue.len()] = Unlisted { corner, squares };
                tail += usize::from((squares[0] | squares[1]).any());
            };
        }
        let mirror = new.mirror();
        for (side, changed) in changed.into_iter().enumerate() {
            for plane in changed.into_iter().map(|bit| bit.index()) {
                let (old, new) = (old.planes[side][plane], new.planes[side][plane]);
                let corner = corner(side * PLANES + plane, mirror);
                list_first!(Unlisted { corner, squares: [new & !old, old & !new] });
            }
        }
        while head < tail {
            head += 1;
            list_first!(queue[(head - 1) % queue.len()]);
        }

        let length = lengths[0].max(lengths[1]);
        for (list, mut end) in lists.iter_mut().zip(lengths) {
            loop {
                list[end..][..PADDING].fill(NO_MARK);
                end += PADDING;
                if end >= length {
                    break;
                }
            }
        }
        [&lists[0][..length], &lists[1][..length]]
    }
}
