use plyometer_movegen::Board;
use plyometer_movegen::cpu::Portable;

/// The distinct boards some plies below a root, each with the number of paths that reach it.
///
/// ```
/// use plyometer_movegen::Board;
/// use plyometer_perft::Frontier;
///
/// let frontier = Frontier::expand(&Board::start(), 3, 100_000);
/// assert_eq!(frontier.boards().len(), 5362);
/// assert_eq!(frontier.boards().iter().map(|(_, paths)| paths).sum::<u64>(), 8902);
/// ```
#[derive(Clone, Debug)]
pub struct Frontier {
    plies: u32,
    boards: Vec<(Board, u64)>,
}

impl Frontier {
    /// Goes down `plies` plies, or fewer where the next ply would have more than `limit` boards
    /// before merging, or more than 2⁶⁴ paths.
    pub fn expand(root: &Board, plies: u32, limit: usize) -> Self {
        let mut frontier = Self::at(*root);
        while frontier.plies < plies && frontier.next_length(limit).is_some() {
            frontier.deepen();
        }
        frontier
    }

    pub(crate) fn at(root: Board) -> Self {
        Self { plies: 0, boards: vec![(root, 1)] }
    }

    /// How far below the root the boards are.
    pub fn plies(&self) -> u32 {
        self.plies
    }

    /// The boards in ascending order, with their numbers of paths.
    pub fn boards(&self) -> &[(Board, u64)] {
        &self.boards
    }

    /// The boards of the next ply before merging, unless they exceed `limit` or have 2⁶⁴ paths.
    pub(crate) fn next_length(&self, limit: usize) -> Option<usize> {
        let (mut length, mut all_paths) = (0, 0u64);
        for (board, paths) in &self.boards {
            let moves = board.count_moves(Portable);
            length += moves as usize;
            all_paths = all_paths.checked_add(paths.checked_mul(moves.into())?)?;
            if length > limit {
                return None;
            }
        }
        Some(length)
    }

    /// Goes down a ply, which [`next_length`](Self::next_length) must have allowed.
    pub(crate) fn deepen(&mut self) {
        let mut boards = Vec::new();
        for (board, paths) in &self.boards {
            boards.extend(board.legal_moves().iter().map(|&mv| (board.after(mv), *paths)));
        }
        boards.sort_unstable();
        boards.dedup_by(|(board, paths), (kept, kept_paths)| {
            let is_repeat = board == kept;
            if is_repeat {
                *kept_paths += *paths;
            }
            is_repeat
        });
        boards.shrink_to_fit();
        *self = Self { plies: self.plies + 1, boards };
    }
}
