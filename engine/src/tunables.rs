//! Every tunable number of the search. Each is a constant, or with the `tune` feature a UCI option.

use std::sync::LazyLock;

pub use plyometer_timeman::Tunable;

/// The search's numbers, then the clock policy's.
pub fn all() -> &'static [Tunable] {
    static ALL: LazyLock<Vec<Tunable>> =
        LazyLock::new(|| [TABLE, plyometer_timeman::tunables()].concat());
    &ALL
}

// Margins are in evaluation units, depths in plies, and reductions in 1024ths of a ply. Odds, risks
// and their bars are natural logarithms, in 1024ths.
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

    risk_lead_root = 269 in 150..=420;
    risk_lead_16ths = 139 in 0..=350;
    risk_correction = 9 in 0..=24;
    risk_history = 145 in 0..=500;
    risk_cut_node = 610 in 0..=1400;
    risk_reduction = 338 in 0..=800;
    risk_failed_low = 540 in 0..=1400;
    risk_quiet_tt_move = 510 in 0..=1400;
    risk_noisy_tt_move = 1190 in 0..=2400;
    rfp_depth = 9 in 4..=14;
    rfp_bar = 1750 in 400..=2800;
    rfp_bar_growth = 1504 in 500..=2800;
    rfp_bar_slope = 300 in 0..=700;
    rfp_bar_tt_pv = 800 in 0..=2000;
    razoring_depth = 3 in 1..=8;
    razoring_margin = 200 in 100..=500;
    nmp_depth = 3 in 2..=5;
    nmp_bar = 3800 in 1500..=6000;
    nmp_bar_slope = 120 in 0..=300;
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

    odds_lateness = 770 in 400..=1400;
    odds_gap_root = 79 in 30..=160;
    odds_gap_16ths = 218 in 60..=400;
    odds_cut_quiet = 11 in -600..=800;
    odds_cut_noisy = 580 in -200..=1400;
    odds_tried_quiet = 174 in 0..=400;
    odds_tried_noisy = 440 in 0..=800;
    odds_evasion = 1390 in 400..=2400;
    odds_cut_evasion = 820 in 0..=1600;
    odds_history = 400 in 100..=700;
    odds_lag = 420 in 150..=800;
    odds_killer = 195 in 0..=1000;
    odds_check = 400 in 0..=1200;
    odds_check_gap_16ths = 59 in 0..=150;
    odds_hanging = 520 in 0..=1500;
    odds_hanging_killer = 1900 in 500..=3000;
    odds_noisy = 1100 in -500..=2000;
    odds_noisy_history = 500 in 100..=1200;
    odds_gain_16ths = 38 in 10..=80;
    odds_no_gain = 790 in 0..=1600;
    odds_sacrifice = 1210 in 400..=2400;
    bar_base = 1400 in 0..=2800;
    bar_slope = 570 in 350..=1000;
    bar_pv = 400 in 0..=2000;
    quiets_slack = 400 in 0..=1500;
    unseen_quiets_slack = 450 in 0..=2000;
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
    lmr_base = 40 in -1000..=1500;
    lmr_growth = 200 in 0..=700;
    lmr_noisy = 700 in 0..=2000;
    lmr_tt_pv = 1000 in 0..=2000;
    lmr_pv = 758 in 0..=2000;
    lmr_killer = 400 in 0..=2000;
    lmr_cut_node = 1399 in 0..=2500;
    lmr_not_improving = 300 in 0..=2000;
    lmr_check = 400 in 0..=2000;
    lmr_noisy_tt_move = 700 in 0..=2000;
    lmr_cutoff_count = 600 in 0..=2000;
    lmr_failed_low = 700 in 0..=2000;
    lmr_alpha_raise = 500 in 0..=1500;
    lmr_complexity = 7 in 0..=30;
    lmr_tt_depth = 500 in 0..=1500;
    lmr_history_divisor = 19 in 4..=60;
    lmr_odds = 718 in 300..=1600;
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
    order_last_64ths = 42 in 10..=100;
    order_second_64ths = 26 in 0..=100;
    order_fourth_64ths = 17 in 0..=64;
    order_pawns_64ths = 42 in 0..=100;
    policy_order = 427 in 100..=800;
    // How far a quiet move's logit is below the best one's, in 32nds.
    policy_largest_lag = 260 in 120..=400;
    mvv_weight = 16 in 4..=40;
    good_capture_history_divisor = 48 in 16..=128;
    correction_rate = 41 in 5..=120;
    correction_pawn_weight = 62 in 20..=200;
    correction_piece_weight = 44 in 20..=200;
    correction_minor_weight = 32 in 0..=200;
    correction_sequence_weight = 55 in 0..=200;
    correction_move_weight = 45 in 0..=200;
}
