//! The `merge` command.

use crate::publish::files_of_run;
use starbalance_analysis::BadInput;
use starbalance_store::checkpoint::merge;
use starbalance_store::folder::{ResultFolder, Shards};

use super::args::MergeArgs;
use super::run::published;
use super::{Done, Failure, Session, cannot_write};

pub(super) fn run(session: &Session, args: &MergeArgs) -> Result<Done, Failure> {
    let Shards { study, raw, command, parts } = Shards::gather(
        &crate::external::with_external_models(session.catalog, false),
        &args.shards,
    )?;
    let out = args.out.as_ref().and_then(|out| out.canonicalize().ok());
    if let Some(shard) =
        args.shards.iter().find(|shard| out.is_some() && shard.canonicalize().ok() == out)
    {
        return Err(BadInput::new(format!(
            "--out {}: the result would replace this shard. Choose another folder.",
            shard.display()
        ))
        .into());
    }
    let claim = |path| ResultFolder::claim(path, files_of_run(study.schema(), raw));
    let folder = args.out.as_deref().map(claim).transpose()?;
    let open_rows = |(folder, raw): (&ResultFolder, _)| folder.open_rows(raw);
    let mut rows = folder.as_ref().zip(raw).map(open_rows).transpose().map_err(cannot_write)?;
    let result = merge(&study, &parts, rows.as_mut(), session.control)?;
    let late_columns = rows.map(|rows| rows.late_columns().to_vec()).unwrap_or_default();
    published(session, result, &late_columns, command, folder)
}
