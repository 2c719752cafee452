use starbalance_sim::dice::{CounterRng, Geometric, TurnMask, Weights};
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
        |chance| first_draws(|seed| Dice::new(seed, STREAM).misses(&Geometric::new(chance)).into());
    assert_mean(&misses(0.2), 4.0, "misses");
    assert_mean(
        &misses(0.2).iter().map(|&n| f64::from(n == 2.0)).collect::<Vec<_>>(),
        0.8 * 0.8 * 0.2,
        "two",
    );
    assert!(misses(1.0).iter().all(|&count| count == 0.0));
    assert!(misses(0.0).iter().all(|&count| count == f64::from(Geometric::HORIZON)));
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

#[track_caller]
fn assert_chance(exact: f64, what: &str, happens: impl Fn(Roll) -> bool) {
    let flags = first_draws(|seed| happens(Dice::new(seed, STREAM).roll()).into());
    assert_mean(&flags, exact, what);
}

#[test]
fn the_ziggurat_gives_exponential_waits_in_body_edges_and_tail() {
    const DRAWS: u32 = 20_000_000;
    let ends =
        [0.0, 0.01, 0.03, 0.06, 0.1, 0.3, 0.6, 1.0, 2.0, 3.0, 5.0, 7.0, 7.7, 8.5, 10.0, 99.0];
    let (mut dice, mut counts) = (Dice::new(0, STREAM), [0.0; 15]);
    for _ in 0..DRAWS {
        let wait = dice.roll().wait();
        counts[ends.partition_point(|&end| end <= wait) - 1] += 1.0;
    }
    for (count, bin) in counts.into_iter().zip(ends.windows(2)) {
        let exact = f64::from(DRAWS) * (f64::exp(-bin[0]) - f64::exp(-bin[1]));
        assert!((count - exact).abs() < 4.5 * exact.sqrt(), "{bin:?}: {count} is not {exact}");
    }
}

#[test]
fn a_pick_is_as_likely_as_its_weight() {
    let weights = [0.0, 3.0, 0.0, 0.01, 6.99, 0.0];
    for (place, weight) in weights.into_iter().enumerate() {
        assert_chance(weight / 10.0, "a pick", |roll| Weights::new(weights).pick(roll) == place);
    }
    assert_chance(1.0, "no weights", |roll| Weights::new([0.0; 3]).pick(roll) == 2);
}

#[test]
fn the_parts_of_a_split_roll_are_independent() {
    assert_chance(0.3 * 0.6, "both", |roll| {
        let [first, second] = roll.split();
        first.is_under(0.3) && second.is_under(0.6)
    });
}

#[test]
fn each_turn_of_a_block_has_the_chance_on_its_own() {
    for chance in [0.0, 0.0003, 0.1, 0.5, 0.9999, 1.0] {
        let under = |roll| CounterRng::new(roll, 0).under([chance], TurnMask::before(50))[0];
        let sizes = first_draws(|seed| under(Dice::new(seed, STREAM).roll()).size().into());
        assert_mean(&sizes, 50.0 * chance, "turns");
        let squares: Vec<_> = sizes.iter().map(|size| (size - 50.0 * chance).powi(2)).collect();
        assert_mean(&squares, 50.0 * chance * (1.0 - chance), "variance");
        assert_chance(chance * 0.5, "a turn and its roll", |roll| {
            under(roll).has(0) && CounterRng::new(roll, 0).roll(0, 0).is_under(0.5)
        });
        assert_chance(chance * chance, "two blocks", |roll| {
            let mut rng = CounterRng::new(roll, 0);
            rng.next_block();
            under(roll).has(7) && rng.under([chance], TurnMask::ALL)[0].has(7)
        });
    }
}

#[test]
fn a_greater_chance_keeps_the_turns_of_a_lesser() {
    assert_chance(1.0, "kept", |roll| {
        let rng = CounterRng::new(roll, 0);
        let ([both, lesser], [greater]) =
            (rng.under([0.31, 0.3], TurnMask::ALL), rng.under([0.31], TurnMask::ALL));
        both == greater && lesser & greater == lesser
    });
}
