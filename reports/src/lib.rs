//! Results for people and programs: text, Markdown, CSV, JSON, JUnit, charts and HTML.
//! This crate only renders. It plays no runs, and reads and writes no files.

#![warn(missing_docs)]

pub mod answers;
pub mod charts;
pub mod document;
pub mod export;
pub mod invocation;
pub mod json;
pub mod junit;
pub mod listing;
mod numbers;
pub mod page;
mod phrases;
mod record;
pub mod starter;
pub mod story;

pub use document::Document;
