//! One client's connection, and the watch that ends it if the client stalls.
//!
//! hyper's own timer gives a half-sent request as long as an idle connection, and does not cover writing.

use std::io::{self, IoSlice};
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use axum::Router;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use parking_lot::Mutex;
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt, ReadBuf};
use tokio::net::TcpStream;
use tokio::time::{Instant, sleep, timeout};
use tower::ServiceExt;

use crate::service::Service;

/// Longer than load balancers keep theirs, so that they are the ones to close.
const IDLE: Duration = Duration::from_secs(650);
const LINGER: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    AwaitingHead,
    Handling,
    /// The client is not taking the reply.
    Blocked,
    Idle,
}

/// The phase, and when it began.
struct StallWatch(Mutex<(Phase, Instant)>);

impl StallWatch {
    fn enter(&self, phase: Phase) {
        *self.0.lock() = (phase, Instant::now());
    }

    fn move_on(&self, from: Phase, to: Phase) {
        let mut state = self.0.lock();
        if state.0 == from {
            *state = (to, Instant::now());
        }
    }

    async fn stalled(&self, service: &Service) {
        let patience = service.client_timeout;
        loop {
            sleep(patience / 4).await;
            let (phase, since) = *self.0.lock();
            let allowed = match phase {
                Phase::AwaitingHead => patience,
                // Its reply holds memory that others wait for.
                Phase::Blocked if service.lacks_memory() => patience / 2,
                // A pipeline that is busy with what it has read is not an attack.
                Phase::Blocked => 3 * patience,
                Phase::Idle => IDLE,
                Phase::Handling => continue,
            };
            if since.elapsed() >= allowed {
                return;
            }
        }
    }
}

pub(crate) async fn converse(mut stream: TcpStream, router: Router, service: &Service) {
    drop(stream.set_nodelay(true));
    let watch = Arc::new(StallWatch(Mutex::new((Phase::AwaitingHead, Instant::now()))));
    let answer = service_fn(|request| {
        watch.enter(Phase::Handling);
        let (reply, watch) = (router.clone().oneshot(request), watch.clone());
        async move { reply.await.inspect(|_| watch.enter(Phase::Idle)) }
    });
    {
        let watched = TokioIo::new(Watched { stream: &mut stream, watch: &watch });
        let mut connection = pin!(http1::Builder::new().serve_connection(watched, answer));
        let mut stalled = pin!(watch.stalled(service));
        tokio::select! {
            biased;
            _ = &mut connection => {}
            () = &mut stalled => return,
            () = service.stopped() => {
                connection.as_mut().graceful_shutdown();
                tokio::select! {
                    _ = connection => return,
                    () = stalled => return,
                }
            }
        }
    }
    // Closing with a body unread would reset the connection, and the client would lose the reply that says why.
    drop(stream.shutdown().await);
    drop(timeout(LINGER, tokio::io::copy(&mut stream, &mut tokio::io::sink())).await);
}

struct Watched<'a> {
    stream: &'a mut TcpStream,
    watch: &'a StallWatch,
}

impl Watched<'_> {
    fn note_write<T>(&self, poll: Poll<T>) -> Poll<T> {
        match poll {
            Poll::Pending => self.watch.move_on(Phase::Idle, Phase::Blocked),
            Poll::Ready(_) => self.watch.move_on(Phase::Blocked, Phase::Idle),
        }
        poll
    }
}

impl AsyncRead for Watched<'_> {
    fn poll_read(mut self: Pin<&mut Self>, context: &mut Context, buffer: &mut ReadBuf) -> Poll<io::Result<()>> {
        let poll = Pin::new(&mut *self.stream).poll_read(context, buffer);
        if poll.is_ready() {
            self.watch.move_on(Phase::Idle, Phase::AwaitingHead);
        }
        poll
    }
}

impl AsyncWrite for Watched<'_> {
    fn poll_write(self: Pin<&mut Self>, context: &mut Context, bytes: &[u8]) -> Poll<io::Result<usize>> {
        self.poll_write_vectored(context, &[IoSlice::new(bytes)])
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        slices: &[IoSlice],
    ) -> Poll<io::Result<usize>> {
        let poll = Pin::new(&mut *self.stream).poll_write_vectored(context, slices);
        self.note_write(poll)
    }

    fn is_write_vectored(&self) -> bool {
        true
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut *self.stream).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut *self.stream).poll_shutdown(context)
    }
}
