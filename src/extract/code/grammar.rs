//! The tree-sitter grammars that are built in.

use crate::config::language::Grammar;

/// The parse tables of a grammar.
pub fn load(grammar: Grammar) -> tree_sitter::Language {
    match grammar {
        Grammar::Cpp => tree_sitter_cpp::LANGUAGE,
        Grammar::Csharp => tree_sitter_c_sharp::LANGUAGE,
        Grammar::Gdscript => tree_sitter_gdscript::LANGUAGE,
        Grammar::Gdshader => tree_sitter_gdshader::LANGUAGE,
        Grammar::Glsl => tree_sitter_glsl::LANGUAGE_GLSL,
        Grammar::Go => tree_sitter_go::LANGUAGE,
        Grammar::Hlsl => tree_sitter_hlsl::LANGUAGE_HLSL,
        Grammar::Java => tree_sitter_java::LANGUAGE,
        Grammar::Lua => tree_sitter_lua::LANGUAGE,
        Grammar::Luau => tree_sitter_luau::LANGUAGE,
        Grammar::Python => tree_sitter_python::LANGUAGE,
        Grammar::Rust => tree_sitter_rust::LANGUAGE,
        Grammar::Tsx => tree_sitter_typescript::LANGUAGE_TSX,
        Grammar::Typescript => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
    }
    .into()
}
