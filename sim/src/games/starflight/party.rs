//! The player's ship and all that travels with it.

use super::HOURS_PER_DAY;
use super::aliens::Alien;
use super::cargo::{Artifact, Hold};
use super::crew::{Crew, CrewRules, Member, Skill};
use super::diplomacy::Relation;
use super::experience::{Deed, Deeds};
use super::healing::{Medicine, SickBay, Ward, heal};
use super::hyperspace::Position;
use super::minerals::MineralPrices;
use super::repair::{Engineer, RepairRules};
use super::ship::{Ship, System};
use crate::prelude::*;

bundle! {
    /// The constants for life on board: posts, wounds and healing.
    pub struct OnBoardRules { crew: CrewRules, medicine: Medicine, sick_bay: SickBay }
}

bundle! {
    pub struct FieldRepairRules { repair: RepairRules, minerals: MineralPrices }
}

#[derive(Clone, Debug)]
pub struct Party {
    pub ship: Ship,
    pub crew: Crew,
    pub hold: Hold,
    pub artifacts: [bool; Artifact::ALL.len()],
    pub has_vehicle: bool,
    pub position: Position,
    /// Since the game began.
    pub hours: f64,
    /// When play stops, wherever the ship is.
    pub last_hour: f64,
    /// None for a race that was never met.
    pub relations: [Option<Relation>; Alien::ALL.len()],
    pub deeds: Deeds,
}

impl Party {
    pub fn new(ship: Ship, crew: Crew) -> Self {
        Self {
            ship,
            crew,
            hold: Hold::default(),
            artifacts: [false; _],
            has_vehicle: true,
            position: Position::default(),
            hours: 0.0,
            last_hour: f64::INFINITY,
            relations: [None; _],
            deeds: Deeds::default(),
        }
    }

    pub fn has(&self, artifact: Artifact) -> bool {
        self.artifacts[artifact.index()]
    }

    #[inline]
    pub fn is_lost(&self) -> bool {
        self.ship.is_destroyed() || !self.crew.members.iter().any(Member::is_alive)
    }

    /// Whether it is neither lost nor out of time.
    #[inline]
    pub fn plays_on(&self) -> bool {
        self.hours < self.last_hour && !self.is_lost()
    }

    pub fn days(&self) -> f64 {
        self.hours.min(self.last_hour) / HOURS_PER_DAY
    }

    /// 0 while nobody can hold the post.
    pub fn skill(&self, rules: &CrewRules, skill: Skill) -> f64 {
        self.crew.skill(&rules.command, skill).unwrap_or(0.0)
    }

    /// Lets time pass, with the crew healing in `ward`.
    #[inline(always)]
    pub fn pass(&mut self, rules: &CrewRules, ward: Ward, hours: f64, trace: &mut impl Tracer) {
        let before = self.hours;
        self.skip(hours, trace);
        self.heal_since(rules, ward, before, trace);
    }

    /// Heals the crew for each hour that has struck since `then`.
    #[inline(always)]
    pub fn heal_since(
        &mut self,
        rules: &CrewRules,
        ward: Ward,
        then: f64,
        trace: &mut impl Tracer,
    ) {
        let full_hours = exact::floor(self.hours) - exact::floor(then);
        let treated_hours = heal(rules, ward, &mut self.crew, full_hours, trace);
        self.deeds.add(Deed::HourOfTreatment, treated_hours);
    }

    /// Lets time pass in which nobody heals.
    #[inline]
    pub fn skip(&mut self, hours: f64, trace: &mut impl Tracer) {
        self.hours = (self.hours + hours).min(self.last_hour);
        trace.date("Day", exact::ceil(self.days()).max(1));
    }

    pub fn pass_on_board(&mut self, rules: &OnBoardRules, hours: f64, trace: &mut impl Tracer) {
        self.pass(&rules.crew, Ward::ship(&rules.medicine, &rules.sick_bay), hours, trace);
    }

    /// The engineer works through every damaged system, while the ship waits.
    pub fn mend(
        &mut self,
        (field_repair, on_board): (&FieldRepairRules, &OnBoardRules),
        dice: &mut Dice,
        trace: &mut impl Tracer,
    ) {
        let mut dice = dice.roll().follow_up();
        for &system in System::ALL {
            let part = self.ship[system];
            if part.damage == 0 || !part.exists() || !self.plays_on() {
                continue;
            }
            let Some(skill) = self.crew.skill(&on_board.crew.command, Skill::Engineering) else {
                return;
            };
            let engineer = Engineer::new(&field_repair.repair, system, skill);
            let work = engineer.repair(
                &mut self.ship[system],
                &mut self.hold.stock,
                &field_repair.minerals,
                &mut dice,
                &mut Silent,
            );
            let part = self.ship[system];
            tell!(
                trace,
                "repair",
                "The engineer takes {:.0} hours to bring the {system} from {}% damage to {}%{}.",
                work.hours,
                part.damage + work.points,
                part.damage,
                if part.has_failed { ", still inoperative" } else { "" },
            );
            self.deeds.add(Deed::MineralUsed, work.minerals_used);
            self.pass_on_board(on_board, work.hours, trace);
        }
    }
}
