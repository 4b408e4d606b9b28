//! What the search has learned about which moves tend to cause cutoffs.

use bytemuck::Zeroable;
use plyometer_movegen::cpu::{Cpu, prefetch};
use plyometer_movegen::{Bitboard, Board, Color, Move, Piece, Position, Role, Square, attacks};

use crate::depth::Depth;
use crate::tunables as tuned;

const LIMIT: i32 = 16_384;
const PAWN_STRUCTURES: usize = 256;
const PIECE_SQUARES: usize = 12 * 64;

/// A piece arriving on a square, or nothing: the index of the continuation tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PieceTo(u16);

impl PieceTo {
    /// Stands for a null move, and for the plies before the root.
    pub const NONE: Self = Self(PIECE_SQUARES as u16);

    #[inline(always)]
    pub fn new(piece: Piece, square: Square) -> Self {
        Self((piece.index() * 64 + square.index()) as u16)
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        self.0.into()
    }

    #[inline(always)]
    pub fn is_on(self, square: Square) -> bool {
        self != Self::NONE && Square::from_index(self.0.into()) == square
    }
}

/// What quiet moves are ordered by, besides themselves.
pub struct QuietContext {
    /// The squares that the opponent attacks.
    pub threats: Bitboard,
    /// A number that positions with the same pawns share.
    pub pawns: u8,
    /// By role, the squares from which a piece would give check.
    pub checks: [Bitboard; 6],
    /// The moves one, two and four plies ago.
    pub earlier: [PieceTo; 3],
}

impl QuietContext {
    /// For a node that searches no quiet move.
    pub const BLANK: Self = Self {
        threats: Bitboard::EMPTY,
        pawns: 0,
        checks: [Bitboard::EMPTY; 6],
        earlier: [PieceTo::NONE; 3],
    };

    #[inline(always)]
    pub fn new(cpu: impl Cpu, board: &Board, pawns: u8, earlier: [PieceTo; 3]) -> Self {
        let (them, occupied) = (!board.turn(), board.occupied());
        let (king, theirs) = (board.king(them), board.side(them));
        let mut threats =
            attacks::pawns(them, board.pieces(them, Role::Pawn)) | attacks::king(king);
        for knight in board.pieces(them, Role::Knight) {
            threats |= attacks::knight(knight);
        }
        for slider in theirs & board.diagonal_sliders() {
            threats |= cpu.bishop_attacks(slider, occupied);
        }
        for slider in theirs & board.straight_sliders() {
            threats |= cpu.rook_attacks(slider, occupied);
        }
        let (diagonal, straight) =
            (cpu.bishop_attacks(king, occupied), cpu.rook_attacks(king, occupied));
        let (pawn, knight, none) =
            (attacks::pawn(them, king), attacks::knight(king), Bitboard::EMPTY);
        Self {
            threats,
            pawns,
            checks: [pawn, knight, diagonal, straight, diagonal | straight, none],
            earlier,
        }
    }

    #[inline(always)]
    pub fn key(&self, position: &Position, mv: Move) -> QuietKey {
        let situation = 4 * position.turn() as u8 + exposure(self.threats, mv);
        QuietKey {
            mv,
            piece: position.mover(mv),
            situation,
            pawns: self.pawns,
            earlier: self.earlier,
        }
    }

    /// Whether the opponent attacks either of the move's squares.
    #[inline(always)]
    pub fn exposes(&self, mv: Move) -> bool {
        exposure(self.threats, mv) != 0
    }

    /// Whether `mv` gives direct check.
    #[inline(always)]
    pub fn checks(&self, position: &Position, mv: Move) -> bool {
        self.checks[position.mover(mv).role().index()].contains(mv.to())
    }
}

/// Where a quiet move's history is kept.
#[derive(Clone, Copy)]
pub struct QuietKey {
    mv: Move,
    piece: Piece,
    situation: u8,
    pawns: u8,
    earlier: [PieceTo; 3],
}

/// Counters by piece and destination. Each piece's fill two cache lines.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Arrivals([[i16; 64]; 12]);

#[allow(unsafe_code)]
// SAFETY: it holds only integers.
unsafe impl Zeroable for Arrivals {}

/// One node's view of the [`History`].
#[derive(Clone, Copy)]
pub struct QuietOrder<'a> {
    threats: Bitboard,
    alone: &'a [[[i16; 64]; 64]; 4],
    arrivals: [&'a Arrivals; 4],
}

impl QuietOrder<'_> {
    /// What orders a move, beside the policy. The pawns' history is too vague to prune by.
    #[inline(always)]
    pub fn of(self, position: &Position, mv: Move) -> i32 {
        let (from, to, piece) = (mv.from().index(), mv.to().index(), position.mover(mv).index());
        let after = |index: usize| i32::from(self.arrivals[index].0[piece][to]);
        let others = after(0) * tuned::order_last_64ths()
            + after(1) * tuned::order_second_64ths()
            + after(2) * tuned::order_fourth_64ths()
            + after(3) * tuned::order_pawns_64ths();
        i32::from(self.alone[usize::from(exposure(self.threats, mv))][from][to]) + (others >> 6)
    }
}

/// Whether a move's origin and destination are attacked, as two bits.
#[inline(always)]
fn exposure(threats: Bitboard, mv: Move) -> u8 {
    2 * u8::from(threats.contains(mv.from())) + u8::from(threats.contains(mv.to()))
}

pub struct History {
    /// By colour, whether origin and destination are attacked, origin and destination.
    quiet: Box<[[[i16; 64]; 64]; 8]>,
    /// By an earlier arrival, then piece and destination.
    continuation: Box<[Arrivals; PIECE_SQUARES + 1]>,
    /// By pawn structure, piece and destination.
    pawn: Box<[Arrivals; PAWN_STRUCTURES]>,
    /// By victim, piece and destination.
    noisy: Box<[[[i16; 64]; 12]; 6]>,
}

impl History {
    /// Gives nothing if there is no memory for it.
    pub fn new() -> Option<Self> {
        Some(Self {
            quiet: bytemuck::try_zeroed_box().ok()?,
            continuation: bytemuck::try_zeroed_box().ok()?,
            pawn: bytemuck::try_zeroed_box().ok()?,
            noisy: bytemuck::try_zeroed_box().ok()?,
        })
    }

    pub fn clear(&mut self) {
        let Self { quiet, continuation, pawn, noisy } = self;
        bytemuck::write_zeroes(&mut **quiet);
        bytemuck::write_zeroes(&mut **continuation);
        bytemuck::write_zeroes(&mut **pawn);
        bytemuck::write_zeroes(&mut **noisy);
    }

    /// The counters that the `mover`'s quiet moves will be ordered by, which it starts to load.
    #[inline(always)]
    pub fn order(&self, context: &QuietContext, mover: Color) -> QuietOrder<'_> {
        let [last, second, fourth] = context.earlier.map(|at| &self.continuation[at.index()]);
        let arrivals = [last, second, fourth, &self.pawn[usize::from(context.pawns)]];
        for table in arrivals {
            for role in Role::ALL {
                let counters = &table.0[2 * role.index() + mover.index()];
                prefetch(&counters[0]);
                prefetch(&counters[32]);
            }
        }
        let alone = &self.quiet.as_chunks().0[mover.index()];
        QuietOrder { threats: context.threats, alone, arrivals }
    }

    /// What a quiet move is reduced and pruned by.
    #[inline(always)]
    pub fn quiet(&self, key: QuietKey) -> i32 {
        let (from, to) = (key.mv.from().index(), key.mv.to().index());
        let [last, second, fourth] = key.earlier;
        i32::from(self.quiet[usize::from(key.situation)][from][to])
            + self.after(last, key)
            + self.after(second, key)
            + self.after(fourth, key) / 2
    }

    #[inline(always)]
    fn after(&self, earlier: PieceTo, key: QuietKey) -> i32 {
        self.continuation[earlier.index()].0[key.piece.index()][key.mv.to().index()].into()
    }

    #[inline(always)]
    pub fn reward_quiet(&mut self, key: QuietKey, bonus: i32) {
        self.reward_quiet_alone(key, bonus);
        self.reward_continuations(key, bonus);
        let by_piece = &mut self.pawn[usize::from(key.pawns)].0;
        apply_gravity(&mut by_piece[key.piece.index()][key.mv.to().index()], bonus);
    }

    /// Rewards the move only as an answer to the moves before it.
    #[inline(always)]
    pub fn reward_continuations(&mut self, key: QuietKey, bonus: i32) {
        for earlier in key.earlier {
            if earlier != PieceTo::NONE {
                apply_gravity(
                    &mut self.continuation[usize::from(earlier.0)].0[key.piece.index()]
                        [key.mv.to().index()],
                    bonus,
                );
            }
        }
    }

    /// Rewards the move regardless of what came before it.
    #[inline(always)]
    pub fn reward_quiet_alone(&mut self, key: QuietKey, bonus: i32) {
        apply_gravity(
            &mut self.quiet[usize::from(key.situation)][key.mv.from().index()][key.mv.to().index()],
            bonus,
        );
    }

    #[inline(always)]
    pub fn noisy(&self, position: &Position, mv: Move) -> i32 {
        self.noisy[victim_index(position, mv)][position.mover(mv).index()][mv.to().index()].into()
    }

    #[inline(always)]
    pub fn reward_noisy(&mut self, position: &Position, mv: Move, bonus: i32) {
        let by_piece = &mut self.noisy[victim_index(position, mv)];
        apply_gravity(&mut by_piece[position.mover(mv).index()][mv.to().index()], bonus);
    }
}

/// What a cutoff at `depth` is worth.
#[inline(always)]
pub fn bonus(depth: Depth) -> i32 {
    (tuned::history_bonus_slope() * depth.plies() - tuned::history_bonus_offset())
        .min(tuned::history_bonus_limit())
}

/// Adds `bonus`, less a pull towards zero that keeps the counter within its limit.
#[inline(always)]
pub fn apply_gravity(counter: &mut i16, bonus: i32) {
    let (value, bonus) = (i32::from(*counter), bonus.clamp(-LIMIT / 4, LIMIT / 4));
    *counter = (value + bonus - value * bonus.abs() / LIMIT) as i16;
}

/// Kings are never captured, so their row serves promotions that capture nothing.
#[inline(always)]
fn victim_index(position: &Position, mv: Move) -> usize {
    position.victim(mv).unwrap_or(Role::King).index()
}
