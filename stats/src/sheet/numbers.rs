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

/// Reads a whole number, such as `1234`, `1,234`, `1.234`, `1 234`, `1234.0` or `1.234E+03`.
pub fn count(text: &str) -> Option<u64> {
    if text.contains(['e', 'E']) {
        let number: f64 = text.replace(',', ".").parse().ok()?;
        return (number >= 0.0 && number.fract() == 0.0).then_some(number as u64);
    }
    let whole = match text.rsplit_once(['.', ',']) {
        Some((whole, "0" | "00")) => whole,
        _ => text,
    };
    ungrouped(whole, &['.', ',']).parse().ok()
}

fn ungrouped(text: &str, marks: &[char]) -> String {
    let mark = SPACERS.iter().chain(marks).find(|&&mark| is_grouped(text, mark));
    mark.map_or(text.to_owned(), |&mark| text.replace(mark, ""))
}

/// The decimal mark of a column. Only numbers such as `1,234` depend on it.
#[derive(Clone, Copy)]
pub struct DecimalMark(Option<char>);

/// Why a cell is not a number.
pub enum NumberError {
    Malformed,
    /// It may be a thousand times more or less, and the other cells do not settle which.
    Ambiguous,
}

impl DecimalMark {
    /// `is_fine` says that the unit is so small that cells may well all be over a thousand.
    pub fn of_column(cells: &[&str], delimiter: u8, is_fine: bool) -> Self {
        let is_used = |mark| cells.iter().any(|cell| evident_mark(cell) == Some(mark));
        let is_everywhere = |mark| cells.iter().all(|cell| cell.contains(mark));
        Self(match (is_used('.'), is_used(',')) {
            (true, false) => Some('.'),
            (false, true) => Some(','),
            (true, true) => None,
            _ if delimiter == b',' && !cells.iter().any(|cell| cell.contains(',')) => Some('.'),
            // Where the comma is the decimal mark, spreadsheets do not put it between cells.
            _ if is_fine => {
                (delimiter == b',' && !cells.iter().any(|cell| cell.contains('.'))).then_some('.')
            }
            // Separators of thousands would hardly be in every cell.
            _ => ['.', ','].into_iter().find(|&mark| cells.len() > 1 && is_everywhere(mark)),
        })
    }

    pub fn parse(self, text: &str) -> Result<f64, NumberError> {
        let mark = match evident_mark(text).or(self.0) {
            None if text.contains(['.', ',']) => return Err(NumberError::Ambiguous),
            mark => mark.unwrap_or('.'),
        };
        let (whole, fraction) = text.split_once(mark).unwrap_or((text, ""));
        let whole = ungrouped(whole, &['.', ',']);
        let plain = if fraction.is_empty() { whole } else { format!("{whole}.{fraction}") };
        plain.parse().ok().filter(|number: &f64| number.is_finite()).ok_or(NumberError::Malformed)
    }
}

/// The decimal mark, if `text` shows it without doubt.
fn evident_mark(text: &str) -> Option<char> {
    let last = text.chars().rfind(|c| matches!(c, '.' | ','))?;
    (!is_grouped(text, last)).then_some(last)
}
