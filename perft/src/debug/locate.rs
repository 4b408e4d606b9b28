//! Descends to a fault, tells making moves from generating them, and shrinks the position.

use std::sync::atomic::AtomicBool;

use plyometer_movegen::{Move, Role};

use super::{
    Answer, Case, Culprit, Error, Finding, Miscount, Mistake, Query, Setup, Subject, Symptom, ask,
    referee, rules,
};
use crate::Depth;
use crate::exact::{self, Settings};

/// Shrinking asks dozens of queries, so each must be quick.
const MAX_PLIES_TO_SHRINK: u32 = 4;

/// Compares `subject` with our own generator on all `positions`, at each depth up to `depth`, and
/// pins down the first fault. `report` is told each query as it is about to be asked.
pub fn find_fault(
    subject: &mut dyn Subject,
    positions: &[Setup],
    depth: Depth,
    settings: &Settings,
    stop: &AtomicBool,
    mut report: impl FnMut(&Query),
) -> Result<Option<Finding>, Error> {
    let mut examiner = Examiner { subject, settings, stop };
    // Shallow counts come first: they are quick, and lead to a fault by the fewest moves.
    for depth in (1..=depth.plies()).flat_map(Depth::new) {
        for &setup in positions {
            let query = Query::new(setup, depth);
            report(&query);
            if let Some(case) = examiner.examine(query)? {
                return examiner.pin_down(case).map(Some);
            }
        }
    }
    Ok(None)
}

struct Examiner<'a> {
    subject: &'a mut dyn Subject,
    settings: &'a Settings,
    stop: &'a AtomicBool,
}

impl Examiner<'_> {
    fn pin_down(&mut self, mut case: Case) -> Result<Finding, Error> {
        while let Some(deeper) = self.descend(&case)? {
            case = deeper;
        }
        let shortest = self.drop_needless_moves(&case)?;
        let (start, needed) = (shortest.query.start(), shortest.query.moves());
        let culprit = needed.first().map(|&mv| Culprit {
            name: start.name(mv),
            rule: rules::of_making(start.position(), mv),
        });
        let smallest = self.shrink(&shortest)?;
        let mut confirmed = true;
        for case in smallest.iter().chain([&case]) {
            confirmed &= referee::confirm(case, self.stop)?;
        }
        Ok(Finding { case, culprit, smallest, confirmed })
    }

    /// Asks `query`, and returns what is wrong with the answer.
    fn examine(&mut self, query: Query) -> Result<Option<Case>, Error> {
        let end = query.end();
        let ours = exact::divide(end.position().board(), query.depth(), self.settings, self.stop)?;
        let leaves = ours.iter().map(|(_, leaves)| leaves).sum();
        let symptom = match ask(self.subject, &query, leaves)? {
            Ok(answer) if answer.moves.is_empty() && answer.leaves() != 0 => {
                let problem =
                    "its perft prints a total, but no lines such as `e2e4: 20` to descend by";
                return Err(Error::Unusable(problem.to_owned()));
            }
            Ok(answer) => compare(&end, &ours, leaves, &answer),
            Err(symptom) => Some(symptom),
        };
        Ok(symptom.map(|symptom| Case { query, symptom }))
    }

    fn reproduce(&mut self, query: Query, symptom: &Symptom) -> Result<Option<Case>, Error> {
        Ok(self.examine(query)?.filter(|case| case.symptom.resembles(symptom)))
    }

    /// A case one ply further down, if the fault is there and shows when asked directly.
    fn descend(&mut self, case: &Case) -> Result<Option<Case>, Error> {
        let end = case.query.end();
        let is_suspect = |&mv: &Move| match &case.symptom {
            Symptom::Counts(counts) => counts.iter().any(|count| count.name == end.name(mv)),
            Symptom::Crash(_) | Symptom::Hang(_) => true,
            Symptom::MoveList { .. } | Symptom::Total { .. } => false,
        };
        let suspects = end.position().legal_moves().into_iter().filter(is_suspect);
        let mut queries = suspects.filter_map(|mv| case.query.below(mv));
        queries.find_map(|query| self.examine(query).transpose()).transpose()
    }

    /// The case from the latest fresh FEN that still shows it. Its first move, if it needs any,
    /// is made wrongly, since the fault goes away when the FEN is taken after that move.
    fn drop_needless_moves(&mut self, case: &Case) -> Result<Case, Error> {
        for plies in (1..=case.query.moves().len()).rev() {
            if let Some(shorter) = self.reproduce(case.query.skipping(plies), &case.symptom)? {
                return Ok(shorter);
            }
        }
        Ok(case.clone())
    }

    /// Removes pieces one at a time for as long as the fault stays.
    fn shrink(&mut self, case: &Case) -> Result<Option<Case>, Error> {
        let is_hang = matches!(case.symptom, Symptom::Hang(_));
        if is_hang || case.query.depth().plies() > MAX_PLIES_TO_SHRINK {
            return Ok(None);
        }
        let mut smallest = case.clone();
        loop {
            let board = *smallest.query.start().position().board();
            for square in board.occupied() & !board.role(Role::King) {
                if let Some(query) = smallest.query.without(square)
                    && referee::accepts(query.start())
                    && let Some(smaller) = self.reproduce(query, &case.symptom)?
                {
                    smallest = smaller;
                }
            }
            if *smallest.query.start().position().board() == board {
                return Ok((smallest != *case).then_some(smallest));
            }
        }
    }
}

fn compare(setup: &Setup, ours: &[(Move, u128)], leaves: u128, answer: &Answer) -> Option<Symptom> {
    let (mut missing, mut counts) = (Vec::new(), Vec::new());
    let mut unmatched: Vec<_> = answer.moves.iter().collect();
    for &(mv, ours) in ours {
        let name = setup.name(mv);
        let place =
            |fits: &dyn Fn(&(String, i128)) -> bool| unmatched.iter().position(|it| fits(it));
        // Some print all four promotions without naming the piece.
        let is_bare = |(theirs, _): &(String, _)| *theirs == name[..4];
        let has_bare =
            mv.promotion().is_some() && answer.moves.iter().filter(|it| is_bare(it)).count() == 4;
        let found = match has_bare {
            true => place(&|it| is_bare(it) && it.1.try_into() == Ok(ours)).or(place(&is_bare)),
            false => place(&|(theirs, _)| *theirs == name),
        };
        match found {
            // Some leave out a move with no leaves. Depth 1 shows whether they have it.
            None if ours == 0 => {}
            None => missing.push(Mistake { name, rule: rules::of_legal(setup.position(), mv) }),
            Some(index) => match unmatched.remove(index).1 {
                theirs if theirs.try_into() == Ok(ours) => {}
                theirs => counts.push(Miscount { name, theirs, ours }),
            },
        }
    }
    let blame = |(name, _): &(String, _)| Mistake {
        name: name.clone(),
        rule: rules::of_extra(setup, name),
    };
    let extra: Vec<_> = unmatched.into_iter().map(blame).collect();
    if !missing.is_empty() || !extra.is_empty() {
        Some(Symptom::MoveList { missing, extra })
    } else if !counts.is_empty() {
        Some(Symptom::Counts(counts))
    } else {
        let theirs = answer.leaves();
        (theirs.try_into() != Ok(leaves)).then_some(Symptom::Total { theirs, ours: leaves })
    }
}
