//! Changing constants in a rules file, and leaving its comments and layout as they are.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use starbalance_sim::{Value, names};
use toml_edit::{DocumentMut, Item, Table, TableLike};

use super::files::{MAX_FILE_BYTES, read_text};
use super::{BadInput, Origin};

pub struct RulesFile {
    path: PathBuf,
    /// What a new file starts from.
    template: Option<PathBuf>,
}

impl RulesFile {
    /// Makes sure, before any run, that the file can be written.
    pub fn claim(path: &Path, template: Option<&Path>) -> Result<Self, BadInput> {
        // Through a link, it is the file behind it that changes.
        let real = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let file = Self { path: real, template: template.map(Path::to_owned) };
        let origin = Origin(format!("--write {}", path.display()));
        if file.path.metadata().is_ok_and(|found| found.permissions().readonly()) {
            return Err(origin.fault("the file is read-only."));
        }
        file.draft()
            .map_err(|error| origin.fault(format!("cannot write there: {}.", error.kind())))?;
        Ok(file)
    }

    fn draft(&self) -> io::Result<tempfile::NamedTempFile> {
        let folder = self.path.parent().filter(|folder| !folder.as_os_str().is_empty());
        let create = |path: &Path| std::fs::File::create_new(path);
        tempfile::Builder::new().make_in(folder.unwrap_or(Path::new(".")), create)
    }

    /// Reads the file now, so that an edit made during a long search is kept.
    pub fn update(&self, constants: &[(&str, Value)]) -> io::Result<()> {
        let source = Some(&self.path).filter(|path| path.exists()).or(self.template.as_ref());
        let old = source
            .map(|path| read_text(path, MAX_FILE_BYTES))
            .transpose()
            .map_err(io::Error::other)?
            .unwrap_or_default();
        let mut document: DocumentMut = old.parse().map_err(io::Error::other)?;
        if document.is_empty() {
            // In a file of comments alone, they count as its tail, and would end up below the constants.
            let comments = document.trailing().as_str().unwrap_or_default().trim_end().to_owned();
            document.set_trailing("");
            document.decor_mut().set_prefix(if comments.is_empty() {
                comments
            } else {
                comments + "\n"
            });
        }
        for &(name, value) in constants {
            place(document.as_table_mut(), name, toml_value(value));
        }
        let mut new = document.to_string();
        if old.contains("\r\n") {
            new = new.replace("\r\n", "\n").replace('\n', "\r\n");
        }
        let mut draft = self.draft()?;
        draft.write_all(new.as_bytes())?;
        if let Ok(found) = self.path.metadata() {
            draft.as_file().set_permissions(found.permissions())?;
        }
        draft.as_file().sync_all()?;
        draft.persist(&self.path).map(drop).map_err(|failure| failure.error)
    }
}

fn toml_value(value: Value) -> toml_edit::Value {
    match value {
        Value::Number(number) if number.fract() == 0.0 && number.abs() < 1e15 => {
            (number as i64).into()
        }
        Value::Number(number) => number.into(),
        Value::Whole(whole) => whole.into(),
        Value::Flag(flag) => flag.into(),
        Value::Word(word) => word.into(),
    }
}

/// What is left of a dotted name below a key, however the key is spelt.
fn below<'a>(key: &str, name: &'a str) -> Option<&'a str> {
    let rest = name.strip_prefix(&names::normalise(key))?;
    if rest.is_empty() { Some(rest) } else { rest.strip_prefix('.') }
}

fn holds(item: &Item, name: &str) -> bool {
    let inside = |(key, item)| below(key, name).is_some_and(|rest| holds(item, rest));
    item.as_table_like().map_or(name.is_empty(), |table| table.iter().any(inside))
}

/// Replaces the constant where it stands, or adds it to the deepest table that it belongs in.
fn place(table: &mut dyn TableLike, name: &str, mut value: toml_edit::Value) {
    let paths = table.iter().filter_map(|(key, item)| Some((key, item, below(key, name)?)));
    let best = paths.max_by_key(|&(_, item, rest)| holds(item, rest));
    let (key, rest) = match best {
        Some((key, _, rest)) => (key.to_owned(), rest),
        None => {
            name.split_once('.').map_or((name.to_owned(), ""), |(key, rest)| (key.to_owned(), rest))
        }
    };
    let fresh = || {
        let mut dotted = Table::new();
        dotted.set_dotted(true);
        if rest.is_empty() { Item::Value(0.into()) } else { Item::Table(dotted) }
    };
    if !table.contains_key(&key) {
        table.insert(&key, fresh());
    }
    let Some(item) = table.get_mut(&key) else { return };
    if let Some(inner) = item.as_table_like_mut() {
        place(inner, rest, value);
    } else if let Some(old) = item.as_value_mut() {
        *value.decor_mut() = old.decor().clone();
        *old = value;
    }
}
