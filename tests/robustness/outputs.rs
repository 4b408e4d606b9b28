//! No command destroys a file that it was not meant to replace, or finds that out only at the end.

use std::fs;
use std::os::unix::fs::symlink;

use crate::support::Folder;

/// Work that would outlast the tests, so that only a refusal made beforehand passes.
const ENDLESS: &str = "estimate 30 --seconds 100000";
const PGN: &str = "[Event \"mine\"]\n\n1. e4 1-0\n";

#[test]
fn a_file_of_another_kind_is_left_alone_whatever_its_name() {
    let folder = Folder::new();
    folder.json("perft 2 --state count");
    let others: [(&[u8], &str); 5] = [
        (&folder.read("count"), "but perft data"),
        (PGN.as_bytes(), "but PGN"),
        (b"4k3/8/8/8/8/8/8/4K2R w K - ;D1 15\n", "but EPD"),
        (b"\x7fELF\x02\x01\x01\0", "but binary data"),
        (b"#!/bin/sh\nexec engine\n", "but a program"),
    ];
    symlink("page.html", folder.path("link.html")).unwrap();
    for (contents, cause) in others {
        folder.write("page.html", contents);
        for name in ["page.html", "link.html"] {
            folder.run(&format!("{ENDLESS} --html {name}")).assert_refused(cause);
        }
        folder.run(&format!("{ENDLESS} --state page.html")).assert_refused("page.html");
        assert_eq!(folder.read("page.html"), contents);
    }
    folder.write("notes", "things to do\n");
    folder.run(&format!("{ENDLESS} --html notes")).assert_refused("but plain text");
    for _ in 0..2 {
        folder.json("estimate 3 --html report");
    }
}

#[test]
fn one_file_is_recognised_under_two_names() {
    let folder = Folder::new();
    folder.write("empty", "");
    fs::hard_link(folder.path("empty"), folder.path("hard")).unwrap();
    symlink("new", folder.path("dangling")).unwrap();
    symlink(".", folder.path("here")).unwrap();
    for (state, page) in
        [("sub/../new", "new"), ("empty", "hard"), ("new", "dangling"), ("here/new", "new")]
    {
        let run = folder.run(&format!("{ENDLESS} --state {state} --html {page}"));
        run.assert_refused("for two purposes");
    }
    assert!(!folder.path("new").exists());
}

#[test]
fn an_output_with_nowhere_to_go_is_refused_before_the_work() {
    let folder = Folder::new();
    folder.write("file", "");
    symlink("gone/page.html", folder.path("dangling")).unwrap();
    for place in ["file/page.html", "/proc/page.html", "dangling", "folder/", &"x".repeat(300)] {
        for command in [&format!("{ENDLESS} --html"), "perft 30 --state"] {
            folder.run(&format!("{command} {place}")).assert_refused("cannot write to");
        }
    }
}

#[test]
fn a_code_page_is_read_exactly_when_it_is_named() {
    let folder = Folder::new();
    folder.write("suite", b"4k3/8/8/8/8/8/8/4K2R w K \x96 bm 0\x960; id \"R\xe9ti\";\r\n");
    let solve = |encoding| {
        let mut command = folder.command("solve suite --nodes 1 --threads 1");
        crate::support::Run::of(command.env("PLYOMETER_ENCODING", encoding))
    };
    assert!(solve("windows-1252").with_status(0).stdout.contains("Réti"));
    assert!(solve("").with_status(0).stdout.contains("R\u{fffd}ti"));
    solve("klingon").assert_refused("PLYOMETER_ENCODING is `klingon`");
}
