//! The promises of repeatability, for every model in the catalog.

use starbalance::Catalog;

use crate::support::{Desk, rows};

#[test]
fn every_file_is_the_same_at_1_2_and_7_threads() {
    for schema in Catalog::shipped().schemas() {
        let desk = Desk::new();
        // Enough batches that each thread count cuts the job differently.
        let seeds = 70 * schema.batch_seeds + 5;
        let outcomes = [1, 2, 7].map(|threads| {
            let answer = desk.run(&format!(
                "run {} --seeds {seeds} --threads {threads} --format json --out {threads}",
                schema.name
            ));
            (answer, desk.files(&threads.to_string()))
        });
        assert!(outcomes[0] == outcomes[1] && outcomes[0] == outcomes[2], "{}", schema.name);
        let without_rows =
            desk.run(&format!("run {} --seeds {seeds} --threads 1 --format csv", schema.name));
        assert_eq!(without_rows, desk.read("7/summary.csv"));
    }
}

#[test]
fn parquet_of_a_sweep_is_the_same_at_1_2_and_7_threads() {
    let desk = Desk::new();
    let files = [1, 2, 7].map(|threads| {
        desk.run(&format!("run towing --sweep engine_class=1:5 --seeds 30001 --raw parquet --threads {threads} --out {threads}"));
        desk.files(&threads.to_string())
    });
    assert!(files[0] == files[1] && files[0] == files[2]);
}

#[test]
fn a_row_depends_on_its_seed_alone_and_replay_repeats_it() {
    for schema in Catalog::shipped().schemas() {
        let (desk, model) = (Desk::new(), &schema.name);
        let runs = |flags: &str| {
            desk.run(&format!("run {model} {flags} --out out"));
            rows(&desk.read("out/runs.csv"))
        };
        let thousand = runs("--seeds 1000");
        assert_eq!(runs("--seeds 100"), thousand[..100]);
        assert_eq!(runs("--seeds 50 --first-seed 333"), thousand[333..383]);
        for seed in [0, 41, 999] {
            let replay = desk.json(&format!("replay {model} --seed {seed}"));
            for metric in &schema.metrics {
                assert_eq!(
                    replay["metrics"][&metric.name].as_f64(),
                    thousand[seed][&metric.name].parse().ok(),
                    "{model} {}",
                    metric.name
                );
            }
        }
    }
}
