//! A model in a crate of its own.

use starbalance::prelude::*;

parameters! {
    pub struct Inputs {
        /// Picks in the thief's pocket.
        picks: u32 = 3 => range(1, 100, "picks").usual(1, 10);
    }

    pub struct LockRules in "lock" {
        /// Chance that a pick opens the lock. Otherwise it breaks.
        open_chance: f64 = 0.25 => chance().source(design());
    }
}

bundle! {
    pub struct Setting { inputs: Inputs, lock: LockRules }
}

metrics! {
    pub struct Outcome {
        /// The lock opens.
        opened: bool => higher_is_better("").headline();
        /// Picks that broke.
        broken: u32 => lower_is_better("picks");
    }
}

pub struct Lockpicking(Setting);

impl Model for Lockpicking {
    const NAME: &str = "lockpicking";
    const GAME: &str = "Own game";
    const DOC: &str = "A thief tries a lock until it opens or the picks run out.";

    type Setting = Setting;
    type Outcome = Outcome;

    fn prepare(setting: Setting) -> Result<Self, Conflict> {
        Ok(Self(setting))
    }

    fn play(&self, seed: u64, trace: &mut impl Tracer) -> Outcome {
        let Setting { inputs, lock } = &self.0;
        let mut dice = Dice::new(seed, Stream::named("lock"));
        for broken in 0..inputs.picks {
            if dice.chance(lock.open_chance) {
                tell!(trace, "open", "The lock opens.");
                return Outcome { opened: true, broken };
            }
            tell!(trace, "break", "A pick breaks.");
        }
        Outcome { opened: false, broken: inputs.picks }
    }
}
