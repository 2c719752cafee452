//! The player's money. It moves only through here, in whole credits.

use crate::prelude::*;

choice! {
    /// The first five are the kinds of cargo, in their order.
pub enum Income {
        Minerals = "minerals", Lifeforms = "lifeforms", Goods = "goods", Curios = "curios", Salvage = "salvage",
        Colonies = "colonies", Fuel = "fuel", Equipment = "equipment",
    }
}

choice! {
    pub enum Expense {
        Fuel = "fuel", Training = "training", Equipment = "equipment", Drydock = "drydock", Minerals = "minerals",
        Goods = "goods", Tows = "tows", Fines = "fines",
    }
}

#[derive(Clone, Debug, Default)]
pub struct Ledger {
    pub credits: f64,
    pub earned: [f64; Income::ALL.len()],
    pub spent: [f64; Expense::ALL.len()],
}

impl Ledger {
    pub fn earn(&mut self, source: Income, amount: f64) {
        self.earned[source.index()] += amount.round();
        self.credits += amount.round();
    }

    pub fn spend(&mut self, sink: Expense, amount: f64) {
        self.spent[sink.index()] += amount.round();
        self.credits -= amount.round();
    }

    /// Buys up to `quantity` with the money above `reserve`, and returns how much that was.
    pub fn buy(&mut self, sink: Expense, quantity: f64, price: f64, reserve: f64) -> f64 {
        let affordable =
            if price > 0.0 { (self.credits - reserve).floor() / price } else { quantity };
        let quantity = quantity.min(affordable).max(0.0);
        self.spend(sink, quantity * price);
        quantity
    }
}
