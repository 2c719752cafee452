//! How settings are read and layered.

use crate::support::{Desk, column};

#[test]
fn decimal_steps_are_exact_and_include_the_end() {
    let rows = Desk::new()
        .summary("repair --seeds 1 --sweep repair.mineral_chance=0.2:0.3:0.025", "hours");
    assert_eq!(column(&rows, "repair.mineral_chance"), ["0.2", "0.225", "0.25", "0.275", "0.3"]);
}

#[test]
fn a_grid_changes_its_last_axis_fastest() {
    let rows = Desk::new()
        .summary("towing --seeds 1 --sweep engine_class=5,1 --sweep distance=10:25:10", "cost");
    assert_eq!(column(&rows, "mean"), ["8000.0", "16000.0", "24000.0", "48000.0"]);
    assert_eq!(column(&rows, "engine_class"), ["5", "5", "1", "1"]);
    assert_eq!(column(&rows, "point"), ["0", "1", "2", "3"]);
}

#[test]
fn names_and_values_are_accepted_as_typed() {
    let desk = Desk::new();
    let clean = desk.json("run weather --seeds 100 --set race=velox --set climate=very_violent --set weather.shift_chance=0.07");
    let typed = desk.json("run Weather --seeds 1e2 --set Race=Velox --set 'climate = very violent' --set weather.shift-chance=7%");
    assert_eq!(typed, clean);
    assert_eq!(clean["set"]["climate"], "very_violent");
}

#[test]
fn a_scenario_reads_the_same_however_it_was_saved() {
    let desk = Desk::new();
    let text = "title = 'Grüße'\nmodel = 'towing'\nseeds = 20\n\n[sweep]\nengine_class = [1, 2]\n";
    let utf16: Vec<u8> =
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let clean = desk.write("study.toml", text).json("run study.toml");
    assert_eq!((&clean["title"], &clean["runs"]), (&"Grüße".into(), &40.into()));
    for saved in
        [format!("\u{feff}{text}").into_bytes(), text.replace('\n', "\r\n").into_bytes(), utf16]
    {
        assert_eq!(desk.write("study.toml", saved).json("run study.toml"), clean);
    }
}

#[test]
fn each_level_overrides_the_one_below() {
    let desk = Desk::new();
    let scenario = "model = 'towing'\nseeds = 1\nrules = 'house.toml'\n[set]\ndistance = 1\nengine_class = 2\n";
    desk.write("in/house.toml", "towing.cost_factor = 1\nweather.shift_chance = 0.5")
        .write("mine.toml", "[towing]\ncost_factor = 3")
        .write("in/plain.toml", scenario)
        .write("in/set.toml", format!("{scenario}towing.cost_factor = 2"))
        .write("in/swept.toml", format!("{scenario}[sweep]\ntowing.cost_factor = [6, 7]"));
    let costs = |study| column(&desk.summary(study, "cost"), "mean").join(" ");
    assert_eq!(costs("in/plain.toml"), "400.0");
    assert_eq!(costs("in/set.toml"), "800.0");
    assert_eq!(costs("in/set.toml --rules mine.toml"), "1200.0");
    assert_eq!(costs("in/set.toml --rules mine.toml --set towing.cost_factor=4"), "1600.0");
    assert_eq!(costs("in/set.toml --sweep towing.cost_factor=4,5"), "1600.0 2000.0");
    assert_eq!(costs("in/swept.toml --rules mine.toml"), "2400.0 2800.0");
    assert_eq!(costs("in/swept.toml --set towing.cost_factor=4"), "1600.0");
    assert_eq!(costs("in/swept.toml --sweep towing.cost_factor=8,9"), "3200.0 3600.0");
}

#[test]
fn a_shipped_scenario_runs_anywhere_but_a_file_of_that_name_wins() {
    let desk = Desk::new();
    assert_eq!(desk.json("run scenarios/duel.toml --seeds 1")["model"], "duel");
    desk.write("scenarios/duel.toml", "model = 'towing'");
    assert_eq!(desk.json("run scenarios/duel.toml --seeds 1")["model"], "towing");
}
