//! `lagcast forecast`: the job of `POST /v1/forecast`, with no server.

use std::fs::File;
use std::io::{self, IsTerminal, Read, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use clap::{Arg, ArgMatches, Command};
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::json;

use crate::error::{Choice, Error, Kind, Result};
use crate::ingest::{self, Body};
use crate::limits::Limits;
use crate::options::{OptionGroup, OptionShape, OptionSpec, Options, spellings};
use crate::progress::Progress;
use crate::render::{Content, Reply, ReplyFormat, printable};
use crate::service::{OneCall, OneCallOptions};

const SOME_KEYS_FAILED: u8 = 3;
const MOST_KEYS_NAMED: usize = 20;

#[derive(clap::Args)]
pub(crate) struct ForecastArgs {
    /// CSV, TSV, xlsx or JSON; `-` for standard input
    file: PathBuf,
    /// Options, written as in a URL
    #[arg(value_name = "NAME=VALUE")]
    pairs: Vec<String>,
    /// Threads for training; the cores by default
    #[arg(long, env = "LAGCAST_THREADS")]
    threads: Option<NonZeroUsize>,
    /// On failure, write the API's `code`, `detail` and `choices` to standard output as JSON, for a program
    #[arg(long)]
    json_errors: bool,
    #[command(flatten)]
    flags: Flags,
    #[command(flatten)]
    limits: Limits,
}

pub(crate) fn run(args: ForecastArgs) -> Result<ExitCode> {
    let report = |Error { code, detail, choices, .. }: &Error| {
        if args.json_errors {
            drop(writeln!(io::stdout(), "{}", json!({"code": code, "detail": detail, "choices": choices})));
        }
    };
    forecast(&args).inspect_err(report).map_err(with_advice)
}

fn forecast(args: &ForecastArgs) -> Result<ExitCode> {
    if let Some(threads) = args.threads {
        rayon::ThreadPoolBuilder::new().num_threads(threads.get()).build_global().map_err(Error::internal)?;
    }
    let options = options(args)?;
    let format = if io::stdout().is_terminal() { ReplyFormat::Table } else { ReplyFormat::Csv };
    let mut call = OneCall::read(&read(&args.file, &args.limits)?, options, format, args.limits, &Progress::default())?;
    if call.view.format.is_binary() && io::stdout().is_terminal() {
        return Err(Error::invalid("invalid_option", "that format is not text; send it to a file with `> FILE`"));
    }
    // The mark gets in the way of shell tools, and Excel needs it only for text that is not ASCII.
    call.view.byte_order_mark = call.series.tracks.iter().any(|track| !track.key.is_ascii());
    let is_json = call.view.format == ReplyFormat::Json;
    let (reply, remarks) = with_progress_bar(|progress| call.answer(progress))?;
    match write(reply) {
        // The reader has all that it wants, as `head` does.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {}
        written => written.map_err(|cause| Error::internal(format!("cannot write the forecast: {cause}")))?,
    }

    if !is_json {
        remarks.findings.iter().for_each(|finding| eprintln!("{}", printable(finding)));
    }
    for warning in &remarks.warnings {
        eprintln!("warning: {}", printable(&warning.message));
    }
    for error in remarks.errors.iter().take(MOST_KEYS_NAMED) {
        eprintln!("no forecast for key {}: {}", printable(&error.key), printable(&error.message));
    }
    if remarks.errors.len() > MOST_KEYS_NAMED {
        eprintln!("{} keys have no forecast; --format json lists them all", remarks.errors.len());
    }
    Ok(if remarks.errors.is_empty() { ExitCode::SUCCESS } else { SOME_KEYS_FAILED.into() })
}

fn options(args: &ForecastArgs) -> Result<Options> {
    let mut options = Options::default();
    for (name, value) in &args.flags.0 {
        options.set(name, value.as_str().into())?;
    }
    for pair in &args.pairs {
        let stray = || Error::invalid("invalid_option", format!("`{pair}` is not NAME=VALUE; give one file at a time"));
        let (name, value) = pair.split_once('=').ok_or_else(stray)?;
        options.set(name, value.into())?;
    }
    Ok(options)
}

fn read(path: &Path, limits: &Limits) -> Result<Body> {
    let limit = limits.max_body_bytes;
    let mut bytes = Vec::new();
    let mut drain = |source: &mut dyn Read| source.take((limit as u64).saturating_add(1)).read_to_end(&mut bytes);
    let length =
        if path == "-" { drain(&mut io::stdin()) } else { File::open(path).and_then(|mut file| drain(&mut file)) };
    let unreadable =
        |cause| Error::new(Kind::NotFound, "unreadable", format!("cannot read {}: {cause}", path.display()));
    if length.map_err(unreadable)? > limit {
        let detail = format!("the file is over the limit of {limit} bytes; raise it with --max-body-bytes");
        return Err(Error::new(Kind::TooLarge, "body_too_large", detail));
    }

    Ok(Body { bytes: ingest::inflate(bytes.into(), limits)? })
}

fn write(reply: Reply) -> io::Result<()> {
    let mut out = io::stdout().lock();
    match reply.content {
        Content::Whole(bytes) => out.write_all(&bytes)?,
        Content::Streamed(mut chunks) => chunks.try_for_each(|chunk| out.write_all(&chunk))?,
    }
    out.flush()
}

/// Spells the ways to settle an ambiguity as flags that can be pasted into a shell.
fn with_advice(mut error: Error) -> Error {
    let quoted = |value: &str| match value.chars().all(|c| c.is_alphanumeric() || "_-.,/".contains(c)) {
        true => value.to_owned(),
        false => format!("'{}'", printable(value).replace('\'', r"'\''")),
    };
    error.detail = printable(&error.detail);
    for Choice { option, values } in &error.choices {
        let flags: Vec<_> = values.iter().map(|value| format!("--{} {}", flag_name(option), quoted(value))).collect();
        error.detail += &format!("\n  try {}", flags.join(" or "));
    }
    error
}

/// Shows a bar on a terminal, once the work has lasted long enough to need one.
fn with_progress_bar<T>(work: impl FnOnce(&Progress) -> T) -> T {
    const STEPS: u64 = 1000;
    let progress = &Progress::default();
    if !io::stderr().is_terminal() {
        return work(progress);
    }
    let (working, done) = mpsc::channel::<()>();
    let draw = move || {
        let style =
            ProgressStyle::with_template("training {wide_bar} {percent:>3}% {elapsed}").expect("a valid template");
        let bar = ProgressBar::new(STEPS).with_style(style);
        while done.recv_timeout(Duration::from_millis(200)) == Err(RecvTimeoutError::Timeout) {
            bar.set_position((progress.fraction() * STEPS as f64) as u64);
        }
        bar.finish_and_clear();
    };
    std::thread::scope(|scope| {
        // Dropped when the work ends or panics, which stops the bar.
        let _working = working;
        scope.spawn(draw);
        work(progress)
    })
}

/// A flag for each option of `POST /v1/forecast`, and the values that were given.
struct Flags(Vec<(&'static str, String)>);

fn flag_name(option: &str) -> String {
    option.replace('_', "-")
}

fn flag(option: &OptionSpec) -> Arg {
    // Without its `string` feature clap takes only static names, and these live as long as the process does.
    let long: &str = flag_name(option.name).leak();
    let flag = Arg::new(option.name).long(long).help(option.help).allow_negative_numbers(true);
    // `--sort -wape`
    let flag = flag.allow_hyphen_values(option.name == "sort");
    let flag = flag.aliases(spellings(option.name).filter(|&name| name != long));
    match option.shape {
        OptionShape::Flag => flag.value_name("true|false").num_args(0..=1).default_missing_value("true"),
        OptionShape::OneOf(words) => flag.value_name("WORD").value_parser(words.to_vec()).ignore_case(true),
        OptionShape::Name | OptionShape::Text => flag.value_name("TEXT"),
        OptionShape::Count | OptionShape::Number | OptionShape::NumberOrWord => flag.value_name("N"),
        OptionShape::Texts | OptionShape::Numbers => flag.value_name("LIST"),
    }
}

impl clap::Args for Flags {
    fn augment_args(command: Command) -> Command {
        command.args(OneCallOptions::specs().iter().map(flag))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for Flags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let given = |option: &OptionSpec| Some((option.name, matches.get_one::<String>(option.name)?.clone()));
        Ok(Self(OneCallOptions::specs().iter().filter_map(given).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        self.0.extend(Self::from_arg_matches(matches)?.0);
        Ok(())
    }
}
