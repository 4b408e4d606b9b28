//! The sets of squares that one side marks. Networks rely on their order and their exact meaning.

use plyometer_movegen::cpu::Cpu;
use plyometer_movegen::{Bitboard, Color, Rank, Square, attacks};

use super::army::{Army, beside, down, fill_down, fill_up, up};

pub const PLANES: usize = 64;
const LIGHT_SQUARES: Bitboard = Bitboard(0x55aa_55aa_55aa_55aa);

/// By the square of the defending king, the pawns that it cannot catch if they move first.
static UNCATCHABLE: [Bitboard; 64] = {
    let (mut table, mut pair) = ([Bitboard::EMPTY; 64], 0_usize);
    while pair < 64 * 64 {
        let (king, pawn) = (pair / 64, pair % 64);
        let steps = if pawn < 16 { 5 } else { 7 - pawn / 8 };
        if (king % 8).abs_diff(pawn % 8) > steps || 7 - king / 8 > steps {
            table[king].0 |= 1 << pawn;
        }
        pair += 1;
    }
    table
};

/// Sets the planes of `us`, who play up the board.
#[inline(always)]
pub fn fill(cpu: impl Cpu, us: &Army, them: &Army, planes: &mut [Bitboard; PLANES]) {
    planes[..26].copy_from_slice(&targets(us, them));
    planes[26..31].copy_from_slice(&hanging(us, them));
    planes[31..40].copy_from_slice(&king_attack(cpu, us, them));
    planes[40..42].copy_from_slice(&blockers(cpu, us, them));
    planes[42..46].copy_from_slice(&coming_threats(cpu, us, them));
    planes[46..50].copy_from_slice(&trapped(cpu, us, them));
    planes[50..56].copy_from_slice(&passers(us, them));
    planes[56..].copy_from_slice(&structure(us, them));
}

/// Their men that we attack, by the roles of both.
#[inline(always)]
#[rustfmt::skip]
fn targets(us: &Army, them: &Army) -> [Bitboard; 26] {
    let (by, on) = (&us.attacks, &them.men);
    let [p, n, b, r, q] = [on.pawns, on.knights, on.bishops, on.rooks, on.queens];
    [
        by.pawns & p, by.pawns & n, by.pawns & b, by.pawns & r, by.pawns & q,
        by.knights & p, by.knights & n, by.knights & b, by.knights & r, by.knights & q,
        by.bishops & p, by.bishops & n, by.bishops & b, by.bishops & r, by.bishops & q,
        by.rooks & p, by.rooks & n, by.rooks & b, by.rooks & r, by.rooks & q,
        by.queens & p, by.queens & (n | b), by.queens & r, by.queens & q,
        by.king & p, by.king & (n | b | r | q),
    ]
}

/// Their men that we attack and nothing defends, by role.
#[inline(always)]
fn hanging(us: &Army, them: &Army) -> [Bitboard; 5] {
    let (free, on) = (us.attacked & !them.attacked, &them.men);
    [free & on.pawns, free & on.knights, free & on.bishops, free & on.rooks, free & on.queens]
}

/// Safe checks by role. Then the squares next to their king: by what attacks them, the weak ones,
/// and those attacked twice.
#[inline(always)]
fn king_attack(cpu: impl Cpu, us: &Army, them: &Army) -> [Bitboard; 9] {
    let (by, ring, occupied) = (&us.attacks, them.attacks.king, us.occupied | them.occupied);
    let weak = us.attacked & !them.attacked_twice & (!them.attacked | ring | them.attacks.queens);
    let safe = !us.occupied & (!them.attacked | weak & us.attacked_twice);
    let diagonal = cpu.bishop_attacks(them.king, occupied) & safe;
    let straight = cpu.rook_attacks(them.king, occupied) & safe;
    [
        by.knights & attacks::knight(them.king) & safe,
        by.bishops & diagonal,
        by.rooks & straight,
        by.queens & (diagonal | straight),
        ring & by.minors(),
        ring & by.rooks,
        ring & by.queens,
        ring & weak,
        ring & us.attacked_twice,
    ]
}

/// Their men that are pinned to their king, and ours that would discover check.
#[inline(always)]
fn blockers(cpu: impl Cpu, us: &Army, them: &Army) -> [Bitboard; 2] {
    let (king, occupied) = (them.king, us.occupied | them.occupied);
    let behind =
        occupied & !(cpu.bishop_attacks(king, occupied) | cpu.rook_attacks(king, occupied));
    let snipers = cpu.bishop_attacks(king, behind) & (us.men.bishops | us.men.queens)
        | cpu.rook_attacks(king, behind) & (us.men.rooks | us.men.queens);
    let mut lines = Bitboard::EMPTY;
    for sniper in snipers & behind {
        lines |= attacks::between(king, sniper);
    }
    [lines & them.occupied, lines & us.occupied]
}

/// Their pieces that a safe pawn push would attack. Then the safe squares from which a knight
/// would attack their queen, a slider would, and a knight would fork.
#[inline(always)]
fn coming_threats(cpu: impl Cpu, us: &Army, them: &Army) -> [Bitboard; 4] {
    let (by, occupied) = (&us.attacks, us.occupied | them.occupied);
    let single = up(us.men.pawns) & !occupied;
    let pushes = single | up(single & Rank::Third.squares()) & !occupied;
    let safe_pushes = pushes & !them.attacks.pawns & (us.attacked | !them.attacked);
    let outnumbered = us.attacked_twice & !them.attacked_twice;
    let safe = !us.occupied & !them.attacks.pawns & (!them.attacked | outnumbered);

    let (mut leaps, mut slides) = (Bitboard::EMPTY, Bitboard::EMPTY);
    let (mut once, mut forks) = (attacks::knight(them.king), Bitboard::EMPTY);
    for queen in them.men.queens {
        leaps |= attacks::knight(queen);
        slides |= by.bishops & cpu.bishop_attacks(queen, occupied)
            | by.rooks & cpu.rook_attacks(queen, occupied);
    }
    for major in them.men.rooks | them.men.queens {
        forks |= once & attacks::knight(major);
        once |= attacks::knight(major);
    }
    [
        attacks::pawns(Color::White, safe_pushes) & them.occupied & !them.men.pawns,
        by.knights & leaps & safe,
        slides & safe & us.attacked_twice,
        by.knights & forks & safe,
    ]
}

/// Our pieces with at most one safe move, by role.
#[inline(always)]
fn trapped(cpu: impl Cpu, us: &Army, them: &Army) -> [Bitboard; 4] {
    let (mut planes, occupied) = ([Bitboard::EMPTY; 4], us.occupied | them.occupied);
    let stuck = |at: Square, moves: Bitboard| at.bitboard().only_if(!moves.more_than_one());
    let mut safe = !us.occupied & !them.attacks.pawns & (!them.attacked | us.attacked_twice);
    for knight in us.men.knights {
        planes[0] |= stuck(knight, safe & attacks::knight(knight));
    }
    for bishop in us.men.bishops {
        planes[1] |= stuck(bishop, safe & cpu.bishop_attacks(bishop, occupied));
    }
    safe &= !them.attacks.minors();
    for rook in us.men.rooks {
        planes[2] |= stuck(rook, safe & cpu.rook_attacks(rook, occupied));
    }
    safe &= !them.attacks.rooks;
    for queen in us.men.queens {
        let moves = cpu.bishop_attacks(queen, occupied) | cpu.rook_attacks(queen, occupied);
        planes[3] |= stuck(queen, safe & moves);
    }
    planes
}

/// Our passed pawns. Then those whose next square is taken, is attacked and is defended, those with
/// a safe way to the end, and those that their king cannot catch.
#[inline(always)]
fn passers(us: &Army, them: &Army) -> [Bitboard; 6] {
    let occupied = us.occupied | them.occupied;
    let passed = us.men.pawns & !fill_down(them.attacks.pawns | down(them.men.pawns));
    [
        passed,
        passed & down(occupied),
        passed & down(them.attacked & !occupied),
        passed & down(us.attacked),
        passed & !fill_down(down(them.occupied | them.attacked)),
        passed & UNCATCHABLE[them.king.index()],
    ]
}

/// Our pawns that are isolated, side by side, defended by a pawn, blocked by a pawn, and backward on
/// an open file. Then our outposts, our rooks on files without our pawns, and our bishop if theirs
/// is of the other colour.
#[inline(always)]
fn structure(us: &Army, them: &Army) -> [Bitboard; 8] {
    let (pawns, guarded, bishops) = (us.men.pawns, us.attacks.pawns, us.men.bishops);
    let files = fill_up(fill_down(pawns));
    let unopposed = pawns & !fill_down(them.men.pawns);
    let their_reach = fill_down(them.attacks.pawns);
    let both = bishops | them.men.bishops;
    let are_opposite =
        ((both & LIGHT_SQUARES).count() == 1) & (both.count() == 2) & (bishops.count() == 1);
    [
        pawns & !beside(files),
        pawns & beside(pawns) & !Rank::Second.squares(),
        pawns & guarded,
        pawns & down(them.men.pawns),
        unopposed & their_reach & !fill_up(beside(pawns)),
        us.men.minors() & guarded & !their_reach,
        us.men.rooks & !files,
        bishops.only_if(are_opposite),
    ]
}
