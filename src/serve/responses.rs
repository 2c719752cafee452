//! The fields of each command's JSON that clients can count on, for the OpenAPI document.
//! `reports` writes the JSON itself, with more fields, and a test holds it to these.
#![expect(dead_code, reason = "only their schemas are used")]

use schemars::JsonSchema;

type Named = serde_json::Map<String, serde_json::Value>;

#[derive(JsonSchema)]
pub struct Model {
    model: String,
    game: String,
    doc: String,
}

/// An input, a constant or a metric.
#[derive(JsonSchema)]
pub struct Item {
    name: String,
    kind: String,
    r#type: String,
    unit: String,
    doc: String,
}

#[derive(JsonSchema)]
pub struct RunAnswer {
    model: String,
    first_seed: u64,
    seeds: u64,
    points: u64,
    runs: u64,
    /// The parameters that differ from their defaults.
    set: Named,
    summary: Vec<SummaryRow>,
}

/// One metric at one point, with the swept parameters as further fields.
#[derive(JsonSchema)]
struct SummaryRow {
    point: u64,
    metric: String,
    n: u64,
    mean: Option<f64>,
    sd: Option<f64>,
    ci_low: Option<f64>,
    ci_high: Option<f64>,
    min: Option<f64>,
    p05: Option<f64>,
    p25: Option<f64>,
    p50: Option<f64>,
    p75: Option<f64>,
    p95: Option<f64>,
    max: Option<f64>,
    mean_of_runs: Option<f64>,
}

#[derive(JsonSchema)]
pub struct CompareAnswer {
    answer: String,
    runs: u64,
    seeds: u64,
    /// For a change.
    differences: Option<Vec<Difference>>,
    /// For `over`.
    ranking: Option<Vec<Named>>,
}

#[derive(JsonSchema)]
struct Difference {
    metric: String,
    mean_a: Option<f64>,
    mean_b: Option<f64>,
    diff: Option<f64>,
    ci_low: Option<f64>,
    ci_high: Option<f64>,
    verdict: String,
}

#[derive(JsonSchema)]
pub struct SensitivityAnswer {
    answer: String,
    method: String,
    runs: u64,
    indices: Vec<Named>,
}

#[derive(JsonSchema)]
pub struct TuneAnswer {
    answer: String,
    met: bool,
    parameters: Named,
    runs: u64,
    targets: Vec<Named>,
}

#[derive(JsonSchema)]
pub struct CheckAnswer {
    answer: String,
    passed: bool,
    runs: u64,
    targets: Vec<Judged>,
}

#[derive(JsonSchema)]
struct Judged {
    target: String,
    metric: String,
    verdict: String,
    estimate: Option<f64>,
}

#[derive(JsonSchema)]
pub struct ReplayAnswer {
    seed: u64,
    events: Vec<Event>,
    metrics: Named,
}

#[derive(JsonSchema)]
struct Event {
    kind: String,
    text: String,
}
