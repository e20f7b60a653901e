//! Describes the routes in OpenAPI 3.1, from the same list of commands that serves them.

use percept::command::{Command, FrontEnd, Parameter, object_schema};
use serde_json::{Map, Value, json};

use super::api::common_parameters;
use super::route::Route;
use super::{reading, town};

/// The schemas of replies, by the names that commands give them.
const SCHEMAS: [(&str, &str); 6] = [
    ("Answer", include_str!("../../../../schemas/answer.json")),
    ("Grid", include_str!("../../../../schemas/grid.json")),
    ("LevelPlan", include_str!("../../../../schemas/level.json")),
    ("LevelObject", include_str!("../../../../schemas/object.json")),
    ("LevelMap", include_str!("../../../../schemas/levels.json")),
    ("ChangeReport", include_str!("../../../../schemas/changes.json")),
];

/// The whole OpenAPI document.
pub fn describe() -> Value {
    let route = |command: &Command| (format!("/api/{}", command.name), path_item(command));
    let mut paths: Map<String, Value> = FrontEnd::Http.commands().map(route).collect();
    let stream = json!({ "text/event-stream": { "schema": { "type": "string" } } });
    let events = json!({
        "operationId": "events",
        "summary": "Server-sent events: `status` with the watcher's progress, and `changes` with \
                    a ChangeReport",
        "responses": { "200": { "description": "A stream", "content": stream } },
    });
    paths.insert("/api/events".into(), json!({ "get": events }));
    let others = town::ROUTES.into_iter().chain(reading::ROUTES);
    paths.extend(others.map(|route| (format!("/api/{}", route.name), other_item(&route))));
    json!({
        "openapi": "3.1.0",
        "info": {
            "title": "Percept",
            "version": env!("CARGO_PKG_VERSION"),
            "description": "MCP is at /mcp.",
        },
        "security": [{}, { "token": [] }],
        "paths": paths,
        "components": {
            "schemas": schemas(),
            "securitySchemes": { "token": { "type": "http", "scheme": "bearer" } },
        },
    })
}

fn schemas() -> Map<String, Value> {
    let mut schemas = Map::new();
    for (name, text) in SCHEMAS {
        let text = text.replace("#/$defs/", "#/components/schemas/");
        let mut schema: Map<String, Value> =
            serde_json::from_str(&text).expect("a test keeps the schemas valid");
        schema.remove("$schema");
        if let Some(Value::Object(parts)) = schema.remove("$defs") {
            schemas.extend(parts);
        }
        schemas.insert(name.into(), schema.into());
    }
    schemas
}

fn path_item(command: &Command) -> Value {
    let reference = |name: &str| json!({ "$ref": format!("#/components/schemas/{name}") });
    let content = |schema: Value| json!({ "application/json": { "schema": schema } });
    let mut reply = content(command.reply_schema.map_or(json!({ "type": "object" }), reference));
    reply["text/plain"] = json!({ "schema": { "type": "string" } });
    let failure = json!({
        "type": "object",
        "properties": { "error": reference("Error") },
        "required": ["error"],
    });
    let mut operation = json!({
        "operationId": command.name,
        "summary": command.description,
        "responses": {
            "200": { "description": "What the command of this name prints", "content": reply },
            "default": { "description": "Why it could not be done", "content": content(failure) },
        },
    });
    let parameters = [&command.parameters[..], &common_parameters()].concat();
    if command.is_posted {
        let body = content(object_schema(&parameters, Value::clone));
        operation["requestBody"] = json!({ "required": true, "content": body });
        return json!({ "post": operation });
    }
    let describe = |each: &Parameter| {
        let Parameter { name, is_required, schema, .. } = each;
        json!({ "name": name, "in": "query", "required": is_required, "schema": schema })
    };
    operation["parameters"] = parameters.iter().map(describe).collect();
    json!({ "get": operation })
}

fn other_item(Route { name, summary, parameters, is_posted }: &Route) -> Value {
    let mut operation = json!({
        "operationId": name.replace('/', "_"),
        "summary": summary,
        "responses": { "200": { "description": summary } },
    });
    let schemas = parameters.iter().map(|(name, type_)| (*name, json!({ "type": type_ })));
    if !is_posted {
        let describe = |(name, schema)| json!({ "name": name, "in": "query", "schema": schema });
        operation["parameters"] = schemas.map(describe).collect();
        return json!({ "get": operation });
    }
    let schema = json!({ "type": "object", "properties": Value::from_iter(schemas) });
    operation["requestBody"] = json!({ "content": { "application/json": { "schema": schema } } });
    json!({ "post": operation })
}
