//! "Make one like this": what the base type asks for, and every place where the example is
//! registered.

use serde::Serialize;

use crate::link::{Linker, Node, Usage};
use crate::record::naming::words_of;
use crate::record::{Kind, LinkKind};

const MAX_BASES: usize = 8;

/// What it takes to make another record like an example.
#[derive(Clone, Debug, Serialize)]
pub struct Like {
    bases: Vec<Base>,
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
        bases,
        script: class.filter(|_| !is_own).map(|class| place(&class, String::new())),
        places,
    }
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
