//! One network for all the cells of a map. It also reads each cell's 3 × 3 neighbourhood, and since
//! every cell has the same weights, that is a convolution.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::forecast::lagged::recursion::{LagNetwork, LagWindow, Rollout};
use crate::forecast::lagged::small_net::{NetSettings, usual_lags};
use crate::forecast::prepare::prepared::Prepared;
use crate::forecast::prepare::stats;
use crate::progress::Task;
use crate::series::Series;

const AROUND: [(i64, i64); 8] = [(-1, -1), (-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0), (1, 1)];
const NEIGHBOUR_LAGS: usize = 2;
/// The span of the mean that a key tends back to.
const USUAL_SPAN: usize = 32;
const MOST_WINDOWS: usize = 12_000;

/// Which of the `by` columns are a cell's row and column.
#[derive(Debug, Clone, Copy)]
pub(crate) struct MapAxes {
    pub row: usize,
    pub column: usize,
}

impl MapAxes {
    pub(crate) fn new(names: &[String], series: &Series) -> Result<Self> {
        let found: Option<Vec<usize>> = names.iter().map(|name| series.by.iter().position(|by| by == name)).collect();
        let grid = match found.as_deref() {
            Some(&[row, column]) if row != column => Self { row, column },
            _ => {
                let detail = format!(
                    "`grid` must name two of the series' `by` columns ({}): a cell's row and its column",
                    series.by.join(", ")
                );
                return Err(Error::invalid("invalid_option", detail));
            }
        };
        match series.tracks.iter().find(|track| grid.cell(&track.labels).is_none()) {
            Some(track) => Err(Error::invalid(
                "invalid_option",
                format!("`grid` needs whole numbers for rows and columns, and the key `{}` has none", track.key),
            )),
            None => Ok(grid),
        }
    }

    /// The map that a key is on (its other labels), and its place there.
    fn cell<'a>(&self, labels: &'a [String]) -> Option<(Vec<&'a str>, i64, i64)> {
        let others = labels.iter().enumerate().filter(|(at, _)| ![self.row, self.column].contains(at));
        let number = |at: usize| labels.get(at)?.trim().trim_end_matches(".0").parse::<i32>().ok().map(i64::from);
        Some((others.map(|(_, label)| label.as_str()).collect(), number(self.row)?, number(self.column)?))
    }

    /// For each member, the positions of those around it.
    fn neighbours(&self, members: &[SharedMember]) -> Vec<[Option<usize>; 8]> {
        let cells: Vec<_> = members.iter().map(|member| self.cell(member.labels)).collect();
        let at: HashMap<_, _> =
            cells.iter().enumerate().filter_map(|(index, cell)| Some((cell.as_ref()?, index))).collect();
        let around = |cell: &Option<(Vec<&str>, i64, i64)>| {
            AROUND.map(|(down, right)| {
                cell.as_ref().and_then(|(map, row, column)| at.get(&(map.clone(), row + down, column + right)).copied())
            })
        };
        cells.iter().map(around).collect()
    }
}

/// A key as the shared network sees it.
pub(crate) struct SharedMember<'a> {
    pub series: &'a Prepared,
    pub labels: &'a [String],
    /// The local step after its last value.
    pub next_slot: i64,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct SharedNet {
    pub network: LagNetwork,
    /// Its share of the forecast; each key's own blend has the rest.
    pub weight: f32,
    pub band_factor: f32,
    /// It has seen steps before this one, so it must not forecast them for a key that ends earlier.
    pub trained_until: i64,
}

/// Reads the cells around each member.
struct Surroundings<'a> {
    members: &'a [SharedMember<'a>],
    neighbours: Vec<[Option<usize>; 8]>,
}

impl<'a> Surroundings<'a> {
    fn new(members: &'a [SharedMember<'a>], grid: MapAxes) -> Self {
        Self { members, neighbours: grid.neighbours(members) }
    }

    /// Each neighbour's latest values less its usual one, in the member's own unit; zero where there is none.
    fn read<'v>(&self, index: usize, position: usize, values: impl Fn(usize) -> &'v [f32], inputs: &mut [f32]) {
        inputs.fill(0.0);
        let around = &self.neighbours[index];
        let first_slot = |member: &SharedMember| member.next_slot - member.series.adjusted.len() as i64;
        let centre = &self.members[index];
        for (inputs, other) in
            inputs.chunks_mut(NEIGHBOUR_LAGS).zip(around).filter_map(|(inputs, other)| Some((inputs, (*other)?)))
        {
            let neighbour = &self.members[other];
            let end = first_slot(centre) + position as i64 - first_slot(neighbour);
            // A neighbour whose data run further would show what has not happened yet.
            let Some(seen) = usize::try_from(end).ok().and_then(|end| values(other).get(..end)) else { continue };
            if neighbour.next_slot > centre.next_slot && position > centre.series.adjusted.len() {
                continue;
            }
            let (usual, ratio) = (
                stats::mean(stats::last(seen, USUAL_SPAN)),
                (neighbour.series.scaling.unit / centre.series.scaling.unit).min(1e3) as f32,
            );
            inputs.iter_mut().zip(seen.iter().rev()).for_each(|(input, value)| *input = (value - usual) * ratio);
        }
    }
}

impl SharedNet {
    pub(crate) fn window(members: &[SharedMember], periods: &[usize]) -> LagWindow {
        let mut lengths: Vec<f32> = members.iter().map(|member| member.series.adjusted.len() as f32).collect();
        let length = stats::quantile_in_place(&mut lengths, 0.5) as usize;
        let mut lags = usual_lags(length, [0, 1].map(|rank| periods.get(rank).copied()));
        // Many keys together can learn more lags than one could.
        lags.extend(1..=(length / 5).clamp(1, 6));
        lags.sort_unstable();
        lags.dedup();
        let level_span = periods.first().map_or(4, |&period| period.clamp(4, 24)).min(length / 5).max(1);
        let extras = AROUND.len() * NEIGHBOUR_LAGS;
        LagWindow { lags, means: vec![USUAL_SPAN], level_span, anchor: [0.0, 0.0], extras }
    }

    /// None if the members give too few windows.
    pub(crate) fn train(
        members: &[SharedMember],
        window: &LagWindow,
        grid: MapAxes,
        seed: u64,
        warm: Option<&LagNetwork>,
        task: Task,
    ) -> Result<Option<LagNetwork>> {
        let each = MOST_WINDOWS.div_ceil(members.len().max(1));
        let stretches: Vec<_> =
            members.iter().map(|member| window.stretch(&member.series.adjusted, &member.series.known, each)).collect();
        if stretches.iter().map(|stretch| stretch.targets.len()).sum::<usize>() < 8 * window.width() {
            return Ok(None);
        }
        let surroundings = Surroundings::new(members, grid);
        let examples = window.examples(&stretches, |index, position, inputs| {
            surroundings.read(index, position, |other| &members[other].series.adjusted, inputs)
        });
        let net_settings = NetSettings { hidden: 6, repeats: 1, seed, epochs: 12, check_gradient: false };
        Ok(Some(net_settings.train(window.clone(), examples, warm, task)?.0))
    }

    /// Each member's next `steps` adjusted values. None once `task` is canceled.
    pub(crate) fn forecast(
        network: &LagNetwork,
        members: &[SharedMember],
        grid: MapAxes,
        steps: usize,
        task: Option<Task>,
    ) -> Option<Vec<Vec<f32>>> {
        let surroundings = Surroundings::new(members, grid);
        let mut rollouts: Vec<Rollout> = members.iter().map(|member| Rollout::new(&member.series.adjusted)).collect();
        network.recurse(task, &mut rollouts, steps, |rollouts, index, inputs| {
            surroundings.read(index, rollouts[index].values.len(), |other| &rollouts[other].values, inputs)
        })?;
        Some(rollouts.iter().map(|rollout| rollout.forecasts().to_vec()).collect())
    }
}
