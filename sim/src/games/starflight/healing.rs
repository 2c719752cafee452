//! Recovering health: by rest, and under the doctor's care.

use super::FULL;
use super::crew::{Crew, CrewRules, Member, Name, Skill};
use crate::prelude::*;

choice! {
    /// Health in quarters: under 25%, under 50%, under 75%, and the rest.
    pub enum Condition { Critical = "critical", Poor = "poor", Fair = "fair", Good = "good" }
}

impl Condition {
    pub fn at(health: u32) -> Self {
        let bands = Self::ALL.len();
        Self::ALL[(health as usize * bands / FULL as usize).min(bands - 1)]
    }
}

parameters! {
    pub struct Medicine in "healing" {
        /// Skill that a doctor on board needs for each point healed in an hour.
        skill_per_point: f64 = 50.0 => range(1, 10_000, "skill").source(design());
    }

    pub struct SickBay in "healing" {
        /// Hours of rest on board or at starport for a point of health, by quarter of the health bar.
        ship_rest_hours: Per<Condition, u32> = &[24, 12, 6, 3] => range(1, 100_000, "hours")
            .source(assumed("twice as fast as in the vehicle"));
    }

    pub struct Hospital in "healing" {
        /// Starport treats every member left there as a doctor of this skill would on board.
        starport_skill: f64 = 250.0 => range(0, 10_000, "skill").source(design());
    }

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
    pub rest_hours: &'a Per<Condition, u32>,
    /// Points an hour for each point of the doctor's effective skill.
    pub treatment_per_skill: f64,
    /// The skill of doctors who treat every patient, in place of the crew's own.
    pub staff_skill: Option<f64>,
}

impl<'a> Ward<'a> {
    pub fn vehicle(medicine: &Medicine, care: &'a VehicleCare) -> Self {
        let treatment_per_skill = care.vehicle_treatment / medicine.skill_per_point;
        Self { rest_hours: &care.vehicle_rest_hours, treatment_per_skill, staff_skill: None }
    }

    pub fn ship(medicine: &Medicine, bay: &'a SickBay) -> Self {
        Self {
            rest_hours: &bay.ship_rest_hours,
            treatment_per_skill: 1.0 / medicine.skill_per_point,
            staff_skill: None,
        }
    }

    pub fn starport(medicine: &Medicine, bay: &'a SickBay, hospital: &Hospital) -> Self {
        Self { staff_skill: Some(hospital.starport_skill), ..Self::ship(medicine, bay) }
    }

    #[inline]
    fn hours_for_a_point(&self, member: &Member) -> u32 {
        self.rest_hours[Condition::at(member.health)]
    }

    #[inline]
    fn tend(&self, member: &mut Member, hours: u32, treatment: u32) {
        member.rested_hours += hours;
        let has_rested = member.rested_hours >= self.hours_for_a_point(member);
        member.health = (member.health + u32::from(has_rested) + treatment).min(FULL);
        if has_rested || member.health == FULL {
            member.rested_hours = 0;
        }
    }

    #[inline]
    pub fn treatment(&self, doctor_skill: f64) -> u32 {
        exact::floor(doctor_skill * self.treatment_per_skill)
    }
}

fn needs_care(member: &Member) -> bool {
    (1..FULL).contains(&member.health)
}

/// Each hour everybody rests, and the doctor treats whoever is hurt worst.
/// Returns the hours in which the doctor healed somebody.
#[inline]
pub fn heal(
    rules: &CrewRules,
    ward: Ward,
    crew: &mut Crew,
    mut hours: u32,
    trace: &mut impl Tracer,
) -> u32 {
    let mut treated_hours = 0;
    while hours > 0 && crew.members.iter().any(needs_care) {
        let doctor = crew.skill(&rules.command, Skill::Medicine);
        let treatment = ward.staff_skill.or(doctor).map_or(0, |skill| ward.treatment(skill));
        let hurt = || crew.members.iter().enumerate().filter(|(_, member)| needs_care(member));
        let (mut patient, mut step) = (None, 1);
        if treatment > 0 {
            patient = hurt().min_by_key(|(_, member)| member.health).map(|(berth, _)| berth);
            treated_hours += 1;
        } else if hours > 1 {
            // Nothing changes until rest heals somebody's next point.
            let waits = hurt().map(|(_, member)| {
                ward.hours_for_a_point(member).saturating_sub(member.rested_hours)
            });
            step = waits.fold(hours, u32::min).max(1);
        }
        hours -= step;
        let mut has_woken = false;
        for (berth, member) in
            crew.members.iter_mut().enumerate().filter(|(_, member)| needs_care(member))
        {
            let was_awake = member.is_awake(&rules.coma);
            let is_treated = ward.staff_skill.is_some() || patient == Some(berth);
            ward.tend(member, step, if is_treated { treatment } else { 0 });
            has_woken |= !was_awake && member.is_awake(&rules.coma);
            if member.health == FULL {
                tell!(trace, "healed", "{} is back at full health.", Name(berth));
            } else if !was_awake && member.is_awake(&rules.coma) {
                tell!(trace, "healed", "{} wakes from the coma.", Name(berth));
            }
        }
        if has_woken {
            crew.reassign(&rules.coma);
        }
    }
    treated_hours
}
