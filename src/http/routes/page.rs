//! The web page, whose files are embedded in the binary.

use axum::http::{HeaderMap, HeaderValue, header};
use axum::response::IntoResponse;
use axum::routing::get;
use xxhash_rust::xxh3::xxh3_128;

use crate::http::extract::ETag;
use crate::http::openapi::Routes;

/// Nothing inline, nothing from another host, no framing, and no way to turn a string into markup.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
                      base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'";

macro_rules! assets {
    ($($content_type:literal: $($name:literal),+;)+) => {
        [$($((concat!("/assets/", $name), $content_type, include_str!(concat!("../../../assets/page/", $name)))),+),+]
    };
}

pub(crate) fn routes() -> Routes {
    let index = ("/", "text/html; charset=utf-8", include_str!("../../../assets/page/index.html"));
    let assets = assets! {
        "image/svg+xml": "icon.svg";
        "text/css; charset=utf-8": "styles/base.css", "styles/chart.css", "styles/layout.css";
        "text/javascript; charset=utf-8": "chart/chart.js", "chart/plot.js", "chart/ticks.js", "core/api.js",
            "core/controls.js", "core/dialog.js", "core/dom.js", "core/messages.js", "core/replies.js", "core/state.js",
            "core/stored.js", "core/words.js", "files/examples.js", "files/holidays.js", "files/open.js",
            "files/questions.js", "files/reading.js", "files/review.js", "files/roles.js", "files/store.js",
            "files/update.js", "main.js", "model/accuracy.js", "model/forecast.js", "model/horizon.js",
            "model/incidents.js", "model/keys.js", "model/plans.js", "model/settings.js", "model/share.js",
            "model/subject.js", "model/totals.js", "model/why.js", "screens/header.js", "screens/library.js",
            "screens/model.js", "screens/network.js", "screens/series.js", "screens/start.js", "screens/training.js";
    };
    assets.into_iter().chain([index]).fold(Routes::new(), |routes, (path, content_type, text)| {
        let etag = ETag(xxh3_128(text.as_bytes()));
        let headers = [(header::CONTENT_TYPE, content_type), (header::CONTENT_SECURITY_POLICY, POLICY)]
            .map(|(name, value)| (name, HeaderValue::from_static(value)));
        let serve = async move |request: HeaderMap| {
            etag.not_modified(&request).unwrap_or_else(|| etag.attach((headers, text).into_response()))
        };
        routes.route(path, get(serve))
    })
}
