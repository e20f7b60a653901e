//! A MongoDB connection string, whose password must never appear in a message.

use std::fmt;

use schemars::JsonSchema;
use serde::Deserialize;

/// The database that is used when the URL names none.
pub const DEFAULT_DATABASE: &str = "percept";

/// A `mongodb://` or `mongodb+srv://` URL. It is never printed whole.
#[derive(Clone, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct StoreUrl(String);

impl StoreUrl {
    /// The whole URL, password included, for the driver alone.
    pub(crate) fn reveal(&self) -> &str {
        self.0.trim()
    }

    /// The scheme, hosts and database, which are safe to print. Returns `None` for a URL that is
    /// not a valid one of MongoDB's.
    pub(crate) fn place(&self) -> Option<String> {
        let (scheme, rest) = self.reveal().split_once("://")?;
        let (authority, rest) = rest.split_at(rest.find(['/', '?']).unwrap_or(rest.len()));
        let rest = rest.trim_start_matches('/');
        let (database, options) = rest.split_once('?').unwrap_or((rest, ""));
        // A `/` or `?` in the password would make the password's first part look like a host.
        let is_cut = database.contains('@')
            || options
                .split('&')
                .any(|option| option.split('=').next().is_some_and(|name| name.contains('@')));
        let hosts = authority.rsplit('@').next().unwrap_or(authority);
        let has_port = |host: &str| {
            host.ends_with(']')
                || host.rsplit_once(':').is_none_or(|(_, port)| port.parse::<u16>().is_ok())
        };
        if is_cut
            || hosts.is_empty()
            || !hosts.split(',').all(has_port)
            || !["mongodb", "mongodb+srv"].contains(&scheme)
        {
            return None;
        }
        Some(format!(
            "{scheme}://{hosts}/{}",
            if database.is_empty() { DEFAULT_DATABASE } else { database }
        ))
    }

    /// Replaces each password of this URL in `message`.
    pub(crate) fn without_passwords(&self, message: String) -> String {
        let credentials = self
            .0
            .split_once("://")
            .and_then(|(_, rest)| rest.rsplit_once('@'))
            .map_or("", |(before, _)| before);
        let options =
            self.0.split(['?', '&']).filter(|option| option.to_lowercase().contains("password="));
        let secrets = credentials
            .split([':', '@', '/', '?'])
            .skip(1)
            .chain(options.filter_map(|option| option.split('=').nth(1)));
        secrets
            .filter(|secret| !secret.is_empty())
            .fold(message, |text, secret| text.replace(secret, "[hidden]"))
    }
}

impl<T: Into<String>> From<T> for StoreUrl {
    fn from(url: T) -> StoreUrl {
        StoreUrl(url.into())
    }
}

impl fmt::Debug for StoreUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.place().as_deref().unwrap_or("[hidden]"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_part_of_a_password_is_taken_for_the_place() {
        let shown = |url: &str| format!("{:?}", StoreUrl::from(url));
        assert_eq!(shown("mongodb://ann:hush@a:1,[::1]/game?tls=true"), "mongodb://a:1,[::1]/game");
        assert_eq!(shown("mongodb+srv://ann:hu@sh@a.example"), "mongodb+srv://a.example/percept");
        for url in [
            "mongodb://ann:123/4@a/game",
            "mongodb://ann:123?4@a",
            "mongodb://ann:hush/game",
            "http://a",
            "a",
        ] {
            assert_eq!(shown(url), "[hidden]");
        }
    }
}
