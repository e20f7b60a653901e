//! Times whole runs of the command.

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use crate::Outcome;

const ROUNDS: usize = 3;

pub fn percept(project: &Path, index_dir: &Path, arguments: &[&str]) -> Outcome<Vec<u8>> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_percept"));
    let output = command
        .env("PERCEPT_EMBED", "off")
        .arg("-C")
        .arg(project)
        .arg("--index-dir")
        .arg(index_dir)
        .args(arguments)
        .output()?;
    if output.status.success() { Ok(output.stdout) } else { Err(String::from_utf8_lossy(&output.stderr).into()) }
}

/// Alternates `baseline` with a cold index of the project, so that both meet the same load, and prints the medians.
pub fn against(name: &str, project: &Path, baseline: impl Fn() -> Outcome<()>) -> Outcome<()> {
    let seconds = |work: &dyn Fn() -> Outcome<()>| -> Outcome<f64> {
        let started = Instant::now();
        work().map(|()| started.elapsed().as_secs_f64())
    };
    let (mut bare, mut whole) = (Vec::new(), Vec::new());
    for _ in 0..ROUNDS {
        let index_dir = tempfile::tempdir()?;
        whole.push(seconds(&|| percept(project, index_dir.path(), &["index", "--no-summarize"]).map(drop))?);
        bare.push(seconds(&baseline)?);
    }
    let (bare, whole) = (median(bare), median(whole));
    println!("{name}: {bare:.2} s\npercept index: {whole:.2} s\nratio: {:.2}", whole / bare);
    peak_megabytes().into_iter().for_each(|peak| println!("peak memory: {peak} MB"));
    Ok(())
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// Of the hungriest command so far.
#[cfg(target_os = "linux")]
fn peak_megabytes() -> Option<i64> {
    let mut usage = std::mem::MaybeUninit::<libc::rusage>::zeroed();
    // SAFETY: the pointer is to a whole `rusage`, for which zeroes are a valid value.
    unsafe {
        (libc::getrusage(libc::RUSAGE_CHILDREN, usage.as_mut_ptr()) == 0).then(|| usage.assume_init().ru_maxrss / 1024)
    }
}

#[cfg(not(target_os = "linux"))]
fn peak_megabytes() -> Option<i64> {
    None
}
