//! A GET of a model's rows, which is answered without work if the client or the cache holds the reply.

use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};

use super::etag::ETag;
use super::parts::{Name, Params};
use crate::error::{Error, Result};
use crate::render::Reply;
use crate::service::{Question, Service};

pub(crate) struct Conditional {
    question: Question,
    etag: ETag,
    not_modified: Option<Response>,
}

impl FromRequestParts<Arc<Service>> for Conditional {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, service: &Arc<Service>) -> Result<Self> {
        let Name(model) = Name::from_request_parts(parts, service).await?;
        let Params(options) = Params::from_request_parts(parts, service).await?;
        let question = service.question(model, options).await?;
        let etag = ETag(question.identity(parts.uri.path()));
        Ok(Self { question, etag, not_modified: etag.not_modified(&parts.headers) })
    }
}

impl Conditional {
    pub(crate) async fn reply<F>(self, service: &Service, answer: impl FnOnce(Question) -> F) -> Result<Response>
    where
        F: Future<Output = Result<Reply>>,
    {
        let Self { question, etag, not_modified } = self;
        match not_modified {
            Some(not_modified) => Ok(not_modified),
            None => Ok(etag.attach(service.remembered(etag.0, || answer(question)).await?.into_response())),
        }
    }
}
