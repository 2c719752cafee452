//! A group sequential test: seeds are added in stages until every claim is decided or the budget is
//! spent. The claims are judged after each stage, which is called a *look*. The looks share the error
//! rate equally (Bonferroni), so stopping early raises no false alarms.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::Range;

use super::plan::{Claim, Look, PairedChange, Plan, Ruling};
use crate::Estimate;
use crate::RunError;
use crate::compare::{CompareOptions, compare};
use crate::control::Control;
use crate::measure::{Blocks, measure};
use crate::study::{SEED_LIMIT, Study};
use crate::summary::Measured;
use crate::summary::interval::Confidence;
use crate::target::{Form, Outcome, Stat, Target};

/// Each look has this many times the seeds of the one before.
const GROWTH: u64 = 4;
/// The looks that the error rate allows for, beyond those that growth alone would take.
const SPARE_LOOKS: u32 = 3;
/// One part in this many of the budget is kept for paired comparisons, if any target is a trend.
const PAIRS_PART: u64 = 4;
/// Measuring no more points than this at a time bounds the memory.
const POINTS_AT_ONCE: usize = 1024;

/// The runs and the error rate that one test may spend.
#[derive(Clone, Copy)]
pub(super) struct Allowance {
    pub budget: u64,
    /// How many intervals share the 5% chance of a wrong verdict, at each look.
    pub intervals: usize,
}

pub(super) struct SequentialTest<'a> {
    plan: &'a Plan<'a>,
    /// A parameter and the value that it has in place of the study's.
    change: Option<(usize, f64)>,
    control: &'a Control,
    confidence: Confidence,
    /// What has been measured, for each of the plan's points and each request.
    pub seen: Vec<Vec<Measured>>,
    /// One for each claim.
    rulings: Vec<Ruling>,
}

/// Whether a claim is about a trend in a mean, whose steps can be measured seed by seed.
fn can_pair(plan: &Plan, claim: &Claim) -> bool {
    matches!(plan.target(claim), Target { stat: Stat::Mean, form: Form::Trend { .. }, .. })
}

impl<'a> SequentialTest<'a> {
    /// Tests every claim of a plan, with one parameter at another value if `change` says so.
    pub fn run(
        plan: &'a Plan<'a>,
        change: Option<(usize, f64)>,
        Allowance { budget, intervals }: Allowance,
        control: &'a Control,
    ) -> Result<Self, RunError> {
        let has_trends = plan.claims.iter().any(|claim| can_pair(plan, claim));
        let for_pairs = if has_trends { budget / PAIRS_PART } else { 0 };
        let first_seeds = plan.first_seeds().max(plan.seeds_to_trust(budget));
        let first_seeds = first_seeds.min(budget / plan.points.len().max(1) as u64).max(2);
        let looks = SPARE_LOOKS + (budget / first_seeds).max(1).ilog(GROWTH);
        let confidence = Confidence::shared_by(intervals * looks as usize).exact();
        let seen = vec![vec![Measured::default(); plan.requests.len()]; plan.points.len()];
        let mut test = Self { plan, change, control, confidence, seen, rulings: Vec::new() };
        let seeds_played = test.look_until_decided(first_seeds, budget - for_pairs)?;
        test.review_extremes(&seeds_played);
        test.pair_undecided_trends(for_pairs)?;
        Ok(test)
    }

    /// Adds seeds at the points of the undecided claims until there are none, or no runs are left.
    /// Returns the number of seeds that each point has played.
    fn look_until_decided(
        &mut self,
        first_seeds: u64,
        mut runs_left: u64,
    ) -> Result<Vec<u64>, RunError> {
        let (plan, study) = (self.plan, self.plan.study);
        let mut rulings = vec![None; plan.claims.len()];
        let mut undecided: Vec<usize> = (0..plan.claims.len()).collect();
        let (mut seeds, mut seeds_played) = (0, vec![0; plan.points.len()]);
        while !undecided.is_empty() {
            let mut needed: Vec<usize> = undecided
                .iter()
                .flat_map(|&claim| plan.claims[claim].point_indices.iter().copied())
                .collect();
            needed.sort_unstable();
            needed.dedup();
            let wanted = (GROWTH * seeds).max(first_seeds);
            let affordable = seeds + runs_left / needed.len() as u64;
            let most = affordable.min(SEED_LIMIT - study.seeds.start).max(first_seeds);
            let next = wanted.min(most);
            self.play(&needed, study.seeds.start + seeds..study.seeds.start + next)?;
            needed.iter().for_each(|&index| seeds_played[index] = next);
            runs_left = runs_left.saturating_sub((next - seeds) * needed.len() as u64);
            seeds = next;
            let look = Look { confidence: self.confidence, seeds, is_last: wanted >= most };
            // One claim that fails settles its target, whose other claims then need no more runs.
            let mut has_failed = vec![false; study.targets.len()];
            undecided.retain(|&index| {
                let claim = &plan.claims[index];
                let ruling = rulings[index].insert(plan.rule(claim, &self.seen, look, &|_| None));
                has_failed[claim.target] |= ruling.outcome == Outcome::Fail;
                ruling.outcome == Outcome::Undecided && !look.is_last
            });
            undecided.retain(|&index| !has_failed[plan.claims[index].target]);
        }
        self.rulings = rulings.into_iter().flatten().collect();
        Ok(seeds_played)
    }

    /// Plays more seeds at some of the plan's points, and adds them to what has been seen.
    fn play(&mut self, point_indices: &[usize], seeds: Range<u64>) -> Result<(), RunError> {
        let (Plan { study, points, requests, .. }, blocks) = (self.plan, Blocks::whole(seeds));
        for indices in point_indices.chunks(POINTS_AT_ONCE) {
            let settings: Vec<_> = indices
                .iter()
                .map(|&index| study.values_with(points[index], self.change))
                .collect();
            let measured = measure(study, &settings, blocks, requests, self.control)?;
            for (&index, more) in indices.iter().zip(measured) {
                let pairs = self.seen[index].iter_mut().zip(more.into_iter().flatten());
                pairs.for_each(|(all, more)| all.append(more));
            }
        }
        Ok(())
    }

    fn final_ruling(&self, claim: usize, seeds: u64, paired: PairedChange) -> Ruling {
        let look = Look { confidence: self.confidence, seeds, is_last: true };
        self.plan.rule(&self.plan.claims[claim], &self.seen, look, paired)
    }

    /// Judges each minimum or maximum that passed once more, because seeds that were added later for
    /// another target may have brought a further extreme.
    fn review_extremes(&mut self, seeds_played: &[u64]) {
        for (index, claim) in self.plan.claims.iter().enumerate() {
            if let [point] = claim.point_indices[..]
                && self.plan.target(claim).stat.is_extreme()
                && self.rulings[index].outcome == Outcome::Pass
            {
                self.rulings[index] = self.final_ruling(index, seeds_played[point], &|_| None);
            }
        }
    }

    /// Measures the undecided steps of trends as paired differences, under common random numbers.
    /// That can prove a small step even where the intervals of its two ends overlap.
    fn pair_undecided_trends(&mut self, budget: u64) -> Result<(), RunError> {
        let plan = self.plan;
        let is_undecided = |&index: &usize| {
            can_pair(plan, &plan.claims[index])
                && self.rulings[index].outcome == Outcome::Undecided
                && self.outcome(plan.claims[index].target) == Outcome::Undecided
        };
        let undecided: Vec<usize> = (0..plan.claims.len()).filter(is_undecided).collect();
        // A first ruling only notes which steps it would like to have measured.
        let steps = RefCell::new(Vec::new());
        for &index in &undecided {
            self.final_ruling(index, self.rulings[index].seeds, &|step| {
                steps.borrow_mut().push((index, step));
                None
            });
        }
        let (steps, mut changes) = (steps.into_inner(), HashMap::new());
        let seeds = budget / (2 * steps.len().max(1) as u64);
        for (index, step) in steps.into_iter().filter(|_| seeds > 1) {
            let metric = plan.target(&plan.claims[index]).metric;
            changes.insert((index, step), self.paired_change(metric, step, seeds)?);
        }
        for index in undecided {
            let paired = |step| *changes.get(&(index, step))?;
            self.rulings[index] = self.final_ruling(index, self.rulings[index].seeds, &paired);
        }
        Ok(())
    }

    /// The change in a metric's mean between two of the plan's points, which play the same seeds.
    fn paired_change(
        &self,
        metric: usize,
        step: [usize; 2],
        seeds: u64,
    ) -> Result<Option<Estimate>, RunError> {
        let study = self.plan.study;
        let [from, to] = step.map(|index| self.plan.points[index]).map(|point| Study {
            base: study.values_with(point, self.change),
            ..study.at(point).with_seeds(study.seeds.start..study.seeds.start + seeds)
        });
        let options = CompareOptions { metrics: vec![metric], ..CompareOptions::default() };
        Ok(compare(&from, &to, &options, self.control)?.rows[0].pair.difference(self.confidence))
    }

    /// Each claim of one target, with its ruling.
    pub fn rulings_on(&self, target: usize) -> impl Iterator<Item = (&Claim, &Ruling)> + Clone {
        let first = self.plan.claims.partition_point(|claim| claim.target < target);
        let rest = self.plan.claims[first..].iter().zip(&self.rulings[first..]);
        rest.take_while(move |(claim, _)| claim.target == target)
    }

    /// The worst outcome of a target's claims. A target that matches no point is undecided.
    pub fn outcome(&self, target: usize) -> Outcome {
        self.rulings_on(target)
            .map(|(_, ruling)| ruling.outcome)
            .max()
            .unwrap_or(Outcome::Undecided)
    }
}
