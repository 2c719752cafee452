//! Waiting for a job without the GIL, with an ear open for Ctrl-C.

use std::collections::HashMap;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, LazyLock, Mutex};
use std::time::Duration;

use pyo3::prelude::*;
use rayon::ThreadPool;
use starbalance::api::thread_pool;
use starbalance_analysis::Control;

const LISTEN_EVERY: Duration = Duration::from_millis(50);

/// Starting threads takes longer than a small job. A forked process inherits none, hence its id.
fn pool(threads: usize) -> PyResult<Arc<ThreadPool>> {
    type Pools = HashMap<(u32, usize), Arc<ThreadPool>>;
    static POOLS: LazyLock<Mutex<Pools>> = LazyLock::new(Mutex::default);
    let (mut pools, key) =
        (POOLS.lock().expect("nothing panics with the lock"), (std::process::id(), threads));
    if let Some(pool) = pools.get(&key) {
        return Ok(Arc::clone(pool));
    }
    let pool = Arc::new(thread_pool(threads).map_err(crate::raised)?);
    Ok(Arc::clone(pools.entry(key).or_insert(pool)))
}

/// At Ctrl-C it stops the job, lets it save its work, and raises `KeyboardInterrupt`.
pub fn interruptible<T: Send>(
    py: Python<'_>,
    threads: Option<usize>,
    control: &Control,
    job: impl FnOnce() -> T + Send,
) -> PyResult<T> {
    let pool = pool(threads.unwrap_or(0))?;
    let outcome = py.detach(|| {
        pool.in_place_scope(|scope| {
            let (sender, receiver) = mpsc::channel();
            scope.spawn(move |_| drop(sender.send(job())));
            loop {
                match receiver.recv_timeout(LISTEN_EVERY) {
                    Err(RecvTimeoutError::Timeout) => {}
                    ended => return Ok(ended.ok()),
                }
                Python::attach(|py| py.check_signals()).inspect_err(|_| {
                    control.stop();
                })?;
            }
        })
    });
    outcome.map(|done| done.expect("a job that panics takes its scope with it"))
}
