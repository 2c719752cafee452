//! Adding seeds, four times as many at each look, until every claim is decided or the budget is spent.

use std::cell::RefCell;
use std::collections::HashMap;

use super::plan::{Claim, Look, Plan, Ruling};
use crate::RunError;
use crate::compare::{CompareOptions, compare};
use crate::control::Control;
use crate::measure::{Blocks, measure};
use crate::study::{SEED_LIMIT, Study};
use crate::summary::Measured;
use crate::summary::interval::Confidence;
use crate::target::{Form, Outcome, Stat, Target};

const GROWTH: u64 = 4;

#[derive(Clone, Copy)]
pub(super) struct Allowance {
    pub budget: u64,
    /// How many intervals share the 5% chance of a wrong verdict, at each look.
    pub intervals: usize,
}

pub(super) struct SequentialTest {
    /// For each place and request.
    pub seen: Vec<Vec<Measured>>,
    /// For each claim, with the seeds that it rests on.
    pub rulings: Vec<(Ruling, u64)>,
}

impl SequentialTest {
    /// With one parameter at another value, if `change` says so.
    pub fn run(
        plan: &Plan,
        change: Option<(usize, f64)>,
        allowance: Allowance,
        control: &Control,
    ) -> Result<Self, RunError> {
        let (study, places) = (plan.study, plan.points.len());
        let can_pair = |claim: &Claim| {
            matches!(plan.target(claim), Target { stat: Stat::Mean, form: Form::Trend { .. }, .. })
        };
        let for_pairs = if plan.claims.iter().any(can_pair) { allowance.budget / 4 } else { 0 };
        let first = plan.first_seeds().max(plan.seeds_to_trust(allowance.budget));
        let first = first.min(allowance.budget / places.max(1) as u64).max(2);
        let looks = 3 + (allowance.budget / first).max(1).ilog(GROWTH);
        let confidence = Confidence::shared_by(allowance.intervals * looks as usize).exact();
        let mut seen = vec![vec![Measured::default(); plan.requests.len()]; places];
        let mut rulings: Vec<Option<(Ruling, u64)>> = vec![None; plan.claims.len()];
        let (mut open, mut seeds, mut left): (Vec<usize>, _, _) =
            ((0..plan.claims.len()).collect(), 0, allowance.budget - for_pairs);
        let mut played = vec![0; places];
        while !open.is_empty() {
            let mut needed: Vec<usize> =
                open.iter().flat_map(|&claim| plan.claims[claim].places.iter().copied()).collect();
            needed.sort_unstable();
            needed.dedup();
            let wanted = (GROWTH * seeds).max(first);
            let most =
                (seeds + left / needed.len() as u64).min(SEED_LIMIT - study.seeds.start).max(first);
            let (next, is_last) = (wanted.min(most), wanted >= most);
            let setting = |&place: &usize| study.values_with(plan.points[place], change);
            let blocks = Blocks::whole(study.seeds.start + seeds..study.seeds.start + next);
            for needed in needed.chunks(1024) {
                let settings: Vec<_> = needed.iter().map(setting).collect();
                for (&place, more) in
                    needed.iter().zip(measure(study, &settings, blocks, &plan.requests, control)?)
                {
                    seen[place]
                        .iter_mut()
                        .zip(more.into_iter().flatten())
                        .for_each(|(all, more)| all.append(more));
                    played[place] = next;
                }
            }
            (left, seeds) = (left.saturating_sub((next - seeds) * needed.len() as u64), next);
            // One point that fails settles its target.
            let mut has_failed = vec![false; study.targets.len()];
            open.retain(|&index| {
                let claim = &plan.claims[index];
                let ruling =
                    plan.rule(claim, &seen, Look { confidence, seeds, is_last }, &|_| None);
                has_failed[claim.target] |= ruling.outcome == Outcome::Fail;
                rulings[index].insert((ruling, seeds)).0.outcome == Outcome::Undecided && !is_last
            });
            open.retain(|&index| !has_failed[plan.claims[index].target]);
        }
        let mut test = Self { seen, rulings: rulings.into_iter().flatten().collect() };
        // Seeds that were added for another target may have brought a further extreme.
        for (claim, ruling) in plan
            .claims
            .iter()
            .zip(&mut test.rulings)
            .filter(|(claim, _)| plan.target(claim).stat.is_extreme())
        {
            if ruling.0.outcome == Outcome::Pass && claim.places.len() == 1 {
                let seeds = played[claim.places[0]];
                *ruling = (
                    plan.rule(
                        claim,
                        &test.seen,
                        Look { confidence, seeds, is_last: true },
                        &|_| None,
                    ),
                    seeds,
                );
            }
        }
        let is_open = |&index: &usize| {
            let claim = &plan.claims[index];
            can_pair(claim)
                && test.rulings[index].0.outcome == Outcome::Undecided
                && test.outcome(plan, claim.target) == Outcome::Undecided
        };
        let open: Vec<usize> = (0..plan.claims.len()).filter(is_open).collect();
        test.pair_up(plan, &open, change, (for_pairs, confidence), control)?;
        Ok(test)
    }

    /// A small step of a trend is lost in the intervals of its two ends, but shows seed by seed.
    fn pair_up(
        &mut self,
        plan: &Plan,
        open: &[usize],
        change: Option<(usize, f64)>,
        (budget, confidence): (u64, Confidence),
        control: &Control,
    ) -> Result<(), RunError> {
        let look = |seeds| Look { confidence, seeds, is_last: true };
        let steps = RefCell::new(Vec::new());
        for &index in open {
            plan.rule(&plan.claims[index], &self.seen, look(self.rulings[index].1), &|step| {
                steps.borrow_mut().push((index, step));
                None
            });
        }
        let (study, steps, mut changes) = (plan.study, steps.into_inner(), HashMap::new());
        let count = budget / (2 * steps.len().max(1) as u64);
        for (index, step) in steps.into_iter().filter(|_| count > 1) {
            let [from, to] = step.map(|place| Study {
                base: study.values_with(plan.points[place], change),
                axes: Vec::new(),
                has_listed_points: false,
                labels: None,
                seeds: study.seeds.start..study.seeds.start + count,
                has_stated_seeds: true,
                ..study.clone()
            });
            let options = CompareOptions {
                metrics: vec![plan.target(&plan.claims[index]).metric],
                ..CompareOptions::default()
            };
            changes.insert(
                (index, step),
                compare(&from, &to, &options, control)?.rows[0].pair.difference(confidence),
            );
        }
        for &index in open {
            self.rulings[index].0 =
                plan.rule(&plan.claims[index], &self.seen, look(self.rulings[index].1), &|step| {
                    *changes.get(&(index, step))?
                });
        }
        Ok(())
    }

    /// The rulings on one target's claims, each with the claim's place in the plan.
    pub fn on<'a>(
        &'a self,
        plan: &'a Plan,
        target: usize,
    ) -> impl Iterator<Item = (usize, &'a (Ruling, u64))> + Clone {
        let from = plan.claims.partition_point(|claim| claim.target < target);
        (from..plan.claims.len())
            .take_while(move |&claim| plan.claims[claim].target == target)
            .map(|claim| (claim, &self.rulings[claim]))
    }

    /// Undecided for a target that matches no point.
    pub fn outcome(&self, plan: &Plan, target: usize) -> Outcome {
        self.on(plan, target)
            .map(|(_, (ruling, _))| ruling.outcome)
            .max()
            .unwrap_or(Outcome::Undecided)
    }
}
