"""The HTTP service, against the command line."""

import http.client
import json
import subprocess
import sys
import time
from pathlib import Path
from urllib.parse import urlsplit

import pytest
import starbalance as sb
import tomllib
from program import ROOT, refusal, serving, starbalance

ENDLESS = {"model": "campaign", "seeds": 5_000_000}


def send(url, path, body=None, headers=None):
    """Returns the connection, on which the answer is still to be read."""
    connection = http.client.HTTPConnection(urlsplit(url).netloc, timeout=300)
    text = body if body is None or isinstance(body, str) else json.dumps(body)
    headers = {"Content-Type": "application/json"} | (headers or {})
    connection.request("GET" if body is None else "POST", path, text, headers)
    return connection


def ask(url, path, body=None, headers=None):
    connection = send(url, path, body, headers)
    response = connection.getresponse()
    status, text = response.status, response.read().decode()
    connection.close()
    return status, text


def wait_for_long_jobs(url, running, waiting):
    wanted, deadline = {"running": running, "waiting": waiting}, time.monotonic() + 120
    while json.loads(ask(url, "/api/status")[1])["long"] != wanted:
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside")
    home = outside / "game"
    (home / ".hidden").mkdir(parents=True)
    for file in (outside / "secret.toml", home / ".hidden" / "rules.toml", home / "rules.toml"):
        file.write_text("fuel.price = 1200")
    (home / "link.toml").symlink_to(outside / "secret.toml")
    (home / "tow.toml").write_text((ROOT / "scenarios" / "towing.toml").read_text())
    return home


@pytest.fixture(scope="module")
def url(home):
    with serving(home) as (url, _):
        yield url


@pytest.mark.parametrize("name", ["towing", "repair-skill", "training-flux", "barter", "duel"])
def test_a_scenario_as_json_gives_what_run_prints(url, name):
    file = ROOT / "scenarios" / f"{name}.toml"
    scenario = tomllib.loads(file.read_text()) | {"seeds": 200}
    for form in ("json", "csv"):
        printed = starbalance("run", file, "--seeds", "200", "--format", form)
        assert ask(url, f"/api/run?format={form}", scenario) == (200, printed)


@pytest.mark.parametrize(
    ("line", "body"),
    [
        ("run tow.toml --rules rules.toml", {"scenario": "tow.toml", "rules": "rules.toml"}),
        ("run towing --set fuel.price=5", {"model": "towing", "rules": {"fuel": {"price": 5}}}),
        (
            "compare repair --change damage=9 --metric hours --seeds 99",
            {"model": "repair", "change": {"damage": 9}, "metric": "hours", "seeds": 99},
        ),
        (
            "compare barter --over strategy --over mood=red,green --budget 9000",
            {"model": "barter", "over": ["strategy", "mood=red,green"], "budget": 9000},
        ),
        (
            "sensitivity towing --vary distance=1:9 --vary engine_class --budget 9999",
            {"model": "towing", "vary": {"distance": "1:9", "engine_class": ""}, "budget": 9999},
        ),
        (
            "tune towing --vary fuel.price --target cost=:2e5 --budget 99999",
            {"model": "towing", "vary": {"fuel.price": ""}, "budget": 99999}
            | {"target": [{"metric": "cost", "max": 2e5}]},
        ),
        ("check tow.toml", {"scenario": "tow.toml"}),
        ("replay tow.toml --seed 7 --point 2", {"scenario": "tow.toml", "seed": 7, "point": 2}),
    ],
)
def test_each_endpoint_and_python_give_what_the_command_prints(url, home, line, body, monkeypatch):
    printed = starbalance(*line.split(), "--format", "json", cwd=home)
    assert ask(url, f"/api/{line.split()[0]}", body) == (200, printed)
    monkeypatch.chdir(home)
    command, study = line.split()[:2]
    keywords = {name: value for name, value in body.items() if name not in ("model", "scenario")}
    keywords |= {"target": {"cost": (None, 2e5)}} if "target" in body else {}
    assert getattr(sb, command)(study, **keywords).data == json.loads(printed)


def test_the_lists_are_those_of_the_command_line(url):
    for path, words in [("/api/models", ["list"]), ("/api/models/duel", ["describe", "duel"])]:
        assert json.loads(ask(url, path)[1]) == json.loads(starbalance(*words, "--format", "json"))
    files = json.loads(ask(url, "/api/files")[1])
    assert (files["scenarios"], files["rules"]) == (["tow.toml"], ["rules.toml"])


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ("{", 400, "cannot read the body"),
        ({"model": "duel", "sedes": 1}, 400, "sedes"),
        ({"model": "duel", "script": "return 1"}, 400, "script"),
        ('{"model": "duel", "set": ' + '{"a":' * 200 + "1" + "}" * 201, 400, "recursion"),
        ({"model": "duel", "set": {"a_hull": -1}}, 422, "set.a_hull: "),
        ({"model": "game.luau"}, 422, "has no file"),
        ({"model": "../game.luau"}, 422, "has no file"),
        ({"model": "program:true"}, 422, "not a model"),
        ({"model": "tow.toml"}, 422, "not a model"),
        ({"model": "duel", "seeds": 1e12}, 422, "at most 400,000,000"),
        ({"model": "campaign", "seeds": 1e7}, 422, "at most 6,000,000"),
        ({"model": "duel", "sweep": {"a_hull": "1:999", "b_hull": "1:99"}}, 422, "10,000"),
    ],
    ids=lambda given: str(given)[:40],
)
def test_a_refusal_names_its_cause(url, body, status, cause):
    found, text = ask(url, "/api/run", body)
    assert found == status and cause in json.loads(text)["error"]


def test_a_request_names_no_file_outside_the_folder(url, home):
    for name in ["../secret.toml", str(home.parent / "secret.toml"), "link.toml"] + [
        ".hidden/rules.toml"
    ]:
        for body in ({"model": "towing", "rules": name}, {"scenario": name}):
            status, text = ask(url, "/api/run", body)
            assert status == 422 and "the served folder has no file" in text
    assert ask(url, "/../secret.toml")[0] == ask(url, "/rules.toml")[0] == 404


def test_other_sites_and_other_bodies_are_turned_away(url):
    duel = {"model": "duel", "seeds": 1}
    for headers, status in [
        ({"Origin": url.rstrip("/")}, 200),
        ({"Host": "localhost:1"}, 200),
        ({"Host": "game.example"}, 403),
        ({"Host": "127.0.0.1.example"}, 403),
        ({"Origin": "http://game.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Content-Type": "text/plain"}, 415),
        ({"Content-Length": str(2**20 + 1)}, 413),
    ]:
        assert ask(url, "/api/run", duel, headers)[0] == status, headers


def test_another_address_needs_a_token_and_a_token_is_asked_for(home):
    assert "STARBALANCE_TOKEN" in refusal("serve", "--host", "0.0.0.0", "--port", "0")
    assert "16 or more" in refusal("serve", "--token", "short", "--port", "0")
    token = "a-token-of-some-length"
    with serving(home, "--token", token) as (url, _):
        for shown, status in [("", 401), (f"Bearer {token}x", 401), (f"Bearer {token}", 200)]:
            assert ask(url, "/api/models", headers={"Authorization": shown})[0] == status


def test_long_jobs_queue_block_no_short_one_and_end_when_their_clients_leave(url):
    clients = [send(url, "/api/run", ENDLESS) for _ in range(20)]
    wait_for_long_jobs(url, running=4, waiting=16)
    status, text = ask(url, "/api/run", ENDLESS)
    assert status == 503 and "16 long jobs are waiting" in text
    assert ask(url, "/")[0] == ask(url, "/api/run", {"model": "duel"})[0] == 200
    for client in clients:
        client.close()
    wait_for_long_jobs(url, running=0, waiting=0)


def test_schemathesis_finds_no_fault(url, tmp_path):
    line = [Path(sys.executable).with_name("schemathesis"), "--config-file"]
    line += [Path(__file__).with_name("schemathesis.toml"), "run", f"{url}openapi.json"]
    done = subprocess.run(line, cwd=tmp_path, check=False, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_abandoned_jobs_of_a_slow_script_make_room(tmp_path):
    body = "local sum = 0 for step = 1, 5e8 do sum += step % 7 end return { score = sum }"
    (tmp_path / "slow.luau").write_text(f"metric('score') function play() {body} end")

    def wait_for_short_jobs(running):
        deadline = time.monotonic() + 60
        while json.loads(ask(url, "/api/status")[1])["short"]["running"] != running:
            assert time.monotonic() < deadline
            time.sleep(0.02)

    with serving(tmp_path) as (url, _):
        clients = [send(url, "/api/run", {"model": "slow.luau", "seeds": 999}) for _ in range(8)]
        wait_for_short_jobs(8)
        for client in clients:
            client.close()
        left = time.monotonic()
        wait_for_short_jobs(0)
        # With eight jobs on few cores, a run would meet its own limit of five seconds.
        assert time.monotonic() - left < 4
