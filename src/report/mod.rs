//! Tables and charts, for the terminal and for self-contained HTML pages.
//!
//! A [`Table`] and a [`Chart`] print as text through `Display`, and go on a [`Page`] as they are.

mod chart;
mod conditions;
pub mod figures;
pub mod fit;
mod flags;
mod page;
pub mod ranking;
mod ratings;
mod scale;
mod svg;
mod table;
mod terminal;
mod verdict;

pub use chart::{Axis, Chart};
pub use conditions::{Conditions, EngineConditions, limits};
pub use fit::FitReport;
pub use flags::OutputFlags;
pub use page::Page;
pub use ratings::{Anchor, RatingList};
pub use table::Table;
pub use verdict::{Repeats, Verdict, score_line};
