//! Every tunable number of the search. Each is a constant, or with the `tune` feature a UCI option.

use std::sync::LazyLock;

pub use plyometer_timeman::Tunable;

/// The search's numbers, then the clock policy's.
pub fn all() -> &'static [Tunable] {
    static ALL: LazyLock<Vec<Tunable>> =
        LazyLock::new(|| [TABLE, plyometer_timeman::tunables()].concat());
    &ALL
}

// Margins are in evaluation units, depths in plies, and reductions in 1024ths of a ply.
plyometer_timeman::tunables! {
    see_pawn = 100 in 70..=150;
    see_knight = 320 in 250..=450;
    see_bishop = 330 in 250..=450;
    see_rook = 510 in 400..=750;
    see_queen = 970 in 800..=1400;
    // The evaluation fades to nothing over this many plies without progress.
    fading_plies = 200 in 130..=400;
    // An entry loses the worth of this many plies with each search that passes.
    tt_age_plies = 4 in 1..=10;
    // A result replaces its own position's entry unless it is this much shallower.
    tt_overwrite_slack = 4 in 1..=8;
    // Up to this depth, an entry cuts off only in the way that its node is expected to.
    tt_surprise_depth = 3 in 0..=8;

    aspiration_depth = 4 in 2..=8;
    aspiration_margin = 23 in 5..=60;
    fail_low_expected_fall = 30 in 0..=80;
    aspiration_growth_percent = 50 in 20..=150;

    rfp_depth = 9 in 4..=14;
    rfp_margin = 66 in 30..=150;
    rfp_complexity_percent = 75 in 0..=200;
    rfp_tt_pv = 17 in 0..=100;
    rfp_unsearched = 8 in 0..=28;
    razoring_depth = 4 in 1..=8;
    razoring_margin = 261 in 100..=500;
    nmp_depth = 3 in 2..=5;
    nmp_margin = 120 in 0..=300;
    nmp_margin_slope = 16 in 4..=40;
    nmp_reduction = 4 in 2..=6;
    nmp_depth_divisor = 4 in 2..=8;
    nmp_eval_divisor = 137 in 80..=400;
    nmp_eval_limit = 3 in 1..=6;
    nmp_verification_depth = 14 in 8..=24;
    probcut_depth = 5 in 3..=8;
    probcut_reduction = 4 in 3..=5;
    probcut_margin = 211 in 120..=400;
    probcut_improving = 50 in 0..=100;
    probcut_tt_margin = 400 in 200..=700;
    iir_depth = 4 in 2..=8;
    hindsight_reduction = 3 in 2..=5;
    hindsight_loss = 93 in 20..=250;
    hunt_lead = 800 in 400..=3000;

    lmp_base = 4 in 1..=8;
    futility_depth = 8 in 3..=12;
    futility_base = 76 in 30..=250;
    futility_margin = 90 in 40..=200;
    history_pruning_depth = 4 in 1..=8;
    history_pruning_margin = 4715 in 1000..=8000;
    see_quiet_margin = 30 in 8..=80;
    see_noisy_margin = 92 in 40..=200;
    see_noisy_history_divisor = 64 in 24..=200;
    noisy_futility_depth = 5 in 0..=9;
    noisy_futility_margin = 143 in 60..=250;
    qsearch_moves = 2 in 1..=6;
    qsearch_futility_margin = 179 in 50..=350;
    qsearch_see_margin = 36 in 0..=150;

    singular_depth = 6 in 4..=10;
    singular_entry_slack = 3 in 1..=5;
    singular_shuffling_plies = 8 in 4..=24;
    singular_margin_sixteenths = 20 in 8..=48;
    double_extension_margin = 18 in 2..=60;
    triple_extension_margin = 90 in 40..=200;

    lmr_depth = 2 in 2..=4;
    lmr_base = 981 in 200..=1500;
    lmr_growth = 430 in 250..=700;
    lmr_noisy = 979 in 0..=2000;
    lmr_tt_pv = 1000 in 0..=2000;
    lmr_pv = 758 in 0..=2000;
    lmr_killer = 680 in 0..=2000;
    lmr_cut_node = 1468 in 0..=2500;
    lmr_not_improving = 705 in 0..=2000;
    lmr_check = 975 in 0..=2000;
    lmr_noisy_tt_move = 700 in 0..=2000;
    lmr_cutoff_count = 900 in 0..=2000;
    lmr_failed_low = 700 in 0..=2000;
    lmr_alpha_raise = 500 in 0..=1500;
    lmr_complexity = 9 in 0..=30;
    lmr_tt_depth = 500 in 0..=1500;
    lmr_history_divisor = 10 in 4..=30;
    deeper_research_margin = 55 in 20..=150;
    shallower_research_margin = 8 in 0..=30;

    history_bonus_slope = 316 in 80..=500;
    history_bonus_offset = 120 in 0..=300;
    history_bonus_limit = 2000 in 800..=4000;
    fail_low_bonus_percent = 62 in 0..=150;
    cut_node_fail_low_bonus_percent = 67 in 0..=200;
    tt_cutoff_penalty_percent = 50 in 0..=200;
    // Each move that failed is punished this much less than the one before it.
    penalty_fade_64ths = 3 in 0..=20;
    re_search_bonus_percent = 60 in 0..=150;
    evaluation_bonus_slope = 5 in 0..=16;
    evaluation_bonus_limit = 900 in 200..=2500;
    check_order_bonus = 9347 in 0..=20000;
    flight_order_bonus = 8757 in 0..=20000;
    mvv_weight = 16 in 4..=40;
    good_capture_history_divisor = 48 in 16..=128;
    correction_rate = 18 in 5..=60;
    correction_pawn_weight = 78 in 20..=200;
    correction_piece_weight = 56 in 20..=200;
    correction_minor_weight = 45 in 0..=200;
    correction_sequence_weight = 60 in 0..=200;
}
