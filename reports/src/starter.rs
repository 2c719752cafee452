//! What `init` makes from the models' descriptors: a rules file to edit, and JSON Schemas for editors.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use starbalance_sim::{Catalog, Parameter, Schema, ValueType};

const DRAFT: &str = "http://json-schema.org/draft-07/schema#";

fn constants(catalog: &Catalog) -> impl Iterator<Item = &Parameter> {
    let by_name: BTreeMap<&str, &Parameter> = catalog
        .parameters()
        .filter(|each| each.is_constant())
        .map(|each| (each.name.as_str(), each))
        .collect();
    by_name.into_values()
}

fn help(parameter: &Parameter) -> String {
    let unit =
        if parameter.unit.is_empty() { String::new() } else { format!(" {}", parameter.unit) };
    format!("{} ({}{unit})", parameter.doc, parameter.legal_text())
}

/// Every constant at its default, commented out.
pub fn rules_file(catalog: &Catalog) -> String {
    let mut text = "# Your version of the game. To change a constant, take away the # before it and edit its value.\n\
                    # Pass this file to any command with --rules; `tune --write` keeps these comments.\n"
        .to_owned();
    let mut last_help = String::new();
    for constant in constants(catalog) {
        if help(constant) != last_help {
            last_help = help(constant);
            text += &format!("\n## {last_help}\n");
        }
        let source = constant.basis.map_or("", |basis| basis.source.name());
        text += &format!(
            "# {} = {}   # {source}\n",
            constant.name,
            json!(constant.value(constant.default))
        );
    }
    text
}

/// Strings are allowed for numbers, as in `"7%"`.
fn value_schema(parameter: &Parameter) -> Value {
    let (description, default) = (help(parameter), parameter.value(parameter.default));
    let kind = match parameter.value_type {
        ValueType::Choice(_) => {
            return json!({ "description": description, "default": default, "enum": parameter.options() });
        }
        ValueType::Flag => "boolean",
        ValueType::Whole => "integer",
        ValueType::Number => "number",
    };
    json!({ "description": description, "default": default, "type": [kind, "string"], "minimum": parameter.legal.low, "maximum": parameter.legal.high })
}

/// TOML reads a dotted name as nested tables. In quotes it stays one key, which is let through.
fn tree<'a>(
    parameters: impl Iterator<Item = &'a Parameter>,
    leaf: impl Fn(&Parameter) -> Value,
) -> Value {
    let table = || json!({ "type": "object", "properties": {}, "patternProperties": { "\\.": {} }, "additionalProperties": false });
    let mut root = table();
    for parameter in parameters {
        let mut node = &mut root;
        for part in parameter.name.split('.') {
            if node.is_null() {
                *node = table();
            }
            node = &mut node["properties"][part];
        }
        *node = leaf(parameter);
    }
    root
}

/// The JSON Schema of a rules file, with every constant of the catalog.
pub fn rules_schema(catalog: &Catalog) -> Value {
    crate::record::joined([
        json!({ "$schema": DRAFT, "title": "starbalance rules" }),
        tree(constants(catalog), value_schema),
    ])
    .into()
}

fn for_model(schema: &Schema) -> Value {
    let set = json!({ "$ref": format!("#/definitions/{}_values", schema.name) });
    let ranges = json!({ "$ref": format!("#/definitions/{}_ranges", schema.name) });
    let metrics: Vec<&str> = schema.metrics.iter().map(|metric| metric.name.as_str()).collect();
    let target = json!({ "properties": { "metric": { "examples": metrics }, "where": set } });
    json!({
        "if": { "properties": { "model": { "const": schema.name } }, "required": ["model"] },
        "then": { "properties": { "set": set, "sweep": ranges, "vary": ranges, "target": { "items": target } } },
    })
}

/// The JSON Schema of a scenario file, with each model's parameters and metrics.
pub fn scenario_schema(catalog: &Catalog) -> Value {
    let field =
        |kind: Value, description: &str| json!({ "type": kind, "description": description });
    let text = |description: &str| field(json!("string"), description);
    let number = |description: &str| field(json!(["number", "string"]), description);
    let table = |description: &str| field(json!("object"), description);
    let closed = |required: &str, properties: Value| json!({ "type": "object", "required": [required], "additionalProperties": false, "properties": properties });
    let target = closed(
        "metric",
        json!({
            "title": text("The intent, in your words."),
            "metric": text("A metric of the model, or a derived one."),
            "stat": text("mean, min, max, or a quantile such as p95."),
            "where": table("The points at which it holds. Without it, all."),
            "min": number("The low end of the band."),
            "max": number("The high end of the band."),
            "rises_with": text("A swept parameter along which the figure rises."),
            "falls_with": text("A swept parameter along which the figure falls."),
            "across": text("A swept parameter across which max_ratio holds."),
            "max_ratio": number("No figure is over this many times another."),
            "known": text("Why the rules are known to miss it."),
        }),
    );
    let derived = closed(
        "formula",
        json!({
            "formula": text("Over the run's metrics and the parameters."),
            "when": text("Where this is false, the metric is null."),
            "unit": text("Its unit."),
            "doc": text("What it means."),
            "better": { "enum": ["higher", "lower", "neither"] },
        }),
    );
    let scenario = closed(
        "model",
        json!({
            "title": text("The question that the scenario asks."),
            "model": { "anyOf": [{ "enum": catalog.schemas().map(|schema| &schema.name).collect::<Vec<_>>() }, { "type": "string", "pattern": "[.]luau?$|^program:" }] },
            "seeds": number("Runs at each point."),
            "first_seed": number("The first seed."),
            "samples": number("Points that fill the ranges of [vary]."),
            "rules": text("A rules file, relative to this one."),
            "set": table("Parameters and their values."),
            "sweep": table("The axes of a grid: a list, FROM:TO:STEP, or all."),
            "vary": table("Ranges for samples, sensitivity and tune: LOW:HIGH."),
            "derived": { "type": "object", "additionalProperties": { "anyOf": [{ "type": "string" }, derived] } },
            "target": { "type": "array", "items": target },
        }),
    );
    let mut definitions = serde_json::Map::new();
    for schema in catalog.schemas() {
        definitions.insert(
            format!("{}_values", schema.name),
            tree(schema.parameters.iter(), value_schema),
        );
        definitions.insert(
            format!("{}_ranges", schema.name),
            tree(schema.parameters.iter(), |each| json!({ "description": help(each) })),
        );
    }
    let by_model = json!({ "allOf": catalog.schemas().map(for_model).collect::<Vec<_>>(), "definitions": definitions });
    crate::record::joined([
        json!({ "$schema": DRAFT, "title": "starbalance scenario" }),
        scenario,
        by_model,
    ])
    .into()
}
