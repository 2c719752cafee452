//! Reading TOML, and keeping the line of every entry.

use std::path::Path;

use starbalance_analysis::settings::{Entry, Given};
use starbalance_analysis::{BadInput, Origin};
use starbalance_sim::names;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::text::{MAX_FILE_BYTES, read_text};

pub(crate) fn read_toml_rules(path: &Path) -> Result<Vec<Entry>, BadInput> {
    let text = read_text(path, MAX_FILE_BYTES)?;
    let source = Source::new(path, &text);
    source.in_order(&source.parse()?)
}

pub(crate) type Node<'a, 'text> = &'a Spanned<DeValue<'text>>;

pub(crate) struct Source<'text> {
    path: &'text Path,
    text: &'text str,
    line_ends: Vec<usize>,
}

impl<'text> Source<'text> {
    pub fn new(path: &'text Path, text: &'text str) -> Self {
        Self { path, text, line_ends: text.match_indices('\n').map(|(end, _)| end).collect() }
    }

    pub fn whole(&self) -> Origin {
        Origin::of(self.path)
    }

    /// Counted from 0.
    fn line_of(&self, offset: usize) -> usize {
        self.line_ends.partition_point(|&end| end < offset)
    }

    pub fn at(&self, offset: usize) -> Origin {
        Origin(format!("{}:{}", self.path.display(), self.line_of(offset) + 1))
    }

    pub fn parse(&self) -> Result<DeTable<'text>, BadInput> {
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
    pub fn pick<'a, const N: usize>(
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

    pub fn entry(&self, name: &str, node: Option<Node>) -> Result<Option<Entry>, BadInput> {
        let Some(node) = node else { return Ok(None) };
        let value = match node.get_ref().as_array() {
            Some(items) => Given::List(
                items.iter().map(|item| self.scalar(name, item)).collect::<Result<_, _>>()?,
            ),
            None => Given::One(self.scalar(name, node)?),
        };
        Ok(Some(Entry { name: name.to_owned(), value, origin: self.at(node.span().start) }))
    }

    pub fn table<'a>(
        &self,
        name: &str,
        node: Node<'a, 'text>,
    ) -> Result<&'a DeTable<'text>, BadInput> {
        let fault = || {
            self.at(node.span().start)
                .fault(format!("`{name}` must be a table of names and values."))
        };
        node.get_ref().as_table().ok_or_else(fault)
    }

    pub fn entries(
        &self,
        name: &str,
        node: Option<Node<'_, 'text>>,
    ) -> Result<Vec<Entry>, BadInput> {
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
}
