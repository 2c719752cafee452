//! A cluster that Python drives.

use std::sync::OnceLock;

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use starbalance::RunError;
use starbalance_analysis::run::shard::Cluster;

pub struct Workers {
    /// Takes the arguments of [`Cluster::play`] but the last, and yields the bytes of each shard.
    play_shards: Py<PyAny>,
    error: OnceLock<PyErr>,
}

impl Workers {
    pub fn new(play_shards: Py<PyAny>) -> Self {
        Self { play_shards, error: OnceLock::new() }
    }

    /// What Python raised, which stopped the job.
    pub fn into_error(self) -> Option<PyErr> {
        self.error.into_inner()
    }
}

impl Cluster for Workers {
    fn play(
        &self,
        recipe: &[u8],
        keeps_rows: bool,
        most_shards: u64,
        take: &mut (dyn FnMut(&[u8]) -> Result<(), RunError> + Send),
    ) -> Result<(), RunError> {
        let gather = |py: Python<'_>| {
            for shard in
                self.play_shards.bind(py).call1((recipe, keeps_rows, most_shards))?.try_iter()?
            {
                let bytes: PyBackedBytes = shard?.extract()?;
                if let Err(error) = py.detach(|| take(&bytes)) {
                    return Ok(Err(error));
                }
            }
            Ok(Ok(()))
        };
        Python::attach(gather).unwrap_or_else(|error: PyErr| {
            self.error.get_or_init(|| error);
            Err(RunError::Stopped)
        })
    }
}
