//! The endpoints that are commands.

use axum::http::header;
use axum::response::{IntoResponse, Response};
use schemars::JsonSchema;
use serde::Deserialize;

use super::error::ApiError;
use super::jobs::Job;
use crate::api::{Context, Format, Outcome, Request};

#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Form {
    #[default]
    Json,
    Csv,
    Markdown,
    /// The report.
    Html,
}

impl Form {
    pub const ALL: [Self; 4] = [Self::Json, Self::Csv, Self::Markdown, Self::Html];

    pub fn format_and_media_type(self) -> (Format, &'static str) {
        match self {
            Self::Json => (Format::Json, "application/json"),
            Self::Csv => (Format::Csv, "text/csv; charset=utf-8"),
            Self::Markdown => (Format::Markdown, "text/markdown; charset=utf-8"),
            Self::Html => (Format::Html, "text/html; charset=utf-8"),
        }
    }
}

/// Checks a request. Once the job has its whole outcome in this `format`, `respond` makes the response.
pub fn job(
    request: impl Request,
    format: Format,
    context: &Context,
    respond: impl FnOnce(&Outcome, Vec<u8>) -> Result<Response, ApiError> + Send + 'static,
) -> Result<Job, ApiError> {
    request.threads(context)?;
    let plan = request.plan(context)?;
    Job::of(&plan.cost.clone(), move |context| {
        let outcome = plan.execute(&Context { format, ..context.clone() })?.into_whole()?;
        outcome.prepare(format, context.control)?;
        outcome.notes.iter().for_each(|note| (context.tell)(note));
        let mut body = Vec::new();
        outcome.write(format, None, &mut body)?;
        respond(&outcome, body)
    })
}

/// A job whose response is what the command line prints.
pub fn printing(request: impl Request, form: Form, context: &Context) -> Result<Job, ApiError> {
    let (format, media_type) = form.format_and_media_type();
    job(request, format, context, move |_, body| {
        Ok(([(header::CONTENT_TYPE, media_type)], body).into_response())
    })
}
