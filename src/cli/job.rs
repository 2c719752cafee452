//! What every command that simulates needs: threads, Ctrl-C, a progress bar and a place for its answer.

use std::io::{self, Write};
use std::sync::Arc;

use starbalance_analysis::{Control, RunError};
use starbalance_reports::answers::Answer;
use starbalance_reports::folder::ResultFolder;
use starbalance_reports::invocation::Invocation;
use starbalance_reports::json;

use super::args::{Format, JobArgs};
use super::{Failure, INTERRUPTED, note, print, progress};

impl JobArgs {
    pub(super) fn on_threads<T: Send>(
        &self,
        work: impl FnOnce() -> Result<T, Failure> + Send,
    ) -> Result<T, Failure> {
        let pool =
            rayon::ThreadPoolBuilder::new().num_threads(self.threads.unwrap_or(0) as usize).build();
        pool.map_err(|error| Failure::System(format!("cannot start the threads: {error}")))?
            .install(work)
    }

    pub(super) fn claim(
        &self,
        files: impl FnOnce() -> Vec<String>,
    ) -> Result<Option<ResultFolder>, Failure> {
        Ok(self.out.as_deref().map(|path| ResultFolder::claim(path, files())).transpose()?)
    }
}

/// The first Ctrl-C stops the job; a second leaves at once.
pub(super) fn stopped_by_ctrl_c() -> Result<Arc<Control>, Failure> {
    let control = Arc::new(Control::default());
    let shared = Arc::clone(&control);
    let on_signal = move || {
        if shared.stop() {
            std::process::exit(INTERRUPTED.into());
        }
    };
    ctrlc::set_handler(on_signal)
        .map_err(|error| Failure::System(format!("cannot watch for Ctrl-C: {error}")))?;
    Ok(control)
}

/// Does an analysis of at most about `runs`.
pub(super) fn analysed<T>(
    runs: u64,
    analysis: impl FnOnce(&Control) -> Result<T, RunError>,
) -> Result<T, Failure> {
    let control = stopped_by_ctrl_c()?;
    Ok(progress::watching(&control, runs, || analysis(&control))?)
}

pub(super) fn cannot_write(error: io::Error) -> Failure {
    Failure::System(format!("cannot write the result: {error}"))
}

pub(super) fn point_to(folder: Option<std::path::PathBuf>) {
    if let Some(path) = folder {
        note(&format!("The report, tables and charts are in {}.", path.display()));
    }
}

/// The folder comes first, so that a reader who stops early does not cost the result.
pub(super) fn deliver(
    answer: &dyn Answer,
    invocation: &Invocation,
    folder: Option<ResultFolder>,
    format: Format,
    out: &mut impl Write,
) -> Result<(), Failure> {
    let written = folder
        .map(|folder| folder.publish_answer(answer, invocation))
        .transpose()
        .map_err(cannot_write)?;
    show(answer, invocation, written, format, out)
}

pub(super) fn show(
    answer: &dyn Answer,
    invocation: &Invocation,
    written: Option<std::path::PathBuf>,
    format: Format,
    out: &mut impl Write,
) -> Result<(), Failure> {
    let printed = match format {
        Format::Csv => answer.write_csv(out),
        Format::Json => json::write(&answer.json(), &mut *out),
        _ => print(&answer.document(invocation), format, out),
    };
    super::unless_closed(printed.and_then(|()| out.flush()))?;
    if format == Format::Csv {
        note(&answer.sentence());
    }
    point_to(written);
    Ok(())
}
