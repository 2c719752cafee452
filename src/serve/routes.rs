//! Every path, declared once for the router and for the OpenAPI document.

use std::sync::Arc;

use axum::Router;
use axum::extract::rejection::{PathRejection, QueryRejection};
use axum::extract::{Path, Query, State};
use axum::http::{StatusCode, header};
use axum::routing::{MethodRouter, get, post};
use include_dir::{Dir, include_dir};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use starbalance_reports::{listing, page};

use super::Service;
use super::auth::{JsonBody, guard};
use super::commands::{Form, printing};
use super::error::{ApiError, json};
use super::jobs::{Job, Status};
use super::openapi::Document;
use super::responses::{
    CheckAnswer, CompareAnswer, Item, Model, ReplayAnswer, RunAnswer, SensitivityAnswer, TuneAnswer,
};
use super::workbench::{self, Export, Setup, Starts, Tuned, Verdict, View};
use crate::api::served::Files;
use crate::api::{self, Context};

static WEB: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/serve/web");

type Shared = State<Arc<Service>>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct FormatQuery {
    #[serde(default)]
    format: Form,
}

struct Routes {
    router: Router<Arc<Service>>,
    document: Document,
}

impl Routes {
    fn route(&mut self, path: &str, handler: MethodRouter<Arc<Service>>) {
        self.router = std::mem::take(&mut self.router).route(path, handler);
    }

    fn get<Answer: JsonSchema>(
        &mut self,
        path: &str,
        summary: &str,
        handler: MethodRouter<Arc<Service>>,
    ) -> &mut Value {
        self.route(path, handler);
        self.document.add::<Answer>("get", path, summary)
    }

    fn command<Request: api::Request, Answer: JsonSchema>(&mut self, example: Value) {
        let name = Request::NAME;
        let handler = move |State(service): Shared,
                            wish: Result<Query<FormatQuery>, QueryRejection>,
                            JsonBody(request): JsonBody<Request>| async move {
            let form = wish
                .map_err(|fault| ApiError::new(StatusCode::BAD_REQUEST, fault.body_text()))?
                .format;
            service.jobs.answer(move |context| printing(request, form, context)).await
        };
        let path = format!("/api/{name}");
        self.route(&path, post(handler));
        self.document.post::<Request, Answer>(
            &path,
            &format!("What `starbalance {name}` prints."),
            example,
        );
        self.document.in_every_form(&path);
    }

    fn for_page<Answer: JsonSchema, Request: JsonSchema + DeserializeOwned + Send + 'static>(
        &mut self,
        (name, summary): (&str, &str),
        example: &Value,
        plan: fn(Request, &Context, &Arc<Starts>) -> Result<Job, ApiError>,
    ) {
        let handler = move |State(service): Shared, JsonBody(request)| async move {
            let starts = Arc::clone(&service.starts);
            service.jobs.answer(move |context| plan(request, context, &starts)).await
        };
        let path = format!("/api/workbench/{name}");
        self.route(&path, post(handler));
        self.document.post::<Request, Answer>(&path, summary, example.clone())["tags"] =
            json!(["workbench"]);
    }

    fn add_lists(&mut self) {
        let models = |State(service): Shared| async move {
            json(&listing::models_json(&service.jobs.folder.catalog))
        };
        self.get::<Vec<Model>>("/api/models", "The models.", get(models));
        let model = |State(service): Shared, name: Result<Path<String>, PathRejection>| async move {
            let name =
                name.map_err(|fault| ApiError::new(StatusCode::BAD_REQUEST, fault.body_text()))?;
            let model = service
                .jobs
                .folder
                .catalog
                .find(&name)
                .map_err(|why| ApiError::new(StatusCode::NOT_FOUND, why))?;
            Ok::<_, ApiError>(json(&listing::description_json(model.schema())))
        };
        self.get::<Vec<Item>>(
            "/api/models/{model}",
            "A model's inputs, constants and metrics.",
            get(model),
        )["parameters"] = json!([{ "name": "model", "in": "path", "required": true, "schema": { "type": "string" }, "example": "repair" }]);
        let files = |State(service): Shared| async move {
            let folder = Arc::clone(&service.jobs.folder);
            service.jobs.answer(move |_| Ok(Job::done(json(&folder.files())))).await
        };
        self.get::<Files>(
            "/api/files",
            "The scenarios and rules files that a request may name.",
            get(files),
        );
        let status = |State(service): Shared| async move { json(&service.jobs.status()) };
        self.get::<Status>("/api/status", "The jobs that are running and waiting.", get(status));
    }

    fn add_jobs(&mut self) {
        let aimed = json!({
            "model": "repair",
            "vary": { "repair.mineral_chance": "0:0.2" },
            "target": [{ "metric": "completed", "min": 0.79, "max": 0.81 }],
        });
        let changed = json!({ "model": "repair", "seeds": 1000, "change": { "damage": 80 } });
        let swept = json!({ "model": "repair", "seeds": 1000, "set": { "damage": 80 }, "sweep": { "engineer_skill": "0:250:50" } });
        self.command::<api::RunRequest, RunAnswer>(swept.clone());
        self.command::<api::CompareRequest, CompareAnswer>(changed.clone());
        self.command::<api::SensitivityRequest, SensitivityAnswer>(
            json!({ "model": "towing", "budget": 50_000 }),
        );
        self.command::<api::TuneRequest, TuneAnswer>(aimed.clone());
        self.command::<api::CheckRequest, CheckAnswer>(
            json!({ "scenario": "scenarios/towing.toml" }),
        );
        self.command::<api::ReplayRequest, ReplayAnswer>(json!({ "model": "duel", "seed": 7 }));
        self.for_page::<Setup, _>(("setup", "The controls of a study."), &swept, workbench::setup);
        self.for_page::<View, _>(
            ("view", "A result beside that of the starting rules."),
            &changed,
            workbench::view,
        );
        self.for_page::<Vec<Verdict>, _>(
            ("verdicts", "The verdict of each target, in order."),
            &aimed,
            workbench::verdicts,
        );
        self.for_page::<Tuned, _>(
            ("tuned", "Tuned values with their report."),
            &aimed,
            workbench::tuned,
        );
        self.for_page::<Export, _>(
            ("export", "The files and the command that repeat a view."),
            &changed,
            workbench::export,
        );
    }

    fn add_page(&mut self) {
        let files = WEB.files().map(|file| (file.path().display().to_string(), file.contents()));
        for (name, content) in files.chain([("report.css".to_owned(), page::STYLE.as_bytes())]) {
            let (path, kind) = match name.rsplit('.').next() {
                Some("html") => ("/".to_owned(), "text/html; charset=utf-8"),
                Some("css") => (format!("/{name}"), "text/css; charset=utf-8"),
                _ => (format!("/{name}"), "text/javascript; charset=utf-8"),
            };
            self.route(
                &path,
                get(move || async move { ([(header::CONTENT_TYPE, kind)], content) }),
            );
        }
    }
}

pub fn router(service: Arc<Service>) -> Router {
    let mut routes = Routes { router: Router::new(), document: Document::new() };
    routes.add_lists();
    routes.add_jobs();
    routes.add_page();
    let document = Arc::new(routes.document.finish(service.token.is_some()));
    let described = get(move || async move { json(&*document) });
    routes
        .router
        .route("/openapi.json", described.clone())
        .route("/api/openapi.json", described)
        .fallback(|| async {
            ApiError::new(
                StatusCode::NOT_FOUND,
                "there is nothing at this path. /openapi.json lists the endpoints.",
            )
        })
        .method_not_allowed_fallback(|| async {
            ApiError::new(StatusCode::METHOD_NOT_ALLOWED, "this path takes another method.")
        })
        .layer(axum::middleware::from_fn_with_state(Arc::clone(&service), guard))
        .with_state(service)
}
