//! Clock policy for game-tree search, free of clocks and of chess.
//!
//! A [`Budget`] says what one move may cost. A [`Manager`] then hears how the search is going and
//! says when to stop. The caller reads the clock, so all of this runs on simulated time too.
//!
//! ```
//! use std::time::Duration;
//! use plyometer_timeman::{Budget, Clock, Experience, Iteration, Manager, Policy, Root};
//!
//! let clock = Clock { remaining: Duration::from_secs(60), ..Clock::default() };
//! let budget = Budget::from_clock(clock, Duration::from_millis(20));
//! let root = Root { moves: 30, in_check: false };
//! let mut manager = Manager::new(Policy::default(), budget, root, Experience::default());
//!
//! // A search whose cost doubles with each ply.
//! let stopped_at = (1..).map(|depth| Duration::from_millis(1 << depth)).find(|&elapsed| {
//!     let nodes = elapsed.as_micros() as u64;
//!     let iteration =
//!         Iteration { elapsed, nodes, score: 0, best_move_changed: false, best_move_share: 0.6 };
//!     manager.after_iteration(iteration).is_some()
//! });
//! assert!(stopped_at.is_some_and(|elapsed| elapsed <= budget.hard_limit()));
//! ```

mod branching;
mod budget;
mod manager;
mod policy;
mod record;
mod tunable;
mod tuned;

pub use budget::{Budget, Clock};
pub use manager::{Experience, Iteration, Manager, Root};
pub use policy::Policy;
pub use record::{IterationRecord, Record, Stop};
pub use tunable::Tunable;

/// The clock policy's numbers.
pub fn tunables() -> &'static [Tunable] {
    tuned::TABLE
}
