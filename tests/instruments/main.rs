//! Drives `check` and `speed` as a user does.

mod check;
mod speed;
#[path = "../support/mod.rs"]
mod support;

/// The quoted command that runs the faulty engine with these arguments.
fn faulty(arguments: &str) -> String {
    let program = support::example("faulty_engine").to_str().unwrap().replace('\\', "/");
    shell_words::quote(&format!("'{program}' {arguments}")).into_owned()
}
