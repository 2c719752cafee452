//! Telling the story of a run. Rules take a tracer; the silent one compiles to nothing.

use serde::Serialize;

use crate::metric::Outcome;

/// Receives what happens in a run. Each method does nothing unless a tracer overrides it.
pub trait Tracer {
    /// Whether it keeps the lines of the story.
    const LISTENING: bool = false;
    /// Whether it samples a timeline.
    const OBSERVING: bool = false;

    /// Takes one line of the story. Rules call it through [`tell!`](crate::tell).
    fn record(&mut self, _event: Event) {}

    /// Dates the lines that follow, as in "Day 3".
    #[inline]
    fn date(&mut self, _unit: &'static str, _time: u32) {}

    /// Tells the timeline what holds from `time` on.
    #[inline]
    fn observe<O: Outcome>(&mut self, _time: f64, _state: impl FnOnce() -> O) {}
}

/// One line of a run's story.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Event {
    /// One word to filter on, such as `hit`.
    pub kind: &'static str,
    /// A sentence for the reader, which starts with its date if it has one.
    pub text: String,
}

/// The tracer of ordinary runs, which keeps nothing and costs nothing.
pub struct Silent;

impl Tracer for Silent {}

/// The tracer of a replay, which keeps every line.
#[derive(Default)]
pub struct Story {
    /// The lines so far, in order.
    pub events: Vec<Event>,
    date: Option<(&'static str, u32)>,
}

impl Tracer for Story {
    const LISTENING: bool = true;

    fn record(&mut self, mut event: Event) {
        if let Some((unit, time)) = self.date {
            event.text = format!("{unit} {time}: {}", event.text);
        }
        self.events.push(event);
    }

    fn date(&mut self, unit: &'static str, time: u32) {
        self.date = Some((unit, time));
    }
}

#[doc(hidden)]
#[inline(always)]
pub fn is_listening<T: Tracer>(_: &T) -> bool {
    T::LISTENING
}

/// How many of some quiet `turns` a rule may take in one step: all of them, unless a story or a
/// timeline has to see each turn.
#[inline(always)]
pub fn longest_step<T: Tracer>(_: &T, turns: u32) -> u32 {
    if T::LISTENING || T::OBSERVING { 1 } else { turns }
}

/// `tell!(trace, "kind", "format", ...)` adds a line to the story.
/// Its arguments are evaluated only in a replay, so they must not roll dice.
#[macro_export]
macro_rules! tell {
    ($trace:expr, $kind:literal, $($text:tt)+) => {
        if $crate::trace::is_listening(&*$trace) {
            let event = $crate::trace::Event { kind: $kind, text: format!($($text)+) };
            $crate::trace::Tracer::record(&mut *$trace, event);
        }
    };
}

/// A count with its noun, in the plural where needed: "1 day", "2 days".
pub fn counted(count: u32, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Leaves some kinds of line out of a long story.
pub struct Abridged<'a, T> {
    /// The tracer that gets all the other lines, and the timeline.
    pub inner: &'a mut T,
    /// The values of [`Event::kind`] to drop.
    pub leaves_out: &'static [&'static str],
}

impl<T: Tracer> Tracer for Abridged<'_, T> {
    const LISTENING: bool = T::LISTENING;
    const OBSERVING: bool = T::OBSERVING;

    fn record(&mut self, event: Event) {
        if !self.leaves_out.contains(&event.kind) {
            self.inner.record(event);
        }
    }

    #[inline]
    fn date(&mut self, unit: &'static str, time: u32) {
        self.inner.date(unit, time);
    }

    #[inline]
    fn observe<O: Outcome>(&mut self, time: f64, state: impl FnOnce() -> O) {
        self.inner.observe(time, state);
    }
}
