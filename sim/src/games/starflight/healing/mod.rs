//! Recovering health: by rest, and under the doctor's care.

mod schedule;

pub use schedule::DeferredHealing;

use super::FULL;
use super::crew::{Crew, CrewRules, CrewSet, Member, Name, Skill};
use crate::dice::if_else;
use crate::prelude::*;

choice! {
    /// Health in quarters: under 25%, under 50%, under 75%, and the rest.
    pub enum Condition { Critical = "critical", Poor = "poor", Fair = "fair", Good = "good" }
}

impl Condition {
    /// The quarter in which a health, in percent, lies.
    #[inline]
    pub fn at(health: u32) -> Self {
        let bands = Self::ALL.len();
        Self::ALL[(health as usize * bands / FULL as usize).min(bands - 1)]
    }
}

parameters! {
    /// How a doctor's skill turns into health.
    pub struct Medicine in "healing" {
        /// Skill that a doctor on board needs for each point healed in an hour.
        skill_per_point: f64 = 50.0 => range(1, 10_000, "skill").source(design());
    }

    /// How fast rest heals on board.
    pub struct SickBay in "healing" {
        /// Hours of rest on board or at starport for a point of health, by quarter of the health bar.
        ship_rest_hours: Per<Condition, u32> = &[24, 12, 6, 3] => range(1, 100_000, "hours")
            .source(assumed("twice as fast as in the vehicle"));
    }

    /// The care that starport gives.
    pub struct Hospital in "healing" {
        /// Starport treats every member left there as a doctor of this skill would on board.
        starport_skill: f64 = 250.0 => range(0, 10_000, "skill").source(design());
    }

    /// How much slower healing is in the terrain vehicle.
    pub struct VehicleCare in "healing" {
        /// Share of that rate at which a doctor works in the terrain vehicle.
        vehicle_treatment: f64 = 0.5 => share().source(design());
        /// Hours of rest in the vehicle for a point of health, by quarter of the health bar.
        vehicle_rest_hours: Per<Condition, u32> = &[48, 24, 12, 6] => range(1, 100_000, "hours")
            .source(assumed("doubles with each quarter lost")).except(&["fair"], design());
    }
}

/// How well a place heals.
#[derive(Clone, Copy, Debug)]
pub struct Ward<'a> {
    /// The hours of rest for a point of health, in each quarter of the health bar.
    pub rest_hours: &'a Per<Condition, u32>,
    /// Points an hour for each point of the doctor's effective skill.
    pub treatment_per_skill: f64,
    /// The skill of doctors who treat every patient, in place of the crew's own.
    pub staff_skill: Option<f64>,
}

impl<'a> Ward<'a> {
    /// In the terrain vehicle, where both rest and treatment are slower.
    #[inline]
    pub fn vehicle(medicine: &Medicine, care: &'a VehicleCare) -> Self {
        let treatment_per_skill = care.vehicle_treatment / medicine.skill_per_point;
        Self { rest_hours: &care.vehicle_rest_hours, treatment_per_skill, staff_skill: None }
    }

    /// On board, where the doctor works at the full rate.
    pub fn ship(medicine: &Medicine, bay: &'a SickBay) -> Self {
        Self {
            rest_hours: &bay.ship_rest_hours,
            treatment_per_skill: 1.0 / medicine.skill_per_point,
            staff_skill: None,
        }
    }

    /// At starport, where rest is as on board and the staff treats every patient.
    pub fn starport(medicine: &Medicine, bay: &'a SickBay, hospital: &Hospital) -> Self {
        Self { staff_skill: Some(hospital.starport_skill), ..Self::ship(medicine, bay) }
    }

    /// The hours of rest that a member needs for the next point of health.
    #[inline(always)]
    fn hours_per_point(&self, member: &Member) -> u32 {
        self.rest_hours[Condition::at(member.health)]
    }

    /// Rest heals a living member by a point whenever the hours for one are complete.
    /// Each quarter of the health bar has its own rate, so the hours are spent a quarter at a time.
    #[inline(always)]
    fn rest(&self, member: &mut Member, mut hours_left: u32) {
        while hours_left > 0 {
            let hours_per_point = self.hours_per_point(member);
            // Hours that were saved up where healing was slower are worth one point at most.
            member.rested_hours = member.rested_hours.min(hours_per_point - 1);
            let hours = hours_left.min(schedule::hours_in_quarter(member, hours_per_point));
            let rested = member.rested_hours + hours;
            member.rested_hours = rested % hours_per_point;
            member.recover(rested / hours_per_point);
            hours_left -= hours;
        }
    }

    /// The points that the crew's doctor heals in an hour, or that the staff does if there is one.
    #[inline(always)]
    fn treatment(&self, doctor_skill: Option<f64>) -> u32 {
        exact::floor(self.staff_skill.or(doctor_skill).unwrap_or(0.0) * self.treatment_per_skill)
    }
}

/// Lets the crew heal, hour by hour. Returns the hours in which somebody was treated.
#[inline(always)]
pub fn heal(
    rules: &CrewRules,
    ward: Ward,
    crew: &mut Crew,
    mut hours_left: u32,
    trace: &mut impl Tracer,
) -> u32 {
    let mut treated_hours = 0;
    while hours_left > 0 {
        let hurt = crew.those(Member::is_hurt);
        if hurt.is_empty() {
            break;
        }
        let treatment = ward.treatment(crew.skill(&rules.command, Skill::Medicine));
        if treatment > 0 {
            tend(rules, ward, crew, hurt, 1, treatment, trace);
            treated_hours += 1;
            hours_left -= 1;
        } else {
            let hours = schedule::quiet_hours(rules, ward, crew, hurt, hours_left, trace);
            tend(rules, ward, crew, hurt, hours, 0, trace);
            hours_left -= hours;
        }
    }
    treated_hours
}

/// All who are hurt rest for `hours`. The doctor adds `treatment` to whoever is hurt worst, and a
/// staff adds it to all. If somebody wakes from a coma, every post goes to whoever is best at it.
#[inline(always)]
fn tend(
    rules: &CrewRules,
    ward: Ward,
    crew: &mut Crew,
    hurt: CrewSet,
    hours: u32,
    treatment: u32,
    trace: &mut impl Tracer,
) {
    let worst_hurt = hurt.lowest(|berth| crew.members[berth].health);
    let mut somebody_woke = false;
    for berth in hurt {
        let member = &mut crew.members[berth];
        let was_in_coma = !member.is_awake(&rules.coma);
        let is_patient = (berth == worst_hurt) | ward.staff_skill.is_some();
        ward.rest(member, hours);
        member.recover(if_else(is_patient, treatment, 0));
        let wakes = was_in_coma & member.is_awake(&rules.coma);
        if member.health == FULL {
            tell!(trace, "healed", "{} is back at full health.", Name(berth));
        } else if wakes {
            tell!(trace, "healed", "{} wakes from the coma.", Name(berth));
        }
        somebody_woke |= wakes;
    }
    if somebody_woke {
        crew.reassign(&rules.coma);
    }
}
