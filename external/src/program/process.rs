//! A child process, whose lines are written and read on other threads so that waiting for it can time
//! out.

use std::collections::BTreeSet;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

#[cfg(unix)]
use nix::{
    sys::signal::{Signal, killpg},
    unistd::Pid,
};
use starbalance_sim::caller;

const LONGEST_LINE: u64 = 16 << 20;
/// A timeout is counted in ticks and not by the clock, so that time in which the computer slept does not
/// count.
const TICK: Duration = Duration::from_millis(100);

/// The ids of the programs that are running.
fn running() -> MutexGuard<'static, BTreeSet<u32>> {
    static RUNNING: Mutex<BTreeSet<u32>> = Mutex::new(BTreeSet::new());
    RUNNING.lock().expect("nothing panics with the lock")
}

/// Kills the whole process group, since the game may be the child of a launcher. An error only means that
/// it has ended already.
#[cfg(unix)]
fn kill_group(id: u32) {
    let _ = killpg(Pid::from_raw(id as i32), Signal::SIGKILL);
}

/// Elsewhere there are no groups, and Ctrl-C reaches every program of the console.
#[cfg(not(unix))]
fn kill_group(_: u32) {}

/// Ends this process at once, and every program that it has started.
pub fn exit(status: i32) -> ! {
    // The lock is held until the exit, so that no other program starts.
    let running = running();
    running.iter().copied().for_each(kill_group);
    std::process::exit(status)
}

pub struct Process {
    child: Child,
    requests: Option<Sender<String>>,
    replies: Receiver<Vec<u8>>,
}

impl Process {
    pub fn start(words: &[String], folder: &Path) -> io::Result<Self> {
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).stdin(Stdio::piped()).stdout(Stdio::piped());
        command.current_dir(if folder.as_os_str().is_empty() { Path::new(".") } else { folder });
        // In a group of its own it gets no Ctrl-C, which would look like a crash to us.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut running = running();
        let mut child = command.spawn()?;
        running.insert(child.id());
        let (mut input, output) =
            child.stdin.take().zip(child.stdout.take()).expect("both are piped");
        let ((requests, to_write), (read, replies)) =
            (mpsc::channel::<String>(), mpsc::sync_channel(64));
        std::thread::spawn(move || {
            to_write.iter().try_for_each(|line| input.write_all(line.as_bytes()))
        });
        std::thread::spawn(move || {
            let (mut output, mut line) = (BufReader::new(output), Vec::new());
            while output
                .by_ref()
                .take(LONGEST_LINE)
                .read_until(b'\n', &mut line)
                .is_ok_and(|bytes| bytes > 0)
                && read.send(std::mem::take(&mut line)).is_ok()
            {}
        });
        Ok(Self { child, requests: Some(requests), replies })
    }

    /// If the program has gone, the next [`Self::reply`] says so.
    pub fn request(&self, line: String) {
        self.requests.iter().for_each(|requests| drop(requests.send(line.clone() + "\n")));
    }

    pub fn reply(&mut self, seconds: f64) -> Result<Vec<u8>, String> {
        for _ in 0..(seconds / TICK.as_secs_f64()).ceil() as u64 {
            if caller::is_stopped() {
                return Err("the job was stopped.".to_owned());
            }
            match self.replies.recv_timeout(TICK) {
                Ok(line) => return Ok(line),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => {
                    let status =
                        self.end().map(|status| format!(" ({status})")).unwrap_or_default();
                    return Err(format!("the program ended without an answer{status}."));
                }
            }
        }
        Err(format!(
            "the program gave no answer for {seconds} seconds. Does it flush its output after each line?"
        ))
    }

    /// Closes its input, and gives it a moment to leave by itself.
    fn end(&mut self) -> Option<std::process::ExitStatus> {
        self.requests = None;
        for _ in 0..500 {
            if let Ok(Some(status)) = self.child.try_wait() {
                return Some(status);
            }
            std::thread::sleep(Duration::from_millis(2));
        }
        None
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if caller::is_stopped() || self.end().is_none() {
            kill_group(self.child.id());
            let _ = self.child.kill().and_then(|()| self.child.wait());
        }
        running().remove(&self.child.id());
    }
}
