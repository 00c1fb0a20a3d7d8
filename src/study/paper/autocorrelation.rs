//! The autocorrelation of a sequence that comes in pieces and is never whole.

use std::sync::Arc;

use realfft::{ComplexToReal, RealFftPlanner, RealToComplex};

/// The greatest lag: past three periods of 112.
pub(super) const LAGS: usize = 350;

/// The length of a transform. A piece is shorter by [`LAGS`], so that nothing wraps round.
const TRANSFORM: usize = 1 << 14;

/// What is needed of a stretch of the sequence, to join it to others.
pub(super) struct Lagged {
    /// At each lag, the sum of x(i) x(i + lag).
    products: Vec<f64>,
    /// The first and the last [`LAGS`] terms, or all there are.
    head: Vec<f64>,
    tail: Vec<f64>,
    count: f64,
    sum: f64,
}

impl Default for Lagged {
    fn default() -> Self {
        Self {
            products: vec![0.0; LAGS + 1],
            head: Vec::new(),
            tail: Vec::new(),
            count: 0.0,
            sum: 0.0,
        }
    }
}

impl Lagged {
    pub fn append(&mut self, next: &Self) {
        self.products.iter_mut().zip(&next.products).for_each(|(sum, more)| *sum += more);
        for (lag, before) in (1..).zip(self.tail.iter().rev()) {
            self.products[lag..]
                .iter_mut()
                .zip(&next.head)
                .for_each(|(sum, after)| *sum += before * after);
        }
        self.head.extend(next.head.iter().take(LAGS - self.head.len()));
        self.tail.extend(&next.tail);
        self.tail.drain(..self.tail.len().saturating_sub(LAGS));
        self.count += next.count;
        self.sum += next.sum;
    }

    /// At each lag, the sum of products with the mean removed. It needs more terms than lags.
    pub fn centred(&self) -> Option<Vec<f64>> {
        let mean = self.sum / self.count;
        let at = |lag: usize| {
            let unpaired: f64 = self.head[..lag].iter().chain(&self.tail[LAGS - lag..]).sum();
            self.products[lag] - mean * (2.0 * self.sum - unpaired)
                + (self.count - lag as f64) * mean * mean
        };
        (self.count > LAGS as f64).then(|| (0..=LAGS).map(at).collect())
    }
}

/// Takes the lagged products by Fourier transform.
pub(super) struct Lagger {
    forward: Arc<dyn RealToComplex<f64>>,
    inverse: Arc<dyn ComplexToReal<f64>>,
}

impl Lagger {
    pub fn new() -> Self {
        let mut planner = RealFftPlanner::new();
        Self {
            forward: planner.plan_fft_forward(TRANSFORM),
            inverse: planner.plan_fft_inverse(TRANSFORM),
        }
    }

    /// The lagged products of a sequence of whole numbers.
    pub fn lagged<T>(&self, items: &[T], term: impl Fn(&T) -> f64) -> Lagged {
        let mut all = Lagged::default();
        let mut terms = Vec::new();
        let mut spectrum = self.forward.make_output_vec();
        let mut scratch = vec![
            Default::default();
            self.forward.get_scratch_len().max(self.inverse.get_scratch_len())
        ];
        for piece in items.chunks(TRANSFORM - LAGS) {
            terms.clear();
            terms.extend(piece.iter().map(&term));
            let ends = LAGS.min(terms.len());
            let head = terms[..ends].to_vec();
            let tail = terms[terms.len() - ends..].to_vec();
            let sum = terms.iter().sum();
            terms.resize(TRANSFORM, 0.0);
            self.forward
                .process_with_scratch(&mut terms, &mut spectrum, &mut scratch)
                .expect("buffers of the planned length");
            spectrum.iter_mut().for_each(|value| *value = value.norm_sqr().into());
            self.inverse
                .process_with_scratch(&mut spectrum, &mut terms, &mut scratch)
                .expect("a real spectrum");
            // Rounding makes the sums exact, and so the same on every processor.
            let products =
                terms[..=LAGS].iter().map(|sum| (sum / TRANSFORM as f64).round()).collect();
            all.append(&Lagged { products, head, tail, count: piece.len() as f64, sum });
        }
        all
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pieces_of_any_length_give_the_direct_sums() {
        let mut random = fastrand::Rng::with_seed(112);
        let terms: Vec<f64> = (0..40_000).map(|_| random.u16(..900).into()).collect();
        let lagger = Lagger::new();
        let mut all = Lagged::default();
        for ends in [0, 1, 1, 5, 300, 349, 701, 39_990, 40_000].windows(2) {
            all.append(&lagger.lagged(&terms[ends[0]..ends[1]], |&term| term));
        }
        let mean = terms.iter().sum::<f64>() / terms.len() as f64;
        for (lag, sum) in all.centred().unwrap().into_iter().enumerate() {
            let direct: f64 =
                terms.iter().zip(&terms[lag..]).map(|(x, y)| (x - mean) * (y - mean)).sum();
            assert!((sum - direct).abs() < 1e-2, "lag {lag}: {sum} against {direct}");
        }
    }
}
