//! A contender's officers: how many there may be, their pay, their promotion and their deaths.

use crate::games::galarchy::TOP_RANK;
use crate::prelude::*;

parameters! {
    /// How officers are recruited, paid, promoted and lost.
    pub struct OfficerRules in "officer" {
        /// A leader may have this many officers one rank down, and as many times more for each further rank.
        scale: u32 = 2 => range(1, 8, "times").source(design());
        /// The share of those limits that is filled when the war begins.
        starting_share: f64 = 0.5 => share().source(assumed("leaves room for promotion"));
        /// Pay for each rank of each officer who has a ship, as a rate of production.
        salary: f64 = 0.05 => range(0, 1000, "rate").source(assumed("a starting fleet's officers take under a tenth of the base funding"));
        /// Ensigns who make the first rank in a turn, while the salaries are paid.
        recruits: u32 = 2 => range(0, 1000, "officers").source(assumed("makes good a battle's losses in a few turns"));
        /// Chance that an officer dies with a lost ship.
        death_chance: f64 = 0.3 => chance().source(assumed("most reach a rescue skiff"));
        /// After a victory, chance for each rank that one of its officers rises, if there is room.
        promotion_chance: f64 = 0.6 => chance().source(assumed("service in battle is the quickest way up"));
        /// Victories for the contender's own next rank, times the rank held.
        victories_per_rank: u32 = 3 => range(1, 1000, "victories").source(assumed("once or twice in a war"));
    }
}

#[derive(Clone, Debug)]
pub struct Staff {
    pub leader_rank: u32,
    /// By rank. Ensigns are endless, and are not counted.
    counts: [u32; TOP_RANK as usize + 1],
    victories: u32,
}

impl OfficerRules {
    /// The most officers of a rank from 1 that a leader may have.
    pub fn limit(&self, leader_rank: u32, rank: u32) -> u32 {
        if (1..leader_rank).contains(&rank) { self.scale.pow(leader_rank - rank) } else { 0 }
    }

    /// The officers with whom a leader of this rank begins the war.
    pub fn starting_staff(&self, leader_rank: u32) -> Staff {
        Staff {
            leader_rank,
            counts: std::array::from_fn(|rank| {
                exact::ceil(self.starting_share * f64::from(self.limit(leader_rank, rank as u32)))
            }),
            victories: 0,
        }
    }

    /// Only those on active service are paid: the officers who have a ship.
    pub fn salaries(&self, staff: &Staff, ships: u32) -> f64 {
        self.salary * staff.ranks_aboard(ships)
    }

    /// Promotes a turn's ensigns to the first rank, as far as there is room.
    pub fn recruit(&self, staff: &mut Staff) {
        staff.counts[1] = (staff.counts[1] + self.recruits).min(self.limit(staff.leader_rank, 1));
    }

    /// Returns the deaths, when `lost` of `ships` go down. The contender always gets away.
    pub fn roll_deaths(
        &self,
        staff: &mut Staff,
        (lost, ships): (u32, u32),
        dice: &mut Dice,
    ) -> u32 {
        let (risk, mut deaths) = (self.death_chance * f64::from(lost) / f64::from(ships.max(1)), 0);
        for (aboard, count) in staff.aboard(ships).into_iter().zip(&mut staff.counts) {
            // The expected number, rounded up or down at random.
            let dead = exact::floor(risk * f64::from(aboard) + dice.roll().unit()).min(aboard);
            *count -= dead;
            deaths += dead;
        }
        deaths
    }

    /// Counts a victory, which may promote the leader and one officer of each rank.
    pub fn reward(&self, staff: &mut Staff, dice: &mut Dice) {
        staff.victories += 1;
        if staff.victories >= self.victories_per_rank * staff.leader_rank
            && staff.leader_rank < TOP_RANK
        {
            (staff.leader_rank, staff.victories) = (staff.leader_rank + 1, 0);
        }
        for rank in (1..TOP_RANK as usize).rev() {
            let has_room = staff.counts[rank + 1] < self.limit(staff.leader_rank, rank as u32 + 1);
            if dice.chance(self.promotion_chance) && has_room && staff.counts[rank] > 0 {
                staff.counts[rank] -= 1;
                staff.counts[rank + 1] += 1;
            }
        }
    }
}

impl Staff {
    /// Those of each rank who have a ship: the best first, after the contender.
    fn aboard(&self, ships: u32) -> [u32; TOP_RANK as usize + 1] {
        let (mut aboard, mut berths) = (self.counts, ships.saturating_sub(1));
        for count in aboard.iter_mut().rev() {
            *count = berths.min(*count);
            berths -= *count;
        }
        aboard
    }

    fn ranks_aboard(&self, ships: u32) -> f64 {
        (0_u32..)
            .zip(self.aboard(ships))
            .map(|(rank, count)| f64::from(rank) * f64::from(count))
            .sum()
    }

    /// Over a fleet's ships, with ensigns on those that no officer is left for.
    pub fn mean_rank(&self, ships: u32) -> f64 {
        (self.ranks_aboard(ships) + f64::from(self.leader_rank)) / f64::from(ships.max(1))
    }
}
