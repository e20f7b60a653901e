//! The language model that the user chose, and the agent layer's prompts for it.

use super::{Event, Project, locate};
use crate::model::llm::{Client, Endpoint, Remark};
use crate::model::prompts::Prompts;
use crate::util::error::{Error, Result};

impl Project {
    /// `None` where no model is set.
    pub(crate) fn client(&self) -> Result<Option<Client>> {
        self.endpoint()?.map(|endpoint| self.client_of(endpoint)).transpose()
    }

    pub(crate) fn needed_client(&self) -> Result<Client> {
        let hint = "set PERCEPT_LLM_URL and PERCEPT_LLM_MODEL, or [llm] in your config";
        self.client()?.ok_or_else(|| {
            Error::new("no-model", "this needs a language model, and none is set").hint(hint)
        })
    }

    pub(super) fn client_of(&self, endpoint: Endpoint) -> Result<Client> {
        let listener = self.listener.clone();
        Ok(Client::new(endpoint, &self.user_config.llm, move |remark| match remark {
            Remark::Warning(message) => listener.warn(message),
            Remark::Notice(message) => (listener.0)(Event::Notice(message)),
        })?)
    }

    pub(super) fn endpoint(&self) -> Result<Option<Endpoint>> {
        Endpoint::choose(&self.user_config.llm).map_err(|cause| {
            Error::new("bad-config", cause)
                .hint("see PERCEPT_LLM_URL, _MODEL, _KEY and _API, or [llm] in your config")
        })
    }

    pub(crate) fn prompts(&self) -> Result<Prompts> {
        Prompts::load(locate::user_views_dir().as_deref())
    }
}
