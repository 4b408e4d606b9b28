//! Small random changes to text, to binary data and to stored files.

use std::ops::Range;

use rand::Rng;
use rand::seq::{IndexedRandom, IteratorRandom};

use crate::Random;
use crate::stored::Stored;

const NUMBERS: &str = "0 0 1 1 2 -1 -0 3 7 64 99 100 101 127 128 200 255 256 1000 1024 32767 \
    -32768 65535 65536 999999999 1000000000 2147483647 -2147483648 4294967295 4294967296 \
    9223372036854775807 -9223372036854775808 18446744073709551615 18446744073709551616 \
    340282366920938463463374607431768211455 0.0 0.5 0.9999999999999999 1e-9 1e-300 5e-324 1e9 \
    1e19 1e38 1e300 1.7e308 -1e300 1e999 NaN inf -inf null";
const MARKS: [&str; 36] = [
    " ", "\t", "\n", "\n\n", "\r", "\0", "\"", "'", "\\", ",", ";", ":", ".", "=", "-", "+", "#",
    "%", "/", "*", "$", "(", ")", "[", "]", "{", "}", "<", "|", "é", "½", "İ", "\u{a0}",
    "\u{feff}", "🨀", "",
];
const WORDS: [[u8; 4]; 7] = [
    [0; 4],
    [0xff; 4],
    [0xff, 0x7f, 0xff, 0x7f],
    [0, 0x80, 0, 0x80],
    i32::MAX.to_le_bytes(),
    f32::MAX.to_le_bytes(),
    f32::INFINITY.to_le_bytes(),
];

/// Mostly changes whole words and numbers, which keeps much of the input readable.
pub fn text(input: &[u8], random: &mut Random) -> Vec<u8> {
    let mut bytes = input.to_vec();
    for _ in 0..*[1, 1, 1, 2, 2, 4].choose(random).unwrap() {
        let (place, new) = edit_text(&bytes, random);
        bytes.splice(place, new);
    }
    bytes
}

/// Mostly changes only a number, for input in which any other change is refused at once.
pub fn values(input: &[u8], random: &mut Random) -> Vec<u8> {
    if random.random_ratio(1, 4) {
        return text(input, random);
    }
    let (mut bytes, (place, new)) = (input.to_vec(), edit_number(input, random));
    bytes.splice(place, new);
    bytes
}

fn edit_number(bytes: &[u8], random: &mut Random) -> (Range<usize>, Vec<u8>) {
    let place = some_run(bytes, |byte| byte.is_ascii_digit() || byte == b'.', random);
    (place, NUMBERS.split(' ').choose(random).unwrap().into())
}

fn edit_text(bytes: &[u8], random: &mut Random) -> (Range<usize>, Vec<u8>) {
    let is_in_word = |byte: u8| byte.is_ascii_alphanumeric();
    let is_in_phrase = |byte: u8| !byte.is_ascii_whitespace();
    let is_in_line = |byte: u8| byte != b'\n';
    let kind = *[is_in_word, is_in_word, is_in_phrase, is_in_line].choose(random).unwrap();
    let [target, source] = [(); 2].map(|()| some_run(bytes, kind, random));
    let at = random.random_range(0..=bytes.len());
    let one_byte = at..bytes.len().min(at + 1);
    let mark = MARKS.choose(random).unwrap().as_bytes();
    match random.random_range(0..20) {
        0..6 => edit_number(bytes, random),
        6..9 => (target, bytes[source].into()),
        9..11 => (target, mark.into()),
        11 => (target, Vec::new()),
        12 | 13 => (at..at, mark.into()),
        14 => (at..at, mark.repeat(random.random_range(2..300))),
        15 => {
            let with_separator = &bytes[source.start..bytes.len().min(source.end + 1)];
            let copies = random.random_range(1..=(2000 / (1 + source.len())).clamp(1, 40));
            (target.start..target.start, with_separator.repeat(copies))
        }
        16 | 17 => (one_byte, bytes.choose(random).into_iter().copied().collect()),
        18 => (one_byte, vec![random.random()]),
        _ => (at..bytes.len(), Vec::new()),
    }
}

/// A stretch of bytes that `belong` together, or an empty one if there is none.
fn some_run(bytes: &[u8], belongs: fn(u8) -> bool, random: &mut Random) -> Range<usize> {
    let from = random.random_range(0..=bytes.len());
    let Some(inside) = (from..bytes.len()).chain(0..from).find(|&at| belongs(bytes[at])) else {
        return from..from;
    };
    let start = bytes[..inside].iter().rposition(|&byte| !belongs(byte)).map_or(0, |at| at + 1);
    start..(inside..bytes.len()).find(|&at| !belongs(bytes[at])).unwrap_or(bytes.len())
}

/// Favours the start, where the sizes and counts are.
pub fn binary(input: &[u8], random: &mut Random) -> Vec<u8> {
    let mut bytes = input.to_vec();
    let reach = bytes.len().min(*[32, 256, usize::MAX].choose(random).unwrap());
    let (at, word) = (random.random_range(0..=reach), WORDS.choose(random).unwrap());
    let mut fill = |start: usize, length: usize| {
        let stretch = bytes.iter_mut().skip(start).take(length);
        stretch.zip(word.iter().cycle()).for_each(|(byte, new)| *byte = *new);
    };
    match random.random_range(0..8) {
        0..3 => fill(at & !1, *[2, 4, 8].choose(random).unwrap()),
        3 => fill(at & !3, usize::MAX),
        4 => bytes.truncate(at),
        _ => bytes.get_mut(at).into_iter().for_each(|byte| *byte ^= 1 << random.random_range(0..8)),
    }
    bytes
}

/// Changes, repeats or drops a record, and makes the checksums agree.
pub fn stored(input: &[u8], random: &mut Random) -> Vec<u8> {
    let mut file = Stored::split(input);
    let records = &mut file.records;
    let index = random.random_range(0..records.len().max(1));
    let Some(record) = records.get(index).cloned() else { return input.to_vec() };
    let json_bytes = record.iter().position(|&byte| byte == b'\n').unwrap_or(record.len());
    let (json, rest) = record.split_at(if record.starts_with(b"{\"") { json_bytes } else { 0 });
    match random.random_range(0..12) {
        0 => records.push(record),
        1 => records.truncate(index + 1),
        2 => drop(records.remove(index)),
        3..8 if !json.is_empty() => records[index] = [&values(json, random), rest].concat(),
        _ if rest.is_empty() => records[index] = values(json, random),
        _ => records[index] = [json, &binary(rest, random)].concat(),
    }
    file.seal()
}
