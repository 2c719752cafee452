//! What a released version stored opens in this one. That version wrote the folders in `tests/stored`.

use crate::support::Desk;

#[test]
fn a_result_of_0_3_1_opens_and_its_script_plays_the_same_runs() {
    let (desk, stored) =
        (Desk::new(), std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored/0.3.1"));
    for entry in
        walkdir::WalkDir::new(&stored).into_iter().flatten().filter(|entry| entry.path().is_file())
    {
        let name = entry.path().strip_prefix(&stored).unwrap().to_str().unwrap();
        desk.write(name, std::fs::read(entry.path()).unwrap());
    }
    desk.write("run/report.html", "").run("report run");
    assert!(desk.read("run/report.html").contains("64 runs of dig.luau"));
    desk.run("run dig.toml --out again");
    assert_eq!(desk.read("again/runs.csv"), desk.read("run/runs.csv"));

    // The gem is in today's mean, and was not in that of the baseline. That is no move.
    let moves = |flags: &str| {
        desk.json(&format!("check dig.toml --budget 20000 --baseline run {flags}"))["baseline"]["moved"].clone()
    };
    assert_eq!(moves(""), serde_json::json!([]));
    desk.write("richer.toml", "dig.luck = 0.9");
    assert_eq!(moves("--rules richer.toml")[0]["metric"], "gold");
}
