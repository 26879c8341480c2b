//! The floor and cap that forecasts keep to.

use super::quantiles::{Estimate, MIDDLE, NormalScores};
use super::rows::{Band, Path};
use crate::error::{Error, Result, Warning};
use crate::options::{InRange, OrNone};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Floor {
    /// Zero for as long as the history has no negative value.
    Natural,
    None,
    At(f64),
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Bounds {
    pub floor: Floor,
    pub cap: Cap,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Cap {
    /// None was given, and nothing suggests one.
    Open,
    /// 100 for as long as the history lies between 0 and 100.
    PerCent,
    None,
    At(f64),
}

impl Bounds {
    pub(crate) fn new(floor: Option<OrNone<f64>>, cap: Option<OrNone<f64>>) -> Result<Self> {
        floor.check_range("floor", &(f64::MIN..=f64::MAX))?;
        cap.check_range("cap", &(f64::MIN..=f64::MAX))?;
        let floor = floor.map_or(Floor::Natural, |OrNone(floor)| floor.map_or(Floor::None, Floor::At));
        let cap = cap.map_or(Cap::Open, |OrNone(cap)| cap.map_or(Cap::None, Cap::At));
        match (floor, cap) {
            (Floor::At(floor), Cap::At(cap)) if floor > cap => Err(Error::invalid(
                "invalid_option",
                format!("`floor` is {floor} and `cap` is {cap}; the floor must be the lower"),
            )),
            _ => Ok(Self { floor, cap }),
        }
    }

    /// Lifts the natural floor if a name or unit is a temperature's: a warm month does not rule out frost. Caps
    /// a per cent.
    pub(crate) fn hint_name(&mut self, name: &str) {
        if self.floor == Floor::Natural && is_temperature(name) {
            self.floor = Floor::None;
        }
        if self.cap == Cap::Open && is_per_cent(name) {
            self.cap = Cap::PerCent;
        }
    }

    /// Whether values may go below zero though none has.
    pub(crate) fn is_signed(&self) -> bool {
        match self.floor {
            Floor::Natural => false,
            Floor::None => true,
            Floor::At(floor) => floor < 0.0,
        }
    }

    /// `greatest` is the history's greatest value.
    pub(crate) fn range(&self, has_negative: bool, greatest: f64) -> Band {
        let hi = match (self.cap, self.floor) {
            (Cap::At(cap), _) => cap,
            (Cap::PerCent, Floor::At(floor)) if floor >= 100.0 => f64::MAX,
            (Cap::PerCent, _) if !has_negative && greatest <= 100.0 => 100.0,
            _ => f64::MAX,
        };
        let lo = match self.floor {
            Floor::At(floor) => floor,
            Floor::Natural if !has_negative => 0.0,
            _ => f64::MIN,
        };
        Band { lo: lo.min(hi), hi }
    }
}

/// A share of a whole. A change or a growth in per cent is not one.
fn is_per_cent(name: &str) -> bool {
    let name = name.to_lowercase();
    let has_word = |words: &[&str]| name.split(|c: char| !c.is_alphabetic()).any(|word| words.contains(&word));
    let is_named =
        ["%", "％", "percent", "per cent", "prozent", "pourcent", "porcent"].iter().any(|part| name.contains(part));
    (is_named || has_word(&["pct", "perc"])) && !has_word(&["change", "growth", "yoy", "return", "inflation"])
}

fn is_temperature(name: &str) -> bool {
    let name = name.to_lowercase();
    let parts = [
        "temperat",
        "températ",
        "teplota",
        "celsius",
        "fahrenheit",
        "dewp",
        "dew point",
        "°",
        "℃",
        "℉",
        "温度",
        "气温",
        "気温",
        "온도",
        "기온",
        "температур",
    ];
    let words = [
        "temp", "temps", "tmax", "tmin", "tavg", "tmean", "degc", "degf", "tempc", "tempf", "airtemp", "maxtemp",
        "mintemp",
    ];
    parts.iter().any(|part| name.contains(part))
        || name.split(|c: char| !c.is_alphabetic()).any(|word| words.contains(&word))
}

/// Drops the decimals finer than `grain`, which are the networks' rounding error and only lengthen a reply.
pub(crate) fn rounding(grain: f64) -> impl Fn(f64) -> f64 {
    let decimals = (-grain.log10()).ceil().max(0.0);
    // Only up to 1e22 is a power of ten exact, and only then does the quotient print short.
    let scale = (decimals <= 22.0).then(|| 10f64.powi(decimals as i32));
    move |value| {
        scale.filter(|scale| (value * scale).abs() < 1e15).map_or(value, |scale| (value * scale).round() / scale)
    }
}

/// A sum of short decimals, as short again.
pub(crate) fn without_float_error(sum: f64) -> f64 {
    rounding(1e-13 * sum.abs())(sum)
}

/// Holds one key's numbers within its range, and remembers whether it had to.
pub(crate) struct Limiter {
    pub range: Band,
    /// Data in whole numbers gets bands in whole numbers.
    pub whole: bool,
    /// How widely the history ranges, which bounds the digits worth showing.
    span: f64,
    floor_bound: bool,
    cap_bound: bool,
}

impl Limiter {
    pub(crate) fn new(range: Band, whole: bool, span: f64) -> Self {
        Self { range, whole, span, floor_bound: false, cap_bound: false }
    }

    /// For a sum of such numbers.
    pub(crate) fn within(&self, range: Band) -> Self {
        Self::new(range, self.whole, self.span)
    }

    pub(crate) fn hold(&self, value: f64) -> f64 {
        self.range.hold(value)
    }

    /// A step's value, as it is shown.
    pub(crate) fn value(&self, estimate: &Estimate) -> f64 {
        // The median of counts is a count. Between 0 and 1 the networks hedge, which would leave a sum a third short.
        let is_one = self.whole && estimate.is_median && self.span > 1.0 && (0.5..1.0).contains(&estimate.value);
        self.hold(if is_one && self.range.lo == 0.0 { 1.0 } else { self.shortening(estimate)(estimate.value) })
    }

    fn shortening(&self, estimate: &Estimate) -> impl Fn(f64) -> f64 + use<> {
        let doubt = estimate.knots[MIDDLE + 1] - estimate.knots[MIDDLE - 1];
        rounding((2e-4 * doubt).max(1e-6 * self.span.min(estimate.value.abs())))
    }

    /// Adds a row to `path`: `value`, with the estimate's bands around it and its quantiles.
    pub(crate) fn add_row(&mut self, value: f64, estimate: &Estimate, scores: &NormalScores, path: &mut Path) {
        let shorten = self.shortening(estimate);
        let shown = |number: f64| self.hold(if self.whole { number.round() } else { shorten(number) });
        let mut widest = Band { lo: estimate.value, hi: estimate.value };
        for &score in &scores.bands {
            widest = estimate.band(score);
            path.bands.push(Band { lo: shown(widest.lo).min(value), hi: shown(widest.hi).max(value) });
        }
        path.quantiles.extend(scores.quantiles.iter().map(|&score| shown(estimate.quantile(score))));
        path.values.push(value);
        self.floor_bound |= widest.lo < self.range.lo;
        self.cap_bound |= widest.hi > self.range.hi;
    }

    pub(crate) fn floor_warning(&self) -> Option<Warning> {
        (self.floor_bound && self.range.lo > f64::MIN).then(|| held_warning("floor_binds", "floor", self.range.lo))
    }

    pub(crate) fn cap_warning(&self) -> Option<Warning> {
        (self.cap_bound && self.range.hi < f64::MAX).then(|| held_warning("cap_binds", "cap", self.range.hi))
    }
}

fn held_warning(code: &'static str, name: &str, limit: f64) -> Warning {
    Warning::new(code, format!("values or bands were held at the {name} of {limit}; `{name}=none` lifts it"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn temperatures_are_told_from_words_that_only_begin_alike() {
        assert!(["TEMP", "temps-lag3", "Air Temperature", "out_temp_2m", "°C", "气温"].into_iter().all(is_temperature));
        assert!(!["attempts", "template_views", "sales", "temple visits"].into_iter().any(is_temperature));
    }
}
