//! Changing constants in the text of a rules file. A value is replaced where it stands, or one line
//! is added, and every other byte stays.

use std::ops::Range;

use starbalance_sim::{Parameter, Value, names};
use toml_edit::{Document, Item, TableLike, TomlError};

/// The top of the file, what follows a `[header]`, or the inside of `{ }`.
#[derive(Default)]
struct Section {
    /// What its keys are below, with a dot at the end. It is empty at the top.
    prefix: String,
    /// Where its bracket is.
    start: usize,
    is_inline: bool,
    /// The full name of each value in it, and where the value stands.
    values: Vec<(String, Range<usize>)>,
}

/// Adds what a table holds to the section `own`, and to further ones.
fn collect(table: &dyn TableLike, prefix: &str, own: usize, sections: &mut Vec<Section>) {
    for (key, item) in table.iter() {
        let (name, span) = (prefix.to_owned() + &names::normalise(key), item.span());
        let inner = item.as_table_like();
        let has_no_bracket = inner.is_some_and(TableLike::is_dotted)
            || matches!(item, Item::Table(table) if table.is_implicit());
        let (prefix, mut section) = (format!("{name}."), own);
        if let Some(span) = span.filter(|_| !has_no_bracket) {
            let (start, is_inline) = (span.start, item.is_value());
            sections[own].values.extend(is_inline.then_some((name, span)));
            if inner.is_some() {
                section = sections.len();
                sections.push(Section { prefix: prefix.clone(), start, is_inline, values: vec![] });
            }
        }
        inner.into_iter().for_each(|inner| collect(inner, &prefix, section, sections));
    }
}

fn written(value: Value) -> String {
    match value {
        Value::Number(number) if number.fract() == 0.0 && number.abs() < 1e15 => number.to_string(),
        other => serde_json::json!(other).to_string(),
    }
}

fn end_of_line(text: &str, at: usize) -> usize {
    text[at..].find('\n').map_or(text.len(), |newline| at + newline + 1)
}

/// Where the first constant goes: below the file's opening comments, unless they describe a header.
fn top(text: &str, has_headers: bool) -> usize {
    let past = |mark: &str| -> usize {
        text.split_inclusive('\n').take_while(|line| line.starts_with(mark)).map(str::len).sum()
    };
    match past("#") {
        _ if !has_headers => text.len(),
        // An editor finds `#:schema` only above every key.
        end if text[end..].starts_with('[') => past("#:"),
        end => end,
    }
}

/// The stretch of `text` to replace, and what with.
fn change(
    text: &str,
    constant: &Parameter,
    value: f64,
) -> Result<(Range<usize>, String), TomlError> {
    let (name, new) = (&constant.name, written(constant.value(value)));
    let mut sections = vec![Section::default()];
    collect(Document::parse(text)?.as_table(), "", 0, &mut sections);
    let mut all = sections.iter().flat_map(|section| &section.values);
    if let Some((_, span)) = all.find(|(own, _)| own == name) {
        let old = &text[span.clone()];
        let is_same = constant.parse(old.trim_matches(['"', '\''])) == Ok(value);
        return Ok((span.clone(), if is_same { old.to_owned() } else { new }));
    }
    let around = sections.iter().filter(|section| name.starts_with(&section.prefix));
    let section = around.max_by_key(|section| section.prefix.len()).unwrap_or(&sections[0]);
    let entry = format!("{} = {new}", &name[section.prefix.len()..]);
    let shared_parts =
        |own: &str| own.split('.').zip(name.split('.')).take_while(|(a, b)| a == b).count();
    let neighbour = section.values.iter().max_by_key(|(own, span)| (shared_parts(own), span.end));
    let at = match (neighbour, section.is_inline) {
        (Some((_, span)), true) => return Ok((span.end..span.end, format!(", {entry}"))),
        (None, true) => return Ok((section.start + 1..section.start + 1, entry)),
        (Some((_, span)), false) => end_of_line(text, span.end),
        (None, false) if section.prefix.is_empty() => top(text, sections.len() > 1),
        (None, false) => end_of_line(text, section.start),
    };
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let before = if at == 0 || text[..at].ends_with('\n') { "" } else { newline };
    Ok((at..at, format!("{before}{entry}{newline}")))
}

/// The text of a TOML rules file, with some constants at other values.
pub fn with_constants(text: &str, constants: &[(&Parameter, f64)]) -> Result<String, TomlError> {
    let mut text = text.to_owned();
    for &(constant, value) in constants {
        let (stretch, new) = change(&text, constant, value)?;
        text.replace_range(stretch, &new);
    }
    Document::parse(&text)?;
    Ok(text)
}

#[cfg(test)]
mod tests {
    use starbalance_sim::Catalog;

    use super::*;

    #[test]
    fn one_value_or_one_line_changes() {
        let catalog = Catalog::shipped();
        let chance = catalog.parameters().find(|known| known.name == "repair.mineral_chance");
        // Each case is a file, with `<old|new>` where it must change.
        for case in [
            "<|repair.mineral_chance = 0.25\n>",
            "# Mine<|\nrepair.mineral_chance = 0.25\n>",
            "# Early\nrepair.mineral_chance  =  <0.07|0.25> # Why\nfuel.price = 1\n\n# Late\nrepair.a = 1\n",
            "Repair.'Mineral Chance' = <'7%'|0.25>\n",
            "\"repair.mineral_chance\" = <\"25%\"|\"25%\">\n",
            "repair.a = 1 # Why\r\n<|repair.mineral_chance = 0.25\r\n>fuel.price = 1\r\n",
            "fuel.price = 1\n<|repair.mineral_chance = 0.25\n>\n# Late\n[towing]\na = 1\n",
            "#:schema a.json\n# Mine\n<|repair.mineral_chance = 0.25\n>\n[fuel]\nprice = 1\n",
            "#:schema a.json\n<|repair.mineral_chance = 0.25\n># Fuel\n[fuel]\nprice = 1\n",
            "<|repair.mineral_chance = 0.25\n>[repair.optimum_hours]\nhull = 1\n",
            "[repair] # Why\n<|mineral_chance = 0.25\n>\n[fuel]\n",
            "[fuel]\n[repair]\na = 1\n<|mineral_chance = 0.25\n>[repair.optimum_hours]\n",
            "repair = { a.b = 1<|, mineral_chance = 0.25> }\n",
            "repair = {<|mineral_chance = 0.25>}\n",
        ] {
            let parts: Vec<&str> = case.split(['<', '|', '>']).collect();
            let [old, new] = [1, 2].map(|side| [parts[0], parts[side], parts[3]].concat());
            assert_eq!(with_constants(&old, &[(chance.unwrap(), 0.25)]).unwrap(), new);
        }
    }
}
