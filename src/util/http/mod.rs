//! The HTTP client for model endpoints and downloads. It trusts the system's certificates.

mod proxy;
mod retry;

use std::time::Duration;

use reqwest::Url;
use reqwest::blocking::Client;

pub use proxy::is_direct;
pub use retry::{Backoff, DEFAULT_RETRIES, GiveUp, retry_after};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// A client for `url`, where `timeout` bounds each wait for the server.
///
/// It follows no redirect, which would take the project's text and the user's key to a host that
/// the user never named.
pub fn client(url: &Url, timeout: Duration) -> reqwest::Result<Client> {
    let builder = Client::builder()
        .user_agent(concat!("percept/", env!("CARGO_PKG_VERSION")))
        .connect_timeout(CONNECT_TIMEOUT)
        .redirect(reqwest::redirect::Policy::none())
        .timeout(timeout);
    if is_direct(url) { builder.no_proxy() } else { builder }.build()
}

/// The innermost cause of an error. The outer causes say only that a request failed, and name its
/// URL.
pub fn root_cause(error: &(dyn std::error::Error + 'static)) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}
