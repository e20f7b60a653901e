//! Finds the assets that Unity's files in other syntaxes name: graphs, UI Toolkit's documents and
//! style sheets, and assembly definitions.

use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use regex::Regex;

use crate::extract::builder::{Builder, FILE};
use crate::record::{Address, LinkKind, Naming, Start, Target, path};

const GRAPHS: &str = "shadergraph shadersubgraph asmdef asmref";
const UI: &str = "uxml uss tss";

/// Notes each GUID in such a file, and each path that UI Toolkit has without one.
pub fn mention(text: &str, builder: &mut Builder) {
    static GUID: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?:guid|GUID)[\\"]*[:=][\\" ]*([0-9a-f]{32})\b"#).expect("it is valid")
    });
    static PATH: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(url|resource|src)(?:\(|=)(?:["']|&quot;|&apos;)?([^"'()&?#]+)(\?)?"#)
            .expect("it is valid")
    });
    let is_ui = path::has_extension(builder.path(), UI);
    if !is_ui && !path::has_extension(builder.path(), GRAPHS) {
        return;
    }
    for (line, number) in text.lines().zip(1..) {
        for guid in
            GUID.captures_iter(line).filter(|found| !found[1].starts_with("0000000000000000"))
        {
            builder.link(
                FILE,
                LinkKind::Refers,
                Address::from(Start::Guid(guid[1].into())),
                "",
                number,
            );
        }
        for found in PATH.captures_iter(line).filter(|found| is_ui && found.get(3).is_none()) {
            let written = percent_decode_str(&found[2]).decode_utf8_lossy();
            let written = written.trim_start_matches("project://database").trim_start_matches('/');
            let naming = if &found[1] == "resource" { Naming::Resource } else { Naming::Literal };
            builder.mention(FILE, LinkKind::Refers, Target::name(written, naming, ""), number);
        }
    }
}
