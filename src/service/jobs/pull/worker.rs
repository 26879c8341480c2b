//! Claims the pulls that are due, and commits each page together with the end of its job, so that it counts once.

use std::ops::RangeInclusive;
use std::sync::Arc;

use tokio::task::JoinSet;
use tokio::time::sleep;

use super::change::change;
use super::source::{self, PrometheusSource, PullFault};
use super::state::{PullClock, PullState, SHORTEST_PAGE};
use crate::error::{Error, Kind, Result, Warning};
use crate::ingest::PromReply;
use crate::limits::Need;
use crate::service::compute::memory::{Account, Held};
use crate::service::failures::{public_detail, to_json};
use crate::service::instance::Service;
use crate::service::jobs::worker::{BEAT, LEASE, log};
use crate::service::series::Revision;
use crate::store::{Claim, Encoded};

/// On one replica. They mostly wait, and Prometheus runs 20 queries at once.
const PULLS_AT_ONCE: usize = 8;
/// The pause after a failure doubles up to this, or to a step.
const LONGEST_PAUSE_MS: i64 = 60_000;

/// One run of a series' job.
struct PullRun<'a> {
    source: &'a PrometheusSource,
    claim: Claim,
    name: &'a str,
    clock: PullClock,
    steps: RangeInclusive<i64>,
    /// The latest step that was due when it began.
    latest: i64,
    keys: usize,
}

impl PullRun<'_> {
    fn is_current(&self) -> bool {
        *self.steps.end() >= self.latest
    }
}

impl Service {
    /// Pulls until `stop`. A replica with no Prometheus leaves that to the others.
    pub(in crate::service) async fn work_pulls(self: Arc<Self>) {
        let mut pulls = JoinSet::new();
        while self.prometheus.is_some() && !*self.stopping.borrow() {
            let mut pause = BEAT;
            if pulls.len() < PULLS_AT_ONCE {
                match self.store.claim_pull(LEASE).await.map_err(log) {
                    Ok(Ok(claim)) => {
                        pulls.spawn(self.clone().attempt_pull(claim));
                        continue;
                    }
                    Ok(Err(next_due)) => pause = pause.min(next_due),
                    Err(()) => {}
                }
            }
            tokio::select! {
                () = sleep(pause) => {}
                () = self.pull_waker.notified() => {}
                Some(_) = pulls.join_next() => {}
                () = self.stopped() => {}
            }
        }
        while pulls.join_next().await.is_some() {}
    }

    async fn attempt_pull(self: Arc<Self>, claim: Claim) {
        let hold_lease = async {
            loop {
                sleep(LEASE / 3).await;
                if let Ok(false) = self.store.extend_lease(claim, LEASE, "").await.map_err(log) {
                    return;
                }
            }
        };
        // Whatever is not recorded runs again once its lease has run out.
        let current = tokio::select! {
            biased;
            (current, _) = Account::open(self.pull(claim)) => current.map_err(log).ok().flatten(),
            () = hold_lease => None,
            () = self.stopped() => self.store.hand_back_pull(claim).await.map_err(log).ok().and(None),
        };
        if let Some(series) = current {
            self.pull_waker.notify_one();
            tokio::select! {
                (judged, _) = Account::open(self.judge_models_of(&series)) => judged.unwrap_or_else(log),
                () = self.stopped() => {}
            }
        }
    }

    /// Gives the series' name if it is now current.
    async fn pull(&self, claim: Claim) -> Result<Option<String>> {
        let (Some(source), Some((name, stored))) = (&self.prometheus, self.store.pull_of(claim.subject).await?) else {
            return Ok(None);
        };
        let mut state = PullState::parse(&stored)?;
        let run = self.latest_series(&name).await.map(|loaded| {
            let (series, clock) = (&loaded.series, PullClock::of(&loaded.series.calendar));
            let latest = clock.latest();
            let steps = state.next_page(series, clock.step_ms, latest);
            PullRun { source, claim, name: &name, clock, steps, latest, keys: series.tracks.len() }
        });
        let (error, step_ms) = match run {
            Ok(run) => match self.pull_page(&run, &state).await {
                Ok(()) => {
                    self.metrics.count_pull("done");
                    return Ok(run.is_current().then(|| name.clone()));
                }
                // Some servers refuse a long range as they do a wrong query.
                Err(PullFault::TooHeavy(error) | PullFault::Refused(error))
                    if self.ease(&run, &mut state, &error).await =>
                {
                    self.metrics.count_pull("shortened");
                    return self.store.finish_pull(claim, &to_json(&state)?, 0).await.map(|()| None);
                }
                Err(fault) => (fault.into_error(), run.clock.step_ms),
            },
            Err(error) => (error, LONGEST_PAUSE_MS),
        };

        self.metrics.count_pull("failed");
        let detail = public_detail(&error).to_owned();
        if state.error.as_ref() != Some(&detail) {
            tracing::warn!(series = name, cause = detail, "a pull failed");
        }
        let pause = (1000 << state.failures.min(10)).min(LONGEST_PAUSE_MS).min(step_ms);
        (state.failures, state.error, state.is_current) = (state.failures.saturating_add(1), Some(detail), false);
        self.store.finish_pull(claim, &to_json(&state)?, pause).await.map(|()| None)
    }

    /// Shortens a page that was too much, or passes over past steps on which alone the query fails, as a join can.
    /// False if neither helps.
    async fn ease(&self, run: &PullRun<'_>, state: &mut PullState, error: &Error) -> bool {
        let (first, last) = (state.next.max(*run.steps.start()), *run.steps.end());
        if last - first >= SHORTEST_PAGE {
            state.page = ((last - first + 1) / 4).max(SHORTEST_PAGE);
            return true;
        }
        let present = run.latest..=run.latest;
        if error.kind != Kind::Invalid
            || first >= run.latest
            || self.fetch_page(run.source, &state.query, &run.clock, &present).await.is_err()
        {
            return false;
        }
        let warning = Warning::new("steps_skipped", format!("some past steps are left out, since {error}"));
        state.advance(&run.clock, last.min(run.latest - 1), false, vec![warning]);
        // So that the next page does not reach back to them.
        state.failures = 1;
        true
    }

    async fn pull_page(&self, run: &PullRun<'_>, state: &PullState) -> Result<(), PullFault> {
        let (PromReply { lines, mut warnings }, mut held) =
            self.fetch_page(run.source, &state.query, &run.clock, &run.steps).await?;
        if lines.is_empty() && run.is_current() && (state.is_current || run.keys == 0) {
            warnings.push(Warning::new("no_samples", "the query gives no samples for the latest steps"));
        }
        let (mut state, last) = (state.clone(), *run.steps.end());
        state.advance(&run.clock, last, run.is_current(), warnings);
        state.page = (2 * state.page).min(PullState::page_for(lines.len()));
        let state = to_json(&state)?;

        let _turn = self.registry.turn(run.name).await;
        let loaded = self.catch_up(run.name).await?;
        let (series, page, limits) = (loaded.series.clone(), (run.clock.clone(), run.steps.clone()), self.limits);
        let keys = (series.tracks.len() + lines.len()) as f64;
        let need = Need::new(held.bytes() as f64 * 2e-9 + keys * 1e-6, held.bytes() as f64 + keys * 200.0);
        held.merge(self.hold_for(need).await?);
        let compare = self.compute_holding(Need { bytes: held.bytes(), ..need }, held, move |_| {
            let (reshaping, patch) = change(&series, &lines, (&page.0, page.1), &limits)?;
            let growth = series.growth(&patch).min(2 * limits.max_points * size_of::<f64>());
            Ok((reshaping, Revision { encoded: Encoded::patch(&patch)?, growth, patch }))
        });
        let ((reshaping, revision), held) = compare.await?;
        if revision.patch.tracks.is_empty() {
            return Ok(self.store.finish_pull(run.claim, &state, run.clock.wait_ms(last + 1)).await?);
        }

        let head = loaded.head;
        let staged = self.stage_revision(loaded, revision, reshaping.is_needed(), held).await?;
        let mut transaction = self.store.begin().await?;
        let Some(head) = transaction.advance_series(run.name, head).await? else {
            // Another replica has written to the series meanwhile.
            drop(transaction);
            return Ok(self.store.hand_back_pull(run.claim).await?);
        };
        if transaction.finish_pull(run.claim, &state, run.clock.wait_ms(last + 1)).await? {
            let reshape = move |series: &mut _| reshaping.apply(series);
            let (_, loaded) = self.write_staged(&mut transaction, (run.name, head), staged, reshape).await?;
            transaction.commit().await?;
            self.registry.keep_series(run.name, loaded);
        }
        Ok(())
    }

    /// With the memory that its samples take.
    pub(super) async fn fetch_page(
        &self,
        source: &PrometheusSource,
        query: &str,
        clock: &PullClock,
        steps: &RangeInclusive<i64>,
    ) -> Result<(PromReply, Held), PullFault> {
        let mut response =
            source.ask(query, [clock.time(*steps.start()), clock.time(*steps.end()), clock.step_ms]).await?;
        let (mut body, mut held) = (Vec::new(), self.hold(0).await?);
        while let Some(chunk) = response.chunk().await.map_err(source::broken)? {
            let (length, most) = (body.len() + chunk.len(), self.limits.max_body_bytes);
            if length > most {
                let detail = format!("Prometheus's reply is over the limit of {most} bytes (--max-body-bytes)");
                return Err(PullFault::TooHeavy(Error::new(Kind::TooLarge, "too_large", detail)));
            }
            if length > held.bytes() {
                held.merge(self.hold(length.max(2 * held.bytes()) - held.bytes()).await?);
            }
            body.extend_from_slice(&chunk);
        }
        if !response.status().is_success() {
            return Err(source::refusal(response.status(), &body));
        }
        // Each label set is a map of its own.
        let braces = memchr::memchr_iter(b'{', &body).count();
        let need = Need::new(body.len() as f64 * 1e-8, body.len() as f64 * 3.0 + braces as f64 * 400.0);
        held.merge(self.hold_for(need).await?);
        let unreadable = |_| source::unavailable("the reply is not that of a range query; check --prometheus".into());
        Ok(self.compute_holding(need, held, move |_| PromReply::parse(&body).map_err(unreadable)).await?)
    }

    /// So that no point is dropped by `keep` before it has been judged, and a scrape finds the work done.
    async fn judge_models_of(&self, series: &str) -> Result<()> {
        for model in self.store.served_models_of(series).await? {
            match async { self.watch(&self.served(&model).await?).await }.await {
                // Whoever asks for its incidents is told of any other.
                Err(error) if error.kind == Kind::Internal => return Err(error),
                _ => {}
            }
        }
        Ok(())
    }
}
