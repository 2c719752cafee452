//! Recovering health: by rest, and under the doctor's care.

use super::FULL;
use super::crew::{Crew, CrewRules, Name, Skill};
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
}

impl<'a> Ward<'a> {
    pub fn vehicle(medicine: &Medicine, care: &'a VehicleCare) -> Self {
        let treatment_per_skill = care.vehicle_treatment / medicine.skill_per_point;
        Self { rest_hours: &care.vehicle_rest_hours, treatment_per_skill }
    }

    pub fn treatment(&self, doctor_skill: f64) -> u32 {
        exact::floor(doctor_skill * self.treatment_per_skill)
    }
}

/// One hour: everybody rests, and the doctor treats whoever is hurt worst.
pub fn heal_for_an_hour(rules: &CrewRules, ward: Ward, crew: &mut Crew, trace: &mut impl Tracer) {
    let needs_care = |health: u32| (1..FULL).contains(&health);
    let hurt = crew.members.iter().enumerate().filter(|(_, member)| needs_care(member.health));
    let Some((patient, _)) = hurt.min_by_key(|(_, member)| member.health) else { return };
    let doctor = crew.skill(&rules.command, Skill::Medicine);
    let treatment = doctor.map_or(0, |skill| ward.treatment(skill));
    let mut has_woken = false;
    for (berth, member) in crew.members.iter_mut().enumerate() {
        if !needs_care(member.health) {
            continue;
        }
        let was_awake = member.is_awake(&rules.coma);
        member.rested_hours += 1;
        if member.rested_hours >= ward.rest_hours[Condition::at(member.health)] {
            member.rested_hours = 0;
            member.health += 1;
        }
        if berth == patient {
            member.health = (member.health + treatment).min(FULL);
        }
        has_woken |= !was_awake && member.is_awake(&rules.coma);
        if member.health == FULL {
            member.rested_hours = 0;
            tell!(trace, "healed", "{} is back at full health.", Name(berth));
        } else if !was_awake && member.is_awake(&rules.coma) {
            tell!(trace, "healed", "{} wakes from the coma.", Name(berth));
        }
    }
    if has_woken {
        crew.reassign(&rules.coma);
    }
}
