//! A sheet as a chart, with a panel for each key.

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::sheet::{Sheet, length, numbers};
use super::table::{decimals_for, printable, rounded};
use super::view::{MOST_PANELS, View};
use crate::error::{Error, Result};
use crate::forecast::{Path, Rows};

const WIDTH: u32 = 960;
const PANEL_HEIGHT: u32 = 320;
const INK: RGBColor = RGBColor(51, 65, 85);
const GRID: RGBColor = RGBColor(226, 232, 240);
const ACCENT: RGBColor = RGBColor(37, 99, 235);

type Panel<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;

pub(super) fn chart(sheet: &Sheet, view: &View, title: &str) -> Result<Vec<u8>> {
    let keys: Vec<_> = sheet.rows.paths.chunk_by(|a, b| a.key == b.key).collect();
    let mut svg = String::new();
    draw(&mut svg, &sheet.rows, &keys, keys.len().max(view.keys_asked), title).map_err(Error::internal)?;
    Ok(svg.into_bytes())
}

fn draw(svg: &mut String, rows: &Rows, keys: &[&[Path]], keys_asked: usize, title: &str) -> Drawn {
    let panels = keys.len().clamp(1, MOST_PANELS);
    let root = SVGBackend::with_string(svg, (WIDTH, PANEL_HEIGHT * panels as u32)).into_drawing_area();
    root.fill(&WHITE)?;
    let heading = |panel: &Panel, text: &str| panel.draw_text(&printable(text), &font(20), (16, 14));
    if keys.is_empty() {
        heading(&root, &format!("{title}: no rows"))?;
    }
    for (panel, paths) in root.split_evenly((panels, 1)).iter().zip(keys) {
        heading(panel, &if rows.is_keyed() { format!("{title}: {}", paths[0].key) } else { title.to_owned() })?;
        draw_key(panel, rows, paths)?;
    }
    let levels: Vec<_> = rows.levels.iter().map(|level| format!("{level}%")).collect();
    let mut note = if levels.is_empty() { String::new() } else { format!("bands: {}", levels.join(", ")) };
    if keys_asked > panels {
        note = format!("the first {panels} of {keys_asked} keys; choose with key=   {note}");
    }
    root.draw_text(&note, &font(15).pos(Pos::new(HPos::Right, VPos::Top)), (WIDTH as i32 - 24, 17))?;
    root.present()
}

fn font(size: u32) -> TextStyle<'static> {
    ("sans-serif", size).into_font().color(&INK)
}

fn draw_key(panel: &Panel, rows: &Rows, paths: &[Path]) -> Drawn {
    let first = paths[0].first_index;
    let last = paths.iter().map(|path| path.first_index + length(path) - 1).fold(first + 1, usize::max);
    let axis = Axis::over(paths);
    let stamp = |&index: &usize| {
        let step = paths[0].first_step + index as i64 - first as i64;
        rows.calendar.stamp(step).map_or(index.to_string(), |stamp| short_stamp(&stamp, rows))
    };
    let mut chart = ChartBuilder::on(panel)
        .margin_top(48)
        .margin_right(64)
        .x_label_area_size(36)
        .y_label_area_size(32 + 7 * axis.label(axis.most).len().max(axis.label(axis.least).len()) as u32)
        .build_cartesian_2d(first..last, axis.least..axis.most)?;
    chart
        .configure_mesh()
        .disable_x_mesh()
        // With none at all, plotters' search for their spacing never ends.
        .max_light_lines(1)
        .light_line_style(TRANSPARENT)
        .bold_line_style(GRID)
        .axis_style(GRID)
        .label_style(font(15))
        .x_labels(7)
        .y_labels(7)
        .x_label_formatter(&stamp)
        .y_label_formatter(&|y| axis.label(*y))
        .draw()?;

    let steps_per_pixel = ((last - first) / WIDTH as usize).max(1);
    // Paths too many to tell apart would only make the file large.
    for path in paths.iter().step_by(paths.len().div_ceil(2 * WIDTH as usize)) {
        let line = |numbers: &[f64]| pieces(path.first_index, numbers, steps_per_pixel, axis.unit);
        for level in 0..if path.bands.is_empty() { 0 } else { rows.levels.len() } {
            let (lo, hi): (Vec<_>, Vec<_>) =
                path.bands.iter().skip(level).step_by(rows.levels.len()).map(|band| (band.lo, band.hi)).unzip();
            let outline: Vec<_> = line(&hi).concat().into_iter().chain(line(&lo).concat().into_iter().rev()).collect();
            let shade = ACCENT.mix(0.16);
            if lo.len() == 1 {
                chart.draw_series([PathElement::new(outline, shade.stroke_width(6))])?;
            } else {
                chart.draw_series([Polygon::new(outline, shade)])?;
            }
        }
        for (numbers, color) in [(&path.actuals, INK), (&path.values, ACCENT)] {
            for piece in line(numbers) {
                if let [point] = piece[..] {
                    chart.draw_series([Circle::new(point, 2, color.filled())])?;
                } else {
                    chart.draw_series([PathElement::new(piece, color.stroke_width(2))])?;
                }
            }
        }
    }
    Ok(())
}

/// The unbroken pieces of a line, with only the least and the most of the numbers that share a pixel.
fn pieces(first_index: usize, numbers: &[f64], steps_per_pixel: usize, unit: f64) -> Vec<Vec<(usize, f64)>> {
    let mut pieces = vec![Vec::new()];
    for (index, pixel) in (first_index..).step_by(steps_per_pixel).zip(numbers.chunks(steps_per_pixel)) {
        let [least, most] = [f64::min, f64::max].map(|pick| pixel.iter().copied().fold(f64::NAN, pick));
        match pieces.last_mut() {
            Some(piece) if least == most => piece.push((index, least / unit)),
            Some(piece) if least < most => piece.extend([(index, least / unit), (index, most / unit)]),
            _ => pieces.push(Vec::new()),
        }
    }
    pieces.retain(|piece| !piece.is_empty());
    pieces
}

/// A stamp down to the minute, unless the steps are finer than that.
fn short_stamp(stamp: &str, rows: &Rows) -> String {
    let is_fine = rows.calendar.step_seconds().is_some_and(|seconds| seconds < 60.0);
    stamp.chars().take(if is_fine { 19 } else { 16 }).map(|c| if c == 'T' { ' ' } else { c }).collect()
}

/// The vertical range, in a power of ten that brings it near 1: plotters' ticks fail on very large or small ranges.
struct Axis {
    unit: f64,
    least: f64,
    most: f64,
}

impl Axis {
    fn over(paths: &[Path]) -> Self {
        let numbers = paths.iter().flat_map(numbers);
        let (least, most) = numbers.fold((f64::NAN, f64::NAN), |(least, most), y| (y.min(least), y.max(most)));
        let size = least.abs().max(most.abs());
        if !size.is_normal() {
            return Self { unit: 1.0, least: 0.0, most: 1.0 };
        }
        let unit = 10f64.powf(size.log10().floor());
        let (least, most) = (least / unit, most / unit);
        let margin = if most - least > 1e-12 { (most - least) * 0.05 } else { 0.5 };
        Self { unit, least: least - margin, most: most + margin }
    }

    fn label(&self, y: f64) -> String {
        let span = self.most - self.least;
        let y = if y.abs() < span * 1e-6 { 0.0 } else { y };
        rounded(y * self.unit, decimals_for(span / 7.0 * self.unit))
    }
}
