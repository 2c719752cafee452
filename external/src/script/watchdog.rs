//! Stopping a run that does not end, or whose job is stopped. Counting its steps instead would slow every run.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;

use mlua::{Lua, VmState};
use starbalance_sim::caller;

use super::machine::CHUNK;

pub const MOST_SECONDS: u32 = 5;
/// Time is counted in ticks and not by the clock, so that time in which the computer slept does not
/// count.
const TICKS_PER_SECOND: u32 = 10;

pub struct Watchdog {
    /// Goes up as a run starts and as it ends, so it is odd during one.
    beats: Arc<AtomicU64>,
    _until_dropped: Sender<()>,
}

/// The line that the script is at, even while it is inside a call to the sandbox's own code.
pub fn current_line(lua: &Lua) -> Option<usize> {
    let line = |level| {
        lua.inspect_stack(level, |call| {
            call.current_line().filter(|_| call.source().short_src.as_deref() == Some(CHUNK))
        })
    };
    (0..).map_while(line).flatten().next()
}

pub fn stopped() -> mlua::Error {
    mlua::Error::runtime("the job was stopped.")
}

impl Watchdog {
    pub fn over(lua: &Lua) -> std::io::Result<Self> {
        let is_late = Arc::new(AtomicBool::new(false));
        let is_found_late = Arc::clone(&is_late);
        // This runs on the script's own thread, which alone knows what job it is playing for.
        let interrupt = lua.set_interrupt_oneshot(move |lua| {
            if caller::is_stopped() {
                return Err(stopped());
            } else if !is_found_late.load(Relaxed) {
                return Ok(VmState::Continue);
            }
            let place = current_line(lua).map(|line| format!("{CHUNK}:{line}: ")).unwrap_or_default();
            Err(mlua::Error::runtime(format!(
                "{place}this has gone on for {MOST_SECONDS} seconds. Is there a loop that never ends?"
            )))
        });
        let (beats, (sender, dropped)) = (Arc::new(AtomicU64::new(0)), mpsc::channel());
        let watched = Arc::clone(&beats);
        std::thread::Builder::new().spawn(move || {
            let (mut last, mut ticks) = (0, 0);
            while dropped.recv_timeout(Duration::from_secs(1) / TICKS_PER_SECOND)
                == Err(RecvTimeoutError::Timeout)
            {
                let now = watched.load(Relaxed);
                (last, ticks) = (now, if now == last && now % 2 == 1 { ticks + 1 } else { 0 });
                is_late.store(ticks >= MOST_SECONDS * TICKS_PER_SECOND, Relaxed);
                interrupt.arm();
            }
        })?;
        Ok(Self { beats, _until_dropped: sender })
    }

    pub fn during<T>(&self, run: impl FnOnce() -> T) -> T {
        let beats = self.beats.load(Relaxed);
        self.beats.store(beats + 1, Relaxed);
        let outcome = run();
        self.beats.store(beats + 2, Relaxed);
        outcome
    }
}
