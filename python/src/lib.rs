//! The commands of starbalance for Python. The package in `../starbalance` gives them their signatures.

mod cluster;
mod frame;
mod waiting;

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

use pyo3::exceptions::{PyKeyboardInterrupt, PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use starbalance::cli::{self, Call, Done, Failure, Format, Reply, Session};
use starbalance::{Catalog, Sheet};
use starbalance_analysis::Control;
use starbalance_analysis::RunResult;
use starbalance_analysis::run::{Shard, shard};

use cluster::Workers;
use frame::Frame;
use waiting::interruptible;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

static CATALOG: LazyLock<Catalog> =
    LazyLock::new(|| starbalance::external::with_external_models(&Catalog::shipped(), false));

pyo3::create_exception!(
    starbalance,
    BadInput,
    PyValueError,
    "What the command line refuses with exit status 2."
);

fn exception(status: u8, message: String) -> PyErr {
    match status {
        cli::BAD_INPUT => BadInput::new_err(message),
        cli::INTERRUPTED => PyKeyboardInterrupt::new_err(message),
        _ => PyRuntimeError::new_err(message),
    }
}

fn raised(failure: impl Into<Failure>) -> PyErr {
    let failure = failure.into();
    exception(failure.status(), failure.to_string())
}

/// Does a job here or, with `play_shards`, on a cluster.
fn in_session<T: Send>(
    py: Python<'_>,
    session: Session,
    threads: Option<usize>,
    play_shards: Option<Py<PyAny>>,
    job: impl FnOnce(&Session) -> Result<T, Failure> + Send,
) -> PyResult<T> {
    let Some(play_shards) = play_shards else {
        return interruptible(py, threads, session.control, || job(&session))?.map_err(raised);
    };
    // This thread waits in Python, which sees to Ctrl-C itself.
    let workers = Workers::new(play_shards);
    let outcome = py.detach(|| job(&Session { cluster: Some(&workers), ..session }));
    workers.into_error().map_or_else(|| outcome.map_err(raised), Err)
}

#[pyclass(frozen, module = "starbalance._native")]
struct Outcome {
    done: Done,
    threads: Option<usize>,
}

impl Outcome {
    fn result(&self) -> PyResult<&RunResult> {
        match &self.done.reply {
            Reply::Run(result, _) => Ok(result),
            _ => Err(PyValueError::new_err("this is not the outcome of a run")),
        }
    }

    /// Makes a form of the answer.
    fn shown<T: Send>(
        &self,
        py: Python<'_>,
        format: Format,
        show: impl FnOnce(&Done) -> std::io::Result<T> + Send,
    ) -> PyResult<T> {
        let control = Control::default();
        let job = || self.done.prepare(format, &control).map(|()| show(&self.done));
        Ok(interruptible(py, self.threads, &control, job)?.map_err(raised)??)
    }

    fn written(&self, py: Python<'_>, format: Format) -> PyResult<String> {
        let mut bytes = Vec::new();
        self.shown(py, format, |done| done.write(format, None, &mut bytes))?;
        Ok(String::from_utf8(bytes)?)
    }
}

#[pymethods]
impl Outcome {
    #[getter]
    fn is_met(&self) -> bool {
        self.done.status == 0
    }

    #[getter]
    fn has_result(&self) -> bool {
        self.result().is_ok()
    }

    #[getter]
    fn folder(&self) -> Option<PathBuf> {
        self.done.folder.clone()
    }

    #[getter]
    fn notes(&self) -> Vec<String> {
        self.done.notes.clone()
    }

    /// Those of an answer's points.
    #[getter]
    fn labels(&self) -> Option<Vec<String>> {
        let Reply::Answer(answer) = &self.done.reply else { return None };
        answer.study()?.labels().map(<[_]>::to_vec)
    }

    fn text(&self, py: Python<'_>) -> PyResult<String> {
        self.written(py, Format::Table)
    }

    fn json(&self, py: Python<'_>) -> PyResult<String> {
        self.written(py, Format::Json)
    }

    fn csv(&self, py: Python<'_>) -> PyResult<String> {
        self.written(py, Format::Csv)
    }

    fn html(&self, py: Python<'_>) -> PyResult<String> {
        self.shown(py, Format::Table, Done::html)
    }

    fn summary(&self) -> PyResult<Frame> {
        let summary = starbalance_store::frames::summary(self.result()?);
        summary.map(Frame).map_err(|error| PyRuntimeError::new_err(error.to_string()))
    }

    /// Those that were kept, or else the same seeds played again.
    fn runs(&self, py: Python<'_>, play_shards: Option<Py<PyAny>>) -> PyResult<Frame> {
        if let Reply::Run(_, Some(rows)) = &self.done.reply {
            return Ok(Frame(rows.clone()));
        }
        let (first, control) = (self.result()?, Control::default());
        let session = Session::new(&CATALOG, &control, &[]);
        let (second, rows) = in_session(py, session, self.threads, play_shards, |session| {
            session.rows(&first.study)
        })?;
        if !second.has_summaries_of(first) {
            return Err(PyRuntimeError::new_err(
                "the same seeds gave other results the second time, so these runs would not match the summary. Was the program edited, or does some of its luck not come from the seed? Run it again, with keep_runs=True.",
            ));
        }
        Ok(Frame(rows))
    }
}

/// `points` is a header and its rows, and stands in for the file of `--points`.
#[pyfunction]
#[pyo3(signature = (words, points, keeps_runs, play_shards, tell))]
fn call(
    py: Python<'_>,
    words: Vec<String>,
    points: Option<Vec<Vec<String>>>,
    keeps_runs: bool,
    play_shards: Option<Py<PyAny>>,
    tell: Py<PyAny>,
) -> PyResult<Outcome> {
    let call = Call::parse(&words).map_err(raised)?;
    let (control, threads) = (Default::default(), call.threads());
    let tell = |line: &str| {
        Python::attach(|py| {
            tell.call1(py, (line,))
                .map(drop)
                .unwrap_or_else(|error| error.write_unraisable(py, None))
        })
    };
    let points = points.map(|rows| Arc::new(Sheet::of_rows("points", rows)));
    let session =
        Session { points, keeps_runs, tell: &tell, ..Session::new(&CATALOG, &control, &words) };
    let done = in_session(py, session, threads, play_shards, |session| session.answer(&call))?;
    if done.status > cli::MISSED {
        let faults: Vec<_> =
            done.notes.iter().filter_map(|note| note.strip_prefix("error: ")).collect();
        return Err(exception(done.status, faults.join("\n")));
    }
    Ok(Outcome { done, threads })
}

/// On one thread: a worker that has more plays more shards at once.
#[pyfunction]
fn play_shard(
    py: Python<'_>,
    recipe: &[u8],
    index: u64,
    count: u64,
    keeps_rows: bool,
) -> PyResult<Vec<u8>> {
    let shard = Shard::parse(&format!("{index}/{count}")).map_err(BadInput::new_err)?;
    let play = || shard::play_shard(&CATALOG, recipe, shard, keeps_rows, &Default::default());
    py.detach(|| Ok::<_, Failure>(cli::thread_pool(1)?.install(play)?)).map_err(raised)
}

/// The manifest of a whole result, as JSON.
#[pyfunction]
fn finished_manifest(folder: PathBuf) -> PyResult<String> {
    let manifest =
        starbalance_store::manifest::Manifest::of_complete_result(&folder).map_err(raised)?;
    Ok(serde_json::json!(manifest).to_string())
}

/// The command line. Returns its exit status.
#[pyfunction]
fn main(py: Python<'_>, words: Vec<OsString>) -> u8 {
    py.detach(|| cli::main_with(&CATALOG, words))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{BadInput, Frame, Outcome, call, finished_manifest, main, play_shard};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
