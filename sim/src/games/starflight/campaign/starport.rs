//! At starport: selling, settling up, repairs, shopping and fuel.

use super::super::cargo::Cargo;
use super::super::minerals::RepairMineral;
use super::super::outfit::{Bill, Slot};
use super::super::shopping::Calling;
use super::plan::Plan;
use super::{Career, Expense, Income, Mechanic};
use crate::prelude::*;

impl Career<'_> {
    pub(super) fn unload(&mut self, trace: &mut impl Tracer) {
        let before = self.ledger.credits;
        for &cargo in Cargo::ALL {
            self.ledger.earn(cargo.into(), self.party.hold.unload_all(cargo).value);
        }
        self.ledger.earn(Income::Colonies, std::mem::take(&mut self.recommendations.rewards));
        let takings = self.ledger.credits - before;
        let lost_vehicle = !std::mem::replace(&mut self.party.has_vehicle, true);
        let fines = std::mem::take(&mut self.recommendations.fines)
            + f64::from(lost_vehicle) * self.game.start.vehicle_fine;
        self.ledger.spend(Expense::Fines, fines);
        let fined = || if fines > 0.0 { format!(", were fined {fines:.0}") } else { String::new() };
        tell!(
            trace,
            "starport",
            "At starport: took in {takings:.0} credits{}, and have {:.0}.",
            fined(),
            self.ledger.credits
        );
    }

    fn pay(&mut self, bill: Bill) {
        self.ledger.spend(Expense::Equipment, bill.paid);
        self.ledger.earn(Income::Equipment, bill.received);
    }

    fn fuel_in_reach(&self) -> f64 {
        let affordable = self.ledger.affords(self.game.towing.fuel_price.price, 0.0);
        self.party.hold.fuel + affordable.min(self.party.hold.room(self.capacity()))
    }

    /// None if the player cannot afford any trip.
    pub(super) fn fit_out(&mut self, trace: &mut impl Tracer) -> Option<Plan> {
        let (game, price) = (self.game, self.game.towing.fuel_price.price);
        if self.trips == 0 {
            self.party.skip(0.0, trace);
            self.scan(0, trace);
        }
        self.roster.muster(game, &mut self.party, trace);
        let wanted = self.plan(self.capacity()).unwrap_or(Plan::Survey);
        let reserve = (self.fuel_needed(wanted) - self.party.hold.fuel).max(0.0) * price;
        self.dry_dock(reserve, trace);
        self.roster.send_ashore(game, &mut self.party, &mut self.ledger, trace);
        self.shop(reserve, trace);
        let plan = self.plan(self.fuel_in_reach()).or_else(|| {
            self.sell_up(trace);
            self.plan(self.fuel_in_reach())
        });
        let Some(plan) = plan else {
            tell!(
                trace,
                "end",
                "With {:.0} credits and no trip in reach, the player is bankrupt.",
                self.ledger.credits
            );
            return None;
        };
        let (capacity, short) = (self.capacity(), self.fuel_needed(plan) - self.party.hold.fuel);
        if short > 0.0 {
            let bought = self.ledger.buy(
                Expense::Fuel,
                short.min(self.party.hold.room(capacity)),
                price,
                0.0,
            );
            self.party.hold.load_fuel(bought, capacity);
        } else if self.party.hold.fuel > capacity / 2.0 {
            let sold = self.party.hold.burn(-short);
            self.ledger.earn(Income::Fuel, sold * self.fuel_value());
        }
        Some(plan)
    }

    /// Mends each part in the cheaper way, engines first, as far as the money goes.
    fn dry_dock(&mut self, reserve: f64, trace: &mut impl Tracer) {
        let (dealer, before) = (&self.game.dealer, self.ledger.credits);
        for &slot in Slot::ALL {
            let ship = self.party.ship;
            let (dock, replacement) =
                (dealer.yard.slot_bill(&ship, slot), dealer.replacement(&ship, slot));
            let budget = self.ledger.credits - if slot == Slot::Engines { 0.0 } else { reserve };
            if dock.min(replacement.net()) <= budget.max(0.0) {
                if dock <= replacement.net() {
                    self.ledger.spend(Expense::Drydock, dock);
                } else {
                    self.pay(replacement);
                }
                self.party.ship = ship.with_class(slot, ship.class(slot));
            }
        }
        let rest = dealer.yard.repair_bill(&self.party.ship);
        if rest <= (self.ledger.credits - reserve).max(0.0) {
            self.ledger.spend(Expense::Drydock, rest);
            self.party.ship = self.party.ship.as_new();
        }
        if self.ledger.credits < before {
            tell!(trace, "drydock", "Repairs cost {:.0} credits.", before - self.ledger.credits);
        }
    }

    fn shop(&mut self, reserve: f64, trace: &mut impl Tracer) {
        let game = self.game;
        let is_trading = game.player.strategy == Calling::Trader && self.has_stake();
        let reserve = reserve
            + game.player.caution * game.plans.savings.min(self.ledger.credits.max(0.0) / 2.0)
            + f64::from(is_trading) * game.plans.trading_money;
        if self.may_use(Mechanic::Upgrades) {
            let before = self.party.ship;
            // Every calling starts with a mining trip.
            let calling = if self.trips == 0 { Calling::Miner } else { game.player.strategy };
            let bill = game.preferences.shop(
                &game.dealer,
                calling,
                &mut self.party.ship,
                self.ledger.credits - reserve,
                trace,
            );
            self.pay(bill);
            let ship = &self.party.ship;
            if ship.hull_type > before.hull_type
                || Slot::ALL.iter().any(|&slot| ship.class(slot) > before.class(slot))
            {
                self.first_upgrade_day.get_or_insert(self.party.days());
            }
        }
        for &mineral in RepairMineral::ALL {
            let short = self.stock_goal().saturating_sub(self.party.hold.stock[mineral.index()]);
            let cost = f64::from(short) * game.expedition.prices.at_starport(mineral);
            let has_room = self.party.hold.volume() + f64::from(short) <= self.capacity() / 2.0;
            if has_room && cost <= self.ledger.credits - reserve {
                self.ledger.spend(Expense::Minerals, cost);
                self.party.hold.stock[mineral.index()] += short;
            }
        }
    }

    /// How much of each repair mineral to carry. Only a ship that has been in a fight expects another.
    pub(super) fn stock_goal(&self) -> u32 {
        let expects_repairs =
            self.may_use(Mechanic::FieldRepairs) && self.flight.conduct.record.battles > 0;
        if expects_repairs {
            exact::round(self.game.plans.mineral_stock * self.game.player.caution)
        } else {
            0
        }
    }

    /// Sells all but the pieces and the cheapest engines, if that pays the debt.
    fn sell_up(&mut self, trace: &mut impl Tracer) {
        let ship = self.party.ship;
        let least = |slot| u32::from(slot == Slot::Engines);
        let to_sell = Slot::ALL.iter().filter(|&&slot| ship.class(slot) > least(slot));
        let bare = to_sell.fold(ship, |bare, &slot| bare.with_class(slot, least(slot)));
        let bill = self.game.dealer.refit(&ship, &bare);
        if bill.net() < self.ledger.credits.min(0.0) {
            tell!(
                trace,
                "outfit",
                "Sold the equipment for {:.0} credits, to fly at all.",
                -bill.net()
            );
            self.pay(bill);
            self.party.ship = bare;
        }
    }
}
