//! Jobs that are stopped, killed or run out of disk, and then resumed.
#![cfg(unix)]

use std::process::{Child, Command, Stdio};
use std::time::Duration;

use starbalance_sim::prelude::{Dice, Stream};

use crate::support::{Desk, signal, wait_until};

const SAVE: &str = "out/.starbalance-work/shard.progress";

fn start(desk: &Desk, line: &str) -> Child {
    desk.command(line).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
}

/// Holds a job still until its save is due, so that a short job makes one however fast the machine is.
fn make_it_save(desk: &Desk, job: &mut Child) {
    wait_until(job, || desk.path("out/.starbalance-work/shard.points").exists());
    std::thread::sleep(Duration::from_millis(20));
    signal(job, "STOP");
    std::thread::sleep(Duration::from_millis(1100));
    signal(job, "CONT");
    wait_until(job, || desk.path(SAVE).exists());
}

fn notes(desk: &Desk, line: &str) -> String {
    let output = desk.output(line);
    let notes = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{line}: {notes}");
    notes
}

#[test]
fn a_job_killed_at_random_moments_ends_as_an_unbroken_one() {
    let mut dice = Dice::new(1, Stream::named("kills"));
    for study in [
        "run towing --seeds 2e6",
        "run towing --sweep credits=1:9:1 --seeds 200001 --raw parquet",
        "run towing --sweep credits=1:3000:1 --seeds 500 --raw none",
        "run towing --seeds 6e6 --shard 2/3",
    ] {
        let desk = Desk::new();
        let begun = std::time::Instant::now();
        desk.run(&format!("{study} --out whole"));
        let (length, whole) = (begun.elapsed(), desk.files("whole"));
        for _ in 0..5 {
            let mut job = start(&desk, &format!("{study} --out out"));
            make_it_save(&desk, &mut job);
            std::thread::sleep(length.mul_f64(dice.roll().unit()));
            job.kill().unwrap();
            job.wait().unwrap();
            desk.run(&format!("{study} --out out --resume --threads 3"));
            assert!(desk.files("out") == whole, "{study}");
            std::fs::remove_dir_all(desk.path("out")).unwrap();
        }
    }
}

#[test]
fn after_ctrl_c_the_same_study_goes_on_and_no_other() {
    let (desk, study) = (Desk::new(), "run weather --seeds 1e5 --raw parquet");
    desk.run(&format!("{study} --out whole"));
    let mut job = start(&desk, &format!("{study} --out out"));
    make_it_save(&desk, &mut job);
    signal(&job, "INT");
    assert_eq!(job.wait().unwrap().code(), Some(130));
    desk.refuses("report out", &["not finished"]);
    desk.refuses(
        "run weather --seeds 2e5 --set hours=9 --out out --resume",
        &["seeds from 100000 to 200000", "hours from 48 to 9", "--raw from parquet to csv"],
    );
    assert!(notes(&desk, &format!("{study} --out out --resume")).contains("Going on"));
    assert!(desk.files("out") == desk.files("whole"));

    assert!(notes(&desk, &format!("{study} --out out --resume")).contains("finished already"));
    desk.refuses(
        &format!("{study} --sweep hours=1,2 --out out --resume"),
        &["hours from 48 to [1,2]"],
    );
}

#[test]
fn a_job_that_ran_out_of_room_goes_on() {
    let (desk, study) = (Desk::new(), "run towing --seeds 2e6");
    desk.run(&format!("{study} --out whole"));
    // A limit on a file's size, in blocks of 512 bytes, fails a write as a full disk does.
    let blocks = desk.path("whole/runs.csv").metadata().unwrap().len() / 512 - 1;
    let line = format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" {study} --out out");
    let mut job = Command::new("sh")
        .args(["-c", &line, env!("CARGO_BIN_EXE_starbalance")])
        .current_dir(desk.path(""))
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    make_it_save(&desk, &mut job);
    let output = job.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(3));
    assert!(String::from_utf8_lossy(&output.stderr).contains("--resume"));
    assert!(!desk.path("out/manifest.json").exists());
    assert!(notes(&desk, &format!("{study} --out out --resume")).contains("Going on"));
    assert!(desk.files("out") == desk.files("whole"));
}

#[test]
fn damaged_work_is_refused_and_long_work_is_not_dropped_unasked() {
    let (desk, study) = (Desk::new(), "run towing --seeds 3e6 --out out");
    let mut job = start(&desk, study);
    wait_until(&mut job, || {
        desk.path("out/.starbalance-work/runs.csv").metadata().is_ok_and(|file| file.len() > 999)
    });
    make_it_save(&desk, &mut job);
    job.kill().unwrap();
    job.wait().unwrap();
    std::fs::copy(desk.path(SAVE), desk.path("out/.starbalance-work/shard.durable")).unwrap();
    desk.refuses(study, &["unfinished work", "--resume"]);
    desk.write("out/.starbalance-work/runs.csv", "other");
    desk.refuses(&format!("{study} --resume"), &["runs.csv", "damaged"]);
}

#[test]
fn a_large_job_says_what_it_will_take_and_one_that_cannot_fit_is_refused() {
    use std::io::BufRead;
    let desk = Desk::new();
    desk.refuses("run towing --seeds 1e14 --out deep/out", &["of disk", "is free"]);
    let mut job = desk.command("run towing --seeds 1e14").stderr(Stdio::piped()).spawn().unwrap();
    let first =
        std::io::BufReader::new(job.stderr.take().unwrap()).lines().next().unwrap().unwrap();
    job.kill().unwrap();
    job.wait().unwrap();
    assert!(first.starts_with("100,000,000,000,000 runs will take about "), "{first}");
}

#[test]
fn resuming_a_finished_job_gives_its_answer_and_its_status_again() {
    let desk = Desk::new();
    for line in [
        "run duel --seeds 100 --format json --out a --resume",
        "run duel --seeds 100 --format csv --out b --resume",
        "run duel --precision a_wins=0.0001 --budget 5000 --out c --resume",
    ] {
        let [first, second] = [(); 2].map(|()| desk.output(line));
        assert!(String::from_utf8_lossy(&second.stderr).contains("finished already"));
        assert_eq!((first.status, first.stdout), (second.status, second.stdout), "{line}");
    }
    assert!(desk.run("run duel --seeds 100 --out a --resume").contains("Runs to replay"));
}

#[test]
fn a_finished_job_whose_rows_were_cut_is_played_again() {
    let (desk, line) = (Desk::new(), "run duel --seeds 500 --out out --resume");
    desk.run(line);
    let whole = desk.files("out");
    desk.write("out/runs.csv", &desk.read("out/runs.csv")[..999]);
    assert!(notes(&desk, line).contains("runs.csv is not as it was written"));
    assert!(desk.files("out") == whole);
}

#[test]
fn a_failure_before_the_first_save_does_not_advise_resuming() {
    let desk = Desk::new();
    desk.run("run duel --seeds 9 --out out");
    let earlier = desk.files("out");
    let line = "trap '' XFSZ; ulimit -f 20; exec \"$0\" run towing --seeds 1e5 --out out";
    let mut job = Command::new("sh");
    job.args(["-c", line, env!("CARGO_BIN_EXE_starbalance")]).current_dir(desk.path(""));
    let message = String::from_utf8(job.output().unwrap().stderr).unwrap();
    let is_saved = desk.path(SAVE).exists();
    assert!(
        message.contains("cannot write") && message.contains("--resume") == is_saved,
        "{message}"
    );
    assert!(is_saved || desk.files("out") == earlier);
}
