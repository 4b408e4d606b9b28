//! Syzygy endgame tables, read through shakmaty.

use std::env;
use std::num::NonZeroU32;

use plyometer_movegen::{Color, Move, Position, Role};
use shakmaty::{ByColor, ByRole, CastlingMode, Chess, FromSetup, Setup};
use shakmaty_syzygy::{Tablebase, Wdl};

use crate::depth::Ply;
use crate::game::{Game, is_checkmate};
use crate::score::Score;

/// Stored distances may be one ply short, so a win is sure only within this many.
const SURE_PLIES: u32 = 99;

/// A set of Syzygy tables.
pub struct Tablebases(Tablebase<Chess>);

/// What a root move leads to, from worst to best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum TbRank {
    Loss,
    /// Lost but for the fifty-move rule, or nearly so. More plies are better.
    SlowLoss(u32),
    Draw,
    /// Won but for the fifty-move rule, with this negated distance.
    SlowWin(i32),
    /// Won, with this negated distance, when only the quickest way is sure to get there.
    UrgentWin(i32),
    Win,
}

impl TbRank {
    pub fn score(self) -> Score {
        match self {
            Self::Loss => -Score::tablebase_win_at(Ply::ROOT),
            Self::UrgentWin(_) | Self::Win => Score::tablebase_win_at(Ply::ROOT),
            _ => Score::DRAW,
        }
    }
}

impl Tablebases {
    /// Opens the tables in `folders`, which are separated as in `PATH`. Returns them with a notice
    /// for each folder.
    pub fn open(folders: &str) -> (Self, Vec<String>) {
        let mut tables = Tablebase::new();
        let notices = env::split_paths(folders).map(|folder| match tables.add_directory(&folder) {
            Ok(files) => format!("found {files} tablebase files in {}", folder.display()),
            Err(error) => format!("no tablebases in {}: {error}", folder.display()),
        });
        let notices = notices.collect();
        (Self(tables), notices)
    }

    #[inline(always)]
    fn may_hold(&self, position: &Position) -> bool {
        let board = position.board();
        board.occupied().count() as usize <= self.0.max_pieces()
            && board.castling_rooks().is_empty()
    }

    /// The result of a position just after a capture or pawn move, where the clock cannot blur it.
    #[inline(always)]
    pub(super) fn probe(&self, position: &Position, ply: Ply) -> Option<Score> {
        if position.halfmove_clock() != 0 || !self.may_hold(position) {
            return None;
        }
        Some(match self.result(position)? {
            Wdl::Win => Score::tablebase_win_at(ply),
            Wdl::Loss => -Score::tablebase_win_at(ply),
            _ => Score::DRAW,
        })
    }

    #[inline(never)]
    fn result(&self, position: &Position) -> Option<Wdl> {
        self.0.probe_wdl_after_zeroing(&convert(position)?).ok()
    }

    /// Whether any table was found.
    pub(crate) fn is_empty(&self) -> bool {
        self.0.max_pieces() == 0
    }

    /// What each of `moves` leads to, by distance tables or failing that by result tables alone.
    pub(super) fn rank_root(&self, game: &Game, moves: &[Move]) -> Option<Vec<TbRank>> {
        if !self.may_hold(game.position()) {
            return None;
        }
        let by_result = |&mv: &Move| {
            Some(match self.result(&game.position().after(mv))? {
                Wdl::Loss => TbRank::Win,
                Wdl::Win => TbRank::Loss,
                _ => TbRank::Draw,
            })
        };
        let by_distance: Option<_> = moves.iter().map(|&mv| self.tb_rank(game, mv)).collect();
        by_distance.or_else(|| moves.iter().map(by_result).collect())
    }

    fn tb_rank(&self, game: &Game, mv: Move) -> Option<TbRank> {
        let mut after = game.clone();
        after.play(mv);
        let child = after.position();
        if is_checkmate(child) {
            return Some(TbRank::Win);
        }
        // The opponent's plies to the next capture or pawn move: negative if they are losing.
        let theirs = self.0.probe_dtz(&convert(child)?).ok()?.ignore_rounding().0;
        let clock = u32::from(child.halfmove_clock());
        let has_reset = clock == 0 && theirs.unsigned_abs() <= 100;
        let distance = if has_reset { 0 } else { theirs.unsigned_abs() };
        let is_sure = clock + distance <= SURE_PLIES;
        Some(match theirs.signum() {
            _ if after.is_claimable_draw() => TbRank::Draw,
            0 => TbRank::Draw,
            1 if is_sure => TbRank::Loss,
            1 => TbRank::SlowLoss(distance),
            _ if is_sure && !has_repeated(game) => TbRank::Win,
            _ if clock + distance <= SURE_PLIES + 1 => TbRank::UrgentWin(-(distance as i32)),
            _ => TbRank::SlowWin(-(distance as i32)),
        })
    }
}

fn has_repeated(game: &Game) -> bool {
    let mut keys: Vec<_> =
        game.earlier_keys().iter().chain([&game.position().key()]).map(|key| key.0).collect();
    keys.sort_unstable();
    keys.windows(2).any(|pair| pair[0] == pair[1])
}

fn convert(position: &Position) -> Option<Chess> {
    let board = position.board();
    let by_role = ByRole::new_with(|role| board.role(Role::ALL[role as usize - 1]).0.into());
    let by_color = ByColor {
        white: board.side(Color::White).0.into(),
        black: board.side(Color::Black).0.into(),
    };
    let setup = Setup {
        board: shakmaty::Board::try_from_bitboards(by_role, by_color).ok()?,
        turn: shakmaty::Color::from_white(board.turn() == Color::White),
        ep_square: board.en_passant().map(|square| shakmaty::Square::new(square.index() as u32)),
        fullmoves: NonZeroU32::MIN,
        ..Setup::empty()
    };
    Chess::from_setup(setup, CastlingMode::Standard).ok()
}
