use starbalance_sim::games::starflight::{
    Calling, Career, Centre, Crew, Deed, Deeds, Economy, Experience, Game, Good, Natives, Offer,
    Race, Side, Skill, Strategy, Tech, Ware,
};
use starbalance_sim::prelude::*;

use crate::support::{Runs, play_seeds, story};

fn year(settings: &str) -> Runs {
    play_seeds("campaign", settings, 300)
}

#[test]
fn fuel_cargo_and_health_stay_in_range_and_the_dead_hold_no_post() {
    for seed in 0..400 {
        let mut game = Game::defaults();
        (game.player.strategy, game.player.caution) =
            (Calling::ALL[seed % 4], [0.0, 0.2, 0.5, 0.7, 1.0][seed % 5]);
        let (mut career, mut goes_on) = (Career::new(&game, seed as u64), true);
        while goes_on {
            let hours = career.party.hours;
            goes_on = career.play_a_trip(&mut Silent);
            let party = &career.party;
            assert!(
                party.hold.fuel >= 0.0 && party.hold.volume() <= career.capacity() + 1e-6,
                "seed {seed}"
            );
            assert!(party.hours <= 365.0 * 24.0 && (party.hours > hours || !goes_on));
            assert!(game.dealer.fits(&party.ship) && !(goes_on && party.is_lost()));
            assert!(
                party.crew.members.iter().all(|member| member.health <= 100
                    && member.skills.iter().all(|&skill| skill <= 250))
            );
            assert!(
                Skill::ALL.iter().filter_map(|&skill| party.crew.officer(skill)).all(|berth| party
                    .crew
                    .members[berth]
                    .health
                    > 10)
            );
        }
    }
}

#[test]
fn the_ledger_balances_in_every_run() {
    let incomes =
        ["minerals", "lifeforms", "goods", "curios", "salvage", "colonies", "fuel", "equipment"];
    let expenses =
        ["fuel", "training", "equipment", "drydock", "minerals", "goods", "tows", "fines"];
    for settings in [
        "strategy=miner caution=0",
        "strategy=trader caution=0.2",
        "strategy=explorer",
        "strategy=raider caution=1",
    ] {
        let runs = year(&format!("{settings} starting_credits=20000"));
        for (run, &credits) in runs.column("credits").iter().enumerate() {
            let total = |side: &str, names: [&str; 8]| {
                names.iter().map(|name| runs.column(&format!("{side}_{name}"))[run]).sum::<f64>()
            };
            assert_eq!(credits, 20_000.0 + total("earned", incomes) - total("spent", expenses));
        }
    }
}

#[test]
fn a_lost_ship_does_nothing_more() {
    let logs = (0..100).map(|seed| story("campaign", "strategy=explorer caution=0", seed));
    let last_words: Vec<usize> = logs
        .filter_map(|log| Some(log.split_once("lost with all hands.\n")?.1.lines().count()))
        .collect();
    assert!(last_words.len() > 10 && last_words.iter().all(|&lines| lines == 2), "{last_words:?}");
}

#[test]
fn each_strategy_grows_survives_and_earns_in_its_own_way() {
    let sources = ["earned_minerals", "earned_goods", "earned_colonies", "earned_salvage"];
    for (strategy, own) in Calling::NAMES.iter().zip(sources) {
        let runs = year(&format!("strategy={strategy}"));
        assert!(
            runs.median("net_worth") > 200_000.0 && runs.mean("destroyed") < 0.35,
            "{strategy}"
        );
        assert!(
            sources.iter().all(|&other| other == own || runs.mean(own) > 1.5 * runs.mean(other)),
            "{strategy}"
        );
    }
}

#[test]
fn the_reckless_are_stranded_and_killed_more() {
    let [reckless, careful] =
        ["0", "1"].map(|caution| year(&format!("strategy=explorer caution={caution}")));
    for metric in ["tows", "crew_deaths", "destroyed", "lost_vehicles"] {
        assert!(reckless.mean(metric) > careful.mean(metric) + 0.1, "{metric}");
    }
}

#[test]
fn a_constant_of_each_system_moves_the_campaign_as_expected() {
    for (player, change, metric) in [
        ("", "training.daily_cost=900", "spent_training"),
        ("strategy=raider caution=0.5", "repair.mineral_chance=0.3", "spent_minerals"),
        ("caution=0", "weather.one_hit_chance=0.8", "crew_deaths"),
        (
            "strategy=trader barred=haggling",
            "barter.opening_buy.a_little.low=1 barter.opening_buy.a_little.high=1",
            "net_worth",
        ),
        ("strategy=explorer", "combat.hit_chance.laser=1 combat.hit_chance.missile=1", "destroyed"),
        ("strategy=explorer caution=0", "towing.cost_factor=20", "spent_tows"),
    ] {
        let (before, after) =
            (year(player).mean(metric), year(&format!("{player} {change}")).mean(metric));

        assert!(after > before, "{change}: {metric} {before} to {after}");
    }
}

#[test]
fn a_raider_hunts_only_races_that_it_has_met() {
    let logs = (0..40).map(|seed| story("campaign", "strategy=raider", seed));
    let before_raids: Vec<String> =
        logs.filter_map(|log| Some(log.split_once("Lying in wait")?.0.to_owned())).collect();
    assert!(before_raids.len() > 20 && before_raids.iter().all(|log| log.contains("Met ")));
}

#[test]
fn hostile_natives_attack_a_trader() {
    let deaths = |rate| {
        year(&format!("strategy=trader days=100 planet.hostile_chance=1 player.stake.trader=0 starting_credits=200000 native.attack_rate={rate}")).mean("crew_deaths")
    };
    assert!(deaths(10) > deaths(0) + 1.0);
}

#[test]
fn a_trader_buys_artifacts_unless_barred() {
    let buyers = |barred| {
        let settings = format!("strategy=trader trade.artifact_chance=1 barred={barred}");
        (0..20).filter(|&seed| story("campaign", &settings, seed).contains("Bought a ")).count()
    };
    assert!(buyers("nothing") > 10 && buyers("artifacts") == 0);
}

#[test]
fn barred_artifacts_stay_in_the_ruins() {
    let finders = |barred| {
        let settings = format!("strategy=explorer ruin.artifact_chance=1 barred={barred}");
        (0..20).filter(|&seed| story("campaign", &settings, seed).contains("ruin holds a")).count()
    };
    assert!(finders("nothing") > 5 && finders("artifacts") == 0);
}

#[test]
fn a_barred_mechanic_is_not_used() {
    year("barred=training").assert_always("spent_training", 0.0);
    year("barred=upgrades")
        .assert_always("upgraded", 0.0)
        .assert_always("first_upgrade_day", f64::NAN);
    year("barred=colonies strategy=explorer").assert_always("earned_colonies", 0.0);
    year("barred=field_repairs strategy=raider").assert_always("spent_minerals", 0.0);
    assert!(
        year("strategy=trader barred=haggling").mean("net_worth")
            < 0.9 * year("strategy=trader").mean("net_worth")
    );
}

#[test]
fn every_setting_meets_the_same_galaxy() {
    let home = |settings| {
        story("campaign", settings, 5)
            .lines()
            .take_while(|line| line.contains("rbit") || line.contains("system"))
            .collect::<String>()
    };
    assert!(home("").contains("Orbit"));
    assert_eq!(home(""), home("strategy=raider caution=0 fuel.price=10 player.candidates=9"));
}

#[test]
fn experience_ends_at_the_ceiling() {
    let (mut crew, mut deeds) =
        (Crew::of_one_race(Race::Velox, Skill::Navigation, 200, 0), Deeds::default());
    crew.members[2].ceilings = [230; 5];
    for (days, skill) in [(13, 201), (1, 202), (999, 230)] {
        deeds.add(Deed::DayUnderWay, days);
        Experience::defaults().learn(&mut crew, &mut deeds, &mut Silent);
        assert_eq!(crew.members[2].skills[Skill::Navigation.index()], skill);
    }
}

#[test]
fn a_centre_stocks_by_age_and_unlocks_specialties_for_its_desired_good() {
    let game = Game::defaults();
    let mut dice = Dice::new(0, Stream::named("test"));
    let planets: Vec<_> =
        (0..50).flat_map(|_| game.star_systems.system(None, &mut dice).planets).collect();
    let mut specialties = 0;
    for planet in &planets {
        let mut centre = Centre::new(
            &game.commerce,
            planet,
            Natives { tech: Tech::Stone, economy: Economy::None, are_hostile: false },
        );
        assert!(centre.wares.len() <= 18 && centre.wares.iter().all(|ware| ware.value <= 630.0));
        let Some(mut locked) = centre.wares.pop().filter(|ware| ware.good == Good::Specialty)
        else {
            continue;
        };
        let mut offer = |ware: &mut Ware, side| {
            ware.bargain(
                (&game.barter, &mut centre.trader),
                (&game.haggler, Strategy::Accept),
                (side, 0.0),
                &mut dice,
                &mut Silent,
            )
        };
        assert_eq!(offer(&mut locked, Side::Buy), Offer::NoDeal);
        offer(&mut centre.desired, Side::Sell);
        assert_eq!(offer(&mut locked, Side::Buy), Offer::Price(locked.best_price));
        specialties += 1;
    }
    assert!(specialties > 20);
}
