//! Which of a series' keys rows are for, and whether they are for this series at all.

use foldhash::HashSet;

use crate::error::{Error, Result};
use crate::ingest::columns::keys::{BLANK, label};
use crate::ingest::messages::{listed, quoted};
use crate::series::{Series, SourceLabels, StepValues, TrackPatch};

/// The keys that labels may have. The second is for labels that join as those of another key do.
fn spellings(labels: &[String]) -> impl Iterator<Item = String> {
    let escaped = || labels.iter().map(|label| label.replace('\\', r"\\").replace('/', r"\/")).collect::<Vec<_>>();
    [labels.join("/")].into_iter().chain(std::iter::once_with(move || escaped().join("/")))
}

/// The track that has a label for each `by` column, or that has this one whole key.
pub(crate) fn find(series: &Series, labels: &[String]) -> Option<usize> {
    if labels.len() != series.by.len() {
        return series.find(&labels.join("/"));
    }
    spellings(labels).filter_map(|key| series.find(&key)).find(|&at| series.tracks[at].labels == labels)
}

/// An empty change for each key of the rows.
pub(crate) fn changes(series: &Series, keys: &[Vec<String>]) -> Result<Vec<TrackPatch>> {
    let mut taken = HashSet::default();
    let change = |given: &Vec<String>| {
        let (key, labels) = match find(series, given).map(|at| &series.tracks[at]) {
            Some(track) => (Some(track.key.clone()), track.labels.clone()),
            None => {
                let labels = new_labels(series, given)?;
                let key = spellings(&labels).find(|key| series.find(key).is_none() && !taken.contains(key));
                (key, labels)
            }
        };
        let Some(key) = key.filter(|key| taken.insert(key.clone())) else {
            let detail = format!("two series have the key {}; change one", quoted(&given.join("/")));
            return Err(Error::invalid("invalid_key", detail));
        };
        let covariates = vec![StepValues::default(); series.covariates.len()];
        Ok(TrackPatch { key, labels, covariates, ..TrackPatch::default() })
    };
    keys.iter().map(change).collect()
}

fn new_labels(series: &Series, given: &[String]) -> Result<Vec<String>> {
    let key = given.join("/");
    if !series.is_keyed() && !given.is_empty() {
        let detail = format!("the rows are for {}, but the series has no keys", quoted(&key));
        return Err(Error::invalid("invalid_key", detail));
    }
    let labels: Vec<String> = match given.len() == series.by.len() {
        true => given.iter().map(|text| label(text)).collect::<Result<_>>()?,
        false => key.splitn(series.by.len(), '/').filter(|text| !text.is_empty()).map(label).collect::<Result<_>>()?,
    };
    // Only an upload can show that a blank key is one among others, and not a column that was left out.
    let is_unnamed = !series.tracks.is_empty() && labels.iter().all(|label| label == BLANK);
    if labels.len() != series.by.len() || is_unnamed {
        let detail =
            format!("the series has keys, so each row needs {}, or a `key` that joins them with /", listed(&series.by));
        return Err(Error::invalid("invalid_key", detail));
    }
    Ok(labels)
}

/// Refuses a Prometheus reply whose labels, other than the keys, are not those of the series' first.
pub(crate) fn check_source(series: &Series, labels: &SourceLabels) -> Result<()> {
    let Some(stored) = &series.reading.source_labels else { return Ok(()) };
    let differs = |name: &&String| stored.get(*name) != Some(&None) && stored.get(*name) != labels.get(*name);
    let Some(name) = stored.keys().chain(labels.keys()).filter(|name| !series.by.contains(name)).find(differs) else {
        return Ok(());
    };
    let [here, there] = [labels, stored].map(|labels| match labels.get(name) {
        Some(Some(value)) => quoted(value),
        Some(None) => "of several values".to_owned(),
        None => "absent".to_owned(),
    });
    let detail = format!(
        "the label {} is {here} in this reply, and {there} in the series; upload the series with it among `by` to keep \
         them apart, or give the series' `by` here if these samples do belong to it",
        quoted(name)
    );
    let by = if series.is_keyed() { series.by.join(",") } else { "none".to_owned() };
    Err(Error::invalid("other_labels", detail).with_choice("by", [by]))
}
