//! Adding seeds, four times as many at each look, until every claim is decided or the budget is spent.

use super::plan::{Plan, Ruling};
use crate::control::Control;
use crate::measure::{Blocks, Measured, measure};
use crate::run::RunError;
use crate::study::SEED_LIMIT;
use crate::summary::interval::Confidence;
use crate::target::Outcome;

const GROWTH: u64 = 4;

#[derive(Clone, Copy)]
pub(super) struct Allowance {
    /// At each point, for the first look.
    pub first_seeds: u64,
    pub budget: u64,
    /// How many intervals share the 5% chance of a wrong verdict, at each look.
    pub intervals: usize,
}

pub(super) struct Trial {
    /// For each place and gauge.
    pub seen: Vec<Vec<Measured>>,
    /// For each claim, with the seeds that it rests on.
    pub rulings: Vec<(Ruling, u64)>,
}

impl Trial {
    /// With one parameter at another value, if `change` says so.
    pub fn hold(
        plan: &Plan,
        change: Option<(usize, f64)>,
        allowance: Allowance,
        control: &Control,
    ) -> Result<Self, RunError> {
        let (study, places) = (plan.study, plan.points.len());
        let first = allowance.first_seeds.min(allowance.budget / places.max(1) as u64).max(2);
        let looks = 2 + (allowance.budget / first).max(1).ilog(GROWTH);
        let confidence = Confidence::shared_by(allowance.intervals * looks as usize);
        let mut seen = vec![vec![Measured::empty(); plan.gauges.len()]; places];
        let mut rulings: Vec<Option<(Ruling, u64)>> = vec![None; plan.claims.len()];
        let (mut open, mut seeds, mut left): (Vec<usize>, _, _) =
            ((0..plan.claims.len()).collect(), 0, allowance.budget);
        while !open.is_empty() {
            let mut needed: Vec<usize> =
                open.iter().flat_map(|&claim| plan.claims[claim].places.iter().copied()).collect();
            needed.sort_unstable();
            needed.dedup();
            let wanted = (GROWTH * seeds).max(first);
            let most =
                (seeds + left / needed.len() as u64).min(SEED_LIMIT - study.seeds.start).max(2);
            let (next, is_last) = (wanted.min(most), wanted >= most);
            let setting = |&place: &usize| study.values_with(plan.points[place], change);
            let blocks = Blocks::whole(study.seeds.start + seeds..study.seeds.start + next);
            for needed in needed.chunks(1024) {
                let settings: Vec<_> = needed.iter().map(setting).collect();
                for (&place, more) in
                    needed.iter().zip(measure(study, &settings, blocks, &plan.gauges, control)?)
                {
                    seen[place]
                        .iter_mut()
                        .zip(more.into_iter().flatten())
                        .for_each(|(all, more)| all.append(more));
                }
            }
            (left, seeds) = (left.saturating_sub((next - seeds) * needed.len() as u64), next);
            // One point that fails settles its target.
            let mut has_failed = vec![false; study.targets.len()];
            open.retain(|&index| {
                let claim = &plan.claims[index];
                let ruling = plan.rule(claim, &seen, confidence, is_last);
                has_failed[claim.target] |= ruling.outcome == Outcome::Fail;
                rulings[index].insert((ruling, seeds)).0.outcome == Outcome::Undecided && !is_last
            });
            open.retain(|&index| !has_failed[plan.claims[index].target]);
        }
        Ok(Self { seen, rulings: rulings.into_iter().flatten().collect() })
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
