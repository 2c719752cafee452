//! End-to-end tests of the command line.

mod analyses;
mod answers;
mod api;
mod bad_input;
mod check;
mod conformance;
mod docs;
#[path = "../../sim/tests/suite/duel_exact.rs"]
mod duel_exact;
mod folder;
mod long_jobs;
mod magnitudes;
mod programs;
mod rewriting;
mod sandbox;
mod scripts;
mod settings;
mod shards;
mod sheets;
mod statistics;
mod stopping;
mod stored;
mod support;
