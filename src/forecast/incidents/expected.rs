//! What a model expected of past points. During an incident, that is what it expected before the incident began.

use std::ops::Range;

use super::left_out::leaves_incidents_out;
use super::watch::{KeyWatch, Watch};
use crate::error::Result;
use crate::forecast::model::Model;
use crate::forecast::output::paths::path;
use crate::forecast::output::quantiles::NormalScores;
use crate::forecast::output::rows::Rows;
use crate::forecast::prepare::history::{ForecastSource, LONGEST_SILENCE};
use crate::forecast::request::{Origin, Request};
use crate::limits::Need;
use crate::progress::Task;
use crate::series::{Future, Series};

impl Model {
    /// [`Self::hindcast`], with one forecast across each incident in place of those that would have followed it.
    pub(crate) fn hindcast_around(
        &self,
        series: &Series,
        watch: &Watch,
        request: &Request,
        last: usize,
        task: Task,
    ) -> Result<Rows> {
        let mut rows = self.hindcast(series, request, last, task)?;
        let (future, scores, levels) = (Future::default(), NormalScores::new(&request.levels, &[]), rows.levels.len());
        for run in rows.paths.iter_mut().filter(|_| leaves_incidents_out(&self.settings, series)) {
            let Some(track) = series.find(&run.key) else { continue };
            for steps in incidents(&watch.keys[track], run.first_step..run.first_step + run.values.len() as i64) {
                let hidden = (series.tracks[track].end() - steps.start) as usize;
                let source = ForecastSource::new(series, &future, Some(Origin::Key)).hiding(hidden);
                let query = self.query(source, (steps.end - steps.start) as usize, task)?;
                let across = self.fit.predict(query, &[track], |at, one| Some(path(query, at, &one?, &scores).0));
                task.check()?;
                let Some(across) = across.into_iter().flatten().next() else { continue };
                let rows = (steps.start..).zip(across.values.iter().zip(across.bands.chunks(levels)));
                for (step, (&value, bands)) in rows.filter(|&(step, _)| step >= run.first_step) {
                    let row = (step - run.first_step) as usize;
                    run.values[row] = value;
                    run.bands[row * levels..][..levels].copy_from_slice(bands);
                }
            }
        }
        Ok(rows)
    }

    /// What [`Self::hindcast_around`] takes.
    pub(crate) fn hindcast_around_need(
        &self,
        series: &Series,
        watch: &Watch,
        request: &Request,
        last: usize,
    ) -> Result<Need> {
        let (need, workload) = (self.hindcast_need(series, request, last)?, self.workload(series));
        let tracks = request.tracks(series)?.into_iter().map(|track| (&watch.keys[track], series.tracks[track].end()));
        let across = tracks.flat_map(|(key, end)| incidents(key, end - last as i64..end));
        let needs = across.map(|steps| workload.forecast(1, (steps.end - steps.start) as usize, request.levels.len()));
        Ok(needs.fold(need, |all, one| all.then(Need { bytes: 0, ..one })))
    }
}

/// The incidents that reach into `steps`, each from its start to its end or theirs.
fn incidents(key: &KeyWatch, steps: Range<i64>) -> impl Iterator<Item = Range<i64>> {
    let opened = key.troubles.iter().filter(|trouble| trouble.opened.is_some());
    let stretches = opened.map(move |trouble| trouble.start..trouble.end.unwrap_or(i64::MAX).min(steps.end));
    stretches.filter(move |one| one.end > steps.start.max(one.start) && one.end - one.start < LONGEST_SILENCE as i64)
}
