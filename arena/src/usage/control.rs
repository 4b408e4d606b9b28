//! The `TimeControl` tag, in the standard's form and in the others that programs write.

use std::num::NonZeroU32;

use crate::TimeControl;

/// A number after a colon that is under this is too small for a period of its own.
const SHORTEST_PERIOD: f64 = 60.0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Period {
    pub moves: Option<NonZeroU32>,
    pub seconds: f64,
    pub increment: f64,
}

/// The periods of a chess clock, of which the last repeats. Any other control has none.
pub fn periods(control: &str) -> Vec<Period> {
    let control = control.replace(' ', "");
    let standard = || control.split(':').map(period).collect::<Option<Vec<_>>>();
    let Some((first, second)) =
        control.split_once(':').filter(|(_, rest)| !rest.contains([':', '/']))
    else {
        return standard().unwrap_or_default();
    };
    let (has_moves, after_colon) = (first.contains('/'), second.parse::<f64>().ok());
    let looks_like_seconds = second.len() == 2 && second.starts_with('0');
    let found = match (period(first), after_colon) {
        // Banksia's `40/120:0.5` has an increment there.
        (Some(first), Some(increment))
            if has_moves
                && !looks_like_seconds
                && (0.0..SHORTEST_PERIOD.min(first.seconds)).contains(&increment) =>
        {
            Some(vec![Period { increment, ..first }])
        }
        // Nothing can follow a period without end, so `1:30+2` is in minutes and seconds.
        (_, number) if !has_moves || number.is_some_and(|number| number < SHORTEST_PERIOD) => {
            period(&control).map(|period| vec![period])
        }
        _ => standard(),
    };
    found.unwrap_or_default()
}

fn period(text: &str) -> Option<Period> {
    let Ok(TimeControl::Clock { moves, time, increment }) = text.parse() else { return None };
    Some(Period { moves, seconds: time.as_secs_f64(), increment: increment.as_secs_f64() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_programs_controls_are_understood() {
        let read = |control| -> Vec<_> {
            let parts = |period: Period| {
                (period.moves.map_or(0, NonZeroU32::get), period.seconds, period.increment)
            };
            periods(control).into_iter().map(parts).collect()
        };
        assert_eq!(read("180 + 2"), [(0, 180.0, 2.0)]);
        assert_eq!(read("40/5400+30:1800+30"), [(40, 5400.0, 30.0), (0, 1800.0, 30.0)]);
        assert_eq!(read("40/7200:3600"), [(40, 7200.0, 0.0), (0, 3600.0, 0.0)]);
        assert_eq!(read("40/240:40/240:40/240"), [(40, 240.0, 0.0); 3]);
        assert_eq!(read("40/120:0.5"), [(40, 120.0, 0.5)]);
        assert_eq!(read("0/60:1"), [(0, 60.0, 1.0)]);
        assert_eq!(read("1:30+2"), [(0, 90.0, 2.0)]);
        assert_eq!(read("40/5:00"), [(40, 300.0, 0.0)]);
        for none in ["?", "-", "", "inf", "*180", "hg60", "0.5/move", "movetime:1", "depth:5"] {
            assert_eq!(read(none), [], "{none}");
        }
    }
}
