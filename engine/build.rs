//! Chooses the network to embed: the file named by `PLYOMETER_NETWORK`, or else the shipped one.

use std::env;
use std::path::{Path, absolute};

fn main() {
    let path = match env::var_os("PLYOMETER_NETWORK").filter(|path| !path.is_empty()) {
        // This script runs in the crate's folder, but people build from the workspace's.
        Some(chosen) => absolute(Path::new("..").join(chosen)).expect("the path is not empty"),
        // Relative to the file that embeds it, so that a copied checkout embeds its own.
        None => "../../built-in.network".into(),
    };
    println!("cargo::rustc-env=EMBEDDED_NETWORK={}", path.display());
    println!("cargo::rerun-if-env-changed=PLYOMETER_NETWORK");
}
