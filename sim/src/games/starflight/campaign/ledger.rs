//! The player's money. It moves only through here, in whole credits.

use super::super::cargo::Cargo;
use crate::prelude::*;

choice! {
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

impl From<Cargo> for Income {
    fn from(cargo: Cargo) -> Self {
        match cargo {
            Cargo::Minerals => Self::Minerals,
            Cargo::Lifeforms => Self::Lifeforms,
            Cargo::Goods => Self::Goods,
            Cargo::Curios => Self::Curios,
            Cargo::Debris => Self::Salvage,
        }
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

    /// How much the money above `reserve` buys.
    pub fn affords(&self, price: f64, reserve: f64) -> f64 {
        if price > 0.0 { (self.credits - reserve).max(0.0).floor() / price } else { f64::INFINITY }
    }

    /// Buys up to `quantity` with the money above `reserve`, and returns how much that was.
    pub fn buy(&mut self, sink: Expense, quantity: f64, price: f64, reserve: f64) -> f64 {
        let quantity = quantity.min(self.affords(price, reserve)).max(0.0);
        self.spend(sink, quantity * price);
        quantity
    }
}
