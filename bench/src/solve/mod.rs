//! Times engines on test suites.
