use starbalance_sim::dice::Odds;
use starbalance_sim::prelude::*;

use crate::support::{SEEDS, assert_mean};

const STREAM: Stream = Stream::named("test");

fn first_draws(draw: impl Fn(u64) -> f64) -> Vec<f64> {
    (0..SEEDS).map(draw).collect()
}

#[test]
fn a_row_of_dice_rolls_what_the_library_rolls() {
    let mut row = DiceRow::<4>::new(10, STREAM);
    for place in 0..4 {
        let mut dice = Dice::new(10 + place as u64, STREAM);
        for _ in 0..100 {
            assert_eq!(row.roll(place), dice.roll());
        }
    }
}

#[test]
fn a_whole_number_takes_each_value_equally_ends_included() {
    let draws = first_draws(|seed| Dice::new(seed, STREAM).whole(Span { low: 3, high: 9 }).into());
    for face in 2..=10 {
        let hits: Vec<f64> = draws.iter().map(|&draw| f64::from(draw == f64::from(face))).collect();
        assert_mean(&hits, if (3..=9).contains(&face) { 1.0 / 7.0 } else { 0.0 }, "a face");
    }
}

#[test]
fn misses_are_geometric() {
    let misses =
        |chance| first_draws(|seed| Dice::new(seed, STREAM).misses(&Odds::new(chance)).into());
    assert_mean(&misses(0.2), 4.0, "misses");
    assert_mean(
        &misses(0.2).iter().map(|&n| f64::from(n == 2.0)).collect::<Vec<_>>(),
        0.8 * 0.8 * 0.2,
        "two",
    );
    assert!(misses(1.0).iter().all(|&count| count == 0.0));
    assert!(misses(0.0).iter().all(|&count| count == f64::from(Odds::HORIZON)));
}

#[test]
fn neighbouring_seeds_streams_slices_and_follow_ups_are_uncorrelated() {
    let roll = |seed, stream| Dice::new(seed, stream).roll();
    let pairs: [&dyn Fn(u64) -> (f64, f64); 4] = [
        &|seed| (roll(seed, STREAM).unit(), roll(seed + 1, STREAM).unit()),
        &|seed| (roll(seed, STREAM.of(1)).unit(), roll(seed, STREAM.of(2)).unit()),
        &|seed| (roll(seed, STREAM).slice(0, 24), roll(seed, STREAM).slice(44, 20)),
        &|seed| (roll(seed, STREAM).unit(), roll(seed, STREAM).follow_up().roll().unit()),
    ];
    for pair in pairs {
        assert_mean(
            &first_draws(|seed| (pair(seed).0 - 0.5) * (pair(seed).1 - 0.5)),
            0.0,
            "covariance",
        );
    }
}

#[test]
fn a_certain_or_impossible_chance_still_takes_its_draw() {
    let next_after = |chance| {
        let mut dice = Dice::new(1, STREAM);
        (dice.chance(chance), dice.roll())
    };
    assert_eq!(next_after(0.0), (false, next_after(0.5).1));
    assert_eq!(next_after(1.0), (true, next_after(0.5).1));
}
