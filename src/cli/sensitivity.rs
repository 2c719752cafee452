//! The `sensitivity` command.

use std::io::Write;

use starbalance_analysis::Settings;
use starbalance_analysis::sensitivity::{SensitivityOptions, sensitivity};
use starbalance_reports::folder::files_of_answer;
use starbalance_sim::Catalog;

use super::Failure;
use super::args::{Format, SensitivityArgs};
use super::job::{analysed, deliver};
use super::study::{metrics, names_or_entries};

pub(super) fn run(
    catalog: &Catalog,
    args: &SensitivityArgs,
    format: Format,
    out: &mut impl Write,
) -> Result<(), Failure> {
    let more = Settings { vary: names_or_entries("--vary", &args.vary)?, ..Settings::default() };
    let mut study = args.study.study(catalog, args.job.settings(more))?;
    if args.around.is_some() {
        study.varied.clear();
    }
    let options = SensitivityOptions {
        metrics: metrics(study.schema(), &args.metric)?,
        budget: args.budget,
        around: args.around,
    };
    let folder =
        args.job.claim(|| files_of_answer("sensitivity", &study.metric_names(&options.metrics)))?;
    let found = analysed(args.budget.unwrap_or(study.default_budget()), |control| {
        sensitivity(&study, &options, control)
    })?;
    deliver(&found, &args.study.invocation(), folder, format, out)
}
