//! `plyometer manual`: the man page and shell completions, made from the help texts.

use std::io::{self, Write};

use clap::Command;
use clap_complete::Shell;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, roman};

use crate::console::{Outcome, say};

/// Print the man page, or completions for a shell
#[derive(clap::Args)]
#[command(after_help = "Example:\n  plyometer manual --completions bash")]
pub struct Args {
    /// Print completions for this shell instead
    #[arg(long, value_name = "SHELL")]
    completions: Option<Shell>,
}

pub fn run(args: &Args, mut program: Command) -> anyhow::Result<Outcome> {
    let mut text = Vec::new();
    match args.completions {
        Some(shell) => clap_complete::generate(shell, &mut program, "plyometer", &mut text),
        None => write_man_page(program, &mut text)?,
    }
    say!("{}", String::from_utf8(text)?.trim_end());
    Ok(Outcome::Success)
}

/// One page, with a section for each command.
fn write_man_page(program: Command, page: &mut impl Write) -> io::Result<()> {
    let mut program = program.disable_help_subcommand(true);
    program.build();
    let man = Man::new(program.clone());
    man.render_title(page)?;
    man.render_name_section(page)?;
    man.render_synopsis_section(page)?;
    for command in program.get_subcommands_mut() {
        // The help keeps its own lines, as `match` has tables there and no flags that clap knows.
        let mut section = Roff::new();
        section.control("SH", [&*command.get_name().to_uppercase()]).control("nf", []);
        section.text([roman(command.render_long_help().to_string())]).control("fi", []);
        section.to_writer(page)?;
    }
    Ok(())
}
