//! All that release 0.1.0 offered is still there. Unlike a snapshot, these tests pass when something
//! is added, and their files are never overwritten.

use std::collections::BTreeSet;
use std::fs;

use serde_json::Value;

use crate::golden::golden_home;
use crate::snapshots::runner;
use crate::support::*;

fn released(name: &str) -> String {
    fs::read_to_string(repository("tests/golden/released").join(name)).unwrap()
}

fn entries(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

fn items(array: &Value) -> impl Iterator<Item = &Value> {
    array.as_array().into_iter().flatten()
}

#[test]
fn every_released_command_line_is_accepted() {
    let home = Home::empty();
    // A stray --nonce is refused after the whole line is parsed, and before the command runs.
    let parse = |line: &str| home.run(&format!("--nonce=0 {line}"));
    home.fails("--nonce=0 key list", 2, "bad_usage");
    let parsed = text(&parse("key list").stderr);
    assert!(parsed.contains("--sign-only"), "{parsed}");

    let globals = released("globals.txt");
    for line in released("usage.txt").lines() {
        let output = parse(line);
        // Only help and the version come before that refusal.
        if output.status.success() {
            continue;
        }
        assert_eq!(text(&output.stderr), parsed, "rps {line}");
        // These end in a request for help, so they need not make sense together.
        for options in globals.lines() {
            home.ok(&format!("{} {options}", line.split(" -- ").next().unwrap()));
        }
    }
}

/// Adds `PATH NAME:TYPE` for each field and item within `value`.
fn add_fields(found: &mut BTreeSet<String>, path: &str, value: &Value) {
    let fields = entries(value).map(|(name, field)| (name.as_str(), ".", field));
    for (name, dot, inner) in fields.chain(items(value).map(|item| ("[]", "", item))) {
        let kind = match inner {
            Value::Null => "null",
            Value::Bool(_) => "boolean",
            Value::Number(_) => "number",
            Value::String(_) => "string",
            Value::Array(_) => "array",
            Value::Object(_) => "object",
        };
        found.insert(format!("{path} {name}:{kind}"));
        add_tagged(found, &format!("{path}{dot}{name}"), inner);
    }
}

/// Adds the fields under `PATH<TYPE>` too, so that one kind of event cannot cover for another.
fn add_tagged(found: &mut BTreeSet<String>, path: &str, value: &Value) {
    add_fields(found, path, value);
    if let Some(tag) = value["type"].as_str() {
        add_fields(found, &format!("{path}<{tag}>"), value);
    }
}

#[test]
fn every_released_json_field_keeps_its_type() {
    let run = runner();
    for record in released("fields.txt").split("\n\n") {
        let mut lines = record.lines();
        let command = lines.next().unwrap();
        let (documents, status) = run(command.strip_prefix("rps ").unwrap());
        assert_eq!(format!("exit {status}"), lines.next().unwrap(), "{command}");
        let mut found = BTreeSet::new();
        documents.iter().for_each(|document| add_tagged(&mut found, "$", document));
        for (path, fields) in lines.map(|line| line.split_once(' ').unwrap()) {
            for field in fields.split(' ').map(|field| format!("{path} {field}")) {
                assert!(found.contains(&field), "{command} has lost {field}");
            }
        }
    }
}

/// An OpenAPI description as statements, which do not depend on how its schemas are factored.
#[derive(Default)]
struct Api {
    offers: BTreeSet<String>,
    /// Each object in a request, with a field that a client must put in it.
    demands: BTreeSet<(String, String)>,
}

impl Api {
    fn of(description: &Value) -> Self {
        let mut api = Self::default();
        let schemas = &description["components"]["schemas"];
        // Generated clients name their types after these.
        api.offers.extend(entries(schemas).map(|(name, _)| format!("schema {name}")));
        for (route, methods) in entries(&description["paths"]) {
            for (method, operation) in entries(methods) {
                api.add_operation(description, &format!("{method} {route}"), operation);
            }
        }
        api
    }

    fn add_operation(&mut self, description: &Value, at: &str, operation: &Value) {
        self.offers.insert(at.into());
        let parameters = items(&operation["parameters"])
            .map(|input| (format!("{} {}", string(&input["in"]), string(&input["name"])), input));
        for (name, input) in parameters.chain([("body".into(), &operation["requestBody"])]) {
            if input["required"] == true {
                self.demands.insert((at.into(), name.clone()));
            }
            self.add_part(description, &format!("{at} {name}"), input, true);
        }
        for (status, response) in entries(&operation["responses"]) {
            self.add_part(description, &format!("{at} {status}"), response, false);
        }
    }

    /// A parameter, a request's body or a response.
    fn add_part(&mut self, description: &Value, at: &str, part: &Value, is_request: bool) {
        self.add_schema(description, at, &part["schema"], is_request);
        for (media, content) in entries(&part["content"]) {
            self.add_schema(
                description,
                &format!("{at} {media} $"),
                &content["schema"],
                is_request,
            );
        }
    }

    fn add_schema(&mut self, description: &Value, at: &str, schema: &Value, is_request: bool) {
        if schema.is_null() {
            return;
        }
        if let Some(name) = schema["$ref"].as_str() {
            let schema = description.pointer(&name[1..]).unwrap();
            return self.add_schema(description, at, schema, is_request);
        }
        // A variant is known by its tag, so that another may come before it.
        let tags = ["type", "scheme"].map(|tag| &schema["properties"][tag]["enum"][0]);
        let at = tags
            .into_iter()
            .find_map(Value::as_str)
            .map_or(at.into(), |tag| format!("{at}<{tag}>"));
        self.offers.insert(at.clone());
        let types = items(&schema["type"]).chain([&schema["type"]]).filter_map(Value::as_str);
        self.offers.extend(types.map(|kind| format!("{at} may be {kind}")));
        self.offers.extend(items(&schema["enum"]).map(|value| format!("{at} may be {value}")));
        for name in items(&schema["required"]).map(string) {
            if is_request {
                self.demands.insert((at.clone(), name));
            } else {
                self.offers.insert(format!("{at} always has {name}"));
            }
        }
        for part in ["allOf", "anyOf", "oneOf"].into_iter().flat_map(|key| items(&schema[key])) {
            self.add_schema(description, &at, part, is_request);
        }
        for (name, property) in entries(&schema["properties"]) {
            self.add_schema(description, &format!("{at}.{name}"), property, is_request);
        }
        self.add_schema(description, &format!("{at}[]"), &schema["items"], is_request);
    }
}

fn released_description() -> Value {
    serde_json::from_str(&released("openapi.json")).unwrap()
}

#[test]
fn the_released_api_is_still_described_and_demands_no_more() {
    let home = Home::new();
    let node = Server::node(&home);
    let then = Api::of(&released_description());
    let now = Api::of(&get(&format!("{}/openapi.json", node.url)).1);
    let lost: Vec<_> = then.offers.difference(&now.offers).collect();
    assert!(lost.is_empty(), "no longer described: {lost:#?}");
    // What is new may demand what it likes.
    let demanded: Vec<_> =
        now.demands.difference(&then.demands).filter(|(at, _)| then.offers.contains(at)).collect();
    assert!(demanded.is_empty(), "now required: {demanded:#?}");
}

#[test]
fn every_released_get_route_answers() {
    let home = golden_home();
    let block = home.json("block 1");
    let tx = &block["transactions"][0];
    let values = [
        ("{address}", string(&tx["sender"])),
        ("{nonce}", tx["nonce"].to_string()),
        ("{tx}", string(&tx["tx"])),
        ("{hash}", string(&block["hash"])),
        ("{height}", "1".into()),
        ("{game}", "1".into()),
        ("{room}", "1".into()),
    ];
    let node = Server::node(&home);
    let answers = |route: &str, media: &str| {
        let path =
            values.iter().fold(route.to_owned(), |path, (name, value)| path.replace(name, value));
        // The body stays unread, since a stream has no end.
        let reply = http().get(format!("{}{path}", node.url)).call().unwrap();
        assert_eq!(
            (reply.status().as_u16(), reply.body().mime_type()),
            (200, Some(media)),
            "{route}"
        );
    };
    for (route, methods) in entries(&released_description()["paths"]) {
        for (media, _) in entries(&methods["get"]["responses"]["200"]["content"]) {
            answers(route, media);
        }
    }
    // The description does not list itself.
    answers("/openapi.json", "application/json");
    answers("/v1/openapi.json", "application/json");
}
