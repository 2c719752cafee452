//! Telling the story of a run. Rules take a tracer; the silent one compiles to nothing.

use serde::Serialize;

pub trait Tracer {
    const LISTENING: bool;

    fn record(&mut self, _event: Event) {}
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Event {
    /// One word to filter on, such as `hit`.
    pub kind: &'static str,
    pub text: String,
}

pub struct Silent;

impl Tracer for Silent {
    const LISTENING: bool = false;
}

impl Tracer for Vec<Event> {
    const LISTENING: bool = true;

    fn record(&mut self, event: Event) {
        self.push(event);
    }
}

#[doc(hidden)]
#[inline(always)]
pub fn is_listening<T: Tracer>(_: &T) -> bool {
    T::LISTENING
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

/// "1 day", "2 days".
pub fn counted(count: u32, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Puts the time, such as "Hour 3", before each line that passes through it.
pub struct Prefixed<'a, T> {
    inner: &'a mut T,
    unit: &'static str,
    time: u32,
}

impl<'a, T: Tracer> Prefixed<'a, T> {
    #[inline]
    pub fn new(inner: &'a mut T, unit: &'static str, time: u32) -> Self {
        Self { inner, unit, time }
    }
}

impl<T: Tracer> Tracer for Prefixed<'_, T> {
    const LISTENING: bool = T::LISTENING;

    fn record(&mut self, event: Event) {
        let text = format!("{} {}: {}", self.unit, self.time, event.text);
        self.inner.record(Event { text, ..event });
    }
}
