//! `--shard` and `merge`.

use crate::support::Desk;

/// Plays the shards last to first, each on another number of threads, and returns their folders.
fn play_shards(desk: &Desk, study: &str, count: usize) -> String {
    let play = |index: usize| {
        desk.run(&format!(
            "run {study} --shard {index}/{count} --threads {index} --out part-{index}"
        ));
        format!("part-{index}")
    };
    (1..=count).rev().map(play).collect::<Vec<_>>().join(" ")
}

#[test]
fn merged_shards_are_the_result_of_one_machine_byte_for_byte() {
    for study in [
        // One point, whose shards start inside a row group and hold whole ones.
        "towing --seeds 500001 --first-seed 7 --raw parquet",
        "towing --points points.csv --sweep credits=0,9 --seeds 40000 --derive 'per_day=cost / days'",
        // Fewer batches than shards, and a timeline.
        "weather --seeds 2500 --raw none",
    ] {
        let desk = Desk::new();
        desk.write("points.csv", "label,engine_class\n=slow,1\nfast,5\n");
        let printed = desk.run(&format!("run {study} --out whole"));
        for count in [1, 3, 7] {
            let parts = play_shards(&desk, study, count);
            // Merging needs none of the study's files.
            let merged = desk
                .command(&format!("merge {} --out ../merged", parts.replace("part", "../part")))
                .current_dir(desk.path("whole"))
                .output()
                .unwrap();
            assert_eq!(String::from_utf8(merged.stdout).unwrap(), printed, "{study}");
            assert!(desk.files("merged") == desk.files("whole"), "{study} in {count}");
        }
    }
}

#[test]
fn a_shard_is_the_same_at_1_2_and_7_threads() {
    let desk = Desk::new();
    let files = [1, 2, 7].map(|threads| {
        desk.run(&format!(
            "run towing --seeds 9e5 --shard 2/3 --threads {threads} --out {threads}"
        ));
        desk.files(&threads.to_string())
    });
    assert!(files[0] == files[1] && files[0] == files[2]);
}

#[test]
fn merge_refuses_missing_repeated_foreign_and_damaged_shards() {
    let (desk, study) = (Desk::new(), "towing --seeds 400000");
    play_shards(&desk, study, 3);
    desk.refuses("merge part-1 part-3 --out all", &["shard 2 of 3 is missing"]);
    desk.refuses("merge part-1 part-2 part-3 ./part-2 --out all", &["2/3 is repeated"]);
    desk.refuses("merge part-1 part-2 part-3 --out part-1/", &["would replace this shard"]);
    for (other, cause) in [
        ("--shard 3/3 --set engine_class=4", "engine_class from 1 to 4"),
        ("--shard 3/3 --first-seed 1", "first_seed from 0 to 1"),
        ("--shard 3/3 --raw none", "--raw from csv to none"),
        ("--shard 3/4", "--shard from 3 to 4"),
    ] {
        desk.run(&format!("run {study} {other} --out other"));
        desk.refuses("merge part-1 part-2 other --out all", &["other: ", "another study", cause]);
    }
    desk.run("run towing --seeds 1 --out whole");
    desk.refuses("merge whole --out all", &["not a shard"]);
    for file in ["part-2/shard.rows", "part-2/shard.progress"] {
        let sound = std::fs::read(desk.path(file)).unwrap();
        let mut damaged = sound.clone();
        damaged[sound.len() / 2] ^= 1;
        desk.write(file, damaged)
            .refuses("merge part-1 part-2 part-3 --out all", &[file, "damaged"]);
        desk.write(file, sound);
    }
}

#[test]
fn a_shard_is_no_result() {
    let desk = Desk::new();
    desk.write("tow.toml", "model = 'towing'").run("run tow.toml --shard 1/1 --out part");
    desk.refuses("report part", &["one shard"]);
    desk.refuses("check tow.toml --baseline part", &["part"]);
    desk.refuses(
        "run duel --shard 1/2 --precision a_wins=0.01 --out other",
        &["--shard", "--precision"],
    );
    desk.refuses("run duel --shard 1/2", &["--out"]);
    for shard in ["0/2", "3/2", "2", "1/0"] {
        desk.refuses(&format!("run duel --shard {shard} --out other"), &["--shard"]);
    }
}
