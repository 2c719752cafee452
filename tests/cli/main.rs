//! End-to-end tests of the command line.

mod analyses;
mod answers;
mod bad_input;
mod check;
mod conformance;
mod docs;
mod folder;
mod long_jobs;
mod settings;
mod shards;
mod sheets;
mod support;
