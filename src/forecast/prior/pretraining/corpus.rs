//! Real series to pretrain on, and random stretches of them at any coarser step.

use std::io::Read;
use std::path::Path;

use flate2::read::MultiGzDecoder;
use serde::Deserialize;
use xxhash_rust::xxh3::Xxh3Default;

use super::kinds::SeriesKind;
use super::random::Random;
use crate::error::{Error, Result};
use crate::forecast::prepare::stats::mean_of_known;
use crate::series::Frequency;
use crate::series::civil::SECOND;

#[derive(Default)]
pub(crate) struct Corpus {
    collections: Vec<Collection>,
    /// Of every value, so that a training is resumed only on the same ones.
    pub(super) fingerprint: u64,
}

/// The series of one file that have one step. They are likely to be alike, so they share their chance to be drawn.
pub(super) struct Collection {
    step_seconds: f64,
    /// The longest first. NaN is missing.
    series: Vec<Vec<f32>>,
    points: usize,
}

#[derive(Deserialize)]
struct CorpusLine {
    frequency: String,
    values: Vec<Option<f32>>,
}

impl Corpus {
    /// Every `.jsonl.gz` file in a folder, each line `{"frequency": "PT1H", "values": […]}`.
    pub(crate) fn read(folder: &Path) -> Result<Self> {
        let unreadable = |path: &Path, cause: &dyn std::fmt::Display| {
            Error::invalid("unreadable", format!("cannot read {}: {cause}", path.display()))
        };
        let entries = folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let mut paths: Vec<_> = entries.map_err(|cause| unreadable(folder, &cause))?;
        paths.retain(|path: &std::path::PathBuf| path.to_string_lossy().ends_with(".jsonl.gz"));
        paths.sort();
        let (mut collections, mut fingerprint) = (Vec::new(), Xxh3Default::new());
        for path in &paths {
            let mut text = Vec::new();
            let read = std::fs::File::open(path).and_then(|file| MultiGzDecoder::new(file).read_to_end(&mut text));
            read.map_err(|cause| unreadable(path, &cause))?;
            fingerprint.update(&text);
            collections.extend(Collection::all_in(&text).map_err(|cause| unreadable(path, &cause))?);
        }
        if collections.is_empty() {
            return Err(unreadable(folder, &"it holds no .jsonl.gz file with a series"));
        }
        Ok(Self { collections, fingerprint: fingerprint.digest() })
    }

    /// A collection that can give series of this kind. A large one is likelier, but not in proportion.
    pub(super) fn draw(&self, random: &mut Random, kind: &SeriesKind) -> Option<&Collection> {
        random.weighted(&self.collections, |collection| {
            collection.steps_in(kind).map_or(0.0, |steps| (collection.points as f64 / steps as f64).sqrt())
        })
    }
}

impl Collection {
    fn all_in(text: &[u8]) -> Result<Vec<Self>> {
        let mut collections: Vec<Self> = Vec::new();
        for line in serde_json::Deserializer::from_slice(text).into_iter() {
            let CorpusLine { frequency, values } = line.map_err(Error::internal)?;
            let step_seconds = Frequency::parse(&frequency)?.micros() as f64 / SECOND as f64;
            let at = collections.iter().position(|other| other.step_seconds == step_seconds).unwrap_or_else(|| {
                collections.push(Self { step_seconds, series: Vec::new(), points: 0 });
                collections.len() - 1
            });
            collections[at].points += values.len();
            collections[at].series.push(values.into_iter().map(|value| value.unwrap_or(f32::NAN)).collect());
        }
        collections.iter_mut().for_each(|one| one.series.sort_by_key(|series| std::cmp::Reverse(series.len())));
        Ok(collections)
    }

    /// How many of its steps make one of this kind, if they do and its longest series is then long enough.
    fn steps_in(&self, kind: &SeriesKind) -> Option<usize> {
        let steps = kind.step_seconds / self.step_seconds;
        let whole = steps.round() as usize;
        ((steps / whole as f64 - 1.0).abs() < 0.005 && self.series[0].len() >= whole * least_length(kind))
            .then_some(whole)
    }

    /// At most `length` points, from `place` (0 to 1) along one of its series, for a kind that it was drawn for.
    pub(super) fn stretch(&self, random: &mut Random, kind: &SeriesKind, length: usize, place: f64) -> Vec<f64> {
        let steps = self.steps_in(kind).unwrap_or(1);
        let long_enough = self.series.partition_point(|series| series.len() >= steps * least_length(kind));
        let series = &self.series[random.below(long_enough.max(1))];
        let span = length.min(series.len() / steps) * steps;
        let blocks = series[(place * (series.len() - span) as f64) as usize..][..span].chunks(steps);
        let read = if random.chance(0.2) { 1 } else { steps };
        blocks.map(|block| mean_of_known(block[..read].iter().map(|&value| f64::from(value)))).collect()
    }
}

fn least_length(kind: &SeriesKind) -> usize {
    kind.lengths.0 as usize + kind.horizon
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;
    use crate::forecast::prior::pretraining::kinds::HOURLY;

    fn folder_with(line: &str) -> tempfile::TempDir {
        let folder = tempfile::tempdir().unwrap();
        let file = std::fs::File::create(folder.path().join("meter.jsonl.gz")).unwrap();
        flate2::write::GzEncoder::new(file, flate2::Compression::fast()).write_all(line.as_bytes()).unwrap();
        folder
    }

    #[test]
    fn a_finer_series_gives_hours() {
        let quarters: Vec<_> = (0..4000).map(|quarter| (quarter % 4 != 3).then_some(quarter / 4)).collect();
        let folder = folder_with(&serde_json::json!({"frequency": "PT15M", "values": quarters}).to_string());
        let (corpus, mut random) = (Corpus::read(folder.path()).unwrap(), Random(fastrand::Rng::with_seed(1)));
        let hours = corpus.draw(&mut random, HOURLY).unwrap().stretch(&mut random, HOURLY, 3, 1.0);
        assert_eq!(hours, [997.0, 998.0, 999.0]);
    }

    #[test]
    fn a_file_that_cannot_be_read_is_named() {
        let folder = folder_with(r#"{"frequency": "often", "values": [1]}"#);
        let detail = Corpus::read(folder.path()).err().unwrap().detail;
        assert!(detail.contains("meter.jsonl.gz") && detail.contains("often"), "{detail}");
    }
}
