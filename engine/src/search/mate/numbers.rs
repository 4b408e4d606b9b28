//! Proof and disproof numbers.

/// Guesses at the work needed to show that the attacker mates in time, and that it does not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Numbers {
    pub proof: u32,
    pub disproof: u32,
    /// Once proved, the attacker's moves that suffice.
    pub moves: u8,
}

impl Numbers {
    pub const INFINITE: u32 = (1 << 24) - 1;
    pub const DISPROVED: Self = Self { proof: Self::INFINITE, disproof: 0, moves: 0 };
    /// Thresholds that only an answer reaches.
    pub const UNLIMITED: Self = Self { proof: Self::INFINITE, disproof: Self::INFINITE, moves: 0 };

    #[inline(always)]
    pub fn guess(proof: u32, disproof: u32) -> Self {
        let open = |number: u32| number.clamp(1, Self::INFINITE - 1);
        Self { proof: open(proof), disproof: open(disproof), moves: 0 }
    }

    #[inline(always)]
    pub fn proved(moves: u8) -> Self {
        Self { proof: 0, disproof: Self::INFINITE, moves }
    }

    #[inline(always)]
    pub fn is_proved(self) -> bool {
        self.proof == 0
    }

    #[inline(always)]
    pub fn is_solved(self) -> bool {
        self.proof == 0 || self.disproof == 0
    }

    /// The number that the side to move wants at zero, then the other. Applied twice, it gives
    /// the numbers back.
    #[inline(always)]
    pub fn seen_by(self, attacker: bool) -> Self {
        if attacker { self } else { Self { proof: self.disproof, disproof: self.proof, ..self } }
    }
}
