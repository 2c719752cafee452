//! What the service says instead of an answer.

use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use schemars::JsonSchema;
use serde::Serialize;
use starbalance_analysis::{BadInput, RunError};

use crate::api::{Error, ErrorKind, FrontEnd};

#[derive(Debug, Serialize, JsonSchema)]
pub struct ApiError {
    #[serde(skip)]
    status: StatusCode,
    /// The place, the message and the hint, as one text.
    error: String,
    kind: ErrorKind,
    /// The field of the request, such as `set.damage`, or a file and line.
    place: Option<String>,
    /// What is wrong.
    message: String,
    /// What to do about it.
    hint: Option<String>,
}

impl ApiError {
    pub fn new(status: StatusCode, why: impl std::fmt::Display) -> Self {
        let kind = if status.is_client_error() { ErrorKind::BadInput } else { ErrorKind::Broken };
        Self { status, kind, ..Error::broken(why).into() }
    }
}

impl From<Error> for ApiError {
    fn from(error: Error) -> Self {
        let is_bad_input = error.kind == ErrorKind::BadInput;
        Self {
            status: if is_bad_input {
                StatusCode::UNPROCESSABLE_ENTITY
            } else {
                StatusCode::INTERNAL_SERVER_ERROR
            },
            error: error.worded(FrontEnd::Fields),
            hint: error.hint.map(|hint| FrontEnd::Fields.word(&hint)),
            kind: error.kind,
            place: error.place,
            message: error.message,
        }
    }
}

impl From<BadInput> for ApiError {
    fn from(fault: BadInput) -> Self {
        Error::from(fault).into()
    }
}

impl From<RunError> for ApiError {
    fn from(error: RunError) -> Self {
        Error::from(error).into()
    }
}

impl From<std::io::Error> for ApiError {
    fn from(error: std::io::Error) -> Self {
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, error)
    }
}

pub fn json<T: Serialize>(value: &T) -> impl IntoResponse + use<T> {
    (
        [(header::CONTENT_TYPE, "application/json")],
        serde_json::to_vec(value).expect("every key is a string"),
    )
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
