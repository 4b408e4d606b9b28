//! Marks: inputs that tell the network what it would take billions of positions to learn from the
//! pieces alone, such as what is attacked, pinned, trapped or passed.
//!
//! Most are a square in one of a side's planes. Their numbers are for the trainer, and may change
//! with the network's format.

pub(crate) mod army;
mod changes;
mod material;
mod planes;
pub(super) mod sums;

use bytemuck::cast;
use plyometer_movegen::cpu::Cpu;
use plyometer_movegen::{Bitboard, Color, File, Role};

use self::army::{Army, ByRole, flip};
use self::material::TALLIES;
use self::planes::PLANES;

/// The marks that are a square in a plane: 64 for each of the viewer's planes, then the opponent's.
pub const SQUARE_MARKS: usize = 2 * PLANES * 64;
/// Those, and then the marks for material.
pub const MARKS: usize = SQUARE_MARKS + material::MARKS;

/// A mark's number as White sees it, and as Black does.
pub type Mark = [u16; 2];
/// Stands for a row of zeros.
const NO_MARK: Mark = [MARKS as u16; 2];

/// The marks of a position. They do not depend on whose turn it is.
#[derive(Clone)]
pub struct Marks {
    /// By side, as seen from its own back rank.
    planes: [[Bitboard; PLANES]; 2],
    tallies: [Mark; TALLIES],
    /// By side, whether its king is on files e to h.
    is_mirrored: [bool; 2],
}

impl Marks {
    /// No marks at all.
    pub const NONE: Self = Self {
        planes: [[Bitboard::EMPTY; PLANES]; 2],
        tallies: [NO_MARK; TALLIES],
        is_mirrored: [false; 2],
    };

    /// Replaces the marks with those of a board that has these `pieces`.
    #[inline(always)]
    pub fn find(&mut self, cpu: impl Cpu, pieces: impl Fn(Color, Role) -> Bitboard) {
        let white = ByRole::new(|role| pieces(Color::White, role));
        let black = ByRole::new(|role| pieces(Color::Black, role));
        let occupied = white.all() | black.all();
        let armies =
            [Army::new(cpu, white, occupied), Army::new(cpu, black.flipped(), flip(occupied))];
        for side in 0..2 {
            planes::fill(cpu, &armies[side], &armies[1 - side].flipped(), &mut self.planes[side]);
            self.is_mirrored[side] = armies[side].king.file() >= File::E;
        }
        for (mark, tally) in self.tallies.iter_mut().zip(material::tallies([&white, &black])) {
            *mark = [(SQUARE_MARKS + tally[0]) as u16, (SQUARE_MARKS + tally[1]) as u16];
        }
    }

    /// Calls `visit` with each mark.
    #[inline(always)]
    pub fn for_each(&self, mut visit: impl FnMut(Mark)) {
        self.tallies.into_iter().for_each(&mut visit);
        let (mut queue, mut length) = ([(0, Bitboard::EMPTY); 2 * PLANES], 0);
        for (plane, &squares) in self.planes.as_flattened().iter().enumerate() {
            queue[length] = (plane, squares);
            length += usize::from(squares.any());
        }
        // A square of each plane at a time, as the length of a loop for each could not be predicted.
        let mirror = self.mirror();
        while length > 0 {
            for index in 0..std::mem::take(&mut length) {
                let (plane, squares) = queue[index];
                visit(first_mark(corner(plane, mirror), squares));
                queue[length] = (plane, Bitboard(squares.0 & squares.0.wrapping_sub(1)));
                length += usize::from(squares.more_than_one());
            }
        }
    }

    /// What each side's mirroring does to the number of a square.
    #[inline(always)]
    fn mirror(&self) -> Mark {
        self.is_mirrored.map(|is_mirrored| 7 * u16::from(is_mirrored))
    }
}

/// The mark for a1 in a `plane`, counting White's planes and then Black's.
#[inline(always)]
fn corner(plane: usize, mirror: Mark) -> Mark {
    static CORNERS: [Mark; 2 * PLANES] = {
        let (mut corners, mut plane) = ([[0; 2]; 2 * PLANES], 0);
        while plane < PLANES {
            let (own, theirs) = (64 * plane as u16, 64 * (PLANES + plane) as u16 + 56);
            (corners[plane], corners[PLANES + plane]) = ([own, theirs], [theirs, own]);
            plane += 1;
        }
        corners
    };
    cast(cast::<_, u32>(CORNERS[plane]) ^ cast::<_, u32>(mirror))
}

/// The mark for the first of some `squares` in the plane with this `corner`.
#[inline(always)]
fn first_mark(corner: Mark, squares: Bitboard) -> Mark {
    cast(cast::<_, u32>(corner) ^ (squares.0.trailing_zeros() * 0x1_0001))
}

#[cfg(test)]
mod tests;
