//! A model is a frozen part, which is enough to serve it, and then whatever the automatic method learned.
//!
//! Only a release with the same method version reads that second part, so its types are free to change.

use serde::{Deserialize, Serialize};

use super::backtest::{KeyBacktestV1, WindowsV2};
use super::explicit::LaggedV1;
use super::first::{ForecasterV1, KeyV1, ModelV1};
use super::settings::{DescriptionV1, SettingsV2};
use crate::forecast::fit::forecaster::Forecaster;
use crate::forecast::fit::predict::{Fit, KeyFit};
use crate::forecast::{METHOD_VERSION, Model};
use crate::store::format::envelope::{Payload, Storable, Unreadable};
use crate::store::format::mirror::{Mirror, OneByOne};

/// The lists are generic so that they can be written without being collected.
#[derive(Serialize, Deserialize)]
struct ModelV2<Keys = Vec<KeyV2>, Backtest = Vec<KeyBacktestV1>> {
    /// The method version of an automatic model.
    method: Option<u32>,
    description: DescriptionV1,
    more_settings: SettingsV2,
    keys: Keys,
    windows: WindowsV2,
    backtest: Backtest,
}

#[derive(Serialize, Deserialize)]
struct KeyV2 {
    key: String,
    has_negative: bool,
    network: Option<Box<LaggedV1>>,
    failure: Option<String>,
}

impl Storable for Model {
    const VERSION: u8 = 2;

    fn freeze(&self) -> impl Serialize {
        let (settings, more_settings) = Mirror::of(&self.settings);
        let frozen = ModelV2 {
            more_settings,
            method: self.method,
            description: DescriptionV1 {
                settings,
                calendar: (&self.calendar).into(),
                by: self.by.clone(),
                covariates: self.covariates.iter().map(Into::into).collect(),
                end: self.end,
            },
            keys: OneByOne(&self.fit.keys, KeyV2::of),
            windows: Mirror::of(&self.windows),
            backtest: OneByOne(&self.backtest, KeyBacktestV1::of),
        };
        (frozen, self.method.map(|_| self.fit.learned()))
    }

    fn thaw(version: u8, payload: Payload<'_>) -> Result<Self, Unreadable> {
        let (frozen, learned): (ModelV2, _) = match version {
            1 => (payload.parse::<ModelV1>()?.into(), None),
            _ => {
                let (frozen, rest) = payload.take::<ModelV2>()?;
                let learned = if frozen.method == Some(METHOD_VERSION) { rest.parse()? } else { None };
                (frozen, learned)
            }
        };
        let DescriptionV1 { settings, calendar, by, covariates, end } = frozen.description;
        Ok(Self {
            method: frozen.method,
            settings: (settings, frozen.more_settings).live(),
            calendar: calendar.into(),
            by,
            covariates: covariates.into_iter().map(Into::into).collect(),
            end,
            fit: Fit::restore(frozen.keys.live(), learned),
            windows: frozen.windows.live(),
            backtest: frozen.backtest.live(),
        })
    }
}

impl Mirror<KeyFit> for KeyV2 {
    fn of(live: &KeyFit) -> Self {
        let network = if let Forecaster::Lagged(network) = &live.forecaster { Some(&**network) } else { None };
        Self {
            key: live.key.to_string(),
            has_negative: live.has_negative,
            network: network.map(|network| Box::new(LaggedV1::of(network))),
            failure: live.failure.clone(),
        }
    }

    fn live(self) -> KeyFit {
        let Self { key, has_negative, network, failure } = self;
        let forecaster = network.map_or(Forecaster::Untrained, |network| Forecaster::Lagged(Box::new(network.live())));
        KeyFit { key: key.into(), has_negative, forecaster, failure }
    }
}

impl From<ModelV1> for ModelV2 {
    fn from(ModelV1 { description, keys, windows, backtest, .. }: ModelV1) -> Self {
        let keys = keys.into_iter().map(|KeyV1 { key, has_negative, forecaster, failure }| {
            let network = if let ForecasterV1::Lagged(network) = forecaster { Some(network) } else { None };
            KeyV2 { key, has_negative, network, failure }
        });
        let method = (!description.settings.is_network).then_some(1);
        Self {
            method,
            description,
            more_settings: SettingsV2::default(),
            keys: keys.collect(),
            windows: windows.into(),
            backtest,
        }
    }
}
