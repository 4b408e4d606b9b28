//! Syzygy endgame tables, read through shakmaty.

use std::io::{self, ErrorKind};
use std::path::Path;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{env, fs};

use plyometer_movegen::{Move, Position};
use shakmaty::Chess;
use shakmaty_syzygy::{Metric, SyzygyError, Tablebase, Wdl};

use crate::depth::{Depth, Ply};
use crate::game::{Game, is_checkmate};
use crate::interop::to_shakmaty;
use crate::score::Score;

/// Stored distances may be one ply short, so a win is sure only within this many.
const SURE_PLIES: u32 = 99;

/// Without DTZ tables, a winning move that resets the clock is preferred from here on.
const PRESSING_CLOCK: u16 = 80;
/// Each table that has been probed keeps a file open, and seven men have about 3,000.
const OPEN_FILES: u64 = 8192;

/// A set of Syzygy tables.
pub struct Tablebases {
    tables: Tablebase<Chess>,
    first_failure: OnceLock<String>,
    failure_is_told: AtomicBool,
}

/// How a search uses tablebases.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Probing {
    /// The least depth at which a position with the most men allowed is probed.
    pub depth: Depth,
    pub most_men: usize,
    /// Whether a win that the fifty-move rule would spoil is a draw.
    pub fifty_move_rule: bool,
}

impl Default for Probing {
    fn default() -> Self {
        Self { depth: Depth::ONE, most_men: 7, fifty_move_rule: true }
    }
}

/// What a root move leads to, from worst to best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum TbRank {
    Loss,
    /// Lost with a fresh clock. Without DTZ tables, nothing says whether the clock runs out first.
    UntimedLoss,
    /// Lost but for the fifty-move rule, or nearly so. More plies are better.
    SlowLoss(u32),
    Draw,
    /// Won but for the fifty-move rule, with this negated distance.
    SlowWin(i32),
    /// The counterpart of [`Self::UntimedLoss`].
    UntimedWin,
    /// Won, with this negated distance, when only the quickest way is sure to get there.
    UrgentWin(i32),
    Win,
}

impl TbRank {
    /// Nothing if only the search can tell.
    pub fn score(self) -> Option<Score> {
        match self {
            Self::Loss => Some(-Score::tablebase_win_at(Ply::ROOT)),
            Self::UrgentWin(_) | Self::Win => Some(Score::tablebase_win_at(Ply::ROOT)),
            Self::UntimedLoss | Self::UntimedWin => None,
            _ => Some(Score::DRAW),
        }
    }
}

impl Tablebases {
    /// Opens the tables in `folders`, which are separated as in `PATH`. Returns them with a notice
    /// for each folder, and for each table that is passed over.
    pub fn open(folders: &str) -> (Self, Vec<String>) {
        // If this fails, so may a probe, which is then reported.
        let _ = rlimit::increase_nofile_limit(OPEN_FILES);
        let (mut tables, mut notices) = (Tablebase::new(), Vec::new());
        for folder in env::split_paths(folders) {
            if let Err(error) = add_folder(&mut tables, &folder, &mut notices) {
                notices.push(format!("no tablebases in {}: {error}", folder.display()));
            }
        }
        (Self { tables, first_failure: OnceLock::new(), failure_is_told: false.into() }, notices)
    }

    /// Whether any table was found.
    pub(crate) fn is_empty(&self) -> bool {
        self.tables.max_pieces() == 0
    }

    /// Why a probe failed, the first time that this is asked after one has.
    pub(super) fn untold_failure(&self) -> Option<&str> {
        let failure = self.first_failure.get()?;
        (!self.failure_is_told.swap(true, Ordering::Relaxed)).then_some(failure)
    }

    fn checked<T>(&self, probed: Result<T, SyzygyError>) -> Option<T> {
        if let Err(SyzygyError::ProbeFailed { metric, material, error }) = &probed {
            let extension = if *metric == Metric::Wdl { "rtbw" } else { "rtbz" };
            self.first_failure
                .get_or_init(|| format!("cannot probe {material}.{extension}: {error}"));
        }
        probed.ok()
    }
}

fn add_folder(
    tables: &mut Tablebase<Chess>,
    folder: &Path,
    notices: &mut Vec<String>,
) -> io::Result<()> {
    let mut paths =
        fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    let (mut wdl, mut dtz, mut men) = (0, 0, 0);
    for path in paths {
        match tables.add_file(&path) {
            Ok(()) => {
                *if path.extension().is_some_and(|end| end == "rtbw") {
                    &mut wdl
                } else {
                    &mut dtz
                } += 1;
                // A name such as KRvK has a letter for each man, and the v.
                men = men.max(path.file_stem().map_or(0, |name| name.len() - 1));
            }
            // Its name is not that of a table.
            Err(error) if error.kind() == ErrorKind::InvalidInput => {}
            Err(error) => notices.push(format!("{} is passed over: {error}", path.display())),
        }
    }
    if men == 0 {
        return Err(io::Error::other("no sound .rtbw or .rtbz file"));
    }
    notices.push(format!(
        "found {} tablebase files in {}: {wdl} WDL and {dtz} DTZ, of up to {men} men",
        wdl + dtz,
        folder.display()
    ));
    Ok(())
}

/// Tables as one search uses them.
#[derive(Clone, Copy)]
pub struct Prober<'a> {
    tablebases: &'a Tablebases,
    probing: Probing,
}

impl<'a> Prober<'a> {
    pub(super) fn new(tablebases: &'a Tablebases, mut probing: Probing) -> Self {
        if probing.most_men > tablebases.tables.max_pieces() {
            (probing.most_men, probing.depth) = (tablebases.tables.max_pieces(), Depth::ZERO);
        }
        Self { tablebases, probing }
    }

    #[inline(always)]
    fn may_hold(self, position: &Position, depth: Depth) -> bool {
        let (board, Probing { depth: least_depth, most_men, .. }) =
            (position.board(), self.probing);
        board.occupied().count() as usize + usize::from(depth < least_depth) <= most_men
            && board.castling_rooks().is_empty()
    }

    /// The result of a position just after a capture or pawn move, where the clock cannot blur it.
    #[inline(always)]
    pub(super) fn probe(self, position: &Position, ply: Ply, depth: Depth) -> Option<Score> {
        if position.halfmove_clock() != 0 || !self.may_hold(position, depth) {
            return None;
        }
        Some(match self.wdl(position)? {
            Wdl::Win => Score::tablebase_win_at(ply),
            Wdl::Loss => -Score::tablebase_win_at(ply),
            _ => Score::DRAW,
        })
    }

    #[inline(never)]
    fn wdl(self, position: &Position) -> Option<Wdl> {
        let probed = self.tablebases.tables.probe_wdl_after_zeroing(&to_shakmaty(position)?);
        Some(match self.tablebases.checked(probed)? {
            Wdl::CursedWin if !self.probing.fifty_move_rule => Wdl::Win,
            Wdl::BlessedLoss if !self.probing.fifty_move_rule => Wdl::Loss,
            wdl => wdl,
        })
    }

    /// What each of `moves` leads to, by DTZ (distance to zeroing) tables or else by WDL tables
    /// alone. The flag says whether the ranks are sure to lead to the end without further probes.
    pub(super) fn rank_root(self, game: &Game, moves: &[Move]) -> Option<(Vec<TbRank>, bool)> {
        if !self.may_hold(game.position(), Depth::MAX) {
            return None;
        }
        let by_dtz: Option<_> = moves.iter().map(|&mv| self.rank_by_dtz(game, mv)).collect();
        let by_wdl = || moves.iter().map(|&mv| self.rank_by_wdl(game, mv)).collect::<Option<_>>();
        by_dtz.map(|ranks| (ranks, true)).or_else(|| Some((by_wdl()?, false)))
    }

    fn rank_by_wdl(self, game: &Game, mv: Move) -> Option<TbRank> {
        let mut after = game.clone();
        after.play(mv);
        let child = after.position();
        let clock = game.position().halfmove_clock();
        let is_fresh = clock == 0 || !self.probing.fifty_move_rule;
        let zeroes = child.halfmove_clock() == 0;
        Some(match self.wdl(child)? {
            _ if is_checkmate(child) => TbRank::Win,
            _ if self.is_draw_by_rule(&after) => TbRank::Draw,
            Wdl::Loss if is_fresh || zeroes && clock >= PRESSING_CLOCK => TbRank::Win,
            Wdl::Loss => TbRank::UntimedWin,
            Wdl::Win if is_fresh || zeroes => TbRank::Loss,
            Wdl::Win => TbRank::UntimedLoss,
            _ => TbRank::Draw,
        })
    }

    fn is_draw_by_rule(self, game: &Game) -> bool {
        if self.probing.fifty_move_rule { game.is_claimable_draw() } else { game.is_threefold() }
    }

    fn rank_by_dtz(self, game: &Game, mv: Move) -> Option<TbRank> {
        let mut after = game.clone();
        after.play(mv);
        let child = after.position();
        if is_checkmate(child) {
            return Some(TbRank::Win);
        }
        // The opponent's plies to the next capture or pawn move: negative if they are losing.
        let probed = self.tablebases.tables.probe_dtz(&to_shakmaty(child)?);
        let theirs = self.tablebases.checked(probed)?.ignore_rounding().0;
        let clock = u32::from(child.halfmove_clock());
        let has_reset = clock == 0 && theirs.unsigned_abs() <= 100;
        let distance = if has_reset { 0 } else { theirs.unsigned_abs() };
        let is_sure = clock + distance <= SURE_PLIES;
        Some(match theirs.signum() {
            _ if self.is_draw_by_rule(&after) => TbRank::Draw,
            0 => TbRank::Draw,
            1 if is_sure || !self.probing.fifty_move_rule => TbRank::Loss,
            1 => TbRank::SlowLoss(distance),
            _ if is_sure && !has_repeated(game) => TbRank::Win,
            _ if clock + distance <= SURE_PLIES + 1 || !self.probing.fifty_move_rule => {
                TbRank::UrgentWin(-(distance as i32))
            }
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
