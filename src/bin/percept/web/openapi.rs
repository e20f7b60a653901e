//! Describes the routes in OpenAPI 3.1, from the same table that serves them.

use serde_json::{Map, Value, json};

use super::api::{MAX_RESULTS, QUERY, ROUTES, Route};

const SCHEMAS: [(&str, &str); 5] = [
    ("Answer", include_str!("../../../../schemas/answer.json")),
    ("Grid", include_str!("../../../../schemas/grid.json")),
    ("LevelPlan", include_str!("../../../../schemas/level.json")),
    ("LevelMap", include_str!("../../../../schemas/levels.json")),
    ("ChangeReport", include_str!("../../../../schemas/changes.json")),
];

pub fn describe() -> Value {
    let mut paths: Map<String, Value> =
        ROUTES.iter().map(|route| (format!("/api/{}", route.name), path(route))).collect();
    let events = json!({
        "operationId": "events",
        "summary": "Server-sent events: `status` with the watcher's progress, and `changes` with a ChangeReport",
        "responses": {"200": {"description": "A stream", "content": {"text/event-stream": {"schema": {"type": "string"}}}}},
    });
    paths.insert("/api/events".into(), json!({ "get": events }));
    json!({
        "openapi": "3.1.0",
        "info": {"title": "Percept", "version": env!("CARGO_PKG_VERSION"), "description": "MCP is at /mcp."},
        "security": [{}, {"token": []}],
        "paths": paths,
        "components": {"schemas": schemas(), "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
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

fn path(route: &Route) -> Value {
    let reference = |name: &str| json!({ "$ref": format!("#/components/schemas/{name}") });
    let answer = route.answer.map_or_else(|| json!({"type": "object"}), reference);
    let failure = json!({"type": "object", "properties": {"error": reference("Error")}, "required": ["error"]});
    let mut operation = json!({
        "operationId": route.name,
        "summary": route.summary,
        "responses": {
            "200": {
                "description": "What the command of this name prints",
                "content": {"application/json": {"schema": answer}, "text/plain": {"schema": {"type": "string"}}},
            },
            "default": {"description": "Why it could not be done", "content": {"application/json": {"schema": failure}}},
        },
    });
    let names = route.parameters.iter().chain(&["limit", "offset", "format", "budget"]);
    let names = names.map(|name| (name.trim_end_matches('!'), name.ends_with('!')));
    if route.name == QUERY {
        let properties: Map<String, Value> =
            names.map(|(name, _)| (name.into(), parameter(name))).collect();
        let schema = json!({"type": "object", "properties": properties, "required": ["dsl"]});
        operation["requestBody"] =
            json!({"required": true, "content": {"application/json": {"schema": schema}}});
        return json!({ "post": operation });
    }
    let described = |(name, required)| json!({"name": name, "in": "query", "required": required, "schema": parameter(name)});
    operation["parameters"] = names.map(described).collect();
    json!({ "get": operation })
}

fn parameter(name: &str) -> Value {
    let text = |description: &str| json!({"type": "string", "description": description});
    let number =
        |description: &str| json!({"type": "integer", "minimum": 0, "description": description});
    match name {
        "q" => text("A name, or some words"),
        "kind" => text("Kinds of record, with commas between them"),
        "in" => text("A folder or a glob"),
        "handle" => text("An id, a path, Name, Parent.Name, Table[key] or path#Name"),
        "dsl" => text("Statements, one a line"),
        "since" => text("A revision, or a time such as 2h"),
        "view" => text("The template, which also decides how much of each record is given"),
        "sort" => text("The name of a column"),
        "descending" => json!({"type": "boolean"}),
        "strict" => json!({"type": "boolean", "description": "Count warnings as errors"}),
        "limit" => {
            json!({"type": "integer", "minimum": 0, "maximum": MAX_RESULTS, "description": "0 is the most"})
        }
        "offset" => number("How many results to pass over"),
        "budget" => number("Of text, in tokens; 0 is no limit"),
        _ => json!({"type": "string", "enum": ["json", "text"], "default": "json"}),
    }
}
