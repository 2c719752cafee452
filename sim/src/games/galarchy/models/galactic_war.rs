use crate::games::galarchy::craft::Ship;
use crate::games::galarchy::war::contender::{Contender, Doctrine};
use crate::games::galarchy::war::{Toll, War, WarRules};
use crate::games::galarchy::{GAME, TOP_RANK};
use crate::prelude::*;

parameters! {
    pub struct Inputs {
        /// Sides in the war, named A, B and so on.
        contenders: u32 = 2 => range(2, 8, "sides").usual(2, 4);
        /// Planets that each starts with.
        planets: u32 = 6 => range(1, 100, "planets");
        /// The value of the fleet that each starts with.
        starting_fleet: f64 = 50_000.0 => range(0, 1e7, "value");
        /// The warship that they all build.
        ship: Ship = Ship::B5 => options();
        /// Contender A's rank.
        a_rank: u32 = 6 => range(1, TOP_RANK, "rank").usual(1, TOP_RANK);
        /// Contender A's diplomatic standing at the start.
        a_standing: f64 = 0.0 => range(-1, 1, "");
        /// The rank of the other contenders.
        rival_rank: u32 = 6 => range(1, TOP_RANK, "rank").usual(1, TOP_RANK);
        /// The most depots that contender A sets up as its supply line grows.
        a_depots: u32 = 1000 => range(0, 1000, "depots").usual(0, 4);
        /// The same for the other contenders.
        rival_depots: u32 = 1000 => range(0, 1000, "depots").usual(0, 4);
        /// Whether contender A stages its new ships on their way, which is slower and safe.
        a_staging: bool = true => options();
        /// The same for the other contenders.
        rival_staging: bool = true => options();
        /// The early leader has the most planets after this turn or, in a tie, is the next to lead.
        early_turn: u32 = 5 => range(1, 2000, "turns");
        /// Turns after which the war counts as unfinished.
        max_turns: u32 = 400 => range(1, 2000, "turns");
    }
}

bundle! {
    pub struct Setting { inputs: Inputs, rules: WarRules }
}

metrics! {
    pub struct Outcome {
        /// The early leader wins. Null if the war has no winner, or is over before there is one.
        early_leader_wins: Option<bool> => neutral("").headline();
        /// The winner was once down to half of the starting planets, or fewer. Null if the war has no winner.
        comeback: Option<bool> => neutral("");
        /// Contender A is the last one left.
        a_wins: bool => higher_is_better("");
        /// More than one contender is left at the limit on turns or shots, or a battle meets its limit.
        unfinished: bool => neutral("");
        /// Length of the war.
        turns: u32 => neutral("turns");
        /// Times that the most planets pass to another contender.
        lead_changes: u32 => neutral("times");
        /// Battles fought.
        battles: u32 => neutral("battles");
        /// Planets taken.
        conquests: u32 => neutral("planets");
        /// The value of all ships lost.
        losses: f64 => neutral("value");
        /// Officers killed.
        officers_lost: u32 => neutral("officers");
        /// The share of new ships that are bought, not built. Null if there are none.
        bought_share: Option<f64> => neutral("share");
        /// Turns in which a fleet gets less than its upkeep, over all contenders.
        turns_short: u32 => neutral("turns");
        /// The rate of production that it takes to maintain a starting fleet, before supply lines.
        starting_upkeep: f64 => neutral("rate");
        /// Contender A's first donation, as a multiple of its starting production.
        a_funding: f64 => higher_is_better("times");
    }
}

metrics! {
    pub struct Moment {
        /// The share of all planets that the leader holds.
        leader_share: f64 => neutral("share");
        /// The war goes on.
        at_war: bool => neutral("");
    }
}

pub struct GalacticWar(Setting);

impl GalacticWar {
    fn begin(&self, seed: u64) -> War<'_> {
        let Setting { inputs, rules } = &self.0;
        let contender = |name: char| Contender {
            name,
            most_depots: if name == 'A' { inputs.a_depots } else { inputs.rival_depots },
            stages_ships: if name == 'A' { inputs.a_staging } else { inputs.rival_staging },
            planets: inputs.planets,
            unpacified: Vec::new(),
            stocks: 0.0,
            money: 0.0,
            standing: if name == 'A' { inputs.a_standing } else { 0.0 },
            staff: rules.officers.starting_staff(if name == 'A' {
                inputs.a_rank
            } else {
                inputs.rival_rank
            }),
            ships: inputs.starting_fleet / rules.battle.craft.value[inputs.ship],
            damage: 0.0,
            on_the_way: Vec::new(),
            fortifications: 0.0,
            is_out: false,
            built: 0.0,
            bought: 0.0,
        };
        let doctrine = Doctrine { ship: inputs.ship, home_planets: inputs.planets };
        War {
            rules,
            doctrine,
            seed,
            sides: ('A'..).take(inputs.contenders as usize).map(contender).collect(),
            toll: Toll::default(),
        }
    }

    fn moment(&self, war: &War) -> Moment {
        let most = war.sides.iter().map(|side| side.planets).max().unwrap_or(0);
        Moment {
            leader_share: f64::from(most)
                / f64::from(self.0.inputs.planets * self.0.inputs.contenders),
            at_war: war.living().count() > 1,
        }
    }
}

impl Model for GalacticWar {
    const NAME: &str = "galactic_war";
    const GAME: &str = GAME;
    const DOC: &str = "Contenders build fleets and take each other's planets until one is left.";
    const BATCH_SEEDS: u64 = 16;

    type Setting = Setting;
    type Outcome = Outcome;

    fn prepare(setting: Setting) -> Result<Self, Conflict> {
        Ok(Self(setting))
    }

    fn timeline() -> Option<Timeline> {
        Some(Timeline::of::<Moment>("turn"))
    }

    fn duration(&self) -> u32 {
        self.0.inputs.max_turns
    }

    fn play(&self, seed: u64, trace: &mut impl Tracer) -> Outcome {
        let (Setting { inputs, rules }, mut war) = (&self.0, self.begin(seed));
        let mut fewest = vec![inputs.planets; war.sides.len()];
        let (mut turns, mut leader, mut early_leader, mut lead_changes) = (0, None, None, 0);
        trace.observe(0.0, || self.moment(&war));
        while war.living().count() > 1
            && turns < inputs.max_turns
            && war.toll.shots < rules.battle.course.max_shots
        {
            turns += 1;
            trace.date("Turn", turns);
            war.play_turn(turns, trace);
            fewest
                .iter_mut()
                .zip(&war.sides)
                .for_each(|(fewest, side)| *fewest = side.planets.min(*fewest));
            if let Some(now) = war.leader() {
                lead_changes += u32::from(leader.replace(now).is_some_and(|before| before != now));
                early_leader = early_leader.or((turns >= inputs.early_turn).then_some(now));
            }
            trace.observe(turns.into(), || self.moment(&war));
        }
        let winner = war.living().next().filter(|_| war.living().count() == 1);
        tell!(
            trace,
            "end",
            "{}",
            winner.map_or("The war is undecided.".to_owned(), |side| format!(
                "{} takes the throne.",
                war.sides[side].name
            ))
        );
        let [built, bought] = war
            .sides
            .iter()
            .fold([0.0; 2], |[built, bought], side| [built + side.built, bought + side.bought]);
        Outcome {
            early_leader_wins: winner.zip(early_leader).map(|(winner, early)| winner == early),
            comeback: winner.map(|side| 2 * fewest[side] <= inputs.planets),
            a_wins: winner == Some(0),
            unfinished: winner.is_none() || war.toll.has_unfinished_battle,
            turns,
            lead_changes,
            battles: war.toll.battles,
            conquests: war.toll.conquests,
            losses: war.toll.value_lost,
            officers_lost: war.toll.officers_lost,
            bought_share: (built + bought > 0.0).then(|| bought / (built + bought)),
            turns_short: war.toll.turns_short,
            starting_upkeep: rules.production.upkeep_rate(inputs.starting_fleet),
            a_funding: rules.funding.multiple(inputs.a_rank, inputs.a_standing),
        }
    }
}
