//! The link between a run and the job that asked for it. A model whose runs may be slow asks here
//! whether to stop, and any model may leave a note for the user.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard};

const MOST_NOTES: usize = 10;

#[derive(Debug, Default)]
struct Shared {
    is_stopped: AtomicBool,
    /// By the place in the rules that each is about.
    notes: Mutex<BTreeMap<String, String>>,
}

/// The job's end of the link. Clones are the same link.
#[derive(Clone, Debug, Default)]
pub struct Caller(Arc<Shared>);

thread_local! {
    static CURRENT: RefCell<Option<Caller>> = const { RefCell::new(None) };
}

impl Caller {
    /// Asks the job to stop. Returns whether it had been asked before.
    pub fn stop(&self) -> bool {
        self.0.is_stopped.swap(true, Relaxed)
    }

    /// Whether [`Self::stop`] was called on this link or on a clone of it.
    pub fn is_stopped(&self) -> bool {
        self.0.is_stopped.load(Relaxed)
    }

    /// Links the runs that `work` plays on this thread to this job.
    pub fn during<T>(&self, work: impl FnOnce() -> T) -> T {
        /// Puts the outer job back even if a model panics, since a thread may serve several.
        struct Outer(Option<Caller>);
        impl Drop for Outer {
            fn drop(&mut self) {
                CURRENT.set(self.0.take());
            }
        }
        // Threads that clone the link for every small batch would slow each other.
        let is_ours = |current: &Caller| Arc::ptr_eq(&current.0, &self.0);
        let is_linked = CURRENT.with_borrow(|current| current.as_ref().is_some_and(is_ours));
        let _outer = (!is_linked).then(|| Outer(CURRENT.replace(Some(self.clone()))));
        work()
    }

    /// Removes and returns the notes that runs have left, each as `place: text`.
    pub fn take_notes(&self) -> Vec<String> {
        let notes = std::mem::take(&mut *self.notes());
        notes.into_iter().map(|(place, text)| format!("{place}: {text}")).collect()
    }

    fn notes(&self) -> MutexGuard<'_, BTreeMap<String, String>> {
        self.0.notes.lock().expect("nothing panics with the lock")
    }
}

/// Whether the job of this thread is stopped. A model may then end its batch with any fault.
pub fn is_stopped() -> bool {
    CURRENT.with_borrow(|caller| caller.as_ref().is_some_and(Caller::is_stopped))
}

/// Leaves a note for the user about a place in the rules. Only the first for each place is kept.
pub fn note(place: String, text: impl FnOnce() -> String) {
    CURRENT.with_borrow(|caller| {
        if let Some(mut notes) = caller.as_ref().map(Caller::notes)
            && notes.len() < MOST_NOTES
        {
            notes.entry(place).or_insert_with(text);
        }
    });
}
