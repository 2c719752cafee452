use crate::games::starflight::GAME;
use crate::games::starflight::crew::{BERTHS, Crew, Race, Skill};
use crate::games::starflight::healing::{Hospital, VehicleCare, Ward, heal};
use crate::games::starflight::party::OnBoardRules;
use crate::games::starflight::{FULL, skill_level};
use crate::prelude::*;

parameters! {
    pub struct Inputs {
        /// Where they recover.
        place: Place = Place::Ship => options();
        /// Wounded members, the doctor apart.
        patients: u32 = 2 => range(0, BERTHS as u32 - 1, "members").usual(1, 5);
        /// The health of each. If random, each has from 1 to 99.
        health: Option<u32> = None => range(1, FULL, "percent").usual(1, 99);
        /// The doctor's skill.
        doctor_skill: u32 = 120 => skill_level();
        /// The doctor's own health. At 0, or in a coma, the next best takes over.
        doctor_health: u32 = 100 => range(0, FULL, "percent").usual(0, FULL);
        /// The skill in medicine of the other five, the captain among them.
        crew_skill: u32 = 30 => skill_level();
        /// Time after which a recovery counts as unfinished.
        most_hours: u32 = 5000 => range(1, 100_000, "hours").usual(24, 5000);
    }
}

choice! {
    pub enum Place { Ship = "ship", Vehicle = "vehicle", Starport = "starport" }
}

bundle! {
    pub struct Setting { inputs: Inputs, on_board: OnBoardRules, care: VehicleCare, hospital: Hospital }
}

metrics! {
    pub struct Outcome {
        /// Time until all the living are at full health. In an unfinished run, the time so far.
        hours: u32 => lower_is_better("hours").headline();
        /// Time with somebody in a coma.
        coma_hours: u32 => lower_is_better("hours");
        /// Somebody else holds the doctor's post at the start.
        doctor_replaced: bool => lower_is_better("").uncensored();
        /// Time runs out first.
        unfinished: bool => lower_is_better("");
    }
}

pub struct Healing(Setting);

impl Model for Healing {
    const NAME: &str = "healing";
    const GAME: &str = GAME;
    const DOC: &str = "Wounded members recover on board, in the vehicle or at starport.";
    const BATCH_SEEDS: u64 = 256;

    type Setting = Setting;
    type Outcome = Outcome;

    fn prepare(setting: Setting) -> Result<Self, Conflict> {
        Ok(Self(setting))
    }

    fn play(&self, seed: u64, trace: &mut impl Tracer) -> Outcome {
        let Setting { inputs, on_board, care, hospital } = &self.0;
        let OnBoardRules { crew: rules, medicine, sick_bay } = on_board;
        let ward = match inputs.place {
            Place::Ship => Ward::ship(medicine, sick_bay),
            Place::Vehicle => Ward::vehicle(medicine, care),
            Place::Starport => Ward::starport(medicine, sick_bay, hospital),
        };
        let mut dice = Dice::new(seed, const { Stream::named("healing") });
        let mut crew =
            Crew::of_one_race(Race::Human, Skill::Medicine, inputs.doctor_skill, inputs.crew_skill);
        let doctor = BERTHS - 1;
        for berth in (0..doctor).rev().take(inputs.patients as usize) {
            let health = inputs.health.unwrap_or(dice.whole(Span { low: 1, high: FULL - 1 }));
            crew.wound(&rules.coma, berth, FULL - health, trace);
        }
        crew.wound(&rules.coma, doctor, FULL - inputs.doctor_health, trace);
        let doctor_replaced = crew.officer(Skill::Medicine) != Some(doctor);
        let is_hurt = |crew: &Crew| (1..FULL).contains(&crew.lowest_health());
        let (mut hours, mut coma_hours) = (0, 0);
        while is_hurt(&crew) && hours < inputs.most_hours {
            hours += 1;
            coma_hours += u32::from(crew.lowest_health() <= rules.coma.coma_health);
            trace.date("Hour", hours);
            heal(rules, ward, &mut crew, 1, trace);
        }
        Outcome { hours, coma_hours, doctor_replaced, unfinished: is_hurt(&crew) }
    }
}
