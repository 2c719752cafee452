//! The `sensitivity` command.

use crate::publish::files_of_answer;
use starbalance_analysis::Settings;
use starbalance_analysis::sensitivity::{SensitivityOptions, sensitivity};

use super::args::SensitivityArgs;
use super::session::delivered;
use super::study::{metrics, names_or_entries};
use super::{Done, Failure, Session};

pub(super) fn run(session: &Session, args: &SensitivityArgs) -> Result<Done, Failure> {
    let more = Settings { vary: names_or_entries("--vary", &args.vary)?, ..Settings::default() };
    let mut study = args.study.study(session, args.job.settings(more))?;
    if args.around.is_some() {
        study = study.without_ranges();
    }
    let options = SensitivityOptions {
        metrics: metrics(study.schema(), "--metric", &args.metric)?,
        budget: args.budget,
        around: args.around,
    };
    let folder =
        args.job.claim(|| files_of_answer("sensitivity", &study.metric_names(&options.metrics)))?;
    let found = session.watched(args.budget.unwrap_or(study.default_budget()), |control| {
        sensitivity(&study, &options, control)
    })?;
    delivered(found, args.study.invocation(session), folder)
}
