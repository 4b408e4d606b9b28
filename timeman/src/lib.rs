//! Clock policy for game-tree search, free of clocks and of chess.
