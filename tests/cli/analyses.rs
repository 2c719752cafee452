//! `compare`, `sensitivity` and `tune`, and what `run` shares with them, as users call them.

use starbalance::Catalog;

use crate::support::{Desk, column, rows};

const TOW: &str = "towing --set engine_class=5 --set distance=125";

#[test]
fn compare_has_its_columns_and_the_means_of_run() {
    let desk = Desk::new();
    let text = desk.run("compare repair --change damage=70 --seeds 3000 --format csv");
    assert!(text.starts_with("metric,mean_a,mean_b,diff,ci_low,ci_high,verdict,n_a,n_b,note\n"));
    let hours = &rows(&text)[1];
    assert_eq!(hours["mean_a"], desk.summary("repair --seeds 3000", "hours")[0]["mean"]);
    assert_eq!(
        hours["mean_b"],
        desk.summary("repair --set damage=70 --seeds 3000", "hours")[0]["mean"]
    );
    assert_eq!(hours["verdict"], "higher");
}

#[test]
fn a_second_rules_file_or_scenario_is_the_game_after() {
    let desk = Desk::new();
    desk.write("old.toml", "fuel.price = 2000").write("new.toml", "towing.cost_factor = 6");
    desk.write("other.toml", "model = 'towing'\n[set]\nfuel.price = 500");
    let cost = |line: &str| {
        let row = rows(
            &desk.run(&format!("compare {TOW} {line} --seeds 200 --metric cost --format csv")),
        )
        .remove(0);
        [row["mean_a"].clone(), row["mean_b"].clone()]
    };
    assert_eq!(cost("--rules old.toml new.toml"), ["200000.0", "120000.0"]);
    assert_eq!(cost("other.toml"), ["100000.0", "50000.0"]);
}

#[test]
fn the_seed_that_compare_offers_does_flip() {
    let desk = Desk::new();
    let answer = desk.run("compare repair --set damage=50 --change damage=90 --seeds 500");
    let replays = answer.lines().filter_map(|line| line.trim().strip_prefix("starbalance "));
    let completed: Vec<_> =
        replays.map(|line| desk.json(line)["metrics"]["completed"].clone()).collect();
    assert_eq!(completed, [1, 0]);
}

#[test]
fn a_ranking_names_the_dominant_option() {
    let answer = Desk::new()
        .json("compare towing --over engine_class=1:4 --sweep distance=50,125 --seeds 200");
    assert_eq!(answer["dominant"]["engine_class"], 4);
    assert_eq!(answer["never_best"].as_array().unwrap().len(), 3);
}

#[test]
fn screening_ranks_every_constant() {
    let text = Desk::new().run(&format!("sensitivity {TOW} --budget 100000 --format csv"));
    assert!(text.starts_with(
        "metric,parameter,first_order,first_low,first_high,total,total_low,total_high,luck_share\n"
    ));
    let rows = rows(&text);
    let mut strongest = column(&rows[..3], "parameter");
    strongest.sort_unstable();
    assert_eq!(strongest, ["fuel.per_coordinate.class_5", "fuel.price", "towing.cost_factor"]);
    let model = Catalog::shipped().find("towing").unwrap();
    assert_eq!(
        rows.len(),
        model.schema().parameters.iter().filter(|each| each.is_constant()).count()
    );
    assert!(column(&rows[3..], "total").iter().all(|&total| total == "0.0"));
}

#[test]
fn tune_changes_one_value_of_a_rules_file_and_nothing_else() {
    let desk = Desk::new();
    for (before, after) in [
        (
            "# ours\n[Towing]\nCost-Factor = 2  # why\n\n[fuel]\nprice = 2000\n",
            "# ours\n[Towing]\nCost-Factor = 2.5  # why\n\n[fuel]\nprice = 2000\n",
        ),
        ("\"towing.cost_factor\" = 2\r\n", "\"towing.cost_factor\" = 5\r\n"),
        (
            "[towing]\ntime_factor = 2 # slow\n",
            "[towing]\ntime_factor = 2 # slow\ncost_factor = 5\n",
        ),
        ("[fuel]\nprice = 500\n", "towing.cost_factor = 10\n[fuel]\nprice = 500\n"),
        ("# nothing yet\n", "# nothing yet\ntowing.cost_factor = 5\n"),
    ] {
        desk.write("rules.toml", before).run(&format!("tune {TOW} --vary towing.cost_factor=1:20 --target cost.mean=95000:105000 --write rules.toml"));
        assert_eq!(desk.read("rules.toml"), after);
        assert_eq!(
            desk.summary(&format!("{TOW} --rules rules.toml"), "cost")[0]["mean"],
            "100000.0"
        );
    }
}

#[test]
fn written_values_come_with_the_constants_that_they_were_tuned_beside() {
    let desk = Desk::new();
    desk.run(&format!("tune {TOW} --set fuel.price=500 --set towing.cost_factor=3 --vary towing.cost_factor=1:20 --target cost=95000:105000 --write new.toml"));
    assert_eq!(desk.summary(&format!("{TOW} --rules new.toml"), "cost")[0]["mean"], "100000.0");
}

#[test]
fn an_unreachable_target_exits_1_and_writes_no_rules() {
    let desk = Desk::new();
    let output = desk.output(&format!("tune {TOW} --vary towing.cost_factor=1:3 --target cost=95000:105000 --write new.toml --format json"));
    let answer: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(
        (output.status.code(), &answer["met"], &answer["parameters"]["towing.cost_factor"]),
        (Some(1), &false.into(), &3.0.into())
    );
    assert_eq!(answer["targets"][0]["estimate"], 60_000.0);
    assert!(desk.files("").is_empty());
}

#[test]
fn precision_gives_a_plain_run_of_enough_seeds_or_exits_1() {
    let desk = Desk::new();
    let answer = desk.json("run duel --precision draw=0.004 --out precise");
    let draw = &answer["summary"][2];
    assert!(draw["ci_high"].as_f64().unwrap() - draw["ci_low"].as_f64().unwrap() <= 0.008);
    desk.run(&format!("run duel --seeds {} --out plain", answer["seeds"]));
    assert_eq!(desk.read("precise/runs.csv"), desk.read("plain/runs.csv"));
    assert_eq!(desk.output("run duel --precision draw=0.004 --budget 5000").status.code(), Some(1));
}

#[test]
fn samples_fill_every_part_of_each_range() {
    let rows = Desk::new().summary(
        "towing --vary distance=0:160 --vary engine_class=1:4 --samples 16 --seeds 2",
        "cost",
    );
    let mut parts: Vec<u32> =
        rows.iter().map(|row| (row["distance"].parse::<f64>().unwrap() / 10.0) as u32).collect();
    parts.sort_unstable();
    assert_eq!(parts, (0..16).collect::<Vec<_>>());
    assert_eq!(column(&rows, "engine_class").iter().filter(|&&class| class == "4").count(), 4);
}

#[test]
fn a_derived_metric_works_everywhere() {
    let desk = Desk::new();
    desk.write(
        "per.toml",
        "model = 'weather'\nseeds = 300\n[derived]\nhourly = 'damage / hours'\n[derived.kept]\nformula = 'hourly'\nwhen = 'deaths == 0 and race == human'\nunit = 'points'\n",
    );
    desk.run("run per.toml --out out");
    for run in rows(&desk.read("out/runs.csv")) {
        let hourly = run["damage"].parse::<f64>().unwrap() / 48.0;
        assert_eq!(run["kept"].parse().ok(), (run["deaths"] == "0").then_some(hourly));
    }
    desk.run("run weather --seeds 300 --out plain");
    assert_eq!(desk.read("out/timeline.csv"), desk.read("plain/timeline.csv"));
    assert!(desk.path("out/charts/kept.png").is_file());
    let replayed = &desk.json("replay per.toml --seed 1")["metrics"];
    assert_eq!(replayed["hourly"], replayed["damage"].as_f64().unwrap() / 48.0);
    assert!(
        desk.run("compare per.toml --change hours=24 --metric kept --format csv")
            .contains("\nkept,")
    );
}

#[test]
fn every_model_has_every_analysis_with_the_same_bytes_on_any_threads() {
    for schema in Catalog::shipped().schemas() {
        let movable = |each: &&starbalance_sim::Parameter| {
            each.value_type.is_numeric()
                && each.usual.low < each.usual.high
                && !each.name.contains(".low")
                && !each.name.contains(".high")
        };
        let knob = schema.parameters.iter().find(movable).unwrap();
        let (model, name, metric) =
            (&schema.name, &knob.name, &schema.metrics[schema.headline()].name);
        for line in [
            format!("compare {model} --change {name}={} --seeds 100", knob.usual.low),
            format!("sensitivity {model} --vary {name} --budget 600"),
            format!("sensitivity {model} --budget 2200"),
            format!("tune {model} --vary {name} --target {metric}=0:0.5 --budget 2000"),
        ] {
            let [one, three] = [1, 3].map(|threads| {
                let desk = Desk::new();
                let output = desk.output(&format!("{line} --threads {threads} --out out"));
                assert!(
                    matches!(output.status.code(), Some(0 | 1)),
                    "{line}: {}",
                    String::from_utf8_lossy(&output.stderr)
                );
                (output.stdout, desk.files("out"))
            });
            assert!(one == three && one.1.len() > 5, "{line}");
        }
    }
}

#[test]
fn bad_questions_are_refused() {
    let desk = Desk::new();
    desk.write("a.toml", "fuel.price = 1").write("b.toml", "fuel.price = 2");
    let tune = "tune towing --vary towing.cost_factor";
    for (line, cause) in [
        ("compare towing", "nothing to compare"),
        ("compare towing repair", "different models"),
        ("compare scenarios/towing.toml --change distance=5", "is swept"),
        ("compare towing --change fuel.prise=5", "`fuel.price`"),
        ("compare towing --change fuel.price=5 --metric cots", "`cost`"),
        ("sensitivity towing --vary distance=9:9", "needs a range"),
        ("sensitivity towing --vary engine_class=1:9", "1 to 5"),
        ("sensitivity towing --vary distance --budget 10", "too small"),
        ("sensitivity duel --vary duel.scatter.low=0:2", "duel.scatter.high"),
        ("run towing --samples 5", "nothing to sample"),
        ("run towing --precision cost=0", "above 0"),
        ("run towing --derive cost=1", "taken"),
        ("tune towing --target cost=1:2", "nothing to tune"),
        (tune, "no target"),
        (&format!("{tune} --target cost=5"), "LOW:HIGH"),
        (&format!("{tune} --target cost=1:2@engine_class=3"), "matches no point"),
        (&format!("{tune} --target cost=1:2 --rules a.toml --write b.toml"), "rules of its own"),
        (&format!("{tune} --target cost=1:2 --write no/folder.toml"), "cannot write"),
        ("tune towing --vary distance --target cost=1:2 --write a.toml", "is an input"),
    ] {
        desk.refuses(line, &[cause]);
    }
}
