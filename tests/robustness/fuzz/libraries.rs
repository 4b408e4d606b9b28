//! Parsers that are called directly, which is fast enough for millions of cases.

use std::io::Write;
use std::path::Path;
use std::time::Duration;

use plyometer_arena::usage::Usage;
use plyometer_arena::{CommandLine, TimeControl};
use plyometer_files::{Shard, TextLines};
use plyometer_movegen::{Epd, Position, Variant};
use plyometer_perft::Depth;
use plyometer_perft::debug::{Calibrated, Failure, Need, Program, Query, Setup, Suite, SuiteEntry};
use plyometer_stats::plan::{Bar, read_history};
use plyometer_stats::solve_time::{Curve, read_solve_times};
use plyometer_stats::{DrawRate, EloPrior};

use super::{ATTEMPTS, COUNTS, HISTORY, PGN, PROBLEMS, TIME_LOG, Verdict, fuzz, mutate};
use crate::support::Folder;

const VARIANTS: [Variant; 2] = [Variant::Standard, Variant::Chess960];

fn fuzz_text(name: &str, cases: u64, sample: &str, check: impl Fn(&str) -> Verdict) {
    let check = |bytes: &[u8]| check(&String::from_utf8_lossy(bytes));
    fuzz(name, cases, sample.as_bytes(), mutate::text, check);
}

fn fuzz_file(name: &str, sample: &str, check: impl Fn(&Path) -> Verdict) {
    let folder = Folder::new();
    fuzz(name, 200, sample.as_bytes(), mutate::text, |bytes| {
        folder.write("input", bytes);
        check(&folder.path("input"))
    });
}

/// A position that is taken must be written as it is read, and so must all that follow from it.
fn check_position(position: Position, variant: Variant) {
    let reread = |position: Position| Position::from_fen(&position.fen(variant), variant);
    assert_eq!(reread(position), Ok(position));
    for mv in position.legal_moves() {
        assert_eq!(position.board().parse_move(&mv.uci(variant).to_string()), Ok(mv));
        assert_eq!(reread(position.after(mv)), Ok(position.after(mv)));
    }
}

#[test]
fn fen() {
    for (name, sample) in [
        ("fen", "r3k2r/1P4p1/8/2pP3q/8/5N2/6p1/R3K2R w KQkq c6 0 12"),
        ("fen-960", "1rk3r1/8/8/8/3pP3/8/8/RR3K1R b HBgb e3 99 65535"),
    ] {
        fuzz_text(name, 2000, sample, |text| {
            let check =
                |variant| Position::from_fen(text, variant).map(|p| check_position(p, variant));
            VARIANTS.into_iter().try_for_each(check).into()
        });
    }
}

#[test]
fn epd_and_moves() {
    let sample = "4k3/P7/8/8/8/8/8/4K2R w K - 3 7 bm a7a8q e1g1; c0 \"a; b\"; am E1H1;";
    fuzz_text("epd", 4000, sample, |text| {
        let Ok(Epd { position, operations }) = Epd::parse(text, Variant::Standard) else {
            return Verdict::Refused;
        };
        let words = operations.iter().flat_map(|operation| &operation.operands);
        let mut moves = words.filter_map(|word| position.board().parse_move(word).ok());
        assert!(moves.all(|mv| position.legal_moves().contains(&mv)));
        Verdict::Taken
    });
}

#[test]
fn the_values_of_flags() {
    fuzz_text("time-control", 2000, "40/1:30.5+0.25", |text| text.parse::<TimeControl>().into());
    fuzz_text("command", 2000, "./a 'b c' \"d\"", |text| text.parse::<CommandLine>().into());
    fuzz_text("prior", 500, "skew:0,3.5,-1", |text| text.parse::<EloPrior>().into());
    fuzz_text("draw-rate", 500, "0.625", |text| text.parse::<DrawRate>().into());
    fuzz_text("bar", 500, "51.15%", |text| text.parse::<Bar>().into());
    fuzz_text("curve", 500, "0.764,21", |text| text.parse::<Curve>().into());
    fuzz_text("shard", 500, "3/16", |text| text.parse::<Shard>().into());
}

/// Answers the calibration on two kings rightly, and everything else with its text.
struct Babbler<'a>(&'a str);

impl Program for Babbler<'_> {
    fn print_divide(
        &mut self,
        query: &Query,
        _: Duration,
        _: bool,
        hear: &mut dyn FnMut(&str) -> bool,
    ) -> Result<(), Failure> {
        let kings = "Kf1 8\nKg1 8\nKh1 8\nKf2 8\nKh2 8\nKf3 8\nKg3 8\nKh3 8\nNodes 64";
        let text = if query.start().fen().starts_with("8/1k6") { kings } else { self.0 };
        text.lines().for_each(|line| _ = hear(line));
        Ok(())
    }
}

#[test]
fn a_divide() {
    let setup = Setup::from_fen("4k3/P7/8/8/8/8/8/4K2R w K", Variant::Standard).unwrap();
    let entry = SuiteEntry { line: 1, setup, counts: vec![(Depth::new(2).unwrap(), 1800)] };
    fuzz_text("divide", 100, "O-O: 600\nRh2 0\na7-a8=Q - 1,200\nNodes: 1800", |text| {
        entry.check(&mut Calibrated::new(Babbler(text), Need::Divide, None)).into()
    });
}

#[test]
fn encodings() {
    let utf16 = "\u{feff}Réti 🨀\r\nline\r".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(COUNTS.as_bytes()).unwrap();
    let folder = Folder::new();
    for (name, sample) in [("utf-16", utf16), ("gzip", gzip.finish().unwrap())] {
        fuzz(name, 200, &sample, mutate::binary, |bytes| {
            folder.write("input", bytes);
            let lines = TextLines::open(&folder.path("input"));
            lines.and_then(|mut lines| lines.try_for_each(|line| line.map(drop))).into()
        });
    }
}

#[test]
fn suites() {
    fuzz_file("counts", COUNTS, |path| Suite::read(path, Variant::Standard).into());
    fuzz_file("problems", PROBLEMS, |path| plyometer_arena::solve::Suite::read(path, false).into());
}

#[test]
fn spreadsheets() {
    fuzz_file("attempts", ATTEMPTS, |path| read_solve_times(path, Some(120.0)).into());
    fuzz_file("history", HISTORY, |path| read_history(path).into());
}

#[test]
fn games_and_time_logs() {
    fuzz_file("pgn-clocks", PGN, |path| Usage::default().read(path).into());
    fuzz_file("time-log", TIME_LOG, |path| Usage::default().read(path).into());
    fuzz_file("pgn-book", PGN, |path| plyometer_arena::Openings::read(path, 99, false).into());
}
