//! `plyometer manual`: the man page and shell completions, made from the help texts.

use clap::Command;
use clap_complete::Shell;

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
        None => text.extend(man_page(program).into_bytes()),
    }
    say!("{}", String::from_utf8(text)?.trim_end());
    Ok(Outcome::Success)
}

/// One page, with each command's help as it is printed.
fn man_page(mut program: Command) -> String {
    let verbatim = |command: &mut Command| {
        let help = command.render_long_help().to_string().replace('\\', "\\e").replace('-', "\\-");
        format!(".nf\n{}.fi\n", help.lines().map(|line| format!("\\&{line}\n")).collect::<String>())
    };
    program.build();
    let mut page = format!(".TH PLYOMETER 1 \"\" \"Plyometer {}\"\n", env!("CARGO_PKG_VERSION"));
    page += &format!(".SH NAME\nplyometer \\- {}\n", env!("CARGO_PKG_DESCRIPTION"));
    page += &format!(".SH DESCRIPTION\n{}", verbatim(&mut program));
    for command in program.get_subcommands_mut().filter(|command| command.get_name() != "help") {
        page += &format!(".SH {}\n{}", command.get_name().to_uppercase(), verbatim(command));
    }
    page
}
