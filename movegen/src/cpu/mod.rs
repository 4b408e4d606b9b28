//! Chooses the machine's best instructions at run time, once for a whole task.
//!
//! Write hot code generically over a [`Cpu`], and enter it with [`with_cpu!`](crate::with_cpu).
//! Only code that is inlined into a [`Cpu::run`] is compiled with that path's instructions, so
//! mark hot helpers and closures `#[inline(always)]`, and give each function that is to stay a
//! function (a recursive one, say) a `run` of its own.
//!
//! ```
//! use plyometer_movegen::cpu::{Cpu, Path};
//! use plyometer_movegen::{Board, GenType, with_cpu};
//!
//! fn perft(cpu: impl Cpu, board: &Board, depth: u32) -> u64 {
//!     cpu.run(#[inline(always)] || {
//!         if depth == 1 {
//!             return board.count_moves(cpu).into();
//!         }
//!         let mut leaves = 0;
//!         board.for_each_move(cpu, GenType::All, |mv| {
//!             leaves += perft(cpu, &board.after(mv), depth - 1);
//!         });
//!         leaves
//!     })
//! }
//!
//! assert_eq!(with_cpu!(Path::best(), cpu => perft(cpu, &Board::start(), 3)), 8902);
//! ```

#[cfg(target_arch = "aarch64")]
mod arm;
mod sliders;
#[cfg(target_arch = "x86_64")]
mod x86;

#[cfg(target_arch = "x86_64")]
pub use x86::{Avx2, Pext};

use crate::{Bitboard, Square};

mod sealed {
    pub trait Sealed {}
}

/// Proof that this machine has a set of instructions, and the way to use them.
pub trait Cpu: sealed::Sealed + Copy + Send + Sync + 'static {
    /// Calls `work` from a function that is compiled with this path's instructions.
    fn run<R>(self, work: impl FnOnce() -> R) -> R;

    /// Like [`run`](Self::run), for arithmetic on long rows: it may use wider vectors, and tells
    /// `work` which.
    fn run_wide<R>(self, work: impl FnOnce(Vectors) -> R) -> R;

    /// The squares that a bishop on `square` attacks.
    #[inline(always)]
    fn bishop_attacks(self, square: Square, occupied: Bitboard) -> Bitboard {
        sliders::diagonal(square).by_magic(occupied)
    }

    /// The squares that a rook on `square` attacks.
    #[inline(always)]
    fn rook_attacks(self, square: Square, occupied: Bitboard) -> Bitboard {
        sliders::straight(square).by_magic(occupied)
    }

    crate::compat::cpu_methods!();
}

/// Proof of the vector instructions that this machine has.
#[derive(Clone, Copy, Debug)]
pub struct Vectors {
    avx2: bool,
    avx512: bool,
}

impl Vectors {
    /// Whether AVX2 may be used.
    #[inline(always)]
    pub fn has_avx2(self) -> bool {
        self.avx2
    }

    /// Whether AVX-512 F and BW may be used.
    #[inline(always)]
    pub fn has_avx512(self) -> bool {
        self.avx512
    }
}

/// The path that runs anywhere.
#[derive(Clone, Copy, Debug)]
pub struct Portable;

impl sealed::Sealed for Portable {}

impl Cpu for Portable {
    #[inline]
    fn run<R>(self, work: impl FnOnce() -> R) -> R {
        work()
    }

    #[inline]
    fn run_wide<R>(self, work: impl FnOnce(Vectors) -> R) -> R {
        work(Vectors { avx2: false, avx512: false })
    }
}

/// A [`Cpu`] chosen at run time. All paths give the same results.
#[derive(Clone, Copy, Debug)]
pub enum Path {
    /// Magic multiplication and no special instructions.
    Portable(Portable),
    /// Magic multiplication with POPCNT, BMI and AVX2.
    #[cfg(target_arch = "x86_64")]
    Avx2(Avx2),
    /// PEXT with POPCNT, BMI and AVX2, and AVX-512 for long rows where the machine has it.
    #[cfg(target_arch = "x86_64")]
    Pext(Pext),
}

impl Path {
    /// The fastest path on this machine.
    pub fn best() -> Self {
        #[cfg(target_arch = "x86_64")]
        if let Some(avx2) = Avx2::detect() {
            return if x86::pext_is_fast() { Self::Pext(avx2.into()) } else { Self::Avx2(avx2) };
        }
        Self::Portable(Portable)
    }

    /// Every path that this machine can run, however slowly.
    pub fn available() -> Vec<Self> {
        #[cfg(target_arch = "x86_64")]
        if let Some(avx2) = Avx2::detect() {
            return vec![Self::Portable(Portable), Self::Avx2(avx2), Self::Pext(avx2.into())];
        }
        vec![Self::Portable(Portable)]
    }

    /// `portable`, `avx2` or `pext`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Portable(_) => "portable",
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(_) => "avx2",
            #[cfg(target_arch = "x86_64")]
            Self::Pext(_) => "pext",
        }
    }
}

/// Evaluates an expression with a name bound to the [`Cpu`](crate::cpu::Cpu) of a
/// [`Path`](crate::cpu::Path): `with_cpu!(path, cpu => work(cpu))`.
#[macro_export]
macro_rules! with_cpu {
    ($path:expr, $cpu:ident => $body:expr) => {
        match $path {
            $crate::cpu::Path::Portable($cpu) => $body,
            #[cfg(target_arch = "x86_64")]
            $crate::cpu::Path::Avx2($cpu) => $body,
            #[cfg(target_arch = "x86_64")]
            $crate::cpu::Path::Pext($cpu) => $body,
        }
    };
}

/// Starts loading `value` into the cache, on x86-64 and 64-bit Arm.
#[inline(always)]
pub fn prefetch<T>(value: &T) {
    #[cfg(target_arch = "x86_64")]
    x86::prefetch(value);
    #[cfg(target_arch = "aarch64")]
    arm::prefetch(value);
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    let _ = value;
}
