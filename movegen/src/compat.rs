//! The names of earlier releases.
#![allow(missing_docs)]

use crate::{Board, Position};

impl Position {
    #[deprecated = "renamed to `make_null_move`"]
    pub fn pass(&mut self) {
        self.make_null_move();
    }
}

impl Board {
    #[deprecated = "renamed to `after_null_move`"]
    #[must_use]
    pub fn after_pass(&self) -> Self {
        self.after_null_move()
    }
}
