//! Move generation for several boards at once, one in each lane of a vector.
//!
//! The kernels are plain code for one board, without a branch or a table: pieces move a direction
//! at a time, all together. A loop over a [`Block`] of boards is then vectorised by the compiler,
//! for whatever instructions the machine has.

mod children;
mod direction;
mod legal;
mod men;
mod pile;

pub(super) use children::{Children, Outcome, Selection};
pub(super) use direction::{Direction, king_steps, knight_jumps};
pub(super) use legal::{Castling, Legal, size};
pub(super) use men::{Block, Men, Sheaf};
pub(super) use pile::Pile;
use plyometer_movegen::cpu::{Cpu, Path, Vectors};
use plyometer_movegen::with_cpu;

/// The boards of a [`Block`]: one AVX-512 vector, or two of AVX2.
pub(super) const LANES: usize = 8;

/// Runs a `kernel`, which must be inlined, with the widest vectors of `path`.
#[inline(always)]
pub(super) fn with_vectors(path: Path, kernel: impl FnOnce(Vectors)) {
    with_cpu!(path, cpu => cpu.run_wide(kernel));
}

/// Expands its body for each value, so that the value is a constant there. A loop that the
/// compiler chose not to unroll would stop it from vectorising the kernel.
macro_rules! unroll {
    ($name:ident in [$($value:expr),*] $body:block) => {$({ let $name = $value; $body })*};
    ($name:ident in lines $body:block) => { unroll!($name at [0, 1, 2, 3, 4, 5, 6, 7] $body) };
    ($name:ident in jumps $body:block) => { unroll!($name at [8, 9, 10, 11, 12, 13, 14, 15] $body) };
    ($name:ident in all $body:block) => {
        unroll!($name in lines $body);
        unroll!($name in jumps $body);
    };
    ($name:ident at [$($index:literal),*] $body:block) => {
        unroll!($name in [$(Direction::from_index($index)),*] $body)
    };
}
pub(super) use unroll;
