//! The command line's grammar, which is also its help.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueHint};
use percept::{CodingAgent, IndexOptions, Kind, Since};

use super::agent::{Bounds, RunArgs, ToolsCommand};
use super::edit::{EditArgs, StageArgs};
use super::memory::MemoryArgs;

const EXAMPLES: &str = "\
Examples:
  percept search \"lower health when hit\"
  percept show Card.play
  percept refs src/cards/card.gd
  percept query 'by_parent(\"Card\") | where(kind = \"function\") | view(\"commands\")'

A HANDLE is an id, a path, Name, Parent.Name, Table[key] or path#Name.
Exit status: 0 done, 1 check found errors, 2 could not be done.";

/// Index a game project, and ask it questions
#[derive(Parser)]
#[command(name = "percept", version, after_help = EXAMPLES, max_term_width = 110)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub global: Global,
}

#[derive(Args)]
#[command(next_help_heading = "Options for every command")]
pub struct Global {
    /// The project's root [default: found from the current folder upward]
    #[arg(short = 'C', global = true, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub root: Option<PathBuf>,
    /// Keep the index here, and write nothing in the project [default: .percept/ in the root]
    #[arg(long, global = true, env = "PERCEPT_INDEX_DIR", value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub index_dir: Option<PathBuf>,
    /// Keep the twin in MongoDB: mongodb://HOST/DATABASE [default: embedded]
    #[arg(long, global = true, env = "PERCEPT_STORE", hide_env_values = true, value_name = "URL")]
    pub store: Option<String>,
    /// Which project and branch in that store [default: NAME@BRANCH, from the root]
    #[arg(long, global = true, env = "PERCEPT_WORKSPACE", value_name = "NAME")]
    pub workspace: Option<String>,
    /// Share summaries through MongoDB, while the twin stays embedded
    #[arg(
        long,
        global = true,
        env = "PERCEPT_SUMMARY_CACHE",
        hide_env_values = true,
        value_name = "URL"
    )]
    pub summary_cache: Option<String>,
    /// A further folder in the same twin, whose paths begin @NAME/; may be repeated
    #[arg(long, global = true, value_name = "NAME=DIR", value_parser = mount)]
    pub mount: Vec<(String, PathBuf)>,
    /// Print JSON, which has no budget
    #[arg(long, global = true)]
    pub json: bool,
    /// The template for results: brief, outline, full, table, map, commands, tree, ui, like, or one in percept/views/
    #[arg(long, global = true, value_name = "NAME")]
    pub view: Option<String>,
    /// How many results; 0 for all [default: 10 for search, else 50]
    #[arg(long, global = true, value_name = "N")]
    pub limit: Option<usize>,
    /// How many results to pass over
    #[arg(long, global = true, value_name = "N", default_value_t = 0)]
    pub offset: usize,
    /// The most text to print, in tokens; 0 for no limit
    #[arg(long, global = true, value_name = "TOKENS", default_value_t = 2000)]
    pub budget: usize,
    /// Answer from the index as it is, without catching up first
    #[arg(long, global = true)]
    pub no_sync: bool,
}

#[derive(Subcommand)]
pub enum Command {
    /// Bring the index up to date
    Index(IndexArgs),
    /// Find records by name and by what they do
    Search {
        #[arg(required = true)]
        words: Vec<String>,
        /// Only records of this kind, such as type, function or section; may be repeated
        #[arg(long, value_name = "KIND", value_delimiter = ',', value_parser = |name: &str| name.parse::<Kind>())]
        kind: Vec<Kind>,
        /// Only files in this folder or matching this glob; may be repeated
        #[arg(long = "in", value_name = "GLOB")]
        paths: Vec<String>,
    },
    /// Print one record in full
    Show { handle: String },
    /// List what uses a record directly
    Refs { handle: String },
    /// List what would break, directly and through others
    Impact { handle: String },
    /// Run statements of the query language
    Query {
        /// The statements, or - to read them from standard input
        #[arg(value_name = "DSL")]
        text: String,
    },
    /// Find dangling references, duplicate keys, wrong values and unreadable files
    Check {
        /// Count warnings as errors
        #[arg(long)]
        strict: bool,
        /// List the assets that nothing is known to use, instead
        #[arg(long)]
        unused: bool,
    },
    /// List the project's most referenced things
    Map,
    /// Show counts, freshness and blind spots; for a path, how it was read or why not
    Status {
        #[arg(value_hint = ValueHint::AnyPath)]
        path: Option<String>,
    },
    /// List what changed, by object and field
    Changes {
        /// A revision, or a time such as 30m, 2h or 7d [default: all of the history]
        #[arg(long, value_name = "WHEN", value_parser = |text: &str| text.parse::<Since>())]
        since: Option<Since>,
    },
    /// Stay in sync, and print what changes
    Watch(WatchArgs),
    /// Stay in sync, and serve MCP on standard input and output
    Mcp {
        /// Also offer the tool that writes to tables
        #[arg(long)]
        allow_edit: bool,
        #[command(flatten)]
        watch: WatchArgs,
    },
    /// Stay in sync, and serve the web page, the HTTP API and MCP
    Serve {
        /// An address, or a port on loopback
        #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:7717")]
        listen: String,
        /// What clients must send as a bearer token; needed on any address but loopback
        #[arg(long, env = "PERCEPT_TOKEN", hide_env_values = true)]
        token: Option<String>,
        /// Also offer the MCP tool that writes to tables
        #[arg(long)]
        allow_edit: bool,
        #[command(flatten)]
        watch: WatchArgs,
    },
    /// Have a language model answer a question from the index
    Ask {
        #[arg(required = true)]
        question: Vec<String>,
        #[command(flatten)]
        bounds: Bounds,
    },
    /// Have a language model work towards a goal, and end with a diff
    Run(RunArgs),
    /// Remember and recall what was learnt about the project
    Memory(MemoryArgs),
    /// Find the tools that a run has
    #[command(subcommand)]
    Tools(ToolsCommand),
    /// Set cells, and add or delete rows, of a workbook or CSV table
    Edit(EditArgs),
    /// Give each line of a dialogue an animation
    Stage(StageArgs),
    /// Write the summaries that a MongoDB store lacks, beside any number of other workers
    Worker {
        /// End when nothing is left, instead of waiting for more
        #[arg(long)]
        until_done: bool,
        #[command(flatten)]
        cost: CostArgs,
    },
    /// Copy a twin, or list and drop the workspaces of a MongoDB store
    #[command(subcommand)]
    Store(StoreCommand),
    /// Write a commented percept.toml, which is optional
    Init {
        /// Also register the MCP server with claude, cursor, codex or vscode; may be repeated
        #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = |name: &str| name.parse::<CodingAgent>())]
        agent: Vec<CodingAgent>,
    },
    /// Print a script that completes commands in a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Subcommand)]
pub enum StoreCommand {
    /// Copy a twin with its summaries and history; each end is a MongoDB URL, a folder, or `embedded`
    Copy {
        from: String,
        to: String,
        /// Replace what is there
        #[arg(long, visible_alias = "force")]
        overwrite: bool,
        /// The workspace to write [default: the one that is read]
        #[arg(long, value_name = "NAME")]
        to_workspace: Option<String>,
    },
    /// List the workspaces
    List,
    /// Delete a workspace with its history; summaries stay
    Drop {
        name: String,
        /// Do it; it cannot be undone
        #[arg(long, required = true)]
        yes: bool,
    },
}

#[derive(Args)]
pub struct IndexArgs {
    /// Read every file again, changed or not
    #[arg(long)]
    pub full: bool,
    /// Change nothing, and say what would be read and what summaries would cost
    #[arg(long)]
    pub dry_run: bool,
    /// Have a shared MongoDB workspace follow this checkout, with its uncommitted edits
    #[arg(long)]
    pub take_over: bool,
    #[command(flatten)]
    pub models: ModelArgs,
}

#[derive(Args)]
pub struct WatchArgs {
    /// Scan every few seconds instead of relying on events, as some network drives need
    #[arg(long, value_name = "SECONDS", num_args = 0..=1, default_missing_value = "2", value_parser = clap::value_parser!(u64).range(1..=86_400))]
    pub poll: Option<u64>,
    #[command(flatten)]
    pub models: ModelArgs,
}

#[derive(Args)]
pub struct ModelArgs {
    /// Make no vectors, and download nothing
    #[arg(long)]
    pub no_embed: bool,
    /// Ask no model for summaries
    #[arg(long, conflicts_with = "summarize_all")]
    pub no_summarize: bool,
    #[command(flatten)]
    pub cost: CostArgs,
}

#[derive(Args)]
pub struct CostArgs {
    /// Also summarise fields, components and plain rows, which their parent's summary covers otherwise
    #[arg(long)]
    pub summarize_all: bool,
    /// Stop asking for summaries after this many tokens
    #[arg(long, value_name = "N")]
    pub max_tokens: Option<u64>,
    /// Lift the default cap on the tokens that summaries may cost
    #[arg(long)]
    pub yes: bool,
}

impl Global {
    /// What `--offset` and `--limit` leave of a list.
    pub fn page<'a, T>(&self, all: &'a [T], usual_limit: usize) -> &'a [T] {
        let rest = all.get(self.offset..).unwrap_or_default();
        rest.get(..self.limit.unwrap_or(usual_limit))
            .filter(|page| !page.is_empty())
            .unwrap_or(rest)
    }
}

impl ModelArgs {
    pub fn options(&self) -> IndexOptions {
        let mut options = self.cost.options();
        (options.no_embed, options.no_summarize) = (self.no_embed, self.no_summarize);
        options
    }
}

impl CostArgs {
    pub fn options(&self) -> IndexOptions {
        let mut options = IndexOptions::default();
        (options.summarize_all, options.max_tokens, options.yes) =
            (self.summarize_all, self.max_tokens, self.yes);
        options
    }
}

fn mount(text: &str) -> Result<(String, PathBuf), String> {
    let (name, dir) =
        text.split_once('=').ok_or("write it as NAME=DIR, such as tables=../tables")?;
    Ok((name.trim_start_matches('@').to_owned(), dir.into()))
}
