//! Rounding and comparing as on paper. `147 × (10 / 14) / 0.5 / 6` is 35, but floating point may
//! land just under it. These functions allow a small relative tolerance, so that it counts as 35.

/// Hundreds of times the error of one operation, and far below any gap between decimal constants.
const TOLERANCE: f64 = 1e-13;

#[inline]
fn tolerance(value: f64) -> f64 {
    TOLERANCE * higher(value.abs(), 1.0)
}

/// Rounds down, to no less than 0.
#[inline]
pub fn floor(value: f64) -> u32 {
    (value + tolerance(value)) as u32
}

/// Rounds up, to no less than 0.
#[inline]
pub fn ceil(value: f64) -> u32 {
    let whole = floor(value);
    whole.saturating_add(u32::from(less(f64::from(whole), value)))
}

/// Rounds to the nearest whole number, halves up, to no less than 0.
#[inline]
pub fn round(value: f64) -> u32 {
    floor(value + 0.5)
}

/// `amount / divisor` rounded up, in floating point because vector units cannot divide integers.
#[inline]
pub fn divide_up(amount: u32, divisor: u32) -> u32 {
    // Adding 2^52 leaves a whole number in the low bits.
    ((f64::from(amount) / f64::from(divisor)).ceil() + (1_u64 << 52) as f64).to_bits() as u32
}

/// As `f64::max` without its care for NaN, which costs two more instructions.
#[inline]
pub fn higher(value: f64, floor: f64) -> f64 {
    if value > floor { value } else { floor }
}

/// Whether `value` is under `bound` by more than rounding error.
#[inline]
pub fn less(value: f64, bound: f64) -> bool {
    value < bound - tolerance(bound)
}

/// Whether `value` is under `bound`, or equal to it but for rounding error.
#[inline]
pub fn at_most(value: f64, bound: f64) -> bool {
    !less(bound, value)
}

/// The same comparisons for values up to about a thousand, in a third of the instructions.
pub mod small {
    const TOLERANCE: f64 = 100.0 * super::TOLERANCE;

    /// As [`super::less`], with a fixed tolerance.
    #[inline]
    pub fn less(value: f64, bound: f64) -> bool {
        value + TOLERANCE < bound
    }

    /// As [`super::at_most`], with a fixed tolerance.
    #[inline]
    pub fn at_most(value: f64, bound: f64) -> bool {
        value <= bound + TOLERANCE
    }
}

/// `from - amount`, and exactly 0 where the two are equal on paper.
#[inline]
pub fn subtract(from: f64, amount: f64) -> f64 {
    let difference = from - amount;
    if difference.abs() <= tolerance(from) { 0.0 } else { difference }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_agrees_with_integer_arithmetic() {
        for hundredths in 0..=300_u32 {
            for whole in 0..=300 {
                let product = f64::from(hundredths) / 100.0 * f64::from(whole);
                assert_eq!(floor(product), hundredths * whole / 100);
                assert_eq!(ceil(product), (hundredths * whole).div_ceil(100));
                assert_eq!(round(product), (hundredths * whole + 50) / 100);
                assert_eq!(divide_up(whole, hundredths + 1), whole.div_ceil(hundredths + 1));
            }
        }
    }

    #[test]
    fn rounding_error_counts_as_no_difference() {
        assert!(!less(0.3, 0.1 + 0.2));
        assert!(at_most(0.1 + 0.2, 0.3));
        assert!(less(0.3, 0.300_000_001));
        assert!(!small::less(999.3, 999.1 + 0.2) && small::at_most(999.1 + 0.2, 999.3));
        assert!(small::less(0.3, 0.300_000_001) && !small::at_most(0.300_000_001, 0.3));
        assert_eq!(subtract(0.3, 0.1 + 0.2), 0.0);
        assert_eq!(ceil(-0.5), 0);
    }
}
