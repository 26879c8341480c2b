//! How far a model's series has been judged for incidents, and with what outcome.

use serde::Serialize;

use super::envelope::{Payload, Storable, Unreadable};
use super::mirror::{Mirror, OneByOne, frozen};
use crate::forecast::incidents::detector::{Detector, Ongoing, Repeats};
use crate::forecast::incidents::normal::{MovingAverage, NormalRange};
use crate::forecast::incidents::reference::{EarlierCycle, EarlierCycles, RunningLine};
use crate::forecast::incidents::rule::{Direction, Trouble};
use crate::forecast::incidents::watch::{KeyWatch, Watch};

impl Storable for Watch {
    const VERSION: u8 = 1;

    fn freeze(&self) -> impl Serialize {
        (self.basis, self.end, self.lasting, OneByOne(&self.keys, KeyWatchV1::of))
    }

    fn thaw(_: u8, payload: Payload<'_>) -> Result<Self, Unreadable> {
        let (basis, end, lasting, keys): (_, _, _, Vec<KeyWatchV1>) = payload.parse()?;
        Ok(Self { basis, end, lasting, keys: keys.live() })
    }
}

impl Mirror<Self> for u16 {
    fn of(live: &Self) -> Self {
        *live
    }

    fn live(self) -> Self {
        self
    }
}

frozen!(struct KeyWatchV1 = KeyWatch {
    key: String,
    detector: DetectorV1,
    settled: i64,
    settled_troubles: usize,
    digest: u64,
    digested: i64,
    troubles: Vec<TroubleV1>,
    end: i64,
    scores: Vec<u16>,
});

frozen!(struct TroubleV1 = Trouble {
    start: i64,
    opened: Option<i64>,
    end: Option<i64>,
    is_accepted: bool,
    direction: DirectionV1,
    score: f64,
    actual: f64,
    expected: f64,
});

frozen!(enum DirectionV1 = Direction { Down, Up });

frozen!(struct DetectorV1 = Detector {
    line: RunningLineV1,
    seasons: Vec<EarlierCyclesV1>,
    values: NormalRangeV1,
    departures: Vec<NormalRangeV1>,
    closest: usize,
    repeats: RepeatsV1,
    size: f64,
    has_negative: bool,
    has_fraction: bool,
    latest: i64,
    latest_near: i64,
    changed_at: i64,
    recurrences: [[Option<usize>; 2]; 2],
    ongoing: Option<OngoingV1>,
});

frozen!(struct RunningLineV1 = RunningLine { level: f64, slope: f64, step: i64, points: usize });

frozen!(struct EarlierCyclesV1 = EarlierCycles { cycles: [EarlierCycleV1; 5] });

frozen!(struct EarlierCycleV1 = EarlierCycle { now: f64, then: f64, points: usize, precedes_change: bool });

frozen!(struct NormalRangeV1 = NormalRange { averages: [MovingAverageV1; 3], learned: usize });

frozen!(struct MovingAverageV1 = MovingAverage {
    value: f64,
    unclipped: f64,
    mean: f64,
    variance: f64,
    records: [[f64; 2]; 5],
    delayed: [[f64; 2]; 2],
    unlearned: [f64; 2],
});

frozen!(struct RepeatsV1 = Repeats { value: f64, since: i64, length: usize, longest: usize, runs: usize });

frozen!(struct OngoingV1 = Ongoing {
    trouble: TroubleV1,
    points: usize,
    calm: usize,
    alarming_since: Option<i64>,
    was_stuck: bool,
});
