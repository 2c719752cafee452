//! Production, maintenance and campaign funding. Stocks and money are both counted in what a producer of
//! rate 1 makes in a second.

use crate::games::galarchy::TOP_RANK;
use crate::prelude::*;

choice! {
    /// What competes for a contender's stocks.
    pub enum Request { Upkeep = "upkeep", Repair = "repair", Ships = "ships", Fortifications = "fortifications" }
}

choice! {
    /// How the production queue shares out stocks that do not cover every request.
    pub enum QueueReading { Proportional = "shares_by_rank", Strict = "highest_rank_first" }
}

parameters! {
    /// What planets make, what ships cost, and who is served first.
    pub struct Production in "production" {
        /// Seconds of production, at rate 1, for each unit of a ship's value.
        maintenance_factor: f64 = 8.0 => range(0.01, 1e4, "times").source(design());
        /// The value that a producer of rate 1 can maintain.
        standard_value: f64 = 1024.0 => range(1, 1e7, "value").source(design());
        /// The rate of a planet.
        planet_rate: f64 = 8.0 => range(0, 1e4, "rate").source(assumed("the design's standard producer"));
        /// A planet's storage, in turns of its production. Manufacture halts when that is full.
        storage_turns: f64 = 3.0 => range(1, 1e4, "turns").source(assumed("a lull pays for one push"));
        /// The rank of each kind of request in the queue.
        rank: Per<Request, u32> = &[1, 2, 3, 4] => range(1, TOP_RANK, "rank").usual(1, TOP_RANK).source(design());
        /// How the queue serves them.
        queue_reading: QueueReading = QueueReading::Proportional => options().source(assumed("the design shares production out by rank"));
        /// A ship bought from the Free Worlds costs this multiple of building it.
        premium: f64 = 1.5 => range(1, 1000, "times").source(assumed("dear, but worth it in need"));
    }

    /// The donations that a contender's campaign draws.
    pub struct Funding in "funding" {
        /// The base donation, as a multiple of a side's starting production.
        base: f64 = 1.0 => range(0, 1000, "times").source(design());
        /// The rank that draws just the base; others draw in proportion.
        basis_rank: u32 = 6 => range(1, TOP_RANK, "rank").source(design());
        /// The most that diplomatic standing adds to the donation or takes from it.
        standing_effect: f64 = 0.5 => share().source(design());
        /// Turns from one donation to the next.
        period: u32 = 4 => range(1, 1000, "turns").source(assumed("the design leaves it to each game"));
    }
}

impl Production {
    /// The rate that it takes to keep a fleet.
    pub fn upkeep_rate(&self, value: f64) -> f64 {
        value / self.standard_value
    }

    /// The stocks that it takes to build ships of this total value.
    pub fn cost(&self, value: f64) -> f64 {
        value * self.maintenance_factor
    }

    /// What each request gets of `stocks`. What one does not need goes on to the others.
    pub fn serve(&self, mut stocks: f64, wanted: [f64; 4]) -> [f64; 4] {
        let mut order = [Request::Upkeep, Request::Repair, Request::Ships, Request::Fortifications];
        let rank = |request: Request| f64::from(self.rank[request]);
        let is_strict = self.queue_reading == QueueReading::Strict;
        // By shares, those that need least for their rank are satisfied first.
        let turn = |request: Request| {
            if is_strict { -rank(request) } else { wanted[request.index()] / rank(request) }
        };
        order.sort_by(|&a, &b| turn(a).total_cmp(&turn(b)));
        let (mut given, mut ranks_left) = ([0.0; 4], order.into_iter().map(rank).sum::<f64>());
        for request in order {
            let share = if is_strict { 1.0 } else { rank(request) / ranks_left };
            given[request.index()] = wanted[request.index()].min(stocks * share);
            stocks -= given[request.index()];
            ranks_left -= rank(request);
        }
        given
    }
}

impl Funding {
    /// As a multiple of the starting production. `standing` goes from -1 to 1.
    pub fn multiple(&self, rank: u32, standing: f64) -> f64 {
        self.base * f64::from(rank) / f64::from(self.basis_rank)
            * (1.0 + self.standing_effect * standing)
    }
}
