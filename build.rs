//! Fingerprints the code that decides what is stored. A changed extractor or tokenizer then
//! rebuilds old indexes, and nobody has to remember to raise a version number.

use std::hash::{DefaultHasher, Hasher};
use std::io;
use std::path::Path;

fn main() -> io::Result<()> {
    fingerprint(
        "EXTRACT_FINGERPRINT",
        &[
            "src/extract",
            "src/record",
            "src/util/decode.rs",
            "src/util/text.rs",
            "src/util/secrets",
            "src/util/words",
            "src/config/language.rs",
            "extractors",
        ],
    )?;
    fingerprint(
        "SEARCH_FINGERPRINT",
        &["src/search/index", "src/search/locale.rs", "src/util/words"],
    )?;
    fingerprint(
        "EMBED_FINGERPRINT",
        &[
            "src/search/index/text.rs",
            "src/search/meaning/records.rs",
            "src/model/vectors/local",
            "src/util/words",
        ],
    )?;
    // These folders are built into the binary, and Cargo would miss a new file in them.
    println!("cargo::rerun-if-changed=views");
    println!("cargo::rerun-if-changed=schemas");
    println!("cargo::rerun-if-changed=src/bin/percept/web/page");
    Ok(())
}

/// Sets the compile-time variable `name` to a hash of all files at or below `paths`.
fn fingerprint(name: &str, paths: &[&str]) -> io::Result<()> {
    let mut hasher = DefaultHasher::new();
    for path in paths {
        println!("cargo::rerun-if-changed={path}");
        hash_tree(Path::new(path), &mut hasher)?;
    }
    println!("cargo::rustc-env={name}={:016x}", hasher.finish());
    Ok(())
}

fn hash_tree(path: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    if path.is_dir() {
        let mut entries =
            path.read_dir()?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
        entries.sort();
        return entries.iter().try_for_each(|entry| hash_tree(entry, hasher));
    }
    // A checkout on Windows must give the same fingerprint.
    let mut bytes = std::fs::read(path)?;
    bytes.retain(|byte| *byte != b'\r');
    hasher.write(&bytes);
    Ok(())
}
