//! The commands of starbalance for Python. The package in `../starbalance` gives them their signatures.

mod cluster;
mod frame;
mod waiting;

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::LazyLock;

use pyo3::exceptions::{PyKeyboardInterrupt, PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use starbalance::api::{self, Context, Error, ErrorKind, Format, FrontEnd, Reply, Request};
use starbalance::{Catalog, cli};
use starbalance_analysis::run::{Shard, shard};
use starbalance_analysis::{Control, RunResult};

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

/// The exception has the error's `place` and `hint` as attributes.
fn raised(error: impl Into<Error>) -> PyErr {
    let error = error.into();
    let message = error.worded(FrontEnd::Python);
    let exception = match error.kind {
        ErrorKind::BadInput => BadInput::new_err(message),
        ErrorKind::Stopped => PyKeyboardInterrupt::new_err(message),
        ErrorKind::Broken => PyRuntimeError::new_err(message),
    };
    let hint = error.hint.map(|hint| FrontEnd::Python.word(&hint));
    Python::attach(|py| {
        let value = exception.value(py);
        value.setattr("place", error.place).and_then(|()| value.setattr("hint", hint)).err()
    })
    .unwrap_or(exception)
}

fn in_python(control: &Control) -> Context<'_> {
    Context { front_end: FrontEnd::Python, ..Context::new(&CATALOG, control) }
}

/// Does a job here or, with `play_shards`, on a cluster.
fn in_context<T: Send>(
    py: Python<'_>,
    context: Context,
    threads: Option<usize>,
    play_shards: Option<Py<PyAny>>,
    job: impl FnOnce(&Context) -> Result<T, Error> + Send,
) -> PyResult<T> {
    let Some(play_shards) = play_shards else {
        return interruptible(py, threads, context.control, || job(&context))?.map_err(raised);
    };
    // This thread waits in Python, which sees to Ctrl-C itself.
    let workers = Workers::new(play_shards);
    let outcome = py.detach(|| job(&Context { cluster: Some(&workers), ..context }));
    workers.into_error().map_or_else(|| outcome.map_err(raised), Err)
}

#[pyclass(frozen, module = "starbalance._native")]
struct Outcome {
    done: api::Outcome,
    threads: Option<usize>,
}

impl Outcome {
    fn result(&self) -> PyResult<&RunResult> {
        match &self.done.reply {
            Reply::Run(result, _) => Ok(result),
            _ => Err(PyValueError::new_err("this is not the outcome of a run")),
        }
    }

    fn written(&self, py: Python<'_>, format: Format) -> PyResult<String> {
        let (control, mut bytes) = (Control::default(), Vec::new());
        let job = || {
            self.done.prepare(format, &control).map(|()| self.done.write(format, None, &mut bytes))
        };
        interruptible(py, self.threads, &control, job)?.map_err(raised)??;
        Ok(String::from_utf8(bytes)?)
    }
}

#[pymethods]
impl Outcome {
    #[getter]
    fn is_met(&self) -> bool {
        self.done.is_met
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
        self.written(py, Format::Html)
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
        let job = |context: &Context| api::rows(&first.study, context);
        let (second, rows) = in_context(py, in_python(&control), self.threads, play_shards, job)?;
        if !second.has_summaries_of(first) {
            return Err(PyRuntimeError::new_err(
                "the same seeds gave other results the second time, so these runs would not match the summary. Was the program edited, or does some of its luck not come from the seed? Run it again, with keep_runs=True.",
            ));
        }
        Ok(Frame(rows))
    }
}

fn answer<R: Request>(
    py: Python<'_>,
    fields: &str,
    context: Context,
    play_shards: Option<Py<PyAny>>,
) -> PyResult<Outcome> {
    let request: R =
        serde_json::from_str(fields).map_err(|error| raised(starbalance::BadInput::new(error)))?;
    let threads = request.threads(&context).map_err(raised)?;
    let job = |context: &Context| request.execute(context)?.into_whole();
    Ok(Outcome { done: in_context(py, context, threads, play_shards, job)?, threads })
}

/// `fields` is the command's request as JSON.
#[pyfunction]
#[pyo3(signature = (command, fields, keeps_runs, play_shards, tell))]
fn call(
    py: Python<'_>,
    command: &str,
    fields: &str,
    keeps_runs: bool,
    play_shards: Option<Py<PyAny>>,
    tell: Py<PyAny>,
) -> PyResult<Outcome> {
    let answer = match command {
        "list" => answer::<api::ListRequest>,
        "describe" => answer::<api::DescribeRequest>,
        "run" => answer::<api::RunRequest>,
        "merge" => answer::<api::MergeRequest>,
        "compare" => answer::<api::CompareRequest>,
        "sensitivity" => answer::<api::SensitivityRequest>,
        "tune" => answer::<api::TuneRequest>,
        "check" => answer::<api::CheckRequest>,
        "replay" => answer::<api::ReplayRequest>,
        _ => return Err(PyValueError::new_err(format!("there is no command `{command}`"))),
    };
    let tell = |line: &str| {
        Python::attach(|py| {
            tell.call1(py, (line,))
                .map(drop)
                .unwrap_or_else(|error| error.write_unraisable(py, None))
        })
    };
    let control = Control::default();
    answer(py, fields, Context { keeps_runs, tell: &tell, ..in_python(&control) }, play_shards)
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
    py.detach(|| Ok::<_, Error>(api::thread_pool(1)?.install(play)?)).map_err(raised)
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
