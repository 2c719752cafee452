//! Skipping quiet hours. Nothing here changes anybody's health: it only finds how many hours the
//! rules of healing can take in one step, with the same result as taking them one by one.

use super::super::FULL;
use super::super::crew::{BERTHS, Crew, CrewRules, CrewSet, Member, Skill, effective_skill};
use super::{Condition, Ward, heal};
use crate::dice::if_else;
use crate::prelude::*;
use crate::trace::{is_listening, longest_step};

/// The hours of rest until a member enters the next quarter of the health bar, which has another
/// rate. It is at least 1, and endless in the top quarter.
#[inline(always)]
pub(super) fn hours_in_quarter(member: &Member, hours_per_point: u32) -> u32 {
    let quarter = Condition::at(member.health);
    let next_quarter = ((quarter.index() as u32 + 1) * FULL).div_ceil(Condition::ALL.len() as u32);
    let hours =
        ((next_quarter - member.health) * hours_per_point).saturating_sub(member.rested_hours);
    if_else(quarter == Condition::Good, u32::MAX, hours.max(1))
}

/// While nobody is treated: how many of the next `hours` are sure to pass in the same way.
/// Treatment can begin only when the doctor, or a member in a coma, gains a point.
#[inline(always)]
pub(super) fn quiet_hours(
    rules: &CrewRules,
    ward: Ward,
    crew: &Crew,
    hurt: CrewSet,
    hours: u32,
    trace: &impl Tracer,
) -> u32 {
    let mut quiet = longest_step(trace, hours);
    for berth in hurt {
        let member = &crew.members[berth];
        let matters =
            (crew.officer(Skill::Medicine) == Some(berth)) | !member.is_awake(&rules.coma);
        let until_point = ward.hours_per_point(member).saturating_sub(member.rested_hours);
        quiet = quiet.min(if_else(matters, until_point, hours));
    }
    quiet.max(1)
}

/// Puts healing off until a member's health is needed, so that a run can skip from hit to hit.
#[derive(Clone, Copy)]
pub struct DeferredHealing<'a> {
    rules: &'a CrewRules,
    ward: Ward<'a>,
    /// Where nobody could treat, whoever held the posts, each member heals apart from the others.
    is_rest_only: bool,
    /// For each member, the hour that healing has reached.
    healed_until: [u32; BERTHS],
}

impl<'a> DeferredHealing<'a> {
    /// Starts at hour 0, for a crew whose best skill in medicine stays at `best_skill`.
    #[inline(always)]
    pub fn new(rules: &'a CrewRules, ward: Ward<'a>, best_skill: u32, trace: &impl Tracer) -> Self {
        let best_doctor = effective_skill(&rules.command, best_skill, best_skill, FULL);
        // A story tells who wakes and who holds a post, so it needs the whole rule.
        let is_rest_only = ward.treatment(Some(best_doctor)) == 0 && !is_listening(trace);
        Self { rules, ward, is_rest_only, healed_until: [0; BERTHS] }
    }

    /// Brings the health of one member up to `hour`, and that of the others if it depends on them.
    #[inline(always)]
    pub fn catch_up_member(&mut self, crew: &mut Crew, berth: usize, hour: u32) {
        if self.is_rest_only {
            self.ward.rest(&mut crew.members[berth], hour - self.healed_until[berth]);
            self.healed_until[berth] = hour;
        } else {
            self.catch_up(crew, hour, &mut Silent);
        }
    }

    /// Brings everybody's health up to `hour`.
    #[inline(always)]
    pub fn catch_up(&mut self, crew: &mut Crew, hour: u32, trace: &mut impl Tracer) {
        if self.is_rest_only {
            for berth in crew.those(Member::is_hurt) {
                self.ward.rest(&mut crew.members[berth], hour - self.healed_until[berth]);
            }
        } else {
            heal(self.rules, self.ward, crew, hour - self.healed_until[0], trace);
        }
        self.healed_until = [hour; BERTHS];
    }
}
