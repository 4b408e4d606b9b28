//! Positions to test with.

use plyometer_movegen::{Move, MoveKind, Position, Role, Variant};
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::Setup;

const MAX_RANDOM_PLIES: u32 = 120;

/// Small positions that each try a rule that is often got wrong, for both colours.
pub fn tricky_positions(variant: Variant) -> Vec<Setup> {
    let setups = include_str!("tricky.epd").lines().flat_map(|line| {
        let fields: Vec<_> = line.split(' ').take(4).collect();
        [fields.join(" "), with_colors_swapped(&fields)]
            .map(|fen| Setup::from_fen(&fen, variant).expect("our own positions are legal"))
    });
    setups.filter(|setup| setup.variant() == variant).collect()
}

fn with_colors_swapped(fields: &[&str]) -> String {
    let swap =
        |c: char| if c.is_lowercase() { c.to_ascii_uppercase() } else { c.to_ascii_lowercase() };
    let swap_case = |text: &str| text.chars().map(swap).collect::<String>();
    let placement = fields[0].rsplit('/').collect::<Vec<_>>().join("/");
    let turn = if fields[1] == "w" { "b" } else { "w" };
    let passed = fields[3].replace('6', "3");
    format!("{} {turn} {} {passed}", swap_case(&placement), swap_case(fields[2]))
}

/// Positions from random games that favour the rarer rules. The games begin at `start`, or else at
/// the variant's start positions.
pub fn random_positions(
    start: Option<Setup>,
    variant: Variant,
    count: usize,
    seed: u64,
) -> Vec<Setup> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let play = |_| {
        let mut setup = start.unwrap_or_else(|| start_position(variant, &mut random));
        for _ in 0..random.random_range(1..=MAX_RANDOM_PLIES) {
            let moves = setup.position().legal_moves();
            let chosen = moves.choose_multiple(&mut random, 2).copied();
            let next =
                chosen.max_by_key(|&mv| appeal(setup.position(), mv)).map(|mv| setup.after(mv));
            match next {
                Some(next) if !next.position().legal_moves().is_empty() => setup = next,
                _ => break,
            }
        }
        setup
    };
    (0..count).map(play).collect()
}

/// Pawn moves lead to en passant and promotions, and castling needs its rights kept.
fn appeal(position: &Position, mv: Move) -> u8 {
    let keeps_rights =
        position.board().after(mv).castling_rooks() == position.board().castling_rooks();
    match mv.kind() {
        MoveKind::Normal if position.mover(mv).role() != Role::Pawn => keeps_rights.into(),
        _ => 2,
    }
}

fn start_position(variant: Variant, random: &mut impl Rng) -> Setup {
    let mut pieces = ['r', 'n', 'b', 'q', 'k', 'b', 'n', 'r'];
    if variant == Variant::Chess960 {
        pieces.shuffle(random);
        while !is_chess960_rank(&pieces) {
            pieces.shuffle(random);
        }
    }
    let black = String::from_iter(pieces);
    let fen = format!("{black}/pppppppp/8/8/8/8/PPPPPPPP/{} w KQkq -", black.to_uppercase());
    Setup::from_fen(&fen, variant).expect("a start position is legal")
}

fn is_chess960_rank(pieces: &[char]) -> bool {
    let order: String = pieces.iter().filter(|piece| matches!(piece, 'r' | 'k')).collect();
    order == "rkr" && pieces.iter().step_by(2).filter(|&&piece| piece == 'b').count() == 1
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::debug::referee;

    #[test]
    fn any_engine_should_accept_our_positions() {
        for variant in [Variant::Standard, Variant::Chess960] {
            for setup in
                [tricky_positions(variant), random_positions(None, variant, 50, 1)].concat()
            {
                assert!(referee::accepts(&setup), "{}", setup.fen());
                assert_eq!(setup.variant(), variant);
            }
        }
    }

    #[test]
    fn the_seed_decides_the_random_positions() {
        let positions = |seed| random_positions(None, Variant::Chess960, 5, seed);
        assert_eq!(positions(1), positions(1));
        assert_ne!(positions(1), positions(2));
    }
}
