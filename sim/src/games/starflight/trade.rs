//! A trade centre: its wares, what it holds back, and what it remembers of the player.

use super::barter::{
    BarterRules, Ending, Good, Haggler, Item, Mood, Side, Strategy, Trader, barter,
};
use super::cargo::{Artifact, Cargo};
use super::planet::{Natives, Planet, Tech};
use super::{HOURS_PER_DAY, LOST_COLONY, credits};
use crate::prelude::*;

parameters! {
    pub struct Commerce in "trade" {
        /// Standard value of a good of each age, which starport's depot pays.
        value: Per<Tech, Span<f64>> = &[(120.0, 630.0), (310.0, 800.0), (500.0, 1350.0), (75.0, 3200.0)]
            => range(0, 1e9, "credits per m³").source(LOST_COLONY);
        /// Standard goods on offer, of the natives' age or an earlier one.
        standard_goods: Span<u32> = (4, 15) => range(0, 100, "goods").source(design()).except(&["low"], assumed("a centre is worth a visit"));
        /// Specialty goods, which are locked until the centre has had the good that it desires.
        specialty_goods: Span<u32> = (0, 3) => range(0, 100, "goods").source(design());
        /// A centre's best price over the standard value.
        best_price: Per<Good, Span<f64>> = &[(0.55, 1.3), (0.4, 0.7)] => range(0.01, 100, "times").source(assumed("half of all wares are bargains"));
        /// Chance that a centre has an artifact, which is locked like a specialty.
        artifact_chance: f64 = 0.2 => chance().source(assumed("a trader comes across one in most games"));
        /// Its best price.
        artifact_price: f64 = 15_000.0 => credits().source(assumed("a little above the dearest curio"));
        /// The best price of the desired good over its standard value.
        desired_price: f64 = 1.5 => range(0, 100, "times").source(assumed("worth carrying"));
        /// Stock of each good, and demand for the desired one.
        stock: f64 = 45.0 => range(0, 1e6, "m³").source(assumed("the bargains of one centre fill half a ship"));
        /// Time in which an empty stock fills again.
        restock_days: f64 = 15.0 => range(0.01, 1e6, "days").source(assumed("about one round trip"));
        /// Share of settlements that have a centre.
        centre_share: f64 = 0.25 => range(0.01, 1, "share").source(design());
        /// Time to drive to the next settlement.
        settlement_hours: f64 = 2.0 => range(0, 1000, "hours").source(assumed("a short drive"));
    }
}

/// Something that a centre buys or sells.
#[derive(Clone, Copy, Debug)]
pub struct Ware {
    /// A specialty is locked until the centre has had the good that it desires.
    pub good: Good,
    /// For a cubic metre.
    pub value: f64,
    /// The best price that bartering can reach, for a cubic metre.
    pub best_price: f64,
    is_desired: bool,
    /// The hour before which it cannot be traded.
    closed_until: f64,
}

/// The trade centre of one planet.
#[derive(Clone, Debug)]
pub struct Centre {
    /// Who the player barters with.
    pub trader: Trader,
    /// The goods that it sells.
    pub wares: Vec<Ware>,
    /// The good that it longs for. Selling it that unlocks the rest.
    pub desired: Ware,
    /// The artifact that it has for sale, if any, with its terms.
    pub artifact: Option<(Artifact, Ware)>,
    /// What it pays for each kind of cargo, for a credit of standard value.
    pub bids: [Ware; Cargo::ALL.len()],
    last_visit: f64,
}

impl Centre {
    /// Rolls the centre from the planet's own key, so that every visit finds the same one.
    pub fn new(rules: &Commerce, planet: &Planet, natives: Natives) -> Self {
        let mut dice = planet.key.follow_up().roll().follow_up();
        let counts = [dice.whole(rules.standard_goods), dice.whole(rules.specialty_goods)];
        let mut ware = |good: Good| {
            let age = Tech::ALL[dice.index(natives.tech.index() + 1)];
            let value =
                dice.uniform(rules.value[if good == Good::Specialty { natives.tech } else { age }]);
            Ware {
                good,
                value,
                best_price: value * dice.uniform(rules.best_price[good]),
                is_desired: false,
                closed_until: 0.0,
            }
        };
        let desired = ware(Good::Standard);
        let goods =
            Good::ALL.iter().zip(counts).flat_map(|(&good, count)| (0..count).map(move |_| good));
        let wares = goods.map(ware).collect();
        let artifact = (
            dice.any(),
            Ware {
                good: Good::Specialty,
                value: rules.artifact_price,
                best_price: rules.artifact_price,
                ..desired
            },
        );
        Self {
            trader: Trader::new(
                natives.economy,
                if natives.are_hostile { Mood::Red } else { Mood::Yellow },
            ),
            wares,
            desired: Ware {
                best_price: desired.value * rules.desired_price,
                is_desired: true,
                ..desired
            },
            artifact: dice.chance(rules.artifact_chance).then_some(artifact),
            bids: [(); _].map(|()| Ware {
                value: 1.0,
                best_price: dice.uniform(rules.best_price[Good::Standard]),
                ..desired
            }),
            last_visit: f64::NEG_INFINITY,
        }
    }

    /// How much of each good there is by now.
    pub fn stock(&self, rules: &Commerce, hour: f64) -> f64 {
        rules.stock * ((hour - self.last_visit) / HOURS_PER_DAY / rules.restock_days).min(1.0)
    }

    /// Returns the stock, which starts to fill anew.
    pub fn visit(&mut self, rules: &Commerce, hour: f64) -> f64 {
        let stock = self.stock(rules, hour);
        self.last_visit = hour;
        stock
    }

    /// Whether the player has never been here.
    pub fn is_new(&self) -> bool {
        self.last_visit.is_infinite()
    }
}

/// What bargaining for one ware came to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Offer {
    /// For a cubic metre. The player then chooses a quantity, which may be none.
    Price(f64),
    /// The ware is locked, or the two did not agree.
    NoDeal,
    /// The trader has thrown the player out of the centre.
    ThrownOut,
}

impl Ware {
    /// Barters, and tries again as long as the trader only sulks.
    pub fn bargain(
        &mut self,
        (rules, trader): (&BarterRules, &mut Trader),
        player: (&Haggler, Strategy),
        (side, hour): (Side, f64),
        dice: &mut Dice,
        trace: &mut impl Tracer,
    ) -> Offer {
        if hour < self.closed_until || (self.good == Good::Specialty && !trader.has_unlocked_goods)
        {
            return Offer::NoDeal;
        }
        for attempt in 0..rules.max_rounds {
            let item = Item {
                side,
                good: self.good,
                is_desired: self.is_desired,
                after_sulk: attempt > 0,
            };
            let trade = barter(rules, trader, player, item, dice, trace);
            self.closed_until = hour + f64::from(trade.aftermath.locked_days) * HOURS_PER_DAY;
            match trade.haggle.ending {
                Ending::Deal => return Offer::Price(trade.price * self.best_price),
                Ending::Withdrawn => self.closed_until = f64::INFINITY,
                Ending::Frustrated | Ending::Unfinished => {}
            }
            if trade.aftermath.thrown_out {
                return Offer::ThrownOut;
            } else if !trade.aftermath.sulks {
                break;
            }
        }
        Offer::NoDeal
    }
}

impl Commerce {
    /// The drive from settlement to settlement until one has a centre.
    pub fn search_hours(&self, dice: &mut Dice) -> f64 {
        let mut settlements = 1.0;
        while !dice.chance(self.centre_share) {
            settlements += 1.0;
        }
        settlements * self.settlement_hours
    }
}
