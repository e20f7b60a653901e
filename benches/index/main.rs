//! Indexing against the least that it could cost, as ratios in one run.
//!
//! `cargo bench --bench index -- code DIR` compares a cold index of a project with tree-sitter alone parsing its code,
//! and `-- table` that of a large workbook with calamine alone reading it. `-- scene` indexes Unity scenes of two sizes.
//! `-- live DIR` times a running MCP server beside one-shot commands, and `-- saves DIR` follows its memory.
//! `-- mongo DIR URL` compares a cold index on that server with an embedded one.

mod code;
mod live;
mod measure;
mod mongo;
mod scene;
mod table;

use std::path::Path;

type Outcome<T> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

fn main() -> Outcome<()> {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["code", project] => code::compare(Path::new(project)),
        ["live", project] => live::latency(Path::new(project)),
        ["saves", project] => live::memory(Path::new(project)),
        ["mongo", project, url] => mongo::compare(Path::new(project), url),
        ["table"] => table::compare(),
        ["scene"] => scene::compare(),
        ["write-table", file] => table::write(Path::new(file)),
        [] => code::compare(Path::new("sample-project")),
        _ => {
            Err("usage: cargo bench --bench index -- (code DIR | live DIR | saves DIR | mongo DIR URL | table | scene)"
                .into())
        }
    }
}
