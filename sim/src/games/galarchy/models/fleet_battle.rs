use crate::games::galarchy::battle::{Battle, BattleRules, Fleet, Warfare};
use crate::games::galarchy::craft::{Kind, Ship, Squadron, Support};
use crate::games::galarchy::gunnery::{Stance, Weapon};
use crate::games::galarchy::terrain::Terrain;
use crate::games::galarchy::{GAME, TOP_RANK};
use crate::parameter::Spec;
use crate::prelude::*;

fn count(usual: u32) -> Spec {
    range(0, 100_000, "craft").usual(0, usual)
}

parameters! {
    pub struct Inputs {
        /// Side A's warships.
        a_ship: Ship = Ship::F1 => options();
        /// How many of them.
        a_count: u32 = 8 => count(64);
        /// A second kind of warship on side A.
        a_ship_2: Ship = Ship::F1 => options();
        /// How many of those.
        a_count_2: u32 = 0 => count(8);
        /// A third kind of warship on side A.
        a_ship_3: Ship = Ship::B5 => options();
        /// How many of those.
        a_count_3: u32 = 0 => count(8);
        /// Side A's information ships, which take control of enemy craft.
        a_information: u32 = 0 => count(8);
        /// Side A's troop transports, which board enemy craft.
        a_transports: u32 = 0 => count(8);
        /// Side A's platforms, which mend its craft.
        a_platforms: u32 = 0 => count(8);
        /// Side A's type of weapon.
        a_weapon: Weapon = Weapon::Energy => options();
        /// The type of weapon that side A's defences are built for.
        a_defence: Weapon = Weapon::Energy => options();
        /// Ranks by which side A's officers are above their ships, or below 0 under them. Ranks stop at 0 and 9.
        a_rank_lead: i32 = 0 => range(-9, 9, "ranks").usual(-3, 3);
        /// Side A's speed, as a multiple of the rated speed.
        a_speed: f64 = 1.0 => range(0, 100, "times");
        /// How hard side A evades, which is taken from both sides' chance to hit.
        a_evasion: f64 = 0.0 => chance().usual(0, 0.3);
        /// The share of its value that side A loses before it withdraws.
        a_withdraws_at: f64 = 1.0 => range(0.01, 1, "share");
        /// Side B's warships.
        b_ship: Ship = Ship::D3 => options();
        /// How many of them.
        b_count: u32 = 1 => count(64);
        /// A second kind of warship on side B.
        b_ship_2: Ship = Ship::F1 => options();
        /// How many of those.
        b_count_2: u32 = 0 => count(8);
        /// A third kind of warship on side B.
        b_ship_3: Ship = Ship::B5 => options();
        /// How many of those.
        b_count_3: u32 = 0 => count(8);
        /// Side B's information ships, which take control of enemy craft.
        b_information: u32 = 0 => count(8);
        /// Side B's troop transports, which board enemy craft.
        b_transports: u32 = 0 => count(8);
        /// Side B's platforms, which mend its craft.
        b_platforms: u32 = 0 => count(8);
        /// Side B's type of weapon.
        b_weapon: Weapon = Weapon::Energy => options();
        /// The type of weapon that side B's defences are built for.
        b_defence: Weapon = Weapon::Energy => options();
        /// Ranks by which side B's officers are above their ships, or below 0 under them. Ranks stop at 0 and 9.
        b_rank_lead: i32 = 0 => range(-9, 9, "ranks").usual(-3, 3);
        /// Side B's speed, as a multiple of the rated speed.
        b_speed: f64 = 1.0 => range(0, 100, "times");
        /// How hard side B evades, which is taken from both sides' chance to hit.
        b_evasion: f64 = 0.0 => chance().usual(0, 0.3);
        /// The share of its value that side B loses before it withdraws.
        b_withdraws_at: f64 = 1.0 => range(0.01, 1, "share");
        /// Whether the cheaper side is multiplied until it is worth as much as the other.
        equal_value: bool = false => options();
        /// Where the battle is fought.
        terrain: Terrain = Terrain::Open => options();
        /// Which kinds of fighting are in play.
        warfare: Warfare = Warfare::All => options();
    }
}

bundle! {
    pub struct Setting { inputs: Inputs, rules: BattleRules }
}

metrics! {
    pub struct Outcome {
        /// Side B is gone or has withdrawn, and A has not.
        a_wins: bool => higher_is_better("").headline();
        /// Side A is gone or has withdrawn, and B has not.
        b_wins: bool => lower_is_better("");
        /// Both are beaten in the same round.
        draw: bool => neutral("");
        /// Neither is beaten within the limits on rounds and shots.
        unfinished: bool => neutral("");
        /// Side A wins. Null unless one side does.
        a_wins_decided: Option<bool> => higher_is_better("");
        /// The value of the craft that side A loses.
        a_losses: f64 => lower_is_better("value");
        /// The value of the craft that side B loses.
        b_losses: f64 => higher_is_better("value");
        /// Length of the battle.
        rounds: u32 => neutral("rounds");
        /// Shots and other attacks by both sides.
        shots: u32 => neutral("shots");
    }
}

pub struct FleetBattle {
    setting: Setting,
    fleets: [Fleet; 2],
}

impl Model for FleetBattle {
    const NAME: &str = "fleet_battle";
    const GAME: &str = GAME;
    const DOC: &str = "Two fleets close and fight until one is gone or withdraws.";
    const BATCH_SEEDS: u64 = 128;

    type Setting = Setting;
    type Outcome = Outcome;

    fn prepare(setting: Setting) -> Result<Self, Conflict> {
        let (inputs, craft) = (&setting.inputs, &setting.rules.craft);
        let muster = |warships: [(Ship, u32); 3], others: [u32; 3], lead: i32| {
            let warships = warships.into_iter().map(|(ship, count)| {
                let officer = craft.rank[ship].saturating_add_signed(lead).min(TOP_RANK);
                Squadron {
                    rank_lead: f64::from(officer) - f64::from(craft.rank[ship]),
                    ..craft.squadron(Kind::War(ship), count)
                }
            });
            let others = Support::ALL
                .iter()
                .zip(others)
                .map(|(&grade, count)| craft.squadron(Kind::Other(grade), count));
            warships.chain(others).filter(|squadron| squadron.count > 0).collect()
        };
        let a = Fleet {
            squadrons: muster(
                [
                    (inputs.a_ship, inputs.a_count),
                    (inputs.a_ship_2, inputs.a_count_2),
                    (inputs.a_ship_3, inputs.a_count_3),
                ],
                [inputs.a_information, inputs.a_transports, inputs.a_platforms],
                inputs.a_rank_lead,
            ),
            stance: Stance {
                weapon: inputs.a_weapon,
                defence: inputs.a_defence,
                speed: inputs.a_speed,
                evasion: inputs.a_evasion,
            },
            withdraws_at: inputs.a_withdraws_at,
        };
        let b = Fleet {
            squadrons: muster(
                [
                    (inputs.b_ship, inputs.b_count),
                    (inputs.b_ship_2, inputs.b_count_2),
                    (inputs.b_ship_3, inputs.b_count_3),
                ],
                [inputs.b_information, inputs.b_transports, inputs.b_platforms],
                inputs.b_rank_lead,
            ),
            stance: Stance {
                weapon: inputs.b_weapon,
                defence: inputs.b_defence,
                speed: inputs.b_speed,
                evasion: inputs.b_evasion,
            },
            withdraws_at: inputs.b_withdraws_at,
        };
        let dearer = a.worth().max(b.worth());
        let mut fleets = [a, b];
        for fleet in
            fleets.iter_mut().filter(|fleet| inputs.equal_value && !fleet.squadrons.is_empty())
        {
            let times = dearer / fleet.worth();
            fleet.squadrons.iter_mut().for_each(|squadron| {
                squadron.count = exact::round((times * f64::from(squadron.count)).min(1e9))
            });
        }
        Ok(Self { setting, fleets })
    }

    fn play(&self, seed: u64, trace: &mut impl Tracer) -> Outcome {
        let (Setting { inputs, rules }, mut fleets, mut shots) =
            (&self.setting, self.fleets.clone(), 0);
        let mut battle =
            Battle { rules, terrain: inputs.terrain, warfare: inputs.warfare, shots: &mut shots };
        let ending =
            battle.fight(&mut fleets, (seed, const { Stream::named("fleet battle") }), trace);
        let [a_is_beaten, b_is_beaten] = ending.is_beaten;
        let [a_losses, b_losses] =
            [0, 1].map(|side| self.fleets[side].worth() - fleets[side].worth());
        tell!(
            trace,
            "end",
            "{}",
            match ending.is_beaten {
                [false, true] => "A wins.",
                [true, false] => "B wins.",
                [true, true] => "Both sides are beaten.",
                [false, false] => "The battle is undecided.",
            }
        );
        Outcome {
            a_wins: b_is_beaten && !a_is_beaten,
            b_wins: a_is_beaten && !b_is_beaten,
            draw: a_is_beaten && b_is_beaten,
            unfinished: !a_is_beaten && !b_is_beaten,
            a_wins_decided: (a_is_beaten != b_is_beaten).then_some(b_is_beaten),
            a_losses,
            b_losses,
            rounds: ending.rounds,
            shots,
        }
    }
}
