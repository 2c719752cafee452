use crate::support::Desk;

fn refuses(flags: &str, causes: &[&str]) {
    Desk::new().refuses(&format!("run {flags} --out out"), causes);
}

fn refuses_scenario(text: &str, causes: &[&str]) {
    Desk::new().write("study.toml", text).refuses("run study.toml --out out", causes);
}

#[test]
fn a_typo_gets_the_right_name_wherever_it_stands() {
    let guess = "Did you mean `towing.cost_factor`?";
    refuses("towing --set towing.cost_facter=2", &["--set towing.cost_facter=2", guess]);
    refuses("towing --sweep towing.cost_facter=1,2", &[guess]);
    refuses_scenario("model = 'towing'\n\n[set]\ntowing.cost_facter = 2", &["study.toml:4", guess]);
    refuses_scenario(
        "model = 'towing'\n[sweep]\n'towing.cost_facter' = [1, 2]",
        &["study.toml:3", guess],
    );
    Desk::new()
        .write("rules.toml", "[towing]\ncost_facter = 2")
        .refuses("run duel --rules rules.toml", &["rules.toml:2", guess]);
    refuses("towng", &["Did you mean `towing`?"]);
    refuses("training --set race=velocks", &["Did you mean `velox`?"]);
    refuses("scenarios/towng.toml", &["no such file", "scenarios/towing.toml"]);
    refuses_scenario("model = 'towing'\nseed = 5", &["study.toml:2", "Did you mean `seeds`?"]);
}

#[test]
fn a_constant_of_another_system_is_refused() {
    refuses(
        "duel --set towing.cost_factor=2",
        &["`duel` does not use `towing.cost_factor`", "towing"],
    );
    refuses("repair --sweep weather.shift_chance=0.1,0.2", &["does not use", "weather"]);
}

#[test]
fn one_level_gives_a_name_one_value() {
    refuses("towing --set distance=5 --sweep Distance=1,2", &["both set and swept"]);
    refuses("towing --set distance=5 --set distance=6", &["set twice"]);
    refuses_scenario(
        "model = 'towing'\n[set]\ndistance = 5\n[sweep]\ndistance = [1, 2]",
        &["study.toml:5", "study.toml:3"],
    );
}

#[test]
fn an_illegal_value_gets_the_legal_range() {
    for value in ["2.5", "9", "0", "-1"] {
        refuses(
            &format!("towing --set engine_class={value}"),
            &["whole number from 1 to 5", value],
        );
    }
    refuses("repair --set repair.mineral_chance=1.5", &["chance from 0 to 1"]);
    refuses("repair --set inoperative=-1", &["true or false"]);
    refuses("towing --set credits=12,000", &["comma"]);
    refuses("towing --set credits=", &["missing"]);
    refuses("towing --set credits", &["NAME=VALUE"]);
    for value in ["nan", "inf", "-inf", "1e999"] {
        refuses(&format!("towing --set distance={value}"), &["not a finite number"]);
    }
    refuses_scenario(
        "model = 'towing'\nset.distance = nan",
        &["study.toml:2", "not a finite number"],
    );
}

#[test]
fn seeds_stay_within_their_limits() {
    refuses("towing --seeds 0", &["--seeds 0", "from 1"]);
    refuses("towing --seeds -5", &["from 1"]);
    refuses("towing --first-seed 1000000000000000", &["999,999,999,999,999"]);
    refuses("towing --first-seed 999999999999999 --seeds 2", &["999,999,999,999,999"]);
    refuses("towing --threads 0", &["from 1"]);
    Desk::new().refuses("replay towing --seed 1e16", &["--seed", "from 0"]);
    assert_eq!(
        Desk::new().summary("towing --first-seed 999999999999999 --seeds 1", "cost")[0]["n"],
        "1"
    );
}

#[test]
fn a_range_cannot_run_backward() {
    refuses(
        "repair --set repair.mineral_amount.low=11",
        &["`repair.mineral_amount.low` (11) is above `repair.mineral_amount.high` (10)"],
    );
    refuses(
        "duel --sweep duel.scatter.high=1,0.9,0.7",
        &["at duel.scatter.high = 0.7", "is above"],
    );
    refuses_scenario(
        "model = 'towing'\n[[target]]\nmetric = 'cost'\nmin = 5\nmax = 1",
        &["`min` (5) is above"],
    );
}

#[test]
fn a_bad_sweep_names_its_fault() {
    refuses("towing --sweep distance=0:0:0", &["step", "above 0"]);
    refuses("towing --sweep distance=1:5:-1", &["step", "above 0"]);
    refuses(
        "towing --sweep distance=0:1:1e-12",
        &["1,000,000,000,001 points", "limit is 1,000,000"],
    );
    refuses("towing --sweep distance=0:1:1e-300", &["1e300 points"]);
    refuses("towing --sweep distance=1:2000:1 --sweep credits=1:2000:1", &["4,000,000 points"]);
    refuses("towing --sweep engine_class=3:7:1", &["from 1 to 5, not 6"]);
    refuses("towing --sweep engine_class=1:3:0.5", &["not 1.5"]);
    refuses("towing --sweep credits=5,000,10,000", &["comma"]);
    refuses("towing --sweep distance=1,2,1.0", &["twice"]);
    refuses("towing --sweep distance=", &["no values"]);
}

#[test]
fn a_broken_file_names_its_line() {
    refuses_scenario(
        "model = 'training'\n[set]\nrace = velox",
        &["study.toml:3", "not valid TOML"],
    );
    refuses_scenario("title = 'No model'", &["must name its model"]);
    refuses_scenario("model = 'towing'\n[set]\ndistance = [1, 2]", &["study.toml:3", "[sweep]"]);
    refuses_scenario("model = 'towing'\nrules = 'gone.toml'", &["study.toml:2", "gone.toml"]);
    refuses_scenario(
        &format!("model = 'towing'\nset.distance = {}", "[".repeat(100_000)),
        &["study.toml"],
    );
    refuses_scenario(&"#".repeat(5 << 20), &["limit of 4 MiB"]);
    Desk::new()
        .write("rules.toml", "engine_class = 2")
        .refuses("run towing --rules rules.toml", &["is an input"]);
    Desk::new()
        .write("rules.toml", "weather.shift_chance = 2")
        .refuses("run towing --rules rules.toml", &["from 0 to 1"]);
}

#[test]
fn a_replay_needs_one_point() {
    Desk::new().refuses(
        "replay scenarios/towing.toml --seed 1",
        &["10 points", "--point", "--set distance=25"],
    );
    Desk::new().refuses("replay scenarios/towing.toml --seed 1 --point 10", &["0 to 9"]);
}
