//! A trader's round of the trade centres.

use super::super::barter::{Side, Strategy, Trader};
use super::super::cargo::{Cargo, Lot};
use super::super::trade::{Centre, Offer, Ware};
use super::{Career, Expense, Income, Mechanic};
use crate::prelude::*;

impl Career<'_> {
    pub(super) fn make_rounds(&mut self, first: usize, trace: &mut impl Tracer) {
        let (game, capacity) = (self.game, self.capacity());
        // The first centre's desired good is on sale at starport's depot, once the player knows of it.
        let mut brought = 0.0;
        if let Some(centre) =
            self.atlas.worlds[first].centre.as_ref().filter(|centre| !centre.is_new())
        {
            let wanted =
                centre.stock(&game.commerce, self.party.hours).min(self.party.hold.room(capacity));
            brought = self.ledger.buy(
                Expense::Goods,
                wanted,
                centre.desired.value,
                self.ledger.credits.max(0.0) / 2.0,
            );
            self.party.hold.load(Cargo::Goods, Lot::of(brought, centre.desired.value), capacity);
        }
        let mut next = Some(first);
        while let Some(world) = next.filter(|&world| self.reach(world, trace)) {
            self.trade(world, std::mem::take(&mut brought), trace);
            self.observe(trace);
            let has_means = self.is_fit()
                && self.party.hold.room(capacity) > game.commerce.stock
                && self.ledger.credits > game.plans.trading_money;
            let is_in_reach = |other: usize| {
                let world = &self.atlas.worlds[other];
                game.expedition
                    .landing_fuel(&self.party, &world.planet)
                    .is_some_and(|landing| landing < self.spare_fuel(world.position))
            };
            next = self
                .best_market(self.party.position, f64::INFINITY)
                .filter(|&other| has_means && other != world && is_in_reach(other));
        }
    }

    /// Lands, drives to the centre and back, and does business there.
    fn trade(&mut self, world: usize, brought: f64, trace: &mut impl Tracer) {
        let (game, planet) = (self.game, self.atlas.worlds[world].planet);
        if game.expedition.touch_down(&mut self.party, &planet, trace).is_none() {
            return;
        }
        let Some(mut centre) = self.atlas.worlds[world].centre.take() else { return };
        let there = if centre.is_new() {
            game.commerce.search_hours(&mut self.dice)
        } else {
            game.commerce.settlement_hours
        };
        let (orders, hours) = (self.orders(&planet, 0.0), there + game.commerce.settlement_hours);
        game.expedition.drive_to_town(
            (&mut self.party, &planet),
            &orders,
            hours,
            &mut self.dice,
            trace,
        );
        if self.party.plays_on() {
            let before = self.ledger.credits + self.party.hold.value();
            let mut visit = Visit {
                stock: centre.visit(&game.commerce, self.party.hours),
                career: self,
                margin: 0.0,
                is_thrown_out: false,
            };
            visit.sell(&mut centre, brought, trace);
            visit.buy(&mut centre, trace);
            self.atlas.worlds[world].margin = Some(visit.margin);
            let gain = self.ledger.credits + self.party.hold.value() - before;
            tell!(
                trace,
                "trade",
                "Traded at {} for a gain of {gain:.0} credits.",
                self.party.position
            );
        }
        self.atlas.worlds[world].centre = Some(centre);
    }
}

struct Visit<'a, 'game> {
    career: &'a mut Career<'game>,
    /// How much the centre has, or takes, of each thing.
    stock: f64,
    /// What a cubic metre of each bargain gains, added up.
    margin: f64,
    is_thrown_out: bool,
}

impl Visit<'_, '_> {
    /// The price that bartering reaches, if any.
    fn price(
        &mut self,
        trader: &mut Trader,
        ware: &mut Ware,
        side: Side,
        trace: &mut impl Tracer,
    ) -> Option<f64> {
        let (game, hour) = (self.career.game, self.career.party.hours);
        let strategy = if self.career.may_use(Mechanic::Haggling) {
            Strategy::Haggle
        } else {
            Strategy::Accept
        };
        if self.is_thrown_out {
            return None;
        }
        let offer = ware.bargain(
            (&game.barter, trader),
            (&game.haggler, strategy),
            (side, hour),
            &mut self.career.dice,
            trace,
        );
        self.is_thrown_out = offer == Offer::ThrownOut;
        if let Offer::Price(price) = offer { Some(price) } else { None }
    }

    /// Sells `brought` of the desired good, and any cargo that fetches more here than at starport.
    fn sell(&mut self, centre: &mut Centre, brought: f64, trace: &mut impl Tracer) {
        if brought > 0.0
            && let Some(price) =
                self.price(&mut centre.trader, &mut centre.desired, Side::Sell, trace)
        {
            let sold = self.career.party.hold.unload(Cargo::Goods, brought.min(self.stock));
            self.career.ledger.earn(Income::Goods, price * sold.volume);
            self.margin += price - centre.desired.value;
        }
        for (&cargo, bid) in Cargo::ALL.iter().zip(&mut centre.bids) {
            if self.career.party.hold.lot(cargo).volume > 0.0
                && let Some(rate) = self.price(&mut centre.trader, bid, Side::Sell, trace)
                && rate > bid.value
            {
                self.career.ledger.earn(
                    cargo.into(),
                    rate * self.career.party.hold.unload(cargo, self.stock).value,
                );
            }
        }
    }

    /// Buys whatever starport pays more for, best bargain first, and then a missing artifact.
    fn buy(&mut self, centre: &mut Centre, trace: &mut impl Tracer) {
        let offers = centre.wares.iter_mut().filter_map(|ware| {
            Some((self.price(&mut centre.trader, ware, Side::Buy, trace)?, ware.value))
        });
        let mut bargains: Vec<(f64, f64)> = offers.filter(|(price, value)| price < value).collect();
        bargains.sort_by(|a, b| (a.0 / a.1).total_cmp(&(b.0 / b.1)));
        let capacity = self.career.capacity();
        for (price, value) in bargains {
            let Career { ledger, party, .. } = &mut *self.career;
            let bought =
                ledger.buy(Expense::Goods, self.stock.min(party.hold.room(capacity)), price, 0.0);
            party.hold.load(Cargo::Goods, Lot::of(bought, value), capacity);
            self.margin += value - price;
        }
        if let Some((artifact, ware)) = &mut centre.artifact
            && self.career.may_use(Mechanic::Artifacts)
            && !self.career.party.has(*artifact)
            && let Some(price) = self.price(&mut centre.trader, ware, Side::Buy, trace)
            && price + self.career.game.plans.trading_money <= self.career.ledger.credits
        {
            tell!(trace, "artifact", "Bought a {artifact} for {price:.0} credits.");
            self.career.ledger.spend(Expense::Equipment, price);
            self.career.party.artifacts[artifact.index()] = true;
        }
    }
}
