use starbalance_sim::games::starflight::{
    BarterRules, Bartering, Economy, Ending, Good, Haggle, Haggler, Item, Mood, Move, Side,
    Strategy, Terms, Trader, barter,
};
use starbalance_sim::prelude::*;

use crate::support::{play, play_seeds};

const PURCHASE: Item =
    Item { side: Side::Buy, good: Good::Standard, is_desired: false, after_sulk: false };

/// A purchase that opens at 1.75: the trader's price after each offer, and the ending.
fn offer(mood: Mood, offers: &[f64]) -> (Vec<f64>, Ending) {
    let rules = BarterRules {
        opening_buy: Per::new(|_| Span { low: 1.75, high: 1.75 }),
        ..BarterRules::defaults()
    };
    let terms = Terms::new(&rules, Bartering::ALot, mood, PURCHASE);
    let (mut haggle, mut prices) = (Haggle::open(&terms, Roll::default()), Vec::new());
    for &offer in offers {
        assert_eq!(haggle.ending, Ending::Unfinished, "the trade ended after {prices:?}");
        haggle.answer(&terms, Move::Offer(offer), Roll::default, &mut Silent);
        prices.push((haggle.price(&terms) * 1e6).round() / 1e6);
    }
    (prices, haggle.ending)
}

#[test]
fn the_model_trades_seed_for_seed_as_the_campaign_does() {
    for (settings, strategy, mood) in [
        ("", Strategy::Haggle, Mood::Yellow),
        ("strategy=refuse_once mood=green", Strategy::RefuseOnce, Mood::Green),
        ("strategy=lowball mood=red", Strategy::Lowball(0.4), Mood::Red),
    ] {
        let runs = play_seeds("barter", settings, 500);
        for seed in 0..500 {
            let trade = barter(
                &BarterRules::defaults(),
                &mut Trader::new(Economy::ALot, mood),
                (&Haggler::defaults(), strategy),
                PURCHASE,
                &mut Dice::new(seed as u64, Stream::named("barter")),
                &mut Silent,
            );
            let price = Some(runs.column("price_ratio")[seed]).filter(|price| !price.is_nan());
            assert_eq!(price, (trade.haggle.ending == Ending::Deal).then_some(trade.price));
            assert_eq!(runs.column("locked_days")[seed], f64::from(trade.aftermath.locked_days));
        }
    }
}

#[test]
fn the_trader_mirrors_the_player_within_a_tenth_and_a_fifth() {
    let (prices, ending) = offer(Mood::Yellow, &[0.6, 0.7, 0.95, 0.95, 1.0]);
    assert_eq!(prices, [1.65, 1.4875, 1.2875, 1.1875, 1.0]);
    assert_eq!(ending, Ending::Deal);
}

#[test]
fn an_offer_that_is_met_or_passed_closes_at_the_players_figure() {
    for figure in [1.9, 1.65, 1.7] {
        assert_eq!(offer(Mood::Yellow, &[figure]), (vec![figure], Ending::Deal));
    }
    assert_eq!(offer(Mood::Yellow, &[1.64]).1, Ending::Unfinished);
}

#[test]
fn four_frustrations_in_a_row_or_six_in_all_end_the_trade() {
    assert_eq!(offer(Mood::Yellow, &[0.3; 4]), (vec![1.75; 4], Ending::Frustrated));
    assert_eq!(offer(Mood::Yellow, &[0.3, 0.3, 0.3, 0.33, 0.3, 0.3, 0.3]).1, Ending::Frustrated);
    assert_eq!(offer(Mood::Red, &[0.3; 2]).1, Ending::Frustrated);
}

#[test]
fn the_trader_stands_when_under_half_as_far_from_the_best_price() {
    assert_eq!(offer(Mood::Yellow, &[0.5; 7]).0, [1.65, 1.55, 1.45, 1.35, 1.25, 1.15, 1.15]);
}

#[test]
fn first_prices_and_refusals_agree_with_their_closed_forms() {
    let ratio = |settings, exact| {
        play("barter", settings).assert_mean("price_ratio", exact);
    };
    ratio("strategy=accept", 1.75);
    ratio("strategy=accept side=sell economy=a_little", 0.8);
    ratio("strategy=accept side=sell mood=green", 1.0 - 0.375 * 0.675);
    ratio("strategy=accept economy=a_little mood=green barter.green_reading=price", 1.375 * 0.675);
    ratio("strategy=refuse_once side=sell", 1.0 - 0.375 * 0.5);
    play("barter", "strategy=refuse_once")
        .assert_mean("deal", 0.4)
        .assert_mean("withdrawn", 0.6)
        .assert_always("frustration", 2.0);
    play("barter", "strategy=refuse_once good=specialty economy=a_little")
        .assert_mean("deal", 0.7)
        .assert_mean("price_ratio", 1.1875);
    play_seeds("barter", "economy=none strategy=lowball mood=red", 99)
        .assert_always("price_ratio", 1.0);
}

#[test]
fn frustration_locks_or_sulks_and_sours_the_mood() {
    // Refusing a red trader is 4 points at once.
    play("barter", "strategy=refuse_once mood=red")
        .assert_always("price_ratio", f64::NAN)
        .assert_mean("locked_days", 0.4 * 0.8 * 5.0)
        .assert_mean("sulking", 0.4 * 0.2)
        .assert_mean("thrown_out", 0.4 * 0.5);
    let unheard = "strategy=lowball lowball_offer=0.1 patience=99";
    play("barter", unheard)
        .assert_mean("mood_change", -0.5)
        .assert_always("rounds", 4.0)
        .assert_always("thrown_out", 0.0);
    play("barter", &format!("{unheard} failed_trades=2"))
        .assert_always("mood_change", -1.0)
        .assert_mean("thrown_out", 0.5);
    play_seeds("barter", &format!("{unheard} after_sulk=true barter.streak_limit.a_lot=9"), 99)
        .assert_always("rounds", 4.0);
    play_seeds("barter", "side=sell desired=true strategy=accept", 99)
        .assert_always("mood_change", 1.0);
}

#[test]
fn a_trader_who_never_moves_or_tires_leaves_the_trade_unfinished() {
    play_seeds("barter", "barter.concession.low=0 offer_step=0", 99)
        .assert_always("unfinished", 1.0)
        .assert_always("rounds", 100.0);
}

/// The haggler's price and rounds for one opening and one guess. `toward` is 1 to buy, -1 to sell.
fn haggle(toward: f64, mut asked: f64, guess: f64, first_bid: f64, step: f64) -> [f64; 2] {
    let (mut stands, mut last_gap) = (0, f64::NAN);
    for round in 1.. {
        let bid = guess
            * (1.0 - toward * ((first_bid - 1.0).abs() - step * f64::from(round - 1)).max(0.0));
        if stands == 2 || toward * bid >= toward * asked {
            return [asked, round.into()];
        }
        let (gap, own_gap) = ((bid - 1.0).abs(), (asked - 1.0).abs());
        if own_gap < 1e-12 || own_gap < gap / 2.0 {
            stands += 1;
        } else {
            let mirrored = if round == 1 { 0.0 } else { own_gap * (last_gap - gap) / last_gap };
            asked -= toward * mirrored.clamp(0.1, 0.2).min(own_gap);
            if toward * bid >= toward * asked {
                return [bid, round.into()];
            }
        }
        last_gap = gap;
    }
    unreachable!()
}

#[test]
fn haggling_agrees_with_a_grid_over_opening_and_guess() {
    const CELLS: i32 = 600;
    for (settings, toward, [low, high], error, first_bid, step) in [
        ("", 1.0, [1.5, 2.0], 0.1, 0.8, 0.05),
        (
            "side=sell guess_error=0.3 opening_offer=0.625 offer_step=0.13",
            -1.0,
            [0.5, 0.75],
            0.3,
            1.6,
            0.13,
        ),
        ("economy=a_little strategy=lowball lowball_offer=0.5", 1.0, [1.25, 1.5], 0.1, 0.5, 0.0),
    ] {
        let middles = || (0..CELLS).map(|cell| (f64::from(cell) + 0.5) / f64::from(CELLS));
        let mut means = [0.0; 2];
        for (u, v) in middles().flat_map(|u| middles().map(move |v| (u, v))) {
            let outcome = haggle(
                toward,
                low + (high - low) * u,
                1.0 + error * (2.0 * v - 1.0),
                first_bid,
                step,
            );
            means
                .iter_mut()
                .zip(outcome)
                .for_each(|(mean, value)| *mean += value / f64::from(CELLS * CELLS));
        }
        play("barter", settings)
            .assert_always("deal", 1.0)
            .assert_mean("price_ratio", means[0])
            .assert_mean("rounds", means[1]);
    }
}

#[test]
fn a_trader_who_comes_down_to_the_best_price_leaves_no_rounding_error() {
    let steady = "guess_error=0 barter.concession.high=0.1 barter.stand_ratio=0";
    for opening in [
        "barter.opening_buy.a_lot.low=1.3 barter.opening_buy.a_lot.high=1.3",
        "side=sell barter.opening_sell.a_lot.low=0.7 barter.opening_sell.a_lot.high=0.7",
    ] {
        assert_eq!(
            play_seeds("barter", &format!("{steady} {opening}"), 9).column("price_gap"),
            [0.0; 9]
        );
    }
}
