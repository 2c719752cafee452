use crate::games::starflight::GAME;
use crate::games::starflight::campaign::{Career, Expense, Game as Setting, Income, Standing};
use crate::prelude::*;
use crate::trace::Abridged;

metrics! {
pub struct Outcome {
        /// Money, and what ship, cargo and fuel would sell for. A lost ship is worth nothing.
        net_worth: f64 => higher_is_better("credits").headline();
        /// Money at the end: the starting money, plus all earned, less all spent.
        credits: f64 => higher_is_better("credits");
        /// The gain in net worth, over the days of the whole game.
        income_per_day: f64 => higher_is_better("credits");
        /// The ship is lost, which ends the game.
        destroyed: bool => lower_is_better("");
        /// No trip is left that the player can afford, which ends the game.
        bankrupt: bool => lower_is_better("");
        /// The money ends below 0.
        in_debt: bool => lower_is_better("");
        /// Times that the ship is towed.
        tows: u32 => lower_is_better("tows");
        /// Members who die.
        crew_deaths: u32 => lower_is_better("members");
        /// Terrain vehicles lost.
        lost_vehicles: u32 => lower_is_better("vehicles");
        /// The player buys a better class of anything, or a bigger hull.
        upgraded: bool => higher_is_better("");
        /// The day of the first such purchase. Null without one.
        first_upgrade_day: Option<f64> => lower_is_better("days");
        /// Trips from starport.
        trips: u32 => neutral("trips");
        /// Star systems scanned, or told of.
        systems: u32 => neutral("systems");
        /// Battles fought.
        battles: u32 => neutral("battles");
        /// Minerals sold.
        earned_minerals: f64 => higher_is_better("credits");
        /// Lifeforms sold.
        earned_lifeforms: f64 => higher_is_better("credits");
        /// Trade goods sold.
        earned_goods: f64 => higher_is_better("credits");
        /// Curios sold.
        earned_curios: f64 => higher_is_better("credits");
        /// Debris sold.
        earned_salvage: f64 => higher_is_better("credits");
        /// Rewards for colonies.
        earned_colonies: f64 => higher_is_better("credits");
        /// Spare fuel sold.
        earned_fuel: f64 => higher_is_better("credits");
        /// Equipment sold or traded in.
        earned_equipment: f64 => higher_is_better("credits");
        /// Fuel bought.
        spent_fuel: f64 => lower_is_better("credits");
        /// Training, after refunds.
        spent_training: f64 => lower_is_better("credits");
        /// Hulls, equipment and artifacts bought.
        spent_equipment: f64 => lower_is_better("credits");
        /// Dry dock.
        spent_drydock: f64 => lower_is_better("credits");
        /// Repair minerals bought.
        spent_minerals: f64 => lower_is_better("credits");
        /// Trade goods bought.
        spent_goods: f64 => lower_is_better("credits");
        /// Tow bills.
        spent_tows: f64 => lower_is_better("credits");
        /// Fines for bad colonies and lost vehicles.
        spent_fines: f64 => lower_is_better("credits");
    }
}

/// What a captain would not put in the log.
const DETAILS: &[&str] = &[
    "injury",
    "healed",
    "post",
    "weather",
    "find",
    "attack",
    "sortie",
    "landing",
    "start",
    "round",
    "shot",
    "hit",
    "damage",
    "kill",
    "morale",
    "flight",
    "crew",
    "phrase",
    "mood",
    "opening",
    "move",
    "frustration",
    "deal",
    "experience",
    "nebula",
    "parting",
    "salvage",
];

pub struct Campaign(Setting);

impl Model for Campaign {
    const NAME: &str = "campaign";
    const GAME: &str = GAME;
    const DOC: &str =
        "A computer player plays the whole game from starport, in a galaxy made from the seed.";
    const BATCH_SEEDS: u64 = 16;

    type Setting = Setting;
    type Outcome = Outcome;

    fn prepare(setting: Setting) -> Result<Self, Conflict> {
        setting.expedition.weather.check()?;
        Ok(Self(setting))
    }

    fn timeline() -> Option<Timeline> {
        Some(Timeline::of::<Standing>("day"))
    }

    fn duration(&self) -> u32 {
        self.0.player.days
    }

    fn play(&self, seed: u64, trace: &mut impl Tracer) -> Outcome {
        let log = &mut Abridged { inner: trace, leaves_out: DETAILS };
        let mut career = Career::new(&self.0, seed);
        let first_worth = career.standing().net_worth;
        while career.play_a_trip(log) {}
        let (Standing { net_worth, alive, upgraded }, ledger) = (career.standing(), &career.ledger);
        tell!(log, "end", "The log closes with a net worth of {net_worth:.0} credits.");
        Outcome {
            net_worth,
            credits: ledger.credits,
            income_per_day: (net_worth - first_worth) / f64::from(self.0.player.days),
            destroyed: !alive,
            bankrupt: career.is_bankrupt,
            in_debt: ledger.credits < 0.0,
            tows: career.tows,
            crew_deaths: career.crew_deaths(),
            lost_vehicles: career.lost_vehicles,
            upgraded,
            first_upgrade_day: career.first_upgrade_day,
            trips: career.trips,
            systems: career.systems_known(),
            battles: career.flight.conduct.record.battles,
            earned_minerals: ledger.earned[Income::Minerals.index()],
            earned_lifeforms: ledger.earned[Income::Lifeforms.index()],
            earned_goods: ledger.earned[Income::Goods.index()],
            earned_curios: ledger.earned[Income::Curios.index()],
            earned_salvage: ledger.earned[Income::Salvage.index()],
            earned_colonies: ledger.earned[Income::Colonies.index()],
            earned_fuel: ledger.earned[Income::Fuel.index()],
            earned_equipment: ledger.earned[Income::Equipment.index()],
            spent_fuel: ledger.spent[Expense::Fuel.index()],
            spent_training: ledger.spent[Expense::Training.index()],
            spent_equipment: ledger.spent[Expense::Equipment.index()],
            spent_drydock: ledger.spent[Expense::Drydock.index()],
            spent_minerals: ledger.spent[Expense::Minerals.index()],
            spent_goods: ledger.spent[Expense::Goods.index()],
            spent_tows: ledger.spent[Expense::Tows.index()],
            spent_fines: ledger.spent[Expense::Fines.index()],
        }
    }
}
