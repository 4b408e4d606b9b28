//! Tunes an engine's numeric options by SPSA (simultaneous perturbation stochastic approximation).
//!
//! For each pair of games, every parameter is raised for one side and lowered for the other, in
//! random directions. All then take a step towards the winner's values.
//!
//! ```no_run
//! use std::{ops::ControlFlow, sync::atomic::AtomicBool};
//! use plyometer_arena::tune::{Parameter, Tuner};
//! use plyometer_arena::*;
//!
//! let mut limits = Limits::default();
//! limits.time = "1+0.01".parse()?;
//! let engines = ["plus", "minus"].map(|name| EngineConfig::new(name, CommandLine::new("./e"), limits));
//! let (schedule, openings) = (Schedule::pairs(5000.try_into()?), Openings::generated(1, 8, false));
//! let tournament = Tournament::new(engines.into(), schedule, openings);
//!
//! let parameters = Parameter::resolve(&["FutilityMargin".parse()?], &tournament)?;
//! let tuner = Tuner::open(&tournament, parameters, 1, None)?;
//! tuner.run(&AtomicBool::new(false), |_| ControlFlow::<()>::Continue(()))?;
//! println!("{}", tuner.progress().tracks[0].result());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod parameter;
mod spec;
mod spsa;
mod tuner;

pub use parameter::{Parameter, ParameterError};
pub use spec::{ListError, Spec, SpecError};
pub use spsa::{Track, Trend};
pub use tuner::{Progress, Tuner};
