//! libFuzzer's entry. `FUZZ_TARGET` names the parser; `fuzz/run` builds and starts this.

#![no_main]

use std::sync::LazyLock;

use percept::fuzz::{TARGETS, Target};

static TARGET: LazyLock<&Target> = LazyLock::new(|| {
    let name = std::env::var("FUZZ_TARGET").unwrap_or_default();
    TARGETS
        .iter()
        .find(|target| target.name == name)
        .expect("FUZZ_TARGET names a target of src/fuzz.rs")
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| (TARGET.run)(bytes));
