//! The signals of Godot's own node classes.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

/// For each class, its bases and its signals. A base begins with a capital letter.
static CLASSES: LazyLock<FxHashMap<&str, Vec<&str>>> = LazyLock::new(|| {
    let lines = include_str!("classes.txt").lines().filter(|line| !line.starts_with('#'));
    let class = |line: &'static str| {
        let mut words = line.split_whitespace();
        Some((words.next()?, words.collect()))
    };
    lines.filter_map(class).collect()
});

/// Whether a class has a signal in any version of Godot. It is `None` for an unknown class.
pub fn has_signal(class: &str, signal: &str) -> Option<bool> {
    let is_or_has = |word: &&str| *word == signal || has_signal(word, signal) == Some(true);
    Some(CLASSES.get(class)?.iter().any(is_or_has))
}

/// Whether any of the classes has a signal.
pub fn any_has_signal(signal: &str) -> bool {
    CLASSES.values().flatten().any(|word| *word == signal)
}

/// A node class of Godot's with all of its bases, in any version.
pub fn godot_bases(class: &str) -> Vec<String> {
    let bases = CLASSES
        .get(class)
        .into_iter()
        .flatten()
        .filter(|word| word.starts_with(char::is_uppercase));
    [class.to_owned()].into_iter().chain(bases.flat_map(|base| godot_bases(base))).collect()
}
