//! The range that a signal has kept to, point by point and on average over a few and over many points.
//!
//! The limit on each side is the signal's own record and a margin, which suits heavy tails, but no less than some
//! standard deviations, or chance alone would break the records of a quiet signal every week.

/// The points that each moving average spans.
const SPANS: [f64; 3] = [1.0, 6.0, 24.0];
/// A record is forgotten with its block, after this many more have begun.
const BLOCKS: usize = 5;
/// A point becomes a record only this many to twice as many points later, so that a slide cannot push the limit along.
const RECORD_DELAY: usize = 24;
/// Fewer points say nothing of what is normal.
pub(super) const LEAST_POINTS: usize = 24;

/// A number for below, and one for above.
pub(crate) type Sides = [f64; 2];

const NO_RECORD: Sides = [f64::INFINITY, f64::NEG_INFINITY];

fn widened(record: Sides, other: Sides) -> Sides {
    [record[0].min(other[0]), record[1].max(other[1])]
}

/// How far past what has been seen a limit lies.
#[derive(Clone, Copy)]
pub(super) struct Tolerance {
    /// For each span, as a share of the distance between the records.
    pub margins: [f64; 3],
    /// The least distance from the mean, in standard deviations.
    pub deviations: f64,
    /// The least margin: one more of a thing that is counted is no record.
    pub quantum: f64,
    /// The least distance from the mean, which keeps rounding from passing for trouble.
    pub floor: f64,
}

#[derive(Debug, Clone)]
pub(crate) struct MovingAverage {
    /// With single points clipped, so that one spike does not pass for a shift.
    pub value: f64,
    pub unclipped: f64,
    pub mean: f64,
    pub variance: f64,
    pub records: [Sides; BLOCKS],
    /// Records to be; the older first.
    pub delayed: [Sides; 2],
    /// The extremes of `unclipped` since a point was last learned.
    pub unlearned: Sides,
}

#[derive(Debug, Clone)]
pub(crate) struct NormalRange {
    pub averages: [MovingAverage; 3],
    pub learned: usize,
}

impl MovingAverage {
    /// How far the records are from the mean.
    fn reach(&self) -> Sides {
        let [low, high] = self.records.into_iter().fold([self.mean; 2], widened);
        [self.mean - low, high - self.mean]
    }
}

impl NormalRange {
    pub(super) fn new() -> Self {
        let (records, delayed, unlearned) = ([NO_RECORD; BLOCKS], [NO_RECORD; 2], NO_RECORD);
        let average =
            MovingAverage { value: 0.0, unclipped: 0.0, mean: 0.0, variance: 0.0, records, delayed, unlearned };
        Self { averages: [average.clone(), average.clone(), average], learned: 0 }
    }

    /// Of single points.
    pub(super) fn deviation(&self) -> f64 {
        self.averages[0].variance.sqrt()
    }

    /// The geometric mean of the averages' standard deviations.
    pub(super) fn spread(&self) -> f64 {
        self.averages.iter().map(|average| average.variance.sqrt().cbrt()).product()
    }

    /// How far the limits are from the mean.
    fn limits(&self, nth: usize, tolerance: Tolerance) -> Sides {
        let (average, root) = (&self.averages[nth], SPANS[nth].sqrt());
        let [below, above] = average.reach();
        let quantum = if below + above > 0.0 { tolerance.quantum / root } else { 0.0 };
        let margin = ((below + above) * tolerance.margins[nth]).max(quantum);
        let (least, youth) = (tolerance.deviations * average.variance.sqrt(), 1.0 + 5.0 * root / self.learned as f64);
        [below, above].map(|reach| ((reach + margin).max(least) * youth).max(tolerance.floor))
    }

    /// Takes the next point, and gives how far the worst average is on its way to each limit: 1 is on it.
    pub(super) fn observe(&mut self, point: f64, tolerance: Tolerance) -> Sides {
        let (mut scores, mut clipped) = ([0.0f64; 2], point);
        for (nth, span) in SPANS.into_iter().enumerate() {
            let rate = (2.0 / (span + 1.0)).max(1.0 / (self.learned + 1) as f64);
            let is_known = self.learned >= LEAST_POINTS.max(2 * span as usize);
            let limits = is_known.then(|| self.limits(nth, tolerance));
            let average = &mut self.averages[nth];
            average.value = (1.0 - rate) * average.value + rate * clipped;
            average.unclipped = (1.0 - rate) * average.unclipped + rate * point;
            average.unlearned = widened(average.unlearned, [average.unclipped; 2]);
            let (Some([below, above]), mean) = (limits, average.mean) else { continue };
            scores = [scores[0].max((mean - average.value) / below), scores[1].max((average.value - mean) / above)];
            if nth == 0 {
                let clip = |limit: f64| (0.5 * limit).max(3.0 * average.variance.sqrt());
                clipped = point.max(mean - clip(below)).min(mean + clip(above));
            } else {
                // However bad the trouble, an average is back inside soon after it ends.
                average.value = average.value.max(mean - 1.25 * below).min(mean + 1.25 * above);
            }
        }
        scores
    }

    /// How many of the standard deviations of `scale` the furthest average is from its mean, on each side.
    pub(super) fn deviations(&self, scale: &Self, floor: f64) -> Sides {
        self.averages.iter().zip(&scale.averages).fold([0.0; 2], |most: Sides, (own, scale)| {
            let distance = (own.value - own.mean) / (scale.variance.sqrt() + floor);
            [most[0].max(-distance), most[1].max(distance)]
        })
    }

    /// The same for the latest point alone, which is negative below the mean.
    pub(super) fn latest_deviations(&self, floor: f64) -> f64 {
        (self.averages[0].value - self.averages[0].mean) / (self.deviation() + floor)
    }

    /// Takes the point that was observed last for normal.
    pub(super) fn learn(&mut self, block: usize) {
        let (nth, is_new) = (self.learned / block % BLOCKS, self.learned.is_multiple_of(block));
        self.learned += 1;
        let (rate, is_young) = (1.0 / self.learned.min(2 * block) as f64, self.learned < 8 * RECORD_DELAY);
        for average in &mut self.averages {
            if is_new {
                average.records[nth] = NO_RECORD;
            }
            let [older, newer] = [average.delayed[0], widened(average.delayed[1], [average.value; 2])];
            average.delayed = [older, newer];
            if is_young || self.learned.is_multiple_of(RECORD_DELAY) {
                average.records[nth] = widened(average.records[nth], if is_young { newer } else { older });
                average.delayed = [newer, NO_RECORD];
            }
            let distance = average.value - average.mean;
            average.mean += rate * distance;
            average.variance = (1.0 - rate) * (average.variance + rate * distance * distance);
            average.unlearned = [average.value; 2];
        }
    }

    /// Whether single points have gone further on each side than a bell curve allows.
    pub(super) fn is_spiky(&self) -> [bool; 2] {
        self.averages[0].reach().map(|reach| reach > 4.5 * self.deviation())
    }

    /// After trouble, makes records of its extremes on the sides that `fully` names. The others gain a margin at most.
    pub(super) fn learn_from_trouble(&mut self, fully: [bool; 2], block: usize, tolerance: Tolerance) {
        let Some(latest) = self.learned.checked_sub(1) else { return };
        for nth in 0..SPANS.len() {
            let [below, above] = self.limits(nth, Tolerance { quantum: 0.0, ..tolerance });
            let average = &mut self.averages[nth];
            let [low, high] = average.unlearned;
            let low = if fully[0] { low } else { low.max(average.mean - below) };
            let high = if fully[1] { high } else { high.min(average.mean + above) };
            let record = &mut average.records[latest / block % BLOCKS];
            *record = widened(*record, [low, high]);
            // What led up to the trouble was part of it.
            (average.unclipped, average.delayed) = (average.value, [NO_RECORD; 2]);
        }
    }

    /// For when the signal is measured from something new.
    pub(super) fn recentre(&mut self) {
        for average in &mut self.averages {
            (average.value, average.unclipped) = (average.mean, average.mean);
        }
    }
}
