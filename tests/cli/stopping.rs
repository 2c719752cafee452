//! Ctrl-C reaches into a batch. Each job here would otherwise go on for minutes; `benches/stopping.py` has the times.
#![cfg(unix)]

use std::process::Stdio;
use std::time::{Duration, Instant};

use crate::support::{Desk, signal, wait_until};

const SLOW: &str = "constant('game.size', { default = 1, min = 0, max = 9 }) metric('score')
    function play(p, dice) local sum = 0 for step = 1, 5e8 do sum += step % 7 end return { score = sum } end";
/// It is busy for good once it is asked for a run.
const HUNG: &str = r#"import sys, time
print('{"protocol": 1, "timeout": 900, "metrics": {"score": {}}}', flush=True)
sys.stdin.readline()
open("begun", "w")
time.sleep(600)
"#;

/// Presses Ctrl-C once `has_begun` holds, and returns all that the job then prints.
fn stopped(
    desk: &Desk,
    line: &str,
    presses: usize,
    has_begun: impl Fn(Duration) -> bool,
) -> String {
    let (start, mut command) = (Instant::now(), desk.command(line));
    let mut job = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    wait_until(&mut job, || has_begun(start.elapsed()));
    (0..presses).for_each(|_| signal(&job, "INT"));
    // A program shares our standard error, so this returns only once it is gone too.
    let output = job.wait_with_output().unwrap();
    let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(output.status.code() == Some(130) && start.elapsed().as_secs() < 60, "{line}: {said}");
    said
}

#[test]
fn every_command_stops_inside_a_slow_batch() {
    let desk = Desk::new();
    desk.write("slow.luau", SLOW)
        .write("slow.toml", "model = 'slow.luau'\n[[target]]\nmetric = 'score'\nmax = 1");
    for line in [
        "run slow.luau --seeds 99",
        "run slow.luau --seeds 1e6 --out out",
        "compare slow.luau --change game.size=2",
        "sensitivity slow.luau",
        "tune slow.toml --vary game.size",
        "check slow.toml",
    ] {
        let said = stopped(&desk, line, 1, |time| time.as_secs() >= 1);
        assert!(
            said.to_lowercase().contains("stopped") && !said.contains("--seed "),
            "{line}: {said}"
        );
    }
}

#[test]
fn a_search_for_cliffs_stops_and_the_answer_is_kept() {
    let desk = Desk::new();
    // Only the values between the stops are slow.
    let script = SLOW.replace("5e8", "if p.game.size % 1 == 0 then 0 else 5e8");
    desk.write("step.luau", script.replace("= sum }", "= if p.game.size > 4.3 then 7 else 0 }"));
    let line = "run step.luau --sweep game.size=0:9:1 --seeds 99";
    let said = stopped(&desk, line, 1, |time| time.as_secs() >= 3);
    assert!(said.contains("990 runs") && said.contains("cliffs and dead zones were not"), "{said}");
}

#[test]
fn no_program_outlives_a_stop() {
    for (line, presses) in [("run", 1), ("run", 2), ("replay --seed 1", 1)] {
        let desk = Desk::new();
        desk.write("hung.py", HUNG).write("launch.sh", "python3 hung.py\nexit 0\n");
        stopped(&desk, &format!("{line} 'program:sh launch.sh'"), presses, |_| {
            desk.path("begun").exists()
        });
    }
}

#[test]
fn one_long_call_of_the_library_meets_the_limit_of_a_run() {
    std::thread::scope(|scope| {
        for call in [
            "string.find(long, half .. 'b', 1, true)",
            "long:find(half .. 'b')",
            "string.split(long, half .. 'b')",
            "local list, other = table.create(1e5, long), long .. 'b' for at = 1, 1e5, 2 do list[at] = other end table.sort(list)",
        ] {
            let script = format!(
                "metric('score') function play()\nlocal long, half = string.rep('a', 8e6), string.rep('a', 4e6) {call} end"
            );
            scope.spawn(move || {
                Desk::new().write("long.luau", script).refuses(
                    "run long.luau --seeds 2",
                    &["long.luau:2: this has gone on for 5 seconds"],
                );
            });
        }
    });
}
