//! The network's shape and arithmetic.
//!
//! A row for each feature sums into one hidden layer, which all plies share. Each ply has output
//! weights of its own, and the output is the logarithm of the leaves below a board, but for a
//! constant of that ply.

/// The compiler unrolls loops over fewer lanes than this, and then fails to vectorise them.
pub const WIDTH: usize = 32;
/// These hidden values pass through unchanged, for effects that simply add up.
pub const LINEAR: usize = 6;

#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub struct Row(pub [f32; WIDTH]);

const fn by_lane(linear: f32, curved: f32) -> Row {
    let (mut row, mut lane) = (Row([curved; WIDTH]), 0);
    while lane < LINEAR {
        row.0[lane] = linear;
        lane += 1;
    }
    row
}

/// A hidden value is multiplied by itself clamped to these: 0 below 0, then a square, then a line.
static FLOORS: Row = by_lane(1.0, 0.0);

impl Row {
    pub const ZERO: Self = Self([0.0; WIDTH]);

    #[inline(always)]
    pub fn add_scaled(&mut self, factor: f32, other: &Self) {
        for lane in 0..WIDTH {
            self.0[lane] += factor * other.0[lane];
        }
    }

    #[inline(always)]
    pub fn times(mut self, other: &Self) -> Self {
        for lane in 0..WIDTH {
            self.0[lane] *= other.0[lane];
        }
        self
    }

    #[inline(always)]
    pub fn activated(self) -> Self {
        self.gains().times(&self)
    }

    /// The derivatives of [`activated`](Self::activated).
    #[inline(always)]
    pub fn slopes(self) -> Self {
        let mut slopes = self.gains();
        for lane in 0..WIDTH {
            slopes.0[lane] *= if slopes.0[lane] < 1.0 { 2.0 } else { 1.0 };
        }
        slopes
    }

    /// Always in the same order, so that every instruction set gives the same digits.
    #[inline(always)]
    pub fn sum(mut self) -> f32 {
        let mut half = WIDTH / 2;
        while half > 0 {
            for lane in 0..half {
                self.0[lane] += self.0[lane + half];
            }
            half /= 2;
        }
        self.0[0]
    }

    #[inline(always)]
    fn gains(mut self) -> Self {
        // If the compiler saw that the lanes differ, it would not treat them as one vector.
        let floors = std::hint::black_box(&FLOORS);
        for lane in 0..WIDTH {
            let raised = if self.0[lane] > floors.0[lane] { self.0[lane] } else { floors.0[lane] };
            self.0[lane] = if raised < 1.0 { raised } else { 1.0 };
        }
        self
    }
}
