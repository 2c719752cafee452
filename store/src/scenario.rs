//! The scenario file.

use std::path::Path;

use starbalance_analysis::derived::Derivation;
use starbalance_analysis::settings::{Entry, TargetText};
use starbalance_analysis::{BadInput, Scenario, Settings};
use starbalance_sim::names;

use crate::rules::{is_rules_sheet, read_rules};
use crate::text::{MAX_FILE_BYTES, read_text};
use crate::toml_file::{Node, Source};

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

/// Whether a file has any key of a scenario, which a rules file cannot.
pub fn is_scenario(path: &Path) -> Result<bool, BadInput> {
    if is_rules_sheet(path) {
        return Ok(false);
    }
    let text = read_text(path, MAX_FILE_BYTES)?;
    let document = Source::new(path, &text).parse()?;
    Ok(document.keys().any(|key| SCENARIO_KEYS.contains(&names::normalise(key.get_ref()).as_str())))
}

/// Reads a scenario file, and the rules file that it names.
pub fn read_scenario(path: &Path) -> Result<Scenario, BadInput> {
    parse_scenario(path, &read_text(path, MAX_FILE_BYTES)?)
}

/// `path` names the text in messages, and is where its rules file is looked for.
pub fn parse_scenario(path: &Path, text: &str) -> Result<Scenario, BadInput> {
    let source = Source::new(path, text);
    let document = source.parse()?;
    let [title, model, seeds, first_seed, samples, rules, set, sweep, vary, derived, targets] =
        source.pick(&document, SCENARIO_KEYS, "a key of a scenario")?;
    let read_beside = |entry: Entry| {
        let beside = path.parent().unwrap_or(path).join(entry.text()?);
        read_rules(&beside).map_err(|fault| entry.origin.fault(fault))
    };
    let missing_model = "a scenario must name its model, such as `model = \"towing\"`.";
    Ok(Scenario {
        title: source.entry("title", title)?.as_ref().map(Entry::text).transpose()?,
        model: source.entry("model", model)?.ok_or_else(|| source.whole().fault(missing_model))?,
        folder: path.parent().unwrap_or(path).to_owned(),
        settings: Settings {
            rules: source.entry("rules", rules)?.map(read_beside).transpose()?.unwrap_or_default(),
            set: source.entries("set", set)?,
            sweep: source.entries("sweep", sweep)?,
            seeds: source.entry("seeds", seeds)?,
            first_seed: source.entry("first_seed", first_seed)?,
            vary: source.entries("vary", vary)?,
            samples: source.entry("samples", samples)?,
            derived: derived.map(|table| source.derived(table)).transpose()?.unwrap_or_default(),
            targets: targets.map(|list| source.targets(list)).transpose()?.unwrap_or_default(),
            ..Settings::default()
        },
    })
}

impl<'text> Source<'text> {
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
