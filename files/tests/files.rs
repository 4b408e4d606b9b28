//! Stored files under crashes and damage, and text in its many encodings.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use plyometer_files::{Format, Journal, MAX_LINE_BYTES, Problem, Shard, TextLines};
use serde_json::json;
use tempfile::TempDir;

const FORMAT: Format = Format { name: "test", version: 1 };

fn scratch() -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("file");
    (folder, path)
}

fn write_journal(path: &Path, records: &[&str]) -> Vec<u8> {
    let (mut journal, _) = Journal::open(path, FORMAT, &json!({"depth": 3})).unwrap();
    records.iter().for_each(|record| journal.append(record.as_bytes()).unwrap());
    fs::read(path).unwrap()
}

#[test]
fn a_journal_cut_anywhere_in_its_last_record_resumes_before_it() {
    let (_folder, path) = scratch();
    let first_only = write_journal(&path, &["first"]).len();
    let whole = write_journal(&path, &["second"]);
    for length in first_only..whole.len() {
        fs::write(&path, &whole[..length]).unwrap();
        assert_eq!(write_journal(&path, &["second"]), whole);
    }
    fs::write(&path, [&whole[..first_only], &[0; 4096]].concat()).unwrap();
    assert_eq!(write_journal(&path, &["second"]), whole);
}

#[test]
fn any_damaged_byte_is_refused_and_left_untouched() {
    let (_folder, path) = scratch();
    let whole = write_journal(&path, &["first", "second"]);
    for index in 0..whole.len() {
        let mut damaged = whole.clone();
        damaged[index] ^= 1;
        fs::write(&path, &damaged).unwrap();
        assert!(Journal::open(&path, FORMAT, &json!({"depth": 3})).is_err(), "byte {index}");
        assert_eq!(fs::read(&path).unwrap(), damaged);
    }
}

#[test]
fn other_settings_and_second_writers_are_refused_by_name() {
    let (_folder, path) = scratch();
    write_journal(&path, &[]);
    let error = Journal::open(&path, FORMAT, &json!({"depth": 4})).err().unwrap();
    assert!(error.to_string().contains("depth was 3 and is now 4"), "{error}");

    let _first = Journal::open(&path, FORMAT, &json!({"depth": 3})).unwrap();
    let error = Journal::open(&path, FORMAT, &json!({"depth": 3})).err().unwrap();
    assert!(matches!(error.problem, Problem::InUse));
}

#[test]
fn a_sealed_file_must_be_whole_and_of_a_known_version() {
    let (_folder, path) = scratch();
    FORMAT.write(&path, b"weights").unwrap();
    assert_eq!(FORMAT.read(&path).unwrap(), b"weights");

    let sealed = FORMAT.seal(b"weights");
    assert!((0..sealed.len()).all(|length| FORMAT.unseal(&sealed[..length], &path).is_err()));
    assert!(FORMAT.unseal(&[&sealed[..], b"x"].concat()[..], &path).is_err());
    let later = Format { version: 2, ..FORMAT }.seal(b"weights");
    let error = FORMAT.unseal(&later[..], &path).unwrap_err();
    assert!(matches!(error.problem, Problem::LaterVersion(2)));
}

#[test]
fn every_encoding_gives_the_same_numbered_lines() {
    let text = "# title\nRéti\n\n  last";
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(text.as_bytes()).unwrap();
    let encodings: [Vec<u8>; 8] = [
        text.into(),
        text.replace('\n', "\r\n").into(),
        text.replace('\n', "\r").into(),
        text.replace('\n', "\0\n").into(),
        format!("\u{feff}{text}\n").into(),
        text.chars().map(|c| c as u8).collect(),
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        gzip.finish().unwrap(),
    ];
    let (_folder, path) = scratch();
    for bytes in encodings {
        fs::write(&path, bytes).unwrap();
        let lines: Vec<_> = TextLines::open(&path).unwrap().map(Result::unwrap).collect();
        let content: Vec<_> = lines.iter().filter_map(|l| Some((l.number, l.content()?))).collect();
        assert_eq!(content, [(2, "Réti"), (4, "last")]);
    }
}

#[test]
fn long_utf16_keeps_characters_that_take_two_units() {
    let (_folder, path) = scratch();
    let text = "a🨀".repeat(20_000);
    let units = format!("\u{feff}{text}").encode_utf16().collect::<Vec<_>>();
    fs::write(&path, units.into_iter().flat_map(u16::to_be_bytes).collect::<Vec<_>>()).unwrap();
    assert_eq!(TextLines::open(&path).unwrap().next().unwrap().unwrap().text, text);
}

#[test]
fn a_journal_must_be_a_regular_file() {
    let (folder, _) = scratch();
    let error = Journal::open(folder.path(), FORMAT, &()).err().unwrap();
    assert!(error.to_string().ends_with("not a regular file"), "{error}");
}

#[test]
fn endless_lines_and_binary_data_are_refused() {
    let (_folder, path) = scratch();
    let problem_with = |bytes: &[u8]| {
        fs::write(&path, bytes).unwrap();
        TextLines::open(&path).unwrap().find_map(Result::err).unwrap().problem
    };
    assert!(matches!(problem_with(&vec![b'x'; MAX_LINE_BYTES + 1]), Problem::LongLine(1)));
    assert!(matches!(problem_with(b"text\nnot\0text"), Problem::Binary(2)));
}

#[test]
fn shards_cover_every_unit_once() {
    let shards = ["1/3", "2/3", "3/3"].map(|text| text.parse::<Shard>().unwrap());
    assert!((0..20).all(|unit| shards.iter().filter(|shard| shard.owns(unit)).count() == 1));
    assert!(["0/3", "4/3", "3", "1/0", "a/b"].iter().all(|text| text.parse::<Shard>().is_err()));
}
