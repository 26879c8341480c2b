//! `lagcast health`, so that an image needs no HTTP client for its health check.

use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, TcpStream};
use std::time::Duration;

use super::serve::Listen;
use crate::error::{Error, Kind, Result};

const PATIENCE: Duration = Duration::from_secs(4);

#[derive(clap::Args)]
pub(crate) struct HealthArgs {
    #[command(flatten)]
    listen: Listen,
}

pub(crate) fn run(args: &HealthArgs) -> Result<()> {
    let mut address = args.listen.address;
    if address.ip().is_unspecified() {
        address.set_ip(if address.is_ipv4() { Ipv4Addr::LOCALHOST.into() } else { Ipv6Addr::LOCALHOST.into() });
    }
    let cause = match status(address) {
        Ok(status) if status == "200" => return Ok(()),
        Ok(status) => format!("/readyz gave {status}"),
        Err(error) => error.to_string(),
    };
    Err(Error::new(Kind::Unavailable, "not_ready", format!("the server at {address} is not ready: {cause}")))
}

fn status(address: SocketAddr) -> io::Result<String> {
    let mut stream = TcpStream::connect_timeout(&address, PATIENCE)?;
    stream.set_read_timeout(Some(PATIENCE))?;
    stream.write_all(b"GET /readyz HTTP/1.0\r\n\r\n")?;
    let mut reply = String::new();
    stream.read_to_string(&mut reply)?;
    Ok(reply.split(' ').nth(1).unwrap_or_default().to_owned())
}
