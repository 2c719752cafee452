//! Talking to aliens: the emotional index, what moves it, and what it makes them do.

mod conversation;

pub use conversation::{Manner, Parting, Reply, Talk, converse};

use super::aliens::Alien;
use super::cargo::{Artifact, Cargo};
use super::combat::CombatRules;
use super::crew::{Race, Skill};
use super::party::Party;
use super::{STARFLIGHT_1, STARFLIGHT_3};
use crate::parameter::Spec;
use crate::prelude::*;

choice! {
    /// How the player speaks.
    pub enum Posture { Friendly = "friendly", Obsequious = "obsequious", Hostile = "hostile" }
}

choice! {
    /// How an alien speaks. One that is too agitated to speak has none.
    pub enum Attitude { Friendly = "friendly", Diplomatic = "diplomatic", Obsequious = "obsequious", Hostile = "hostile" }
}

choice! {
    pub enum PostureReading { Diminishing = "diminishing", Flat = "flat" }
}

choice! {
    pub enum Coveted { None = "none", Minerals = "minerals", Lifeforms = "lifeforms", Goods = "goods", Curios = "curios" }
}

choice! {
    pub enum Hated { None = "none", Human = "human", Velox = "velox", Thrynn = "thrynn", Elowan = "elowan", Android = "android" }
}

impl Coveted {
    pub fn cargo(self) -> Option<Cargo> {
        self.index().checked_sub(1).map(|index| Cargo::ALL[index])
    }
}

impl Hated {
    pub fn race(self) -> Option<Race> {
        self.index().checked_sub(1).map(|index| Race::ALL[index])
    }
}

/// The index runs from 0, calm, to this.
pub const MOST_AGITATED: f64 = 100.0;
/// Themselves, other races, history, trade and general news.
pub const TOPICS: usize = 5;

pub fn index_level() -> Spec {
    range(0, MOST_AGITATED, "index").usual(0, MOST_AGITATED)
}

fn index_shift() -> Spec {
    range(-MOST_AGITATED, MOST_AGITATED, "index").usual(-30, 30)
}

const FOR_THE_UHLEK: crate::parameter::Basis = assumed("the Uhlek attack on sight");

parameters! {
    /// Each row runs: Spemin, Mechan, Elowan, Thrynn, Veloxi, Gazurtoid, Uhlek.
    pub struct Personalities in "alien" {
        /// The race's emotional index before it has met the player.
        first_index: Per<Alien, f64> = &[10.0, 48.0, 44.0, 44.0, 44.0, 26.0, 100.0] => index_level()
            .source(STARFLIGHT_1).except(&["uhlek"], FOR_THE_UHLEK);
        /// Below this it is friendly.
        friendly_below: Per<Alien, f64> = &[0.0, 10.0, 25.0, 30.0, 20.0, 0.0, 0.0] => index_level()
            .source(STARFLIGHT_1).except(&["uhlek"], FOR_THE_UHLEK);
        /// From this on it is hostile, or obsequious if outmatched.
        hostile_from: Per<Alien, f64> = &[20.0, 75.0, 60.0, 60.0, 60.0, 0.0, 0.0] => index_level()
            .source(STARFLIGHT_1).except(&["uhlek"], FOR_THE_UHLEK);
        /// From this on it fights or flees, and does not talk.
        agitated_from: Per<Alien, f64> = &[80.0, 99.0, 60.0, 80.0, 80.0, 40.0, 50.0] => index_level()
            .source(STARFLIGHT_1).except(&["uhlek"], FOR_THE_UHLEK);
        /// What a statement in each posture adds to the index.
        posture_effect: Per<Alien, Per<Posture, f64>> = &[
            // friendly, obsequious, hostile
            &[0.0, -8.0, 30.0], &[0.0, 0.0, 0.0], &[-10.0, 0.0, 20.0], &[-8.0, 5.0, 20.0],
            &[0.0, -8.0, 20.0], &[0.0, -20.0, 30.0], &[0.0, 0.0, 0.0],
        ] => index_shift().source(STARFLIGHT_1).except(&["uhlek"], FOR_THE_UHLEK);
        /// Chance that it hails, and that it answers a hail.
        talkativeness: Per<Alien, f64> = &[0.5, 0.5, 0.5, 0.3, 0.5, 0.35, 0.15] => chance()
            .source(assumed("within the range of Starflight III's races")).except(&["thrynn"], STARFLIGHT_3);
        /// What raised shields add to the index.
        shield_reaction: Per<Alien, f64> = &[5.0; 7] => index_shift().source(STARFLIGHT_1);
        /// What armed weapons add to the index.
        weapon_reaction: Per<Alien, f64> = &[10.0; 7] => index_shift().source(STARFLIGHT_1);
        /// While shields are up or weapons armed, the index is pulled back up to this.
        guarded_floor: Per<Alien, f64> = &[0.0, 0.0, 25.0, 0.0, 0.0, 0.0, 0.0] => index_level()
            .source(assumed("the Elowan befriend nobody who comes in arms"));
        /// While they are not both so, the index is pulled back up to this.
        unguarded_floor: Per<Alien, f64> = &[0.0; 7] => index_level()
            .source(assumed("none of these races despises the unarmed"));
        /// Whether the race stays short of friendly until it has had its desired cargo.
        needs_gift: Per<Alien, bool> = &[false, false, false, false, true, false, false] => options()
            .source(assumed("the Veloxi expect tribute"));
        /// Whether the race stays short of fight or flight until it is fired on or defied.
        keeps_peace: Per<Alien, bool> = &[false, true, false, false, false, false, false] => options()
            .source(assumed("the Mechans follow their orders"));
        /// The race breaks off at once if the crew has a member of this one.
        forbidden_crew: Per<Alien, Hated> = &[Hated::None, Hated::None, Hated::Thrynn, Hated::Elowan, Hated::None, Hated::None, Hated::None]
            => options().source(assumed("no other feuds are known")).except(&["elowan", "thrynn"], STARFLIGHT_3);
        /// Cargo that the player must hand over, or fight.
        forbidden_cargo: Per<Alien, Coveted> = &[Coveted::None, Coveted::None, Coveted::Lifeforms, Coveted::None, Coveted::None, Coveted::Curios, Coveted::None]
            => options().source(assumed("the Elowan free creatures, and the Gazurtoid abhor relics"));
        /// Cargo of which a gift makes the race friendly.
        desired_cargo: Per<Alien, Coveted> = &[Coveted::None, Coveted::None, Coveted::None, Coveted::Curios, Coveted::Minerals, Coveted::None, Coveted::None]
            => options().source(assumed("the Thrynn collect, and the Veloxi expect tribute"));
    }

    pub struct Etiquette in "diplomacy" {
        /// Whether a posture's effect is the same for each phrase, or is divided by the phrases so far in it.
        posture_reading: PostureReading = PostureReading::Diminishing => options().source(design());
        /// Under the flat reading, a hail counts as this many statements.
        hail_factor: f64 = 5.0 => range(0, 100, "times").source(design());
        /// A question counts as this many statements.
        question_factor: f64 = 0.5 => range(0, 100, "times").source(design());
        /// What firing on the aliens adds to the index.
        fired_on: f64 = 100.0 => index_level().source(STARFLIGHT_1);
        /// Hails that aliens send before they give up; also the rounds in which either side may answer.
        hails: Span<u32> = (1, 3) => range(1, 100, "hails").source(design());
        /// Phrases after which an alien tires, by its attitude at the start.
        phrases: Per<Attitude, Span<u32>> = &[(5, 15), (3, 8), (10, 20), (2, 5)] => range(1, 100, "phrases").source(design());
        /// Chance that an alien who was asked nothing speaks, rather than lets the talk lag.
        talk_chance: f64 = 0.7 => range(0.01, 1, "chance").source(design());
        /// Chance that such a phrase is a yes or no question.
        question_chance: f64 = 0.4 => chance().source(assumed("two or three in a talk"));
        /// What the welcome answer takes off the index.
        welcome_answer: Span<f64> = (2.0, 6.0) => index_level().source(assumed("it is easier to annoy than to please"));
        /// What the other answer adds.
        unwelcome_answer: Span<f64> = (4.0, 12.0) => index_level().source(assumed("it is easier to annoy than to please"));
        /// What each ignored hail or question adds.
        ignored: f64 = 3.0 => index_level().source(assumed("a small offence"));
        /// Size of a gift.
        gift: f64 = 5.0 => range(0.01, 1e6, "m³").source(assumed("a token"));
        /// Friends make a special offer: they buy all their desired cargo at this multiple of its value.
        offer_premium: f64 = 1.5 => range(0, 100, "times").source(assumed("as a trade centre pays for its desired good"));
        /// Answers on each topic that a race gives in each attitude.
        answers: Per<Attitude, u32> = &[8, 4, 6, 2] => range(1, 60, "answers").source(assumed("friends tell most"));
        /// Topics with an ignorance lock, in a fleet of scouts.
        scout_locks: u32 = 3 => range(0, TOPICS as u32, "topics").source(design());
        /// The same in any other fleet.
        other_locks: u32 = 1 => range(0, TOPICS as u32, "topics").source(design());
        /// How far down a topic's answers its lock lies.
        lock_depth: Span<f64> = (0.5, 1.0) => share().source(design());
        /// Effective skill at which every word is understood.
        fluent_skill: f64 = 250.0 => range(1, 10_000, "skill").source(design());
        /// Added to the skill of an officer of the aliens' own race.
        native_officer: f64 = 50.0 => range(0, 10_000, "skill").source(design());
        /// Added instead if another member is of that race.
        native_member: f64 = 25.0 => range(0, 10_000, "skill").source(design());
        /// Chance that aliens who part hostile attack, rather than leave.
        grudge_chance: f64 = 0.3 => chance().source(assumed("the documents say only that they flee or attack"));
        /// Share of an encounter's shift in the index that the whole race remembers.
        memory: f64 = 0.5 => share().source(design());
    }
}

bundle! {
    pub struct DiplomacyRules { etiquette: Etiquette, personalities: Personalities, combat: CombatRules }
}

/// What one race and the player know of each other.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Relation {
    /// The race's stored emotional index.
    pub reputation: f64,
    pub has_had_gift: bool,
    /// For each topic, the next answer, and how many different ones the player has heard.
    next_answer: [u32; TOPICS],
    heard: [u32; TOPICS],
}

impl Relation {
    pub fn at(reputation: f64) -> Self {
        Self { reputation, ..Self::default() }
    }
}

impl DiplomacyRules {
    /// The share of an alien's words that the crew understands.
    pub fn translation(&self, party: &Party, alien: Alien) -> f64 {
        let (etiquette, crew) = (&self.etiquette, &party.crew);
        let kin = match alien {
            Alien::Spemin if party.has(Artifact::WhiningOrb) => return 1.0,
            Alien::Elowan => Some(Race::Elowan),
            Alien::Thrynn => Some(Race::Thrynn),
            Alien::Veloxi => Some(Race::Velox),
            _ => None,
        };
        let officer = crew.officer(Skill::Communications).map(|berth| crew.members[berth].race);
        let bonus = match kin {
            Some(_) if kin == officer => etiquette.native_officer,
            Some(race) if crew.has_race(race) => etiquette.native_member,
            _ => 0.0,
        };
        ((party.skill(&self.combat.damage.crew, Skill::Communications) + bonus)
            / etiquette.fluent_skill)
            .min(1.0)
    }

    /// Whether a race that the player has met would start out hostile, or worse.
    pub fn is_on_hostile_terms(&self, party: &Party, alien: Alien) -> bool {
        let least =
            self.personalities.hostile_from[alien].min(self.personalities.agitated_from[alien]);
        party.relations[alien.index()].is_some_and(|relation| relation.reputation >= least)
    }
}
