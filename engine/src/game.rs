use plyometer_movegen::{Key, Move, Position};

/// A position with the history that decides repetitions.
#[derive(Clone, Debug)]
pub struct Game {
    position: Position,
    /// The earlier positions since the last capture or pawn move, oldest first.
    earlier: Vec<Key>,
}

impl Game {
    /// A game that starts at `position`.
    pub fn new(position: Position) -> Self {
        Self { position, earlier: Vec::new() }
    }

    /// The current position.
    pub fn position(&self) -> &Position {
        &self.position
    }

    /// Plays a legal move.
    pub fn play(&mut self, mv: Move) {
        self.earlier.push(self.position.key());
        self.position.play(mv);
        if self.position.halfmove_clock() == 0 {
            self.earlier.clear();
        }
    }

    /// Whether a draw by threefold repetition or the fifty-move rule can be claimed.
    pub fn is_claimable_draw(&self) -> bool {
        self.is_threefold() || is_fifty_move_draw(&self.position)
    }

    pub(crate) fn is_threefold(&self) -> bool {
        self.earlier.iter().filter(|&&key| key == self.position.key()).count() >= 2
    }

    /// No repetition reaches back over a null move.
    pub(crate) fn make_null_move(&mut self) {
        self.position.make_null_move();
        self.earlier.clear();
    }

    pub(crate) fn earlier_keys(&self) -> &[Key] {
        &self.earlier
    }
}

/// Mate outranks the fifty-move rule.
#[inline(always)]
pub(crate) fn is_fifty_move_draw(position: &Position) -> bool {
    position.halfmove_clock() >= 100 && !is_checkmate(position)
}

#[inline(never)]
pub(crate) fn is_checkmate(position: &Position) -> bool {
    position.is_check() && position.legal_moves().is_empty()
}
