//! Tables and charts, for the terminal and for self-contained HTML pages.
//!
//! A [`Table`] and a [`Chart`] print as text through `Display`, and go on a [`Page`] as they are.

mod chart;
pub mod figures;
mod flags;
mod page;
mod scale;
mod svg;
mod table;
mod terminal;

pub use chart::{Axis, Chart};
pub use flags::OutputFlags;
pub use page::Page;
pub use table::Table;
