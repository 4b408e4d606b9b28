//! Former names.

#![allow(deprecated)]

use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::sync::atomic::AtomicBool;

use crate::solve::{Attempt, Suite};
use crate::{EngineConfig, Game, Pairing, PlayError, Timeouts, Tournament, Update};

/// Now [`EngineConfig`].
#[deprecated(note = "renamed to `EngineConfig`")]
pub type Entrant = EngineConfig;

/// Now [`Pairing`].
#[deprecated(note = "renamed to `Pairing`")]
pub type Fixture = Pairing;

/// Now [`Timeouts`].
#[deprecated(note = "renamed to `Timeouts`")]
pub type Patience = Timeouts;

/// The kinds of [`Update`] that there once were.
#[deprecated(note = "use `Update`")]
pub enum Event<T> {
    /// A game or a problem is done.
    Finished(T),
    /// An engine's options could not all be set.
    Warning(String),
}

fn events<T, B>(
    mut listen: impl FnMut(Event<T>) -> ControlFlow<B>,
) -> impl FnMut(Update<T>) -> ControlFlow<B> {
    move |update| match update {
        Update::Finished(done) => listen(Event::Finished(done)),
        Update::Warning(warning) => listen(Event::Warning(warning)),
        Update::Started(_) | Update::Note(_) => ControlFlow::Continue(()),
    }
}

impl Suite {
    /// Now [`run`](Self::run).
    #[deprecated(note = "use `run`")]
    pub fn solve<B>(
        &self,
        engine: &EngineConfig,
        indices: impl Iterator<Item = usize> + Send,
        concurrency: NonZeroUsize,
        stop: &AtomicBool,
        listen: impl FnMut(Event<Attempt>) -> ControlFlow<B>,
    ) -> Result<Option<B>, PlayError> {
        self.run(engine, indices, concurrency, stop, events(listen))
    }
}

impl Tournament {
    /// Now [`run`](Self::run).
    #[deprecated(note = "use `run`")]
    pub fn play<B>(
        &self,
        games: impl Iterator<Item = u64> + Send,
        stop: &AtomicBool,
        listen: impl FnMut(Event<Game>) -> ControlFlow<B>,
    ) -> Result<Option<B>, PlayError> {
        self.run(games, stop, events(listen))
    }

    /// Now [`pairing`](Self::pairing).
    #[deprecated(note = "renamed to `pairing`")]
    pub fn fixture(&self, index: u64) -> Pairing {
        self.pairing(index)
    }
}
