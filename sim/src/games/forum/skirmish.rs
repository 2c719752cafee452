//! Two sides pool their ships and trade volleys until one breaks off.

use super::side::{Fleet, MOST_SHIPS, Side, SkirmishRules};
use super::volley::{Attack, Stats, VolleyRules, statistic};

use crate::parameter::Spec;
use crate::prelude::*;

fn ships() -> Spec {
    range(1, MOST_SHIPS, "ships").usual(1, 8)
}

fn flagship() -> Spec {
    range(1, 100, "times").usual(1, 4)
}

parameters! {
    pub struct Inputs {
        /// Ships on side A.
        a_ships: u32 = 3 => ships();
        /// The statistics and hull of A's first ship, as a multiple of the others'.
        a_flagship: u32 = 1 => flagship();
        /// Firepower of each ship of A.
        a_firepower: u32 = 20 => statistic();
        /// Shields of each ship of A.
        a_shields: u32 = 15 => statistic();
        /// Engineering of each ship of A.
        a_engineering: u32 = 15 => statistic();
        /// Luck of each ship of A.
        a_luck: u32 = 10 => statistic();
        /// Hull of each ship of A.
        a_hull: u32 = 200 => range(1, 1e9, "hull points");
        /// Ships on side B.
        b_ships: u32 = 3 => ships();
        /// The statistics and hull of B's first ship, as a multiple of the others'.
        b_flagship: u32 = 1 => flagship();
        /// Firepower of each ship of B.
        b_firepower: u32 = 20 => statistic();
        /// Shields of each ship of B.
        b_shields: u32 = 15 => statistic();
        /// Engineering of each ship of B.
        b_engineering: u32 = 15 => statistic();
        /// Luck of each ship of B.
        b_luck: u32 = 10 => statistic();
        /// Hull of each ship of B.
        b_hull: u32 = 200 => range(1, 1e9, "hull points");
    }
}

bundle! {
    pub struct Setting { inputs: Inputs, volley: VolleyRules, rules: SkirmishRules }
}

metrics! {
    pub struct Outcome {
        /// Side B breaks off or is destroyed, and A fights on.
        a_wins: bool => higher_is_better("").headline();
        /// Side A breaks off or is destroyed, and B fights on.
        b_wins: bool => lower_is_better("");
        /// Both sides are beaten in the same round.
        draw: bool => neutral("");
        /// Both sides outlast the last round.
        unfinished: bool => neutral("");
        /// Length of the fight.
        rounds: u32 => neutral("rounds");
        /// Ships of A that are destroyed.
        a_ships_lost: u32 => lower_is_better("ships");
        /// Ships of B that are destroyed.
        b_ships_lost: u32 => higher_is_better("ships");
        /// The share of its pooled hull that A loses.
        a_hull_lost: f64 => lower_is_better("share");
        /// The share of its pooled hull that B loses.
        b_hull_lost: f64 => higher_is_better("share");
        /// The share of its pooled hull that the winner loses, if there is a winner.
        winner_hull_lost: Option<f64> => neutral("share");
    }
}

pub struct Skirmish {
    a: Fleet,
    b: Fleet,
    volley: VolleyRules,
    rules: SkirmishRules,
}

/// A side's fire in one round.
#[derive(Clone, Copy)]
struct Fire {
    attack: Attack,
    volleys: u32,
}

impl Model for Skirmish {
    const NAME: &str = "skirmish";
    const GAME: &str = super::GAME;
    const DOC: &str = "Two sides pool their ships and trade volleys until one breaks off.";
    const BATCH_SEEDS: u64 = 256;

    type Setting = Setting;
    type Outcome = Outcome;

    fn prepare(Setting { inputs, volley, rules }: Setting) -> Result<Self, Conflict> {
        let a = Fleet {
            ships: inputs.a_ships,
            flagship: inputs.a_flagship,
            stats: Stats {
                firepower: inputs.a_firepower,
                shields: inputs.a_shields,
                engineering: inputs.a_engineering,
                luck: inputs.a_luck,
            },
            hull: inputs.a_hull,
        };
        let b = Fleet {
            ships: inputs.b_ships,
            flagship: inputs.b_flagship,
            stats: Stats {
                firepower: inputs.b_firepower,
                shields: inputs.b_shields,
                engineering: inputs.b_engineering,
                luck: inputs.b_luck,
            },
            hull: inputs.b_hull,
        };
        Ok(Self { a, b, volley, rules })
    }

    fn play(&self, seed: u64, trace: &mut impl Tracer) -> Outcome {
        let rules = &self.rules;
        // These are the duel's dice, so that one ship a side fights the same fight on the same seed.
        let mut dice = Dice::new(seed, const { Stream::named("duel") });
        let (mut a, mut b) = (Side::new(&self.a), Side::new(&self.b));
        tell!(trace, "start", "A {}", self.mustered(&a));
        tell!(trace, "start", "B {}", self.mustered(&b));

        let (mut a_fire, mut b_fire) = self.fire(&a, &b);
        let mut rounds = 0;
        while rounds < rules.max_rounds && !a.is_beaten(rules) && !b.is_beaten(rules) {
            rounds += 1;
            if rules.losses_weaken {
                (a_fire, b_fire) = self.fire(&a, &b);
            }
            let from_a = self.shoot(a_fire, &mut b, dice.roll());
            let from_b = self.shoot(b_fire, &mut a, dice.roll());
            tell!(
                trace,
                "round",
                "Round {rounds}: A deals {from_a} and B deals {from_b}. Hull left: A {}; B {}.",
                hulls(&a),
                hulls(&b),
            );
        }

        let (a_stands, b_stands) = (!a.is_beaten(rules), !b.is_beaten(rules));
        let (a_wins, b_wins) = (a_stands && !b_stands, b_stands && !a_stands);
        tell!(trace, "end", "A {}", self.fate(&a));
        tell!(trace, "end", "B {}", self.fate(&b));
        tell!(
            trace,
            "end",
            "{}",
            match (a_stands, b_stands) {
                (true, false) => "A wins.",
                (false, true) => "B wins.",
                (false, false) => "It is a draw.",
                (true, true) => "The last round has passed, and neither side is beaten.",
            }
        );
        Outcome {
            a_wins,
            b_wins,
            draw: !a_stands && !b_stands,
            unfinished: a_stands && b_stands,
            rounds,
            a_ships_lost: a.ships_lost(),
            b_ships_lost: b.ships_lost(),
            a_hull_lost: a.share_lost(),
            b_hull_lost: b.share_lost(),
            winner_hull_lost: a_wins.then(|| a.share_lost()).or(b_wins.then(|| b.share_lost())),
        }
    }
}

impl Skirmish {
    fn fire(&self, a: &Side, b: &Side) -> (Fire, Fire) {
        let ((a, a_volleys), (b, b_volleys)) = (a.pool(&self.rules), b.pool(&self.rules));
        (
            Fire { attack: Attack::new(&self.volley, a, b), volleys: a_volleys },
            Fire { attack: Attack::new(&self.volley, b, a), volleys: b_volleys },
        )
    }

    /// However many volleys a side fires, they cost the fight's dice one roll.
    fn shoot(&self, fire: Fire, target: &mut Side, mut roll: Roll) -> Dealt {
        let mut dice = roll.follow_up();
        let mut dealt = Dealt { damage: 0.0, criticals: 0 };
        for _ in 0..fire.volleys {
            let volley = fire.attack.volley(roll);
            target.take(self.rules.sharing, volley.damage, dice.roll());
            dealt.damage += volley.damage;
            dealt.criticals += u32::from(volley.is_critical);
            roll = dice.roll();
        }
        dealt
    }

    fn mustered(&self, side: &Side) -> String {
        let (Stats { firepower, shields, engineering, luck }, _) = side.pool(&self.rules);
        format!(
            "pools {}: firepower {firepower}, shields {shields}, engineering {engineering}, \
             luck {luck} and {} hull points.",
            counted(side.fleet.ships, "ship"),
            side.fleet.pooled_hull(),
        )
    }

    fn fate(&self, side: &Side) -> String {
        if side.ships_lost() == side.fleet.ships {
            return "is destroyed.".to_owned();
        }
        format!(
            "{}, having lost {:.0}% of its hull and {}.",
            if side.is_beaten(&self.rules) { "breaks off" } else { "holds its ground" },
            100.0 * side.share_lost(),
            counted(side.ships_lost(), "ship"),
        )
    }
}

/// What a side's volleys of one round add up to.
struct Dealt {
    damage: f64,
    criticals: u32,
}

impl std::fmt::Display for Dealt {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{:.1}", self.damage)?;
        match self.criticals {
            0 => Ok(()),
            criticals => write!(out, " ({})", counted(criticals, "critical strike")),
        }
    }
}

fn hulls(side: &Side) -> String {
    side.hulls_left().map(|hull| format!("{hull:.1}")).collect::<Vec<_>>().join(", ")
}
