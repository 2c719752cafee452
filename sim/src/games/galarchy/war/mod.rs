//! A war among contenders: each turn they produce, meet their fortunes, and attack.

pub mod contender;
pub mod economy;
pub mod fortunes;
pub mod logistics;
pub mod officers;

use super::battle::{Battle, BattleRules, Fleet, Warfare};
use super::craft::{Kind, Squadron};
use super::gunnery::{Stance, Weapon};
use super::terrain::Terrain;
use crate::prelude::*;
use contender::{Contender, Doctrine};
use economy::{Funding, Production};
use fortunes::Fortunes;
use logistics::Logistics;
use officers::OfficerRules;

parameters! {
    pub struct Campaigning in "war" {
        /// The length of a turn.
        turn_seconds: f64 = 1024.0 => range(1, 1e6, "seconds").source(assumed("a standard producer builds one B5 in it"));
        /// A contender builds until upkeep takes this share of its income.
        upkeep_share: f64 = 0.6 => share().source(assumed("the rest replaces losses"));
        /// Chance in a turn that a contender finds an opening to attack.
        attack_chance: f64 = 0.5 => chance().source(assumed("two sides fight about once a turn"));
        /// It takes the opening if its fleet is at least this multiple of the defender's.
        attack_odds: f64 = 0.9 => range(0, 1000, "times").source(assumed("near enough to even"));
        /// The share of its value that a fleet loses before it withdraws.
        withdraws_at: f64 = 0.25 => range(0.01, 1, "share").source(assumed("a fleet outlives a defeat"));
        /// How often battles are fought in each terrain.
        terrain: Per<Terrain, f64> = &[8.0, 1.0, 1.0] => range(0, 1000, "weight").source(assumed("mostly in the open"));
        /// The share of their hulls that the survivors lose, for each share of the fleet lost.
        scars: f64 = 0.5 => share().source(assumed("not all fire falls on the ships that die"));
        /// Repairing a whole hull costs this share of a new ship.
        repair_cost: f64 = 0.5 => range(0, 1000, "share").source(assumed("cheaper than building"));
        /// The share of the cost of all wrecks that the winner salvages as stocks.
        salvage: f64 = 0.2 => share().source(assumed("holding the field pays"));
        /// The value of the defences that every planet has of itself.
        planet_defence: f64 = 4096.0 => range(0, 1e7, "value").source(assumed("four battleships"));
        /// The value of the fortifications that a contender adds to each planet.
        fortification: f64 = 2048.0 => range(0, 1e7, "value").source(assumed("half as much again"));
        /// The share of a planet's defences that its conqueror loses in ships.
        assault_loss: f64 = 0.5 => range(0, 1000, "share").source(assumed("a conquest blunts the fleet"));
        /// Turns before a conquered planet produces.
        pacify_turns: u32 = 5 => range(0, 1000, "turns").source(assumed("the design says that it pays only in time"));
    }
}

bundle! {
    pub struct WarRules {
        campaign: Campaigning, production: Production, funding: Funding, supply: Logistics, officers: OfficerRules, fortunes: Fortunes,
        battle: BattleRules,
    }
}

impl WarRules {
    pub fn starting_rate(&self, doctrine: Doctrine) -> f64 {
        self.production.planet_rate * f64::from(doctrine.home_planets)
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Toll {
    pub battles: u32,
    pub conquests: u32,
    pub value_lost: f64,
    pub officers_lost: u32,
    pub turns_short: u32,
    pub shots: u32,
    pub has_unfinished_battle: bool,
}

pub struct War<'a> {
    pub rules: &'a WarRules,
    pub doctrine: Doctrine,
    pub seed: u64,
    pub sides: Vec<Contender>,
    pub toll: Toll,
}

impl War<'_> {
    pub fn living(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.sides.len()).filter(|&side| !self.sides[side].is_out)
    }

    /// The one with the most planets; none in a tie.
    pub fn leader(&self) -> Option<usize> {
        let most = self.living().map(|side| self.sides[side].planets).max()?;
        let mut leaders = self.living().filter(|&side| self.sides[side].planets == most);
        leaders.next().filter(|_| leaders.next().is_none())
    }

    pub fn play_turn(&mut self, turn: u32, trace: &mut impl Tracer) {
        let (rules, luck) = (self.rules, const { Stream::named("war") }.of(turn.into()));
        let even_share = f64::from(self.doctrine.home_planets) * self.sides.len() as f64
            / self.living().count() as f64;
        for (side, contender) in
            (0..).zip(&mut self.sides).filter(|(_, contender)| !contender.is_out)
        {
            let mut dice = Dice::new(self.seed, luck.of(side));
            let fortune = rules.fortunes.draw(f64::from(contender.planets) / even_share, &mut dice);
            contender.standing =
                (contender.standing + fortune * rules.fortunes.standing_step).clamp(-1.0, 1.0);
            let windfall = rules.fortunes.windfall
                * rules.starting_rate(self.doctrine)
                * rules.campaign.turn_seconds;
            contender.stocks = (contender.stocks + fortune * windfall).max(0.0);
            if fortune != 0.0 {
                tell!(
                    trace,
                    "fortune",
                    "Fortune {} {}, whose standing is now {:.2}.",
                    if fortune > 0.0 { "favours" } else { "sets back" },
                    contender.name,
                    contender.standing
                );
            }
            self.toll.turns_short +=
                u32::from(contender.run_economy(rules, self.doctrine, turn, &mut dice));
        }
        // The side that moves first is drawn each turn, so that no side has that edge for good.
        let (count, first) = (self.sides.len(), Dice::new(self.seed, luck).index(self.sides.len()));
        for side in (0..count).map(|offset| (first + offset) % count) {
            let luck = luck.of(side as u64).of(0);
            let mut dice = Dice::new(self.seed, luck);
            let rivals = || self.living().filter(|&rival| rival != side);
            let (has_opening, rival) = (
                dice.chance(rules.campaign.attack_chance),
                rivals().nth(dice.index(rivals().count().max(1))),
            );
            let strength = |side: usize| self.sides[side].ships * (1.0 - self.sides[side].damage);
            let dares = |&rival: &usize| {
                self.sides[side].ships >= 1.0
                    && strength(side) >= rules.campaign.attack_odds * strength(rival)
            };
            if let Some(rival) =
                rival.filter(|_| has_opening && !self.sides[side].is_out).filter(dares)
            {
                self.attack([side, rival], (turn, luck.of(0)), &mut dice, trace);
            }
        }
    }

    fn fleet(&self, side: usize) -> Fleet {
        let (contender, craft, ship) =
            (&self.sides[side], &self.rules.battle.craft, self.doctrine.ship);
        let count = exact::floor(contender.ships.min(1e9));
        let fresh = craft.squadron(Kind::War(ship), count);
        let rank_lead = contender.staff.mean_rank(count) - f64::from(craft.rank[ship]);
        Fleet {
            squadrons: vec![Squadron {
                hull: fresh.hull * (1.0 - contender.damage),
                rank_lead,
                ..fresh
            }],
            stance: Stance {
                weapon: Weapon::Energy,
                defence: Weapon::Energy,
                speed: 1.0,
                evasion: 0.0,
            },
            withdraws_at: self.rules.campaign.withdraws_at,
        }
    }

    /// The attacker comes first in `pair`.
    fn attack(
        &mut self,
        pair: [usize; 2],
        (turn, luck): (u32, Stream),
        dice: &mut Dice,
        trace: &mut impl Tracer,
    ) {
        let (rules, before) = (self.rules, pair.map(|side| self.fleet(side)));
        let terrain =
            dice.weighted(|terrain: Terrain| rules.campaign.terrain[terrain]).unwrap_or_default();
        let mut after = before.clone();
        let mut battle = Battle {
            rules: &rules.battle,
            terrain,
            warfare: Warfare::All,
            shots: &mut self.toll.shots,
        };
        let is_beaten = battle.fight(&mut after, (self.seed, luck), &mut Silent).is_beaten;
        self.toll.has_unfinished_battle |= is_beaten == [false; 2];
        let wrecks: f64 = (0..2).map(|at| before[at].worth() - after[at].worth()).sum();
        (self.toll.battles, self.toll.value_lost) =
            (self.toll.battles + 1, self.toll.value_lost + wrecks);
        let [attacker, defender] = pair.map(|side| self.sides[side].name);
        tell!(
            trace,
            "battle",
            "{attacker} attacks {defender} with {} against {}, and {}; {} and {} are left.",
            before[0],
            before[1],
            if is_beaten == [false, true] { "wins" } else { "does not win" },
            after[0],
            after[1]
        );
        for (at, side) in pair.into_iter().enumerate() {
            let (contender, ships) = (&mut self.sides[side], before[at].squadrons[0].count);
            let lost = ships - after[at].squadrons[0].count;
            contender.ships = (contender.ships - f64::from(lost)).max(0.0);
            contender.damage += (1.0 - contender.damage) * rules.campaign.scars * f64::from(lost)
                / f64::from(ships.max(1));
            self.toll.officers_lost += rules.officers.roll_deaths(
                &mut contender.staff,
                (lost, ships),
                &mut dice.roll().follow_up(),
            );
            let mut promotions = dice.roll().follow_up();
            if is_beaten[at] && !contender.stages_ships {
                contender
                    .on_the_way
                    .iter_mut()
                    .for_each(|(_, ships)| *ships *= 1.0 - rules.supply.stranded_share);
            }
            if is_beaten[1 - at] && !is_beaten[at] {
                contender.stocks += rules.campaign.salvage * rules.production.cost(wrecks);
                rules.officers.reward(&mut contender.staff, &mut promotions);
            }
        }
        if is_beaten == [false, true] {
            self.assault(pair, turn, trace);
        }
    }

    /// A beaten defender gives up a planet or, if it has none, the war.
    fn assault(&mut self, pair: [usize; 2], turn: u32, trace: &mut impl Tracer) {
        let (campaign, ship_value) =
            (&self.rules.campaign, self.rules.battle.craft.value[self.doctrine.ship]);
        let Ok([attacker, defender]) = self.sides.get_disjoint_mut(pair) else { return };
        if defender.planets == 0 {
            defender.is_out = true;
            tell!(trace, "out", "{} has no planet to fall back on, and is out.", defender.name);
            return;
        }
        let fortifications = defender.fortifications / f64::from(defender.planets);
        let defence = campaign.planet_defence + fortifications;
        if attacker.ships * ship_value > defence {
            let lost = (campaign.assault_loss * defence / ship_value).min(attacker.ships);
            (attacker.ships, attacker.planets, defender.planets) =
                (attacker.ships - lost, attacker.planets + 1, defender.planets - 1);
            defender.fortifications -= fortifications;
            // The newest conquest lies nearest to the front.
            defender.unpacified.pop();
            attacker.unpacified.push(turn + 1 + campaign.pacify_turns);
            (self.toll.conquests, self.toll.value_lost) =
                (self.toll.conquests + 1, self.toll.value_lost + lost * ship_value);
            tell!(
                trace,
                "conquest",
                "{} takes a planet, and has {} to {}'s {}.",
                attacker.name,
                attacker.planets,
                defender.name,
                defender.planets
            );
        }
    }
}
