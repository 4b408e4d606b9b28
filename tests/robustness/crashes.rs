//! Each resumable command is killed, interrupted and refused disk space at random moments.
//! `MISHAPS` sets how many times each of those befalls each command.

use std::fs::{self, File};
use std::thread;
use std::time::{Duration, Instant};

use rand::Rng;
use serde_json::Value;

use crate::confined::{BLOCK_BYTES, Trial};
use crate::stored::Stored;
use crate::support::{Folder, PLYOMETER};
use crate::{Random, seeded, setting};

#[derive(Clone, Copy, Debug)]
enum Mishap {
    Kill,
    CtrlC,
    FullDisk,
}

/// A command that keeps its work in the file `state`.
struct Job {
    command: String,
    /// The fields of its JSON that do not depend on timing.
    fields: &'static str,
    /// A file that it reads, as `input`.
    input: Vec<u8>,
    /// What marks each piece of work that it reports as finished on stdout.
    announcement: Option<&'static str>,
    /// The pieces of work that `state` holds, in the order that they were finished.
    finished: fn(Stored) -> Vec<Vec<u8>>,
    /// What it has written, in a form that does not depend on timing.
    product: fn(&Folder) -> Vec<Vec<u8>>,
}

/// An undisturbed run.
struct Reference {
    result: Value,
    product: Vec<Vec<u8>>,
    pieces: usize,
    time: Duration,
    largest_file: u64,
}

impl Job {
    fn new(fields: &'static str, command: &str) -> Self {
        Self {
            command: command.to_owned(),
            fields,
            input: Vec::new(),
            announcement: None,
            finished: |journal| journal.records.into_iter().skip(1).collect(),
            product: |_| Vec::new(),
        }
    }

    fn folder(&self) -> Folder {
        let folder = Folder::new();
        folder.write("input", &self.input);
        folder
    }

    fn finished(&self, folder: &Folder) -> Vec<Vec<u8>> {
        (self.finished)(Stored::split(&folder.read("state")))
    }

    fn complete(&self, folder: &Folder) -> (Value, Vec<Vec<u8>>) {
        let printed = folder.json(&self.command);
        let field = |name| printed.get(name).unwrap_or_else(|| panic!("no {name}")).clone();
        let result = self.fields.split(' ').map(field).collect();
        (result, (self.product)(folder))
    }

    fn reference(&self) -> Reference {
        let (folder, began) = (self.folder(), Instant::now());
        let ((result, product), time) = (self.complete(&folder), began.elapsed());
        let written = fs::read_dir(folder.root()).unwrap().map(Result::unwrap);
        let written = written.filter(|file| file.file_name() != "input");
        let largest_file = written.map(|file| file.metadata().unwrap().len()).max().unwrap();
        Reference { result, product, pieces: self.finished(&folder).len(), time, largest_file }
    }

    /// Runs until the `mishap`, and returns whether the command succeeded, and its stdout.
    fn suffer(
        &self,
        mishap: Mishap,
        folder: &Folder,
        reference: &Reference,
        random: &mut Random,
    ) -> (bool, String) {
        let moment = reference.time.mul_f64(random.random_range(0.0..0.7));
        let run = match mishap {
            Mishap::Kill => {
                let mut command = folder.command(&self.command);
                let file = |name| File::create(folder.path(name)).unwrap();
                let mut child = command.stdout(file("out")).stderr(file("err")).spawn().unwrap();
                thread::sleep(moment);
                child.kill().unwrap();
                let status = child.wait().unwrap();
                let [out, err] =
                    ["out", "err"].map(|name| String::from_utf8(folder.read(name)).unwrap());
                assert!(status.code().is_none_or(|code| code == 0), "{err}");
                return (status.success(), out);
            }
            Mishap::CtrlC => {
                let trial = Trial { interrupt_after: Some(moment), ..Trial::default() };
                let run = trial.run(folder, &self.command);
                assert!(matches!(run.status, Some(0 | 130)), "{:?}: {}", run.status, run.stderr);
                run
            }
            Mishap::FullDisk => {
                let blocks = random.random_range(0..reference.largest_file.div_ceil(BLOCK_BYTES));
                let trial = Trial { file_blocks: Some(blocks), ..Trial::default() };
                let run = trial.run(folder, &self.command);
                if run.status != Some(0) {
                    run.assert_refused("File too large");
                }
                run
            }
        };
        (run.status == Some(0), run.stdout)
    }

    fn loses_nothing(&self) {
        let (reference, random) = (self.reference(), &mut seeded(self.fields));
        let (mut folder, mut runs) = (self.folder(), 0);
        let mut compare = |folder: Folder| {
            let (result, product) = self.complete(&folder);
            assert_eq!(result, reference.result);
            assert!(product == reference.product, "the files differ from an undisturbed run's");
            assert_eq!(self.finished(&folder).len(), reference.pieces, "work was done twice");
            runs += 1;
        };
        let times = setting("MISHAPS").unwrap_or(1) as usize;
        for mishap in [Mishap::Kill, Mishap::FullDisk, Mishap::CtrlC].repeat(times) {
            // A mishap counts only if it comes before the end.
            loop {
                let before = self.finished(&folder);
                let (succeeded, stdout) = self.suffer(mishap, &folder, &reference, random);
                let after = self.finished(&folder);
                let announced = self.announcement.map_or(0, |mark| stdout.matches(mark).count());
                assert!(after.starts_with(&before), "{mishap:?} lost stored work");
                assert!(after.len() >= before.len() + announced, "{mishap:?} lost announced work");
                if !succeeded || after.len() < reference.pieces {
                    break;
                }
                compare(std::mem::replace(&mut folder, self.folder()));
            }
        }
        compare(folder);
        println!("{times} of each mishap, in {runs} runs");
    }
}

fn sorted(mut pieces: Vec<Vec<u8>>) -> Vec<Vec<u8>> {
    pieces.sort();
    pieces
}

fn text(folder: &Folder, name: &str) -> String {
    String::from_utf8(folder.read(name)).unwrap()
}

#[test]
fn perft() {
    Job::new("nodes divide", "perft 6 --divide --hash 1 --threads 2 --state state").loses_nothing();
}

#[test]
fn distinct() {
    Job::new("distinct nodes", "perft 4 --distinct --hash 1 --threads 2 --state state")
        .loses_nothing();
}

#[test]
fn estimate() {
    Job::new(
        "estimate std_error samples",
        "estimate 7 --samples 7e4 --seed 1 --threads 2 --state state",
    )
    .loses_nothing();
}

#[test]
fn a_match() {
    let engine = format!("-engine cmd={}", shell_words::quote(PLYOMETER));
    let job = Job::new(
        "games wins losses pairs endings",
        &format!(
            "match {engine} nodes=200 {engine} nodes=1 -each option.Hash=1 -openings generate -srand 1 \
         -rounds 12 -maxmoves 8 -resign score=200 -concurrency 2 -pgnout games min=true \
         -epdout ends --state state"
        ),
    );
    let product = |folder: &Folder| {
        let (games, ends) = (text(folder, "games"), text(folder, "ends"));
        let undated = |game: &str| game.lines().filter(|line| !line.starts_with("[Date")).collect();
        let games = games.split("[Event ").map(undated).map(String::into_bytes);
        sorted(games.chain(ends.lines().map(Vec::from)).collect())
    };
    Job { announcement: Some("Finished game"), product, ..job }.loses_nothing();
}

#[test]
fn solve() {
    let job = Job::new(
        "solved positions faults",
        "solve input --nodes 500 --option Hash=1 --threads 2 --csv table --state state",
    );
    let product = |folder: &Folder| {
        let mut table = csv::Reader::from_path(folder.path("table")).unwrap();
        let untimed = |row: csv::StringRecord| {
            let cells = row.iter().enumerate().filter(|&(column, _)| column != 1);
            cells.flat_map(|(_, cell)| cell.bytes()).collect()
        };
        table.records().map(Result::unwrap).map(untimed).collect()
    };
    let input = "4k3/P7/8/8/8/8/8/4K2R w K - am Kd1; id Problem;\n".repeat(60).into_bytes();
    Job { input, announcement: Some("Problem"), product, ..job }.loses_nothing();
}

#[test]
fn datagen() {
    let job =
        Job::new("games positions", "datagen state --games 12 --nodes 20 --seed 1 --threads 2");
    let product = |folder: &Folder| sorted(Stored::split(&folder.read("state")).records);
    Job { product, ..job }.loses_nothing();
}

#[test]
fn train() {
    let job = Job::new(
        "validation_loss epochs",
        "train input --width 64 --epochs 8 --threads 2 --output network --state state",
    );
    let finished = |checkpoint: Stored| {
        let Some(record) = checkpoint.records.first() else { return Vec::new() };
        let head = serde_json::Deserializer::from_slice(record).into_iter::<Value>().next();
        let epochs = head.unwrap().unwrap()["epochs"].take();
        epochs.as_array().unwrap().iter().map(|epoch| epoch.to_string().into()).collect()
    };
    let input = include_bytes!("../engine/format-1.games").into();
    Job { input, finished, product: |folder| vec![folder.read("network")], ..job }.loses_nothing();
}

#[test]
fn ctrl_c_does_not_wait_for_a_slow_game() {
    let (folder, interrupt_after) = (Folder::new(), Some(Duration::from_millis(300)));
    let run = Trial { interrupt_after, ..Trial::default() }
        .run(&folder, "datagen state --nodes 1000000000 --threads 1");
    run.with_status(130);
    assert!(
        Stored::split(&folder.read("state")).records.len() <= 1,
        "an unfinished game is stored"
    );
}

#[test]
fn a_first_game_that_the_pgn_has_no_room_for_is_kept() {
    let (folder, duel) = (Folder::new(), "match -rounds 1 -maxmoves 1 -srand 1 --state state");
    folder.run(&format!("{duel} -pgnout /dev/full")).assert_refused("No space left");
    let resumed = folder.run(&format!("{duel} -pgnout games")).with_status(0);
    assert!(resumed.stderr.contains("Resuming after 1 of 2 games"), "{}", resumed.stderr);
    assert_eq!(text(&folder, "games").matches("[Event ").count(), 2);
}
