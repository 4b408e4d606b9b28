//! Self-play games: generating, storing and reading them.

mod file;
mod generate;
pub(crate) mod opening;
pub(crate) mod record;
pub(crate) mod selfplay;

pub use file::{FORMAT, Settings, Tally, merge, read_settings};
pub(crate) use file::{count, decode, read_games, read_records};
pub use generate::{GenerateError, Job, generate};
pub use opening::{Opening, random_opening};
