//! What the commands print.

use std::process::Stdio;

use crate::support::{Desk, column, rows};

#[test]
fn the_table_rounds_and_gives_units_and_percentages() {
    let answer = Desk::new()
        .run("run towing --set distance=125 --set engine_class=5 --set credits=1e6 --seeds 1000");
    let line = |metric: &str| {
        answer
            .lines()
            .find(|line| line.trim().starts_with(metric))
            .unwrap()
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert!(line("cost").starts_with("cost 100,000 credits same in every run"), "{answer}");
    assert!(line("in_debt").starts_with("in_debt 0% 0% to 0.38%"), "{answer}");
}

#[test]
fn the_offered_commands_replay_the_worst_median_and_best_run() {
    let desk = Desk::new();
    desk.write("my rules.toml", "weather.shift_chance = 0.3");
    let study = "weather --rules 'my rules.toml' --set 'climate=very violent' --sweep hours=24,48,72 --seeds 500";
    let answer = desk.run(&format!("run {study}"));
    let replayed = |rank: &str| {
        let line = answer.lines().find(|line| line.trim().starts_with(rank)).unwrap();
        desk.json(line.split_once("starbalance ").unwrap().1)["metrics"]["damage"].as_f64().unwrap()
    };
    let summary = desk.summary(study, "damage");
    let figure = |point: usize, name: &str| summary[point][name].parse::<f64>().unwrap();
    assert_eq!(
        ["worst", "median", "best"].map(replayed),
        [figure(2, "max"), figure(1, "p50"), figure(0, "min")]
    );
}

#[test]
fn nulls_are_empty_cells() {
    let desk = Desk::new();
    let never =
        desk.run("run barter --set strategy=refuse_once --set mood=red --seeds 50 --format csv");
    assert!(never.starts_with(
        "point,metric,n,mean,sd,ci_low,ci_high,min,p05,p25,p50,p75,p95,max,mean_of_runs\n"
    ));
    assert!(never.contains("\n0,price_ratio,0,,,,,,,,,,,,\n"), "{never}");
    assert_eq!(desk.summary("towing --seeds 1", "cost")[0]["sd"], "");
}

#[test]
fn list_and_describe_have_their_columns() {
    let desk = Desk::new();
    let models = desk.run("list --format csv");
    assert!(models.starts_with("model,game,doc\ntraining,Starflight,"));
    assert!(desk.run("list").contains("scenarios/towing.toml"));
    let description = desk.run("describe repair --format csv");
    assert!(description.starts_with("name,kind,type,default,min,max,unit,source,doc\n"));
    assert!(
        description.contains("\nrepair.mineral_chance,constant,number,0.07,0.0,1.0,chance,design,")
    );
    assert!(
        description.contains(
            "\nrepair.optimum_hours.comms,constant,number,6.0,0.0,1000000.0,hours,assumed,"
        )
    );
    let mut kinds =
        column(&rows(&description), "kind").into_iter().map(str::to_owned).collect::<Vec<_>>();
    kinds.dedup();
    assert_eq!(kinds, ["input", "constant", "metric"]);
    assert!(desk.run("completions bash").contains("--first-seed"));
}

#[test]
fn a_title_stays_text() {
    let desk = Desk::new();
    desk.write(
        "study.toml",
        "model = 'towing'\nseeds = 5\ntitle = \"<b>A & B</b>\\n*now* \\u001b[31m\"",
    );
    assert!(
        desk.run("run study.toml --format markdown")
            .starts_with("# \\<b\\>A \\& B\\</b\\> \\*now\\* \\[31m\n")
    );
    desk.run("run study.toml --out out");
    assert!(desk.read("out/charts/cost.svg").contains("&lt;b&gt;A &amp; B"));
}

#[test]
fn a_closed_pipe_ends_the_output_quietly() {
    let big = "run towing --seeds 1 --sweep distance=1:3000:1";
    let formats = ["csv", "json", "table"].map(|format| format!("{big} --format {format}"));
    for line in formats.iter().map(String::as_str).chain([
        "describe combat --format csv",
        "completions zsh",
        "replay duel --seed 1",
    ]) {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output =
            Desk::new().command(line).stdout(writer).stderr(Stdio::piped()).output().unwrap();
        assert_eq!(
            (output.status.code(), String::from_utf8_lossy(&output.stderr).as_ref()),
            (Some(0), ""),
            "{line}"
        );
    }
}
