//! Hiring, and leaving members at starport to train or to heal.

use super::super::crew::{BERTHS, Crew, Member, Name, SKILLS, Skill};
use super::super::healing::{Ward, heal};
use super::super::party::Party;
use super::super::training::{Course, Prospects, days_to_reach, learn_rate, train};
use super::super::{FULL, HOURS_PER_DAY};
use super::{Berth, Expense, Game, Ledger, Mechanic};
use crate::prelude::*;

#[derive(Clone, Copy, Default)]
struct Contract {
    limit: u32,
    learn_rate: u32,
    has_trained: bool,
    /// The member, while at starport and holding no post, and the hour since when.
    ashore: Option<(Member, f64)>,
    busy_until: f64,
}

pub(super) struct Roster {
    seed: u64,
    contracts: [Contract; BERTHS],
    hired: u32,
}

/// A captain is judged by navigation.
fn trade_of(berth: usize) -> Skill {
    berth.checked_sub(1).map_or(Skill::Navigation, |post| Skill::ALL[post])
}

impl Roster {
    pub fn new(seed: u64) -> Self {
        Self { seed, contracts: Default::default(), hired: 0 }
    }

    fn ashore(&self) -> u32 {
        self.contracts.iter().filter(|contract| contract.ashore.is_some()).count() as u32
    }

    pub fn deaths(&self, party: &Party) -> u32 {
        self.hired - self.ashore() - if party.is_lost() { 0 } else { party.crew.living() }
    }

    /// Takes back whoever is done at starport, and hires for the dead.
    pub fn muster(&mut self, game: &Game, party: &mut Party, trace: &mut impl Tracer) {
        let on_board = &game.expedition.on_board;
        for berth in 0..BERTHS {
            let contract = &mut self.contracts[berth];
            if let Some((member, since)) =
                contract.ashore.take_if(|_| party.hours >= contract.busy_until)
            {
                let mut patients = Crew::default();
                patients.members[berth] = member;
                let ward = Ward::starport(&on_board.medicine, &on_board.sick_bay, &game.hospital);
                heal(
                    &on_board.crew,
                    ward,
                    &mut patients,
                    exact::floor(party.hours - since),
                    &mut Silent,
                );
                party.crew.members[berth] = patients.members[berth];
            } else if contract.ashore.is_none() && !party.crew.members[berth].is_alive() {
                party.crew.members[berth] = self.hire(game, berth);
                tell!(
                    trace,
                    "hire",
                    "Hired a new {} for the post of {}.",
                    party.crew.members[berth].race,
                    Berth::ALL[berth]
                );
            }
        }
        party.crew.reassign(&on_board.crew.coma);
    }

    fn hire(&mut self, game: &Game, berth: usize) -> Member {
        let mut dice =
            Dice::new(self.seed, const { Stream::named("recruit") }.of(self.hired.into()));
        let (race, trade) = (game.plans.race[Berth::ALL[berth]], trade_of(berth).index());
        let prospects: [Prospects; SKILLS] = std::array::from_fn(|skill| {
            Prospects::new(&game.training, &game.talents, race, Skill::ALL[skill])
        });
        let learn_rate = learn_rate(&game.training, game.talents.learn_rate[race], dice.roll());
        let mut candidate =
            || prospects.map(|bands| bands.aptitude([dice.roll(), dice.roll(), dice.roll()]));
        let first = candidate();
        let best = (1..game.plans.candidates).map(|_| candidate()).fold(first, |best, next| {
            if next[trade].initial > best[trade].initial { next } else { best }
        });
        self.hired += 1;
        self.contracts[berth] =
            Contract { limit: best[trade].limit, learn_rate, ..Contract::default() };
        Member {
            race,
            skills: best.map(|gift| gift.initial),
            ceilings: best.map(|gift| gift.ceiling),
            health: FULL,
            ..Member::default()
        }
    }

    /// Leaves the badly hurt at starport, and officers whose training the player can afford.
    pub fn send_ashore(
        &mut self,
        game: &Game,
        party: &mut Party,
        ledger: &mut Ledger,
        trace: &mut impl Tracer,
    ) {
        for berth in (0..BERTHS).rev() {
            let (mut member, trade) = (party.crew.members[berth], trade_of(berth));
            if !member.is_alive() || self.ashore() >= game.plans.most_ashore {
                continue;
            }
            let (contract, skill) = (&mut self.contracts[berth], member.skills[trade.index()]);
            let best_limit =
                Prospects::new(&game.training, &game.talents, member.race, trade).best_limit();
            let booked_days = days_to_reach(best_limit, skill, contract.learn_rate);
            let can_afford = ledger.credits
                >= f64::from(booked_days) * game.training.daily_cost * game.plans.training_wealth;
            if berth > 0
                && booked_days > 0
                && !contract.has_trained
                && can_afford
                && game.player.barred != Mechanic::Training
            {
                let course = Course { booked_days, cancelled_after: booked_days };
                let graduation = train(
                    &game.training,
                    (skill, contract.limit),
                    contract.learn_rate,
                    course,
                    &mut Silent,
                );
                tell!(
                    trace,
                    "training",
                    "{} stays {} at starport, to train {trade} from {skill} to {}.",
                    Name(berth),
                    counted(graduation.days, "day"),
                    graduation.skill
                );
                ledger.spend(Expense::Training, graduation.cost);
                member.skills[trade.index()] = graduation.skill;
                (contract.has_trained, contract.busy_until) =
                    (true, party.hours + f64::from(graduation.days) * HOURS_PER_DAY);
            } else if member.health < game.plans.ashore_below {
                tell!(trace, "care", "{} stays at starport to heal.", Name(berth));
            } else {
                continue;
            }
            contract.ashore = Some((member, party.hours));
            party.crew.members[berth] = Member::default();
        }
        party.crew.reassign(&game.expedition.on_board.crew.coma);
    }
}
