//! Rows of totals, which are no settings of a game.

use super::{Row, Table};

/// What people and spreadsheets call such a row.
const WORDS: [&str; 20] = [
    "total",
    "totals",
    "subtotal",
    "sum",
    "totale",
    "totaal",
    "summe",
    "gesamt",
    "ergebnis",
    "suma",
    "summa",
    "razem",
    "итог",
    "итого",
    "合計",
    "集計",
    "合计",
    "总计",
    "汇总",
    "합계",
];

fn is_word(text: &str) -> bool {
    WORDS.contains(&text.trim_end_matches(':').to_lowercase().as_str())
}

fn has_word(row: &Row) -> bool {
    row.cells
        .iter()
        .flat_map(|cell| cell.text.split(|letter: char| !letter.is_alphabetic()))
        .any(is_word)
}

/// Whether a number is a sum, give or take this share of it.
fn is_near(number: f64, sum: f64, share: f64) -> bool {
    (sum - number).abs() < share * number.abs()
}

/// The rows below the header, and a note on each that is left out or in doubt.
///
/// A row is left out if it is called a total and its numbers are sums: of the rows above it, of
/// those since the last total, or, for the first row, of all below it. Where that could be chance,
/// all of `columns` must add up; otherwise one is enough. A row in doubt is kept.
pub(crate) fn without_totals<'a>(table: &'a Table, columns: &[u32]) -> (Vec<&'a Row>, Vec<String>) {
    let number = |row: &Row, column: u32| -> f64 {
        let text = row.cell(column).and_then(|cell| table.value(cell).ok());
        text.and_then(|text| text.trim_end_matches('%').parse().ok()).unwrap_or(0.0)
    };
    let sum = |rows: &[&Row], column: u32| rows.iter().map(|row| number(row, column)).sum::<f64>();
    let note = |row: &Row, what: &str| format!("{}, row {} {what}", table.whole().0, row.number);
    let rows: Vec<&Row> = table.rows[1..].iter().collect();
    let (mut kept, mut notes) = (Vec::new(), Vec::new());
    // For each column, the sum of the rows that are kept, up to the last one that was called a total.
    let (mut above, mut at_last_total, mut counted) =
        (vec![0.0; columns.len()], vec![0.0; columns.len()], 0);
    for (index, &row) in rows.iter().enumerate() {
        let is_called_total = has_word(row);
        if is_called_total || index + 1 == rows.len() {
            above
                .iter_mut()
                .zip(columns)
                .for_each(|(total, &column)| *total += sum(&kept[counted..], column));
            counted = kept.len();
        }
        // The figures shown may have been rounded, which matters only if the row has no other name.
        let is_only_total = is_called_total && row.cells.iter().any(|cell| is_word(&cell.text));
        let adds_up = |(position, &column): (usize, &u32)| {
            let below = if index == 0 { sum(&rows[1..], column) } else { f64::NAN };
            let sums = [above[position], above[position] - at_last_total[position], below];
            sums.into_iter().any(|sum| {
                is_near(number(row, column), sum, if is_only_total { 0.01 } else { 1e-6 })
            })
        };
        let is_last = index + 1 == rows.len() && index > 1;
        let sums = if is_called_total || is_last {
            columns.iter().enumerate().filter(|&each| adds_up(each)).count()
        } else {
            0
        };
        // One column may add up by chance, in a row called "Total war" or below a single row.
        let needed = if is_only_total && kept.len() != 1 { 1 } else { columns.len().max(1) };
        if is_called_total && sums >= needed {
            notes.push(note(row, "holds totals, and is passed over."));
            at_last_total.clone_from(&above);
            continue;
        } else if is_only_total || (is_called_total && sums > 0) || sums >= needed {
            notes.push(note(
                row,
                "may hold totals, but is played as a point. If it does, delete it.",
            ));
        }
        kept.push(row);
    }
    (kept, notes)
}
