//! Results for people and programs: tables, JSON, charts and the result folder.
//! This crate formats results; it computes none.

pub mod answers;
pub mod charts;
pub mod document;
pub mod export;
pub mod folder;
pub mod invocation;
pub mod json;
mod junit;
pub mod listing;
mod manifest;
mod numbers;
pub mod page;
mod phrases;
pub mod starter;
pub mod story;

pub use document::Document;
