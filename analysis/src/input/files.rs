//! Reading scenario and rules files, keeping the line of every entry.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use starbalance_sim::names;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::rules::{Rules, is_rules_sheet};
use super::targets::TargetText;
use super::{BadInput, Entry, Given, Origin, Scenario, Settings};
use crate::derived::Derivation;

pub const MAX_FILE_BYTES: u64 = 4 << 20;

const SCENARIO_KEYS: [&str; 11] = [
    "title",
    "model",
    "seeds",
    "first_seed",
    "samples",
    "rules",
    "set",
    "sweep",
    "vary",
    "derived",
    "target",
];
const DERIVED_KEYS: [&str; 5] = ["formula", "when", "unit", "better", "doc"];
const TARGET_KEYS: [&str; 11] = [
    "metric",
    "stat",
    "where",
    "min",
    "max",
    "title",
    "known",
    "rises_with",
    "falls_with",
    "across",
    "max_ratio",
];

pub(super) fn read_toml_rules(path: &Path) -> Result<Vec<Entry>, BadInput> {
    let text = read_text(path, MAX_FILE_BYTES)?;
    let source = Source::new(path, &text);
    source.in_order(&source.parse()?)
}

/// Whether a file has any key of a scenario, which a rules file cannot.
pub fn is_scenario(path: &Path) -> Result<bool, BadInput> {
    if is_rules_sheet(path) {
        return Ok(false);
    }
    let text = read_text(path, MAX_FILE_BYTES)?;
    let document = Source::new(path, &text).parse()?;
    Ok(document.keys().any(|key| SCENARIO_KEYS.contains(&names::normalise(key.get_ref()).as_str())))
}

impl Scenario {
    pub fn read(path: &Path) -> Result<Self, BadInput> {
        Self::parse(path, &read_text(path, MAX_FILE_BYTES)?)
    }

    /// `path` names the text in messages, and is where its rules file is looked for.
    pub fn parse(path: &Path, text: &str) -> Result<Self, BadInput> {
        let source = Source::new(path, text);
        let document = source.parse()?;
        let [title, model, seeds, first_seed, samples, rules, set, sweep, vary, derived, targets] =
            source.pick(&document, SCENARIO_KEYS, "a key of a scenario")?;
        let read_beside = |entry: Entry| {
            let beside = path.parent().unwrap_or(path).join(entry.text()?);
            Rules::read(&beside).map_err(|fault| entry.origin.fault(fault))
        };
        let missing_model = "a scenario must name its model, such as `model = \"towing\"`.";
        Ok(Self {
            title: source.entry("title", title)?.as_ref().map(Entry::text).transpose()?,
            model: source
                .entry("model", model)?
                .ok_or_else(|| source.whole().fault(missing_model))?,
            folder: path.parent().unwrap_or(path).to_owned(),
            settings: Settings {
                rules: source
                    .entry("rules", rules)?
                    .map(read_beside)
                    .transpose()?
                    .unwrap_or_default(),
                set: source.entries("set", set)?,
                sweep: source.entries("sweep", sweep)?,
                seeds: source.entry("seeds", seeds)?,
                first_seed: source.entry("first_seed", first_seed)?,
                vary: source.entries("vary", vary)?,
                samples: source.entry("samples", samples)?,
                derived: derived
                    .map(|table| source.derived(table))
                    .transpose()?
                    .unwrap_or_default(),
                targets: targets.map(|list| source.targets(list)).transpose()?.unwrap_or_default(),
                points: None,
                most_points: None,
            },
        })
    }
}

pub fn has_ending(path: &Path, endings: &[&str]) -> bool {
    path.extension()
        .is_some_and(|own| endings.iter().any(|ending| own.eq_ignore_ascii_case(ending)))
}

pub fn read_text(path: &Path, most_bytes: u64) -> Result<String, BadInput> {
    decode(&read_bytes(path, most_bytes)?, &Origin::of(path))
}

pub(super) fn read_bytes(path: &Path, most: u64) -> Result<Vec<u8>, BadInput> {
    let origin = Origin::of(path);
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(most + 1).read_to_end(&mut bytes))
        .map_err(|error| origin.fault(format!("cannot read the file: {error}")))?;
    if bytes.len() as u64 > most {
        return Err(origin.fault(format!("the file is over the limit of {} MiB.", most >> 20)));
    }
    Ok(bytes)
}

/// UTF-8, or whatever a byte-order mark says.
pub(super) fn decode(bytes: &[u8], origin: &Origin) -> Result<String, BadInput> {
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) if !text.contains('\0') => Ok(text.into_owned()),
        _ => Err(origin.fault("the file is not UTF-8 text. Save it again as UTF-8.")),
    }
}

type Node<'a, 'text> = &'a Spanned<DeValue<'text>>;

struct Source<'text> {
    path: &'text Path,
    text: &'text str,
    line_ends: Vec<usize>,
}

impl<'text> Source<'text> {
    fn new(path: &'text Path, text: &'text str) -> Self {
        Self { path, text, line_ends: text.match_indices('\n').map(|(end, _)| end).collect() }
    }

    fn whole(&self) -> Origin {
        Origin::of(self.path)
    }

    /// Counted from 0.
    fn line_of(&self, offset: usize) -> usize {
        self.line_ends.partition_point(|&end| end < offset)
    }

    fn at(&self, offset: usize) -> Origin {
        Origin(format!("{}:{}", self.path.display(), self.line_of(offset) + 1))
    }

    fn parse(&self) -> Result<DeTable<'text>, BadInput> {
        DeTable::parse(self.text).map(Spanned::into_inner).map_err(|error| {
            let Some(span) = error.span() else {
                return self.whole().fault(format!("this is not valid TOML: {}.", error.message()));
            };
            // Quoted with escapes, so that a no-break space or the like shows.
            let line = self.text.lines().nth(self.line_of(span.start)).unwrap_or_default();
            let line: String = line.chars().take(60).collect();
            self.at(span.start).fault(format!("{line:?} is not valid TOML: {}.", error.message()))
        })
    }

    /// The value of each of `keys`. Any other key is a fault.
    fn pick<'a, const N: usize>(
        &self,
        table: &'a DeTable<'text>,
        keys: [&str; N],
        what: &str,
    ) -> Result<[Option<Node<'a, 'text>>; N], BadInput> {
        let mut found = [None; N];
        for (key, node) in table {
            let origin = self.at(key.span().start);
            let index = names::find(key.get_ref(), &keys, what).map_err(|why| origin.fault(why))?;
            if found[index].replace(node).is_some() {
                return Err(origin.fault(format!("`{}` is given twice.", keys[index])));
            }
        }
        Ok(found)
    }

    fn scalar(&self, name: &str, node: Node) -> Result<String, BadInput> {
        let origin = || self.at(node.span().start);
        match node.get_ref() {
            DeValue::String(text) => Ok(text.to_string()),
            DeValue::Float(float) => Ok(float.as_str().to_owned()),
            DeValue::Boolean(flag) => Ok(flag.to_string()),
            DeValue::Integer(whole) if whole.radix() == 10 => Ok(whole.as_str().to_owned()),
            DeValue::Integer(_) => {
                Err(origin().fault(format!("write `{name}` in decimal digits.")))
            }
            DeValue::Datetime(_) => Err(origin().fault(format!(
                "TOML reads the value of `{name}` as a date or time. Put a range in quotes."
            ))),
            other => Err(origin().fault(format!(
                "`{name}` takes a number or a word, not this {}.",
                other.type_str()
            ))),
        }
    }

    fn entry(&self, name: &str, node: Option<Node>) -> Result<Option<Entry>, BadInput> {
        let Some(node) = node else { return Ok(None) };
        let value = match node.get_ref().as_array() {
            Some(items) => Given::List(
                items.iter().map(|item| self.scalar(name, item)).collect::<Result<_, _>>()?,
            ),
            None => Given::One(self.scalar(name, node)?),
        };
        Ok(Some(Entry { name: name.to_owned(), value, origin: self.at(node.span().start) }))
    }

    fn table<'a>(&self, name: &str, node: Node<'a, 'text>) -> Result<&'a DeTable<'text>, BadInput> {
        let fault = || {
            self.at(node.span().start)
                .fault(format!("`{name}` must be a table of names and values."))
        };
        node.get_ref().as_table().ok_or_else(fault)
    }

    fn entries(&self, name: &str, node: Option<Node<'_, 'text>>) -> Result<Vec<Entry>, BadInput> {
        node.map_or(Ok(Vec::new()), |node| self.in_order(self.table(name, node)?))
    }

    fn in_order(&self, table: &DeTable) -> Result<Vec<Entry>, BadInput> {
        let mut entries = Vec::new();
        self.flatten("", table, &mut entries)?;
        entries.sort_by_key(|&(offset, _)| offset);
        Ok(entries.into_iter().map(|(_, entry)| entry).collect())
    }

    /// Nested tables become dotted names, each with its place in the text.
    fn flatten(
        &self,
        prefix: &str,
        table: &DeTable,
        entries: &mut Vec<(usize, Entry)>,
    ) -> Result<(), BadInput> {
        const LONGEST_NAME: usize = 200;
        for (key, node) in table {
            let name = format!("{prefix}{}", key.get_ref());
            if name.len() > LONGEST_NAME {
                return Err(self
                    .at(key.span().start)
                    .fault(format!("this name is over {LONGEST_NAME} letters long.")));
            }
            match node.get_ref().as_table() {
                Some(inner) => self.flatten(&format!("{name}."), inner, entries)?,
                None => entries
                    .extend(self.entry(&name, Some(node))?.map(|entry| (node.span().start, entry))),
            }
        }
        Ok(())
    }

    fn derived(&self, table: Node<'_, 'text>) -> Result<Vec<Derivation>, BadInput> {
        let mut in_order: Vec<_> = self.table("derived", table)?.iter().collect();
        in_order.sort_by_key(|(key, _)| key.span().start);
        let read = |name: &str, node: Node<'_, 'text>| {
            let [formula, when, unit, better, doc] = match node.get_ref().as_table() {
                Some(fields) => self.pick(fields, DERIVED_KEYS, "a key of a derived metric")?,
                None => [Some(node), None, None, None, None],
            };
            let text = |key, node| self.entry(key, node)?.as_ref().map(Entry::text).transpose();
            let origin = self.at(node.span().start);
            let formula = self
                .entry(name, formula)?
                .ok_or_else(|| origin.fault(format!("`{name}` needs a `formula`.")))?;
            let short = Derivation::of(&formula)?.only_when(text("when", when)?);
            Ok(Derivation {
                unit: text("unit", unit)?.unwrap_or_default(),
                doc: text("doc", doc)?,
                better: self.entry("better", better)?,
                ..short
            })
        };
        in_order.into_iter().map(|(key, node)| read(key.get_ref(), node)).collect()
    }

    fn targets(&self, list: Node<'_, 'text>) -> Result<Vec<TargetText>, BadInput> {
        let one = std::slice::from_ref(list);
        let nodes = list.get_ref().as_array().map_or(one, |array| &array[..]);
        let read = |node| {
            let [
                metric,
                stat,
                at,
                min,
                max,
                title,
                known,
                rises_with,
                falls_with,
                across,
                max_ratio,
            ] = self.pick(self.table("target", node)?, TARGET_KEYS, "a key of a target")?;
            Ok(TargetText {
                origin: self.at(node.span().start),
                metric: self.entry("metric", metric)?,
                stat: self.entry("stat", stat)?,
                at: self.entries("where", at)?,
                min: self.entry("min", min)?,
                max: self.entry("max", max)?,
                title: self.entry("title", title)?,
                known: self.entry("known", known)?,
                rises_with: self.entry("rises_with", rises_with)?,
                falls_with: self.entry("falls_with", falls_with)?,
                across: self.entry("across", across)?,
                max_ratio: self.entry("max_ratio", max_ratio)?,
            })
        };
        nodes.iter().map(read).collect()
    }
}
