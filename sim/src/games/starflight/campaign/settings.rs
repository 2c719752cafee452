//! All that a campaign reads: its own parameters, and every system's.

use super::super::barter::{BarterRules, Haggler};
use super::super::colony::ColonyRules;
use super::super::crew::{BERTHS, Race};
use super::super::expedition::{ExpeditionRules, Prudence};
use super::super::experience::Experience;
use super::super::healing::Hospital;
use super::super::outfit::Dealer;
use super::super::shopping::{Calling, Preferences};
use super::super::star::{StarClass, StarSystemRules};
use super::super::towing::TowingRules;
use super::super::trade::Commerce;
use super::super::training::{Talents, TrainingRules};
use super::super::voyage::VoyageRules;
use super::super::{STARFLIGHT_1, credits};
use crate::prelude::*;

choice! {
    pub enum Mechanic {
        Nothing = "nothing", Training = "training", FieldRepairs = "field_repairs", Haggling = "haggling",
        Talking = "talking", Upgrades = "upgrades", Colonies = "colonies", Artifacts = "artifacts",
        Experience = "experience",
    }
}

choice! {
    pub enum Berth {
        Captain = "captain", Science = "science", Navigation = "navigation", Engineering = "engineering",
        Communications = "communications", Medicine = "medicine",
    }
}

parameters! {
    pub struct Player {
        /// Length of the game.
        days: u32 = 365 => range(1, 36_500, "days").usual(30, 730);
        /// How the player makes a living. Each mines until it can afford its calling.
        strategy: Calling = Calling::Miner => options();
        /// From 0, reckless, to 1.
        caution: f64 = 0.7 => share().usual(0, 1);
        /// Money at the start.
        starting_credits: f64 = 12_000.0 => credits().usual(0, 200_000);
        /// A mechanic that the player may not use.
        barred: Mechanic = Mechanic::Nothing => options();
    }

    pub struct Start in "campaign" {
        /// Fuel in the first ship: a scout with class 1 engines.
        starting_fuel: f64 = 20.0 => range(0, 1e6, "m³").source(STARFLIGHT_1);
        /// The class of starport's star. Its system has at least one planet to land on.
        home_star: StarClass = StarClass::G => options().source(STARFLIGHT_1);
        /// The fine for a lost terrain vehicle.
        vehicle_fine: f64 = 10_000.0 => credits().source(STARFLIGHT_1);
        /// Time to fly to a planet within its system, or from there to starport.
        approach_hours: u32 = 12 => range(1, 1000, "hours").source(assumed("two minutes of play"));
        /// Share of the science officer's skill that a nebula leaves to a scan.
        nebula_clarity: f64 = 0.5 => share().source(assumed("the design says only that it interferes"));
        /// Understood answers from aliens that amount to a tip, which reveals the nearest unknown system.
        answers_per_tip: f64 = 3.0 => range(0.1, 1000, "answers").source(assumed("one good talk"));
    }

    pub struct Plans in "player" {
        /// The race hired for each berth.
        race: Per<Berth, Race> = &[Race::Human, Race::Human, Race::Velox, Race::Velox, Race::Human, Race::Human]
            => options().source(assumed("gifted at the post, sturdy, and nobody's enemy"));
        /// Recruits looked at for each berth.
        candidates: u32 = 3 => range(1, 100, "recruits").source(assumed("a few"));
        /// Members left at starport at one time, to train or to heal.
        most_ashore: u32 = 2 => range(0, BERTHS as u32 - 1, "members").source(assumed("the others can cover two posts"));
        /// A member under this health is left at starport to heal.
        ashore_below: u32 = 60 => range(0, 100, "percent").source(assumed("one bad day from death"));
        /// The player trains once the money is this many times the fee.
        training_wealth: f64 = 6.0 => range(1, 1e6, "times").source(assumed("pods and fuel come first"));
        /// Each repair mineral that the player carries at full caution.
        mineral_stock: f64 = 12.0 => range(0, 1000, "m³").source(assumed("more than any one point needs"));
        /// Fuel kept for the way home, over what the star map shows: from no caution to full.
        fuel_reserve: Span<f64> = (0.8, 1.35) => range(0, 10, "times").source(assumed("the reckless cut it too fine"));
        /// Fuel taken for landings.
        landing_fuel: f64 = 6.0 => range(0, 1e6, "m³").source(assumed("a dozen landings"));
        /// How far the player means to roam on a trip in search of new stars.
        range: Per<Calling, f64> = &[35.0, 60.0, 150.0, 35.0] => range(0, 1e4, "coordinates").source(assumed("explorers go farthest"));
        /// Systems that the player wants to know before settling down to the best of them.
        survey: u32 = 5 => range(0, 1000, "systems").source(assumed("the neighbours"));
        /// The worth of ship and money from which the player follows the calling rather than mines.
        stake: Per<Calling, f64> = &[80_000.0, 120_000.0, 120_000.0, 260_000.0] => credits().source(assumed("pods, engines and, for a raider, arms"));
        /// Money that the player keeps out of the shop at full caution.
        savings: f64 = 15_000.0 => credits().source(assumed("a fine and a tank of fuel"));
        /// Money that a trader keeps for wares.
        trading_money: f64 = 80_000.0 => credits().source(assumed("half a load"));
        /// The longest stay on one planet, or in wait for prey.
        stay_days: f64 = 20.0 => range(0.1, 1000, "days").source(assumed("fills a hold"));
        /// An explorer's stay on a planet with life or ruins.
        visit_hours: f64 = 40.0 => range(1, 10_000, "hours").source(assumed("two drives"));
    }
}

bundle! {
    /// Every input and constant of a whole campaign.
    pub struct Game {
        player: Player, haggler: Haggler, start: Start, plans: Plans, preferences: Preferences, prudence: Prudence,
        voyage: VoyageRules, expedition: ExpeditionRules, star_systems: StarSystemRules, colony: ColonyRules, dealer: Dealer,
        commerce: Commerce, barter: BarterRules, towing: TowingRules, training: TrainingRules, talents: Talents,
        experience: Experience, hospital: Hospital,
    }
}
