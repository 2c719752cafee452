use crate::games::starflight::GAME;
use crate::games::starflight::crew::{Race, Skill};
use crate::games::starflight::training::{
    Course, Prospects, Talents, TrainingRules, days_to_reach, roll_learn_rate, train,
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

    #[inline]
    fn play(&self, seed: u64, trace: &mut impl Tracer) -> Outcome {
        let Inputs { race, skill, candidates, cancel_after } = self.inputs;
        let mut dice = Dice::new(seed, const { Stream::named("training") });
        // The rate is hidden and independent of the choice, so only the hired recruit needs one.
        let learn_rate = roll_learn_rate(&self.rules, self.race_rate, &mut dice);
        let mut hired = self.prospects.roll(&mut dice);
        tell!(trace, "candidate", "Candidate 1 has {skill} {}.", hired.initial);
        for number in 1..candidates {
            let candidate = self.prospects.roll(&mut dice);
            tell!(
                trace,
                "candidate",
                "Candidate {} has {skill} {}.",
                number + 1,
                candidate.initial
            );
            hired = std::hint::select_unpredictable(
                candidate.initial > hired.initial,
                candidate,
                hired,
            );
        }
        tell!(
            trace,
            "hire",
            "The {race} with {} is hired. Hidden from the player: learn rate {learn_rate}, starport limit {}, ceiling {}.",
            hired.initial,
            hired.limit,
            hired.ceiling,
        );
        let booked_days = days_to_reach(self.prospects.best_limit(), hired.initial, learn_rate);
        let course = Course { booked_days, cancelled_after: cancel_after };
        let graduation =
            train(&self.rules, (hired.initial, hired.limit), learn_rate, course, trace);
        Outcome {
            initial_skill: hired.initial,
            final_skill: graduation.skill,
            days: graduation.days,
            cost: graduation.cost,
            refund: graduation.refund,
        }
    }
}
