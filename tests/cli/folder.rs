//! The result folder.

use crate::support::{Desk, Row, rows};

fn names(desk: &Desk, folder: &str) -> Vec<String> {
    desk.files(folder).keys().map(|path| path.display().to_string()).collect()
}

#[test]
fn nothing_is_written_without_out() {
    let desk = Desk::new();
    desk.run("run duel");
    assert!(desk.files("").is_empty());
}

#[test]
fn the_manifest_is_enough_to_repeat_the_run() {
    let desk = Desk::new();
    desk.write("rules.toml", "fuel.price = 1234.5");
    desk.run("run towing --rules rules.toml --sweep engine_class=2,4 --seeds 30 --first-seed 7 --out first");
    let manifest: serde_json::Value =
        serde_json::from_str(&desk.read("first/manifest.json")).unwrap();
    let mut line = format!(
        "run {} --seeds {} --first-seed {} --out second",
        manifest["model"], manifest["seeds"], manifest["first_seed"]
    );
    for (flag, key) in [("set", "parameters"), ("sweep", "sweep")] {
        for (name, value) in manifest[key].as_object().unwrap() {
            line += &format!(" --{flag} {name}={}", value.to_string().trim_matches(['[', ']']));
        }
    }
    desk.run(&line);
    // The reports differ in the command that they give.
    let data = |folder: &str| {
        let mut files = desk.files(folder);
        files.retain(|file, _| file.file_stem() != Some("report".as_ref()));
        files
    };
    assert!(data("first") == data("second"));
    assert!(
        desk.read("first/runs.csv")
            .starts_with("point,engine_class,seed,towed_distance,cost,days,in_debt\n0,2,7,")
    );
}

#[test]
fn a_new_result_replaces_an_old_one_and_nothing_else() {
    let desk = Desk::new();
    desk.write("out/notes.txt", "mine").write("out/charts/sketch.png", "mine");
    desk.run("run duel --seeds 10 --out out");
    desk.run("run towing --seeds 10 --raw none --out out");
    let charts = ["cost", "days", "in_debt", "towed_distance"]
        .iter()
        .flat_map(|metric| ["png", "svg"].map(|ending| format!("charts/{metric}.{ending}")));
    let mut expected: Vec<String> = charts
        .chain(
            [
                "charts",
                "charts/sketch.png",
                "manifest.json",
                "report.html",
                "report.json",
                "notes.txt",
                "summary.csv",
            ]
            .map(String::from),
        )
        .collect();
    expected.sort();
    assert_eq!(names(&desk, "out"), expected);
}

#[test]
fn a_column_that_starts_with_nulls_is_pointed_out() {
    let notes =
        Desk::new().output("run repair --sweep system=hull,engines --seeds 100 --out out").stderr;
    assert!(String::from_utf8_lossy(&notes).contains("100 nulls in: failure_chance."));
}

#[test]
fn a_timeline_starts_at_the_start_and_ends_at_the_summary() {
    let desk = Desk::new();
    desk.run("run campaign --set days=50 --sweep strategy=miner,raider --seeds 100 --out out");
    let (timeline, summary) =
        (rows(&desk.read("out/timeline.csv")), rows(&desk.read("out/summary.csv")));
    assert_eq!(timeline.len(), 2 * 51 * 3);
    let last = timeline.iter().filter(|row| row["day"] == "50" && row["metric"] != "alive");
    // A timeline is of the plain runs, and the summary's mean may weigh in rare outcomes.
    let of_runs = |row: &Row| {
        ["point", "metric", "n", "mean_of_runs", "sd", "min", "p05", "p50", "p95", "max"]
            .map(|name| row[name].clone())
    };
    for row in last {
        assert!(summary.iter().any(|own| of_runs(own) == of_runs(row)), "{row:?}");
    }
    assert_eq!((timeline[1]["metric"].as_str(), timeline[1]["mean"].as_str()), ("alive", "1.0"));
    assert!(desk.path("out/charts/timeline_net_worth.png").exists());
}

#[test]
fn a_users_file_is_never_replaced() {
    for file in ["summary.csv", "manifest.json", "charts/cost.png", "charts"] {
        Desk::new()
            .write(&format!("out/{file}"), "{}")
            .refuses("run towing --out out", &[file, "not part of a starbalance result"]);
    }
    Desk::new().write("out", "mine").refuses("run towing --out out", &["this is a file"]);
}

#[test]
fn an_edited_manifest_cannot_delete_outside_the_folder() {
    let desk = Desk::new();
    desk.write("keep.txt", "mine")
        .write("out/manifest.json", r#"{"program": "starbalance", "files": ["../keep.txt"]}"#);
    desk.run("run towing --seeds 1 --out out");
    assert_eq!(desk.read("keep.txt"), "mine");
}

#[test]
fn each_shape_of_study_gets_its_chart_without_fonts() {
    let desk = Desk::new();
    for (study, metric, words) in [
        ("towing", "cost", "The line marks the mean"),
        ("towing --seeds 1 --sweep engine_class=3", "in_debt", "Yes:"),
        ("towing --sweep distance=0:50:10", "cost", "Line: mean"),
        ("towing --sweep distance=random,5", "days", "Bar: mean"),
        ("towing --sweep distance=1,2 --sweep engine_class=1:5", "cost", "Colour: mean"),
        (
            "towing --seeds 2 --sweep distance=1,2 --sweep engine_class=1:5 --sweep credits=1:20:1",
            "cost",
            "Colour: mean",
        ),
        ("weather --set hours=0", "fuel_per_square", "Null for 0 hours"),
        ("weather --seeds 9 --sweep hours=0:2", "fuel_per_square", "Line: mean"),
    ] {
        desk.run(&format!("run {study} --raw none --out out"));
        let svg = desk.read(&format!("out/charts/{metric}.svg"));
        assert!(svg.contains(words) && svg.contains("<path") && !svg.contains("<text"), "{study}");
        assert!(
            std::fs::read(desk.path(&format!("out/charts/{metric}.png")))
                .unwrap()
                .starts_with(b"\x89PNG")
        );
    }
}

#[cfg(unix)]
#[test]
fn ctrl_c_keeps_what_was_finished_beside_the_earlier_result() {
    let desk = Desk::new();
    desk.run("run towing --seeds 10 --out out");
    let earlier = desk.read("out/summary.csv");
    let mut job = desk
        .command("run combat --seeds 2e7 --out out")
        .stdout(std::process::Stdio::null())
        .spawn()
        .unwrap();
    while !desk.path("out/.starbalance-work/runs.csv").metadata().is_ok_and(|file| file.len() > 0) {
        assert!(job.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    let rival = desk.output("run duel --out out");
    std::process::Command::new("sh")
        .args(["-c", &format!("kill -INT {}", job.id())])
        .status()
        .unwrap();
    assert_eq!(job.wait().unwrap().code(), Some(130));
    assert!(String::from_utf8_lossy(&rival.stderr).contains("another job"));
    assert_eq!(desk.read("out/summary.csv"), earlier);
    assert!(desk.read("out/unfinished/manifest.json").contains(r#""complete": false"#));
    let kept = desk.read("out/unfinished/runs.csv").lines().count() - 1;
    assert_eq!(rows(&desk.read("out/unfinished/summary.csv"))[0]["n"], kept.to_string());
    desk.run("run duel --seeds 10 --out out");
    assert!(!desk.path("out/unfinished").exists());
}

#[test]
fn a_finished_result_in_a_folder_called_unfinished_is_kept() {
    let desk = Desk::new();
    desk.run("run towing --seeds 5 --out out/unfinished");
    let before = desk.files("out/unfinished");
    desk.run("run repair --seeds 5 --out out");
    assert!(desk.files("out/unfinished") == before);
}

#[cfg(unix)]
#[test]
fn nothing_is_deleted_through_a_link() {
    for name in [".starbalance-work", "charts"] {
        let desk = Desk::new();
        desk.write("mine/cost.svg", "mine").write("out/notes.txt", "");
        std::os::unix::fs::symlink("../mine", desk.path("out").join(name)).unwrap();
        desk.refuses("run towing --seeds 5 --out out", &[name]);
    }
}

#[test]
fn files_that_another_hand_wrote_are_never_deleted() {
    let desk = Desk::new();
    desk.write("mine/.starbalance-work/notes.txt", "Mine");
    desk.refuses("run duel --seeds 9 --out mine", &[".starbalance-work is not part of"]);

    desk.write("tow.toml", "model = 'towing'\nseeds = 9\n[[target]]\nmetric = 'cost'\nmin = 0");
    desk.run("check tow.toml --out gate");
    desk.refuses("run duel --seeds 9 --out gate/tow", &["part of the result in"]);

    desk.run("run duel --seeds 9 --out out");
    desk.write("out/runs.csv", "Mine").run("run duel --seeds 9 --raw none --out out");
    assert_eq!(desk.read("out/runs.csv"), "Mine");
}
