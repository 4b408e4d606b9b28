//! Stored files under crashes and damage, and text in its many encodings.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use plyometer_files::{Error, Format, Journal, MAX_LINE_BYTES, Problem, Shard, TextLines};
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
    let encodings: [Vec<u8>; 9] = [
        text.into(),
        text.replace('\n', "\r\n").into(),
        text.replace('\n', "\r").into(),
        text.replace('\n', "\0\n").into(),
        format!("\u{feff}{text}\n").into(),
        zipped(&[("book/", ""), ("book/a.epd", text), ("__MACOSX/._a.epd", "\0")]),
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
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
fn a_code_page_opens_and_loses_only_what_is_not_ascii() {
    let (_folder, path) = scratch();
    fs::write(&path, b"\"Andr\xe9\" 1\x960\r\n").unwrap();
    let line = TextLines::open(&path).unwrap().next().unwrap().unwrap();
    assert_eq!(line.text, "\"Andr\u{fffd}\" 1\u{fffd}0");
}

fn zipped(files: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, text) in files {
        archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[test]
fn an_archive_is_read_whole_or_refused() {
    let (_folder, path) = scratch();
    let read = |bytes: &[u8]| {
        fs::write(&path, bytes).unwrap();
        TextLines::open(&path)?.map(|line| Ok(line?.text)).collect::<Result<Vec<_>, Error>>()
    };
    let two = read(&zipped(&[("a", "1"), ("b", "2")])).unwrap_err();
    assert!(matches!(two.problem, Problem::NotOneFile(2)));
    assert_eq!(read(&zipped(&[("a", &"line\n".repeat(50_000))])).unwrap().len(), 50_000);

    let whole = zipped(&[("a", "first\nsecond\n")]);
    for index in 0..whole.len() {
        let mut damaged = whole.clone();
        damaged[index] ^= 1;
        assert!(read(&damaged).is_err() || read(&damaged).unwrap() == ["first", "second"]);
    }
}

#[cfg(unix)]
#[test]
fn a_lock_holds_under_every_name() {
    use plyometer_files::Lock;

    let (folder, path) = scratch();
    let [soft, hard] = ["soft", "hard"].map(|name| folder.path().join(name));
    std::os::unix::fs::symlink("file", &soft).unwrap();
    let is_in_use = |name| matches!(Lock::take(name).unwrap_err().problem, Problem::InUse);

    let before_it_exists = Lock::take(&soft).unwrap();
    assert!(is_in_use(&path));
    drop(before_it_exists);

    let journal = Journal::open(&soft, FORMAT, &()).unwrap();
    fs::hard_link(&path, &hard).unwrap();
    assert!(soft.is_symlink() && is_in_use(&path) && is_in_use(&hard));
    drop(journal);

    fs::write(folder.path().join("hard.lock"), "somebody's").unwrap();
    drop(Lock::take(&hard).unwrap());
    assert_eq!(fs::read(folder.path().join("hard.lock")).unwrap(), b"somebody's");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 4);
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
