//! The criterion benchmarks are in `benches/`. The library only keeps former paths working: new
//! programs use `plyometer-arena` and `plyometer-stats`.

mod compat;

pub use compat::*;
