//! Where a program puts its counts, as learned from an answer that is known.

use std::ops::RangeInclusive;

use super::line::{Grouping, Line, Token};
use super::spelling::Notation;
use crate::debug::{Answer, Query};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layout {
    notation: Notation,
    grouping: Grouping,
    count: Option<CountPlace>,
    total: Option<TotalPlace>,
    /// Whether no move follows the total.
    pub ends_in_total: bool,
}

/// Which number of a move's line is its count.
#[derive(Clone, Debug, PartialEq, Eq)]
struct CountPlace {
    place: isize,
    /// How many numbers such lines have.
    numbers: RangeInclusive<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct TotalPlace {
    label: Label,
    /// The number that tells the depth, if there is such a line for every depth.
    depth: Option<Label>,
}

/// A number, by the words round it. Those further off vary, such as units of time.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Label {
    opening: Option<String>,
    /// The last word before the number, or else the first after it.
    nearest: Option<String>,
    /// The numbers since the last word.
    skipped: usize,
}

/// What some lines say.
#[derive(Default)]
pub struct Reading<'a> {
    pub answer: Answer,
    /// Lines that seem to be about a move, but could not be read.
    pub doubtful: Vec<&'a str>,
}

impl Layout {
    /// The layout that makes the most of `lines`, given the `known` answer to `query`.
    pub fn learn(lines: &[String], query: &Query, known: &Answer) -> Self {
        let ways = [Notation::Coordinates, Notation::San]
            .into_iter()
            .flat_map(|notation| Grouping::ALL.map(|grouping| (notation, grouping)));
        let layouts = ways.map(|(notation, grouping)| {
            let lines: Vec<_> = lines.iter().map(|it| Line::read(it, notation, grouping)).collect();
            let count = CountPlace::learn(&lines, query, known);
            let total = TotalPlace::learn(&lines, query, known);
            let mut later = lines.iter().skip_while(|line| {
                total.as_ref().and_then(|total| total.find(line, query)).is_none()
            });
            let is_counted = |line: &Line| line.spelling.is_some() && line.numbers().count() > 0;
            let ends_in_total = total.is_some() && !(count.is_some() && later.any(is_counted));
            Self { notation, grouping, count, total, ends_in_total }
        });
        let worth = |layout: &Self| (layout.has_moves(), layout.has_total());
        let best = layouts.clone().find(|layout| worth(layout) == (true, true));
        best.or_else(|| layouts.rev().max_by_key(worth)).expect("there are several")
    }

    pub fn has_moves(&self) -> bool {
        self.count.is_some()
    }

    pub fn has_total(&self) -> bool {
        self.total.is_some()
    }

    /// Small counts do not show how thousands are marked, so a way that gives `leaves` is preferred.
    pub fn read<'a>(&self, lines: &'a [String], query: &Query, leaves: u128) -> Reading<'a> {
        let read_with = |grouping| {
            let mut reading = Reading::default();
            lines.iter().for_each(|line| self.add(line, grouping, query, &mut reading));
            reading
        };
        let is_right = |Reading { answer, .. }: &Reading| {
            let sum = Some(answer.sum()).filter(|_| self.has_moves());
            sum.into_iter().chain(answer.total).all(|found| found.try_into() == Ok(leaves))
        };
        let mut readings = [self.grouping].into_iter().chain(Grouping::ALL).map(read_with);
        readings.find(is_right).unwrap_or_else(|| read_with(self.grouping))
    }

    pub fn read_line<'a>(&self, text: &'a str, query: &Query) -> Reading<'a> {
        let mut reading = Reading::default();
        self.add(text, self.grouping, query, &mut reading);
        reading
    }

    fn add<'a>(&self, text: &'a str, grouping: Grouping, query: &Query, to: &mut Reading<'a>) {
        let line = Line::read(text, self.notation, grouping);
        let name = line.spelling.as_ref().and_then(|spelling| spelling.name(&query.end()));
        let count = self.count.as_ref().and_then(|count| count.find(&line, query));
        if let Some(counted) = name.zip(count) {
            to.answer.moves.push(counted);
        } else if let Some(total) = self.total.as_ref().and_then(|it| it.find(&line, query)) {
            to.answer.total = Some(total);
        } else if line.spelling.is_some() || mentions_move(text) {
            to.doubtful.push(text);
        }
    }
}

/// Whether a short word has a square in it, or a word is about castling.
fn mentions_move(text: &str) -> bool {
    let is_square = |pair: &[u8]| matches!(pair, [b'a'..=b'h', b'1'..=b'8']);
    let is_move = |word: &str| {
        word.len() <= 10 && word.as_bytes().windows(2).any(is_square) || word.contains("castl")
    };
    let text = text.to_ascii_lowercase();
    !text.contains('/') && text.split(|c: char| !c.is_alphanumeric()).any(is_move)
}

impl CountPlace {
    /// Most of the counts must be right. The others are faults, for the comparison to find.
    fn learn(lines: &[Line], query: &Query, known: &Answer) -> Option<Self> {
        let counted = lines.iter().filter(|line| line.numbers().count() > 0);
        let named: Vec<_> = counted
            .filter_map(|it| Some((it.spelling.as_ref()?.name(&query.end())?, it)))
            .collect();
        let right_at = |place| {
            named.iter().filter_map(move |(name, line)| {
                let (_, count) = known.moves.iter().find(|(known, _)| known == name)?;
                line.numbers().any(|it| it == (place, Some(*count))).then(|| line.numbers().count())
            })
        };
        let places = named.iter().flat_map(|(_, line)| line.numbers().map(|(place, _)| place));
        let mut places: Vec<_> = places.collect();
        places.sort_unstable_by_key(|place| (place.abs(), -place));
        places.dedup();
        let majority = named.len().max(known.moves.len()) / 2 + 1;
        let place = places.into_iter().find(|&place| right_at(place).count() >= majority)?;
        Some(Self { place, numbers: right_at(place).min()?..=right_at(place).max()? })
    }

    fn find(&self, line: &Line, query: &Query) -> Option<i128> {
        match line.numbers().count() {
            // At depth 1 some print the bare move.
            0 if query.depth().plies() == 1 && line.tokens.is_empty() => Some(1),
            count if !self.numbers.contains(&count) => None,
            _ => line.numbers().find(|&(place, _)| place == self.place)?.1,
        }
    }
}

impl TotalPlace {
    /// A place that holds the known total, and nothing else in any line.
    fn learn(lines: &[Line], query: &Query, known: &Answer) -> Option<Self> {
        let depth = Some(query.depth().plies().into());
        let holding = |line, value| labels(line).filter(move |it| it.1 == value).map(|it| it.0);
        let mut candidates = lines.iter().rev().flat_map(|line| {
            let depths = move || [None].into_iter().chain(holding(line, depth).map(Some));
            holding(line, known.total).flat_map(move |label| {
                depths().map(move |depth| Self { label: label.clone(), depth })
            })
        });
        candidates.find(|place| {
            let mut totals = lines.iter().filter_map(|line| place.find(line, query));
            totals.all(|total| Some(total) == known.total)
        })
    }

    fn find(&self, line: &Line, query: &Query) -> Option<i128> {
        let at = |label: &Label| labels(line).find(|(found, _)| found == label)?.1;
        let depth = Some(query.depth().plies().into());
        at(&self.label).filter(|_| self.depth.as_ref().is_none_or(|label| at(label) == depth))
    }
}

/// Each number of a line that holds no move.
fn labels(line: &Line) -> impl Iterator<Item = (Label, Option<i128>)> {
    let tokens = if line.spelling.is_some() { &[] } else { &line.tokens[..] };
    let word_in = |tokens: &[Token]| tokens.iter().find_map(Token::word).map(str::to_owned);
    tokens.iter().enumerate().filter_map(move |(at, token)| {
        let value = token.number()?;
        let skipped = tokens[..at].iter().rev().map_while(Token::number).count();
        let nearest = word_in(&tokens[(at - skipped).saturating_sub(1)..]);
        Some((Label { opening: word_in(&tokens[..1]), nearest, skipped }, value))
    })
}
