//! OpenDocument spreadsheets. They are streamed here, since the workbook library first writes out every repeated cell,
//! of which a few bytes can describe a hundred million.

use calamine::DataRef;
use foldhash::HashSet;
use jiff::SignedDuration;
use quick_xml::Reader;
use quick_xml::escape::resolve_predefined_entity;
use quick_xml::events::{BytesStart, Event};

use super::sheet::{SheetWriter, Spreadsheet, unreadable, write_clock};
use crate::error::Result;
use crate::ingest::allowance::Allowance;
use crate::ingest::table::{TextTable, trim};
use crate::series::Container;

/// A sheet has no more than these.
const LAST_ROW: u32 = 1 << 24;
const LAST_COLUMN: u32 = 1 << 14;

pub(super) struct OdsFile<'a> {
    /// Each with its name, whether it is visible, and its rows' XML.
    sheets: Vec<(String, bool, &'a [u8])>,
    allowance: Allowance<'a>,
}

struct OdsCell {
    columns: std::ops::Range<u32>,
    value: DataRef<'static>,
    width: usize,
}

impl<'a> OdsFile<'a> {
    pub(super) fn open(content: &'a [u8], allowance: Allowance<'a>) -> Result<Self> {
        let (mut xml, mut sheets) = (reader(content), Vec::new());
        let (mut style, mut hidden) = (None, HashSet::default());
        while let Some(tag) = next_tag(&mut xml, "")? {
            match tag.name().as_ref() {
                "style:style" => style = attribute(&tag, "style:name")?,
                "style:table-properties" if attribute(&tag, "table:display")?.as_deref() == Some("false") => {
                    hidden.extend(style.take());
                }
                "table:table" => {
                    allowance.check_wanted()?;
                    let is_hidden = attribute(&tag, "table:style-name")?.is_some_and(|style| hidden.contains(&style));
                    let rows = xml.read_to_end(tag.name()).map_err(unreadable)?;
                    let rows = content.get(rows.start as usize..rows.end as usize).unwrap_or_default();
                    sheets.push((attribute(&tag, "table:name")?.unwrap_or_default(), !is_hidden, rows));
                }
                _ => {}
            }
        }
        Ok(Self { sheets, allowance })
    }
}

impl Spreadsheet for OdsFile<'_> {
    fn sheets(&self) -> Vec<(String, bool)> {
        self.sheets.iter().map(|(name, is_visible, _)| (name.clone(), *is_visible)).collect()
    }

    fn read(&mut self, name: &str, rows: usize) -> Result<TextTable> {
        let content = self.sheets.iter().find(|sheet| sheet.0 == name).map_or(&[][..], |sheet| sheet.2);
        let mut writer = SheetWriter::new(Container::Ods, name, content.len(), self.allowance);
        let (mut xml, mut line, mut uncalculated) = (reader(content), 0, Vec::new());
        while let Some(tag) = next_tag(&mut xml, "")?.filter(|_| writer.rows() < rows) {
            if tag.name().as_ref() != "table:table-row" {
                continue;
            }
            let lines = line..LAST_ROW.min(line + repeats(&tag, "table:number-rows-repeated")?);
            let (mut cells, mut at) = (Vec::new(), 0);
            while let Some(tag) = next_tag(&mut xml, "table:table-row")? {
                let columns = at..LAST_COLUMN.min(at + repeats(&tag, "table:number-columns-repeated")?);
                at = columns.end;
                match (cell(&mut xml, &tag)?, attribute(&tag, "table:formula")?) {
                    _ if columns.is_empty() => {}
                    ((DataRef::String(text), _), _) if trim(&text).is_empty() => {}
                    ((DataRef::Empty, _), formula) => {
                        uncalculated.extend(formula.map(|it| ((line, columns.start), it)))
                    }
                    ((value, width), _) => cells.push(OdsCell { columns, value, width }),
                }
            }
            line = lines.end;
            for row in lines.take_while(|_| !cells.is_empty()) {
                for cell in &cells {
                    cell.columns.clone().try_for_each(|at| writer.set((row, at), &cell.value, cell.width))?;
                }
            }
        }
        writer.end_row()?;
        uncalculated.iter().try_for_each(|(place, formula)| writer.note_uncalculated(*place, formula))?;
        Ok(writer.finish())
    }
}

fn reader(content: &[u8]) -> Reader<&[u8]> {
    let mut xml = Reader::from_reader(content);
    xml.config_mut().expand_empty_elements = true;
    xml
}

/// The next start of an element, or None at the end of `within` or of the text.
fn next_tag<'a>(xml: &mut Reader<&'a [u8]>, within: &str) -> Result<Option<BytesStart<'a>>> {
    loop {
        match xml.read_event().map_err(unreadable)? {
            Event::Start(tag) => return Ok(Some(tag)),
            Event::End(tag) if tag.name().as_ref() == within => return Ok(None),
            Event::Eof => return Ok(None),
            _ => {}
        }
    }
}

fn attribute(tag: &BytesStart, name: &str) -> Result<Option<String>> {
    let Some(found) = tag.try_get_attribute(name).map_err(unreadable)? else { return Ok(None) };
    Ok(Some(found.normalized_value(quick_xml::XmlVersion::Implicit1_0).map_err(unreadable)?.into_owned()))
}

fn repeats(tag: &BytesStart, name: &str) -> Result<u32> {
    attribute(tag, name)?.map_or(Ok(1), |count| count.parse().map(|count: u32| count.min(LAST_ROW)).map_err(unreadable))
}

/// A cell's value, and the digits that it is shown with if it is a code such as 00042.
fn cell(xml: &mut Reader<&[u8]>, tag: &BytesStart) -> Result<(DataRef<'static>, usize)> {
    let shown = shown_text(xml, tag)?;
    let given = |name: &str| attribute(tag, name).map(Option::unwrap_or_default);
    let width =
        if shown.starts_with('0') && shown.bytes().all(|byte| byte.is_ascii_digit()) { shown.len().min(32) } else { 0 };
    let value = match given("office:value-type")?.as_str() {
        _ if given("calcext:value-type")? == "error" => DataRef::SharedString("#N/A"),
        "float" | "percentage" | "currency" => given("office:value")?.parse().map_or(DataRef::Empty, DataRef::Float),
        "boolean" => DataRef::String(given("office:boolean-value")?.to_lowercase()),
        "date" => DataRef::String(given("office:date-value")?.trim_end_matches("T00:00:00").to_owned()),
        "time" if let Ok(time) = given("office:time-value")?.parse::<SignedDuration>() => {
            let mut text = String::new();
            // Writing to a String cannot fail.
            let _ = write_clock(time.as_secs_f64(), &mut text);
            DataRef::String(text)
        }
        _ if !shown.is_empty() => DataRef::String(shown),
        _ => attribute(tag, "office:string-value")?.map_or(DataRef::Empty, DataRef::String),
    };
    Ok((value, width))
}

/// Reads to the end of a cell, past its comments and drawings.
fn shown_text(xml: &mut Reader<&[u8]>, cell: &BytesStart) -> Result<String> {
    let mut text = String::new();
    loop {
        match xml.read_event().map_err(unreadable)? {
            Event::Start(tag) if !tag.name().as_ref().starts_with("text:") => {
                _ = xml.read_to_end(tag.name()).map_err(unreadable)?
            }
            Event::Start(tag)
                if matches!(tag.name().as_ref(), "text:p" | "text:s" | "text:tab" | "text:line-break") =>
            {
                text.push(' ');
            }
            Event::Text(part) => text.push_str(&part.xml10_content()),
            Event::GeneralRef(entity) => {
                text.extend(entity.resolve_char_ref().map_err(unreadable)?);
                text.extend(resolve_predefined_entity(&entity.xml10_content()));
            }
            Event::End(tag) if tag.name() == cell.name() => return Ok(text.trim().to_owned()),
            Event::Eof => return Err(unreadable("it ends inside a cell")),
            _ => {}
        }
    }
}
