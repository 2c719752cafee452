//! 95% intervals.

use statrs::distribution::{Binomial, ContinuousCDF, DiscreteCDF, StudentsT};

const TAIL: f64 = 0.025;
/// The normal quantile that leaves that tail.
const Z: f64 = 1.959_963_984_540_054;

/// Wilson's score interval (1927) for a share.
pub fn wilson(share: f64, n: u64) -> [f64; 2] {
    let weight = Z * Z / n as f64;
    let centre = share + weight / 2.0;
    let reach = (weight * (share * (1.0 - share) + weight / 4.0)).sqrt();
    let low = if share == 0.0 { 0.0 } else { (centre - reach) / (1.0 + weight) };
    let high = if share == 1.0 { 1.0 } else { (centre + reach) / (1.0 + weight) };
    [low, high]
}

/// The factor on a standard error, from Student's t.
pub fn t_factor(n: u64) -> Option<f64> {
    let freedom = n.saturating_sub(1) as f64;
    if freedom < 1000.0 {
        let factor = StudentsT::new(0.0, 1.0, freedom).ok()?.inverse_cdf(1.0 - TAIL);
        // statrs uses the platform's logarithm, whose last bits differ between machines.
        return Some((factor * 1e9).round() / 1e9);
    }
    // statrs loses digits from here on, while this series (Abramowitz and Stegun, 26.7.5) gains them.
    let square = Z * Z;
    let first = (square + 1.0) / 4.0;
    let second = ((5.0 * square + 16.0) * square + 3.0) / 96.0;
    let third = (((3.0 * square + 19.0) * square + 17.0) * square - 15.0) / 384.0;
    Some(Z * (1.0 + (first + (second + third / freedom) / freedom) / freedom))
}

/// The ranks, from 1, of the two runs that enclose a quantile. One is 0 or above `n` where the
/// runs are too few to bound that side.
pub fn quantile_ranks(share: f64, n: u64) -> [u64; 2] {
    match Binomial::new(share, n) {
        Ok(runs_below) if n <= 1000 => {
            let first_reaching = |tail: f64| {
                let counts: Vec<u64> = (0..n).collect();
                counts.partition_point(|&count| runs_below.cdf(count) < tail) as u64
            };
            [first_reaching(TAIL), first_reaching(1.0 - TAIL) + 1]
        }
        _ => {
            let centre = n as f64 * share;
            let reach = Z * (centre * (1.0 - share)).sqrt();
            [(centre - reach).floor() as u64, (centre + reach).ceil() as u64 + 1]
        }
    }
}
