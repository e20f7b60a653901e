//! Compares indexing code with a baseline that only reads and parses the same files, with the same
//! grammars and on all cores.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde_json::Value;
use tree_sitter::{Language, Parser};

use crate::{Outcome, measure};

/// Prints the time of a cold index and of tree-sitter alone.
pub fn compare(project: &Path) -> Outcome<()> {
    let index_dir = tempfile::tempdir()?;
    let query = "all() | where(kind = 'file' and language) | select(language)";
    let output = measure::percept(project, index_dir.path())
        .args(["--json", "--limit", "0", "query", query])
        .output()?;
    let listing: Value = serde_json::from_slice(&output.stdout)?;
    let source = |hit: &Value| {
        Some((project.join(hit["path"].as_str()?), grammar(hit["fields"]["language"].as_str()?)?))
    };
    let sources: Vec<(PathBuf, Language)> =
        listing["results"].as_array().into_iter().flatten().filter_map(source).collect();
    println!("{} source files, {} threads", sources.len(), rayon::current_num_threads());
    measure::against("tree-sitter alone", project, || {
        sources.par_iter().try_for_each_init(Parser::new, |parser, (file, grammar)| {
            parser.set_language(grammar)?;
            parser
                .parse(std::fs::read(file)?, None)
                .map(drop)
                .ok_or_else(|| "the parser gave up".into())
        })
    })
}

fn grammar(language: &str) -> Option<Language> {
    let grammar = match language {
        "cpp" => tree_sitter_cpp::LANGUAGE,
        "csharp" => tree_sitter_c_sharp::LANGUAGE,
        "gdscript" => tree_sitter_gdscript::LANGUAGE,
        "gdshader" => tree_sitter_gdshader::LANGUAGE,
        "glsl" => tree_sitter_glsl::LANGUAGE_GLSL,
        "go" => tree_sitter_go::LANGUAGE,
        "hlsl" => tree_sitter_hlsl::LANGUAGE_HLSL,
        "java" => tree_sitter_java::LANGUAGE,
        "javascript" | "tsx" => tree_sitter_typescript::LANGUAGE_TSX,
        "lua" => tree_sitter_lua::LANGUAGE,
        "python" => tree_sitter_python::LANGUAGE,
        "rust" => tree_sitter_rust::LANGUAGE,
        "typescript" => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
        _ => return None,
    };
    Some(grammar.into())
}
