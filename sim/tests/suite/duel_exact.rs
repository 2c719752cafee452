//! The duel's means by convolution, for the built-in model and for the script.

/// Firepower, shields, engineering, luck and hull.
type Ship = [f64; 5];

/// The chance that the target outlasts each round from 0, by convolving a volley's damage on a grid.
fn survival(shooter: Ship, target: Ship) -> Vec<f64> {
    const CELLS: usize = 2000;
    const SAMPLES: i32 = 700;
    let edge = shooter[0] - target[1];
    let logarithm =
        if edge == -10.0 { 0.0 } else { (edge + 10.0).signum() * (edge + 10.0).abs().log10() };
    let base = 15.0 * (1.0 + logarithm) + (0.5 * (shooter[2] - target[2])).clamp(-5.0, 5.0);
    let critical_chance = (0.05 + 0.005 * (shooter[3] - target[3])).clamp(0.0, 1.0);
    // The hull ends between two cells, so that rounding to a cell errs as often up as down.
    let cell = target[4] / (CELLS as f64 - 0.5);
    let middles = || (0..SAMPLES).map(|sample| (f64::from(sample) + 0.5) / f64::from(SAMPLES));
    let mut volley = vec![0.0; CELLS + 2];
    for (u, v) in middles().flat_map(|u| middles().map(move |v| (u, v))) {
        for (critical, chance) in [(0.0, 1.0 - critical_chance), (0.5 + 0.5 * u, critical_chance)] {
            let cells = ((base * (1.0 + critical) + (0.6 * edge).max(0.0)).max(0.0)
                * (0.8 + 0.4 * v)
                / cell)
                .min(CELLS as f64);
            let weight = chance / f64::from(SAMPLES * SAMPLES);
            volley[cells as usize] += weight * (1.0 - cells.fract());
            volley[cells as usize + 1] += weight * cells.fract();
        }
    }
    let mut taken = vec![0.0; CELLS];
    taken[0] = 1.0;
    let mut alive = vec![1.0];
    for _ in 0..40 {
        taken = (0..CELLS)
            .map(|total| (0..=total).map(|before| taken[before] * volley[total - before]).sum())
            .collect();
        alive.push(taken.iter().sum());
    }
    alive
}

/// Three settings, as `name=value` words, each with the means of four metrics.
pub fn cases() -> [(String, [(&'static str, f64); 4]); 3] {
    let equal = [20.0, 15.0, 15.0, 10.0, 200.0];
    [
        (equal, equal),
        ([24.0, 12.0, 30.0, 50.0, 260.0], [21.0, 18.0, 9.0, 5.0, 310.0]),
        ([5.0, 20.0, 17.0, 10.0, 300.0], [18.0, 15.0, 15.0, 30.0, 170.0]),
    ]
    .map(|(a, b)| {
        let (a_alive, b_alive) = (survival(b, a), survival(a, b));
        let falls = |alive: &[f64], round: usize| alive[round - 1] - alive[round];
        let total = |term: &dyn Fn(usize) -> f64| (1..=40).map(term).sum::<f64>();
        let settings = |side, ship: Ship| {
            let names = ["firepower", "shields", "engineering", "luck", "hull"];
            names
                .iter()
                .zip(ship)
                .map(|(name, value)| format!("{side}_{name}={value} "))
                .collect::<String>()
        };
        let means = [
            ("a_wins", total(&|round| falls(&b_alive, round) * a_alive[round])),
            ("b_wins", total(&|round| falls(&a_alive, round) * b_alive[round])),
            ("draw", total(&|round| falls(&a_alive, round) * falls(&b_alive, round))),
            ("rounds", total(&|round| a_alive[round - 1] * b_alive[round - 1])),
        ];
        (settings("a", a) + &settings("b", b), means)
    })
}
