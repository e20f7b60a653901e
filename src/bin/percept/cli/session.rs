//! The options that every command takes, and the state that a command's code starts from.

use std::path::PathBuf;

use clap::{Args, ValueHint};
use percept::{AskOptions, Options, Project, TextOptions};

use super::output::Output;

/// One run of the program: its global options, and where it prints.
pub struct Session {
    /// The options as they were given.
    pub global: GlobalArgs,
    /// Prints results, progress and failures.
    pub output: Output,
}

/// The options that every command takes.
#[derive(Args)]
#[command(next_help_heading = "Options for every command")]
pub struct GlobalArgs {
    /// The project's root [default: found from the current folder upward]
    #[arg(short = 'C', global = true, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub root: Option<PathBuf>,
    /// Keep the index here, along with the kept data (memories, summaries and history), which
    /// cannot be rebuilt, and write nothing in the project [default: .percept/ in the root]
    #[arg(long, global = true, env = "PERCEPT_INDEX_DIR")]
    #[arg(value_name = "DIR", value_hint = ValueHint::DirPath)]
    index_dir: Option<PathBuf>,
    /// Keep the index in MongoDB: mongodb://HOST/DATABASE [default: embedded]
    #[arg(long, global = true, env = "PERCEPT_STORE", hide_env_values = true, value_name = "URL")]
    store: Option<String>,
    /// Which project and branch in that store [default: NAME@BRANCH, from the root]
    #[arg(long, global = true, env = "PERCEPT_WORKSPACE", value_name = "NAME")]
    workspace: Option<String>,
    /// Share summaries through MongoDB, while the index stays embedded
    #[arg(
        long,
        global = true,
        env = "PERCEPT_SUMMARY_CACHE",
        hide_env_values = true,
        value_name = "URL"
    )]
    summary_cache: Option<String>,
    /// A further folder in the same index, whose paths begin @NAME/; may be repeated
    #[arg(long, global = true, value_name = "NAME=DIR", value_parser = parse_mount)]
    mount: Vec<(String, PathBuf)>,
    /// Print JSON, which has no budget
    #[arg(long, global = true)]
    pub json: bool,
    /// The template for results: brief, outline, full, table, map, commands, tree, ui, like,
    /// or one in percept/views/
    #[arg(long, global = true, value_name = "NAME")]
    view: Option<String>,
    /// How many results; 0 for all [default: 10 for search, else 50]
    #[arg(long, global = true, value_name = "N")]
    pub limit: Option<usize>,
    /// How many results to pass over
    #[arg(long, global = true, value_name = "N", default_value_t = 0)]
    pub offset: usize,
    /// The most text to print, in tokens; 0 for no limit
    #[arg(long, global = true, value_name = "TOKENS", default_value_t = 2000)]
    budget: usize,
    /// Answer from the index as it is, without catching up first
    #[arg(long, global = true)]
    no_sync: bool,
}

impl Session {
    /// Opens the project that the options name.
    pub fn open(&self) -> percept::Result<Project> {
        Project::open(self.options())
    }

    /// Says which project to open, and where its index is.
    pub fn options(&self) -> Options {
        let (global, mut options) = (&self.global, Options::default());
        options.root = global.root.clone();
        options.index_dir = global.index_dir.clone();
        options.mounts = global.mount.clone();
        options.store = global.store.as_deref().map(Into::into);
        options.summary_cache = global.summary_cache.as_deref().map(Into::into);
        options.workspace = global.workspace.clone();
        options.listener = self.output.listener();
        options
    }

    /// Says which page of the results is wanted, and in which view.
    pub fn ask_options(&self) -> AskOptions {
        let (global, mut options) = (&self.global, AskOptions::default());
        options.limit = global.limit;
        options.offset = global.offset;
        options.view = global.view.clone();
        options.no_sync = global.no_sync;
        options
    }

    /// Says how much text to print, and whether to colour it.
    pub fn text_options(&self) -> TextOptions {
        let mut options = TextOptions::default();
        (options.budget, options.colour) = (self.global.budget, self.output.has_colour());
        options
    }

    /// The part of a list that `--offset` and `--limit` select. A limit of 0 selects all the rest.
    pub fn page<'a, T>(&self, all: &'a [T], default_limit: usize) -> &'a [T] {
        let rest = all.get(self.global.offset..).unwrap_or_default();
        let limit = self.global.limit.unwrap_or(default_limit);
        rest.get(..limit).filter(|page| !page.is_empty()).unwrap_or(rest)
    }
}

fn parse_mount(text: &str) -> Result<(String, PathBuf), String> {
    let (name, dir) =
        text.split_once('=').ok_or("write it as NAME=DIR, such as tables=../tables")?;
    Ok((name.trim_start_matches('@').to_owned(), dir.into()))
}
