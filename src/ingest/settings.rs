//! The options that say how to read a body.

use encoding_rs::Encoding;

use super::quoted;
use super::time::Format;
use crate::error::{Error, Result};
use crate::options::Options;
use crate::series::{Duplicates, Frequency, Gaps, Layout, Zone};

/// How bytes become a table. These are taken before a JSON body is parsed, so they come from the query.
#[derive(Debug, Default)]
pub struct FileSettings {
    pub encoding: Option<&'static Encoding>,
    pub separator: Option<u8>,
    pub sheet: Option<String>,
    /// From 1; 0 says that there is none.
    pub header_row: Option<usize>,
    pub decimal: Option<u8>,
}

/// How a table becomes a series.
#[derive(Debug, Default)]
pub struct Settings {
    /// Empty says that the rows have no stamps.
    pub time: Option<Vec<String>>,
    pub value: Option<Vec<String>>,
    pub by: Option<Vec<String>>,
    pub layout: Option<Layout>,
    pub covariates: Vec<String>,
    pub past_covariates: Vec<String>,
    pub categorical: Vec<String>,
    pub start: Option<String>,
    pub frequency: Option<Frequency>,
    pub timezone: Option<Zone>,
    pub date_format: Option<Format>,
    pub missing: Option<Vec<String>>,
    pub duplicates: Option<Duplicates>,
    pub gaps: Gaps,
}

pub const SEPARATORS: [(&str, u8); 5] =
    [("tab", b'\t'), ("semicolon", b';'), ("pipe", b'|'), ("comma", b','), ("space", b' ')];

/// Stands for no separator, as it cannot occur in text.
pub const NO_SEPARATOR: u8 = 0xFF;

pub const DECIMALS: [(&str, u8); 2] = [("point", b'.'), ("comma", b',')];

/// The word for a separator or a decimal mark.
pub fn word_for(mark: u8) -> &'static str {
    SEPARATORS.iter().chain(&DECIMALS).find(|&&(_, byte)| byte == mark).map_or("none", |&(word, _)| word)
}

impl FileSettings {
    pub fn take(options: &mut Options) -> Result<Self> {
        let encoding = options.text("encoding")?.map(|label| {
            Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
                let detail = format!("`encoding` is {}, and must be a label such as utf-8 or gbk", quoted(&label));
                Error::invalid("invalid_option", detail)
            })
        });
        let symbols = [("none", NO_SEPARATOR), (",", b','), (";", b';'), ("|", b'|'), ("\t", b'\t'), (":", b':')];
        Ok(Self {
            encoding: encoding.transpose()?,
            separator: options.choice("separator", &[SEPARATORS.as_slice(), &symbols].concat())?,
            sheet: options.text("sheet")?,
            header_row: options.number("header_row", 0..=u32::MAX as usize)?,
            decimal: options.choice("decimal", &[DECIMALS, [(".", b'.'), (",", b',')]].concat())?,
        })
    }
}

impl Settings {
    /// Those that also apply to rows for a series that exists.
    pub fn take_for_rows(options: &mut Options) -> Result<Self> {
        use Duplicates::{Error, Last, Mean, Sum};
        Ok(Self {
            time: options.texts("time")?,
            value: options.texts("value")?,
            by: options.texts("by")?,
            layout: options.choice("layout", &[("long", Layout::Long), ("wide", Layout::Wide)])?,
            start: options.text("start")?,
            frequency: options.text("frequency")?.map(|text| Frequency::parse(&text)).transpose()?,
            timezone: options.text("timezone")?.map(|text| Zone::parse(&text)).transpose()?,
            date_format: options.text("date_format")?.map(|text| Format::parse(&text)).transpose()?,
            missing: options.texts("missing")?,
            duplicates: options
                .choice("duplicates", &[("error", Error), ("sum", Sum), ("mean", Mean), ("last", Last)])?,
            ..Self::default()
        })
    }

    pub fn take(options: &mut Options) -> Result<Self> {
        Ok(Self {
            covariates: options.texts("covariates")?.unwrap_or_default(),
            past_covariates: options.texts("past_covariates")?.unwrap_or_default(),
            categorical: options.texts("categorical")?.unwrap_or_default(),
            gaps: options.choice("gaps", &[("missing", Gaps::Missing), ("zero", Gaps::Zero)])?.unwrap_or_default(),
            ..Self::take_for_rows(options)?
        })
    }

    /// `missing=none` says that numbers such as -999 are real.
    pub fn finds_placeholders(&self) -> bool {
        self.missing.as_ref().is_none_or(|marks| !marks.is_empty())
    }
}
