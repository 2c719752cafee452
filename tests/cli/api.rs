//! One request gives one answer, through every front end. `tests/python/test_service.py` adds Python.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};

use serde_json::{Value, json};
use starbalance::Catalog;
use starbalance::api::{self, ErrorKind, FrontEnd, Request};

use crate::support::Desk;

struct Service {
    process: Child,
    address: String,
}

impl Service {
    fn start(desk: &Desk) -> Self {
        let mut command = desk.command("serve --port 0");
        let mut process = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let url = BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self {
            process,
            address: url.trim_start_matches("http://").trim_end_matches('/').to_owned(),
        }
    }

    /// The status and the body.
    fn post(&self, path: &str, body: &Value) -> (u16, String) {
        let (mut stream, body) = (TcpStream::connect(&self.address).unwrap(), body.to_string());
        let head = format!(
            "Host: localhost\r\nContent-Type: application/json\r\nContent-Length: {}",
            body.len()
        );
        write!(stream, "POST /api/{path} HTTP/1.0\r\n{head}\r\n\r\n{body}").unwrap();
        let mut response = String::new();
        stream.read_to_string(&mut response).unwrap();
        (response[9..12].parse().unwrap(), response.split_once("\r\n\r\n").unwrap().1.to_owned())
    }
}

impl Drop for Service {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).unwrap();
    }
}

#[track_caller]
fn assert_same_everywhere<R: Request>(desk: &Desk, service: &Service, fields: Value) {
    let request: R = serde_json::from_value(fields.clone()).unwrap();
    let outcome = api::answer(request, &Catalog::shipped()).unwrap();
    let (status, served) = service.post(R::NAME, &fields);
    assert_eq!(
        (status, serde_json::from_str(&served).unwrap()),
        (200, outcome.json().unwrap()),
        "{fields}"
    );
    let line = if R::NAME == "replay" {
        "starbalance replay duel --seed 7"
    } else {
        &outcome.invocation.line
    };
    assert_eq!(
        desk.run(&format!("{} --format json", line.trim_start_matches("starbalance "))),
        served,
        "{line}"
    );
}

#[test]
fn rust_the_service_and_the_command_that_repeats_a_result_agree() {
    let desk = Desk::new();
    desk.write("scenarios/towing.toml", include_str!("../../scenarios/towing.toml"));
    let service = &Service::start(&desk);
    let desk = &desk;
    assert_same_everywhere::<api::RunRequest>(
        desk,
        service,
        json!({
            "model": "towing", "seeds": 99, "rules": { "fuel": { "price": 5 } }, "sweep": { "engine_class": [1, 5] },
            "derived": { "late": "days > 2" },
        }),
    );
    assert_same_everywhere::<api::RunRequest>(
        desk,
        service,
        json!({ "study": "duel", "precision": { "a_wins": 0.01 } }),
    );
    assert_same_everywhere::<api::CompareRequest>(
        desk,
        service,
        json!({
            "study": "repair", "change": { "damage": 9 }, "metric": ["hours", "completed"], "seeds": 99, "tolerance": "5%",
        }),
    );
    assert_same_everywhere::<api::CompareRequest>(
        desk,
        service,
        json!({ "model": "barter", "over": "strategy", "budget": 4000 }),
    );
    assert_same_everywhere::<api::SensitivityRequest>(
        desk,
        service,
        json!({
            "model": "towing", "vary": { "distance": "1:9", "engine_class": "" }, "budget": 9999,
        }),
    );
    assert_same_everywhere::<api::TuneRequest>(
        desk,
        service,
        json!({
            "model": "towing", "vary": "fuel.price", "target": [{ "metric": "cost", "max": 2e5 }], "budget": 99999,
        }),
    );
    assert_same_everywhere::<api::CheckRequest>(
        desk,
        service,
        json!({ "scenario": "scenarios/towing.toml", "first_seed": 5 }),
    );
    assert_same_everywhere::<api::ReplayRequest>(
        desk,
        service,
        json!({ "model": "duel", "seed": 7 }),
    );
}

#[test]
fn the_service_writes_no_file_and_reads_none_outside_its_folder() {
    let desk = Desk::new();
    desk.write("tow.toml", "model = 'towing'");
    let (before, service) = (desk.files(""), Service::start(&desk));
    for (command, field, value) in [
        ("run", "out", json!("out")),
        ("run", "threads", json!(9)),
        ("run", "allow_programs", json!(true)),
        ("run", "points", json!("../points.csv")),
        ("compare", "other", json!("../other.toml")),
        ("tune", "write", json!("rules.toml")),
        ("check", "baseline", json!(".")),
        ("check", "paths", json!(["."])),
    ] {
        let (status, body) =
            service.post(command, &json!({ "scenario": "tow.toml", field: value }));
        let error: Value = serde_json::from_str(&body).unwrap();
        assert_eq!((status, &error["place"]), (422, &json!(field)), "{body}");
    }
    assert_eq!(service.post("run", &json!({ "study": "program:true" })).0, 422);
    assert!(desk.files("") == before);
}

#[test]
fn each_front_end_words_a_hint_in_its_own_terms() {
    let request = api::TuneRequest { name: "duel".into(), ..Default::default() };
    let error = api::answer(request, &Catalog::shipped()).err().unwrap();
    assert_eq!((error.kind, &*error.message), (ErrorKind::BadInput, "there is nothing to tune."));
    let hint = |front_end: FrontEnd| front_end.word(error.hint.as_ref().unwrap());
    assert_eq!(hint(FrontEnd::CommandLine), "Name a parameter with --vary NAME=LOW:HIGH.");
    assert_eq!(hint(FrontEnd::Python), "Name a parameter with `vary=`.");
    assert_eq!(hint(FrontEnd::Fields), "Name a parameter with `vary`.");
    let least = starbalance_analysis::Hint("Give <budget 2112> or more.".to_owned());
    assert_eq!(FrontEnd::Python.word(&least), "Give `budget` 2112 or more.");
    Desk::new().refuses("compare duel other.toml --over a_hull=1,2", &["--over", "second file"]);
    Desk::new().refuses("tune duel --seeds 9", &["no such flag", "--seeds"]);
}
