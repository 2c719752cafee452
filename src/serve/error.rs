//! What the service says instead of an answer.

use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use schemars::JsonSchema;
use serde::Serialize;
use starbalance_analysis::{BadInput, RunError};

use super::routes::json;

#[derive(Debug, Serialize, JsonSchema)]
pub struct ApiError {
    #[serde(skip)]
    status: StatusCode,
    /// What is wrong, in the words of the command line.
    error: String,
}

impl ApiError {
    pub fn new(status: StatusCode, why: impl ToString) -> Self {
        Self { status, error: why.to_string() }
    }
}

impl From<BadInput> for ApiError {
    fn from(fault: BadInput) -> Self {
        Self::new(StatusCode::UNPROCESSABLE_ENTITY, fault)
    }
}

impl From<RunError> for ApiError {
    fn from(error: RunError) -> Self {
        match error {
            RunError::BadInput(fault) => fault.into(),
            RunError::Fault(fault) => BadInput::new(fault.message).into(),
            other => Self::new(StatusCode::INTERNAL_SERVER_ERROR, other),
        }
    }
}

impl From<std::io::Error> for ApiError {
    fn from(error: std::io::Error) -> Self {
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, error)
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let mut response = (self.status, json(&self)).into_response();
        let advice = match self.status {
            StatusCode::SERVICE_UNAVAILABLE => Some((header::RETRY_AFTER, "1")),
            StatusCode::UNAUTHORIZED => Some((header::WWW_AUTHENTICATE, "Bearer")),
            _ => None,
        };
        response
            .headers_mut()
            .extend(advice.map(|(name, value)| (name, HeaderValue::from_static(value))));
        response
    }
}
