use std::fmt;

/// Rows of text under a header. Columns of numbers are aligned to the right.
pub struct Table {
    pub(super) header: Vec<String>,
    pub(super) rows: Vec<Vec<String>>,
}

impl Table {
    pub fn new(header: impl IntoIterator<Item = impl ToString>) -> Self {
        Self { header: header.into_iter().map(|cell| cell.to_string()).collect(), rows: Vec::new() }
    }

    /// Adds a row. A short one is filled with empty cells.
    pub fn row(&mut self, cells: impl IntoIterator<Item = impl ToString>) {
        let mut row: Vec<String> = cells.into_iter().map(|cell| cell.to_string()).collect();
        row.resize(self.header.len(), String::new());
        self.rows.push(row);
    }

    pub(super) fn is_numeric(&self, column: usize) -> bool {
        let starts_number = |c: char| c.is_ascii_digit() || "+-±<>".contains(c);
        self.rows.iter().any(|row| row[column].starts_with(starts_number))
            && (column > 0 || self.rows.iter().all(|row| row[0].starts_with(starts_number)))
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let all_rows = || std::iter::once(&self.header).chain(&self.rows);
        let layout: Vec<(usize, bool)> = (0..self.header.len())
            .map(|column| {
                let width = all_rows().map(|row| row[column].chars().count()).max();
                (width.unwrap_or(0), self.is_numeric(column))
            })
            .collect();
        let line = |row: &Vec<String>| {
            let cells = row.iter().zip(&layout).map(|(cell, &(width, numeric))| {
                if numeric { format!("{cell:>width$}") } else { format!("{cell:width$}") }
            });
            cells.collect::<Vec<_>>().join("  ").trim_end().to_owned()
        };
        f.write_str(&all_rows().map(line).collect::<Vec<_>>().join("\n"))
    }
}
