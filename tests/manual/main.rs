//! Holds the manual to the product. `src/help_tests.rs` checks that its command lines parse.

use std::fs;
use std::path::{Path, PathBuf};

use assert_cmd::Command;

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn read(path: &Path) -> String {
    let text = fs::read_to_string(root().join(path));
    text.unwrap_or_else(|error| panic!("{}: {error}", path.display())).replace('\r', "")
}

/// The pages under `docs`, by their paths from the root.
fn pages() -> impl Iterator<Item = PathBuf> {
    let entries = fs::read_dir(root().join("docs")).unwrap();
    let paths = entries.map(|entry| Path::new("docs").join(entry.unwrap().file_name()));
    paths.filter(|path| path.extension().is_some_and(|end| end == "md"))
}

/// Where each link of a page leads, unless that is the web.
fn links(page: &str) -> impl Iterator<Item = &str> {
    let prose = page.split("```").step_by(2);
    let targets = prose.flat_map(|text| text.split("](").skip(1));
    targets.filter_map(|text| text.split(')').next()).filter(|target| !target.contains("://"))
}

fn anchors(page: &str) -> impl Iterator<Item = String> {
    page.lines().filter(|line| line.starts_with('#')).map(|heading| {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "")
    })
}

#[test]
fn the_readme_leads_to_every_page() {
    let readme = read(Path::new("README.md"));
    for page in pages() {
        assert!(links(&readme).any(|target| Path::new(target) == page), "{}", page.display());
    }
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    for page in pages().chain(["README.md".into()]) {
        for link in links(&read(&page)) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let leads = root().join(&target).exists()
                && (anchor.is_empty() || anchors(&read(&target)).any(|found| found == anchor));
            assert!(leads, "{}: {link}", page.display());
        }
    }
}

#[test]
fn quoted_output_is_what_the_commands_print() {
    let page = read(Path::new("docs/statistics.md"));
    for (command, first_words) in [
        ("stats --pairs 127,4883,10712,5150,104 --sprt -1.75,0.25", "The SPRT passed"),
        ("plan --elo 5", "It takes"),
    ] {
        assert!(page.contains(command), "{command}");
        let quoted = page.split("```").find(|block| block.trim_start().starts_with(first_words));
        let mut plyometer = Command::new(env!("CARGO_BIN_EXE_plyometer"));
        let run = plyometer.args(command.split(' ')).assert().success();
        let printed = String::from_utf8_lossy(&run.get_output().stdout);
        assert!(printed.contains(quoted.unwrap().trim()), "{command} prints:\n{printed}");
    }
}
