//! Chooses the network to embed: the file named by `PLYOMETER_NETWORK`, or else the shipped one.

use std::env;
use std::path::{PathBuf, absolute};

fn main() {
    let chosen = env::var_os("PLYOMETER_NETWORK").filter(|path| !path.is_empty());
    let path = chosen.map_or_else(|| PathBuf::from("built-in.network"), PathBuf::from);
    let path = absolute(path).expect("the path is not empty");
    println!("cargo::rustc-env=EMBEDDED_NETWORK={}", path.display());
    println!("cargo::rerun-if-env-changed=PLYOMETER_NETWORK");
}
