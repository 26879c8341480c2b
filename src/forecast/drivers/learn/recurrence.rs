//! The direct weights of dates. Each occurrence of a term is checked against its others, so that what happened once
//! is not learned.
//!
//! A term is the same for every key, so the keys' residuals are first averaged for each period.

use std::ops::Range;

use super::lesson::Lesson;
use crate::forecast::drivers::dates::clock::{DateClock, Grain};
use crate::forecast::drivers::dates::period_terms::PeriodTerms;
use crate::forecast::drivers::dates::terms::TermFamily;
use crate::forecast::drivers::effects::DateWeight;

/// In standard errors: how far a term must stand out, and how far without the occurrence that favours it most.
const STANDS_OUT: f32 = 4.0;
const RECURS: f32 = 2.2;
/// The same for one that has occurred once.
const STANDS_OUT_ONCE: f32 = 4.5;
/// How clearly a family's terms must agree between their occurrences for all of them to get some weight.
const FAMILY_AGREES: f32 = 2.5;
/// With more noise than this, relative to the level, two spikes on one date are chance.
const MOST_NOISE: f32 = 0.7;

/// For each term, the periods that set it. One table serves every key.
pub(super) struct DateTable<'a> {
    clock: DateClock<'a>,
    pub by_period: PeriodTerms,
    days_a_period: f32,
    terms: Vec<TermCells>,
    cells: Vec<TermCell>,
}

#[derive(Clone, Copy, Default)]
struct TermCell {
    /// The period's, in the table.
    place: u32,
    value: f32,
    ends_occurrence: bool,
}

struct TermCells {
    term: usize,
    family: TermFamily,
    cells: Range<usize>,
}

/// What a term's occurrences say. Each has a pull, the sum of weight × value × residual, and a mass, the sum of
/// weight × value².
#[derive(Default, Clone, Copy)]
struct Occurrences {
    count: f32,
    pull: f32,
    mass: f32,
    /// Sums over the occurrences, of pull² / mass, pull², pull⁴ and mass².
    explained: f32,
    squares: f32,
    fourths: f64,
    mass_squares: f32,
}

impl Occurrences {
    #[inline]
    fn add(&mut self, (pull, mass): (f32, f32)) {
        self.count += 1.0;
        self.pull += pull;
        self.mass += mass;
        self.explained += pull * pull / mass;
        self.squares += pull * pull;
        self.fourths += f64::from(pull * pull).powi(2);
        self.mass_squares += mass * mass;
    }

    fn strength(&self) -> f32 {
        self.pull * self.pull / self.mass.max(1e-12)
    }

    /// The squares by which they differ among themselves.
    fn scatter(&self) -> f32 {
        (self.explained - self.strength()).max(0.0)
    }

    /// The variance of an occurrence of unit mass: theirs, if that is more than the `noise` of their family.
    fn variance(&self, noise: f32) -> f32 {
        if self.count > 1.0 { noise.max(self.scatter() / (self.count - 1.0)) } else { noise.max(0.1 * self.explained) }
    }
}

/// One fit of all terms.
struct DateFit<'a> {
    table: &'a DateTable<'a>,
    /// What is left of each period's residual, and how much it counts.
    rest: Vec<f32>,
    masses: Vec<f32>,
    /// The first and the last period that has a value.
    known: Range<usize>,
    /// For each of the table's terms.
    weights: Vec<DateWeight>,
    stands_out: Vec<bool>,
}

impl<'a> DateTable<'a> {
    pub(super) fn new(clock: DateClock<'a>, by_period: PeriodTerms) -> Self {
        let periods = by_period.periods.clone();
        let mut ends = vec![0; by_period.count + 1];
        periods.clone().flat_map(|period| by_period.of(period)).for_each(|(term, _)| ends[term + 1] += 1);
        let mut terms = Vec::new();
        for term in 0..by_period.count {
            ends[term + 1] += ends[term];
            if ends[term + 1] > ends[term] {
                terms.push(TermCells { term, family: TermFamily::of(term), cells: ends[term]..ends[term + 1] });
            }
        }
        let mut cells = vec![TermCell::default(); ends[by_period.count]];
        for (place, period) in (0..).zip(periods.clone()) {
            for (term, value) in by_period.of(period) {
                cells[ends[term]] = TermCell { place, value, ends_occurrence: false };
                ends[term] += 1;
            }
        }
        let days = clock.days(periods.end).start - clock.days(periods.start).start;
        let days_a_period = days as f32 / periods.count() as f32;
        for term in &terms {
            let longest = (term.family.reach() as f32 / days_a_period).ceil() as usize;
            for run in cells[term.cells.clone()].chunk_by_mut(|cell, next| cell.place + 1 == next.place) {
                run.chunks_mut(longest).filter_map(<[_]>::last_mut).for_each(|last| last.ends_occurrence = true);
            }
        }
        Self { clock, by_period, days_a_period, terms, cells }
    }

    fn cells_of(&self, place: usize) -> &[TermCell] {
        &self.cells[self.terms[place].cells.clone()]
    }

    fn place(&self, lesson: &Lesson, at: usize) -> usize {
        (self.clock.period(lesson.steps.first_slot + at as i64) - self.by_period.periods.start) as usize
    }

    /// For each period.
    pub(super) fn effects_of(&self, dates: &[DateWeight]) -> Vec<f32> {
        let mut weights = vec![0.0; self.by_period.count];
        dates.iter().for_each(|date| weights[date.term] = date.weight);
        let effect = |period: i64| self.by_period.of(period).map(|(term, value)| value * weights[term]).sum();
        self.by_period.periods.clone().map(effect).collect()
    }

    /// Adds each period's effect to those of a lesson's steps.
    pub(super) fn add_effects(&self, by_period: &[f32], lesson: &Lesson, effects: &mut [f32]) {
        for (at, effect) in effects.iter_mut().enumerate() {
            *effect += by_period.get(self.place(lesson, at)).unwrap_or(&0.0);
        }
    }

    /// The terms that get a weight. `effects` has those of the fit before for each period, if any, and gets the new.
    pub(super) fn fit(&self, lessons: &[Lesson], effects: &mut Vec<f32>) -> Vec<DateWeight> {
        let count = self.by_period.periods.clone().count();
        let (mut rest, mut masses) = (vec![0.0; count], vec![0.0f32; count]);
        for lesson in lessons {
            for (at, (residual, weight)) in lesson.residuals.iter().zip(&lesson.weights).enumerate() {
                if let Some(place) = Some(self.place(lesson, at)).filter(|&place| place < count) {
                    (rest[place], masses[place]) = (rest[place] + weight * residual, masses[place] + weight);
                }
            }
        }
        effects.resize(count, 0.0);
        let usual = masses.iter().map(|mass| mass * mass).sum::<f32>() / (masses.iter().sum::<f32>() + 1e-20) + 1e-20;
        for ((rest, mass), effect) in rest.iter_mut().zip(&mut masses).zip(effects.iter()) {
            (*rest, *mass) = (*rest / (*mass + 1e-20) + effect, *mass / usual);
        }
        effects.clone_from(&rest);
        let known = masses.iter().position(|&mass| mass > 0.0).unwrap_or(0)
            ..masses.iter().rposition(|&mass| mass > 0.0).unwrap_or(0);
        let weights =
            self.terms.iter().map(|cells| DateWeight { term: cells.term, weight: 0.0, variance: 0.0 }).collect();
        let mut fit = DateFit { table: self, rest, masses, known, weights, stands_out: vec![false; self.terms.len()] };
        fit.run();
        effects.iter_mut().zip(&fit.rest).for_each(|(effect, rest)| *effect -= rest);
        fit.weights.into_iter().filter(|date| date.weight != 0.0).collect()
    }
}

impl DateFit<'_> {
    fn run(&mut self) {
        let mut seen = self.survey();
        for _ in 0..4 {
            if !self.take_outstanding(&seen) {
                break;
            }
            seen = self.survey();
        }
        let (mut first, mut is_stale) = (0, false);
        for family in self.table.terms.chunk_by(|a, b| a.family == b.family) {
            let places = first..first + family.len();
            first = places.end;
            if is_stale {
                places.clone().for_each(|place| seen[place] = self.occurrences(place));
            }
            is_stale |= self.share_among(places, &seen);
        }
        if is_stale {
            self.take_outstanding(&self.survey());
        }
    }

    fn survey(&self) -> Vec<Occurrences> {
        (0..self.weights.len()).map(|place| self.occurrences(place)).collect()
    }

    /// Calls `visit` with the pull and mass of each occurrence that was seen, as if the term had no weight.
    #[inline(always)]
    fn each_occurrence(&self, place: usize, mut visit: impl FnMut((f32, f32))) {
        let (own, mut pull, mut mass) = (self.weights[place].weight, 0.0, 0.0);
        for cell in self.table.cells_of(place) {
            let counted = self.masses[cell.place as usize] * cell.value;
            (pull, mass) = (pull + counted * self.rest[cell.place as usize], mass + counted * cell.value);
            if cell.ends_occurrence {
                if mass > 1e-12 {
                    visit((pull + own * mass, mass));
                }
                (pull, mass) = (0.0, 0.0);
            }
        }
    }

    fn occurrences(&self, place: usize) -> Occurrences {
        let mut all = Occurrences::default();
        self.each_occurrence(place, |occurrence| all.add(occurrence));
        all
    }

    /// Whether a term still stands out without the occurrence that favours it most.
    fn recurs(&self, place: usize, seen: &Occurrences, noise: f32) -> bool {
        let (sign, mut most) = (seen.pull.signum(), (f32::MIN, 0.0));
        self.each_occurrence(place, |(pull, mass)| {
            most = if sign * pull > most.0 { (sign * pull, mass) } else { most }
        });
        seen.pull.abs() - most.0 > RECURS * (noise * (seen.mass - most.1)).sqrt()
    }

    fn set(&mut self, place: usize, weight: f32, variance: f32) {
        let change = weight - self.weights[place].weight;
        for cell in self.table.cells_of(place) {
            self.rest[cell.place as usize] -= change * cell.value;
        }
        self.weights[place] = DateWeight { weight, variance, ..self.weights[place] };
    }

    /// For each family, the variance of an occurrence of unit mass. Terms that last longer meet more of a wandering level.
    fn noises(&self, seen: &[Occurrences]) -> [f32; TermFamily::ALL.len()] {
        let squares: f32 = self.rest.iter().zip(&self.masses).map(|(rest, mass)| mass * rest * rest).sum();
        let least = (squares / self.masses.iter().filter(|&&mass| mass > 0.0).count().max(1) as f32).max(1e-10);
        let mut sums = [(0.0, 0.0); TermFamily::ALL.len()];
        for (cells, seen) in self.table.terms.iter().zip(seen).filter(|(_, seen)| seen.count > 0.0) {
            let sum = &mut sums[cells.family as usize];
            // Where nothing has come twice, the terms' own sizes are all there is to go by.
            *sum = if seen.count > 1.0 {
                (sum.0 + seen.scatter(), sum.1 + seen.count - 1.0)
            } else {
                (sum.0 + 0.02 * seen.explained, sum.1 + 0.02)
            };
        }
        std::array::from_fn(|family| match TermFamily::ALL[family] {
            TermFamily::PartOfMonth | TermFamily::Season | TermFamily::PartOfSeason => {
                least.max(sums[family].0 / (sums[family].1 + 1e-9))
            }
            _ => least,
        })
    }

    /// Whether a term's one occurrence is of a kind that comes again, with a known level on both sides if it is long.
    fn is_trusted_once(&self, cells: &TermCells) -> bool {
        let margin = match cells.family {
            TermFamily::Season | TermFamily::PartOfSeason => (30.0 / self.table.days_a_period) as usize,
            _ => 0,
        };
        let mut periods = self.table.cells[cells.cells.clone()].iter().map(|cell| cell.place as usize);
        cells.family.is_customary(cells.term)
            && periods.all(|period| {
                self.masses[period] == 0.0
                    || (self.known.start + margin..=self.known.end.saturating_sub(margin)).contains(&period)
            })
    }

    /// Gives nearly their full weight to the terms that stand out, the strongest first. False if there is none.
    fn take_outstanding(&mut self, seen: &[Occurrences]) -> bool {
        let noises = self.noises(seen);
        if noises[TermFamily::DayOfYear as usize] > MOST_NOISE * MOST_NOISE {
            return false;
        }
        let table = self.table;
        let passes = |fit: &Self, place: usize, seen: &Occurrences| {
            let cells = &table.terms[place];
            let noise = noises[cells.family as usize];
            let least = match cells.family {
                TermFamily::WorkingDays | TermFamily::AnyHoliday => 3.0,
                _ => STANDS_OUT,
            };
            seen.strength() > least * least * noise
                && match cells.family {
                    _ if seen.count < 2.0 => {
                        seen.strength() > STANDS_OUT_ONCE * STANDS_OUT_ONCE * noise && fit.is_trusted_once(cells)
                    }
                    // In two years it is too often the same days as a date.
                    TermFamily::WeekdayOfMonth if seen.count < 3.0 => false,
                    _ => {
                        fit.recurs(place, seen, noise)
                            && seen.strength() > 0.5 * seen.count.min(4.0).powi(2) * seen.variance(noise)
                    }
                }
        };
        // Where a holiday and a date explain the same days, the holiday is likelier to be the cause.
        let merit = |place: usize| {
            seen[place].strength()
                * if table.terms[place].family as usize >= TermFamily::Easter as usize { 1.2 } else { 1.0 }
        };
        let mut places: Vec<usize> =
            (0..seen.len()).filter(|&place| self.stands_out[place] || passes(self, place, &seen[place])).collect();
        places.sort_by(|&a, &b| merit(b).total_cmp(&merit(a)));
        for &place in &places {
            let (seen, noise) = (self.occurrences(place), noises[table.terms[place].family as usize]);
            if self.stands_out[place] || passes(self, place, &seen) {
                let variance = if seen.count > 1.0 { seen.variance(noise) } else { noise };
                let weight = seen.pull / seen.mass * (1.0 - variance / (seen.strength() + 1e-30)).max(0.0);
                let doubt = (seen.variance(noise) * (seen.count + 1.0) - noise * seen.count) / seen.mass;
                self.stands_out[place] = true;
                self.set(place, weight, doubt);
            }
        }
        !places.is_empty()
    }

    /// If a family's other terms agree between their occurrences, gives each as much of its mean as that agreement
    /// warrants. False if they do not.
    fn share_among(&mut self, places: Range<usize>, seen: &[Occurrences]) -> bool {
        let family = self.table.terms[places.start].family;
        // A week sets seven days' terms at once, which would count its evidence seven times.
        let overlaps = self.table.clock.grain != Grain::Days
            && !matches!(family, TermFamily::PartOfMonth | TermFamily::Season | TermFamily::PartOfSeason);
        let places: Vec<usize> = places.filter(|&place| !self.stands_out[place] && seen[place].count > 0.0).collect();
        let (mut products, mut chance, mut pairs) = (0.0, 0.0, 0.0);
        for seen in places.iter().map(|&place| &seen[place]).filter(|seen| seen.count > 1.0) {
            products += seen.pull * seen.pull - seen.squares;
            chance += 2.0 * (f64::from(seen.squares).powi(2) - seen.fourths).max(0.0);
            pairs += seen.mass * seen.mass - seen.mass_squares;
        }
        if overlaps
            || family == TermFamily::WeekdayOfMonth
            || products <= FAMILY_AGREES * chance.sqrt() as f32
            || pairs <= 0.0
        {
            return false;
        }
        let (spread, noise) = (products / pairs, self.noises(seen)[family as usize]);
        for &place in places.iter().chain(&places) {
            let seen = self.occurrences(place);
            let variance = seen.variance(noise);
            let mass = seen.mass + variance / spread;
            self.set(place, seen.pull / mass, variance / mass);
        }
        true
    }
}
