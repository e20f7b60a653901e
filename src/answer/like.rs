//! "Make one like this": what the base type asks for, and every place where the example is
//! registered.

use serde::Serialize;

use crate::link::{Linker, Node, Usage};
use crate::record::naming::words_of;
use crate::record::{Kind, LinkKind};

const MAX_BASES: usize = 8;
const MAX_PREAMBLE_LINES: usize = 40;

/// What it takes to make another record like an example.
#[derive(Clone, Debug, Serialize)]
pub struct Like {
    bases: Vec<Base>,
    /// The imports and the namespace that stand before a class in its file.
    preamble: Vec<String>,
    /// Of a row, asset or object: the class that it names or runs.
    script: Option<Place>,
    places: Vec<Place>,
}

#[derive(Clone, Debug, Serialize)]
struct Base {
    label: String,
    place: String,
    members: Vec<Member>,
}

#[derive(Clone, Debug, Serialize)]
struct Member {
    signature: String,
    summary: String,
    /// The member is abstract, or the example has it too. Any other is optional.
    is_needed: bool,
}

#[derive(Clone, Debug, Serialize)]
struct Place {
    label: String,
    place: String,
    how: String,
}

/// Finds the example's bases, its script, and the places that register it.
pub fn of(example: &Node, linker: &Linker<'_>) -> Like {
    let is_class = |node: &Node| matches!(node.kind, Kind::Type | Kind::File) && node.is_code();
    let named_class =
        || linker.uses(example).certain.into_iter().map(|usage| usage.node).find(is_class);
    let in_file = |file: Node| linker.class_of(&file).unwrap_or(file);
    let class = Some(example.clone())
        .filter(is_class)
        .or_else(|| linker.script_of(&linker.layers(example)))
        .or_else(named_class)
        .map(in_file);
    let is_own = class.as_ref().is_some_and(|class| class.path == example.path);
    let place =
        |node: &Node, how: String| Place { label: linker.label(node), place: node.place(), how };
    let registered = |usage: &Usage, remark: &str| {
        let link = &usage.links[0];
        place(
            &usage.node,
            format!(
                "{}{}{remark}",
                link.kind,
                link.via.as_ref().map(|via| format!(" by {via}")).unwrap_or_default()
            ),
        )
    };
    let mut places: Vec<Place> =
        linker.used_by(example).certain.iter().map(|usage| registered(usage, "")).collect();
    // An enum member that the class is named after is how data and factories choose it.
    let words = words_of(class.as_ref().map_or("", |class| &class.name)).concat();
    let bases = class.as_ref().map(|class| bases(class, linker)).unwrap_or_default();
    let sort: Vec<String> = class
        .iter()
        .map(|class| &class.name)
        .chain(bases.iter().map(|base| &base.label))
        .flat_map(|name| words_of(name))
        .collect();
    let neighbours = linker
        .used_by(example)
        .certain
        .into_iter()
        .map(|usage| usage.node)
        .filter(|user| user.is_code());
    let mut members: Vec<Node> = Vec::new();
    for usage in class
        .iter()
        .cloned()
        .chain(neighbours.take(MAX_BASES))
        .filter(|_| is_own)
        .flat_map(|user| linker.uses(&user).certain)
    {
        let is_of_its_sort = words_of(usage.node.fields.text("owner").unwrap_or_default())
            .iter()
            .any(|word| sort.contains(word));
        let is_its_own = usage.node.form() == "enum member"
            && is_of_its_sort
            && words.starts_with(&words_of(&usage.node.name).concat());
        members.extend((is_its_own && !members.contains(&usage.node)).then_some(usage.node));
    }
    for member in members {
        places.push(place(&member, "is its enum member".into()));
        let users = linker.used_by(&member).certain;
        places.extend(
            users
                .iter()
                .filter(|usage| usage.node.path != example.path)
                .map(|usage| registered(usage, &format!(" {}", member.label()))),
        );
    }
    Like {
        preamble: preamble(example, linker),
        bases,
        script: class.filter(|_| !is_own).map(|class| place(&class, String::new())),
        places,
    }
}

/// The lines before the first definition in the file of a class, without the comments.
fn preamble(example: &Node, linker: &Linker<'_>) -> Vec<String> {
    let definitions = linker
        .graph
        .scan(example.version())
        .filter(|own| !own.is_file() && own.kind != Kind::Namespace);
    let start = definitions.filter_map(|own| Some(own.span.as_ref()?.start)).min();
    let source = linker.graph.source(example);
    let before = start
        .filter(|_| example.is_code() && !example.is_file())
        .and_then(|start| source.get(..start as usize));
    let is_comment = |line: &str| ["//", "/*", "*", "--"].iter().any(|mark| line.starts_with(mark));
    let lines = before.unwrap_or_default().lines().map(str::trim);
    lines
        .filter(|line| line.len() > 1 && !is_comment(line))
        .take(MAX_PREAMBLE_LINES)
        .map(String::from)
        .collect()
}

/// The class that an asset or object runs, or that the top object of a prefab does.
pub fn script(node: &Node, linker: &Linker<'_>) -> Option<Node> {
    let whole = linker.part(node);
    let top = whole.objects().next().filter(|_| node.is_file()).unwrap_or(&whole);
    [top].into_iter().chain(top.components()).find_map(|part| linker.script_of(&part.layers))
}

/// Returns the record itself, or for an abstract class or an interface its shortest concrete class.
pub fn concrete(node: &Node, linker: &Linker<'_>) -> Node {
    let is_abstract = |class: &Node| {
        let has_word = |node: &Node| {
            let signature = node.fields.text("signature").unwrap_or_default();
            signature.split(' ').any(|word| word.trim_start_matches('@') == "abstract")
                || signature.ends_with("= 0") && node.kind == Kind::Function
        };
        class.kind == Kind::Type
            && (["interface", "trait"].contains(&class.form())
                || has_word(class)
                || linker.graph.children(class).iter().any(has_word))
    };
    let mut level = vec![node.clone()];
    for _ in 0..MAX_BASES {
        let size =
            |class: &&Node| (class.file().origin, class.span.as_ref().map_or(0, |span| span.len()));
        if let Some(shortest) = level.iter().filter(|class| !is_abstract(class)).min_by_key(size) {
            return shortest.clone();
        }
        level = level
            .iter()
            .flat_map(|class| linker.extended_by(class))
            .map(|usage| usage.node)
            .collect();
    }
    node.clone()
}

fn bases(class: &Node, linker: &Linker<'_>) -> Vec<Base> {
    let (mut line, own) = (vec![class.clone()], linker.members(class));
    for next in 0..MAX_BASES {
        let links = line.get(next).map(|lower| linker.own_links(lower)).unwrap_or_default();
        let higher =
            links.into_iter().filter(|link| link.kind == LinkKind::Extends).map(|link| link.target);
        let higher: Vec<Node> = higher
            .filter(|base| {
                !line.iter().any(|known| {
                    known.path == base.path && known.kind != base.kind || known == base
                })
            })
            .take(MAX_BASES)
            .collect();
        line.extend(higher);
    }
    let member = |base: &Node, member: &Node| {
        let signature = member.fields.text("signature")?;
        let has = |word: &str| signature.split(' ').any(|own| own == word);
        let is_abstract = has("abstract")
            || signature.ends_with("= 0")
            || ["interface", "trait"].contains(&base.form());
        let is_needed = member.form() != "constructor"
            && (is_abstract || own.iter().any(|own| own.name == member.name));
        let is_open = has("virtual")
            || member.kind == Kind::Function
                && !linker
                    .used_by(member)
                    .certain
                    .iter()
                    .flat_map(|usage| &usage.links)
                    .all(|link| link.kind != LinkKind::Overrides);
        let summary = if member.fields.has("doc") { member.summary.clone() } else { String::new() };
        (is_needed || is_open).then(|| Member {
            signature: signature.to_owned(),
            summary,
            is_needed,
        })
    };
    let base = |base: &Node| Base {
        label: base.label(),
        place: base.place(),
        members: linker.members(base).iter().filter_map(|own| member(base, own)).collect(),
    };
    line[1..].iter().map(base).collect()
}
