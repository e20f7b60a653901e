//! Compares a cold index on MongoDB with one on the embedded store.

use std::path::Path;
use std::process::Stdio;
use std::time::Instant;

use crate::{Outcome, measure};

/// Prints the time with each store. Each round uses a new workspace at `url`, and drops it.
pub fn compare(project: &Path, url: &str) -> Outcome<()> {
    let (mut embedded, mut on_server) = (Vec::new(), Vec::new());
    for round in 0..measure::ROUNDS {
        embedded.push(measure::cold_index(project)?.0);
        let (index_dir, workspace) =
            (tempfile::tempdir()?, format!("bench-{}-{round}", std::process::id()));
        let run = |arguments: &[&str]| {
            let mut command = measure::percept(project, index_dir.path());
            let status = command
                .args(["--store", url, "--workspace", &workspace])
                .args(arguments)
                .stdout(Stdio::null())
                .status()?;
            if status.success() { Outcome::Ok(()) } else { Err("the command failed".into()) }
        };
        let started = Instant::now();
        run(&["index", "--no-summarize"])?;
        on_server.push(started.elapsed().as_secs_f64());
        run(&["store", "drop", &workspace, "--yes"])?;
    }
    let (embedded, on_server) = (measure::median(embedded), measure::median(on_server));
    println!(
        "embedded: {embedded:.2} s\nMongoDB: {on_server:.2} s\nratio: {:.2}",
        on_server / embedded
    );
    Ok(())
}
