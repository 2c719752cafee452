//! Two fleets close and fire, round by round, until one is gone or withdraws.

use super::craft::{Class, Craft, Kind, Squadron, Support};
use super::grades::Grades;
use super::gunnery::{Gunnery, Line, Stance};
use super::terrain::{Terrain, TerrainRules};
use crate::prelude::*;

parameters! {
    pub struct Course in "battle" {
        /// The distance at which a battle begins.
        opening_distance: f64 = 3.0 => range(0, 1000, "units").source(assumed("the reach of a missile"));
        /// The fleets close by this much in a round, at the rated speed.
        closing: f64 = 0.5 => range(0, 1000, "units").source(assumed("four rounds of approach"));
        /// They come no closer than this.
        closest_distance: f64 = 1.0 => range(0, 1000, "units").source(assumed("the rated distance of a gun"));
        /// Each side's damage is multiplied by one such roll for the whole battle: formation, surprise and the like.
        fortune: Span<f64> = (0.5, 1.5) => range(0, 1000, "times")
            .source(assumed("so that a fair fight can go either way, however many shots it has"));
        /// Rounds after which a battle counts as unfinished.
        max_rounds: u32 = 300 => range(1, 2000, "rounds").source(assumed("ten times a usual battle"));
        /// Shots and other attacks after which a run counts as unfinished.
        max_shots: u32 = 10_000_000 => range(1, 2e7, "shots").source(assumed("bounds the time of one run"));
    }
}

bundle! {
    pub struct BattleRules { craft: Craft, gunnery: Gunnery, terrain: TerrainRules, grades: Grades, course: Course }
}

choice! {
    /// Which kinds of fighting are in play.
    pub enum Warfare { All = "every_kind", Weapons = "weapons", Information = "information", Troops = "troops" }
}

#[derive(Clone, Debug)]
pub struct Fleet {
    pub squadrons: Vec<Squadron>,
    pub stance: Stance,
    /// It withdraws once it has lost this share of its value.
    pub withdraws_at: f64,
}

impl Fleet {
    pub fn worth(&self) -> f64 {
        self.squadrons.iter().map(Squadron::worth).sum()
    }

    /// One of those that `is_open`: that with a ship already under fire, or else one as likely as its
    /// value. Warships screen the rest.
    fn pick_target(&self, is_open: impl Fn(&Squadron) -> bool, roll: Roll) -> Option<usize> {
        let open = || {
            self.squadrons.iter().enumerate().filter(|(_, each)| each.count > 0 && is_open(each))
        };
        let has_screen = open().any(|(_, each)| matches!(each.kind, Kind::War(_)));
        let exposed =
            || open().filter(move |(_, each)| !has_screen || matches!(each.kind, Kind::War(_)));
        let mut mark = roll.unit() * exposed().map(|(_, each)| each.worth()).sum::<f64>();
        let is_reached = |(_, each): &(usize, &Squadron)| {
            mark -= each.worth();
            mark < 0.0
        };
        let under_fire = exposed().find(|(_, each)| each.damage_to_first > 0.0);
        under_fire.or(exposed().find(is_reached)).or(exposed().next_back()).map(|(index, _)| index)
    }
}

impl std::fmt::Display for Fleet {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let present = self.squadrons.iter().filter(|each| each.count > 0);
        let names: Vec<String> =
            present.map(|each| format!("{} {}", each.count, each.kind)).collect();
        out.write_str(&if names.is_empty() { "nothing".to_owned() } else { names.join(", ") })
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ending {
    /// For each side, whether it is gone or has withdrawn. Neither is, if the battle is unfinished.
    pub is_beaten: [bool; 2],
    pub rounds: u32,
}

pub struct Battle<'a> {
    pub rules: &'a BattleRules,
    pub terrain: Terrain,
    pub warfare: Warfare,
    /// Counted on from earlier battles of the same run.
    pub shots: &'a mut u32,
}

impl Battle<'_> {
    /// `luck` is the battle's own stream. Each side's shots in each round have a branch of it, so that
    /// a change to one round leaves the luck of the others alone.
    pub fn fight(
        &mut self,
        fleets: &mut [Fleet; 2],
        (seed, luck): (u64, Stream),
        trace: &mut impl Tracer,
    ) -> Ending {
        let course = &self.rules.course;
        let mut dice = Dice::new(seed, luck);
        let fortunes = [dice.uniform(course.fortune), dice.uniform(course.fortune)];
        tell!(
            trace,
            "start",
            "A has {} and B has {}. Fortune scales A's damage by {:.2} and B's by {:.2}.",
            fleets[0],
            fleets[1],
            fortunes[0],
            fortunes[1]
        );
        let worths = fleets.each_ref().map(Fleet::worth);
        let beaten = |fleets: &[Fleet; 2]| {
            [0, 1].map(|side| {
                exact::at_most(
                    fleets[side].withdraws_at * worths[side],
                    worths[side] - fleets[side].worth(),
                )
            })
        };
        let (mut distance, mut rounds, mut attackers) =
            (course.opening_distance, 0, [Vec::new(), Vec::new()]);
        while beaten(fleets) == [false; 2]
            && rounds < course.max_rounds
            && *self.shots < course.max_shots
        {
            rounds += 1;
            // Both sides act at once, so what is lost in this round still attacks in it.
            attackers
                .iter_mut()
                .zip(&*fleets)
                .for_each(|(attackers, fleet)| attackers.clone_from(&fleet.squadrons));
            for side in [0, 1] {
                let (ours, enemy) = (fleets[side].stance, &mut fleets[1 - side]);
                let line = Line {
                    terrain: (&self.rules.terrain, self.terrain),
                    distance,
                    ours,
                    theirs: enemy.stance,
                };
                let mut dice = Dice::new(seed, luck.of(u64::from(rounds)).of(side as u64));
                for squadron in attackers[side].iter().filter(|squadron| squadron.count > 0) {
                    self.attack(
                        squadron,
                        enemy,
                        (line, fortunes[side]),
                        &mut dice.roll().follow_up(),
                    );
                }
            }
            fleets.iter_mut().for_each(|fleet| self.apply_hazard_and_repairs(fleet));
            tell!(
                trace,
                "round",
                "Round {rounds}, at distance {distance:.1}: A has {} left, and B has {}.",
                fleets[0],
                fleets[1]
            );
            let closing = course.closing * fleets[0].stance.speed.midpoint(fleets[1].stance.speed);
            distance = (distance - closing).max(course.closest_distance).min(distance);
        }
        Ending { is_beaten: beaten(fleets), rounds }
    }

    fn allows(&self, warfare: Warfare) -> bool {
        self.warfare == Warfare::All || self.warfare == warfare
    }

    /// A squadron keeps to one target squadron while that lasts, so a shot costs the same in any fleet.
    fn attack(
        &mut self,
        squadron: &Squadron,
        enemy: &mut Fleet,
        (line, fortune): (Line, f64),
        dice: &mut Dice,
    ) {
        let BattleRules { craft, gunnery, grades, course, .. } = self.rules;
        let each = match squadron.kind {
            Kind::War(ship) if self.allows(Warfare::Weapons) => craft.guns[ship.mark()],
            Kind::Other(Support::Information) if self.allows(Warfare::Information) => 1,
            Kind::Other(Support::Transport)
                if self.allows(Warfare::Troops)
                    && exact::at_most(line.distance, grades.docking_distance) =>
            {
                1
            }
            _ => 0,
        };
        let is_open = |target: &Squadron| {
            squadron.kind != Kind::Other(Support::Transport) || target.class != Class::Fighter
        };
        let all =
            squadron.count.saturating_mul(each).min(course.max_shots.saturating_sub(*self.shots));
        let mut left = all;
        while left > 0 {
            let Some(index) = enemy.pick_target(is_open, dice.roll()) else { break };
            let target = &mut enemy.squadrons[index];
            match squadron.kind {
                Kind::War(ship) => {
                    let Some(mut shot) =
                        gunnery.shot(craft, (ship, squadron.rank_lead), target, line)
                    else {
                        break;
                    };
                    shot.damage *= fortune;
                    while left > 0 && target.count > 0 {
                        target.take_hit(gunnery.fire(shot, dice.roll()));
                        left -= 1;
                    }
                }
                Kind::Other(grade) => {
                    let chance = grades.seizure(grade, squadron.value, target);
                    while left > 0 && target.count > 0 {
                        if dice.chance(chance) {
                            target.lose_one();
                        }
                        left -= 1;
                    }
                }
            }
        }
        *self.shots += all - left;
    }

    fn apply_hazard_and_repairs(&self, fleet: &mut Fleet) {
        let BattleRules { craft, gunnery, terrain, grades, .. } = self.rules;
        if let Some((damage, counts_as)) = terrain.hazard(self.terrain, fleet.stance.speed) {
            let fit = gunnery.fit(fleet.stance.defence, counts_as);
            fleet.squadrons.iter_mut().for_each(|each| {
                each.wear((damage - fit * craft.sphere_defence[each.class]).max(0.0))
            });
        }
        grades.mend(&mut fleet.squadrons);
    }
}
