//! One encounter, from the first hail to the parting.

use super::super::aliens::{Alien, Role};
use super::super::cargo::{Artifact, Cargo};
use super::super::combat::{Fleet, Stance};
use super::super::experience::Deed;
use super::super::party::Party;
use super::super::ship::System;
use super::{Attitude, DiplomacyRules, MOST_AGITATED, Posture, PostureReading, Relation, TOPICS};
use crate::prelude::*;

choice! {
    /// How the player meets a yes or no question.
    pub enum Reply { Please = "please", Defy = "defy", Ignore = "ignore" }
}

/// How the player behaves.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Manner {
    pub posture: Posture,
    pub reply: Reply,
    /// Share of the player's phrases that are questions.
    pub curiosity: f64,
    pub weapons_armed: bool,
    pub talks: bool,
    /// Whether the player hands over cargo that is demanded or desired.
    pub gives: bool,
    pub opens_fire: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Parting {
    #[default]
    Peace,
    Attack,
    Flight,
    Surrender,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Talk {
    pub parting: Parting,
    /// None if the aliens end too agitated to talk.
    pub attitude: Option<Attitude>,
    pub index: f64,
    pub took_place: bool,
    pub phrases: u32,
    /// Answers that the player had not heard before, each weighted by the share understood.
    pub news: f64,
    pub locked_out: u32,
    pub cargo_given: f64,
    /// The cargo that friends bought, and what they paid.
    pub sale: Option<(Cargo, f64)>,
}

struct Conversation<'a> {
    rules: &'a DiplomacyRules,
    party: &'a mut Party,
    alien: Alien,
    manner: Manner,
    relation: Relation,
    is_outmatched: bool,
    /// Whether it was fired on or defied, which lifts the barrier of a race that keeps the peace.
    is_provoked: bool,
    /// After a surrender the aliens are obsequious, whatever is said.
    has_surrendered: bool,
    phrases_in_posture: u32,
    talk: Talk,
}

/// Plays out the talk, or the silence, and leaves the race its memory of it. A battle is not fought here.
pub fn converse(
    rules: &DiplomacyRules,
    party: &mut Party,
    fleet: &Fleet,
    manner: Manner,
    dice: &mut Dice,
    trace: &mut impl Tracer,
) -> Talk {
    let (alien, personalities) = (fleet.race, &rules.personalities);
    let relation =
        party.relations[alien.index()].unwrap_or(Relation::at(personalities.first_index[alien]));
    let strength = rules.combat.player_strength(&party.ship, fleet.in_nebula);
    let alarm = f64::from(party.ship.shields_up) * personalities.shield_reaction[alien]
        + f64::from(manner.weapons_armed) * personalities.weapon_reaction[alien]
        + f64::from(manner.opens_fire) * rules.etiquette.fired_on;
    let mut talk = Conversation {
        rules,
        party,
        alien,
        manner,
        relation,
        is_outmatched: fleet.is_outmatched(&rules.combat, strength),
        is_provoked: manner.opens_fire,
        has_surrendered: false,
        phrases_in_posture: 0,
        talk: Talk { index: relation.reputation, ..Talk::default() },
    };
    let holds_grudge = dice.chance(rules.etiquette.grudge_chance);
    let mut dice = dice.roll().follow_up();
    let are_scouts = fleet.ships.iter().all(|foe| foe.role == Role::Scout);
    talk.shift(alarm);
    tell!(trace, "mood", "The {alien} start out {}.", talk.mood());
    if !manner.opens_fire
        && talk.attitude().is_some()
        && talk.connect(&mut dice, trace)
        && talk.inspect(trace)
    {
        talk.exchange(are_scouts, &mut dice, trace);
        talk.hear_offer(trace);
    }
    let is_angry =
        talk.attitude().is_none_or(|attitude| attitude == Attitude::Hostile && holds_grudge);
    talk.talk.parting = match fleet.stance(&rules.combat, strength, 0) {
        _ if !is_angry && !manner.opens_fire => Parting::Peace,
        Stance::Fight => Parting::Attack,
        Stance::Flee => Parting::Flight,
        Stance::Surrender => Parting::Surrender,
    };
    if talk.talk.parting == Parting::Surrender
        && manner.talks
        && talk.party.ship[System::Comms].works()
    {
        tell!(trace, "mood", "The {alien} surrender, and will tell what they know.");
        talk.has_surrendered = true;
        talk.exchange(are_scouts, &mut dice, trace);
    }
    talk.part(trace)
}

impl Conversation<'_> {
    fn attitude(&self) -> Option<Attitude> {
        let (personalities, index) = (&self.rules.personalities, self.talk.index);
        let is_held_back = personalities.keeps_peace[self.alien] && !self.is_provoked;
        match index {
            _ if self.has_surrendered => Some(Attitude::Obsequious),
            _ if exact::at_most(personalities.agitated_from[self.alien], index)
                && !is_held_back =>
            {
                None
            }
            _ if exact::at_most(personalities.hostile_from[self.alien], index) => {
                Some(if self.is_outmatched { Attitude::Obsequious } else { Attitude::Hostile })
            }
            _ if exact::at_most(personalities.friendly_below[self.alien], index) => {
                Some(Attitude::Diplomatic)
            }
            _ => Some(Attitude::Friendly),
        }
    }

    fn mood(&self) -> String {
        let attitude = self
            .attitude()
            .map_or("too agitated to talk".to_owned(), |attitude| attitude.to_string());
        format!("{attitude}, at index {:.0}", self.talk.index)
    }

    /// Moves the index, within the floors that the player's guard and a missing gift set.
    fn shift(&mut self, by: f64) {
        if self.has_surrendered {
            return;
        }
        let (personalities, alien) = (&self.rules.personalities, self.alien);
        let (shields_up, armed) = (self.party.ship.shields_up, self.manner.weapons_armed);
        let floors = [
            (shields_up || armed, personalities.guarded_floor[alien]),
            (!(shields_up && armed), personalities.unguarded_floor[alien]),
            (
                personalities.needs_gift[alien] && !self.relation.has_had_gift,
                personalities.friendly_below[alien],
            ),
        ];
        let floor = floors
            .iter()
            .filter(|(holds, _)| *holds)
            .fold(0.0, |floor: f64, &(_, level)| floor.max(level));
        self.talk.index = (self.talk.index + by).max(floor).min(MOST_AGITATED);
    }

    /// One phrase of the player's, worth `weight` statements.
    fn speak(&mut self, weight: f64) {
        self.phrases_in_posture += 1;
        let effect =
            weight * self.rules.personalities.posture_effect[self.alien][self.manner.posture];
        let fading = match self.rules.etiquette.posture_reading {
            PostureReading::Diminishing => f64::from(self.phrases_in_posture),
            PostureReading::Flat => 1.0,
        };
        let before = self.talk.index;
        self.shift(effect / fading);
        // With the probe, a player who means to please sees it go wrong, and tries the other way.
        if self.talk.index > before
            && self.party.has(Artifact::PsychicProbe)
            && self.manner.posture != Posture::Hostile
        {
            self.manner.posture = if self.manner.posture == Posture::Friendly {
                Posture::Obsequious
            } else {
                Posture::Friendly
            };
            self.phrases_in_posture = 0;
        }
    }

    /// Returns whether a hail is answered.
    fn connect(&mut self, dice: &mut Dice, trace: &mut impl Tracer) -> bool {
        let etiquette = &self.rules.etiquette;
        let talkativeness = self.rules.personalities.talkativeness[self.alien];
        let failure = &self.rules.combat.damage.failure;
        let can_talk =
            self.manner.talks && failure.operate(&mut self.party.ship, System::Comms, dice, trace);
        for _ in 0..dice.whole(etiquette.hails) {
            let (they_hail, they_would_answer) =
                (dice.chance(talkativeness), dice.chance(talkativeness));
            if !can_talk {
                self.shift(f64::from(they_hail) * etiquette.ignored);
                continue;
            }
            let is_flat = etiquette.posture_reading == PostureReading::Flat;
            self.speak(if is_flat { etiquette.hail_factor } else { 1.0 });
            if self.attitude().is_none() {
                return false;
            }
            if they_hail || they_would_answer {
                tell!(
                    trace,
                    "phrase",
                    "{} They are {}.",
                    if they_hail {
                        "The player answers their hail."
                    } else {
                        "They answer the player's hail."
                    },
                    self.mood()
                );
                self.talk.took_place = true;
                return true;
            }
        }
        tell!(trace, "phrase", "No hail is answered.");
        false
    }

    /// The aliens see the crew and the cargo. Returns whether they go on talking.
    fn inspect(&mut self, trace: &mut impl Tracer) -> bool {
        let (personalities, alien) = (&self.rules.personalities, self.alien);
        if let Some(race) = personalities.forbidden_crew[alien]
            .race()
            .filter(|&race| self.party.crew.has_race(race))
        {
            tell!(trace, "demand", "They see a {race} on board, and break off.");
            self.shift((personalities.hostile_from[alien] - self.talk.index).max(0.0));
            return false;
        }
        let would_help = self.talk.index > 0.0 && self.attitude() != Some(Attitude::Friendly);
        let hold = &mut self.party.hold;
        let gift = self.rules.etiquette.gift;
        if let Some(cargo) = personalities.forbidden_cargo[alien]
            .cargo()
            .filter(|&cargo| hold.lot(cargo).volume > 0.0)
        {
            tell!(
                trace,
                "demand",
                "They demand the {cargo}, and the player {}.",
                if self.manner.gives { "yields" } else { "refuses" }
            );
            if !self.manner.gives {
                self.is_provoked = true;
                self.shift((personalities.agitated_from[alien] - self.talk.index).max(0.0));
                return false;
            }
            self.talk.cargo_given += hold.unload_all(cargo).value;
        } else if let Some(cargo) = personalities.desired_cargo[alien]
            .cargo()
            .filter(|&cargo| self.manner.gives && would_help && hold.lot(cargo).volume >= gift)
        {
            self.talk.cargo_given += hold.unload(cargo, gift).value;
            self.relation.has_had_gift = true;
            // To the middle of the friendly range.
            self.shift((personalities.friendly_below[alien] / 2.0 - self.talk.index).min(0.0));
            tell!(trace, "demand", "A gift of {cargo} leaves them {}.", self.mood());
        }
        true
    }

    fn exchange(&mut self, are_scouts: bool, dice: &mut Dice, trace: &mut impl Tracer) {
        let etiquette = &self.rules.etiquette;
        let Some(first_attitude) = self.attitude() else { return };
        let last_phrase = self.talk.phrases + dice.whole(etiquette.phrases[first_attitude]);
        let locked =
            (if are_scouts { etiquette.scout_locks } else { etiquette.other_locks }) as usize;
        let mut locks = [(); TOPICS].map(|()| dice.uniform(etiquette.lock_depth));
        locks[locked..].fill(1.0);
        (0..TOPICS).for_each(|topic| locks.swap(topic, topic + dice.index(TOPICS - topic)));
        let understood = self.rules.translation(self.party, self.alien);
        let mut topic = dice.index(TOPICS);
        self.talk.took_place = true;
        self.party.deeds.add(Deed::Talk, 1);
        while self.talk.phrases < last_phrase {
            let mut dice = dice.roll().follow_up();
            let asks = dice.chance(self.manner.curiosity);
            self.speak(if asks { etiquette.question_factor } else { 1.0 });
            let Some(attitude) = self.attitude() else { return };
            if asks {
                topic = (topic + 1) % TOPICS;
                self.answer(topic, etiquette.answers[attitude], locks[topic], understood, trace);
            } else if !dice.chance(etiquette.talk_chance) {
                continue;
            } else if dice.chance(etiquette.question_chance) {
                self.question(understood, &mut dice, trace);
            } else {
                tell!(trace, "phrase", "The two trade statements. They are {}.", self.mood());
            }
            self.talk.phrases += 1;
            if self.attitude().is_none() {
                return;
            }
        }
    }

    fn answer(
        &mut self,
        topic: usize,
        answers: u32,
        lock: f64,
        understood: f64,
        trace: &mut impl Tracer,
    ) {
        let next = self.relation.next_answer[topic] % answers;
        if exact::at_most(lock * f64::from(answers), next.into()) {
            tell!(trace, "phrase", "Asked about topic {}, they do not know.", topic + 1);
            self.talk.locked_out += 1;
            return;
        }
        let is_new = next >= self.relation.heard[topic];
        self.relation.next_answer[topic] = next + 1;
        self.relation.heard[topic] = self.relation.heard[topic].max(next + 1);
        self.talk.news += f64::from(is_new) * understood;
        tell!(
            trace,
            "phrase",
            "Asked about topic {}, they tell {}. They are {}.",
            topic + 1,
            if is_new { "something new" } else { "an old story" },
            self.mood()
        );
    }

    /// Yes is as often welcome as no, so a question that was not understood is a guess.
    fn question(&mut self, understood: f64, dice: &mut Dice, trace: &mut impl Tracer) {
        let etiquette = &self.rules.etiquette;
        let (is_understood, is_lucky) = (dice.chance(understood), dice.index(2) == 0);
        let pleases = match self.manner.reply {
            Reply::Please | Reply::Defy if is_understood => self.manner.reply == Reply::Please,
            _ => is_lucky,
        };
        let size = dice.roll().unit();
        let effect = if pleases {
            -etiquette.welcome_answer.at(size)
        } else {
            etiquette.unwelcome_answer.at(size)
        };
        self.shift(effect + f64::from(self.manner.reply == Reply::Ignore) * etiquette.ignored);
        tell!(
            trace,
            "phrase",
            "They ask a question, and {} the answer. They are {}.",
            if pleases { "like" } else { "dislike" },
            self.mood()
        );
    }

    fn hear_offer(&mut self, trace: &mut impl Tracer) {
        let premium = self.rules.etiquette.offer_premium;
        let is_welcome =
            self.attitude() == Some(Attitude::Friendly) && self.manner.gives && premium > 1.0;
        let desired = self.rules.personalities.desired_cargo[self.alien].cargo();
        if let Some(cargo) =
            desired.filter(|&cargo| is_welcome && self.party.hold.lot(cargo).volume > 0.0)
        {
            tell!(trace, "demand", "They buy the {cargo} at {premium} times the value.");
            self.talk.sale = Some((cargo, premium * self.party.hold.unload_all(cargo).value));
        }
    }

    fn part(mut self, trace: &mut impl Tracer) -> Talk {
        self.talk.attitude = self.attitude();
        self.relation.reputation +=
            self.rules.etiquette.memory * (self.talk.index - self.relation.reputation);
        self.party.relations[self.alien.index()] = Some(self.relation);
        let deed = match self.talk.parting {
            Parting::Peace => "leave in peace",
            Parting::Attack => "attack",
            Parting::Flight => "turn to flee",
            Parting::Surrender => "give themselves up",
        };
        tell!(
            trace,
            "parting",
            "The {} end {}, and {deed}. The race now stands at {:.0}.",
            self.alien,
            self.mood(),
            self.relation.reputation
        );
        self.talk
    }
}
