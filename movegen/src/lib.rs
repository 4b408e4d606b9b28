//! A legal bitboard move generator for chess and Chess960.
//!
//! A [`Board`] is the 64 bytes that decide which moves are legal, which is all that perft needs.
//! A [`Position`] adds what a search needs: a hash key, move counters and cached pins.
//! Both are copied, never unmade.
//!
//! ```
//! use plyometer_movegen::{Position, Variant};
//!
//! let start = Position::start();
//! assert_eq!(start.legal_moves().len(), 20);
//!
//! let next = start.after(start.board().parse_move("e2e4")?);
//! assert_eq!(
//!     next.fen(Variant::Standard),
//!     "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq - 0 1"
//! );
//! # Ok::<(), plyometer_movegen::MoveError>(())
//! ```
//!
//! Hot code is generic over a [`cpu::Cpu`], which picks the machine's best instructions at run time.

pub mod attacks;
mod bitboard;
mod board;
mod castling;
mod check_info;
mod compat;
pub mod cpu;
mod epd;
mod fen;
mod generate;
mod legality;
mod moves;
mod notation;
mod piece;
mod position;
mod square;
mod table_memory;
mod zobrist;

pub use bitboard::{Bitboard, Squares};
pub use board::{Board, Mover, PackedBoard};
pub use castling::Castle;
pub use check_info::CheckInfo;
#[allow(deprecated)]
pub use compat::{Changes, KingSafety, Selection};
pub use epd::{Epd, EpdError};
pub use fen::FenError;
pub use generate::{GenType, MAX_MOVES, MoveList, MoveSets};
pub use moves::{Move, MoveKind};
pub use notation::{MoveError, Variant};
pub use piece::{Black, Color, Piece, Role, Side, White};
pub use plyometer_files::epd::Operation;
pub use position::{DirtyPieces, Position};
pub use square::{File, Rank, Square};
pub use table_memory::{OutOfMemory, TableMemory};
pub use zobrist::Key;
