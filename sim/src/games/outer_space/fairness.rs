//! What each player starts next to, and how unequal that is. The measures are ours, not the game's.

use super::home::Home;
use super::planet::Planet;
use super::special::Site;

/// A home, and the systems within reach that no other home is closer to.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Neighbourhood {
    /// Open slots, with the home's.
    pub slots: u32,
    /// Minerals of the planets with an open slot, with the home's.
    pub minerals: u32,
    pub systems: u32,
    /// Systems with a marginal or terrestrial planet and no disease.
    pub habitable: u32,
    pub resources: u32,
    pub diseases: u32,
}

impl Neighbourhood {
    pub fn of(planets: &[Planet]) -> Self {
        let mut alone = Self::default();
        alone.add(planets);
        alone
    }

    fn add(&mut self, planets: &[Planet]) {
        for planet in planets.iter().filter(|planet| planet.slots > 0) {
            self.slots += planet.slots;
            self.minerals += planet.minerals;
        }
    }
}

/// Gives each system within `reach` of a home to the nearest one. Returns each player's totals.
pub fn neighbourhoods(homes: &[Home], sites: &[Site], reach: f64) -> Vec<Neighbourhood> {
    let mut all: Vec<_> = homes.iter().map(|home| Neighbourhood::of(&home.planets)).collect();
    for site in sites {
        let nearest = site.place.nearest(homes.iter().map(|home| home.place).enumerate());
        if let Some((player, _)) = nearest.filter(|&(_, distance)| distance <= reach) {
            let own = &mut all[player];
            own.add(&site.system.planets);
            own.systems += 1;
            own.habitable += u32::from(site.system.is_habitable() && site.disease.is_none());
            own.resources += u32::from(site.resource.is_some());
            own.diseases += u32::from(site.disease.is_some());
        }
    }
    all
}

/// One amount for each player, from the least to the most.
pub struct Ranking(Vec<u32>);

impl Ranking {
    /// Sorts the players' amounts.
    pub fn new(amounts: impl Iterator<Item = u32>) -> Self {
        let mut amounts: Vec<u32> = amounts.collect();
        amounts.sort_unstable();
        Self(amounts)
    }

    /// The poorest player's amount, or 0 without players.
    pub fn least(&self) -> u32 {
        self.0.first().copied().unwrap_or_default()
    }

    /// The richest player's amount, or 0 without players.
    pub fn most(&self) -> u32 {
        self.0.last().copied().unwrap_or_default()
    }

    /// What the poorest lacks, as a share of what the richest has.
    pub fn gap(&self) -> f64 {
        f64::from(self.most() - self.least()) / f64::from(self.most().max(1))
    }

    /// Half the mean difference between two players, over the mean amount.
    pub fn gini(&self) -> f64 {
        let players = self.0.len() as f64;
        let (mut total, mut differences) = (0.0, 0.0);
        for (poorer, &amount) in self.0.iter().enumerate() {
            differences += poorer as f64 * f64::from(amount) - total;
            total += f64::from(amount);
        }
        differences / (players * total).max(1.0)
    }
}
