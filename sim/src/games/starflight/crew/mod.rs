//! The people on board: their races, posts and health.

mod set;

pub use set::CrewSet;

use super::{FULL, STARFLIGHT_1, share_of};
use crate::dice::if_else;
use crate::prelude::*;

choice! {
    /// The races from which a crew is hired.
    pub enum Race {
        Human = "human", Velox = "velox", Thrynn = "thrynn", Elowan = "elowan", Android = "android",
    }
}

choice! {
    /// What a member can be good at. Each skill has one post on board.
    pub enum Skill {
        Science = "science", Navigation = "navigation", Engineering = "engineering",
        Communications = "communications", Medicine = "medicine",
    }
}

parameters! {
    pub struct Bodies in "race" {
        /// Harm to a member of this race is divided by this.
        durability: Per<Race, f64> = &[6.0, 8.0, 6.0, 2.0, 10.0] => range(0.1, 1000, "")
            .source(STARFLIGHT_1).except(&["human"], design());
    }

    pub struct Command in "crew" {
        /// Share of the captain's skill that is added to each officer's.
        captain_bonus: f64 = 0.1 => share().source(design());
    }

    pub struct Coma in "crew" {
        /// At this health or less a member is in a coma and holds no post.
        coma_health: u32 = 10 => range(0, 99, "percent")
            .source(assumed("the design names comas but gives no threshold"));
    }
}

bundle! {
    /// The constants for harm to the crew and for serving a post.
    pub struct CrewRules { bodies: Bodies, command: Command, coma: Coma }
}

/// The skill at which a post is served. It is not rounded.
#[inline]
pub fn effective_skill(rules: &Command, officer: u32, captain: u32, health: u32) -> f64 {
    (f64::from(officer) + f64::from(captain) * rules.captain_bonus) * share_of(health)
}

pub const SKILLS: usize = Skill::ALL.len();

/// The captain, and an officer for each skill.
pub const BERTHS: usize = SKILLS + 1;

/// One person on board.
#[derive(Clone, Copy, Debug, Default)]
pub struct Member {
    /// The race, which decides how much harm a hit does.
    pub race: Race,
    /// The level in each [`Skill`], in the order of its options.
    pub skills: [u32; SKILLS],
    /// Where experience ends, in each skill.
    pub ceilings: [u32; SKILLS],
    /// Experience toward the next point of each skill.
    pub practice: [f32; SKILLS],
    /// In percent; 0 is dead, or an empty berth.
    pub health: u32,
    /// Hours of rest toward the next point of natural healing.
    pub rested_hours: u32,
}

impl Member {
    /// False for the dead and for an empty berth.
    #[inline]
    pub fn is_alive(&self) -> bool {
        self.health > 0
    }

    /// Whether the member is alive and under full health.
    #[inline]
    pub fn is_hurt(&self) -> bool {
        (1..FULL).contains(&self.health)
    }

    /// Whether the member is alive and not in a coma, and so can hold a post.
    pub fn is_awake(&self, rules: &Coma) -> bool {
        self.health > rules.coma_health
    }

    /// Adds health, up to the full. A member who is well saves up no rest for later wounds.
    #[inline]
    pub fn recover(&mut self, points: u32) {
        self.health = (self.health + points).min(FULL);
        self.rested_hours = if self.health == FULL { 0 } else { self.rested_hours };
    }
}

/// Everybody on board, and who holds which post.
#[derive(Clone, Copy, Debug, Default)]
pub struct Crew {
    /// A member's index here is called the berth, and never changes.
    pub members: [Member; BERTHS],
    /// The berth of the member who holds each post; none while nobody is awake.
    captain: Option<usize>,
    officers: [Option<usize>; SKILLS],
}

impl Crew {
    /// Six healthy members of one race, a post each. Only `skill` is trained: to `officer` in the
    /// member who holds that post, and to `others` in the rest.
    pub fn of_one_race(race: Race, skill: Skill, officer: u32, others: u32) -> Self {
        let mut members = [Member { race, health: FULL, ..Member::default() }; BERTHS];
        for (berth, member) in members.iter_mut().enumerate() {
            member.skills[skill.index()] =
                if berth == skill.index() + 1 { officer } else { others };
        }
        Self { members, captain: Some(0), officers: std::array::from_fn(|post| Some(post + 1)) }
    }

    /// Every member at `level` in every skill, with nothing more to learn.
    pub fn all_round(race: Race, level: u32) -> Self {
        let mut crew = Self::of_one_race(race, Skill::Science, level, level);
        crew.members.iter_mut().for_each(|member| member.skills = [level; SKILLS]);
        crew
    }

    /// Sets the skill of the member who holds its post.
    pub fn with_officer(mut self, skill: Skill, level: u32) -> Self {
        self.members[skill.index() + 1].skills[skill.index()] = level;
        self
    }

    /// Gives every post anew to whoever is best at it. One member may hold several.
    pub fn reassign(&mut self, rules: &Coma) {
        (self.captain, self.officers) = (None, [None; SKILLS]);
        self.fill_posts(rules, &mut Silent);
    }

    /// Whether a living member is of this race.
    pub fn has_race(&self, race: Race) -> bool {
        self.members.iter().any(|member| member.is_alive() && member.race == race)
    }

    /// The health of the living member who is hurt worst; 0 if nobody lives.
    #[inline]
    pub fn lowest_health(&self) -> u32 {
        // Subtracting 1 wraps the dead round to the largest number, so they need no test of their own.
        let healths = self.members.iter().map(|member| member.health.wrapping_sub(1));
        healths.fold(u32::MAX, u32::min).wrapping_add(1)
    }

    /// Harms a random living member by `force` over durability. Returns the harm.
    pub fn strike(
        &mut self,
        rules: &CrewRules,
        force: f64,
        dice: &mut Dice,
        trace: &mut impl Tracer,
    ) -> u32 {
        let Some(berth) = self.those(Member::is_alive).pick(dice.roll()) else { return 0 };
        let harm = exact::floor(force / rules.bodies.durability[self.members[berth].race]);
        self.wound(&rules.coma, berth, harm, trace);
        harm
    }

    /// The berth of the member who holds a skill's post, or none if nobody is awake.
    pub fn officer(&self, skill: Skill) -> Option<usize> {
        self.officers[skill.index()]
    }

    /// The effective skill at a post, or none if nobody can hold it.
    #[inline]
    pub fn skill(&self, rules: &Command, skill: Skill) -> Option<f64> {
        let officer = &self.members[self.officer(skill)?];
        let captain = self.captain.map_or(0, |berth| self.members[berth].skills[skill.index()]);
        Some(effective_skill(rules, officer.skills[skill.index()], captain, officer.health))
    }

    /// How many members are alive.
    #[inline]
    pub fn living(&self) -> u32 {
        self.members.iter().filter(|member| member.is_alive()).count() as u32
    }

    /// The members of whom `holds` is true.
    #[inline(always)]
    pub fn those(&self, holds: impl Fn(&Member) -> bool) -> CrewSet {
        CrewSet::those(self.members.iter().map(holds))
    }

    /// Takes health from a member, and fills the posts of one who dies or falls into a coma.
    #[inline]
    pub fn wound(&mut self, rules: &Coma, berth: usize, harm: u32, trace: &mut impl Tracer) {
        let member = &mut self.members[berth];
        member.health = member.health.saturating_sub(harm);
        let (name, health) = (Name(berth), member.health);
        if !member.is_alive() {
            tell!(trace, "death", "{name} takes {harm} damage and dies.");
        } else if !member.is_awake(rules) {
            tell!(trace, "injury", "{name} takes {harm} damage: {health}% health, in a coma.");
        } else {
            tell!(trace, "injury", "{name} takes {harm} damage: {health}% health.");
            return;
        }
        self.fill_posts(rules, trace);
    }

    /// Gives each post without a waking holder to the most skilled member who is awake.
    pub fn fill_posts(&mut self, rules: &Coma, trace: &mut impl Tracer) {
        let members = &self.members;
        let is_vacant = |post: Option<usize>| post.is_none_or(|at| !members[at].is_awake(rules));
        if is_vacant(self.captain) {
            self.captain = best_awake(rules, members, |member| member.skills.iter().sum());
            if let Some(berth) = self.captain {
                tell!(trace, "post", "{} takes command.", Name(berth));
            }
        }
        for (&skill, post) in Skill::ALL.iter().zip(&mut self.officers) {
            if is_vacant(*post) {
                *post = best_awake(rules, members, |member| member.skills[skill.index()]);
                if let Some(berth) = *post {
                    tell!(trace, "post", "{} takes over {skill}.", Name(berth));
                }
            }
        }
    }
}

/// Among equals, the first.
#[inline]
fn best_awake(
    rules: &Coma,
    members: &[Member; BERTHS],
    merit: impl Fn(&Member) -> u32,
) -> Option<usize> {
    let (mut best, mut to_beat) = (BERTHS, 0);
    for (berth, member) in members.iter().enumerate() {
        let rank = (merit(member) + 1) * u32::from(member.is_awake(rules));
        best = if_else(rank > to_beat, berth, best);
        to_beat = to_beat.max(rank);
    }
    (best < BERTHS).then_some(best)
}

/// What the story calls the member in a berth.
pub struct Name(pub usize);

impl std::fmt::Display for Name {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "Crew member {}", self.0 + 1)
    }
}
