//! `lagcast serve`

use std::io::{self, IsTerminal};
use std::net::{SocketAddr, ToSocketAddrs};
use std::time::Duration;

use tokio::net::TcpListener;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;

use crate::error::{Error, Kind, Result};
use crate::http::{self, Access};
use crate::service::{Service, ServiceSettings};

/// So that the process ends within 25 seconds, under the 30 that Kubernetes allows by default.
const DRAIN: Duration = Duration::from_secs(24);

#[derive(clap::Args)]
pub(crate) struct ServeArgs {
    #[command(flatten)]
    listen: Listen,
    /// What to log: error, warn, info (changes and failures) or debug (every request)
    #[arg(long, env = "LAGCAST_LOG", default_value = "info")]
    log: tracing::Level,
    #[arg(long, env = "LAGCAST_LOG_FORMAT", default_value = "text")]
    log_format: LogFormat,
    #[command(flatten)]
    settings: ServiceSettings,
    #[command(flatten)]
    access: Access,
}

#[derive(clap::Args)]
pub(crate) struct Listen {
    /// The server's address. Any other than a loopback address needs a key
    #[arg(long = "listen", env = "LAGCAST_LISTEN", default_value = "127.0.0.1:8080", value_parser = resolve)]
    pub address: SocketAddr,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum LogFormat {
    Text,
    Json,
}

pub(crate) fn run(args: ServeArgs) -> Result<()> {
    args.access.validate(args.listen.address.ip())?;
    start_log(args.log, args.log_format);
    #[cfg(target_os = "linux")]
    tune_process();
    let runtime = tokio::runtime::Runtime::new().map_err(Error::internal)?;
    let result = runtime.block_on(serve(args));
    runtime.shutdown_background();
    result
}

/// Neither is essential, so a refusal is ignored.
#[cfg(target_os = "linux")]
fn tune_process() {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
    // With huge pages, each thread's first allocation would hold two megabytes, even in an idle server.
    let _ = rustix::thread::disable_transparent_huge_pages(true);
    // A shell's usual 1,024 descriptors are soon taken by dashboards' idle connections.
    let maximum = getrlimit(Resource::Nofile).maximum;
    let _ = setrlimit(Resource::Nofile, Rlimit { current: maximum, maximum });
}

async fn serve(ServeArgs { listen: Listen { address }, settings, access, .. }: ServeArgs) -> Result<()> {
    let cannot_listen = |cause: io::Error| {
        let detail = format!("cannot listen on {address}: {cause}; choose another address with --listen");
        Error::new(Kind::Unavailable, "cannot_listen", detail)
    };
    let listener = TcpListener::bind(address).await.map_err(cannot_listen)?;
    let service = Service::open(&settings).await?;
    let router = http::router(service.clone(), access);
    let stop_requested = stop_requested().map_err(Error::internal)?;
    tracing::info!("listening on http://{}", listener.local_addr().map_err(cannot_listen)?);

    let server = tokio::spawn(http::serve(listener, router, service.clone()));
    let worker = tokio::spawn(service.clone().work());
    stop_requested.await;
    tracing::info!("stopping");
    service.stop();
    let drained = async {
        drop(tokio::join!(server, worker));
        service.close().await;
    };
    tokio::select! {
        () = drained => {}
        () = tokio::time::sleep(DRAIN) => tracing::warn!("gave up on requests that had not ended"),
        _ = tokio::signal::ctrl_c() => {}
    }
    Ok(())
}

/// Listens from the call, and not from the first poll, so that no signal after start-up is missed.
#[cfg(unix)]
fn stop_requested() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    // Past a file-size limit, a write should fail as on a full disk, and not end the process.
    drop(signal(SignalKind::from_raw(rustix::process::Signal::XFSZ.as_raw()))?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn stop_requested() -> io::Result<impl Future<Output = ()>> {
    Ok(async { drop(tokio::signal::ctrl_c().await) })
}

fn start_log(level: tracing::Level, format: LogFormat) {
    // Libraries stay at warnings, since their detail can hold statements and connection strings.
    let filter = Targets::new().with_target("lagcast", level).with_default(level.min(tracing::Level::WARN));
    let subscriber = tracing_subscriber::registry().with(filter);
    // A log on a full disk cannot take a complaint about itself either.
    let lines = tracing_subscriber::fmt::layer().log_internal_errors(false).with_target(false).with_writer(io::stderr);
    match format {
        LogFormat::Text => subscriber.with(lines.with_ansi(io::stderr().is_terminal())).init(),
        LogFormat::Json => subscriber.with(lines.json().flatten_event(true).with_span_list(false)).init(),
    }
    std::panic::set_hook(Box::new(|panic| tracing::error!(%panic, "panicked")));
}

fn resolve(text: &str) -> Result<SocketAddr, String> {
    let found = text.to_socket_addrs().ok().and_then(|addresses| addresses.min_by_key(SocketAddr::is_ipv6));
    found.ok_or_else(|| "give a host and a port, such as 127.0.0.1:8080".to_owned())
}
