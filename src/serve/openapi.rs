//! The OpenAPI document, made from the types of the requests and the answers.

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, SchemaGenerator};
use serde_json::{Map, Value, json};

use super::commands::Form;
use super::error::ApiError;

const REFUSALS: [(u16, &str); 9] = [
    (400, "The request is malformed."),
    (401, "The token is missing or wrong."),
    (403, "The Host or the Origin is not the service's own."),
    (404, "There is no such model."),
    (408, "The body did not arrive in time."),
    (413, "The body is too large."),
    (415, "The body is not declared as JSON."),
    (422, "The study is refused, as by the command line, or is past a limit."),
    (503, "Too many jobs are waiting, or this one took too long."),
];

pub struct Document {
    schemas: SchemaGenerator,
    paths: Map<String, Value>,
}

impl Document {
    pub fn new() -> Self {
        let settings = SchemaSettings::draft2020_12()
            .with(|settings| settings.definitions_path = "/components/schemas".into());
        Self { schemas: settings.into_generator(), paths: Map::new() }
    }

    fn content<T: JsonSchema>(&mut self) -> Value {
        json!({ "application/json": { "schema": self.schemas.subschema_for::<T>() } })
    }

    /// Returns the operation, for more to be said of it.
    pub fn add<Answer: JsonSchema>(
        &mut self,
        method: &str,
        path: &str,
        summary: &str,
    ) -> &mut Value {
        let mut responses =
            json!({ "200": { "description": "The answer.", "content": self.content::<Answer>() } });
        for (status, description) in REFUSALS {
            responses[status.to_string()] =
                json!({ "description": description, "content": self.content::<ApiError>() });
        }
        let name = path.trim_start_matches("/api/").replace('/', "_").replace(['{', '}'], "");
        let operation = &mut self.paths.entry(path).or_insert(json!({}))[method];
        *operation = json!({ "operationId": name, "summary": summary, "responses": responses });
        operation
    }

    pub fn post<Request: JsonSchema, Answer: JsonSchema>(
        &mut self,
        path: &str,
        summary: &str,
        example: Value,
    ) -> &mut Value {
        let mut content = self.content::<Request>();
        content["application/json"]["example"] = example;
        let operation = self.add::<Answer>("post", path, summary);
        operation["requestBody"] = json!({ "required": true, "content": content });
        operation
    }

    /// Says that an endpoint takes `?format=`.
    pub fn in_every_form(&mut self, path: &str) {
        let schema = self.schemas.subschema_for::<Form>();
        let operation = &mut self.paths[path]["post"];
        operation["parameters"] = json!([{ "name": "format", "in": "query", "schema": schema }]);
        for form in &Form::ALL[1..] {
            operation["responses"]["200"]["content"][form.format_and_media_type().1] =
                json!({ "schema": { "type": "string" } });
        }
    }

    pub fn finish(mut self, has_token: bool) -> Value {
        json!({
            "openapi": "3.1.0",
            "info": { "title": "starbalance", "version": env!("CARGO_PKG_VERSION") },
            "paths": self.paths,
            "components": {
                "schemas": self.schemas.take_definitions(true),
                "securitySchemes": { "token": { "type": "http", "scheme": "bearer" } },
            },
            "security": if has_token { json!([{ "token": [] }]) } else { json!([]) },
        })
    }
}
