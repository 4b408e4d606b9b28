//! What the search is compiled for: play on one CPU path, or the study of its techniques.

use plyometer_movegen::cpu::{Cpu, Portable};

/// A part of the search that a study can switch off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Technique {
    /// Cutoffs. Without them the search is minimax.
    AlphaBeta,
    /// The TT's move comes first.
    HashMove,
    /// Captures come next, the most valuable victim first, and those that lose material last.
    CaptureOrder,
    /// Captures are played out beyond the last ply.
    Quiescence,
    /// Quiet moves towards the centre come first. Play leaves this to history.
    SquareOrder,
    /// The quiet move that last refuted a sibling comes first.
    Killers,
    /// Moves are ordered by their record of cutoffs.
    History,
    /// A position that stays good after passing is cut off.
    NullMove,
    /// Late moves and unknown nodes are searched less deeply.
    #[doc(alias("LMR", "IIR"))]
    Reductions,
    /// The TT's scores end searches.
    HashCutoffs,
    /// Aspiration windows at the root, and zero windows after the first move.
    NarrowWindows,
    /// Nodes far from the window are cut off on their evaluation.
    #[doc(alias("RFP", "razoring", "ProbCut"))]
    NodePruning,
    /// Moves with poor odds of beating alpha are skipped.
    #[doc(alias("LMP", "futility", "SEE"))]
    MovePruning,
    /// A move much better than all others is searched more deeply.
    SingularExtensions,
    /// The evaluation is corrected by its past errors.
    Correction,
    /// A tiny network says which quiet moves are likely to be best.
    Policy,
}

/// A set of techniques.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Techniques(u32);

impl Techniques {
    /// The search that plays games.
    pub const PLAY: Self = Self(u32::MAX).without(Technique::SquareOrder);

    /// The set with one more.
    #[must_use]
    pub const fn with(self, technique: Technique) -> Self {
        Self(self.0 | 1 << technique as u32)
    }

    /// The set with one fewer.
    #[must_use]
    pub const fn without(self, technique: Technique) -> Self {
        Self(self.0 & !(1 << technique as u32))
    }

    /// Whether the set has `technique`.
    #[inline(always)]
    pub const fn contains(self, technique: Technique) -> bool {
        self.0 >> technique as u32 & 1 != 0
    }
}

/// In play every question here has a constant answer, so asking costs nothing.
pub trait Mode: Copy + Send {
    const COUNTS_CUTOFFS: bool;

    fn cpu(self) -> impl Cpu;

    fn uses(self, technique: Technique) -> bool;
}

impl<C: Cpu> Mode for C {
    const COUNTS_CUTOFFS: bool = false;

    #[inline(always)]
    fn cpu(self) -> impl Cpu {
        self
    }

    #[inline(always)]
    fn uses(self, technique: Technique) -> bool {
        Techniques::PLAY.contains(technique)
    }
}

impl Mode for Techniques {
    const COUNTS_CUTOFFS: bool = true;

    fn cpu(self) -> impl Cpu {
        Portable
    }

    fn uses(self, technique: Technique) -> bool {
        self.contains(technique)
    }
}
