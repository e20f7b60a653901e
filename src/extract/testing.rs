//! Prints an extraction, so that tests read as input and expected output.

use std::fmt::Write;
use std::sync::LazyLock;

use expect_test::Expect;

use super::Extractors;
use crate::config::ProjectConfig;
use crate::config::resources;
use crate::record::{Address, Extraction, Start, Step, Target};
use crate::util::decode::HEAD_BYTES;

/// The extractors of a project with no settings.
pub static BUILT_IN: LazyLock<Extractors> = LazyLock::new(|| {
    Extractors::new(&ProjectConfig::default(), resources::extractors(None).unwrap()).unwrap()
});

/// Identifies and extracts one file.
pub fn extract(path: &str, bytes: impl AsRef<[u8]>) -> Extraction {
    let bytes = bytes.as_ref();
    let format = BUILT_IN.identify(path, &bytes[..bytes.len().min(HEAD_BYTES)], bytes.len() as u64);
    BUILT_IN.extract(path, &format, bytes.to_vec())
}

/// Compares ids, kinds, places and summaries.
#[track_caller]
pub fn check(path: &str, bytes: impl AsRef<[u8]>, expected: Expect) {
    expected.assert_eq(&print(&extract(path, bytes), false));
}

/// Compares fields and mentions as well.
#[track_caller]
pub fn check_in_full(path: &str, bytes: impl AsRef<[u8]>, expected: Expect) {
    expected.assert_eq(&print(&extract(path, bytes), true));
}

/// One line for each record and problem. `in_full` adds fields and mentions.
pub fn print(extraction: &Extraction, in_full: bool) -> String {
    let mut out = String::new();
    for (ordinal, record) in extraction.records.iter().enumerate() {
        let lines = record.line.map(|line| format!(" {line}-{}", record.end_line.unwrap_or(line)));
        let place =
            lines.or_else(|| record.at.as_ref().map(|at| format!(" {at}"))).unwrap_or_default();
        writeln!(
            out,
            "{}",
            format!("{} {}{place}: {}", record.id, record.form(), record.summary).trim_end()
        )
        .unwrap();
        if !in_full {
            continue;
        }
        let fields =
            record.fields.iter().filter(|(name, _)| *name != crate::record::INTERNAL).filter(
                |(name, value)| {
                    !["form", "language"].contains(name) && value.as_text() != Some(&record.summary)
                },
            );
        let fields: Vec<String> =
            fields.map(|(name, value)| format!("{name}={value}").replace('\n', "⏎")).collect();
        if !fields.is_empty() {
            writeln!(out, "  {}", fields.join("; ")).unwrap();
        }
        let own = extraction.mentions.iter().filter(|mention| {
            mention.from as usize == ordinal
                && !matches!(
                    mention.target,
                    Target::Title(_) | Target::Table(_) | Target::Property(_)
                )
        });
        let mentions: Vec<String> =
            own.map(|mention| format!("{} {}", mention.kind, target(&mention.target))).collect();
        if !mentions.is_empty() {
            writeln!(out, "  -> {}", mentions.join(", ")).unwrap();
        }
    }
    for problem in &extraction.problems {
        writeln!(out, "! {}: {}", problem.code, problem.message).unwrap();
    }
    out
}

fn target(target: &Target) -> String {
    match target {
        Target::Symbol { name, receiver, .. } if receiver.is_empty() => name.clone(),
        Target::Symbol { name, receiver, .. } => {
            format!("{}.{name}", receiver.iter().map(step).collect::<String>())
        }
        Target::Module(module) => format!("<{module}>"),
        Target::Place { address: to, via } => {
            format!("{} {via}", address(to)).trim_end().to_owned()
        }
        Target::Member { holder, name, via } => {
            format!("{}.{name} {via}", holder.as_deref().map_or("?".into(), address))
        }
        Target::Property(name) => format!(".{name}"),
        Target::Table(subject) => format!("{subject}[]"),
        Target::Name { text, .. } | Target::Title(text) => format!("{text:?}"),
    }
}

fn address(address: &Address) -> String {
    let start = match &address.start {
        Start::Own(ordinal) => format!("#{ordinal}"),
        Start::Resource { path, uid } => format!("{path} {uid}").trim().to_owned(),
        Start::Native { module, class } => format!("{module}.{class}"),
        Start::Path(text) | Start::Guid(text) | Start::Package(text) | Start::Id(text) => {
            text.clone()
        }
    };
    format!("<{start}{}{}>", if address.inner.is_empty() { "" } else { ":" }, address.inner)
}

fn step(step: &Step) -> String {
    match step {
        Step::Unknown => "?".into(),
        Step::This => "this".into(),
        Step::Super => "super".into(),
        Step::Name(text) | Step::Generic(text) => text.clone(),
        Step::Untyped(name) => format!("?{name}"),
        Step::Typed(text) => format!("({text})"),
        Step::Module(module) => format!("<{module}>"),
        Step::Member(name) => format!(".{name}"),
        Step::Hint(hint) => format!("{{{hint:?}}}"),
        Step::Node(path) => format!("${path}"),
        Step::Call => "()".into(),
        Step::Element => "[]".into(),
    }
}

/// An archive of named texts, as Office files are.
pub fn zip(parts: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, text) in parts {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        std::io::Write::write_all(&mut archive, text.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// A part that lists what another points at, by type and target. Their ids are `r0`, `r1` and so
/// on.
pub fn relations(targets: &[(&str, &str)]) -> String {
    let base = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let relation = |(index, (kind, target)): (usize, &(&str, &str))| {
        let mode = if target.contains("://") { r#" TargetMode="External""# } else { "" };
        format!(r#"<Relationship Id="r{index}" Type="{base}/{kind}" Target="{target}"{mode}/>"#)
    };
    format!(
        "<Relationships>{}</Relationships>",
        targets.iter().enumerate().map(relation).collect::<String>()
    )
}

/// Reads every beginning of a file, and many seeded corruptions of it. None may panic.
#[track_caller]
pub fn survives_damage(path: &str, bytes: impl AsRef<[u8]>) {
    let bytes = bytes.as_ref();
    let mut random = fastrand::Rng::with_seed(7);
    let cuts =
        (0..bytes.len()).step_by(bytes.len() / 200 + 1).map(|length| bytes[..length].to_vec());
    let corruptions = std::iter::repeat_with(|| {
        let mut damaged = bytes.to_vec();
        for _ in 0..random.usize(1..4) {
            let at = random.usize(..damaged.len());
            match random.u8(..3) {
                0 => damaged[at] = bytes[random.usize(..bytes.len())],
                1 => drop(damaged.remove(at)),
                _ => damaged.insert(at, bytes[random.usize(..bytes.len())]),
            }
        }
        damaged
    });
    for damaged in cuts.chain(corruptions.take(300)) {
        let unread = extract(path, &damaged).unread;
        assert!(
            unread.is_none_or(|unread| !unread.detail.contains("bug")),
            "{}",
            String::from_utf8_lossy(&damaged)
        );
    }
}
