use std::collections::BTreeSet;
use std::ops::Range;

use plyometer_movegen::cpu::Portable;
use plyometer_movegen::{Position, Variant};

use super::changes::Changes;
use super::*;
use crate::bench;

fn marks_of(pieces: impl Fn(Color, Role) -> Bitboard) -> Marks {
    let mut marks = Marks::NONE;
    marks.find(Portable, pieces);
    marks
}

fn marks_in(position: &Position) -> Marks {
    marks_of(|color, role| position.board().pieces(color, role))
}

fn listed(marks: &Marks) -> BTreeSet<Mark> {
    let mut all = BTreeSet::new();
    marks.for_each(|mark| assert!(mark == NO_MARK || all.insert(mark), "{mark:?} came twice"));
    all
}

/// White's marks in some `planes`, each as its place among those and its square.
fn whites(board: &str, planes: Range<usize>) -> String {
    let position = Position::from_fen(&format!("{board} w - -"), Variant::Standard).unwrap();
    let marks = marks_in(&position);
    let planes = marks.planes[0][planes].iter().enumerate();
    let named =
        planes.flat_map(|(place, set)| set.into_iter().map(move |at| format!("{place}:{at}")));
    Vec::from_iter(named).join(" ")
}

#[test]
fn targets_go_by_both_roles_and_only_undefended_ones_hang() {
    let board = "7k/8/2p5/3n2b1/4P3/5N2/8/K1R5";
    assert_eq!(whites(board, 0..26), "1:d5 7:g5 15:c6");
    assert_eq!(whites(board, 26..31), "0:c6 2:g5");
}

#[test]
fn a_check_is_safe_only_on_a_square_that_is_not_guarded() {
    assert_eq!(whites("6k1/5ppp/8/3N4/8/8/8/K3R3", 31..35), "0:e7 2:e8");
    assert_eq!(whites("r5k1/5ppp/8/3N4/8/8/8/1K2R3", 31..35), "0:e7");
}

#[test]
fn one_man_before_the_king_is_pinned_or_discovers_check_and_two_are_neither() {
    assert_eq!(whites("4k3/3n4/8/1B2N3/8/8/8/K3R3", 40..42), "0:d7 1:e5");
    assert_eq!(whites("4k3/3np3/2p5/1B2N3/8/8/8/K3R3", 40..42), "");
}

#[test]
fn a_push_and_a_fork_are_seen_a_move_ahead() {
    assert_eq!(whites("r3k3/8/8/1N4b1/8/6P1/7P/1K6", 42..46), "0:g5 3:c7");
}

#[test]
fn a_bishop_that_took_the_rooks_pawn_is_trapped() {
    assert_eq!(whites("8/B1pk4/1p6/8/8/8/8/K7", 46..50), "1:a7");
    assert_eq!(whites("8/B2k4/8/8/8/8/8/K7", 46..50), "");
}

#[test]
fn passers_know_their_way_and_the_rule_of_the_square() {
    assert_eq!(whites("8/7p/4k3/P7/6P1/8/8/K7", 50..56), "0:a5 4:a5 5:a5");
    assert_eq!(whites("8/7p/3k4/P7/6P1/8/8/K7", 50..56), "0:a5 4:a5");
    assert_eq!(whites("8/8/k7/P7/8/8/8/R3K3", 50..56), "0:a5 1:a5");
}

#[test]
fn structure_tells_isolated_defended_blocked_and_backward_pawns() {
    assert_eq!(whites("7k/8/8/3Np3/4P3/3P4/P7/KR6", 56..64), "0:a2 2:e4 3:e4 4:d3 5:d5 6:b1");
}

#[test]
fn each_side_sees_the_same_marks_after_swapping_colours_or_wings() {
    for position in bench::positions() {
        let (pieces, original) =
            (|color, role| position.board().pieces(color, role), listed(&marks_in(&position)));
        let swapped = listed(&marks_of(|color, role| flip(pieces(!color, role))));
        assert_eq!(BTreeSet::from_iter(swapped.iter().map(|&[a, b]| [b, a])), original);
        let mirrored = |color, role| flip(Bitboard(pieces(color, role).0.reverse_bits()));
        assert_eq!(listed(&marks_of(mirrored)), original);
    }
}

#[test]
fn changes_are_the_differences_of_the_sets_even_between_unrelated_positions() {
    let (mut changes, all) =
        (Changes::new(), Vec::from_iter(bench::positions().iter().map(marks_in)));
    for new in &all {
        let alike = all.iter().filter(|old| old.is_mirrored == new.is_mirrored);
        for old in alike.chain([&Marks::NONE]) {
            let (before, after) = (listed(old), listed(new));
            let lists = changes.between(Portable.run_wide(|vectors| vectors), old, new);
            assert_eq!(lists[0].len(), lists[1].len());
            for (list, expected) in lists.into_iter().zip([&after - &before, &before - &after]) {
                let mut found =
                    Vec::from_iter(list.iter().copied().filter(|&mark| mark != NO_MARK));
                found.sort_unstable();
                assert_eq!(found, Vec::from_iter(expected));
            }
        }
    }
}
