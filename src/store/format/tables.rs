//! Tables, and the networks trained on them.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::envelope::{Payload, Storable, Unreadable};
use super::mirror::{Mirror, frozen};
use super::networks::{ColumnScalingV1, EnsembleV1};
use crate::tabular::features::{Feature, FeatureEncoding};
use crate::tabular::target::TargetEncoding;
use crate::tabular::{ColumnCells, DataTable, TableColumn, TableModel};

/// A table is a `Vec` of these. They borrow, since it may be large.
#[derive(Serialize, Deserialize)]
struct ColumnV1<'a> {
    name: Cow<'a, str>,
    cells: CellsV1<'a>,
}

#[derive(Serialize, Deserialize)]
enum CellsV1<'a> {
    Numbers(Cow<'a, [f64]>),
    Texts(Cow<'a, [String]>),
}

impl Storable for DataTable {
    const VERSION: u8 = 1;

    fn freeze(&self) -> impl Serialize {
        let columns = self.columns.iter().map(|column| ColumnV1 {
            name: Cow::from(&column.name),
            cells: match &column.cells {
                ColumnCells::Numbers(numbers) => CellsV1::Numbers(numbers.into()),
                ColumnCells::Texts(texts) => CellsV1::Texts(texts.into()),
            },
        });
        columns.collect::<Vec<_>>()
    }

    fn thaw(_: u8, payload: Payload<'_>) -> Result<Self, Unreadable> {
        let columns = payload.parse::<Vec<ColumnV1>>()?.into_iter().map(|column| TableColumn {
            name: column.name.into_owned(),
            cells: match column.cells {
                CellsV1::Numbers(numbers) => ColumnCells::Numbers(numbers.into_owned()),
                CellsV1::Texts(texts) => ColumnCells::Texts(texts.into_owned()),
            },
        });
        Ok(Self { columns: columns.collect() })
    }
}

frozen!(struct TableModelV2 = TableModel {
    target_name: String,
    target: TargetV1,
    features: Vec<FeatureV1>,
    ensemble: EnsembleV1,
});

frozen!(enum TargetV1 = TargetEncoding {
    Number(scaling: ColumnScalingV1),
    Classes { names: Vec<String>, numeric: bool },
});

frozen!(struct FeatureV1 = Feature { name: String, encoding: FeatureEncodingV1, has_gaps: bool });

frozen!(enum FeatureEncodingV1 = FeatureEncoding { Number(scaling: ColumnScalingV1), Categories(names: Vec<String>) });

impl Storable for TableModel {
    const VERSION: u8 = 2;

    fn freeze(&self) -> impl Serialize {
        TableModelV2::of(self)
    }

    fn thaw(version: u8, payload: Payload<'_>) -> Result<Self, Unreadable> {
        let stored: TableModelV2 = match version {
            // It went on with the training's report, which the model's row holds as JSON.
            1 => payload.take()?.0,
            _ => payload.parse()?,
        };
        Ok(stored.live())
    }
}
