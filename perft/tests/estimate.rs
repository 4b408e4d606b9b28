//! Monte Carlo perft against known counts. Every test is seeded.

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicBool, Ordering};

use plyometer_movegen::{Board, Position, Variant};
use plyometer_perft::Depth;
use plyometer_perft::estimate::{
    Allocation, Design, Error, Estimate, Job, Limits, Method, Resampling, Settings, Warning,
    estimate, merge,
};

const START: &str = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq -";
const KIWIPETE: &str = "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq -";
const PROMOTIONS: &str = "n1n5/PPPk4/8/8/8/8/4Kppp/5N1N b - -";
const START_7: f64 = 3_195_901_860.0;
const KIWIPETE_6: f64 = 8_031_647_685.0;

fn board(fen: &str) -> Board {
    *Position::from_fen(fen, Variant::Chess960).unwrap().board()
}

fn sampling(design: impl Into<Design>, samples: u64, seed: u64) -> Settings {
    let limits = Limits { samples: Some(samples), ..Limits::default() };
    Settings { design: design.into(), limits, seed, ..Settings::default() }
}

fn try_run(fen: &str, depth: u32, settings: &Settings) -> Result<Estimate, Error> {
    estimate(&board(fen), Depth::new(depth).unwrap(), settings, &AtomicBool::new(false), |_| ())
}

fn run(fen: &str, depth: u32, settings: &Settings) -> Estimate {
    try_run(fen, depth, settings).unwrap()
}

#[track_caller]
fn assert_near(found: &Estimate, truth: f64, context: impl std::fmt::Debug) {
    assert_eq!(found.exact, None, "{context:?} should be sampled");
    assert!((found.value - truth).abs() < 4.0 * found.std_error, "{context:?}: {found}");
}

/// Checks the runs of many seeds for bias, and their error bars against their scatter.
#[track_caller]
fn assert_honest(runs: &[Estimate], truth: f64, context: impl std::fmt::Debug) {
    let seeds = runs.len() as f64;
    let mean = |of: &dyn Fn(&Estimate) -> f64| runs.iter().map(of).sum::<f64>() / seeds;
    let bias = mean(&|found| found.value - truth);
    let variance = mean(&|found| (found.value - truth).powi(2));
    let claimed = mean(&|found| found.std_error.powi(2));
    let covered = mean(&|found| (found.low..found.high).contains(&truth).into());
    assert!(bias.abs() < 3.5 * (claimed / seeds).sqrt(), "{context:?}: bias {bias}");
    assert!((0.6..1.6).contains(&(variance / claimed)), "{context:?}: {variance} for {claimed}");
    assert!(covered >= 0.88, "{context:?} covers {covered}");
}

fn run_job(fen: &str, depth: u32, adjust: impl Fn(&mut Job), settings: &Settings) -> Estimate {
    let mut job = Job::new(board(fen), Depth::new(depth).unwrap());
    adjust(&mut job);
    job.run(settings, &AtomicBool::new(false), |_| ()).unwrap()
}

#[test]
fn every_method_is_unbiased_with_honest_intervals() {
    for &method in Method::ALL {
        let runs = (1..=100).map(|seed| run(KIWIPETE, 6, &sampling(method, 1500, seed)));
        assert_honest(&Vec::from_iter(runs), KIWIPETE_6, method);
    }
}

#[test]
fn resampling_is_unbiased_with_honest_intervals() {
    let (always, design) = (
        |job: &mut Job| job.resampling = Resampling::Always,
        Design { full_plies: Some(0), ..Design::default() },
    );
    let runs = (1..=100).map(|seed| run_job(PROMOTIONS, 7, always, &sampling(design, 3000, seed)));
    assert_honest(&Vec::from_iter(runs), 1_482_218_224.0, "always");
}

#[test]
fn resampling_tames_a_deep_tree_on_any_number_of_threads() {
    let deep = |resampling, threads| {
        let threads = NonZeroUsize::new(threads).unwrap();
        let settings = Settings { threads, ..sampling(Method::Guided, 6000, 1) };
        run_job(START, 80, |job| job.resampling = resampling, &settings)
    };
    let (resampled, alone) = (deep(Resampling::Auto, 1), deep(Resampling::Never, 1));
    assert_near(&resampled, 1.8e124, "depth 80");
    assert!(resampled.relative_error() < alone.relative_error().min(0.2), "{resampled}\n{alone}");
    assert_eq!(resampled.value, deep(Resampling::Auto, 3).value);
}

#[test]
fn every_method_divides() {
    let mates_at_once = "r1bqkb1r/pppp1ppp/2n2n2/4p2Q/2B1P3/8/PPPP1PPP/RNB1K1NR w KQkq -";
    let (depth, stop) = (Depth::new(6).unwrap(), AtomicBool::new(false));
    let counts =
        plyometer_perft::exact::divide(&board(mates_at_once), depth, &Default::default(), &stop)
            .unwrap();
    for &method in Method::ALL {
        let found =
            run_job(mates_at_once, 6, |job| job.divide = true, &sampling(method, 30_000, 1));
        assert_eq!(found.divide.len(), counts.len());
        for (mv, part) in &found.divide {
            match counts.iter().find(|count| count.0 == *mv).unwrap().1 {
                0 => assert_eq!(part.exact, Some(0)),
                leaves => assert!(
                    (part.value - leaves as f64).abs() <= 5.0 * part.std_error,
                    "{method} {mv:?}: {part}"
                ),
            }
        }
        let sum: f64 = found.divide.iter().map(|(_, part)| part.value).sum();
        assert!((sum / found.value - 1.0).abs() < 1e-12, "{method}");
    }
}

#[test]
fn no_switch_biases_the_estimate() {
    let [walk, stratified, selective, tree, guided] =
        std::array::from_fn(|i| Method::ALL[i].into());
    let designs = [
        Design { antithetic: true, ..walk },
        Design { check_weight: Some(0.2), capture_weight: Some(3.0), ..walk },
        Design { exact_tail: Some(2), ..walk },
        Design { full_plies: Some(3), check_weight: Some(0.3), ..stratified },
        Design { full_plies: Some(0), selective_plies: Some(99), ..selective },
        Design { full_plies: Some(2), selective_plies: Some(0), antithetic: true, ..tree },
        Design { full_plies: Some(1), selective_plies: Some(1), antithetic: true, ..guided },
    ];
    let rules = Allocation::ALL.iter().map(|&rule| Design { allocation: Some(rule), ..tree });
    for design in designs.into_iter().chain(rules) {
        assert_near(&run(START, 7, &sampling(design, 20_000, 1)), START_7, design);
    }
}

#[test]
fn chess960_and_sharp_positions_agree_with_known_counts() {
    let shuffled = "2nnrbkr/p1qppppp/8/1ppb4/6PP/3PP3/PPP2P2/BQNNRBKR w HEhe -";
    for (fen, depth, truth) in [(shuffled, 6, 590_751_109.0), (PROMOTIONS, 7, 1_482_218_224.0)] {
        for &method in Method::ALL {
            assert_near(&run(fen, depth, &sampling(method, 20_000, 1)), truth, (fen, method));
        }
    }
}

#[test]
fn guidance_removes_most_of_the_variance() {
    let error = |method| run(START, 11, &sampling(method, 20_000, 1)).relative_error();
    assert!(error(Method::Walk) > 6.0 * error(Method::Guided));
}

#[test]
fn a_large_fit_beats_a_small_one() {
    let variance = |samples| {
        let found = run(START, 8, &sampling(Method::Guided, samples, 1));
        assert_near(&found, 84_998_978_956.0, samples);
        found.relative_error().powi(2) * samples as f64
    };
    assert!(variance(5_000) > 2.0 * variance(150_000));
}

#[test]
fn threads_do_not_change_the_answer_but_the_seed_does() {
    for &method in Method::ALL {
        let answer = |threads, seed| {
            let threads = NonZeroUsize::new(threads).unwrap();
            let found = run(START, 7, &Settings { threads, ..sampling(method, 70_001, seed) });
            assert_eq!(found.samples, 70_001);
            (found.value, found.std_error, found.nodes, found.distribution)
        };
        let alone = answer(1, 5);
        assert_eq!(alone, answer(3, 5), "{method}");
        assert_ne!(alone.0, answer(3, 6).0, "{method}");
    }
}

#[test]
fn small_trees_are_counted() {
    let (mated, kings) = ("R5k1/5ppp/8/8/8/8/8/4K3 b - -", "7k/8/8/8/8/8/8/K7 w - -");
    for (fen, depth, leaves) in
        [(START, 0, 1), (START, 1, 20), (START, 5, 4_865_609), (mated, 0, 1), (mated, 100, 0)]
    {
        let found = run(fen, depth, &sampling(Method::Walk, 100, 1));
        assert_eq!((found.exact, found.std_error), (Some(leaves), 0.0), "{fen} {depth}");
    }
    assert!(run(kings, 20, &sampling(Method::Guided, 100, 1)).exact.is_some());
}

#[test]
fn depth_100_stays_finite_and_warns() {
    for &method in Method::ALL {
        let found = run(START, 100, &sampling(method, 500, 1));
        assert!(found.value > 1e140 && found.high.is_finite() && found.std_error > 0.0, "{found}");
        assert!(
            matches!(found.warning, Some(Warning::HeavyTail | Warning::FewSamples)),
            "{method}"
        );
    }
}

#[test]
fn the_tiniest_budgets_give_a_result_with_a_warning() {
    for &method in Method::ALL {
        for samples in [0, 2, 3, 30] {
            let found = run(KIWIPETE, 8, &sampling(method, samples, 1));
            assert_eq!(found.samples, samples.max(2));
            assert!(found.high.is_finite() && found.warning.is_some(), "{method}: {found}");
        }
    }
}

#[test]
fn a_run_that_is_stopped_at_once_still_answers() {
    for &method in Method::ALL {
        let settings = Settings { design: method.into(), ..Settings::default() };
        let (depth, stop) = (Depth::new(7).unwrap(), AtomicBool::new(true));
        let found = estimate(&Board::start(), depth, &settings, &stop, |_| ()).unwrap();
        assert_near(&found, START_7, method);
    }
}

#[test]
fn a_run_ends_at_its_precision() {
    let limits = Limits { precision: Some(0.002), ..Limits::default() };
    let found = run(START, 7, &Settings { limits, ..sampling(Method::Walk, 0, 1) });
    assert!((0.0015..=0.002).contains(&found.relative_error()), "{found}");
}

#[test]
fn a_stopped_run_resumes_to_the_answer_of_an_unbroken_one() {
    let folder = tempfile::tempdir().unwrap();
    for method in [Method::Stratified, Method::Tree, Method::Guided] {
        let unbroken = sampling(method, 80_000, 3);
        let kept =
            Settings { state: Some(folder.path().join(method.to_string())), ..unbroken.clone() };
        let (depth, stop) = (Depth::new(7).unwrap(), AtomicBool::new(false));
        let halt = |_: &Estimate| stop.store(true, Ordering::Relaxed);
        assert_eq!(estimate(&Board::start(), depth, &kept, &stop, halt).unwrap().samples, 10_000);

        let resumed = run(START, 7, &kept);
        assert_eq!(resumed.samples, 80_000);
        assert_near(&resumed, START_7, method);
        if method != Method::Tree {
            assert_eq!(resumed.value, run(START, 7, &unbroken).value, "{method}");
        }
        assert_eq!(run(START, 7, &kept).value, resumed.value, "a finished run adds nothing");
    }
}

#[test]
fn shards_split_the_samples_and_draw_their_own() {
    let folder = tempfile::tempdir().unwrap();
    let files = ["1", "2", "3"].map(|name| folder.path().join(name));
    let parts = [0, 1, 2].map(|index| {
        let (shard, state) =
            (format!("{}/3", index + 1).parse().unwrap(), Some(files[index].clone()));
        run(START, 7, &Settings { shard, state, ..sampling(Method::Walk, 30_002, 1) })
    });
    assert_ne!(parts[0].value, parts[1].value);
    let merged = merge(&files).unwrap().estimate;
    assert_eq!(merged.samples, 30_002);
    assert_near(&merged, START_7, "merged");
    assert!((1.6..1.9).contains(&(parts[0].std_error / merged.std_error)));
    assert!(matches!(merge(&files[1..]), Err(Error::Shards(_))));
}

#[test]
fn settings_that_make_no_sense_are_refused() {
    let refusal = |design| try_run(KIWIPETE, 9, &sampling(design, 100, 1)).unwrap_err().to_string();
    let (walk, guided) = (Design::from(Method::Walk), Design::default());
    assert_eq!(
        refusal(Design { full_plies: Some(1), ..walk }),
        "the walk method has no full plies"
    );
    assert!(refusal(Design { check_weight: Some(0.0), ..walk }).contains("from 0.01 to 100"));
    assert!(refusal(Design { capture_weight: Some(f32::NAN), ..walk }).contains("not NaN"));
    assert!(refusal(Design { exact_tail: Some(0), ..walk }).contains("1 to 3 plies"));
    assert!(refusal(Design { full_plies: Some(7), ..guided }).contains("at most 3 fit"));
}
