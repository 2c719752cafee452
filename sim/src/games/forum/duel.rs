//! Two ships trade volleys until one is destroyed.

use super::volley::{Attack, Stats, Volley, VolleyRules};
use crate::parameter::Spec;
use crate::prelude::*;

fn statistic() -> Spec {
    range(0, 1e6, "points").usual(0, 50)
}

parameters! {
    pub struct Inputs {
        /// Firepower of ship A.
        a_firepower: u32 = 20 => statistic();
        /// Shields of ship A.
        a_shields: u32 = 15 => statistic();
        /// Engineering of ship A.
        a_engineering: u32 = 15 => statistic();
        /// Luck of ship A.
        a_luck: u32 = 10 => statistic();
        /// Hull of ship A.
        a_hull: u32 = 200 => range(1, 1e9, "hull points");
        /// Firepower of ship B.
        b_firepower: u32 = 20 => statistic();
        /// Shields of ship B.
        b_shields: u32 = 15 => statistic();
        /// Engineering of ship B.
        b_engineering: u32 = 15 => statistic();
        /// Luck of ship B.
        b_luck: u32 = 10 => statistic();
        /// Hull of ship B.
        b_hull: u32 = 200 => range(1, 1e9, "hull points");
    }

    pub struct DuelRules in "duel" {
        /// Rounds after which a fight counts as unfinished.
        max_rounds: u32 = 200 => range(1, 100_000, "rounds")
            .source(assumed("far beyond the longest fight on record, 15 rounds"));
    }
}

bundle! {
    pub struct Setting { inputs: Inputs, volley: VolleyRules, duel: DuelRules }
}

metrics! {
    pub struct Outcome {
        /// Ship A survives and B does not.
        a_wins: bool => higher_is_better("").headline();
        /// Ship B survives and A does not.
        b_wins: bool => lower_is_better("");
        /// Both ships are destroyed in the same round.
        draw: bool => neutral("");
        /// Both ships outlast the last round.
        unfinished: bool => neutral("");
        /// Length of the fight.
        rounds: u32 => neutral("rounds");
    }
}

pub struct Duel {
    a_attack: Attack,
    b_attack: Attack,
    a_hull: f64,
    b_hull: f64,
    max_rounds: u32,
}

impl Model for Duel {
    const NAME: &str = "duel";
    const GAME: &str = super::GAME;
    const DOC: &str = "Two ships trade volleys until one is destroyed.";

    type Setting = Setting;
    type Outcome = Outcome;

    fn prepare(Setting { inputs, volley, duel }: Setting) -> Result<Self, Conflict> {
        let a = Stats {
            firepower: inputs.a_firepower,
            shields: inputs.a_shields,
            engineering: inputs.a_engineering,
            luck: inputs.a_luck,
        };
        let b = Stats {
            firepower: inputs.b_firepower,
            shields: inputs.b_shields,
            engineering: inputs.b_engineering,
            luck: inputs.b_luck,
        };
        Ok(Self {
            a_attack: Attack::new(&volley, a, b),
            b_attack: Attack::new(&volley, b, a),
            a_hull: inputs.a_hull.into(),
            b_hull: inputs.b_hull.into(),
            max_rounds: duel.max_rounds,
        })
    }

    #[inline]
    fn play(&self, seed: u64, trace: &mut impl Tracer) -> Outcome {
        let mut dice = Dice::new(seed, const { Stream::named("duel") });
        let (mut a_damage, mut b_damage, mut rounds) = (0.0, 0.0, 0);
        let (mut a_lives, mut b_lives) = (true, true);
        tell!(trace, "start", "A has {} hull points and B has {}.", self.a_hull, self.b_hull);
        while a_lives && b_lives && rounds < self.max_rounds {
            rounds += 1;
            let from_a = self.a_attack.volley(dice.roll());
            let from_b = self.b_attack.volley(dice.roll());
            a_damage += from_b.damage;
            b_damage += from_a.damage;
            a_lives = exact::less(a_damage, self.a_hull);
            b_lives = exact::less(b_damage, self.b_hull);
            tell!(
                trace,
                "round",
                "Round {rounds}: A deals {} and B deals {}. Hull left: A {:.1}, B {:.1}.",
                described(from_a),
                described(from_b),
                (self.a_hull - a_damage).max(0.0),
                (self.b_hull - b_damage).max(0.0),
            );
        }
        tell!(
            trace,
            "end",
            "{}",
            match (a_lives, b_lives) {
                (true, false) => "B is destroyed: A wins.",
                (false, true) => "A is destroyed: B wins.",
                (false, false) => "Both ships are destroyed.",
                (true, true) => "The last round has passed, and both ships still fly.",
            }
        );
        Outcome {
            a_wins: a_lives && !b_lives,
            b_wins: b_lives && !a_lives,
            draw: !a_lives && !b_lives,
            unfinished: a_lives && b_lives,
            rounds,
        }
    }
}

fn described(volley: Volley) -> String {
    format!("{:.1}{}", volley.damage, if volley.is_critical { " (critical)" } else { "" })
}
