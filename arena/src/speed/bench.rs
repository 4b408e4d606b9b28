//! Runs one program's `bench`.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::output::Figures;
use super::{Clock, Settings, SpeedError};
use crate::notation::excerpt;
use crate::process::Setup;
use crate::{CommandLine, Fault, Process};

const KEPT_LINES: usize = 100;
const MAX_OUTPUT_BYTES: usize = 64 << 20;

#[derive(Clone, Copy, Debug)]
pub(super) struct Run {
    pub nodes: u64,
    /// Nodes a second, by the program's own account if it gives one.
    pub reported: f64,
    /// Its processor time over its wall time, where the system tells.
    pub core_share: Option<f64>,
}

impl Run {
    pub fn nps(&self, clock: Clock) -> Option<f64> {
        match clock {
            Clock::Reported => Some(self.reported),
            Clock::Processor => Some(self.reported / self.core_share?),
        }
    }
}

pub(super) struct Bench<'a> {
    command: CommandLine,
    /// Whether `bench` goes to its input, rather than being an argument.
    is_typed: bool,
    settings: &'a Settings,
    stop: &'static AtomicBool,
}

impl<'a> Bench<'a> {
    /// Finds out how the program takes the command, in a run that also loads its files.
    pub fn warm_up(
        program: &CommandLine,
        settings: &'a Settings,
        stop: &'static AtomicBool,
    ) -> Result<Self, SpeedError> {
        let has_word = program.args.iter().any(|word| word.split(' ').any(|it| it == "bench"));
        let mut command = program.clone();
        command.args.extend((!has_word).then(|| "bench".to_owned()));
        let bench = Self { command, is_typed: false, settings, stop };
        match bench.run() {
            Err(error @ SpeedError::NoCount(..)) if !has_word => {
                let typed = Self { command: program.clone(), is_typed: true, ..bench };
                match typed.run() {
                    Err(SpeedError::NoCount(..)) => Err(error),
                    outcome => outcome.map(|_| typed),
                }
            }
            outcome => outcome.map(|_| bench),
        }
    }

    pub fn run(&self) -> Result<Run, SpeedError> {
        let (command, stop) = (&self.command, self.stop);
        let setup = Setup { processors: self.settings.processor.as_slice(), ..Setup::default() };
        let used_before = children_time();
        let mut process = Process::start_as(command, setup)
            .map_err(|cause| SpeedError::Spawn(command.clone(), cause))?;
        let began = Instant::now();
        process.cancel_when(|| stop.load(Ordering::Relaxed));
        if self.is_typed {
            // If it has ended already, reading says how.
            let _ = process.send("bench");
        }
        process.close_input();
        let heard = hear_out(&mut process, began + self.settings.timeout);
        let (wall, stderr) = (began.elapsed(), process.stderr_tail());
        let used = children_time().zip(used_before).map(|(now, before)| now - before);
        let lines = heard.map_err(|fault| match fault {
            Fault::Cancelled => SpeedError::Stopped,
            fault => SpeedError::Fault(command.clone(), fault, stderr.clone()),
        })?;

        // Stockfish and its kin give the totals on stderr.
        let streams = [Figures::of(lines.iter().map(String::as_str)), Figures::of(stderr.lines())];
        let counted = streams.iter().find_map(|it| Some((it.nodes.filter(|&n| n > 0)?, it.nps)));
        let Some((nodes, nps)) = counted else {
            let last = lines.back().map(String::as_str).or(stderr.lines().next_back());
            return Err(SpeedError::NoCount(command.clone(), excerpt(last.unwrap_or_default())));
        };
        let nps = nps.filter(|nps| nps.is_normal());
        Ok(Run {
            nodes,
            reported: nps.unwrap_or(nodes as f64 / wall.as_secs_f64()),
            core_share: used.filter(|it| !it.is_zero()).map(|it| it.div_duration_f64(wall)),
        })
    }
}

/// The last lines of a process that ends well.
fn hear_out(process: &mut Process, deadline: Instant) -> Result<VecDeque<String>, Fault> {
    let (mut lines, mut bytes) = (VecDeque::new(), 0);
    while bytes < MAX_OUTPUT_BYTES {
        match process.read_line(Some(deadline)) {
            Ok(line) => {
                bytes += line.len() + 1;
                lines.extend(Some(line).filter(|line| !line.is_empty()));
                lines.drain(..lines.len().saturating_sub(KEPT_LINES));
            }
            Err(Fault::Exited(Some(status))) if status.success() => return Ok(lines),
            // It has closed its output, and may still be at work.
            Err(Fault::Exited(None)) => {}
            Err(fault) => return Err(fault),
        }
    }
    Err(Fault::Flood)
}

/// The processor time of all children that have ended, and of theirs.
#[cfg(unix)]
#[allow(unsafe_code)]
fn children_time() -> Option<Duration> {
    // SAFETY: zeros are a valid `rusage`, and the call only fills it in.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        (libc::getrusage(libc::RUSAGE_CHILDREN, &raw mut usage) == 0).then_some(usage)?
    };
    let time = |it: libc::timeval| Duration::new(it.tv_sec as u64, 1000 * it.tv_usec as u32);
    Some(time(usage.ru_utime) + time(usage.ru_stime))
}

#[cfg(not(unix))]
fn children_time() -> Option<Duration> {
    None
}
