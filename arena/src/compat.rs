//! Former names.

use crate::{EngineConfig, Pairing, Timeouts, Tournament};

/// Now [`EngineConfig`].
#[deprecated(note = "renamed to `EngineConfig`")]
pub type Entrant = EngineConfig;

/// Now [`Pairing`].
#[deprecated(note = "renamed to `Pairing`")]
pub type Fixture = Pairing;

/// Now [`Timeouts`].
#[deprecated(note = "renamed to `Timeouts`")]
pub type Patience = Timeouts;

impl Tournament {
    /// Now [`pairing`](Self::pairing).
    #[deprecated(note = "renamed to `pairing`")]
    pub fn fixture(&self, index: u64) -> Pairing {
        self.pairing(index)
    }
}
