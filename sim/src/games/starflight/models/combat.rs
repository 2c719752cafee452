use crate::games::starflight::aliens::{Alien, Role};
use crate::games::starflight::combat::{Battle, CombatRules, Encounter, Fleet, Verdict};
use crate::games::starflight::crew::{BERTHS, Crew, Race, Skill};
use crate::games::starflight::hyperspace::FuelPrice;
use crate::games::starflight::outfit::Shipyard;
use crate::games::starflight::ship::{Handling, Loadout, Ship, class_from_0, class_from_1};
use crate::games::starflight::{FULL, GAME, skill_level};
use crate::prelude::*;

parameters! {
    pub struct Inputs {
        /// The player's shields; 0 for none.
        shield_class: u32 = 2 => class_from_0();
        /// The player's armor; 0 for none.
        armor_class: u32 = 2 => class_from_0();
        /// The player's lasers; 0 for none.
        laser_class: u32 = 2 => class_from_0();
        /// The player's missiles; 0 for none.
        missile_class: u32 = 2 => class_from_0();
        /// The player's engines, which dodge missiles and carry the ship away.
        engine_class: u32 = 2 => class_from_1();
        /// A factor on the chance to get away, from mass and thrusters: see `outfit`.
        pace: f64 = 1.0 => range(0, 100, "times");
        /// A factor on dodging, from hull and turning jets: see `outfit`.
        agility: f64 = 1.0 => range(0, 100, "times");
        /// The race of the hostile fleet.
        alien: Alien = Alien::Thrynn => options();
        /// Ships in that fleet.
        alien_ships: u32 = 2 => range(1, 100, "ships").usual(1, 8);
        /// Their type. A race that has no such ship sends scouts.
        alien_type: Role = Role::Scout => options();
        /// Whether the shields are up before the first strike. If not, they go up in round 1.
        shields_up: bool = true => options();
        /// Whether the battle is in a nebula, where no shields work.
        in_nebula: bool = false => options();
        /// The player flees once armor and hull together are down to this: 100 at once, 0 never.
        flee_at: u32 = 40 => range(0, FULL, "percent").usual(0, FULL);
        /// The race of the player's crew of six.
        race: Race = Race::Human => options();
        /// The navigator's skill, which aims the weapons.
        navigator_skill: u32 = 150 => skill_level();
        /// The skill in navigation of the other five, the captain among them.
        crew_skill: u32 = 50 => skill_level();
    }
}

bundle! {
    pub struct Setting { inputs: Inputs, rules: CombatRules, shipyard: Shipyard, fuel: FuelPrice }
}

metrics! {
    pub struct Outcome {
        /// The aliens are destroyed, flee or surrender.
        won: bool => higher_is_better("").headline();
        /// The player's hull gives way, or the whole crew dies.
        destroyed: bool => lower_is_better("");
        /// The player gets away.
        escaped: bool => neutral("");
        /// The last round passes with nothing decided.
        unfinished: bool => neutral("");
        /// Length of the battle.
        rounds: u32 => neutral("rounds");
        /// What dry dock asks to mend the parts and the armor. Null if the ship is lost.
        repair_cost: Option<f64> => lower_is_better("credits");
        /// Members who die: all six if the ship is lost.
        casualties: u32 => lower_is_better("members");
        /// Fuel that a winner takes from the wrecks, at starport's price.
        salvage: f64 => higher_is_better("credits");
        /// Alien ships destroyed.
        kills: u32 => higher_is_better("ships");
        /// The aliens surrender.
        surrendered: bool => neutral("");
    }
}

pub struct Combat {
    setting: Setting,
    ship: Ship,
    crew: Crew,
    fleet: Fleet,
}

impl Model for Combat {
    const NAME: &str = "combat";
    const GAME: &str = GAME;
    const DOC: &str = "The player's ship meets a hostile alien fleet.";
    const BATCH_SEEDS: u64 = 256;

    type Setting = Setting;
    type Outcome = Outcome;

    fn prepare(setting: Setting) -> Result<Self, Conflict> {
        let inputs = &setting.inputs;
        let mut ship = Ship::new(Loadout {
            engines: inputs.engine_class,
            shields: inputs.shield_class,
            armor: inputs.armor_class,
            missiles: inputs.missile_class,
            lasers: inputs.laser_class,
        });
        ship.shields_up = inputs.shields_up;
        let crew = Crew::of_one_race(
            inputs.race,
            Skill::Navigation,
            inputs.navigator_skill,
            inputs.crew_skill,
        );
        let mut fleet = Fleet::new(inputs.alien, inputs.in_nebula);
        fleet.add(&setting.rules, inputs.alien_type, inputs.alien_ships);
        Ok(Self { setting, ship, crew, fleet })
    }

    fn play(&self, seed: u64, trace: &mut impl Tracer) -> Outcome {
        let Setting { inputs, rules, shipyard, fuel } = &self.setting;
        let mut dice = Dice::new(seed, const { Stream::named("combat") });
        let (mut ship, mut crew) = (self.ship, self.crew);
        let encounter = Encounter {
            ship: &mut ship,
            crew: &mut crew,
            handling: Handling { pace: inputs.pace, agility: inputs.agility },
            fleet: self.fleet.clone(),
            has_initiative: false,
            flee_at: inputs.flee_at,
        };
        let report = Battle::fight(rules, encounter, &mut dice, trace);
        let destroyed = report.verdict == Verdict::Lost;
        Outcome {
            won: report.verdict.is_won(),
            destroyed,
            escaped: report.verdict == Verdict::Escaped,
            unfinished: report.verdict == Verdict::Unfinished,
            rounds: report.rounds,
            repair_cost: (!destroyed).then(|| shipyard.repair_bill(&ship)),
            casualties: BERTHS as u32 - if destroyed { 0 } else { crew.living() },
            salvage: report.salvage * fuel.price,
            kills: report.kills,
            surrendered: report.verdict == Verdict::AliensSurrendered,
        }
    }
}
