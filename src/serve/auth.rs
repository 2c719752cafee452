//! Who may come in, and with what.

use std::net::IpAddr;
use std::sync::Arc;

use axum::extract::{FromRequest, Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderName, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use serde::de::DeserializeOwned;

use super::error::ApiError;
use super::{PATIENCE, Service};

pub const MAX_BODY_BYTES: usize = 1 << 20;

const POLICY: &str = "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

fn text(request: &Request, name: HeaderName) -> Option<&str> {
    request.headers().get(name).map(|value| value.to_str().unwrap_or_default())
}

fn is_loopback(host: &str) -> bool {
    host.parse::<Authority>().is_ok_and(|authority| {
        let name = authority.host().trim_matches(['[', ']']);
        !host.contains('@')
            && (name.eq_ignore_ascii_case("localhost")
                || name.parse().is_ok_and(|ip: IpAddr| ip.is_loopback()))
    })
}

fn admit(service: &Service, request: &Request) -> Result<(), ApiError> {
    let host = text(request, header::HOST).unwrap_or_default();
    // Another site can point a name of its own at this machine, but cannot send ours as the Host.
    if service.token.is_none() && !is_loopback(host) {
        return Err(ApiError::new(
            StatusCode::FORBIDDEN,
            "without a token, the Host must be localhost or a loopback address. Behind a proxy, start the service with a token in STARBALANCE_TOKEN.",
        ));
    }
    let is_own = |origin: &str| {
        origin.split_once("://").is_some_and(|(_, site)| site.eq_ignore_ascii_case(host))
    };
    // A browser adds no token by itself, so with one no other site gets in. A proxy may then change the Host.
    if service.token.is_none() && !text(request, header::ORIGIN).is_none_or(is_own) {
        return Err(ApiError::new(
            StatusCode::FORBIDDEN,
            "the Origin is another site. Behind a proxy, start the service with a token in STARBALANCE_TOKEN.",
        ));
    }
    let Some(token) = service.token.as_ref().filter(|_| request.uri().path().starts_with("/api/"))
    else {
        return Ok(());
    };
    let shown = text(request, header::AUTHORIZATION).and_then(|value| value.split_once(' '));
    let is_right = |(scheme, shown): (&str, &str)| {
        scheme.eq_ignore_ascii_case("bearer")
            && constant_time_eq::constant_time_eq(shown.as_bytes(), token.as_bytes())
    };
    let refusal = || {
        ApiError::new(
            StatusCode::UNAUTHORIZED,
            "send the service's token, as `Authorization: Bearer TOKEN`.",
        )
    };
    shown.is_some_and(is_right).then_some(()).ok_or_else(refusal)
}

pub async fn guard(State(service): State<Arc<Service>>, request: Request, next: Next) -> Response {
    let mut response = match admit(&service, &request) {
        Ok(()) => next.run(request).await,
        Err(refusal) => refusal.into_response(),
    };
    let headers = [
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CACHE_CONTROL, "no-store"),
    ];
    response
        .headers_mut()
        .extend(headers.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}

/// A body of JSON.
pub struct JsonBody<T>(pub T);

impl<T: DeserializeOwned, S: Sync> FromRequest<S> for JsonBody<T> {
    type Rejection = ApiError;

    async fn from_request(request: Request, _: &S) -> Result<Self, ApiError> {
        let too_large = || {
            ApiError::new(
                StatusCode::PAYLOAD_TOO_LARGE,
                format!("the body is over the limit of {} MiB.", MAX_BODY_BYTES >> 20),
            )
        };
        if text(&request, header::CONTENT_LENGTH).and_then(|length| length.parse::<u64>().ok())
            > Some(MAX_BODY_BYTES as u64)
        {
            return Err(too_large());
        }
        let kind = text(&request, header::CONTENT_TYPE).and_then(|kind| kind.split(';').next());
        if !kind.is_some_and(|kind| kind.trim().eq_ignore_ascii_case("application/json")) {
            return Err(ApiError::new(
                StatusCode::UNSUPPORTED_MEDIA_TYPE,
                "send JSON, with `Content-Type: application/json`.",
            ));
        }
        let body = tokio::time::timeout(
            PATIENCE,
            axum::body::to_bytes(request.into_body(), MAX_BODY_BYTES),
        )
        .await;
        let body = body.map_err(|_| {
            ApiError::new(StatusCode::REQUEST_TIMEOUT, "the body did not arrive in time.")
        })?;
        let unreadable = |error| {
            ApiError::new(StatusCode::BAD_REQUEST, format!("cannot read the body: {error}."))
        };
        serde_json::from_slice(&body.map_err(|_| too_large())?).map(Self).map_err(unreadable)
    }
}
