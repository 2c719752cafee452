//! One contender, and a turn of its economy.

use super::WarRules;
use super::economy::Request;
use super::officers::Staff;
use crate::games::galarchy::craft::Ship;
use crate::prelude::*;

/// What all contenders have in common.
#[derive(Clone, Copy, Debug)]
pub struct Doctrine {
    pub ship: Ship,
    pub home_planets: u32,
}

#[derive(Clone, Debug)]
pub struct Contender {
    pub name: char,
    pub most_depots: u32,
    pub stages_ships: bool,
    pub planets: u32,
    /// For each conquest that does not yet produce, the turn from which it will.
    pub unpacified: Vec<u32>,
    pub stocks: f64,
    pub money: f64,
    pub standing: f64,
    pub staff: Staff,
    /// At the front. A fraction is a ship still being built up.
    pub ships: f64,
    /// The share of their hulls that those have lost.
    pub damage: f64,
    /// The turn of each arrival, and its ships.
    pub on_the_way: Vec<(u32, f64)>,
    /// The value of its defences beyond what each planet has of itself.
    pub fortifications: f64,
    pub is_out: bool,
    pub built: f64,
    pub bought: f64,
}

impl Contender {
    /// Returns whether the fleet got less than its upkeep.
    pub fn run_economy(
        &mut self,
        rules: &WarRules,
        doctrine: Doctrine,
        turn: u32,
        dice: &mut Dice,
    ) -> bool {
        let WarRules { production, funding, supply, officers, campaign, .. } = rules;
        let (seconds, ship_value) =
            (campaign.turn_seconds, rules.battle.craft.value[doctrine.ship]);
        self.unpacified.retain(|&ready| ready > turn);
        let output =
            production.planet_rate * f64::from(self.planets - self.unpacified.len() as u32);
        self.stocks = (self.stocks + output * seconds)
            .min(production.storage_turns * output * seconds)
            .max(self.stocks);
        let donation =
            rules.starting_rate(doctrine) * funding.multiple(self.staff.leader_rank, self.standing);
        if (turn - 1).is_multiple_of(funding.period) {
            self.money += donation * seconds * f64::from(funding.period);
        }
        let salaries = officers.salaries(&self.staff, exact::floor(self.ships.min(1e9)));
        if pay(&mut self.money, salaries * seconds) >= salaries * seconds {
            officers.recruit(&mut self.staff);
        }

        let conquests = self.planets.saturating_sub(doctrine.home_planets);
        let depots = supply.depots(conquests, self.most_depots);
        let length = supply.length(conquests, depots);
        let upkeep_of =
            |value: f64| production.upkeep_rate(value) * (1.0 + supply.cost_per_step * length);
        let fleet = self.ships + self.on_the_way.iter().map(|(_, ships)| ships).sum::<f64>();
        let affordable =
            campaign.upkeep_share * (output + donation - salaries) / upkeep_of(ship_value);
        let mut wanted = [0.0; 4];
        wanted[Request::Upkeep.index()] =
            seconds * upkeep_of(self.ships * ship_value + f64::from(depots) * supply.depot_value);
        wanted[Request::Repair.index()] =
            campaign.repair_cost * production.cost(self.damage * self.ships * ship_value);
        wanted[Request::Ships.index()] =
            production.cost((affordable - fleet).max(0.0) * ship_value);
        wanted[Request::Fortifications.index()] = production.cost(
            (campaign.fortification * f64::from(self.planets) - self.fortifications).max(0.0),
        );
        let given = production.serve(self.stocks, wanted);
        self.stocks = (self.stocks - given.iter().sum::<f64>()).max(0.0);

        // Money buys stocks at par, and whole ships at a premium.
        let mut met = |request: Request| {
            let (wanted, given) = (wanted[request.index()], given[request.index()]);
            if wanted > 0.0 { (given + pay(&mut self.money, wanted - given)) / wanted } else { 1.0 }
        };
        let is_raided = dice.chance(supply.raid_chance * length);
        let supplied = met(Request::Upkeep) * if is_raided { 1.0 - supply.raid_loss } else { 1.0 };
        self.damage = (self.damage * (1.0 - met(Request::Repair)) + supply.wear * (1.0 - supplied))
            .clamp(0.0, 1.0);
        let ship_cost = production.cost(ship_value);
        let built = given[Request::Ships.index()] / ship_cost;
        let kept_back = (wanted[Request::Upkeep.index()] + salaries * seconds - output * seconds)
            .max(0.0)
            * f64::from(funding.period - 1 - (turn - 1) % funding.period);
        let spent = (production.premium
            * (wanted[Request::Ships.index()] - given[Request::Ships.index()]))
        .min(self.money - kept_back)
        .max(0.0);
        let bought = pay(&mut self.money, spent) / (production.premium * ship_cost);
        self.fortifications +=
            given[Request::Fortifications.index()] / production.maintenance_factor;
        (self.built, self.bought) = (self.built + built, self.bought + bought);

        self.on_the_way
            .push((turn + supply.turns_to_front(length, self.stages_ships), built + bought));
        let arrived: f64 = self
            .on_the_way
            .extract_if(.., |(arrival, _)| *arrival <= turn)
            .map(|(_, ships)| ships)
            .sum();
        if arrived > 0.0 {
            self.damage *= self.ships / (self.ships + arrived);
            self.ships += arrived;
        }
        exact::less(supplied, 1.0)
    }
}

/// As much of `amount` as the purse holds.
fn pay(purse: &mut f64, amount: f64) -> f64 {
    let paid = amount.min(*purse).max(0.0);
    *purse -= paid;
    paid
}
