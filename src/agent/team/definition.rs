//! A team's members and rules, from a built-in team or from a TOML file.

use std::collections::BTreeMap;
use std::num::{NonZeroU64, NonZeroUsize};
use std::path::{Path, PathBuf};

use globset::{Glob, GlobSet};
use itertools::Itertools;
use serde::Deserialize;

use crate::config::LlmConfig;
use crate::project::{Part, Project};
use crate::util::decode::to_text;
use crate::util::error::{Error, Result};

const BUILT_IN: [(&str, &str); 2] =
    [("feature", include_str!("feature.toml")), ("balance", include_str!("balance.toml"))];
/// The tools of a member that names none.
const READING_TOOLS: [&str; 7] =
    ["explore", "search", "show", "refs", "query", "read_file", "recall"];
pub const MANAGER: &str = "manager";
/// What the manager picks to end the conversation.
pub const DONE: &str = "done";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Team {
    /// Advice to the manager.
    #[serde(default)]
    pub procedure: String,
    /// The speakers of each round, if the manager is not to choose.
    #[serde(default)]
    pub order: Vec<String>,
    /// For some members, who may speak after them.
    #[serde(default)]
    pub transitions: BTreeMap<String, Vec<String>>,
    pub members: Vec<Member>,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    #[default]
    Model,
    User,
    Interpreter,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Member {
    pub name: String,
    pub description: String,
    pub prompt: String,
    pub kind: Role,
    tools: Option<Vec<String>>,
    /// The user's tools that it may call without asking.
    pub allow: Vec<String>,
    files: Vec<String>,
    kinds: Vec<String>,
    /// Its stream of memories, if not the one of its name.
    memory: Option<String>,
    pub context_tokens: Option<NonZeroU64>,
    /// The most replies in one turn.
    pub steps: Option<NonZeroUsize>,
    /// Another model on the same server.
    pub model: Option<String>,
    /// Another server.
    pub llm: Option<LlmConfig>,
    /// Whether it is shown a review of the staged changes.
    pub reviews: bool,
}

impl Team {
    /// Loads a team by its name or its file. Also returns what finds it again from any folder.
    pub fn load(name: &str, project: &Project) -> Result<(Team, String)> {
        let file_name = format!("{name}.toml");
        let own = project.user_teams_dir().map(|dir| dir.join(&file_name));
        let given = [Some(PathBuf::from(name)), Some(project.root().join(name))]
            .into_iter()
            .flatten()
            .filter(|_| name.ends_with(".toml"));
        let file = given
            .chain(own)
            .chain([project.root().join("percept/teams").join(&file_name)])
            .find(|file| file.is_file());
        let built_in = BUILT_IN.iter().find(|(own, _)| *own == name);
        let (text, source, is_trusted) = match (file, built_in) {
            (Some(file), _) => {
                let read = std::fs::read(&file)
                    .and_then(|bytes| Ok((to_text(bytes), std::path::absolute(&file)?)));
                let (text, file) = read.map_err(|cause| Error::io(&file, &cause))?;
                (text, file.display().to_string(), !is_in_project(&file, project))
            }
            (None, Some((_, text))) => ((*text).to_owned(), name.to_owned(), true),
            (None, None) => {
                return Err(Error::new("no-match", format!("there is no team `{name}`"))
                    .hint("use feature, balance, or a .toml file"));
            }
        };
        let wrong = |cause: String| Error::new("bad-config", format!("the team {source}: {cause}"));
        let team: Team = toml::from_str(&text).map_err(|error| wrong(error.message().into()))?;
        team.check(is_trusted).map_err(wrong)?;
        Ok((team, source))
    }

    fn check(&self, is_trusted: bool) -> std::result::Result<(), String> {
        let names = self.members.iter().map(|member| member.name.to_lowercase()).collect_vec();
        let is_unfit = |name: &&String| {
            name.is_empty()
                || !name.chars().all(|c| c.is_alphanumeric() || "-_".contains(c))
                || [MANAGER, DONE].contains(&name.as_str())
        };
        let mut named = self
            .order
            .iter()
            .chain(self.transitions.keys())
            .chain(self.transitions.values().flatten());
        if let Some(name) = names.iter().find(is_unfit).or(names.iter().duplicates().next()) {
            return Err(format!(
                "`{name}` cannot name a member: a name is one word that nobody else has"
            ));
        } else if let Some(name) = named.find(|name| self.member(name).is_none()) {
            return Err(format!("it has no member `{name}`"));
        } else if !self.members.iter().any(|member| member.kind == Role::Model)
            || self.transitions.values().any(Vec::is_empty)
        {
            return Err(
                "it needs a member that is a model, and somebody who may speak after each member"
                    .into(),
            );
        }
        for member in &self.members {
            if !is_trusted && (!member.allow.is_empty() || member.llm.is_some()) {
                return Err(format!(
                    "{} has `allow` or `llm`, which a file in the project may not set; copy it to teams/ beside your own config",
                    member.name
                ));
            }
            member
                .tools()
                .and(member.part())
                .map_err(|cause| format!("{}: {cause}", member.name))?;
        }
        Ok(())
    }

    pub fn member(&self, name: &str) -> Option<&Member> {
        self.members.iter().find(|member| member.name.eq_ignore_ascii_case(name))
    }

    /// Who may speak after `last`, beginning with the one whose turn it would be.
    pub fn candidates(&self, last: Option<&str>) -> Vec<&Member> {
        let start = self
            .members
            .iter()
            .position(|member| Some(&*member.name) == last)
            .map_or(0, |at| at + 1);
        let allowed = self
            .transitions
            .iter()
            .find(|(name, _)| last.is_some_and(|last| last.eq_ignore_ascii_case(name)));
        let is_allowed = |member: &&Member| {
            allowed.is_none_or(|(_, names)| {
                names.iter().any(|name| name.eq_ignore_ascii_case(&member.name))
            })
        };
        self.members
            .iter()
            .cycle()
            .skip(start)
            .take(self.members.len())
            .filter(is_allowed)
            .collect()
    }
}

/// Whether a clone of the project could have brought a file, also by a link.
fn is_in_project(file: &Path, project: &Project) -> bool {
    file.ancestors()
        .any(|above| dunce::canonicalize(above).is_ok_and(|real| real.starts_with(project.root())))
}

impl Member {
    /// Matches the names of its tools.
    pub fn tools(&self) -> std::result::Result<GlobSet, String> {
        let names = self
            .tools
            .as_ref()
            .map_or(READING_TOOLS.to_vec(), |own| own.iter().map(String::as_str).collect());
        let globs: Vec<Glob> =
            names.into_iter().map(Glob::new).try_collect().map_err(|error| error.to_string())?;
        GlobSet::new(globs).map_err(|error| error.to_string())
    }

    /// The part of the project that it sees, unless that is all of it.
    pub fn part(&self) -> std::result::Result<Option<Part>, String> {
        (!self.files.is_empty() || !self.kinds.is_empty())
            .then(|| Part::new(&self.files, &self.kinds))
            .transpose()
    }

    pub fn stream(&self) -> &str {
        self.memory.as_deref().unwrap_or(&self.name)
    }
}
