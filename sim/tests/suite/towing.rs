use crate::support::{play, play_seeds};

#[test]
fn class_5_over_half_the_galaxy_pays_100_000() {
    play_seeds("towing", "engine_class=5 distance=125", 9)
        .assert_always("cost", 100_000.0)
        .assert_always("days", 3.0 * 125.0 / 15.0);
    play_seeds("towing", "distance=125", 9)
        .assert_always("cost", 300_000.0)
        .assert_always("days", 3.0 * 125.0 / 12.0);
}

#[test]
fn paying_the_last_credit_is_not_debt() {
    for distance in 1..=250 {
        let settings =
            |credits: i32| format!("distance={distance} towing.cost_factor=1.1 credits={credits}");
        play_seeds("towing", &settings(528 * distance), 1).assert_always("in_debt", 0.0);
        play_seeds("towing", &settings(528 * distance - 1), 1).assert_always("in_debt", 1.0);
    }
}

/// The integral of the distance from a corner over a rectangle.
fn corner_integral(a: f64, b: f64) -> f64 {
    (2.0 * a * b * a.hypot(b) + a.powi(3) * (b / a).asinh() + b.powi(3) * (a / b).asinh()) / 6.0
}

#[test]
fn random_strandings_agree_with_geometry() {
    let distance =
        2.0 * (corner_integral(125.0, 100.0) + corner_integral(125.0, 120.0)) / (250.0 * 220.0);
    let outside = |radius: f64| 1.0 - std::f64::consts::PI * radius * radius / (250.0 * 220.0);
    play("towing", "")
        .assert_mean("towed_distance", distance)
        .assert_mean("cost", 2400.0 * distance)
        .assert_mean("in_debt", outside(5.0));
    play("towing", "engine_class=3 fuel.price=1500 towing.cost_factor=2 credits=76800")
        .assert_mean("cost", 960.0 * distance)
        .assert_mean("days", 3.0 * distance / 13.5)
        .assert_mean("in_debt", outside(80.0));
    play("towing", "map.starport_x=0 map.starport_y=0 map.width=90")
        .assert_mean("towed_distance", corner_integral(90.0, 220.0) / (90.0 * 220.0));
}
