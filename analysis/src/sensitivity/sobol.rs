//! Sobol' indices (Sobol', 2001) of a stochastic model's expected value, by pick-and-freeze sampling.
//!
//! A *row* takes two quasi-random settings and plays *mixtures* of them, in which each factor comes from
//! one or the other. All mixtures of a row play the same seeds (common random numbers).
//!
//! Each variance is half the mean product of two differences: Jansen's (1999) estimator for the total
//! index, and Owen's (2013) for the first order. The two differences come from different halves of the
//! seeds, so luck adds nothing to their expected product.

use std::ops::Range;

use starbalance_sim::runner::{Job, Task};

use super::jackknife::{BLOCKS, as_share, jackknife, without};
use super::{Influence, Influences, MOST_LOST, Method, Variances};
use crate::BadInput;
use crate::RunError;
use crate::control::Control;
use crate::measure::fold;
use crate::rare::Runs;
use crate::study::{Stage, Study, equations};
use crate::summary::checked_moments;
use crate::summary::{Merge, Moments, unit_for};
use crate::varied::{MAX_VARIED, SEQUENCE_LENGTH, Varied, sobol};

const FEWEST_ROWS: usize = 2 * BLOCKS;

/// The mixtures of a row. Bit `i` of one says which of the two settings gives factor `i`.
struct Mixtures {
    masks: Vec<u64>,
    /// For each mixture, the index of the one that shares no factor's value with it.
    opposite: Vec<usize>,
    /// Each two that differ in one factor, and that factor.
    edges: Vec<(usize, usize, usize)>,
}

impl Mixtures {
    /// The full design plays every mixture, so that each run serves every index. With many factors that
    /// leaves too few rows, so the other design changes one factor after another in a cycle.
    fn new(factors: usize, is_full: bool) -> Self {
        let all = u64::MAX >> (64 - factors);
        let masks: Vec<u64> = if is_full {
            (0..=all).collect()
        } else {
            (0..factors).flat_map(|step| [all >> step, all ^ (all >> step)]).collect()
        };
        let index_of = |mask: u64| masks.iter().position(|&own| own == mask);
        let edge = |from: usize, factor: usize| {
            index_of(masks[from] | 1 << factor)
                .filter(|&to| to != from)
                .map(|to| (from, to, factor))
        };
        let edges = (0..masks.len())
            .flat_map(|from| (0..factors).filter_map(move |factor| edge(from, factor)))
            .collect();
        Self {
            opposite: masks.iter().filter_map(|mask| index_of(all ^ mask)).collect(),
            edges,
            masks,
        }
    }
}

/// One metric at one mixture of a row.
#[derive(Clone, Copy, Default)]
struct Cell {
    /// The scores of each half of the seeds.
    halves: [Moments; 2],
    /// The root of the sum of squares that rare outcomes would add to plain runs.
    rare_deviation: f64,
    unfinished: f64,
}

/// Sums over rows, for one metric. The variances are in the square of `unit`, which keeps them finite.
#[derive(Clone, Default)]
struct Sums {
    unit: f64,
    rows: f64,
    values: f64,
    unfinished: f64,
    mean: f64,
    luck: f64,
    rare_luck: f64,
    variance: f64,
    first_order: Vec<f64>,
    total: Vec<f64>,
}

impl Sums {
    fn new(factors: usize) -> Self {
        Self {
            unit: unit_for(0.0),
            first_order: vec![0.0; factors],
            total: vec![0.0; factors],
            ..Self::default()
        }
    }

    /// Changes to a unit that is at least as large.
    fn grow_unit(&mut self, unit: f64) {
        if unit > self.unit {
            let ratio = std::mem::replace(&mut self.unit, unit) / unit;
            self.mean *= ratio;
            let shares = self.first_order.iter_mut().chain(&mut self.total);
            shares
                .chain([&mut self.luck, &mut self.rare_luck, &mut self.variance])
                .for_each(|sum| *sum *= ratio * ratio);
        }
    }

    /// `cells` has one for each mixture.
    fn add_row(&mut self, mixtures: &Mixtures, cells: &[Cell], means: &mut Vec<[f64; 2]>) {
        let halves = || cells.iter().flat_map(|cell| &cell.halves).filter(|half| half.n > 0);
        self.values += halves().map(|half| half.n as f64).sum::<f64>();
        self.unfinished += cells.iter().map(|cell| cell.unfinished).sum::<f64>();
        self.grow_unit(unit_for(halves().map(|half| half.max.max(-half.min)).fold(0.0, f64::max)));
        let (unit, scale) = (self.unit, 1.0 / self.unit);
        let both_means = |Cell { halves: [one, other], .. }: &Cell| {
            Some([one.mean()? * scale, other.mean()? * scale])
        };
        means.clear();
        means.extend(cells.iter().map_while(both_means));
        if means.len() < cells.len() {
            return;
        }
        let gap =
            |from: usize, to: usize| [means[to][0] - means[from][0], means[to][1] - means[from][1]];
        let product = |a: [f64; 2], b: [f64; 2]| (a[0] * b[1] + a[1] * b[0]) / 4.0;
        let share = 1.0 / means.len() as f64;
        self.rows += 1.0;
        for (mixture, Cell { halves: [one, other], rare_deviation, .. }) in cells.iter().enumerate()
        {
            let (both, across) = (one.merge(*other), gap(mixture, mixtures.opposite[mixture]));
            self.mean += share * (means[mixture][0] + means[mixture][1]) / 2.0;
            self.luck += share * both.squares_in(unit) / (both.n - 1) as f64;
            self.rare_luck += share * (rare_deviation * scale).powi(2) / both.n as f64;
            self.variance += share * product(across, across);
        }
        let share = self.total.len() as f64 / mixtures.edges.len() as f64;
        for &(from, to, factor) in &mixtures.edges {
            let (here, there) =
                (gap(from, to), gap(mixtures.opposite[to], mixtures.opposite[from]));
            self.total[factor] += share * product(here, here);
            self.first_order[factor] += share * product(here, there);
        }
    }

    fn add(&mut self, mut other: Self) {
        self.grow_unit(other.unit);
        other.grow_unit(self.unit);
        self.rows += other.rows;
        self.values += other.values;
        self.unfinished += other.unfinished;
        self.mean += other.mean;
        self.luck += other.luck;
        self.rare_luck += other.rare_luck;
        self.variance += other.variance;
        let ours = self.first_order.iter_mut().chain(&mut self.total);
        ours.zip(other.first_order.iter().chain(&other.total))
            .for_each(|(ours, theirs)| *ours += theirs);
    }
}

struct Design<'a> {
    study: &'a Study,
    factors: &'a [Varied],
    metrics: &'a [usize],
    mixtures: Mixtures,
    /// The number of rows. It is a power of two, because a Sobol' sequence is most even at those lengths.
    rows: usize,
    /// Seeds in one half, over all rows.
    seeds: u64,
    first_seed: u64,
}

impl Design<'_> {
    fn runs(&self) -> u64 {
        2 * self.seeds * self.mixtures.masks.len() as u64
    }

    /// A budget that does not divide evenly gives some rows a seed more.
    fn seeds_of(&self, row: usize) -> Range<u64> {
        let before = |row: usize| (u128::from(self.seeds) * row as u128 / self.rows as u128) as u64;
        self.first_seed + 2 * before(row)..self.first_seed + 2 * before(row + 1)
    }

    /// For each metric, the sums of each block of rows.
    fn play(&self, control: &Control) -> Result<Vec<Vec<Sums>>, RunError> {
        let rows_each = (self.rows / BLOCKS) as u64;
        let rows_at_once = 4 * self.study.schema().batch_seeds * self.rows as u64 / self.runs();
        let job = Job {
            points: BLOCKS,
            seeds: 0..rows_each,
            batch_seeds: rows_at_once.max(1),
            has_large_results: false,
        };
        let play = |task: &Task| {
            let first = task.point * rows_each as usize;
            let mut runs = Runs::default();
            let play_rows = |rows: Range<u64>| {
                self.play_rows(
                    first + rows.start as usize..first + rows.end as usize,
                    &mut runs,
                    control,
                )
            };
            control.linked(|| task.batches().map(play_rows).collect::<Result<Vec<_>, _>>())
        };
        let mut blocks = vec![vec![Sums::new(self.factors.len()); BLOCKS]; self.metrics.len()];
        fold(&job, play, |task, pieces| {
            for piece in pieces {
                blocks
                    .iter_mut()
                    .zip(piece)
                    .for_each(|(blocks, sums)| blocks[task.point].add(sums));
            }
        })?;
        for blocks in &mut blocks {
            let unit = blocks.iter().map(|block| block.unit).fold(0.0, f64::max);
            blocks.iter_mut().for_each(|block| block.grow_unit(unit));
        }
        Ok(blocks)
    }

    fn play_rows(
        &self,
        rows: Range<usize>,
        runs: &mut Runs,
        control: &Control,
    ) -> Result<Vec<Sums>, RunError> {
        let (schema, masks) = (self.study.schema(), &self.mixtures.masks);
        let mut sums = vec![Sums::new(self.factors.len()); self.metrics.len()];
        let mut cells = vec![vec![Cell::default(); masks.len()]; self.metrics.len()];
        let (mut values, mut means) = (self.study.values(0), Vec::new());
        for row in rows {
            let both = |(index, factor): (usize, &Varied)| {
                [0, 1].map(|side| factor.levels.at(sobol(row, 2 * index + side, self.first_seed)))
            };
            let settings: Vec<[f64; 2]> = self.factors.iter().enumerate().map(both).collect();
            let seeds = self.seeds_of(row);
            for (mixture, mask) in masks.iter().enumerate() {
                for (index, factor) in self.factors.iter().enumerate() {
                    values[factor.parameter] = settings[index][(mask >> index & 1) as usize];
                }
                let model = self
                    .study
                    .model
                    .prepare(&values)
                    .map_err(|conflict| self.conflict_at(&values, &conflict.0))?;
                cells.iter_mut().for_each(|metric| metric[mixture] = Cell::default());
                // Each batch is even in length, and gives a half of itself to each half.
                let most = schema.batch_seeds.next_multiple_of(2);
                for first in seeds.clone().step_by(most as usize) {
                    runs.play(
                        self.study,
                        &*model,
                        first..seeds.end.min(first + most),
                        false,
                        control,
                    )?;
                    for (cells, &metric) in cells.iter_mut().zip(self.metrics) {
                        let (cell, scores) = (&mut cells[mixture], runs.scores(metric));
                        for (side, part) in scores.chunks(scores.len() / 2).enumerate() {
                            let first = first + (side * part.len()) as u64;
                            let more = match runs.is_weighed(metric) {
                                true => Moments::of(part),
                                false => checked_moments(&schema.metrics[metric], part, first)?,
                            };
                            cell.halves[side] = cell.halves[side].merge(more);
                        }
                        let marks =
                            runs.unfinished(metric).filter(|_| schema.metrics[metric].censored);
                        cell.unfinished += marks.map_or(0.0, |marks| {
                            marks.iter().filter(|&&mark| mark == 1.0).count() as f64
                        });
                        let differences = runs
                            .forced(metric)
                            .map(|(_, [base, forced], weight)| weight.sqrt() * (forced - base));
                        cell.rare_deviation = differences
                            .filter(|difference| !difference.is_nan())
                            .fold(cell.rare_deviation, libm::hypot);
                    }
                }
            }
            sums.iter_mut()
                .zip(&cells)
                .for_each(|(sums, cells)| sums.add_row(&self.mixtures, cells, &mut means));
        }
        Ok(sums)
    }

    fn conflict_at(&self, values: &[f64], conflict: &str) -> BadInput {
        let named = self.factors.iter().map(|factor| {
            let parameter = &self.study.schema().parameters[factor.parameter];
            (parameter.name.as_str(), parameter.value(values[factor.parameter]))
        });
        BadInput::new(format!(
            "the ranges hold settings that make no sense. At {}: {conflict}",
            equations(named)
        ))
    }

    fn influences(&self, metric: usize, blocks: &[Sums]) -> Influences {
        let sum = |left_out, term: &dyn Fn(&Sums) -> f64| {
            without(blocks, left_out).map(term).sum::<f64>()
        };
        let share = |term: &dyn Fn(&Sums) -> f64| {
            jackknife(|left_out| sum(left_out, term) / sum(left_out, &|sums| sums.variance))
                .map(as_share)
        };
        let influence = |(index, factor): (usize, &Varied)| Influence {
            varied: factor.clone(),
            first_order: share(&|sums| sums.first_order[index]),
            total: share(&|sums| sums.total[index]),
            swing: None,
            is_rough: false,
        };
        let parameters = self.factors.iter().enumerate().map(influence).collect();
        let mean = |left_out, term: &dyn Fn(&Sums) -> f64| {
            sum(left_out, term) / sum(left_out, &|sums| sums.rows)
        };
        let lost = 1.0 - sum(None, &|sums| sums.rows) / self.rows as f64;
        if lost > MOST_LOST {
            return Influences::missing(metric, lost, parameters);
        }
        let found = Variances {
            unit: blocks[0].unit,
            mean: mean(None, &|sums| sums.mean) * blocks[0].unit,
            explained: jackknife(|left_out| mean(left_out, &|sums| sums.variance)),
            luck: mean(None, &|sums| sums.luck),
            rare_luck: mean(None, &|sums| sums.rare_luck),
            unfinished: sum(None, &|sums| sums.unfinished) / self.runs() as f64,
            applies: sum(None, &|sums| sums.values) / self.runs() as f64,
        };
        Influences::new(metric, found, parameters)
    }

    /// The seeds that each half of a row should have, by what this design found. More rows cover the
    /// space better, while more seeds reduce the noise in a product of differences.
    fn seeds_wanted(&self, blocks: &[Sums]) -> f64 {
        let mut all = Sums::new(self.factors.len());
        blocks.iter().for_each(|block| all.add(block.clone()));
        let applies = all.values / self.runs() as f64;
        let against_luck = (2.0 * all.luck / all.variance.max(all.luck / 32.0)).max(1.0);
        let against_nulls = if applies < 1.0 { 64.0 } else { 1.0 };
        against_luck.max(against_nulls) / applies.max(0.01)
    }
}

pub(super) fn indices(
    study: &Study,
    factors: &[Varied],
    metrics: &[usize],
    budget: u64,
    control: &Control,
) -> Result<(Method, Vec<Influences>), RunError> {
    if factors.len() > MAX_VARIED {
        return Err(BadInput::new(format!(
            "at most {MAX_VARIED} parameters can be varied and swept together."
        ))
        .into());
    }
    let ring = 2 * factors.len();
    study.seeds_within(budget, 2 * ring, 2 * FEWEST_ROWS as u64)?;
    let design = |is_full: bool, runs: u64, seeds_wanted: f64, first_seed: u64| {
        let mixtures = Mixtures::new(factors.len(), is_full);
        let seeds = (runs / (2 * mixtures.masks.len() as u64)).max(FEWEST_ROWS as u64);
        let rows = ((seeds as f64 / seeds_wanted) as usize).clamp(FEWEST_ROWS, SEQUENCE_LENGTH);
        Design { study, factors, metrics, mixtures, rows: 1 << rows.ilog2(), seeds, first_seed }
    };
    let pilot = design(false, budget / 100, 2.0, study.first_seed_of(Stage::Pilot));
    let wanted =
        pilot.play(control)?.iter().map(|blocks| pilot.seeds_wanted(blocks)).fold(1.0, f64::max);
    let runs = budget - pilot.runs();
    let is_full = factors.len() <= 6 && (runs >> (factors.len() + 1)) as f64 / wanted >= 2048.0;
    let main = design(is_full, runs, wanted, study.seeds.start);
    let found = metrics
        .iter()
        .zip(main.play(control)?)
        .map(|(&metric, blocks)| main.influences(metric, &blocks));
    Ok((
        Method::Sobol { settings: (main.rows * main.mixtures.masks.len()) as u64 },
        found.collect(),
    ))
}
