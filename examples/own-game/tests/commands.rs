use std::process::Command;

fn own_game(line: &str) -> String {
    let output =
        Command::new(env!("CARGO_BIN_EXE_own-game")).args(line.split(' ')).output().unwrap();
    assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn the_model_conforms() {
    let catalog = starbalance::Catalog::default().with::<own_game::Lockpicking>();
    assert_eq!(starbalance::conformance::check(&*catalog.models()[0]), Ok(()));
}

#[test]
fn it_has_every_command() {
    let run = |threads| {
        own_game(&format!("run lockpicking --seeds 70005 --format json --threads {threads}"))
    };
    assert!(run(1) == run(2) && run(1) == run(7));
    for (line, said) in [
        ("list", "lockpicking"),
        ("run lockpicking", "own-game replay lockpicking --seed"),
        ("replay lockpicking --set lock.open_chance=1 --seed 1", "The lock opens."),
        ("compare lockpicking --change picks=4", "raises opened"),
        ("sensitivity lockpicking --budget 99999", "lock.open_chance"),
        // One pick opens the lock as often as the chance says.
        (
            "tune lockpicking --set picks=1 --vary lock.open_chance=0:1 --target opened=0.495:0.505",
            "to 0.5:",
        ),
        ("check three-picks.toml", "1 target passes"),
    ] {
        assert!(own_game(line).contains(said), "{line}: {}", own_game(line));
    }
}

#[test]
fn init_writes_a_scenario_of_its_model() {
    let folder = format!("{}/own-game-init", env!("CARGO_TARGET_TMPDIR"));
    let init =
        Command::new(env!("CARGO_BIN_EXE_own-game")).args(["init", &folder]).output().unwrap();
    let told = String::from_utf8(init.stdout).unwrap();
    assert!(told.contains("lockpicking.toml") && !told.contains("workflows"), "{told}");
}
