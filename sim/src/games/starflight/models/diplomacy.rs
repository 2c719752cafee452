use crate::games::starflight::GAME;
use crate::games::starflight::aliens::{Alien, Role};
use crate::games::starflight::cargo::{Artifact, Lot};
use crate::games::starflight::combat::Fleet;
use crate::games::starflight::crew::{Crew, Race, Skill};
use crate::games::starflight::diplomacy::{
    Attitude, Coveted, DiplomacyRules, Manner, Parting, Posture, Relation, Reply, Talk, converse,
    index_level,
};
use crate::games::starflight::party::Party;
use crate::games::starflight::ship::{Loadout, Ship, class_from_0};
use crate::games::starflight::skill_level;
use crate::prelude::*;

parameters! {
    pub struct Inputs {
        /// The race that the player meets.
        alien: Alien = Alien::Thrynn => options();
        /// Ships in each fleet.
        alien_ships: u32 = 1 => range(1, 100, "ships").usual(1, 4);
        /// Their type.
        alien_type: Role = Role::Scout => options();
        /// Meetings in a row. The race remembers each.
        encounters: u32 = 1 => range(1, 1000, "encounters").usual(1, 6);
        /// The race's index before the first. If random, it is that of a race that never met the player.
        reputation: Option<f64> = None => index_level();
        /// How the player speaks.
        posture: Posture = Posture::Friendly => options();
        /// How the player meets a yes or no question.
        reply: Reply = Reply::Please => options();
        /// Share of the player's phrases that are questions.
        curiosity: f64 = 0.5 => share().usual(0, 1);
        /// What the player does at the sight of them.
        approach: Approach = Approach::Hail => options();
        /// The class of the player's shields, armor and lasers.
        ship_class: u32 = 1 => class_from_0();
        /// Whether the shields are up.
        shields_up: bool = false => options();
        /// Whether the weapons are armed.
        weapons_armed: bool = false => options();
        /// What the hold is full of.
        cargo: Coveted = Coveted::None => options();
        /// Whether the player hands over cargo that is demanded or desired.
        gives: bool = true => options();
        /// The communications officer's skill.
        comms_skill: u32 = 150 => skill_level();
        /// That officer's race.
        officer_race: Race = Race::Human => options();
        /// The race of the other five.
        race: Race = Race::Human => options();
        /// Whether the whining orb is on board.
        whining_orb: bool = false => options();
        /// Whether the psychic probe is.
        psychic_probe: bool = false => options();
    }
}

choice! {
    pub enum Approach { Hail = "hail", Silence = "silence", Fire = "fire" }
}

bundle! {
    pub struct Setting { inputs: Inputs, rules: DiplomacyRules }
}

metrics! {
    pub struct Outcome {
        /// The race's stored index afterward, from 0, calm, to 100.
        final_reputation: f64 => lower_is_better("index").headline();
        /// The index at the end of the last meeting.
        final_index: f64 => lower_is_better("index");
        /// The last meeting ends friendly.
        friendly: bool => higher_is_better("");
        /// Meetings with a talk.
        talks: u32 => higher_is_better("encounters");
        /// Meetings that end in an attack.
        attacks: u32 => lower_is_better("encounters");
        /// Meetings that end in a surrender.
        surrenders: u32 => neutral("encounters");
        /// Phrases that the aliens speak.
        phrases: u32 => neutral("phrases");
        /// New answers, each weighted by the share of it that is understood.
        answers: f64 => higher_is_better("answers");
        /// Questions that meet an ignorance lock.
        locked_answers: u32 => lower_is_better("answers");
        /// Share of the aliens' words that the crew understands.
        translation: f64 => higher_is_better("share");
        /// Share of the cargo that is handed over.
        cargo_given: f64 => lower_is_better("share");
/// What friends pay for cargo, over the value of all of it.
payment: f64 => higher_is_better("times");
    }
}

pub struct Diplomacy {
    setting: Setting,
    party: Party,
    fleet: Fleet,
}

impl Model for Diplomacy {
    const NAME: &str = "diplomacy";
    const GAME: &str = GAME;
    const DOC: &str = "The player meets one alien race, once or again and again, and talks.";
    const BATCH_SEEDS: u64 = 256;

    type Setting = Setting;
    type Outcome = Outcome;

    fn prepare(setting: Setting) -> Result<Self, Conflict> {
        const HOLD: f64 = 100.0;
        let (inputs, class) = (&setting.inputs, setting.inputs.ship_class);
        let mut ship = Ship::new(Loadout {
            engines: 1,
            shields: class,
            armor: class,
            missiles: 0,
            lasers: class,
        });
        ship.shields_up = inputs.shields_up;
        let mut party = Party::new(
            ship,
            Crew::of_one_race(inputs.race, Skill::Communications, inputs.comms_skill, 0),
        );
        party.crew.members[Skill::Communications.index() + 1].race = inputs.officer_race;
        party.artifacts[Artifact::WhiningOrb.index()] = inputs.whining_orb;
        party.artifacts[Artifact::PsychicProbe.index()] = inputs.psychic_probe;
        party.relations[inputs.alien.index()] = inputs.reputation.map(Relation::at);
        if let Some(cargo) = inputs.cargo.cargo() {
            party.hold.load(cargo, Lot { volume: HOLD, value: 1.0 }, HOLD);
        }
        let mut fleet = Fleet::new(inputs.alien, false);
        fleet.add(&setting.rules.combat, inputs.alien_type, inputs.alien_ships);
        Ok(Self { setting, party, fleet })
    }

    fn play(&self, seed: u64, trace: &mut impl Tracer) -> Outcome {
        let Setting { inputs, rules } = &self.setting;
        let Inputs { posture, reply, curiosity, weapons_armed, gives, approach, .. } = *inputs;
        let manner = Manner {
            posture,
            reply,
            curiosity,
            weapons_armed,
            gives,
            talks: approach != Approach::Silence,
            opens_fire: approach == Approach::Fire,
        };
        let (mut party, mut outcome, mut talk) =
            (self.party.clone(), Outcome::default(), Talk::default());
        let mut dice = Dice::new(seed, const { Stream::named("diplomacy") });
        for number in 1..=inputs.encounters {
            trace.date("Meeting", number);
            talk = converse(rules, &mut party, &self.fleet, manner, &mut dice, trace);
            outcome.talks += u32::from(talk.took_place);
            outcome.attacks += u32::from(talk.parting == Parting::Attack);
            outcome.surrenders += u32::from(talk.parting == Parting::Surrender);
            outcome.phrases += talk.phrases;
            outcome.answers += talk.news;
            outcome.locked_answers += talk.locked_out;
            outcome.cargo_given += talk.cargo_given;
            outcome.payment += talk.sale.map_or(0.0, |(_, payment)| payment);
        }
        Outcome {
            final_reputation: party.relations[inputs.alien.index()].unwrap_or_default().reputation,
            final_index: talk.index,
            friendly: talk.attitude == Some(Attitude::Friendly),
            translation: rules.translation(&party, inputs.alien),
            ..outcome
        }
    }
}
