//! Drives `plyometer match` with the scripted engine of `examples/`.

mod faults;
mod flags;
mod games;
mod resume;
mod support;
