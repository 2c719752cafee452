//! What there is to run, and what each model reads and reports.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use starbalance_analysis::Study;
use starbalance_analysis::settings::DESCRIBED;
use starbalance_sim::{Better, Catalog, Metric, Parameter, Schema};

use crate::document::{Document, Table};

/// A row for each model of the catalog, with its game and description.
pub fn models(catalog: &Catalog) -> Table {
    let rows = catalog
        .schemas()
        .map(|schema| vec![schema.name.clone(), schema.game.clone(), schema.doc.clone()]);
    Table::default().words(&["model", "game", "doc"]).rows(rows)
}

/// The rows of [`models`] as JSON objects.
pub fn models_json(catalog: &Catalog) -> Value {
    catalog
        .schemas()
        .map(|schema| json!({ "model": schema.name, "game": schema.game, "doc": schema.doc }))
        .collect()
}

/// Lists the models and the shipped `scenarios`, each of which is a path and its study.
pub fn overview(catalog: &Catalog, scenarios: &[(String, Study)]) -> Document {
    let mut page = Document::default();
    page.heading("Models");
    page.table(models(catalog));
    page.heading("Scenarios, which run from any folder");
    let rows =
        scenarios.iter().map(|(path, study)| vec![path.clone(), crate::answers::run::title(study)]);
    page.table(Table::default().words(&["scenario", "title"]).rows(rows));
    page
}

/// The inputs, metrics, timeline and constants of one model.
pub fn description(schema: &Schema) -> Document {
    let mut page = Document::default();
    page.heading(format!("{} ({}): {}", schema.name, schema.game, schema.doc));
    page.text(
        "Change an input or a constant with --set or --sweep, and constants also with --rules.",
    );
    page.heading("Inputs");
    page.table(inputs(schema));
    page.heading("Metrics");
    page.table(metrics(&schema.metrics));
    if let Some(timeline) = &schema.timeline {
        page.heading(format!("Timeline, by {}, written with --out", timeline.unit));
        page.table(metrics(&timeline.series));
    }
    page.heading("Constants");
    page.table(constants(schema.parameters.iter().filter(|parameter| parameter.is_constant())));
    page
}

/// Every parameter and metric of every model, each constant once.
pub fn reference(catalog: &Catalog) -> Document {
    let mut page = Document::default();
    page.heading("Parameter reference");
    page.text("This page is generated from the declarations in the code, and a test keeps it current. A constant's source is design (the game's document states it), borrowed (from a related game) or assumed (ours).");
    for schema in catalog.schemas() {
        page.heading(format!("Model {}", schema.name));
        page.text(format!(
            "{} It reads constants of: {}.",
            schema.doc,
            Vec::from_iter(systems(schema.parameters.iter())).join(", ")
        ));
        page.table(inputs(schema));
        page.table(metrics(&schema.metrics));
    }
    for system in systems(catalog.parameters()) {
        page.heading(format!("Constants of {system}"));
        let mut seen = BTreeSet::new();
        let members = catalog.parameters().filter(|parameter| system_of(parameter) == Some(system));
        page.table(constants(members.filter(|parameter| seen.insert(&parameter.name))));
    }
    page
}

fn system_of(parameter: &Parameter) -> Option<&str> {
    parameter.name.split_once('.').map(|(system, _)| system)
}

fn systems<'a>(parameters: impl Iterator<Item = &'a Parameter>) -> BTreeSet<&'a str> {
    parameters.filter_map(system_of).collect()
}

fn basics(parameter: &Parameter) -> Vec<String> {
    let is_random_number = parameter.may_be_random && parameter.value_type.is_numeric();
    let legal = parameter.legal_text() + if is_random_number { ", random" } else { "" };
    vec![
        parameter.name.clone(),
        parameter.value(parameter.default).to_string(),
        parameter.unit.clone(),
        legal,
    ]
}

fn inputs(schema: &Schema) -> Table {
    let inputs = schema.parameters.iter().filter(|parameter| !parameter.is_constant());
    let rows = inputs.map(|input| [basics(input), vec![input.doc.clone()]].concat());
    Table::default().words(&["input", "default", "unit", "legal", "meaning"]).rows(rows)
}

fn constants<'a>(constants: impl Iterator<Item = &'a Parameter>) -> Table {
    let mut last = None;
    let rows = constants.map(|constant| {
        let before = last.replace((&constant.doc, constant.basis));
        // The cells of a table share their meaning and mostly their source, which are said once.
        let is_next_cell = before.is_some_and(|(doc, _)| *doc == constant.doc);
        let source = constant.basis.map_or_else(String::new, |basis| {
            let is_said = is_next_cell && before.is_some_and(|(_, said)| said == Some(basis));
            let note = if is_said || basis.note.is_empty() {
                String::new()
            } else {
                format!(": {}", basis.note)
            };
            format!("{}{note}", basis.source.name())
        });
        let meaning = if is_next_cell { "as above".to_owned() } else { constant.doc.clone() };
        [basics(constant), vec![source, meaning]].concat()
    });
    Table::default()
        .words(&["constant", "default", "unit", "legal", "source", "meaning"])
        .rows(rows)
}

fn metrics(metrics: &[Metric]) -> Table {
    let row = |metric: &Metric| {
        let better = match metric.better {
            Better::Higher => "higher",
            Better::Lower => "lower",
            Better::Neither => "",
        };
        let name = format!("{}{}", metric.name, if metric.headline { " (headline)" } else { "" });
        vec![
            name,
            metric.kind.name().to_owned(),
            metric.unit.clone(),
            better.to_owned(),
            metric.doc.clone(),
        ]
    };
    Table::default()
        .words(&["metric", "type", "unit", "better", "meaning"])
        .rows(metrics.iter().map(row))
}

/// The items of [`description_json`], in the columns that all of them share.
pub fn description_table(schema: &Schema) -> Table {
    let cell = |value: &Value| match value {
        Value::Null => String::new(),
        Value::String(text) => starbalance_analysis::text::as_text(text).into_owned(),
        other => other.to_string(),
    };
    let rows = items(schema).map(|item| DESCRIBED.map(|column| cell(&item[column])).to_vec());
    Table::default().words(&DESCRIBED).rows(rows)
}

/// An object for each parameter of a model, then one for each metric.
pub fn description_json(schema: &Schema) -> Value {
    items(schema).collect()
}

fn items(schema: &Schema) -> impl Iterator<Item = Value> {
    let parameters = schema.parameters.iter().map(|parameter| {
        let bound = |end: f64| parameter.value_type.is_numeric().then(|| parameter.value(end));
        json!({
            "name": parameter.name,
            "kind": parameter.role(),
            "type": parameter.value_type.name(),
            "default": parameter.value(parameter.default),
            "min": bound(parameter.legal.low),
            "max": bound(parameter.legal.high),
            "usual_min": bound(parameter.usual.low),
            "usual_max": bound(parameter.usual.high),
            "options": parameter.options(),
            "unit": parameter.unit,
            "source": parameter.basis.map(|basis| basis.source.name()),
            "source_note": parameter.basis.map(|basis| basis.note),
            "doc": parameter.doc,
        })
    });
    let metrics = schema.metrics.iter().map(|metric| {
        let mut item = json!(metric);
        item["kind"] = json!("metric");
        item
    });
    parameters.chain(metrics)
}
