use crate::games::starflight::GAME;
use crate::games::starflight::crew::{Race, Skill};
use crate::games::starflight::training::{
    Aptitude, Course, Prospects, Talents, TrainingRules, days_to_reach, learn_rate, train,
};
use crate::prelude::*;

parameters! {
    pub struct Inputs {
        /// The recruit's race.
        race: Race = Race::Velox => options();
        /// The skill to train.
        skill: Skill = Skill::Navigation => options();
        /// Recruits to choose from. The one with the highest initial skill is hired.
        candidates: u32 = 1 => range(1, 10_000, "recruits").usual(1, 10);
        /// The player cancels the course after this many days.
        cancel_after: u32 = 100_000 => range(0, 100_000, "days").usual(0, 40);
    }
}

bundle! {
    pub struct Setting { inputs: Inputs, rules: TrainingRules, talents: Talents }
}

metrics! {
    pub struct Outcome {
        /// Skill of the recruit when hired.
        initial_skill: u32 => higher_is_better("skill");
        /// Skill after training.
        final_skill: u32 => higher_is_better("skill").headline();
        /// Time in training.
        days: u32 => lower_is_better("days");
        /// Price of the training, after the refund.
        cost: f64 => lower_is_better("credits");
        /// Money back for days booked and not used.
        refund: f64 => neutral("credits");
    }
}

pub struct Training {
    inputs: Inputs,
    rules: TrainingRules,
    prospects: Prospects,
    race_rate: u32,
}

impl Model for Training {
    const NAME: &str = "training";
    const GAME: &str = GAME;
    const DOC: &str = "Hire a recruit and train one skill as far as starport can.";

    type Setting = Setting;
    type Outcome = Outcome;

    fn prepare(Setting { inputs, rules, talents }: Setting) -> Result<Self, Conflict> {
        let prospects = Prospects::new(&rules, &talents, inputs.race, inputs.skill);
        Ok(Self { race_rate: talents.learn_rate[inputs.race], inputs, rules, prospects })
    }

    fn play(&self, seed: u64, trace: &mut impl Tracer) -> Outcome {
        self.hire::<1>(seed, trace).train(self, 0, trace)
    }

    #[inline(always)]
    fn play_many(&self, first_seed: u64, runs: usize, record: impl FnMut(usize, Outcome)) {
        side_by_side(
            (first_seed, runs, LANES),
            #[inline(always)]
            |seed| self.hire::<LANES>(seed, &mut Silent),
            #[inline(always)]
            |hired, lane| hired.train(self, lane, &mut Silent),
            record,
        );
    }
}

const LANES: usize = 64;

/// The recruit that each of `N` consecutive seeds has hired.
struct Hired<const N: usize> {
    initial: [u32; N],
    limit: [u32; N],
    learn_rate: [u32; N],
}

impl Training {
    #[inline(always)]
    fn hire<const N: usize>(&self, first_seed: u64, trace: &mut impl Tracer) -> Hired<N> {
        let mut dice = DiceRow::<N>::new(first_seed, const { Stream::named("training") });
        let mut hired = Hired { initial: [0; N], limit: [0; N], learn_rate: [0; N] };
        // The rate is hidden and has no part in the choice, so only the hired recruit needs one.
        for lane in 0..N {
            hired.learn_rate[lane] = learn_rate(&self.rules, self.race_rate, dice.roll(lane));
        }
        for number in 1..=self.inputs.candidates {
            for lane in 0..N {
                let rolls = [dice.roll(lane), dice.roll(lane), dice.roll(lane)];
                let Aptitude { initial, limit, .. } = self.prospects.aptitude(rolls);
                tell!(
                    trace,
                    "candidate",
                    "Candidate {number} has {} {initial}.",
                    self.inputs.skill
                );
                let is_best = (number == 1) | (initial > hired.initial[lane]);
                hired.limit[lane] = if is_best { limit } else { hired.limit[lane] };
                hired.initial[lane] = initial.max(hired.initial[lane]);
            }
        }
        hired
    }
}

impl<const N: usize> Hired<N> {
    #[inline(always)]
    fn train(&self, model: &Training, lane: usize, trace: &mut impl Tracer) -> Outcome {
        let (initial, limit, rate) = (self.initial[lane], self.limit[lane], self.learn_rate[lane]);
        tell!(
            trace,
            "hire",
            "The {} with {initial} is hired. Hidden from the player: learn rate {rate}, starport limit {limit}.",
            model.inputs.race,
        );
        let booked_days = days_to_reach(model.prospects.best_limit(), initial, rate);
        let course = Course { booked_days, cancelled_after: model.inputs.cancel_after };
        let graduation = train(&model.rules, (initial, limit), rate, course, trace);
        Outcome {
            initial_skill: initial,
            final_skill: graduation.skill,
            days: graduation.days,
            cost: graduation.cost,
            refund: graduation.refund,
        }
    }
}
