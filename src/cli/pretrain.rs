//! `lagcast pretrain`: makes the prior that the binary embeds.

use std::fs::OpenOptions;
use std::io::Write;
use std::path::PathBuf;

use super::forecast::with_progress_bar;
use crate::error::{Error, Result};
use crate::forecast::{Pretraining, pretrain};

#[derive(clap::Args)]
pub(crate) struct PretrainArgs {
    /// Where to write the weights. A build embeds assets/prior.safetensors
    #[arg(long, default_value = "prior.safetensors")]
    out: PathBuf,
    #[command(flatten)]
    settings: Pretraining,
}

pub(crate) fn run(args: &PretrainArgs) -> Result<()> {
    let unwritable = |error| Error::invalid("unwritable", format!("cannot write {}: {error}", args.out.display()));
    // Opened first, so that a wrong path costs no training, and emptied last, so that an interrupt costs no file.
    let mut file = OpenOptions::new().write(true).create(true).truncate(false).open(&args.out).map_err(unwritable)?;
    let weights = with_progress_bar(|progress| pretrain(&args.settings, progress.whole()))?;
    file.set_len(0).and_then(|()| file.write_all(&weights)).map_err(unwritable)?;
    eprintln!("wrote {} bytes to {}", weights.len(), args.out.display());
    Ok(())
}
