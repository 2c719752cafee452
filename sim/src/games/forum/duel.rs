//! Two ships trade volleys until one is destroyed.

use super::volley::{Attack, Stats, Volley, VolleyRules, statistic};

use crate::prelude::*;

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

    fn play(&self, seed: u64, trace: &mut impl Tracer) -> Outcome {
        tell!(trace, "start", "A has {} hull points and B has {}.", self.a_hull, self.b_hull);
        let outcome = self.fight::<1>(seed, trace).outcome(self, 0);
        tell!(
            trace,
            "end",
            "{}",
            match outcome {
                Outcome { a_wins: true, .. } => "B is destroyed: A wins.",
                Outcome { b_wins: true, .. } => "A is destroyed: B wins.",
                Outcome { draw: true, .. } => "Both ships are destroyed.",
                _ => "The last round has passed, and both ships still fly.",
            }
        );
        outcome
    }

    #[inline(always)]
    fn play_many(&self, first_seed: u64, runs: usize, record: impl FnMut(usize, Outcome)) {
        side_by_side(
            (first_seed, runs, LANES),
            #[inline(always)]
            |seed| self.fight::<LANES>(seed, &mut Silent),
            #[inline(always)]
            |fights, fight| fights.outcome(self, fight),
            record,
        );
    }
}

const LANES: usize = 32;

/// The fights of `N` consecutive seeds.
struct Fights<const N: usize> {
    a_damage: [f64; N],
    b_damage: [f64; N],
    rounds: [u32; N],
}

impl Duel {
    /// Plays `N` fights round by round, in step, so that vector instructions can take several at once.
    #[inline(always)]
    fn fight<const N: usize>(&self, first_seed: u64, trace: &mut impl Tracer) -> Fights<N> {
        let mut dice = DiceRow::<N>::new(first_seed, const { Stream::named("duel") });
        let mut fights = Fights { a_damage: [0.0; N], b_damage: [0.0; N], rounds: [0; N] };
        for round in 1..=self.max_rounds {
            let mut any_goes_on = false;
            for fight in 0..N {
                let from_a = self.a_attack.volley(dice.roll(fight));
                let from_b = self.b_attack.volley(dice.roll(fight));
                let is_on = fights.goes_on(self, fight);
                fights.a_damage[fight] += if is_on { from_b.damage } else { 0.0 };
                fights.b_damage[fight] += if is_on { from_a.damage } else { 0.0 };
                fights.rounds[fight] += u32::from(is_on);
                any_goes_on |= fights.goes_on(self, fight);
                tell!(
                    trace,
                    "round",
                    "Round {round}: A deals {} and B deals {}. Hull left: A {:.1}, B {:.1}.",
                    described(from_a),
                    described(from_b),
                    (self.a_hull - fights.a_damage[fight]).max(0.0),
                    (self.b_hull - fights.b_damage[fight]).max(0.0),
                );
            }
            if !any_goes_on {
                break;
            }
        }
        fights
    }
}

impl<const N: usize> Fights<N> {
    #[inline(always)]
    fn goes_on(&self, duel: &Duel, fight: usize) -> bool {
        self.outcome(duel, fight).unfinished
    }

    #[inline(always)]
    fn outcome(&self, duel: &Duel, fight: usize) -> Outcome {
        let a_lives = exact::less(self.a_damage[fight], duel.a_hull);
        let b_lives = exact::less(self.b_damage[fight], duel.b_hull);
        Outcome {
            a_wins: a_lives & !b_lives,
            b_wins: b_lives & !a_lives,
            draw: !a_lives & !b_lives,
            unfinished: a_lives & b_lives,
            rounds: self.rounds[fight],
        }
    }
}

fn described(volley: Volley) -> String {
    format!("{:.1}{}", volley.damage, if volley.is_critical { " (critical)" } else { "" })
}
