//! Numbers as spreadsheets in any country write them.

/// Marks that only ever separate thousands.
const SPACERS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];

/// Whether `text` is digits in groups of three, such as `12,345`.
fn is_grouped(text: &str, mark: char) -> bool {
    let is_digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
    let Some((first, rest)) = text.split_once(mark) else { return false };
    let leads = (1..=3).contains(&first.len()) && is_digits(first) && !first.starts_with('0');
    leads && rest.split(mark).all(|group| group.len() == 3 && is_digits(group))
}

/// Reads a whole number, such as `1234`, `1,234`, `1.234`, `1 234` or `1234.0`.
pub fn count(text: &str) -> Option<u64> {
    let whole = match text.rsplit_once(['.', ',']) {
        Some((whole, "0" | "00")) => whole,
        _ => text,
    };
    match SPACERS.into_iter().chain(['.', ',']).find(|&mark| is_grouped(whole, mark)) {
        Some(mark) => whole.replace(mark, "").parse().ok(),
        None => whole.parse().ok(),
    }
}
