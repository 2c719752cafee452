//! `starbalance serve`: the workbench, and the HTTP service behind it.

mod auth;
mod commands;
mod error;
mod jobs;
mod openapi;
mod responses;
mod routes;
mod workbench;

use std::io;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use starbalance_analysis::BadInput;
use starbalance_sim::Catalog;
use tokio::sync::Semaphore;

use crate::api::Error;
use crate::api::served::ServedFolder;
use jobs::Jobs;

const MOST_CONNECTIONS: usize = 512;
/// For a request's head, and then for its body.
const PATIENCE: Duration = Duration::from_secs(20);
const SHORTEST_TOKEN: usize = 16;

pub struct Options {
    pub folder: PathBuf,
    pub address: SocketAddr,
    pub token: Option<String>,
    /// For each job; 0 for all cores.
    pub threads: usize,
}

struct Service {
    jobs: Jobs,
    token: Option<String>,
    starts: Arc<workbench::Starts>,
}

/// Serves until the process ends, after handing its URL to `announce`.
pub fn serve(
    catalog: &Catalog,
    options: Options,
    announce: impl FnOnce(&str),
) -> Result<std::convert::Infallible, Error> {
    let Options { folder, address, token, threads } = options;
    let is_fit = |token: &String| {
        token.len() >= SHORTEST_TOKEN && token.bytes().all(|byte| byte.is_ascii_graphic())
    };
    if token.as_ref().map_or(!address.ip().is_loopback(), |token| !is_fit(token)) {
        return Err(BadInput::new(format!(
            "to be reached from other machines, the service needs a token of {SHORTEST_TOKEN} or more letters, digits and signs. Put one in STARBALANCE_TOKEN."
        ))
        .into());
    }
    let folder = ServedFolder::open(catalog, folder)?;
    let router = routes::router(Arc::new(Service {
        jobs: Jobs::new(folder, threads),
        token,
        starts: Default::default(),
    }));
    let failed = |error: io::Error| {
        Error::broken(format!("cannot listen at {address}: {error}. --port 0 picks a free port."))
    };
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(2)
        .enable_all()
        .build()
        .map_err(failed)?;
    runtime.block_on(async {
        let listener = tokio::net::TcpListener::bind(address).await.map_err(failed)?;
        announce(&format!("http://{}/", listener.local_addr().map_err(failed)?));
        let room = Arc::new(Semaphore::new(MOST_CONNECTIONS));
        loop {
            let place = Arc::clone(&room).acquire_owned().await;
            let Ok((stream, _)) = listener.accept().await else {
                // Out of file handles, say. Some will come free.
                tokio::time::sleep(Duration::from_millis(50)).await;
                continue;
            };
            // Otherwise the end of an answer may wait 40 ms for an acknowledgement.
            let _ = stream.set_nodelay(true);
            let mut http = hyper::server::conn::http1::Builder::new();
            http.timer(TokioTimer::new()).header_read_timeout(PATIENCE);
            let connection = http
                .serve_connection(TokioIo::new(stream), TowerToHyperService::new(router.clone()));
            // A connection that breaks concerns only its client.
            tokio::spawn(async move { drop((connection.await, place)) });
        }
    })
}
