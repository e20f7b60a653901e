//! The user's settings for MongoDB.

use std::num::NonZeroU32;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::config::StoreUrl;

/// A studio's MongoDB. `--store` and `--summary-cache` overrule the first two settings.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct StoreConfig {
    /// Keeps the index on this server, in place of the embedded store.
    pub url: Option<StoreUrl>,
    /// Shares summaries on this server, while the index stays embedded.
    pub summary_cache: Option<StoreUrl>,
    /// How long other processes wait before they take over the work of one that has died.
    pub lease_seconds: NonZeroU32,
}

impl Default for StoreConfig {
    fn default() -> StoreConfig {
        StoreConfig {
            url: None,
            summary_cache: None,
            lease_seconds: const { NonZeroU32::new(20).unwrap() },
        }
    }
}
