//! The exact confidence bound on a chance (Clopper and Pearson, 1934).

/// The chance at which `count` or more successes in `n` tries have the probability `tail`.
///
/// The logarithm of that probability is concave in the logarithm of the chance, so Newton's method
/// finds it in a few steps. It uses `libm`, which gives the same digits on every machine.
pub fn least_chance(count: u64, n: u64, tail: f64) -> f64 {
    const MOST_STEPS: usize = 50;
    let (yes, all, log_tail) = (count as f64, n as f64, libm::log(tail));
    if count == n {
        return libm::exp(log_tail / all);
    }
    let log_ways =
        libm::lgamma(all + 1.0) - libm::lgamma(yes + 1.0) - libm::lgamma(all - yes + 1.0);
    let mut log_chance = libm::log(yes / all);
    for _ in 0..MOST_STEPS {
        let (chance, miss) = (libm::exp(log_chance), -libm::expm1(log_chance));
        // The probability of `count` or more, over that of exactly `count`.
        let (mut ratio, mut term) = (1.0, 1.0);
        for more in count..n {
            term *= (n - more) as f64 / (more + 1) as f64 * chance / miss;
            ratio += term;
            if term < 1e-13 * ratio {
                break;
            }
        }
        let log_exactly = log_ways + yes * log_chance + (all - yes) * libm::log1p(-chance);
        let step = (log_tail - log_exactly - libm::log(ratio)) * ratio / yes;
        log_chance += step;
        if step.abs() < 1e-11 {
            break;
        }
    }
    libm::exp(log_chance)
}
