//! A GET of a model's rows, which is answered without work if the client or the cache holds the reply.

use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};

use super::cache;
use super::etag::ETag;
use super::extract::{Name, Params};
use super::reply::Source;
use super::respond::Answer;
use crate::error::{Error, Result};
use crate::options::Options;
use crate::service::{Served, Service};

/// What is asked of a stored model.
pub struct Question {
    pub service: Arc<Service>,
    pub source: Source,
    pub served: Served,
    pub options: Options,
}

impl Question {
    pub async fn new(service: Arc<Service>, model: String, options: Options) -> Result<Self> {
        let served = service.served(&model).await?;
        Ok(Self { service, source: Source { model, version: served.version }, served, options })
    }
}

pub struct Poll {
    question: Question,
    etag: ETag,
    not_modified: Option<Response>,
}

impl FromRequestParts<Arc<Service>> for Poll {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, service: &Arc<Service>) -> Result<Self> {
        let Name(model) = Name::from_request_parts(parts, service).await?;
        let Params(options) = Params::from_request_parts(parts, service).await?;
        let question = Question::new(service.clone(), model, options).await?;
        let etag = ETag(cache::key(&question.served, (parts.uri.path(), &question.options)));
        Ok(Self { question, etag, not_modified: etag.not_modified(&parts.headers) })
    }
}

impl Poll {
    pub async fn reply<F>(self, answer: impl FnOnce(Question) -> F) -> Result<Response>
    where
        F: Future<Output = Result<Answer>>,
    {
        let Self { question, etag, not_modified } = self;
        if let Some(not_modified) = not_modified {
            return Ok(not_modified);
        }
        if let Some(whole) = cache::REPLIES.get(&etag.0) {
            return Ok(etag.attach(Answer::Whole(whole).into_response()));
        }
        // Boxed, so that a poll which hits the cache does not carry this future's size.
        let answer = Box::pin(answer(question)).await?;
        if let Answer::Whole(whole) = &answer {
            cache::REPLIES.insert(etag.0, whole.clone());
        }
        Ok(etag.attach(answer.into_response()))
    }
}
