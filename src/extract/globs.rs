//! The settings that apply to a file because a glob matches its path.

use encoding_rs::Encoding;
use globset::{GlobBuilder, GlobMatcher};

use crate::config::{EncodingConfig, TableRule};
use crate::record::path::composed;
use crate::util::decode::EncodingRule;

/// Compiles a glob, which ignores letter case. A glob with no `/` matches at any depth.
pub fn matcher(files: &str) -> Result<GlobMatcher, String> {
    let files = composed(files).replace('\\', "/");
    let pattern = if files.contains('/') {
        files.trim_start_matches("./").to_owned()
    } else {
        format!("**/{files}")
    };
    let glob = GlobBuilder::new(&pattern).case_insensitive(true).build();
    Ok(glob.map_err(|error| error.to_string())?.compile_matcher())
}

/// Checks a `[[tables]]` rule, and pairs it with its compiled glob.
pub fn table_rule(rule: &TableRule) -> Result<(GlobMatcher, TableRule), String> {
    if rule.decimal.is_some_and(|mark| mark != '.' && mark != ',')
        || [rule.names, rule.types, rule.descriptions, rule.data].contains(&Some(0))
    {
        let message = r#"under [[tables]], `decimal` is "." or ",", and rows are counted from 1"#;
        return Err(message.into());
    }
    Ok((matcher(rule.files.as_deref().unwrap_or("*"))?, rule.clone()))
}

/// Checks the `encoding` setting, and returns its rules in order, each with its compiled glob.
pub fn encoding_rules(config: &EncodingConfig) -> Result<Vec<(GlobMatcher, EncodingRule)>, String> {
    let named = |label: &str| {
        Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
            format!("`{label}` is no encoding; try gbk, big5, shift_jis, euc-kr or windows-1252")
        })
    };
    let exact = |(files, label): (&String, &toml::Value)| {
        // TOML reads an unquoted `a.csv` as a table `a` with the key `csv`.
        let label = label.as_str().ok_or_else(|| {
            format!(r#"under [scan.encoding], write `{files}` like this: "*.csv" = "gbk""#)
        })?;
        Ok((matcher(files)?, EncodingRule::Exact(named(label)?)))
    };
    match config {
        EncodingConfig::Fallback(label) => {
            Ok(vec![(matcher("*")?, EncodingRule::Fallback(named(label)?))])
        }
        EncodingConfig::ByGlob(globs) => globs.iter().map(exact).collect(),
    }
}
