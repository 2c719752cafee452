//! The fields of a request that make a study. Each is declared here, once, for every command and front end.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::{Args, ValueHint};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use starbalance_analysis::derived::Derivation;
use starbalance_analysis::settings::{Entry, PointSource, Rules, TargetText};
use starbalance_analysis::{BadInput, Scenario, Settings, Study};
use starbalance_reports::export::target_flag;
use starbalance_reports::invocation::Invocation;
use starbalance_sim::{Schema, names};
use starbalance_store::{Sheet, read_rules};

use super::context::Context;
use super::values::{self, Assignment, Derived, Figure, Named, PointsGiven, RulesGiven, Target};
use crate::{external, scenarios};

const DEFAULT_SAMPLES: u64 = 256;
/// The service keeps a whole answer in memory.
const MOST_SERVED_POINTS: usize = 10_000;

/// What a study starts from. Give one of the fields.
#[derive(Clone, Debug, Default, Args, Serialize, Deserialize, JsonSchema)]
pub struct StudyName {
    /// A model's name, a scenario file, a .luau script, or program:COMMAND
    #[arg(required = true, value_hint = ValueHint::FilePath)]
    pub study: Option<PathBuf>,

    /// A model's name or a script. The request is then a scenario file as JSON
    #[arg(skip)]
    pub model: Option<String>,

    /// A scenario file, which the other fields then change
    #[arg(skip)]
    pub scenario: Option<String>,
}

impl From<&str> for StudyName {
    fn from(study: &str) -> Self {
        Self { study: Some(study.into()), ..Self::default() }
    }
}

/// What to change in the model or the scenario.
#[derive(Clone, Debug, Default, Args, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct StudyOptions {
    /// The question that the study asks
    #[arg(skip)]
    pub title: Option<String>,

    /// Let a scenario start the program that it names as its model
    #[arg(long)]
    #[schemars(skip)]
    pub allow_programs: bool,

    /// A TOML file or a sheet of changed constants: your own version of the game
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub rules: Option<RulesGiven>,

    /// A CSV or xlsx sheet with a column for each parameter, a row for each point, and optionally a `label`
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub points: Option<PointsGiven>,

    /// Add a metric, such as "per_day=cost / days" or "kept=net_worth when not destroyed"; repeatable
    #[arg(long = "derive", value_name = "NAME=FORMULA")]
    #[serde(deserialize_with = "values::derived")]
    #[schemars(schema_with = "values::derived_schema")]
    pub derived: Vec<Derived>,

    /// Give one parameter a value; repeatable
    #[arg(long, value_name = "NAME=VALUE")]
    #[serde(deserialize_with = "values::assignments")]
    #[schemars(with = "Option<Named>")]
    pub set: Vec<Assignment>,

    /// Try several values: A,B,C, or FROM:TO:STEP with its end, or `all`; repeat it for a grid
    #[arg(long, value_name = "NAME=VALUES")]
    #[serde(deserialize_with = "values::assignments")]
    #[schemars(with = "Option<Named>")]
    pub sweep: Vec<Assignment>,

    /// A range to sample or search: LOW:HIGH, a list, or the name alone for its usual range; repeatable
    #[arg(long, value_name = "NAME=LOW:HIGH")]
    #[serde(deserialize_with = "values::assignments")]
    #[schemars(with = "Option<Named>")]
    pub vary: Vec<Assignment>,

    /// Points that fill the varied ranges evenly (default: 256)
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub samples: Option<Figure>,

    /// What is wanted, in place of the scenario's targets; either end may be left out, and @NAME=VALUE picks points of a sweep; repeatable
    #[arg(long, value_name = "METRIC.STAT=LOW:HIGH")]
    pub target: Option<Vec<Target>>,

    /// Runs at each point (default: the scenario's; else 10000, or for `compare` what the budget buys)
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub seeds: Option<Figure>,

    /// The first of the seeds, which are the same at every point (default: 0)
    #[arg(long, value_name = "SEED", allow_negative_numbers = true)]
    pub first_seed: Option<Figure>,
}

/// A study, with what it was made of.
pub(crate) struct Loaded {
    pub study: Study,
    pub scenario: Scenario,
    /// What the request lays over the scenario.
    pub given: Settings,
    /// The same request in a form that the command line can give.
    pub name: StudyName,
    pub options: StudyOptions,
}

impl StudyName {
    /// The scenario, with its path or model as the command line would name it.
    pub(super) fn open(&self, context: &Context) -> Result<(Scenario, PathBuf), BadInput> {
        match (&self.study, &self.model, &self.scenario, context.served) {
            (Some(study), None, None, Some(served)) => served.study(&study.to_string_lossy()),
            (None, Some(model), None, Some(served)) => served.model(model),
            (None, None, Some(file), Some(served)) => served.scenario(file),
            (Some(study), None, None, None) => {
                Ok((scenarios::find(context.catalog, study)?, study.clone()))
            }
            (None, Some(model), None, None) => Ok((Scenario::of_model(model), model.into())),
            (None, None, Some(file), None) => {
                Ok((scenarios::find(context.catalog, file.as_ref())?, file.into()))
            }
            _ => Err(BadInput::new("give either `model` or `scenario`.")),
        }
    }
}

impl Target {
    fn text(&self, index: usize, context: &Context) -> Result<TargetText, BadInput> {
        let typed = if let Self::Text(typed) = self { typed } else { "" };
        let origin = context.front_end.origin("target", Some(&index.to_string()), typed);
        let Self::Table(table) = self else {
            let entry = context.entries("target", &[typed.into()])?.remove(0);
            return TargetText::of(&Entry { origin, ..entry });
        };
        let word =
            |name: &str, text: Option<&String>| text.map(|text| Entry::new(name, text, &origin.0));
        let figure = |name: &str, figure: &Option<Figure>| {
            word(name, figure.as_ref().map(Figure::to_string).as_ref())
        };
        Ok(TargetText {
            metric: word("metric", Some(&table.metric)),
            stat: word("stat", table.stat.as_ref()),
            at: context.entries(&format!("{}.where", origin.0), &table.at)?,
            min: figure("min", &table.min),
            max: figure("max", &table.max),
            title: word("title", table.title.as_ref()),
            known: word("known", table.known.as_ref()),
            rises_with: word("rises_with", table.rises_with.as_ref()),
            falls_with: word("falls_with", table.falls_with.as_ref()),
            across: word("across", table.across.as_ref()),
            max_ratio: figure("max_ratio", &table.max_ratio),
            origin,
        })
    }
}

impl Derived {
    fn derivation(&self, context: &Context) -> Result<Derivation, BadInput> {
        let origin = context.front_end.origin("derived", Some(&self.name), &self.to_string());
        let missing = || origin.fault("write NAME=FORMULA, with an equals sign.");
        let formula = Entry::new(&self.name, self.formula.as_ref().ok_or_else(missing)?, &origin.0);
        Ok(Derivation {
            unit: self.unit.clone().unwrap_or_default(),
            doc: self.doc.clone(),
            better: self.better.as_ref().map(|way| Entry::new("better", way, &origin.0)),
            ..Derivation::of(&formula)?.only_when(self.when.clone())
        })
    }
}

impl StudyOptions {
    /// For a command that plays every point: ranges beside a `study` are sampled even without `samples`.
    pub(super) fn sample_ranges(&mut self, name: &StudyName) {
        if name.study.is_some() && !self.vary.is_empty() {
            self.samples.get_or_insert(DEFAULT_SAMPLES.into());
        }
    }

    pub(super) fn rules_file(&self) -> Option<&Path> {
        if let Some(RulesGiven::File(path)) = &self.rules { Some(path) } else { None }
    }

    /// The level of settings that these fields make, with their files read.
    pub(super) fn settings(&self, context: &Context) -> Result<Settings, BadInput> {
        context.expect_local("allow_programs", self.allow_programs)?;
        let points: Option<Arc<dyn PointSource>> = match &self.points {
            Some(PointsGiven::File(path)) => {
                Some(Arc::new(Sheet::read(&context.readable("points", path)?)?))
            }
            Some(PointsGiven::Rows(rows)) => Some(Arc::new(Sheet::of_rows("points", rows.clone()))),
            None => None,
        };
        let rules = match &self.rules {
            Some(RulesGiven::File(path)) => read_rules(&context.readable("rules", path)?)?,
            Some(RulesGiven::Constants(named)) => {
                Rules::of_entries(context.entries("rules", &values::flatten("", named))?)
            }
            None => Rules::default(),
        };
        let targets = self.target.iter().flatten().enumerate();
        Ok(Settings {
            points,
            rules,
            set: context.entries("set", &self.set)?,
            sweep: context.entries("sweep", &self.sweep)?,
            vary: context.names_or_entries("vary", &self.vary),
            samples: context.entry("samples", &self.samples),
            derived: self
                .derived
                .iter()
                .map(|each| each.derivation(context))
                .collect::<Result<_, _>>()?,
            targets: targets
                .map(|(index, target)| target.text(index, context))
                .collect::<Result<_, _>>()?,
            seeds: context.entry("seeds", &self.seeds),
            first_seed: context.entry("first_seed", &self.first_seed),
            keeps_samples: false,
            most_points: context.served.map(|_| MOST_SERVED_POINTS),
        })
    }

    pub(crate) fn load(&self, name: &StudyName, context: &Context) -> Result<Loaded, BadInput> {
        self.load_with(name, context, |_| {})
    }

    /// `adjust` adds what a command's own fields say of the study.
    pub(super) fn load_with(
        &self,
        name: &StudyName,
        context: &Context,
        adjust: impl FnOnce(&mut Settings),
    ) -> Result<Loaded, BadInput> {
        let (mut scenario, path) = name.open(context)?;
        scenario.title = self.title.clone().or(scenario.title);
        if self.target.is_some() {
            scenario.settings.targets.clear();
        }
        let mut given = self.settings(context)?;
        adjust(&mut given);
        let allows_programs = self.allow_programs || external::is_program(&path.to_string_lossy());
        let study = Study::new(&context.models(allows_programs), &scenario, &given)?;
        study.notes().iter().for_each(|note| (context.tell)(note));
        let options = self.as_flags(&study, &given, context)?;
        Ok(Loaded {
            study,
            scenario,
            given,
            options,
            name: StudyName { study: Some(path), ..StudyName::default() },
        })
    }

    /// These fields, with a flag's text in place of each value that only JSON can give.
    fn as_flags(
        &self,
        study: &Study,
        given: &Settings,
        context: &Context,
    ) -> Result<Self, BadInput> {
        let mut flags = self.clone();
        flags.rules = given.rules.file.clone().map(RulesGiven::File);
        flags.points = match &self.points {
            Some(PointsGiven::File(path)) => {
                Some(PointsGiven::File(context.readable("points", path)?))
            }
            // The user has to save these rows under this name.
            other => other.as_ref().map(|_| PointsGiven::File("points.csv".into())),
        };
        // Constants that came without a file are set one by one.
        let is_loose = |entry: &&Entry| {
            let name = names::normalise(&entry.name);
            let is_fixed = study.fixed().any(|(parameter, _)| parameter.name == name);
            flags.rules.is_none()
                && is_fixed
                && self.set.iter().all(|set| names::normalise(&set.name) != name)
        };
        let loose = given.rules.entries.iter().filter(is_loose);
        let loose: Vec<_> = loose.map(|entry| (entry.name.as_str(), &entry.value).into()).collect();
        flags.set.splice(..0, loose);
        if self.target.iter().flatten().any(|target| matches!(target, Target::Table(_))) {
            let texts = study.targets().iter().filter_map(|target| target_flag(study, target));
            flags.target = Some(texts.map(Target::Text).collect());
        }
        Ok(flags)
    }
}

impl Loaded {
    /// For an answer to suggest further commands on this study. `line` is the one that repeats it.
    pub fn invocation(&self, line: String) -> Invocation {
        let (options, shown) = (&self.options, |path: &Path| path.display().to_string());
        let points = if let Some(PointsGiven::File(path)) = &options.points {
            Some(shown(path))
        } else {
            None
        };
        Invocation {
            line,
            study: self.name.study.as_deref().map(shown).unwrap_or_default(),
            other: None,
            rules: options.rules_file().map(shown),
            points,
            allows_programs: options.allow_programs,
            set: options.set.iter().map(Assignment::to_string).collect(),
            sweep: options.sweep.iter().map(Assignment::to_string).collect(),
            derive: options.derived.iter().map(Derived::to_string).collect(),
        }
    }
}

/// The indices of some metrics, each once, in the order given.
pub(super) fn metrics(
    schema: &Schema,
    names: &[String],
    context: &Context,
) -> Result<Vec<usize>, BadInput> {
    let mut found = Vec::new();
    for name in names.iter().flat_map(|names| names.split(',')) {
        let metric =
            schema.metric_index(name).map_err(|why| context.origin("metric", name).fault(why))?;
        found.extend(Some(metric).filter(|metric| !found.contains(metric)));
    }
    Ok(found)
}
