//! Skill from service on board: the only way past the starport limit.

use super::LOST_COLONY;
use super::crew::{Crew, Name, Skill};
use crate::prelude::*;

choice! {
    /// Work on board from which an officer learns.
    pub enum Deed {
        DayUnderWay = "day_under_way", FluxSeen = "flux_seen", FluxEntered = "flux_entered",
        Scan = "scan", MineralUsed = "mineral_used", HourOfTreatment = "hour_of_treatment", Talk = "talk",
    }
}

impl Deed {
    fn skill(self) -> Skill {
        match self {
            Self::DayUnderWay | Self::FluxSeen | Self::FluxEntered => Skill::Navigation,
            Self::Scan => Skill::Science,
            Self::MineralUsed => Skill::Engineering,
            Self::HourOfTreatment => Skill::Medicine,
            Self::Talk => Skill::Communications,
        }
    }
}

parameters! {
    /// How fast officers learn from their work.
    pub struct Experience in "experience" {
        /// Skill that the officer gains by a deed, up to the personal ceiling.
        gain: Per<Deed, f64> = &[1.0 / 7.0, 2.0, 10.0, 0.5, 0.25, 1.0 / 12.0, 1.0] => range(0, 250, "skill").usual(0, 10)
            .source(LOST_COLONY).except(&["talk"], assumed("a point for each conversation"));
    }
}

/// How often each deed was done since the officers last learnt from them.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Deeds([f64; Deed::ALL.len()]);

impl Deeds {
    /// Counts a deed, for the officers to learn from later.
    #[inline]
    pub fn add(&mut self, deed: Deed, times: impl Into<f64>) {
        self.0[deed.index()] += times.into();
    }
}

impl Experience {
    /// The officers learn from what was done at their posts.
    pub fn learn(&self, crew: &mut Crew, deeds: &mut Deeds, trace: &mut impl Tracer) {
        for (&deed, times) in Deed::ALL.iter().zip(std::mem::take(deeds).0) {
            let Some(berth) = crew.officer(deed.skill()).filter(|_| times > 0.0) else { continue };
            let (member, skill) = (&mut crew.members[berth], deed.skill().index());
            let practice = f64::from(member.practice[skill]) + times * self.gain[deed];
            let whole = exact::floor(practice);
            member.practice[skill] = (practice - f64::from(whole)) as f32;
            let gained = whole.min(member.ceilings[skill].saturating_sub(member.skills[skill]));
            member.skills[skill] += gained;
            if gained > 0 {
                tell!(
                    trace,
                    "experience",
                    "{} reaches {} in {}.",
                    Name(berth),
                    member.skills[skill],
                    deed.skill()
                );
            }
        }
    }
}
