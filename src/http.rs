//! The HTTP client that model endpoints and downloads share.

use std::net::IpAddr;
use std::time::Duration;

use reqwest::Url;
use reqwest::blocking::Client;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// A client for `url` that trusts the system's certificates. `timeout` bounds each wait for the server.
pub fn client(url: &Url, timeout: Duration) -> reqwest::Result<Client> {
    let builder = Client::builder()
        .user_agent(concat!("percept/", env!("CARGO_PKG_VERSION")))
        .connect_timeout(CONNECT_TIMEOUT)
        .timeout(timeout);
    // A system proxy cannot reach this machine's own servers.
    if is_loopback(url) { builder.no_proxy() } else { builder }.build()
}

pub fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
}
