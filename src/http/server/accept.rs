//! Accepting connections until the service stops.

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use tokio::net::TcpListener;
use tokio::task::JoinSet;

use super::connection::converse;
use crate::service::Service;

/// Returns once the service has stopped and every request in flight has been answered.
pub(crate) async fn serve(listener: TcpListener, router: Router, service: Arc<Service>) {
    let mut connections = JoinSet::new();
    loop {
        tokio::select! {
            accepted = listener.accept() => match accepted {
                Ok((stream, _)) => {
                    let (router, service) = (router.clone(), service.clone());
                    connections.spawn(async move { converse(stream, router, &service).await });
                }
                Err(cause) => {
                    // Most likely out of file descriptors, which closing connections will give back.
                    tracing::warn!(%cause, "cannot accept a connection");
                    tokio::time::sleep(Duration::from_millis(100)).await;
                }
            },
            Some(_) = connections.join_next() => {}
            () = service.stopped() => break,
        }
    }
    drop(listener);
    while connections.join_next().await.is_some() {}
}
