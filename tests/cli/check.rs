//! `check`, `report` and `init`, as users call them.

use std::fs;

use crate::support::{Desk, rows};

const TOW: &str = "model = 'towing'\nseeds = 200\n[set]\nengine_class = 5\n[sweep]\ndistance = [25, 125]\n\
                   [[target]]\nmetric = 'cost'\nwhere = { distance = 125 }\nmin = 95000\nmax = 105000\n";

fn desk() -> Desk {
    let desk = Desk::new();
    desk.write("suite/tow.toml", TOW).write("suite/dear.toml", "towing.cost_factor = 10");
    desk
}

fn outcome(desk: &Desk, line: &str) -> (Option<i32>, String) {
    let output = desk.output(line);
    (output.status.code(), String::from_utf8(output.stdout).unwrap())
}

#[test]
fn a_failed_target_comes_with_commands_that_show_and_mend_it() {
    let desk = desk();
    desk.run("check suite");
    let (status, answer) = outcome(&desk, "check suite --rules suite/dear.toml");
    assert_eq!(status, Some(1));
    assert!(
        answer.contains(
            "Wanted: mean cost 95,000 to 105,000 where distance = 125.\nMeasured: 200,000"
        ),
        "{answer}"
    );
    let commands: Vec<_> =
        answer.lines().filter_map(|line| line.trim().strip_prefix("starbalance ")).collect();
    assert_eq!(desk.json(commands[0])["metrics"]["cost"], 200_000.0);
    assert_eq!(desk.json(commands[1])["parameters"]["towing.cost_factor"], 5.0);
}

#[test]
fn one_broken_scenario_hides_no_other() {
    let desk = desk();
    desk.write("suite/inner/a.toml", "modle = 'towing'\ntitle = 'x'")
        .write("suite/b.toml", "model = towing")
        .write("suite/.hidden.toml", "?");
    let (status, answer) = outcome(&desk, "check suite --out out --format csv");
    let verdicts: Vec<_> =
        rows(&answer).iter().map(|row| format!("{} {}", row["scenario"], row["verdict"])).collect();
    assert_eq!(
        (status, verdicts),
        (
            Some(2),
            ["suite/b.toml broken", "suite/inner/a.toml broken", "suite/tow.toml pass"]
                .map(String::from)
                .into()
        )
    );
    assert!(
        desk.read("out/junit.xml").contains(r#"tests="3""#)
            && desk.path("out/tow/report.html").is_file()
    );
}

#[test]
fn finding_nothing_is_no_pass() {
    let desk = Desk::new();
    desk.write("idle/a.toml", "model = 'towing'").write("empty/notes.txt", "");
    for folder in ["idle", "empty"] {
        let (status, answer) = outcome(&desk, &format!("check {folder} --out {folder}-out"));
        assert!(
            status == Some(1)
                && answer.contains("no target was found")
                && desk.read(&format!("{folder}-out/junit.xml")).contains("<error")
        );
    }
    desk.refuses("check scenarios/towing.toml", &["not found"]);
    desk.refuses("check idle --baseline empty", &["manifest.json"]);
    desk.write("typo.toml", "towing.cost_facter = 1")
        .refuses("check idle --rules typo.toml", &["towing.cost_factor"]);
}

#[test]
fn a_baseline_tells_what_changed_moved_and_flipped() {
    let desk = desk();
    desk.run("check suite --out out");
    let same = &desk.json("check suite --baseline out --first-seed 5000")["baseline"];
    assert_eq!(same, &serde_json::json!({ "changed": [], "moved": [], "flipped": [] }));
    let (_, answer) = outcome(
        &desk,
        "check suite --rules suite/dear.toml --baseline out --out out --format json",
    );
    let since = &serde_json::from_str::<serde_json::Value>(&answer).unwrap()["baseline"];
    assert_eq!(
        since["changed"],
        serde_json::json!([{ "parameter": "towing.cost_factor", "before": "5", "now": "10" }])
    );
    let moves: Vec<_> = since["moved"]
        .as_array()
        .unwrap()
        .iter()
        .map(|moved| moved["diff"].as_f64().unwrap())
        .collect();
    assert_eq!(moves, [20_000.0, 100_000.0]);
    assert_eq!([&since["flipped"][0]["before"], &since["flipped"][0]["now"]], ["pass", "fail"]);
}

#[test]
fn a_baseline_shows_a_scenario_that_is_gone_and_cannot_break_one() {
    let desk = desk();
    desk.write("suite/gone.toml", TOW).run("check suite --out out");
    fs::remove_file(desk.path("suite/gone.toml"))
        .and_then(|()| fs::remove_file(desk.path("out/tow/summary.csv")))
        .unwrap();
    let flip = &desk.json("check suite --baseline out")["baseline"]["flipped"][0];
    assert_eq!([&flip["scenario"], &flip["now"]], ["gone", "not checked"]);
}

#[test]
fn only_the_assumed_constant_that_matters_overturns_a_verdict() {
    let overturned = |share: &str| {
        desk().json(&format!("check suite --assumed {share} --budget 4000"))["targets"][0]["overturned_by"].clone()
    };
    assert_eq!(
        overturned("30%"),
        serde_json::json!(["towing.cost_factor = 3.5", "towing.cost_factor = 6.5"])
    );
    assert_eq!(overturned("4%"), serde_json::json!([]));
}

#[test]
fn titles_stay_text_in_every_file() {
    let desk = Desk::new();
    desk.write(
        "a.toml",
        format!("title = '<script>x</script>'\n{TOW}title = '=1+1 <b>&|[x](y) @all'\n"),
    )
    .run("check a.toml --out out");
    for file in
        ["index.html", "a/report.html", "junit.xml", "charts/targets.svg", "a/charts/cost.svg"]
    {
        let text = desk.read(&format!("out/{file}"));
        assert!(
            text.contains("&lt;") == (file != "charts/targets.svg")
                && !text.contains("<script")
                && !text.contains("<b>&"),
            "{file}"
        );
    }
    assert!(desk.read("out/summary.md").contains("=1+1 \\<b\\>\\&\\|\\[x\\](y) @\u{2060}all"));
    assert_eq!(rows(&desk.read("out/check.csv"))[0]["target"], "'=1+1 <b>&|[x](y) @all");
}

#[test]
fn the_summary_fits_a_comment_and_starts_with_the_failures() {
    let desk = Desk::new();
    let holding = "[[target]]\nmetric = 'days'\nstat = 'max'\nmax = 1000\n".repeat(2000);
    desk.write(
        "a.toml",
        format!("{TOW}{holding}[[target]]\ntitle = 'Free tows'\nmetric = 'cost'\nmax = 0"),
    )
    .output("check a.toml --budget 4000 --out out");
    let summary = desk.read("out/summary.md");
    assert!(
        summary.len() <= 65_536
            && summary[..300].contains("Free tows")
            && summary.ends_with("full report.\n")
    );
}

#[test]
fn report_rebuilds_every_page_and_a_later_check_clears_what_is_stale() {
    let desk = desk();
    desk.run("check suite --out out");
    let whole = desk.files("out");
    ["index.html", "report.html", "tow/report.html"]
        .iter()
        .for_each(|page| fs::remove_file(desk.path("out").join(page)).unwrap());
    desk.run("report out");
    assert!(desk.files("out") == whole);
    desk.write("other.toml", TOW).run("check other.toml --out out");
    assert!(!desk.path("out/tow").exists());
    desk.refuses("report suite", &["no result"]);
}
