//! Finding the neighbourhood of the answer: sequential linear programming from the designer's own
//! values, then from the best of an even scan if that fails.

use super::goal::Goal;
use super::lab::{Lab, Readings, Setting};
use super::slopes::Slopes;
use crate::RunError;
use crate::varied::sobol;

const MOST_ROUNDS: usize = 30;
const RESTARTS: usize = 3;
const SCANS: usize = 4;

#[derive(Clone)]
pub(super) struct Found {
    pub setting: Setting,
    pub readings: Readings,
    pub slopes: Slopes,
}

fn cost(lab: &Lab, setting: &[f64], readings: &Readings) -> f64 {
    lab.cost(setting, readings.iter().map(|reading| (reading.offset, reading.noise / 4.0)))
}

impl Found {
    fn cost(&self, lab: &Lab) -> f64 {
        cost(lab, &self.setting, &self.readings)
    }

    /// Goes downhill until the goals are centred and no smaller change does as well.
    pub fn descend(mut self, lab: &mut Lab) -> Result<Self, RunError> {
        let (mut reach, mut stalls) = (1.0_f64, 0);
        for _ in 0..MOST_ROUNDS {
            let mut settings = self.slopes.neighbours(lab, &self.setting);
            let Some(mut readings) = lab.read_all(&settings)? else { break };
            let is_local =
                self.slopes.learn(lab, (&self.setting, &self.readings), &settings, &readings);
            // Each further step corrects the one before for what the lines got wrong.
            let (mut from, mut at, mut length) =
                (self.setting.clone(), self.readings.clone(), reach);
            for step in 0..3 {
                let offsets: Vec<f64> = at.iter().map(|reading| reading.offset).collect();
                let origin = if step == 0 { lab.home() } else { from.clone() };
                let to = self.slopes.propose(lab, (&from, &offsets), &origin, length, None);
                let Some(reading) = lab.read(&to)? else { break };
                let moved = lab
                    .knobs
                    .iter()
                    .enumerate()
                    .map(|(at, knob)| knob.distance(from[at], to[at]))
                    .fold(0.0, f64::max);
                (from, at, length) = (to, reading, moved / 2.0);
                if step == 0 {
                    reach = reach.min(moved.max(1e-9));
                }
                settings.push(from.clone());
                readings.push(at.clone());
                if moved == 0.0 || lab.is_centred(&at) {
                    break;
                }
            }
            let before = self.cost(lab);
            for (setting, readings) in settings.into_iter().zip(readings) {
                if cost(lab, &setting, &readings) < self.cost(lab) {
                    (self.setting, self.readings) = (setting, readings);
                }
            }
            let has_gained = self.cost(lab) < 0.98 * before - 1e-4;
            (reach, stalls) = if has_gained {
                ((4.0 * reach).clamp(0.05, 1.0), 0)
            } else {
                (reach / 3.0, stalls + 1)
            };
            let is_settled =
                lab.is_centred(&self.readings) && is_local && (stalls > 0 || lab.knobs.len() == 1);
            if is_settled || stalls > 3 {
                break;
            }
        }
        Ok(self)
    }
}

/// None if the limit allows no trial at all.
pub(super) fn explore(lab: &mut Lab) -> Result<Option<Found>, RunError> {
    let (home, unknown) = (lab.home(), Slopes::unknown(lab));
    let Some(readings) = lab.read(&home)? else { return Ok(None) };
    // Under heavy noise a descent can wander, and it must leave room for a scan.
    let limit = lab.limit;
    lab.limit = lab.spent.midpoint(limit);
    let mut best = Found { setting: home, readings, slopes: unknown.clone() }.descend(lab)?;
    lab.limit = limit;
    let mut scanned = 0;
    for _ in 0..SCANS {
        if lab.is_centred(&best.readings) {
            break;
        }
        let affordable = (limit.saturating_sub(lab.spent) / lab.trial_runs()) as usize;
        let count = scanned.max(16 * lab.knobs.len()).min(affordable.saturating_sub(2));
        let sample = |index| {
            lab.knobs
                .iter()
                .enumerate()
                .map(|(at, knob)| knob.sample(sobol(index, at, 0)))
                .collect()
        };
        let ends = [0.0, 1.0].map(|end| lab.knobs.iter().map(|knob| knob.value(end)).collect());
        let settings: Vec<Setting> = (scanned..scanned + count).map(sample).chain(ends).collect();
        scanned += count;
        let Some(readings) = lab.read_all(&settings)? else { break };
        let start = |(setting, readings)| Found { setting, readings, slopes: unknown.clone() };
        let mut starts: Vec<Found> = settings.into_iter().zip(readings).map(start).collect();
        starts.sort_by(|a, b| a.cost(lab).total_cmp(&b.cost(lab)));
        for start in starts.into_iter().take(RESTARTS) {
            let found = start.descend(lab)?;
            if found.cost(lab) < best.cost(lab) {
                best = found;
            }
            if lab.is_centred(&best.readings) {
                break;
            }
        }
    }
    Ok(Some(best))
}

/// Gives up the targets that are in the way, one at a time, so that they do not drag the others out
/// of their bands. One that no trial came near goes first.
pub(super) fn give_up_the_hopeless(lab: &mut Lab, mut found: Found) -> Result<Found, RunError> {
    loop {
        let goals = || lab.goals.iter().zip(found.readings.iter()).enumerate();
        let is_out_of_reach = |index: usize, goal: &Goal| {
            goal.sides().any(|side| {
                lab.tried.values().all(|readings| (side * readings[index].offset).min(2.0) > 1.0)
            })
        };
        let missed = goals().filter(|(_, (goal, reading))| {
            goal.weight == 1.0 && goal.miss(reading.offset) > 1.0 + reading.noise
        });
        let ranked = missed.map(|(index, (goal, reading))| {
            (is_out_of_reach(index, goal), goal.miss(reading.offset), goal.target)
        });
        let Some((_, _, target)) = ranked.max_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)))
        else {
            return Ok(found);
        };
        if lab.goals.iter().all(|goal| goal.target == target) {
            return Ok(found);
        }
        let ours = goals().filter(|(_, (goal, _))| goal.target == target);
        let loss: f64 = ours.map(|(_, (goal, reading))| goal.loss(goal.miss(reading.offset))).sum();
        lab.goals
            .iter_mut()
            .filter(|goal| goal.target == target)
            .for_each(|goal| goal.weight = (2.0 / loss).min(0.5));
        found = found.descend(lab)?;
    }
}
