//! Models that are other programs. These tests need `python3`.

use starbalance::{Catalog, conformance, external};

use crate::support::{Desk, rows};

const FISHING: &str = include_str!("../../examples/program/fishing.py");
const STUDY: &str = "'program:python3 fishing.py'";

fn desk_with(program: &str) -> Desk {
    let desk = Desk::new();
    desk.write("fishing.py", program).write(
        "fishing.toml",
        "model = 'program:python3 fishing.py'\nseeds = 2000\n[[target]]\nmetric = 'caught'\nmin = 2.8\nmax = 3.2",
    );
    desk
}

#[test]
fn the_example_conforms() {
    let (desk, catalog) =
        (desk_with(FISHING), external::with_external_models(&Catalog::default(), true));
    let model = catalog.open("program:python3 fishing.py", &desk.path("")).unwrap();
    assert_eq!(conformance::check(&*model), Ok(()));
    let run =
        |threads| desk.run(&format!("run {STUDY} --seeds 4500 --format json --threads {threads}"));
    assert!(run(1) == run(2) && run(1) == run(7));
    desk.assert_mean(&format!("{STUDY} --set bait=20"), "caught", 20.0 * 0.3);
}

#[test]
fn it_answers_every_question() {
    let desk = desk_with(FISHING);
    for (line, said) in [
        (format!("replay {STUDY} --set fish.bite_chance=0 --seed 1"), "Nothing bites."),
        (format!("compare {STUDY} --change bait=12 --seeds 1000"), "raises caught"),
        (format!("sensitivity {STUDY} --budget 9000"), "fish.bite_chance"),
        (format!("tune {STUDY} --vary fish.bite_chance --target caught=4.8:5.2"), "to 0.5:"),
        ("check fishing.toml --allow-programs".to_owned(), "1 target passes"),
    ] {
        let answer = desk.run(&line);
        assert!(answer.contains(said), "{line}: {answer}");
    }
}

#[test]
fn the_same_command_in_another_folder_is_another_model() {
    let desk = desk_with(FISHING);
    let doubled =
        FISHING.replace("        reply =", "        metrics['caught'] *= 2\n        reply =");
    desk.write("new/fishing.py", doubled).write("new/fishing.toml", desk.read("fishing.toml"));
    let answer = desk.run("compare fishing.toml new/fishing.toml --allow-programs --metric caught");
    assert!(answer.starts_with("Changing the version of program:"), "{answer}");
    assert!(answer.contains("replay new/fishing.toml --allow-programs --seed"), "{answer}");
}

#[test]
fn a_scenario_alone_starts_no_program() {
    // `refuses` would see this file.
    let desk = desk_with(&format!("open('started', 'w')\n{FISHING}"));
    for command in ["run", "replay --seed 1", "sensitivity", "compare --change bait=2"] {
        desk.refuses(&format!("{command} fishing.toml"), &["--allow-programs"]);
    }
    desk.fails("check fishing.toml", 2);
    assert!(!desk.path("started").exists());
    desk.run("run fishing.toml --allow-programs");
    assert!(desk.path("started").exists());
}

#[test]
fn the_replay_of_a_crash_starts_in_the_scenarios_folder() {
    let desk = Desk::new();
    desk.write("in here/game.py", FISHING.replace("request = json.loads(line)", "sys.exit(7)"));
    desk.write("in here/game.toml", "model = 'program:python3 game.py'");
    let message = desk.fails("run 'in here/game.toml' --allow-programs", 3);
    assert!(
        message.contains("cd 'in here' && starbalance replay 'program:python3 game.py' --seed 0"),
        "{message}"
    );
}

#[test]
fn a_crash_a_hang_and_a_bad_reply_name_the_seed_and_keep_the_runs_before() {
    for (mishap, cause) in [
        ("sys.exit(7)", "ended without an answer"),
        ("__import__('time').sleep(99)", "no answer for 3 seconds"),
        ("print('hello', flush=True)", "wrote `hello`"),
        ("seed += 1", "seed 201 out of turn"),
        ("metrics['caught'] = 0.5", "a whole number"),
        ("metrics['cuaght'] = 1", "`cuaght`"),
    ] {
        let program =
            FISHING.replace("\"protocol\": 1,", "\"protocol\": 1, \"timeout\": 3,").replace(
                "        reply =",
                &format!("        if seed == 200: {mishap}\n        reply ="),
            );
        let desk = desk_with(&program);
        let message = desk.fails(&format!("run {STUDY} --out out"), 3);
        assert!(message.contains(cause) && message.contains("--seed 200"), "{message}");
        // Three whole batches of 64.
        assert_eq!(rows(&desk.read("out/unfinished/runs.csv")).len(), 192, "{mishap}");
    }
}

#[cfg(unix)]
#[test]
fn a_hung_game_is_stopped_with_its_launcher() {
    let program = FISHING.replace("\"protocol\": 1,", "\"protocol\": 1, \"timeout\": 1,").replace(
        "request = json.loads(line)",
        "__import__('time').sleep(20); open('outlived', 'w'); sys.exit()",
    );
    let desk = desk_with(&program);
    desk.write("launch.sh", "python3 fishing.py\nexit 0\n");
    // The game shares our standard error, so this returns only once it is gone.
    assert!(desk.fails("replay 'program:sh launch.sh' --seed 1", 3).contains("no answer"));
    assert!(!desk.path("outlived").exists());
}

#[test]
fn an_edited_program_is_neither_merged_nor_resumed() {
    let program = FISHING.replace(
        "        reply =",
        "        metrics['caught'] += int(open('bonus').read())\n        reply =",
    );
    let desk = desk_with(&format!("open('its.log', 'a').write('begun')\n{program}"));
    let study = "\"program:sh -c 'python3 fishing.py --log=its.log'\" --seeds 200";
    let shard = |index: u32| format!("run {study} --shard {index}/2 --out part{index} --resume");
    desk.write("bonus", "0").run(&shard(1));
    desk.run(&shard(2));
    desk.run(&format!("run {study} --out whole"));
    let log = desk.read("its.log");
    desk.run("merge part1 part2 --out merged");
    assert!(desk.files("merged") == desk.files("whole") && desk.read("its.log") == log);

    // The first edit is to a file that the command does not name, and the second changes no probe.
    let edited = desk.read("fishing.py") + "# A later change.";
    for (file, text, cause) in
        [("bonus", "1", "probe seeds"), ("fishing.py", &edited, "of fishing.py")]
    {
        desk.write("bonus", "0").write(file, text);
        assert!(desk.fails(&shard(1), 2).contains(cause), "{file}");
        desk.run(shard(2).trim_end_matches("--resume"));
        desk.refuses("merge part1 part2", &[cause]);
    }
}
