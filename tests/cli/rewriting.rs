//! What `tune` confirms is what the file that it writes then gives.

use crate::support::Desk;

/// The score is exactly `a + b × level`.
const GAME: &str = "constant('game.a', { default = 1, min = -50, max = 50 })
    constant('game.b', { default = 1, min = -50, max = 50 })
    input('level', { default = 1, min = 0, max = 9 }) metric('score')
    function play(p) return { score = p.game.a + p.game.b * p.level } end";
const TUNE: &str = "tune own.toml --budget 20000 --write house.toml";

fn desk_with(scenario: &str) -> Desk {
    let desk = Desk::new();
    let target = "[[target]]\nmetric = 'score'\nwhere.level = 1\nmin = 9.9\nmax = 10.1";
    desk.write("game.luau", GAME).write("house.toml", "# Ours\ngame.b = 2\n");
    desk.write(
        "own.toml",
        format!("model = 'game.luau'\nrules = 'house.toml'\n{scenario}\n{target}"),
    );
    desk
}

#[test]
fn a_scenarios_own_file_is_tuned_below_its_settings() {
    let desk = desk_with("set.game.b = 7");
    desk.refuses(&format!("{TUNE} --vary game.a --rules house.toml"), &["house.toml:2", "[set]"]);
    desk.run(&format!("{TUNE} --vary game.a=0:20"));
    assert_eq!(desk.read("house.toml"), "# Ours\ngame.b = 2\ngame.a = 3\n");
    desk.run("check own.toml --budget 20000");
}

#[test]
fn a_value_that_the_scenario_would_override_is_not_written() {
    desk_with("set.game.b = 7").refuses(&format!("{TUNE} --vary game.b"), &["`game.b`", "[set]"]);
    desk_with("set.game.b = 7")
        .refuses(&format!("{TUNE} --vary game.a --set game.b=1"), &["`game.b`"]);
    desk_with("sweep.game.b = [1, 2]").refuses(&format!("{TUNE} --vary game.b"), &["swept"]);
}

#[test]
fn values_that_break_a_shape_are_not_met() {
    let desk =
        desk_with("sweep.level = [1, 2, 3]\n[[target]]\nmetric = 'score'\nrises_with = 'level'");
    // With `a` at 15, only a `b` of -5 gives 10 at level 1, and the score then falls.
    let output = desk.output(&format!("{TUNE} --set game.a=15 --vary game.b=-9:9"));
    let said = String::from_utf8(output.stdout).unwrap();
    assert!(said.contains("but break this: mean score rises with level"), "{said}");
    assert_eq!(
        (output.status.code(), &*desk.read("house.toml")),
        (Some(1), "# Ours\ngame.b = 2\n")
    );
    assert!(
        desk.run(&format!("{TUNE} --vary game.b=-20:20")).contains("to 9: that meets both targets")
    );
}

#[cfg(unix)]
#[test]
fn a_link_stays_a_link_even_if_its_file_is_new() {
    let desk = desk_with("");
    desk.write("shared/readme", "");
    std::os::unix::fs::symlink("shared/rules.toml", desk.path("link.toml")).unwrap();
    desk.run("tune own.toml --budget 20000 --vary game.a=0:20 --write link.toml");
    assert!(desk.path("link.toml").is_symlink());
    assert_eq!(desk.read("shared/rules.toml"), "game.a = 8\n");
}

#[test]
fn a_scenarios_samples_stay_the_points_at_which_its_targets_must_hold() {
    let desk = desk_with("");
    // The score is `a` and 0 to 18 more, so only an `a` from about 10 to 12 will do at every sample.
    let scenario =
        "samples = 16\nvary.level = '0:9'\n[[target]]\nmetric = 'score'\nmin = 10\nmax = 30";
    desk.write("own.toml", format!("model = 'game.luau'\nrules = 'house.toml'\n{scenario}"));
    desk.run("tune own.toml --budget 200000 --write house.toml --vary game.a=0:50");
    desk.run("check own.toml --budget 200000");
}
