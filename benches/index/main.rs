//! Compares Percept with similar tools, and with the least that a job could cost. Both sides are
//! measured in the same run, and reported as a ratio.
//!
//! `docs/performance.md` says what each argument of `cargo bench --bench index --` measures.

mod code;
mod growth;
mod inputs;
mod live;
mod measure;
mod mongo;
mod peers;
mod scale;
mod scene;
mod server;
mod table;

use std::path::Path;

const USAGE: &str = "usage: cargo bench --bench index -- \
    (all|peers|tenfold|million|vectors|code|live|saves) DIR | mongo DIR URL | table | scene | growth [AXIS]";

type Outcome<T> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

fn main() -> Outcome<()> {
    let arguments: Vec<String> =
        std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["all", project] => {
            let measures = [peers::compare, scale::tenfold, scale::vectors, scale::million];
            measures.iter().try_for_each(|measure| measure(Path::new(project)))
        }
        ["vectors", project] => scale::vectors(Path::new(project)),
        ["peers", project] => peers::compare(Path::new(project)),
        ["tenfold", project] => scale::tenfold(Path::new(project)),
        ["million", project] => scale::million(Path::new(project)),
        ["code", project] => code::compare(Path::new(project)),
        ["live", project] => live::latency(Path::new(project)),
        ["saves", project] => live::memory(Path::new(project)),
        ["mongo", project, url] => mongo::compare(Path::new(project), url),
        ["table"] => table::compare(),
        ["scene"] => scene::compare(),
        ["growth"] => growth::compare(""),
        ["growth", only] => growth::compare(only),
        ["write-input", axis, size, root] => {
            growth::write(axis.parse()?, size.parse()?, Path::new(root))
        }
        ["write-table", file] => table::write(Path::new(file)),
        [] => table::compare().and_then(|()| growth::compare("")),
        _ => Err(USAGE.into()),
    }
}
