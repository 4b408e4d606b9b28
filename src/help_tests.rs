//! Tests that the command lines in the help texts and the manual are accepted.

use std::ffi::OsString;
use std::fs;
use std::path::Path;

use clap::error::ErrorKind;
use clap::{CommandFactory, Parser};

use crate::{Cli, Command, arguments};

/// What may stand before a program's name in a shell.
const OPENERS: [&str; 6] = ["$", "|", "&&", ";", "exec", "time"];
/// What ends a command's arguments.
const OPERATORS: [&str; 8] = ["|", "&&", "||", ";", "&", "<", ">", ">>"];

/// The words of each call of `plyometer` in a shell script or a transcript.
fn calls(script: &str) -> Vec<Vec<String>> {
    let is_program = |word: &str| word == "plyometer" || word.ends_with("/plyometer");
    let mut calls = Vec::new();
    for line in script.replace("\\\n", " ").lines().filter(|line| line.contains("plyometer")) {
        let words = shell_words::split(line).unwrap_or_else(|error| panic!("{line}: {error}"));
        for (index, word) in words.iter().enumerate() {
            if is_program(word) && (index == 0 || OPENERS.contains(&&*words[index - 1])) {
                let own = words[index..].iter().take_while(|word| !OPERATORS.contains(&&***word));
                calls.push(own.cloned().collect());
            }
        }
    }
    calls
}

fn parse(words: &[String]) -> Result<(), clap::Error> {
    let invalid = |error| clap::Error::raw(ErrorKind::InvalidValue, format!("{error:#}"));
    match Cli::try_parse_from(arguments(words.iter().map(OsString::from).collect())) {
        Ok(Cli { command: Some(Command::Match(args)) }) => args.check().map_err(invalid),
        Ok(Cli { command: Some(Command::Tune(args)) }) => args.check().map_err(invalid),
        Err(error) if error.use_stderr() => Err(error),
        _ => Ok(()),
    }
}

/// Prose may name a command without its arguments, or with placeholders such as `DEPTH`.
fn parse_mention(words: &[String]) -> Result<(), clap::Error> {
    let is_placeholder = |word: &String| word.starts_with(|c: char| c.is_ascii_uppercase());
    let words = match words {
        // The first line of a stored file.
        [_, _, version] if version == "VERSION" || version == "1" => &words[..1],
        _ if words.iter().any(is_placeholder) => &words[..2],
        _ => words,
    };
    match parse(words) {
        Err(error) if error.kind() == ErrorKind::MissingRequiredArgument => Ok(()),
        outcome => outcome,
    }
}

/// The complaint about each faulty call in a Markdown page, and the number of calls.
fn faults(page: &str) -> (Vec<String>, usize) {
    let mut outcomes = Vec::new();
    for (index, part) in page.split("```").enumerate() {
        if index % 2 == 1 {
            outcomes.extend(calls(part).into_iter().map(|words| (parse(&words), words)));
        } else {
            let spans = part.split('`').skip(1).step_by(2).map(|span| span.replace('\n', " "));
            let mentions = spans.flat_map(|span| calls(&span));
            outcomes.extend(mentions.map(|words| (parse_mention(&words), words)));
        }
    }
    let count = outcomes.len();
    let complaint = |(outcome, words): (Result<(), clap::Error>, Vec<String>)| {
        Some(format!("{}: {}", words.join(" "), outcome.err()?))
    };
    (outcomes.into_iter().filter_map(complaint).collect(), count)
}

#[test]
fn each_commands_help_has_an_example_that_parses() {
    for command in Cli::command().get_subcommands_mut() {
        let (help, name) = (command.render_help().to_string(), command.get_name());
        let examples = calls(help.split_once("\nExample").map_or("", |(_, examples)| examples));
        let uses_command = |words: &Vec<String>| words.get(1).is_some_and(|word| word == name);
        assert!(examples.iter().any(uses_command), "{name} has no example");
        for words in examples {
            parse(&words).unwrap_or_else(|error| panic!("{}: {error}", words.join(" ")));
        }
    }
}

#[test]
fn each_command_line_in_the_manual_parses() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let docs = fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = docs.filter(|path| path.extension().is_some_and(|end| end == "md"));
    let mut total = 0;
    for path in pages.chain([root.join("README.md")]) {
        let (faults, count) = faults(&fs::read_to_string(&path).unwrap().replace('\r', ""));
        assert!(faults.is_empty(), "{}:\n{}", path.display(), faults.join("\n"));
        total += count;
    }
    assert!(total > 50, "only {total} command lines were found");
}

#[test]
fn mistaken_examples_are_noticed() {
    for page in [
        "```sh\nplyometer perft\n```",
        "```\n$ plyometer perft 5 \\\n  --devide > out.txt\n```",
        "```sh\ntrue && ./plyometer match -each tc=fast\n```",
        "Try `plyometer prefect DEPTH`.",
        "Try `plyometer plan --bar 51`.",
    ] {
        assert_eq!(faults(page).0.len(), 1, "{page}");
    }
}
