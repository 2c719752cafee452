//! Exponential waits without a logarithm: the ziggurat of Marsaglia and Tsang (2000). It is exact.

use std::sync::LazyLock;

use super::Roll;

const LAYERS: usize = 256;
/// Where the tail must begin for all layers to have the same area.
const TAIL: f64 = 7.697_117_470_131_05;

/// The width of each layer under the density, from the lowest, which includes the tail's area.
static WIDTHS: LazyLock<[f64; LAYERS + 1]> = LazyLock::new(|| {
    let area = (TAIL + 1.0) * libm::exp(-TAIL);
    let mut widths = [0.0; LAYERS + 1];
    (widths[0], widths[1]) = (TAIL + 1.0, TAIL);
    for layer in 2..LAYERS {
        let below = widths[layer - 1];
        widths[layer] = -libm::log(libm::exp(-below) + area / below);
    }
    widths
});

impl Roll {
    /// Has the odds of [`super::Dice::wait`] and is faster, but does not grow with the roll.
    #[inline(always)]
    pub fn wait(self) -> f64 {
        let (widths, layer) = (&*WIDTHS, self.0 as usize % LAYERS);
        let wait = self.unit() * widths[layer];
        if wait < widths[layer + 1] { wait } else { self.wait_at_edge(layer, wait) }
    }

    #[cold]
    fn wait_at_edge(self, layer: usize, wait: f64) -> f64 {
        let mut dice = self.follow_up();
        if layer == 0 {
            return TAIL + dice.wait();
        }
        let [bottom, top] = [layer, layer + 1].map(|edge| libm::exp(-WIDTHS[edge]));
        let height = bottom + dice.roll().unit() * (top - bottom);
        if height < libm::exp(-wait) { wait } else { dice.wait() }
    }
}
