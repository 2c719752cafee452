//! CSV with commas, semicolons or tabs.

use super::numbers::Marks;
use super::{Cell, HEADER_REACH, MAX_CELLS, Row, Table, too_many_cells};
use starbalance_analysis::{BadInput, Origin};

/// Reads the text with the separator that gives the header the highest `score`.
pub(super) fn table(
    name: &str,
    text: &str,
    score: impl Fn(&[Row]) -> Option<usize>,
) -> Result<Table, BadInput> {
    let scores = b";\t,".map(|separator| {
        (
            score(
                &rows(text, separator).map(|(row, _)| row).take(HEADER_REACH).collect::<Vec<_>>(),
            ),
            separator,
        )
    });
    let best = scores.iter().map(|&(score, _)| score).max().flatten();
    let winners: Vec<u8> = scores
        .iter()
        .filter(|&&(score, _)| score == best)
        .map(|&(_, separator)| separator)
        .collect();
    let (mut all, mut cells) = (Vec::new(), 0);
    // With one column nothing tells the separator, and a comma can only be part of a value.
    for (row, has_open_quote) in rows(text, winners[0]) {
        if has_open_quote {
            return Err(Origin(format!("{name}, row {}", row.number))
                .fault("a quote is opened and not closed."));
        }
        cells += row.cells.len();
        if cells > MAX_CELLS {
            return Err(too_many_cells(&Origin(name.to_owned())));
        }
        all.push(row);
    }
    let splits_at_commas = winners == [b','];
    Ok(Table {
        name: name.to_owned(),
        rows: all,
        marks: Marks::new(splits_at_commas),
        splits_at_commas,
    })
}

/// Each with whether a quote in it has run on over later lines.
fn rows(text: &str, separator: u8) -> impl Iterator<Item = (Row, bool)> {
    let mut reader = csv::ReaderBuilder::new();
    reader.has_headers(false).flexible(true).delimiter(separator);
    let mut number = 0;
    let row = move |record: csv::StringRecord| {
        // The reader passes over empty lines, which a spreadsheet numbers too.
        let start = record.position().map_or(0, |position| position.byte() as usize);
        let gap = text.as_bytes()[start..].iter().take_while(|byte| b"\r\n".contains(byte)).count();
        let breaks = text[..start + gap].bytes().rev().take_while(|byte| b"\r\n".contains(byte));
        let [feeds, returns] =
            b"\n\r".map(|end| breaks.clone().filter(|&byte| byte == end).count());
        number += feeds.max(returns) + usize::from(number == 0);
        let cells = (0..).zip(&record).filter_map(|(column, text)| Cell::typed(column, text));
        let is_open = |cell: &str| {
            cell.contains(['\n', '\r'])
                && !text[start..].contains(&format!("\"{}\"", cell.replace('"', "\"\"")))
        };
        (Row { number, cells: cells.collect(), width: record.len() }, record.iter().any(is_open))
    };
    let is_content = |(row, _): &(Row, bool)| !row.cells.is_empty();
    reader
        .from_reader(text.as_bytes())
        .into_records()
        .map_while(Result::ok)
        .map(row)
        .filter(is_content)
}
