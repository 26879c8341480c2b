//! Handlers together with their descriptions, from which both the router and openapi.yaml come.

use std::sync::Arc;

use axum::routing::MethodRouter;
use utoipa_axum::router::{OpenApiRouter, UtoipaMethodRouter};

use super::inputs::{Inputs, Payload};
use crate::options::OptionGroup;
use crate::service::Service;

#[derive(Default)]
pub(crate) struct Routes {
    pub router: OpenApiRouter<Arc<Service>>,
    /// By the id of their operation, which is its handler's name.
    pub(super) inputs: Vec<(String, Inputs)>,
}

impl Routes {
    pub(crate) fn new() -> Self {
        Self::default()
    }

    /// For schemas that utoipa does not find behind the handlers.
    pub(crate) fn with_openapi(schemas: utoipa::openapi::OpenApi) -> Self {
        Self { router: OpenApiRouter::with_openapi(schemas), inputs: Vec::new() }
    }

    /// Adds one handler, which takes the options of `G` and this in its body.
    pub(crate) fn taking<G: OptionGroup>(
        mut self,
        payload: Payload,
        handler: UtoipaMethodRouter<Arc<Service>>,
    ) -> Self {
        let operations = handler.1.paths.values().flat_map(|item| [&item.get, &item.post, &item.put, &item.delete]);
        let ids = operations.filter_map(|operation| operation.as_ref()?.operation_id.clone());
        self.inputs.extend(ids.map(|id| (id, Inputs { options: G::specs, payload })));
        self.routes(handler)
    }

    /// Adds handlers that take no options of ours.
    pub(crate) fn routes(self, handlers: UtoipaMethodRouter<Arc<Service>>) -> Self {
        Self { router: self.router.routes(handlers), ..self }
    }

    /// Adds a handler that the spec leaves out.
    pub(crate) fn route(self, path: &str, handler: MethodRouter<Arc<Service>>) -> Self {
        Self { router: self.router.route(path, handler), ..self }
    }

    pub(crate) fn merge(mut self, other: Self) -> Self {
        self.inputs.extend(other.inputs);
        Self { router: self.router.merge(other.router), ..self }
    }
}
