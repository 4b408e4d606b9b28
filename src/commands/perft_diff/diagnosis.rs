//! Prints what `perft-diff` found.

use plyometer_perft::Depth;
use plyometer_perft::debug::{Case, Finding, Miscount, Mistake, Symptom};
use serde_json::{Value, json};

use crate::console::flags::SubjectFlags;
use crate::console::{print_json, say};

const MISCOUNTS_SHOWN: usize = 5;

pub struct Diagnosis<'a> {
    pub finding: Option<Finding>,
    pub positions: usize,
    pub depth: Depth,
    pub seed: Option<u64>,
    pub subject: &'a SubjectFlags,
}

impl Diagnosis<'_> {
    pub fn print(&self) {
        let Some(finding) = &self.finding else {
            let plural = if self.positions == 1 { "" } else { "s" };
            return say!(
                "No fault in {} position{plural}, to depth {}.",
                self.positions,
                self.depth
            );
        };
        say!("Fault: {}.\n", headline(&finding.case.symptom));
        self.print_case(&finding.case);
        say!("\n{}", explanation(finding));
        if let Some(smallest) = &finding.smallest {
            say!("\nThe same fault with fewer pieces:\n");
            self.print_case(smallest);
        }
        match finding.case.symptom {
            Symptom::Crash(_) | Symptom::Hang(_) => {}
            _ if finding.confirmed => say!("\nshakmaty, an independent generator, confirms this."),
            _ => say!("\nshakmaty could not check this: the position is unreachable or too deep."),
        }
    }

    fn print_case(&self, Case { query, symptom }: &Case) {
        let (end, moves) = (query.end(), query.move_names());
        say!("{}\n", end.position());
        say!("FEN      {}", end.fen());
        if !moves.is_empty() {
            say!("From     {}", query.start().fen());
            say!("Moves    {}", moves.join(" "));
        }
        let (missing, extra) = mistakes(symptom);
        for (label, mistakes) in [("Missing", missing), ("Extra", extra)] {
            for alike in mistakes.chunk_by(|left, right| left.rule == right.rule) {
                say!("{label:8} {}: {}", names(alike).join(" "), alike[0].rule);
            }
        }
        for Miscount { name, theirs, ours } in miscounts(symptom).iter().take(MISCOUNTS_SHOWN) {
            say!("Count    {name}: {theirs}, but should be {ours}");
        }
        say!("Input    {}", self.subject.input(query).join("\n         "));
    }

    pub fn print_json(&self) {
        let finding = self.finding.as_ref();
        let culprit = finding.and_then(|finding| finding.culprit.as_ref());
        let smallest = finding.and_then(|finding| finding.smallest.as_ref());
        let mut fields = self.case_json(finding.map(|finding| &finding.case));
        fields["fault"] = finding.map(kind).into();
        fields["culprit"] = culprit.map(|mv| json!({ "move": mv.name, "rule": mv.rule })).into();
        fields["smallest"] = smallest.map(|case| self.case_json(Some(case))).into();
        fields["confirmed"] = finding.map(|finding| finding.confirmed).into();
        fields["positions"] = self.positions.into();
        fields["seed"] = self.seed.into();
        print_json(&fields);
    }

    fn case_json(&self, case: Option<&Case>) -> Value {
        let (query, symptom) = case.map(|case| (&case.query, &case.symptom)).unzip();
        let (missing, extra) = symptom.map(mistakes).unwrap_or_default();
        let rules = missing.iter().chain(extra).map(|mistake| (&mistake.name, mistake.rule));
        let counts = symptom.map(miscounts).unwrap_or_default().iter().map(|count| {
            let (found, expected) = (count.theirs.to_string(), count.ours.to_string());
            json!({ "move": count.name, "found": found, "expected": expected })
        });
        json!({
            "fen": query.map(|query| query.end().fen()),
            "start_fen": query.map(|query| query.start().fen()),
            "moves": query.map(|query| query.move_names()).unwrap_or_default(),
            "depth": query.map(|query| query.depth()),
            "missing": names(missing),
            "extra": names(extra),
            "rules": Value::from_iter(rules),
            "counts": Value::from_iter(counts),
            "problem": symptom.map(headline),
            "input": query.map(|query| self.subject.input(query)).unwrap_or_default(),
        })
    }
}

pub fn headline(symptom: &Symptom) -> String {
    match symptom {
        Symptom::MoveList { .. } => "the list of moves is wrong".to_owned(),
        Symptom::Counts(_) => "the list of moves is right, but the counts are not".to_owned(),
        Symptom::Total { theirs, ours } => format!("the total is {theirs}, but should be {ours}"),
        Symptom::Crash(how) => format!("the program {how}"),
        Symptom::Hang(waited) => format!("the program gave no answer within {waited:?}"),
    }
}

fn kind(finding: &Finding) -> &'static str {
    match finding.case.symptom {
        Symptom::Crash(_) => "crash",
        Symptom::Hang(_) => "hang",
        _ if finding.culprit.is_some() => "making",
        Symptom::MoveList { .. } => "generation",
        Symptom::Counts(_) => "counting",
        Symptom::Total { .. } => "total",
    }
}

fn explanation(Finding { case, culprit, .. }: &Finding) -> String {
    if let Some(culprit) = culprit {
        let (name, rule) = (&culprit.name, culprit.rule);
        return format!(
            "As a fresh FEN the position does not fail, so the fault is in making the move {name}:\n{rule}."
        );
    }
    let text = match case.symptom {
        Symptom::MoveList { .. } => {
            "It fails as a fresh FEN, so the fault is in generating moves (or in reading the FEN)."
        }
        Symptom::Counts(_) if case.query.depth().plies() == 1 => {
            "At depth 1 each move is one leaf, even one that ends the game. Check the depth that \
             perft starts with."
        }
        Symptom::Counts(_) => {
            "Asked directly, the positions after these moves are counted rightly. So the fault is in \
             undoing\na move, in counting the last ply without playing it, or in perft's hash table."
        }
        Symptom::Total { .. } => {
            "Every move's count is right, so the fault is in the sum. It needs at least 64 bits."
        }
        Symptom::Crash(_) => "It fails as a fresh FEN, with the input above.",
        Symptom::Hang(_) => "If it is only slow, raise --timeout.",
    };
    text.to_owned()
}

/// The missing and the extra moves.
fn mistakes(symptom: &Symptom) -> (&[Mistake], &[Mistake]) {
    match symptom {
        Symptom::MoveList { missing, extra } => (missing, extra),
        _ => (&[], &[]),
    }
}

fn miscounts(symptom: &Symptom) -> &[Miscount] {
    if let Symptom::Counts(counts) = symptom { counts } else { &[] }
}

fn names(mistakes: &[Mistake]) -> Vec<&str> {
    mistakes.iter().map(|mistake| mistake.name.as_str()).collect()
}
