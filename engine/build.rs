//! Chooses the network to embed: the file named by `PLYOMETER_NETWORK`, or else the shipped one.

use std::env;
use std::path::{Path, absolute};

fn main() {
    let path = match env::var_os("PLYOMETER_NETWORK").filter(|path| !path.is_empty()) {
        // This script runs in the crate's folder, but people build from the workspace's.
        Some(chosen) => Path::new("..").join(chosen),
        None => "built-in.network".into(),
    };
    let path = absolute(path).expect("the path is not empty");
    println!("cargo::rustc-env=EMBEDDED_NETWORK={}", path.display());
    println!("cargo::rerun-if-env-changed=PLYOMETER_NETWORK");
}
