use std::io::{self, IsTerminal};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressStyle};

use super::note;

const PLAIN_LINE_INTERVAL: Duration = Duration::from_secs(10);

/// Progress and time left on stderr: a bar on a terminal, occasional plain lines elsewhere.
pub struct Progress {
    bar: Option<ProgressBar>,
    pace: Mutex<Pace>,
}

/// Measured from the first report, so that resumed work does not count as instant.
struct Pace {
    first_report: Option<(Instant, u64)>,
    last_line: Instant,
}

impl Progress {
    pub fn start() -> Self {
        Self::with_template("{bar:24} {wide_msg}")
    }

    /// For work of unknown length, which has no bar to fill.
    pub fn open_ended() -> Self {
        Self::with_template("{wide_msg}")
    }

    fn with_template(template: &str) -> Self {
        let bar = io::stderr().is_terminal().then(|| {
            let style = ProgressStyle::with_template(template);
            ProgressBar::new(0).with_style(style.expect("the template is valid"))
        });
        Self { bar, pace: Mutex::new(Pace { first_report: None, last_line: Instant::now() }) }
    }

    /// Reports `done` of `total` units. `describe` says how things stand, such as `12 games`.
    pub fn report(&self, done: u64, total: u64, describe: impl FnOnce() -> String) {
        let mut pace = self.pace.lock().unwrap_or_else(PoisonError::into_inner);
        let (since, done_before) = *pace.first_report.get_or_insert((Instant::now(), done));
        let line = || {
            let percent = 100.0 * done as f64 / total.max(1) as f64;
            let units_left = total.saturating_sub(done) as f64;
            let seconds_each =
                since.elapsed().as_secs_f64() / done.saturating_sub(done_before) as f64;
            match Duration::try_from_secs_f64(units_left * seconds_each) {
                Ok(left) => format!("{percent:.1}%, {} left: {}", HumanDuration(left), describe()),
                Err(_) => format!("{percent:.1}%: {}", describe()),
            }
        };
        if let Some(bar) = &self.bar {
            bar.set_length(total);
            bar.set_position(done);
        }
        self.show(&mut pace, line);
    }

    /// Says how things stand in work of unknown length.
    pub fn describe(&self, describe: impl FnOnce() -> String) {
        self.show(&mut self.pace.lock().unwrap_or_else(PoisonError::into_inner), describe);
    }

    fn show(&self, pace: &mut Pace, line: impl FnOnce() -> String) {
        if let Some(bar) = &self.bar {
            bar.set_message(line());
        } else if pace.last_line.elapsed() >= PLAIN_LINE_INTERVAL {
            pace.last_line = Instant::now();
            note!("{}", line());
        }
    }

    /// Runs `print` with the bar out of the way.
    pub fn suspend(&self, print: impl FnOnce()) {
        match &self.bar {
            Some(bar) => bar.suspend(print),
            None => print(),
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some(bar) = &self.bar {
            bar.finish_and_clear();
        }
    }
}
