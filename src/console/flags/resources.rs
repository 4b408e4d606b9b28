//! The flags that say what a count may use.

use plyometer_perft::exact::Settings;

use crate::console::flags::Threads;

const MAX_HASH_MEGABYTES: i64 = 1 << 25;

#[derive(clap::Args)]
pub struct ResourceFlags {
    #[command(flatten)]
    threads: Threads,
    /// The most memory for the table of subtree counts; 0 means no table
    #[arg(long, value_name = "MB", default_value_t = 256)]
    #[arg(value_parser = clap::value_parser!(u32).range(0..=MAX_HASH_MEGABYTES))]
    hash: u32,
}

impl ResourceFlags {
    pub fn settings(&self, seed: u64) -> Settings {
        Settings { threads: self.threads.count(), hash_megabytes: self.hash as usize, seed }
    }
}
