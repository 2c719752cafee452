//! What a player of each calling buys next. This is the computer player's taste, not a rule of the game.

use super::credits;
use super::outfit::{Bill, Dealer, Slot};
use super::ship::{Extra, HullType, Ship};
use crate::prelude::*;

choice! {
    /// How the computer player means to make a living.
    pub enum Calling { Miner = "miner", Trader = "trader", Explorer = "explorer", Raider = "raider" }
}

parameters! {
    pub struct Preferences in "player" {
        /// The most that the player pays for one class more. The best bargain by this measure comes first.
        class_worth: Per<Calling, Per<Slot, f64>> = &[
            // engines, shields, armor, missiles, lasers
            &[25_000.0, 10_000.0, 4000.0, 0.0, 0.0],                  // miner
            &[100_000.0, 25_000.0, 8000.0, 0.0, 0.0],                 // trader
            &[250_000.0, 70_000.0, 15_000.0, 0.0, 0.0],               // explorer
            &[70_000.0, 130_000.0, 60_000.0, 90_000.0, 150_000.0],    // raider
        ] => credits().usual(0, 300_000).source(assumed("each calling buys what it lives by"));
        /// The most that the player pays for one piece more.
        piece_worth: Per<Calling, Per<Extra, f64>> = &[
            // cargo pods, thrusters, turning jets, jump pods
            &[60_000.0, 2000.0, 0.0, 0.0],
            &[60_000.0, 4000.0, 1500.0, 0.0],
            &[10_000.0, 10_000.0, 3000.0, 20_000.0],
            &[10_000.0, 5000.0, 5000.0, 0.0],
        ] => credits().usual(0, 100_000).source(assumed("each calling buys what it lives by"));
    }
}

impl Preferences {
    /// The step up that is the best bargain, with a bigger hull if it needs one.
    fn next_step(&self, dealer: &Dealer, calling: Calling, ship: &Ship) -> Option<(Ship, Bill)> {
        let top = dealer.showroom.top_class.rows().iter().copied().max().unwrap_or(0);
        let slots = Slot::ALL.iter().filter(|&&slot| ship.class(slot) < top);
        let slots = slots.map(|&slot| {
            (ship.with_class(slot, ship.class(slot) + 1), self.class_worth[calling][slot])
        });
        let extras = Extra::ALL.iter().map(|&extra| {
            (ship.with_count(extra, ship.count(extra) + 1), self.piece_worth[calling][extra])
        });
        let offer = |(mut wanted, worth): (Ship, f64)| {
            if !dealer.fits(&wanted) {
                wanted = wanted.as_new();
                wanted.hull_type = *HullType::ALL.get(ship.hull_type.index() + 1)?;
            }
            let bill = dealer.refit(ship, &wanted);
            (dealer.fits(&wanted) && bill.net() <= worth)
                .then(|| (bill.net() / worth, wanted, bill))
        };
        let offers = slots.chain(extras).filter(|&(_, worth)| worth > 0.0).filter_map(offer);
        offers.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, wanted, bill)| (wanted, bill))
    }

    /// Buys step after step, and saves up rather than take a worse bargain.
    pub fn shop(
        &self,
        dealer: &Dealer,
        calling: Calling,
        ship: &mut Ship,
        budget: f64,
        trace: &mut impl Tracer,
    ) -> Bill {
        let (before, mut total) = (*ship, Bill::default());
        while let Some((wanted, bill)) = self
            .next_step(dealer, calling, ship)
            .filter(|(_, bill)| total.net() + bill.net() <= budget)
        {
            *ship = wanted;
            total = Bill { paid: total.paid + bill.paid, received: total.received + bill.received };
        }
        if *ship != before {
            tell!(
                trace,
                "outfit",
                "Spent {:.0} credits on {}.",
                total.net(),
                changes(&before, ship)
            );
        }
        total
    }
}

fn changes(old: &Ship, new: &Ship) -> String {
    let hull = (new.hull_type != old.hull_type).then(|| format!("the {} hull", new.hull_type));
    let slots = Slot::ALL
        .iter()
        .filter(|&&slot| new.class(slot) != old.class(slot))
        .map(|&slot| format!("class {} {slot}", new.class(slot)));
    let extras = Extra::ALL
        .iter()
        .filter(|&&extra| new.count(extra) != old.count(extra))
        .map(|&extra| format!("{extra} (now {})", new.count(extra)));
    hull.into_iter().chain(slots).chain(extras).collect::<Vec<_>>().join(", ")
}
