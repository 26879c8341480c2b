//! The one rule for incidents: one key's points go in, one at a time, and its troubles come out.
//!
//! While there is trouble nothing is learned, so every point of it is judged against what was expected before it began.

use super::normal::{LEAST_POINTS, NormalRange, Sides, Tolerance};
use super::reference::{EarlierCycles, RunningLine, Situation};
use super::rule::{Direction, IncidentRule, KeyPoints, MinChange, Trouble};

/// The line, and up to two seasons.
pub(super) const MOST_REFERENCES: usize = 3;
/// Past a flat line any change is infinitely unusual.
pub(super) const HIGHEST_SCORE: f64 = 100.0;
/// Trouble goes on until departures are under this share of their limits, so that it does not flap.
const EASED: f64 = 0.75;
/// A record value counts only this many standard deviations from what was expected, since a trend sets one every day.
const RECORD_DEVIATIONS: f64 = 4.5;
/// A point that the longest season expects to within this many is normal, whatever the closest reference says.
const HABIT_DEVIATIONS: f64 = 4.0;
/// A value is stuck once it has been repeated this often, and three times as often as ever before.
const LEAST_STUCK: usize = 12;

/// Equal values in a row.
#[derive(Debug, Clone, Default)]
pub(crate) struct Repeats {
    pub value: f64,
    pub since: i64,
    pub length: usize,
    pub longest: usize,
    pub runs: usize,
}

impl Repeats {
    fn limit(&self) -> usize {
        LEAST_STUCK.max(3 * self.longest)
    }

    /// Over 1 if the value is stuck. A series that seldom changes cannot be.
    fn observe(&mut self, step: i64, value: f64, is_normal: bool) -> f64 {
        if self.runs == 0 || value != self.value {
            let longest = if is_normal { self.longest.max(self.length) } else { self.longest };
            *self = Self { value, since: step, length: 0, longest, runs: self.runs + 1 };
        }
        self.length += 1;
        if self.runs < 30 { 0.0 } else { self.length as f64 / self.limit() as f64 }
    }
}

/// The trouble that is going on.
#[derive(Debug, Clone)]
pub(crate) struct Ongoing {
    pub trouble: Trouble,
    pub points: usize,
    /// Normal points in a row.
    pub calm: usize,
    /// The step since which every point has met the `alert` options.
    pub alarming_since: Option<i64>,
    pub was_stuck: bool,
}

#[derive(Debug, Clone)]
pub(crate) struct Detector {
    pub line: RunningLine,
    pub seasons: Vec<EarlierCycles>,
    /// Of the values themselves.
    pub values: NormalRange,
    /// Of the departures from the line, and then from each season.
    pub departures: Vec<NormalRange>,
    /// The reference that points are judged against.
    pub closest: usize,
    pub repeats: Repeats,
    /// The mean magnitude.
    pub size: f64,
    pub has_negative: bool,
    pub has_fraction: bool,
    /// The step of the latest point, and of the latest that was near what was expected.
    pub latest: i64,
    pub latest_near: i64,
    /// The start of the latest lasting change.
    pub changed_at: i64,
    /// For each direction, how many points had been learned when its last two troubles ended; the older first.
    pub recurrences: [[Option<usize>; 2]; 2],
    pub ongoing: Option<Ongoing>,
}

/// What one point looks like.
struct Reading {
    step: i64,
    value: f64,
    expected: f64,
    scores: Sides,
    is_stuck: bool,
    /// Which references had anything to expect.
    compared: [bool; MOST_REFERENCES],
}

impl Reading {
    fn worst(&self) -> (Direction, f64) {
        let [down, up] = self.scores;
        if up > down { (Direction::Up, up) } else { (Direction::Down, down) }
    }
}

impl Detector {
    pub(super) fn new(rule: &IncidentRule) -> Self {
        Self {
            line: RunningLine::default(),
            seasons: vec![EarlierCycles::default(); rule.seasons.len()],
            values: NormalRange::new(),
            departures: vec![NormalRange::new(); 1 + rule.seasons.len()],
            closest: 0,
            repeats: Repeats::default(),
            size: 0.0,
            has_negative: false,
            has_fraction: false,
            latest: i64::MIN,
            latest_near: i64::MIN,
            changed_at: i64::MIN,
            recurrences: Default::default(),
            ongoing: None,
        }
    }

    /// Judges the next point, adds any trouble that ends with it to `ended`, and gives its score.
    pub(super) fn judge(&mut self, points: KeyPoints, (step, value): (i64, f64), ended: &mut Vec<Trouble>) -> f64 {
        let rule = points.rule;
        if self.ongoing.is_none() && step.saturating_sub(self.latest) > rule.lasting as i64 {
            (self.line, self.latest_near) = (RunningLine::default(), step - 1);
        }
        self.latest = step;
        let reading = self.read(self.situation(points, ended), (step, value));
        let (direction, score) = reading.worst();
        if self.ongoing.is_none() && score > 1.0 {
            let first = if reading.is_stuck { self.repeats.since } else { step.min(self.latest_near + 1) };
            let start = first.max(ended.last().and_then(|trouble| trouble.end).unwrap_or(first));
            let (actual, expected) = (value, reading.expected);
            let trouble =
                Trouble { start, opened: None, end: None, is_accepted: false, direction, score, actual, expected };
            self.ongoing = Some(Ongoing { trouble, points: 0, calm: 0, alarming_since: None, was_stuck: false });
        }
        let (alarm_direction, alarm) = self.alarm(rule, &reading);
        let Some(mut ongoing) = self.ongoing.take() else {
            self.learn(points, &reading, ended);
            return alarm;
        };

        ongoing.points += 1;
        ongoing.calm = if score > 1.0 { 0 } else { ongoing.calm + 1 };
        ongoing.was_stuck |= reading.is_stuck;
        ongoing.alarming_since = (alarm > 1.0).then(|| ongoing.alarming_since.unwrap_or(step));
        let trouble = &mut ongoing.trouble;
        let shown = if trouble.opened.is_some() { score } else { alarm };
        let opens = trouble.opened.is_none() && ongoing.alarming_since.is_some_and(|since| step - since >= rule.wait);
        if opens {
            (trouble.opened, trouble.direction) = (Some(step), alarm_direction);
        }
        if opens || reading.scores[trouble.direction as usize] > trouble.score {
            (trouble.score, trouble.actual, trouble.expected) = (shown, value, reading.expected);
        }
        if !opens && (ongoing.calm >= rule.calm || ongoing.points > rule.lasting) {
            self.end(points, ongoing, ended);
        } else {
            self.ongoing = Some(ongoing);
        }
        shown
    }

    fn situation<'a>(&self, points: KeyPoints<'a>, troubles: &'a [Trouble]) -> Situation<'a> {
        let troubled_since = self.ongoing.as_ref().map(|ongoing| ongoing.trouble.start);
        Situation { points, troubles, troubled_since, changed_at: self.changed_at, has_negative: self.has_negative }
    }

    /// For the values, and for departures.
    fn tolerances(&self) -> [Tolerance; 2] {
        let (quantum, floor) = (f64::from(!self.has_fraction), (1e-12 * self.size).max(f64::MIN_POSITIVE));
        [
            Tolerance { margins: [0.04, 0.01, 0.01], deviations: 0.0, quantum, floor },
            Tolerance { margins: [0.1; 3], deviations: 5.0, quantum, floor: floor + 0.01 * self.values.deviation() },
        ]
    }

    fn read(&mut self, key: Situation, (step, value): (i64, f64)) -> Reading {
        let rule = key.points.rule;
        let mut expected = [None; MOST_REFERENCES];
        let mut simpler = *expected[0].insert(self.line.expect(step).unwrap_or(value));
        for (nth, (cycles, &season)) in self.seasons.iter().zip(&rule.seasons).enumerate() {
            expected[1 + nth] = cycles.expect(season, key, (step, value), simpler);
            simpler = expected[1 + nth].unwrap_or(simpler);
        }
        if self.ongoing.is_none() || expected[self.closest].is_none() {
            self.closest = self.closest_reference(rule, &expected);
        }

        let [of_values, of_departures] = self.tolerances();
        let (record, mut departure) = (self.values.observe(value, of_values), [0.0; 2]);
        for (nth, range) in self.departures.iter_mut().enumerate() {
            let Some(expected) = expected[nth] else { continue };
            // Noise grows with the level: as its root for counts, and in proportion for much else.
            let is_scaled = nth > 0 && !self.has_negative && self.size > 0.0;
            let root = if is_scaled { ((expected.abs() / self.size + 0.1) / 1.1).sqrt() } else { 1.0 };
            let unit = root * root.sqrt();
            let tolerance = Tolerance { quantum: of_departures.quantum / unit, ..of_departures };
            let scores = range.observe((value - expected) / unit, tolerance);
            if nth == self.closest {
                departure = scores;
            }
        }

        let (closest, longest) = (&self.departures[self.closest], self.seasons.len());
        let floor = of_departures.floor / RECORD_DEVIATIONS;
        let deviations = closest.deviations(closest, floor);
        let is_normal = self.ongoing.is_none();
        let habit = (is_normal && self.closest < longest && expected[longest].is_some())
            .then(|| self.departures[longest].deviations(closest, floor));
        let mut scores = [0, 1].map(|side| {
            let record = record[side].min(deviations[side] / RECORD_DEVIATIONS);
            let score = record.max(departure[side] / if is_normal { 1.0 } else { EASED });
            habit.map_or(score, |habit| score.min(habit[side] / HABIT_DEVIATIONS))
        });
        if closest.latest_deviations(floor).abs() <= 1.0 {
            self.latest_near = step;
        }
        let compared = expected.map(|expected| expected.is_some());
        let expected = expected[self.closest].unwrap_or(value);
        let (stuck, side) = (self.repeats.observe(step, value, is_normal), usize::from(value > expected));
        scores[side] = scores[side].max(stuck);
        let scores = scores.map(|score| (score * rule.gain).min(HIGHEST_SCORE));
        Reading { step, value, expected, scores, is_stuck: stuck * rule.gain > 1.0, compared }
    }

    /// A season must have been tried for half a cycle, and be clearly closer than what is simpler.
    fn closest_reference(&self, rule: &IncidentRule, expected: &[Option<f64>]) -> usize {
        (1..self.departures.len()).fold(0, |best, nth| {
            let (range, least) = (&self.departures[nth], LEAST_POINTS.max(rule.seasons[nth - 1].period / 2));
            let is_closer = || range.spread() < 0.8 * self.departures[best].spread();
            if expected[nth].is_some() && range.learned >= least && is_closer() { nth } else { best }
        })
    }

    /// The point's score as the `alert` options see it.
    fn alarm(&self, rule: &IncidentRule, reading: &Reading) -> (Direction, f64) {
        let (direction, mut score) =
            rule.direction.map_or_else(|| reading.worst(), |direction| (direction, reading.scores[direction as usize]));
        if let Some(least) = rule.min_change {
            let least = match least {
                MinChange::InUnits(least) => least,
                MinChange::ShareOfExpected(share) => share * reading.expected.abs(),
            };
            score = score.min((reading.value - reading.expected).abs() / least);
        }
        // Averages stay high for a while after a burst, which must not count towards `for`.
        if rule.wait > 0 && !reading.is_stuck {
            let own = self.departures[self.closest].latest_deviations(f64::MIN_POSITIVE);
            score = score.min(if direction == Direction::Up { own } else { -own }.max(0.0) / 2.0);
        }
        (direction, score)
    }

    fn learn(&mut self, points: KeyPoints, reading: &Reading, ended: &[Trouble]) {
        let compared = self.departures.iter_mut().zip(reading.compared).filter(|(_, is_compared)| *is_compared);
        compared.for_each(|(range, _)| range.learn(points.rule.block));
        self.follow(points, (reading.step, reading.value), ended);
    }

    /// Moves the references, and the range of the values, towards a point.
    fn follow(&mut self, points: KeyPoints, (step, value): (i64, f64), ended: &[Trouble]) {
        let rule = points.rule;
        self.values.learn(rule.block);
        self.has_negative |= value < 0.0;
        self.has_fraction |= value.fract() != 0.0;
        self.size += (value.abs() - self.size) / self.values.learned.min(2 * rule.block) as f64;
        self.line.learn(step, value);
        let (key, memory) = (self.situation(points, ended), rule.seasons.first().map_or(0, |first| first.period / 2));
        for (cycles, &season) in self.seasons.iter_mut().zip(&rule.seasons) {
            cycles.learn(season, key, (step, value), memory.max(12));
        }
    }

    /// Trouble leaves the limits nearly as they were, so that it pages again if it comes back. It is learned as a habit
    /// only where little else is known, where spikes are usual, or the third time.
    fn end(&mut self, points: KeyPoints, ongoing: Ongoing, ended: &mut Vec<Trouble>) {
        let (rule, learned) = (points.rule, self.values.learned);
        let (is_accepted, Trouble { start, direction, .. }) = (ongoing.calm < rule.calm, ongoing.trouble.clone());
        ended.push(Trouble { end: Some(self.latest), is_accepted, ..ongoing.trouble });

        let [older, newer] = self.recurrences[direction as usize];
        self.recurrences[direction as usize] = [newer, Some(learned)];
        let is_third = older.is_some_and(|older| learned - older < 4 * rule.block);
        let is_habit = is_third || learned < rule.lasting;
        let fully = self.departures[self.closest].is_spiky().map(|is_spiky| is_spiky || is_habit);
        let [of_values, of_departures] = self.tolerances();
        self.departures.iter_mut().for_each(|range| range.learn_from_trouble(fully, rule.block, of_departures));
        self.values.learn_from_trouble([true; 2], rule.block, of_values);
        if ongoing.was_stuck && (is_habit || is_accepted) {
            self.repeats.longest = self.repeats.limit().max(self.repeats.length);
        }
        if is_accepted {
            (self.changed_at, self.line) = (start, RunningLine::default());
            self.seasons.fill(EarlierCycles::default());
            self.departures.iter_mut().for_each(NormalRange::recentre);
            for (step, value) in (start.max(points.start)..=self.latest).filter_map(|at| Some((at, points.at(at)?))) {
                self.values.observe(value, of_values);
                self.follow(points, (step, value), ended);
            }
        }
    }
}
