//! Recovering health: by rest, and under the doctor's care.

use std::hint::select_unpredictable;

use super::FULL;
use super::crew::{BERTHS, Berths, Crew, CrewRules, Member, Name, Skill, effective_skill};
use crate::prelude::*;
use crate::trace::is_listening;

choice! {
    /// Health in quarters: under 25%, under 50%, under 75%, and the rest.
    pub enum Condition { Critical = "critical", Poor = "poor", Fair = "fair", Good = "good" }
}

impl Condition {
    #[inline]
    pub fn at(health: u32) -> Self {
        let bands = Self::ALL.len();
        Self::ALL[(health as usize * bands / FULL as usize).min(bands - 1)]
    }

    /// The health at which this quarter is left behind.
    #[inline]
    fn end(self) -> u32 {
        ((self.index() as u32 + 1) * FULL).div_ceil(Self::ALL.len() as u32)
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
    #[inline]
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

    /// One hour for a member who is hurt. Rest heals a point whenever the hours for one are complete.
    #[inline(always)]
    fn tend(&self, member: &mut Member, treatment: u32) {
        let rested = member.rested_hours + 1;
        let has_rested = rested >= self.rest_hours[Condition::at(member.health)];
        member.health = (member.health + u32::from(has_rested) + treatment).min(FULL);
        member.rested_hours = select_unpredictable(has_rested | (member.health == FULL), 0, rested);
    }

    /// What so many hours of `tend` without treatment come to, for any member.
    #[inline(always)]
    pub fn rest(&self, member: &mut Member, mut hours: u32) {
        // One pass for each quarter of the health bar.
        loop {
            let condition = Condition::at(member.health);
            let per_point = self.rest_hours[condition];
            // Hours saved up at a slower rate are worth one point at most.
            let rested = member.rested_hours.min(per_point - 1) + hours;
            let room = (condition.end() - member.health) * u32::from(member.is_alive());
            let points = (rested / per_point).min(room);
            member.health += points;
            let left_over = (rested - points * per_point) * u32::from(needs_care(member));
            if (points < room) | (left_over == 0) {
                member.rested_hours = left_over;
                return;
            }
            (member.rested_hours, hours) = (0, left_over);
        }
    }

    #[inline]
    pub fn treatment(&self, doctor_skill: f64) -> u32 {
        exact::floor(doctor_skill * self.treatment_per_skill)
    }

    /// Whether anybody could heal a point an hour here, whoever holds the posts.
    pub fn can_treat(&self, rules: &CrewRules, crew: &Crew) -> bool {
        let skills = crew.members.iter().map(|member| member.skills[Skill::Medicine.index()]);
        let best = skills.max().unwrap_or(0);
        let doctor = effective_skill(&rules.command, best, best, FULL);
        self.treatment(self.staff_skill.unwrap_or(doctor)) > 0
    }

    /// The health at which each member may change the treatment, or has healed: one in a coma may
    /// wake and take a post, and the doctor's skill grows in step with health.
    #[inline(always)]
    fn turning_points(&self, rules: &CrewRules, crew: &Crew, skill: f64) -> [u32; BERTHS] {
        let mut points = std::array::from_fn(|berth| {
            let is_awake = crew.members[berth].is_awake(&rules.coma);
            select_unpredictable(is_awake, FULL, rules.coma.coma_health + 1)
        });
        if let Some(doctor) = crew.officer(Skill::Medicine) {
            let growth =
                (f64::from(self.treatment(skill)) + 1.0) / (skill * self.treatment_per_skill);
            let health = f64::from(crew.members[doctor].health) * growth;
            points[doctor] = points[doctor].min(health as u32);
        }
        points
    }

    /// The hours that rest alone needs at least to bring a member to `health`; 1 or more.
    #[inline]
    fn least_hours_until(&self, member: &Member, health: u32) -> u32 {
        let condition = Condition::at(member.health);
        let points = health.min(condition.end()).saturating_sub(member.health).max(1);
        let per_point = self.rest_hours[condition];
        points * per_point - member.rested_hours.min(per_point - 1)
    }
}

#[inline]
fn needs_care(member: &Member) -> bool {
    (1..FULL).contains(&member.health)
}

/// Each hour everybody rests, and the doctor treats whoever is hurt worst.
/// Returns the hours in which the doctor healed somebody.
#[inline(always)]
pub fn heal(
    rules: &CrewRules,
    ward: Ward,
    crew: &mut Crew,
    mut hours: u32,
    trace: &mut impl Tracer,
) -> u32 {
    let mut treated_hours = 0;
    while hours > 0 {
        let hurt = crew.those(needs_care);
        if hurt.is_empty() {
            break;
        }
        let skill = ward.staff_skill.or(crew.skill(&rules.command, Skill::Medicine)).unwrap_or(0.0);
        let treatment = ward.treatment(skill);
        let comatose = crew.those(|member| member.is_alive() & !member.is_awake(&rules.coma));
        // The treatment holds until somebody reaches a turning point, so those hours go in one step.
        let until = if hours > 1 { ward.turning_points(rules, crew, skill) } else { [0; BERTHS] };
        if treatment > 0 || hours == 1 {
            let step = treat(ward, crew, (hurt, treatment), (hours, &until));
            treated_hours += step * u32::from(treatment > 0);
            hours -= step;
        } else {
            let waits =
                hurt.map(|berth| ward.least_hours_until(&crew.members[berth], until[berth]));
            let step = waits.fold(hours, u32::min);
            hurt.for_each(|berth| ward.rest(&mut crew.members[berth], step));
            hours -= step;
        }
        let woken = comatose & crew.those(|member| member.is_awake(&rules.coma));
        if is_listening(trace) {
            tell_of_recovery(crew, (hurt, woken), trace);
        }
        if !woken.is_empty() {
            crew.reassign(&rules.coma);
        }
    }
    treated_hours
}

/// Tends the hurt for `most_hours`, or until one has the health in `until`. Returns the hours.
#[inline(always)]
fn treat(
    ward: Ward,
    crew: &mut Crew,
    (hurt, treatment): (Berths, u32),
    (most_hours, until): (u32, &[u32; BERTHS]),
) -> u32 {
    let for_others = if ward.staff_skill.is_some() { treatment } else { 0 };
    // The lowest is the patient's: the worst hurt, and among equals the first.
    let rank = |berth: usize, member: &Member| member.health << 8 | berth as u32;
    let mut worst = hurt.map(|berth| rank(berth, &crew.members[berth])).fold(u32::MAX, u32::min);
    let (mut hours, mut has_turned) = (0, false);
    while hours < most_hours && !has_turned {
        let patient = std::mem::replace(&mut worst, u32::MAX);
        for berth in hurt {
            let member = &mut crew.members[berth];
            let is_patient = rank(berth, member) == patient;
            ward.tend(member, select_unpredictable(is_patient, treatment, for_others));
            worst = worst.min(rank(berth, member));
            has_turned |= member.health >= until[berth];
        }
        hours += 1;
    }
    hours
}

fn tell_of_recovery(crew: &Crew, (hurt, woken): (Berths, Berths), trace: &mut impl Tracer) {
    for berth in hurt {
        if crew.members[berth].health == FULL {
            tell!(trace, "healed", "{} is back at full health.", Name(berth));
        } else if woken.into_iter().any(|other| other == berth) {
            tell!(trace, "healed", "{} wakes from the coma.", Name(berth));
        }
    }
}
