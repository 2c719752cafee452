//! A shopping or smuggling mission: dice for events, and pay to match.

use super::community::{CommunityRules, Scale};
use super::volley::statistic;

use crate::parameter::Spec;
use crate::prelude::*;

choice! { pub enum Mission { Shopping = "shopping", Smuggling = "smuggling" } }
choice! {
    pub enum Event {
        Spoilage = "spoilage",
        Breakdown = "breakdown",
        Bargain = "bargain",
        Patrol = "patrol",
    }
}

fn credits() -> Spec {
    range(0, 1e9, "credits")
}

parameters! {
    pub struct Inputs {
        /// The kind of mission.
        mission: Mission = Mission::Shopping => options();
        /// Stages of the journey. Each rolls for every event.
        legs: u32 = 3 => range(1, 100, "legs");
        /// The ship's engineering, which meets spoilage and breakdowns and sets the bonus.
        engineering: u32 = 17 => statistic();
        /// The ship's luck, which meets bargains and patrols.
        luck: u32 = 17 => statistic();
    }

    pub struct CargoRunRules in "cargo_run" {
        /// Pay for a whole cargo, before the bonus.
        fee: Per<Mission, f64> = &[1000.0, 1400.0] => credits()
            .source(assumed("the smuggler's premium about covers a typical player's risk"));
        /// Chance of each event on each leg.
        event_chance: Per<Mission, Per<Event, f64>> =
            &[&[0.2, 0.1, 0.1, 0.0], &[0.2, 0.1, 0.1, 0.15]] => chance()
            .source(assumed("one or two events in a mission, and patrols only for smugglers"));
        /// Added to the fee for engineering at the top of the range. It is 0 at the bottom.
        bonus: f64 = 0.2 => range(0, 100, "share")
            .source(assumed("the statistic matters, but less than the cargo"));
        /// The share of the remaining cargo that spoils after a failed check.
        spoiled: f64 = 0.25 => share().source(assumed("a setback, not a ruin"));
        /// The bill for a breakdown after a failed check.
        repair_bill: f64 = 150.0 => credits().source(assumed("less than spoilage costs"));
        /// The gain from a bargain after a passed check.
        bargain_gain: f64 = 200.0 => credits().source(assumed("about makes up for one mishap"));
        /// The fine when a patrol seizes the cargo after a failed check.
        fine: f64 = 500.0 => credits().source(assumed("being caught is worse than staying home"));
    }
}

bundle! {
    pub struct Setting { inputs: Inputs, rules: CargoRunRules, community: CommunityRules }
}

metrics! {
    pub struct Outcome {
        /// The fee and bargains, less bills and fines.
        pay: f64 => higher_is_better("credits").headline();
        /// The pay is below 0.
        at_a_loss: bool => lower_is_better("");
        /// A patrol seizes the cargo.
        caught: bool => lower_is_better("");
        /// The share of the cargo that arrives, unless it is seized.
        delivered: Option<f64> => higher_is_better("share");
        /// Events on the way. Each calls for one check.
        events: u32 => neutral("events");
        /// The share of checks passed, if there are any.
        checks_passed: Option<f64> => higher_is_better("share");
    }
}

pub struct CargoRun {
    inputs: Inputs,
    rules: CargoRunRules,
    scale: Scale,
    /// With the bonus.
    fee: f64,
}

/// A mission under way.
struct Journey {
    cargo: f64,
    credits: f64,
    caught: bool,
    events: u32,
    passed: u32,
}

impl Model for CargoRun {
    const NAME: &str = "cargo_run";
    const GAME: &str = super::GAME;
    const DOC: &str = "A shopping or smuggling mission meets random events and is paid.";

    type Setting = Setting;
    type Outcome = Outcome;

    fn prepare(Setting { inputs, rules, community }: Setting) -> Result<Self, Conflict> {
        let scale = Scale::new(&community)?;
        let bonus = rules.bonus * scale.standing(inputs.engineering);
        let fee = rules.fee[inputs.mission] * (1.0 + bonus).max(0.0);
        Ok(Self { inputs, rules, scale, fee })
    }

    fn play(&self, seed: u64, trace: &mut impl Tracer) -> Outcome {
        let Self { inputs, rules, scale, fee } = self;
        tell!(
            trace,
            "start",
            "A {} mission of {} is worth {fee:.0} credits. Checks run from {} to {}.",
            inputs.mission,
            counted(inputs.legs, "leg"),
            scale.range.low,
            scale.range.high,
        );
        let mut dice = Dice::new(seed, const { Stream::named("cargo_run") });
        let mut journey = Journey { cargo: 1.0, credits: 0.0, caught: false, events: 0, passed: 0 };
        for leg in 1..=inputs.legs {
            let events_before = journey.events;
            // Rolling for the whole leg first lets the processor work ahead of the branches.
            let mut rolls = [(false, Roll::default()); Event::ALL.len()];
            for (rolled, &event) in rolls.iter_mut().zip(Event::ALL) {
                *rolled = (dice.chance(rules.event_chance[inputs.mission][event]), dice.roll());
            }
            for (&event, (happens, roll)) in Event::ALL.iter().zip(rolls) {
                if happens {
                    self.meet(event, scale.difficulty(roll), leg, &mut journey, trace);
                }
            }
            if journey.events == events_before {
                tell!(trace, "leg", "Leg {leg}: nothing happens.");
            }
            if journey.caught {
                break;
            }
        }

        let Journey { cargo, credits, caught, events, passed } = journey;
        let pay = exact::subtract(fee * cargo, -credits);
        tell!(
            trace,
            "end",
            "{:.0}% of the cargo arrives. The pay is {pay:.0} credits.",
            100.0 * cargo
        );
        Outcome {
            pay,
            at_a_loss: pay < 0.0,
            caught,
            delivered: (!caught).then_some(cargo),
            events,
            checks_passed: (events > 0).then(|| f64::from(passed) / f64::from(events)),
        }
    }
}

impl CargoRun {
    fn meet(
        &self,
        event: Event,
        difficulty: f64,
        leg: u32,
        journey: &mut Journey,
        trace: &mut impl Tracer,
    ) {
        let Self { inputs, rules, .. } = self;
        let (name, statistic) = match event {
            Event::Spoilage | Event::Breakdown => ("Engineering", inputs.engineering),
            Event::Bargain | Event::Patrol => ("Luck", inputs.luck),
        };
        let passes = f64::from(statistic) > difficulty;
        journey.events += 1;
        journey.passed += u32::from(passes);
        match (event, passes) {
            (Event::Spoilage, false) => journey.cargo *= 1.0 - rules.spoiled,
            (Event::Breakdown, false) => journey.credits -= rules.repair_bill,
            (Event::Bargain, true) => journey.credits += rules.bargain_gain,
            (Event::Patrol, false) => {
                journey.caught = true;
                journey.cargo = 0.0;
                journey.credits -= rules.fine;
            }
            _ => {}
        }
        tell!(
            trace,
            "event",
            "Leg {leg}: {event}. {name} {statistic} {} against {difficulty:.1}: {}.",
            if passes { "passes" } else { "fails" },
            match (event, passes) {
                (Event::Spoilage, true) => "the cargo is saved".to_owned(),
                (Event::Spoilage, false) =>
                    format!("{:.0}% of the cargo is left", 100.0 * journey.cargo),
                (Event::Breakdown, true) => "the crew mends it".to_owned(),
                (Event::Breakdown, false) =>
                    format!("the repair costs {:.0} credits", rules.repair_bill),
                (Event::Bargain, true) => format!("it brings {:.0} credits", rules.bargain_gain),
                (Event::Bargain, false) => "another buyer takes it".to_owned(),
                (Event::Patrol, true) => "the ship slips by".to_owned(),
                (Event::Patrol, false) =>
                    format!("the cargo is seized, with a fine of {:.0} credits", rules.fine),
            }
        );
    }
}
