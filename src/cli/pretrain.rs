//! `lagcast pretrain`: makes the prior that the binary embeds.

use std::fs;
use std::path::PathBuf;
use std::time::Instant;

use crate::error::{Error, Result};
use crate::forecast::{Corpus, Pretrainer, Pretraining};

const ROUNDS_A_REPORT: usize = 10;

#[derive(clap::Args)]
pub(crate) struct PretrainArgs {
    /// Where to write the weights. A build embeds assets/prior.safetensors
    #[arg(long, default_value = "prior.safetensors")]
    out: PathBuf,
    /// A folder of real series to learn from too: .jsonl.gz files, each line {"frequency": "PT1H", "values": […]}
    #[arg(long)]
    corpus: Option<PathBuf>,
    #[command(flatten)]
    settings: Pretraining,
}

/// Keeps its state beside `out`, which it replaces only at the end. Run again, it goes on from there.
pub(crate) fn run(PretrainArgs { out, corpus, settings }: &PretrainArgs) -> Result<()> {
    let corpus = corpus.as_deref().map(Corpus::read).transpose()?.unwrap_or_default();
    let mut trainer = Pretrainer::new(*settings, &corpus)?;
    let (unfinished, written) = (out.with_added_extension("unfinished"), out.with_added_extension("new"));
    if let Ok(saved) = fs::read(&unfinished) {
        if !trainer.resume(&saved) {
            let detail = format!("{} is of other settings or series; give those, or delete it", unfinished.display());
            return Err(Error::invalid("conflicting_option", detail));
        }
        eprintln!("going on after round {}", trainer.rounds_done());
    }
    let unwritable = |error| Error::invalid("unwritable", format!("cannot write {}: {error}", out.display()));
    let (began, mut errors) = (Instant::now(), Vec::new());
    loop {
        // Renamed into place, so that an interrupt leaves no half of a file.
        fs::write(&written, trainer.save()?).and_then(|()| fs::rename(&written, &unfinished)).map_err(unwritable)?;
        if trainer.rounds_done() == settings.rounds {
            return fs::rename(&unfinished, out).map_err(unwritable);
        }
        errors.push(trainer.train_a_round());
        if errors.len() == ROUNDS_A_REPORT || trainer.rounds_done() == settings.rounds {
            let (error, seconds) = (errors.iter().sum::<f32>() / errors.len() as f32, began.elapsed().as_secs());
            eprintln!(
                "round {} of {}: error {error:.4} of the best simple rule's, {seconds} s",
                trainer.rounds_done(),
                settings.rounds
            );
            errors.clear();
        }
    }
}
