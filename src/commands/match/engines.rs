//! The keys of `-engine` and `-each`.

use std::num::{NonZeroU32, NonZeroU64};
use std::ops::RangeInclusive;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use plyometer_arena::{CommandLine, EngineConfig, Limits, TimeControl};

use super::words::Pair;
use crate::console::engines::{file_name, own_program};

const MAX_ENGINES: usize = 256;
const TIMEOUT_SCALES: RangeInclusive<f64> = 0.01..=1000.0;
/// A match of two equal engines would show nothing, so one gets twice the nodes.
const SELF_PLAY_NODES: [u64; 2] = [4000, 2000];

/// The engines of a command line, or Plyometer twice if it has none.
pub fn configs(engines: &[Vec<Pair>], each: &[Pair]) -> Result<Vec<EngineConfig>> {
    ensure!(engines.len() != 1, "a match needs a second -engine");
    ensure!(engines.len() <= MAX_ENGINES, "a tournament has at most {MAX_ENGINES} engines");
    let mut configs = Vec::new();
    if engines.is_empty() {
        let program = own_program()?;
        let own = [Pair { key: "cmd", value: Some(&program) }];
        for nodes in SELF_PLAY_NODES {
            let mut config = config(own.iter().chain(each)).context("-each")?;
            if !config.limits.is_bounded() {
                config.limits.nodes = NonZeroU64::new(nodes);
                config.name += &format!("-{nodes}-nodes");
            }
            configs.push(config);
        }
    }
    for (keys, number) in engines.iter().zip(1..) {
        configs.push(limited(keys, each).with_context(|| format!("engine {number}"))?);
    }
    make_names_distinct(&mut configs);
    Ok(configs)
}

/// An engine whose searches end.
pub fn limited(keys: &[Pair], each: &[Pair]) -> Result<EngineConfig> {
    let config = config(keys.iter().chain(each))?;
    let has_limit = config.limits.is_bounded();
    ensure!(has_limit, "{} has no limit: give it tc=, st=, nodes= or depth=", config.name);
    Ok(config)
}

fn config<'a>(keys: impl Iterator<Item = &'a Pair<'a>>) -> Result<EngineConfig> {
    let mut config = EngineConfig::new("", CommandLine::new(""), Limits::default());
    let (command, limits) = (&mut config.command, &mut config.limits);
    let mut per_move = None;
    for &pair in keys {
        match pair.key {
            "cmd" => command.program = pair.parse()?,
            "dir" => command.dir = Some(pair.parse()?),
            "arg" => command.args.push(pair.parse()?),
            "args" => command.args.extend(CommandLine::split(pair.text()?)?),
            "name" => config.name = pair.text()?.replace(char::is_control, " "),
            "proto" => pair.choose(&[("uci", ())])?,
            "tc" => limits.time = pair.text()?.parse().context("tc")?,
            "st" => per_move = Some(TimeControl::per_move(pair.text()?).context("st")?),
            "timemargin" => {
                limits.margin = Some(Duration::from_millis(pair.parse::<u32>()?.into()))
            }
            "nodes" => limits.nodes = NonZeroU64::new(pair.parse()?),
            "depth" | "plies" => limits.depth = NonZeroU32::new(pair.parse()?),
            "ponder" => config.ponder = pair.switch()?,
            "whitepov" => config.white_scores = pair.switch()?,
            "restart" => config.restart = pair.value != Some("auto") && pair.switch()?,
            "initstr" => config.init.extend(pair.text()?.split("\\n").map(str::to_owned)),
            // UCI engines make no claims that could be trusted.
            "trust" => {}
            "stderr" => config.stderr = Some(pair.parse()?),
            "tscale" => {
                config.timeout_scale = pair.parse()?;
                ensure!(
                    TIMEOUT_SCALES.contains(&config.timeout_scale),
                    "tscale is from 0.01 to 1000"
                );
            }
            "conf" => bail!(
                "`conf` is not supported; write what Cute Chess's engines.json has for it as \
                 cmd=PATH dir=DIR option.NAME=VALUE"
            ),
            "book" | "bookdepth" => bail!(
                "`{}` is not supported; write `-openings file=BOOK.bin plies=N` for a Polyglot book \
                 that all engines share",
                pair.key
            ),
            "debug" => bail!("`debug` is not supported; write 'initstr=debug on', or -debug"),
            key => {
                let name = key.strip_prefix("option.").with_context(|| match pair.value {
                    None => format!("`{key}` is not supported; a program is written cmd={key}"),
                    Some(_) => {
                        format!("`{key}` is not supported; a UCI option is written option.{key}")
                    }
                })?;
                config.options.retain(|(earlier, _)| !earlier.eq_ignore_ascii_case(name));
                config.options.push((name.to_owned(), pair.value.unwrap_or("true").to_owned()));
            }
        }
    }
    match (per_move, limits.time) {
        (Some(time), TimeControl::Unlimited) => limits.time = time,
        (Some(_), _) => bail!("`tc` and `st` exclude each other"),
        (None, _) => {}
    }
    split_program(command)?;
    if config.name.trim().is_empty() {
        config.name = file_name(&config.command);
    }
    Ok(config)
}

/// Cute Chess lets `cmd` hold arguments too.
fn split_program(command: &mut CommandLine) -> Result<()> {
    ensure!(!command.program.is_empty(), "`cmd` is missing");
    if command.file().is_none() {
        let CommandLine { program, args, .. } = command.program.parse()?;
        command.program = program;
        command.args.splice(..0, args);
    }
    Ok(())
}

fn make_names_distinct(configs: &mut [EngineConfig]) {
    for index in 1..configs.len() {
        let name = configs[index].name.clone();
        if configs[..index].iter().any(|earlier| earlier.name == name) {
            let mut candidates = (2..).map(|number| format!("{name}_{number}"));
            let free = candidates.find(|name| configs.iter().all(|other| other.name != *name));
            configs[index].name = free.unwrap_or(name);
        }
    }
}
