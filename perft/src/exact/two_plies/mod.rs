//! Counts two plies while playing few of the moves.
//!
//! The opponent's replies are counted once, as if we had passed. Most of our moves change that
//! number by an amount that depends on their two squares separately, so whole sets of moves are
//! summed at once ([`replies`]). Only the moves that may bear on the opponent's king are played
//! ([`hazards`]). Throughout, "us" is the side to move and "them" the side that replies.

mod hazards;
mod replies;

use plyometer_movegen::cpu::{Cpu, Path};
use plyometer_movegen::{
    Bitboard, Black, Board, Color, GenType, Move, MoveKind, MoveList, MoveSets, Mover, Role, Side,
    Square, White, attacks, with_cpu,
};

use hazards::Hazards;
use replies::Replies;

/// The leaves two plies below `board`, several times faster than by playing every move.
///
/// ```
/// use plyometer_movegen::{Board, cpu::Path};
///
/// assert_eq!(plyometer_perft::exact::count_two_plies(Path::best(), &Board::start()), 400);
/// ```
pub fn count_two_plies(path: Path, board: &Board) -> u32 {
    with_cpu!(path, cpu => match board.turn() {
        Color::White => cpu.run(#[inline(always)] || count_as::<White>(cpu, board)),
        Color::Black => cpu.run(#[inline(always)] || count_as::<Black>(cpu, board)),
    })
}

#[inline(always)]
fn count_as<S: Side>(cpu: impl Cpu, board: &Board) -> u32 {
    let our_check_info = board.check_info(S::COLOR);
    let their_check_info = board.check_info(!S::COLOR);
    let mut shadows = [0; 64];
    // In check, one of these replies takes our king. Every evasion corrects the count for that.
    let replies = Replies::after_pass::<S>(cpu, board, &their_check_info, &mut shadows);
    let hazards = Hazards::of(cpu, board, S::COLOR, &their_check_info);

    let (mut captures, mut to_play) = (MoveList::new(), MoveList::new());
    let mut sorter = Sorter {
        us: S::COLOR,
        board,
        replies: &replies,
        hazards: &hazards,
        leaves: 0,
        captures: &mut captures,
        to_play: &mut to_play,
    };
    board.generate::<S>(cpu, &our_check_info, GenType::All, &mut sorter);

    let mut leaves = sorter.leaves;
    for capture in &captures {
        leaves += replies.after_capture(cpu, board, S::COLOR, capture.from(), capture.to());
    }
    for &mv in &to_play {
        leaves += board.after(mv).count_moves_as::<S::Other>(cpu) as i32;
    }
    leaves as u32
}

/// Sums the replies to our plain quiet moves, and sets the other moves aside.
struct Sorter<'a> {
    us: Color,
    board: &'a Board,
    replies: &'a Replies<'a>,
    hazards: &'a Hazards,
    leaves: i32,
    captures: &'a mut MoveList,
    to_play: &'a mut MoveList,
}

impl MoveSets for Sorter<'_> {
    #[inline(always)]
    fn piece_moves(&mut self, mover: Mover, from: Square, targets: Bitboard) {
        let Self { replies, hazards, .. } = *self;
        let outposts = hazards.outposts(self.board, mover, from);
        let is_involved = (outposts | hazards.departures).contains(from);
        let harmless = (targets & !outposts & !hazards.arrivals).only_if(!is_involved);
        let captures = harmless & self.board.side(!self.us);
        let quiet = harmless & !captures & !replies.entangled_with(mover, from);

        self.leaves += quiet.count() as i32 * replies.without(from) + replies.effect_of(quiet);
        for to in captures {
            self.captures.push(Move::new(from, to, MoveKind::Normal));
        }
        for to in targets & !quiet & !captures {
            self.to_play.push(Move::new(from, to, MoveKind::Normal));
        }
    }

    #[inline(always)]
    fn pawn_moves(&mut self, kind: MoveKind, step: i8, targets: Bitboard) {
        let Self { us, replies, hazards, .. } = *self;
        let involved = hazards.pawn_outposts | hazards.departures;
        let mut harmless =
            targets & !involved.shift(step) & !hazards.pawn_outposts & !hazards.arrivals;
        if kind.promotion().is_some() {
            harmless = Bitboard::EMPTY;
        } else if step % 8 != 0 {
            for to in harmless {
                self.captures.push(Move::new(to.offset(-step), to, kind));
            }
        } else {
            harmless &= !replies.entangled_pushes(step);
            if kind == MoveKind::DoublePush {
                let en_passant = attacks::pawns(!us, self.board.pieces(!us, Role::Pawn));
                harmless &= !en_passant.shift(us.forward());
            }
            self.leaves += harmless.count() as i32 * replies.count() + replies.effect_of(harmless)
                - replies.effect_of(harmless.shift(-step));
        }
        for to in targets & !harmless {
            self.to_play.push(Move::new(to.offset(-step), to, kind));
        }
    }

    #[inline(always)]
    fn special_move(&mut self, _: Mover, mv: Move) {
        self.to_play.push(mv);
    }
}
