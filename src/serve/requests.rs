//! What clients send, and the study that it stands for.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Number, Value};
use starbalance_analysis::Origin;
use starbalance_analysis::derived::Derivation;
use starbalance_analysis::settings::{Entry, Given, Rules, TargetText};
use starbalance_analysis::{BadInput, Settings, Study};
use starbalance_reports::invocation::Invocation;

use super::library::Library;

pub const MAX_POINTS: usize = 10_000;

/// Parameters by name. An object inside stands for dotted names, as a table does in TOML.
pub type Named = Map<String, Value>;

/// A number, or text as on the command line, such as `7%`.
#[derive(Clone, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a number or a string")]
pub enum Figure {
    Number(Number),
    Text(String),
}

impl Figure {
    pub fn entry(&self, field: &str) -> Entry {
        match self {
            Self::Number(number) => Entry::new(field, number, field),
            Self::Text(text) => Entry::new(field, text, field),
        }
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected `rules` to be a file's name or an object of constants")]
enum RulesGiven {
    File(String),
    Constants(Named),
}

/// A scenario file as JSON, or what to change in one.
#[derive(Deserialize, JsonSchema)]
pub struct ScenarioGiven {
    /// A model's name, or a script of the served folder. Give this or `scenario`.
    model: Option<String>,
    /// A scenario file of the served folder. The other fields then count as flags do on the command line.
    scenario: Option<String>,
    title: Option<String>,
    /// Runs at each point.
    seeds: Option<Figure>,
    first_seed: Option<Figure>,
    /// Points that fill the ranges of `vary`.
    samples: Option<Figure>,
    /// A rules file of the served folder, or the constants themselves.
    rules: Option<RulesGiven>,
    /// Parameters and their values.
    #[serde(default)]
    set: Named,
    /// The axes of a grid: a list, `FROM:TO:STEP`, or `all`.
    #[serde(default)]
    sweep: Named,
    /// Ranges for samples, sensitivity and tune: `LOW:HIGH`, or an empty string for the usual one.
    #[serde(default)]
    vary: Named,
    /// Further metrics: a formula each, or an object with `formula`, `when`, `unit`, `better` and `doc`.
    #[serde(default)]
    derived: Named,
    /// These replace those of `scenario`.
    target: Option<Vec<TargetGiven>>,
}

/// As a `[[target]]` of a scenario file.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct TargetGiven {
    metric: String,
    /// `mean`, `min`, `max`, or a quantile such as `p95`.
    stat: Option<String>,
    #[serde(default, rename = "where")]
    at: Named,
    min: Option<Figure>,
    max: Option<Figure>,
    title: Option<String>,
    known: Option<String>,
    rises_with: Option<String>,
    falls_with: Option<String>,
    across: Option<String>,
    max_ratio: Option<Figure>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct DerivedGiven {
    formula: String,
    when: Option<String>,
    #[serde(default)]
    unit: String,
    better: Option<String>,
    doc: Option<String>,
}

/// The entries of `field`, whose origins are such as `set.damage`.
pub fn entries(field: &str, named: &Named) -> Result<Vec<Entry>, BadInput> {
    let mut found = Vec::new();
    flatten(field, "", named, &mut found)?;
    Ok(found)
}

fn flatten(
    field: &str,
    prefix: &str,
    named: &Named,
    found: &mut Vec<Entry>,
) -> Result<(), BadInput> {
    const LONGEST_NAME: usize = 200;
    for (key, value) in named {
        let name = format!("{prefix}{key}");
        if name.len() > LONGEST_NAME {
            return Err(Origin(field.to_owned())
                .fault(format!("a name is over {LONGEST_NAME} letters long.")));
        }
        let origin = Origin(format!("{field}.{name}"));
        let text = |value: &Value| match value {
            Value::String(text) => Ok(text.clone()),
            Value::Number(_) | Value::Bool(_) => Ok(value.to_string()),
            _ => Err(origin.fault("give a number or a word.")),
        };
        let value = match value {
            Value::Object(inner) => {
                flatten(field, &format!("{name}."), inner, found)?;
                continue;
            }
            Value::Array(items) => Given::List(items.iter().map(text).collect::<Result<_, _>>()?),
            one => Given::One(text(one)?),
        };
        found.push(Entry { name, value, origin });
    }
    Ok(())
}

fn derivation((name, given): (&String, &Value)) -> Result<Derivation, BadInput> {
    let origin = format!("derived.{name}");
    let given = if given.is_string() { &serde_json::json!({ "formula": given }) } else { given };
    let DerivedGiven { formula, when, unit, better, doc } = DerivedGiven::deserialize(given)
        .map_err(|error| Origin(origin.clone()).fault(format!("{error}.")))?;
    let better = better.map(|way| Entry::new("better", way, &origin));
    Ok(Derivation {
        unit,
        doc,
        better,
        ..Derivation::of(&Entry::new(name, formula, &origin))?.only_when(when)
    })
}

impl TargetGiven {
    fn text(&self, index: usize) -> Result<TargetText, BadInput> {
        let origin = format!("target.{index}");
        let word =
            |name: &str, text: Option<&String>| text.map(|text| Entry::new(name, text, &origin));
        let figure = |figure: &Option<Figure>| figure.as_ref().map(|figure| figure.entry(&origin));
        Ok(TargetText {
            metric: word("metric", Some(&self.metric)),
            stat: word("stat", self.stat.as_ref()),
            at: entries(&format!("{origin}.where"), &self.at)?,
            min: figure(&self.min),
            max: figure(&self.max),
            title: word("title", self.title.as_ref()),
            known: word("known", self.known.as_ref()),
            rises_with: word("rises_with", self.rises_with.as_ref()),
            falls_with: word("falls_with", self.falls_with.as_ref()),
            across: word("across", self.across.as_ref()),
            max_ratio: figure(&self.max_ratio),
            origin: Origin(origin),
        })
    }
}

/// A study, with what it was made of.
pub struct Resolved {
    pub study: Study,
    pub levels: [Settings; 2],
    /// As a scenario file in the current folder would name it.
    pub model: String,
    /// The same on the command line, short of its verb and its own flags.
    pub invocation: Invocation,
}

pub fn pairs(entries: &[Entry]) -> Vec<String> {
    entries.iter().map(|entry| format!("{}={}", entry.name, entry.value)).collect()
}

impl ScenarioGiven {
    pub fn has_rules(&self) -> bool {
        self.rules.is_some()
    }

    pub fn resolve(&self, library: &Library) -> Result<Resolved, BadInput> {
        self.resolve_with(library, false)
    }

    pub fn resolve_for_tuning(&self, library: &Library) -> Result<Resolved, BadInput> {
        self.resolve_with(library, true)
    }

    fn resolve_with(&self, library: &Library, keeps_samples: bool) -> Result<Resolved, BadInput> {
        let (mut scenario, name) = match (&self.model, &self.scenario) {
            (Some(model), None) => library.model(model)?,
            (None, Some(file)) => library.scenario(file)?,
            _ => return Err(BadInput::new("give either `model` or `scenario`.".to_owned())),
        };
        scenario.title = self.title.clone().or(scenario.title);
        if self.target.is_some() {
            scenario.settings.targets.clear();
        }
        let (rules, rules_file) = match &self.rules {
            Some(RulesGiven::File(name)) => {
                library.rules(name).map(|(rules, path)| (rules, Some(path)))?
            }
            Some(RulesGiven::Constants(named)) => {
                (Rules::of_entries(entries("rules", named)?), None)
            }
            None => Default::default(),
        };
        let figure = |field: &str, figure: &Option<Figure>| {
            figure.as_ref().map(|figure| figure.entry(field))
        };
        let targets =
            self.target.iter().flatten().enumerate().map(|(index, target)| target.text(index));
        let given = Settings {
            rules,
            set: entries("set", &self.set)?,
            sweep: entries("sweep", &self.sweep)?,
            vary: entries("vary", &self.vary)?,
            samples: figure("samples", &self.samples),
            derived: self.derived.iter().map(derivation).collect::<Result<_, _>>()?,
            targets: targets.collect::<Result<_, _>>()?,
            seeds: figure("seeds", &self.seeds),
            first_seed: figure("first_seed", &self.first_seed),
            points: None,
            keeps_samples,
            most_points: Some(MAX_POINTS),
        };
        let study = Study::new(&library.catalog, &scenario, &given)?;
        // Constants that came without a file go on the command line one by one.
        let is_loose = |entry: &&Entry| {
            let name = starbalance_sim::names::normalise(&entry.name);
            let is_set =
                given.set.iter().any(|set| starbalance_sim::names::normalise(&set.name) == name);
            rules_file.is_none()
                && !is_set
                && study.fixed().any(|(parameter, _)| parameter.name == name)
        };
        let set: Vec<Entry> =
            given.rules.entries.iter().filter(is_loose).chain(&given.set).cloned().collect();
        let invocation = Invocation {
            study: name,
            rules: rules_file,
            set: pairs(&set),
            sweep: pairs(&given.sweep),
            derive: given.derived.iter().map(Derivation::to_string).collect(),
            ..Invocation::default()
        };
        let model = match study.model().source() {
            Some(_) => scenario.folder.join(scenario.model.value.to_string()).display().to_string(),
            None => study.schema().name.clone(),
        };
        Ok(Resolved { model, study, levels: [scenario.settings, given], invocation })
    }
}

/// One metric's name, or several.
#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a name or a list of names")]
pub enum Names {
    One(String),
    Several(Vec<String>),
}

pub fn names(given: &Option<Names>) -> &[String] {
    match given {
        Some(Names::One(name)) => std::slice::from_ref(name),
        Some(Names::Several(names)) => names,
        None => &[],
    }
}

/// Declares the body of an endpoint: a scenario, with the command's own flags beside its fields.
macro_rules! requests {
    ($($name:ident { $($(#[$about:meta])* $field:ident: $type:ty,)* })+) => {$(
        #[derive(Deserialize, JsonSchema)]
        #[serde(deny_unknown_fields)]
        pub struct $name {
            #[serde(flatten)]
            pub scenario: ScenarioGiven,
            $($(#[$about])* #[serde(default)] pub $field: $type,)*
        }
    )+};
}

requests! {
    RunRequest {}
    CompareRequest {
        /// Parameters and their values after the change.
        change: Named,
        /// Instead, the parameters whose options to rank: `NAME`, or `NAME=VALUES`.
        over: Option<Names>,
        metric: Option<Names>,
        /// Such as `5%`.
        tolerance: Option<String>,
        budget: Option<Figure>,
    }
    SensitivityRequest {
        metric: Option<Names>,
        /// How far screening moves each constant, such as `20%`.
        around: Option<String>,
        budget: Option<Figure>,
    }
    TuneRequest {
        budget: Option<Figure>,
    }
    CheckRequest {
        /// How far to doubt each assumed constant, such as `30%`.
        assumed: Option<String>,
        budget: Option<Figure>,
    }
    ReplayRequest {
        /// 0 if left out.
        seed: Option<Figure>,
        /// Makes an outcome come that is rarer than one in so many rolls.
        rare: Option<Figure>,
        /// Which point of a sweep.
        point: Option<Figure>,
    }
    BenchRequest {
        /// The controls that have been moved.
        change: Named,
        /// For the scenario file: what `tune` may change.
        ranges: Option<Named>,
        /// The one to chart.
        metric: Option<String>,
    }
}
