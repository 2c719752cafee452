//! Playing a model through the batch interface, and comparing it with exact values.

use starbalance_sim::{Batch, Catalog, Conflict, Prepared, Schema};

pub const SEEDS: u64 = 200_000;

/// `settings` is `name=value` pairs between spaces.
pub fn prepare(model: &str, settings: &str) -> Result<(Schema, Box<dyn Prepared>), Conflict> {
    let model = Catalog::shipped().find(model).unwrap();
    let schema = model.schema().clone();
    let mut values = schema.defaults();
    for (name, value) in settings.split_whitespace().map(|pair| pair.split_once('=').unwrap()) {
        let index = schema.parameter_index(name).unwrap_or_else(|| panic!("no parameter {name}"));
        values[index] = schema.parameters[index].parse(value).unwrap();
    }
    Ok((schema, model.prepare(&values)?))
}

pub fn columns(model: &dyn Prepared, seeds: std::ops::Range<u64>) -> Vec<Vec<f64>> {
    let (mut batch, mut columns) = (Batch::default(), Vec::new());
    for first in seeds.clone().step_by(Batch::CAPACITY) {
        model.play(first..seeds.end.min(first + Batch::CAPACITY as u64), &mut batch);
        columns.resize(batch.columns().count(), Vec::new());
        columns.iter_mut().zip(batch.columns()).for_each(|(all, new)| all.extend_from_slice(new));
    }
    columns
}

pub struct Runs {
    schema: Schema,
    settings: String,
    columns: Vec<Vec<f64>>,
}

pub fn play(model: &str, settings: &str) -> Runs {
    play_seeds(model, settings, SEEDS)
}

pub fn play_seeds(model: &str, settings: &str, seeds: u64) -> Runs {
    let (schema, prepared) = prepare(model, settings).unwrap();
    Runs { schema, settings: settings.to_owned(), columns: columns(&*prepared, 0..seeds) }
}

pub fn story(model: &str, settings: &str, seed: u64) -> String {
    let events = prepare(model, settings).unwrap().1.replay(seed).events;
    events.into_iter().map(|event| event.text + "\n").collect()
}

impl Runs {
    pub fn column(&self, metric: &str) -> &[f64] {
        &self.columns[self.schema.metric_index(metric).unwrap()]
    }

    fn known(&self, metric: &str) -> Vec<f64> {
        self.column(metric).iter().copied().filter(|value| !value.is_nan()).collect()
    }

    pub fn median(&self, metric: &str) -> f64 {
        let mut values = self.known(metric);
        values.sort_by(f64::total_cmp);
        values[values.len() / 2]
    }

    pub fn mean(&self, metric: &str) -> f64 {
        mean(&self.known(metric))
    }

    #[track_caller]
    pub fn assert_mean(&self, metric: &str, exact: f64) -> &Self {
        assert_mean(&self.known(metric), exact, &format!("{metric} at `{}`", self.settings));
        self
    }

    #[track_caller]
    pub fn assert_always(&self, metric: &str, exact: f64) -> &Self {
        let is_right =
            |value: &&f64| (**value - exact).abs() < 1e-9 || (value.is_nan() && exact.is_nan());
        let stray = self.column(metric).iter().find(|value| !is_right(value));
        assert_eq!(stray, None, "{metric} at `{}` should always be {exact}", self.settings);
        self
    }
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// Within 4.5 standard errors, and the weight of two runs for an event too rare to be seen.
#[track_caller]
pub fn assert_mean(values: &[f64], exact: f64, what: &str) {
    let (n, found) = (values.len() as f64, mean(values));
    let variance = values.iter().map(|value| (value - found).powi(2)).sum::<f64>() / n;
    let allowed = 4.5 * (variance / n).sqrt() + 2.0 / n;
    assert!((found - exact).abs() <= allowed, "{what}: {found} is not {exact} ± {allowed}");
}

/// A replay and a timeline go through every hour, where a plain run takes shortcuts.
#[track_caller]
pub fn assert_shortcuts_change_nothing(model: &str, settings: &str, seeds: u64) {
    let prepared = prepare(model, settings).unwrap().1;
    let (plain, mut timed) = (columns(&*prepared, 0..seeds), Batch::default());
    prepared.play_with_timeline(0..seeds, &mut timed);
    let bits = |column: &[f64]| column.iter().map(|value| value.to_bits()).collect::<Vec<_>>();
    let replays: Vec<_> = (0..seeds).map(|seed| prepared.replay(seed).metrics).collect();
    for (metric, column) in plain.iter().enumerate() {
        let replayed: Vec<_> = replays.iter().map(|row| row[metric]).collect();
        assert_eq!(bits(column), bits(&replayed), "`{settings}`, metric {metric}");
        assert_eq!(bits(column), bits(timed.column(metric)), "`{settings}`, metric {metric}");
    }
}
