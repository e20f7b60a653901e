//! The HTTP clients for model endpoints and downloads. Both trust the system's certificates.

use std::net::IpAddr;
use std::time::Duration;

use reqwest::Url;
use reqwest::blocking::{Client, ClientBuilder};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// A client for downloads, which follows redirects. `timeout` bounds each wait for the server.
pub fn for_download(url: &Url, timeout: Duration) -> reqwest::Result<Client> {
    builder(url, timeout).build()
}

/// A redirect would take the project's text, and Anthropic's key header, to a host that the user never named.
pub fn for_model(url: &Url, timeout: Duration) -> reqwest::Result<Client> {
    builder(url, timeout).redirect(reqwest::redirect::Policy::none()).build()
}

fn builder(url: &Url, timeout: Duration) -> ClientBuilder {
    let builder = Client::builder()
        .user_agent(concat!("percept/", env!("CARGO_PKG_VERSION")))
        .connect_timeout(CONNECT_TIMEOUT)
        .timeout(timeout);
    // A system proxy cannot reach this machine's own servers.
    if is_loopback(url) { builder.no_proxy() } else { builder }
}

pub fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
}
