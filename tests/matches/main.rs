//! Drives `match`, `solve` and `tune` with the scripted engine of `examples/`.

#[path = "../support/mod.rs"]
mod binary;
mod evidence;
mod faults;
mod files;
mod flags;
mod games;
mod options;
mod resume;
mod runners;
mod solve;
mod support;
mod tune;
