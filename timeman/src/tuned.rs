//! Every tunable number of the clock policy.

crate::tunables! {
    // The moves that the clock is spread over when no control is in sight.
    tm_horizon = 22 in 12..=40;
    // The rest of the increment builds a cushion against lag.
    tm_increment_percent = 80 in 50..=100;
    tm_hard_limit_targets = 5 in 3..=9;
    // The most of the clock that one move may take.
    tm_largest_bite_percent = 50 in 30..=75;
    // The share of an iteration that passes before its first root move has a result.
    tm_first_result_percent = 60 in 20..=100;
    // An iteration under way may pass the allowed time, as finishing it is cheap.
    tm_overrun_percent = 130 in 100..=200;
    tm_largest_scale_percent = 300 in 200..=600;
    // The falls of the score that earn none of the extension, and all of it.
    tm_alarm_start = 12 in 0..=30;
    tm_alarm_full = 70 in 40..=150;
    // The target after the best move has just changed, and after it has stood for ten iterations.
    tm_unstable_percent = 160 in 100..=250;
    tm_stable_percent = 50 in 30..=100;
    // The target when the best move has 0%, 50%, 85% and 100% of the nodes.
    tm_share_0_percent = 230 in 150..=350;
    tm_share_50_percent = 170 in 100..=250;
    tm_share_85_percent = 95 in 60..=140;
    tm_share_100_percent = 37 in 20..=80;
}

pub fn percent(number: i32) -> f64 {
    f64::from(number) / 100.0
}
