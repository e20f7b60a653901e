//! Times whole runs of the command.

use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Instant;

use crate::Outcome;

/// How often a measurement is repeated. The median is reported.
pub const ROUNDS: usize = 3;

/// The `percept` command for a project, with vectors turned off. `PERCEPT` names another build of it.
pub fn percept(project: &Path, index_dir: &Path) -> Command {
    let program = std::env::var_os("PERCEPT").unwrap_or(env!("CARGO_BIN_EXE_percept").into());
    let mut command = Command::new(program);
    command.env("PERCEPT_EMBED", "off").arg("-C").arg(project).arg("--index-dir").arg(index_dir);
    command
}

/// Copies a folder with everything in it.
pub fn copy(from: &Path, to: &Path) -> Outcome<()> {
    for entry in ignore::WalkBuilder::new(from).standard_filters(false).build() {
        let entry = entry?;
        let target = to.join(entry.path().strip_prefix(from)?);
        match entry.file_type() {
            Some(kind) if kind.is_dir() => std::fs::create_dir_all(target)?,
            Some(kind) if kind.is_file() => std::fs::copy(entry.path(), target).map(drop)?,
            _ => {}
        }
    }
    Ok(())
}

/// Runs this benchmark again, with other arguments.
pub fn in_child(arguments: &[&str]) -> Outcome<()> {
    wait(Command::new(std::env::current_exe()?).args(arguments).spawn()?).map(drop)
}

/// Alternates `baseline` with a cold index of the project, so that both meet the same load, and
/// prints the medians.
pub fn against(name: &str, project: &Path, baseline: impl Fn() -> Outcome<()>) -> Outcome<()> {
    let (mut bare, mut whole, mut peak) = (Vec::new(), Vec::new(), None);
    for _ in 0..ROUNDS {
        let (seconds, megabytes) = cold_index(project)?;
        whole.push(seconds);
        peak = peak.max(megabytes);
        let started = Instant::now();
        baseline()?;
        bare.push(started.elapsed().as_secs_f64());
    }
    let (bare, whole) = (median(bare), median(whole));
    println!("{name}: {bare:.2} s\npercept index: {whole:.2} s\nratio: {:.2}", whole / bare);
    peak.into_iter().for_each(|peak| println!("peak memory: {peak} MB"));
    Ok(())
}

/// Indexes the project from nothing, and gives the same figures as [`whole`].
pub fn cold_index(project: &Path) -> Outcome<(f64, Option<i64>)> {
    whole(percept(project, tempfile::tempdir()?.path()).args(["index", "--no-summarize"]))
}

/// The middle value.
pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// Runs a query, and gives the value of `key` in each result.
pub fn list(percept: &mut Command, query: &str, key: &str) -> Outcome<Vec<String>> {
    let answer: serde_json::Value = serde_json::from_slice(
        &percept.args(["--json", "--limit=0", "query", query]).output()?.stdout,
    )?;
    Ok(answer["results"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(|hit| hit[key].as_str().map(String::from))
        .collect())
}

/// Runs a command to its end and reads its output, as a pipe would. Gives the seconds taken, and
/// the peak memory in megabytes if the system reports it.
pub fn whole(command: &mut Command) -> Outcome<(f64, Option<i64>)> {
    let started = Instant::now();
    let spawned = command.stdin(Stdio::null()).stdout(Stdio::piped()).spawn();
    let mut child =
        spawned.map_err(|cause| format!("{}: {cause}", command.get_program().display()))?;
    std::io::copy(&mut child.stdout.take().ok_or("no output")?, &mut std::io::sink())?;
    wait(child).map(|megabytes| (started.elapsed().as_secs_f64(), megabytes))
}

/// The size of all files in a folder.
pub fn megabytes_in(dir: &Path) -> f64 {
    let files = ignore::WalkBuilder::new(dir)
        .standard_filters(false)
        .build()
        .flatten()
        .filter_map(|entry| entry.metadata().ok());
    files.filter(std::fs::Metadata::is_file).map(|file| file.len()).sum::<u64>() as f64
        / f64::from(1 << 20)
}

/// How long `work` takes, in milliseconds.
pub fn timed(work: impl FnOnce() -> Outcome<()>) -> Outcome<f64> {
    let started = Instant::now();
    work().map(|()| started.elapsed().as_secs_f64() * 1000.0)
}

/// Prints the median and the 95th percentile of some times, and gives the median.
pub fn report(name: &str, mut times: Vec<f64>, baseline: Option<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    let (median, slow) = (times[times.len() / 2], times[times.len() * 95 / 100]);
    let ratio = baseline
        .map(|baseline| format!(", median {:.2} of the first line's", median / baseline))
        .unwrap_or_default();
    println!("{name}: median {median:.1} ms, 95th percentile {slow:.1} ms{ratio}");
    median
}

#[cfg(target_os = "linux")]
fn wait(child: Child) -> Outcome<Option<i64>> {
    let (mut status, mut usage) = (0, std::mem::MaybeUninit::<libc::rusage>::zeroed());
    // SAFETY: the pointers are to a whole `c_int` and `rusage`, for which zeroes are valid values.
    let (waited, usage) = unsafe {
        (libc::wait4(child.id() as i32, &mut status, 0, usage.as_mut_ptr()), usage.assume_init())
    };
    if waited > 0 && status == 0 {
        Ok(Some(usage.ru_maxrss / 1024))
    } else {
        Err("the command failed".into())
    }
}

#[cfg(not(target_os = "linux"))]
fn wait(mut child: Child) -> Outcome<Option<i64>> {
    if child.wait()?.success() { Ok(None) } else { Err("the command failed".into()) }
}
