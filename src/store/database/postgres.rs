//! Reaching PostgreSQL: its URL, the settings that lagcast relies on, and the poolers that it cannot work through.

use sqlx::postgres::{PgConnectOptions, PgSslMode};
use sqlx::{ConnectOptions, Executor, PgConnection, Row};
use sqlx_core::Url;

use super::errors::{cannot_open, wrong_url};
use super::pool::patiently;
use crate::error::Result;

/// Whatever the database's defaults are: a commit is on disk before it is acknowledged, a statement that waited for a
/// row sees its latest version, and a replica that freezes in a transaction does not keep its locks.
const SETTINGS: &str = "SELECT set_config('synchronous_commit',
                            replace(current_setting('synchronous_commit'), 'off', 'on'), false);
                        SET default_transaction_isolation = 'read committed';
                        SET idle_in_transaction_session_timeout = '15s'";

const ROOT_CERTIFICATE: [&str; 3] = ["sslrootcert", "ssl-root-cert", "ssl-ca"];
/// The others that sqlx reads, beside `options[…]`. It would log any other with its value.
const PARAMETERS: [&str; 15] = [
    "sslmode",
    "ssl-mode",
    "sslcert",
    "ssl-cert",
    "sslkey",
    "ssl-key",
    "statement-cache-capacity",
    "host",
    "hostaddr",
    "port",
    "dbname",
    "user",
    "password",
    "application_name",
    "options",
];

pub(super) fn options(url: &str) -> Result<PgConnectOptions> {
    let mut url = Url::parse(url).map_err(|_| wrong_url())?;
    let (known, unknown): (Vec<_>, Vec<_>) = url.query_pairs().into_owned().partition(|(name, _)| {
        PARAMETERS.iter().chain(&ROOT_CERTIFICATE).any(|known| name == known) || name.starts_with("options[")
    });
    for (name, _) in unknown {
        tracing::warn!(name, "a parameter of --database is not supported, and is ignored");
    }
    url.query_pairs_mut().clear().extend_pairs(&known);
    let mut options = PgConnectOptions::from_url(&url).map_err(|_| wrong_url())?;

    // As libpq does. sqlx would take the certificate and check nothing against it.
    let has_root = known.iter().any(|(name, _)| ROOT_CERTIFICATE.contains(&name.as_str()));
    if matches!(options.get_ssl_mode(), PgSslMode::Require) && (has_root || std::env::var_os("PGSSLROOTCERT").is_some())
    {
        options = options.ssl_mode(PgSslMode::VerifyCa);
    }
    // PgBouncer refuses the parameter, and no float is ever sent as text.
    Ok(options.extra_float_digits(None).disable_statement_logging())
}

pub(super) async fn connect(options: &PgConnectOptions) -> sqlx::Result<PgConnection> {
    let mut connection = options.connect().await?;
    connection.execute(SETTINGS).await?;
    Ok(connection)
}

/// Refuses a pooler that shares the server's sessions among its clients, before anything is set or prepared in them.
///
/// If it hands out the session that it took back last, two clients meet the same one. If it goes round, one client
/// meets two.
pub(super) async fn check_sessions_are_own(options: &PgConnectOptions) -> Result<()> {
    let probe = async {
        let mut clients = [options.connect().await?, options.connect().await?];
        let mut sessions = [Vec::new(), Vec::new()];
        for client in [0, 0, 1, 0, 1, 1] {
            sessions[client].push(clients[client].fetch_one("SELECT pg_backend_pid()").await?.try_get::<i32, _>(0)?);
        }
        for client in clients {
            sqlx::Connection::close(client).await?;
        }
        Ok(sessions)
    };
    let [first, second] = patiently(probe).await.map_err(cannot_open)?;
    if first[0] != second[0] && [first, second].iter().all(|own| own.iter().all(|&session| session == own[0])) {
        return Ok(());
    }
    Err(cannot_open(
        "a pooler in front of it shares sessions among clients, as PgBouncer does in transaction mode, and lagcast \
         keeps settings and prepared statements in its sessions; use `pool_mode = session`, or connect directly",
    ))
}
