//! Self-play games: generating, storing and reading them.

mod file;
mod generate;
pub(crate) mod record;
mod selfplay;

pub(crate) use file::read_games;
pub use file::{FORMAT, Settings, Tally, merge, read_settings};
pub use generate::{GenerateError, Job, generate};
pub use selfplay::{Opening, random_opening};
