//! Turns a file's definitions and uses into records, keys and mentions.

use rustc_hash::{FxHashMap, FxHashSet};

use super::comments;
use super::definition::{Definition, DefinitionId, FILE, Findings};
use super::language::Language;
use super::ownership::{adopt_assigned_values, assign_parents, forget_disputed_values};
use crate::extract::builder::Builder;
use crate::extract::lines::Lines;
use crate::record::{
    Fields, GLOBAL_IMPORTS, Key, Kind, LinkKind, Ordinal, RENAMED, Step, Symbol, Target, path,
};
use crate::util::text::{first_sentence, some_of};

/// Where a definition stands among the names of its file.
#[derive(Clone, Default)]
struct Position {
    ordinal: Ordinal,
    /// The type that it belongs to if that type is in this file, or else the definition that it is
    /// written in.
    parent: DefinitionId,
    namespace: String,
    owner: String,
}

/// Adds the records, keys and mentions of everything that the walk found.
pub fn write(
    findings: Findings,
    source: &str,
    lines: &Lines,
    language: &Language,
    builder: &mut Builder,
) {
    let Findings { mut definitions, uses, late_bases } = findings;
    let parents = assign_parents(&mut definitions);
    adopt_assigned_values(&mut definitions, &parents);
    forget_disputed_values(&mut definitions, &parents);
    let mut types: FxHashMap<String, DefinitionId> = FxHashMap::default();
    for (id, definition) in
        definitions.iter().enumerate().filter(|(_, found)| found.kind == Kind::Type)
    {
        types.entry(definition.name.clone()).or_insert(id);
    }
    for (owner, base) in late_bases {
        if let Some(id) = types.get(&owner) {
            definitions[*id].bases.push(base);
        }
    }
    let positions = add_records(&definitions, &parents, builder);
    for (id, definition) in definitions.iter().enumerate().skip(1) {
        if let Some(position) = &positions[id] {
            let parent = &definitions[position.parent];
            builder.set_parent(
                position.ordinal,
                positions[position.parent].as_ref().map_or(0, |parent| parent.ordinal),
            );
            add_keys(definition, parent, position, &definitions, builder);
            describe(definition, position, source, lines, language, builder);
            if let Some(name) = &definition.long_name {
                builder.add_key(Key::name(name), position.ordinal);
                builder.record(position.ordinal).fields.push("aliases", vec![name.clone()]);
            }
            mention_override(definition, parent, position.ordinal, lines, language, builder);
        }
    }
    describe_file(&definitions, source, language, builder);
    for found in uses {
        let from =
            found.on_behalf_of.and_then(|owner| types.get(&owner).copied()).unwrap_or(found.from);
        let ordinal = positions[from].as_ref().map_or(0, |position| position.ordinal);
        builder.mention(ordinal, found.kind, found.target, lines.at(found.byte));
    }
}

/// Adds a record for each definition, and returns their positions. An assignment to a field that
/// has a record already gets `None`.
fn add_records(
    definitions: &[Definition],
    parents: &[DefinitionId],
    builder: &mut Builder,
) -> Vec<Option<Position>> {
    let member = |id: DefinitionId| {
        let definition = &definitions[id];
        let qualifiers =
            if parents[id] == definition.enclosing { &definition.qualifiers[..] } else { &[] };
        (parents[id], qualifiers, definition.name.as_str())
    };
    let is_written =
        |id: &DefinitionId| !definitions[*id].symbol.assigned && !definitions[*id].is_annotation;
    let mut members: FxHashSet<_> = (0..definitions.len()).filter(is_written).map(member).collect();
    let annotations = (0..definitions.len()).filter(|id| definitions[*id].is_annotation);
    let repeated: FxHashSet<_> = annotations.filter(|id| !members.insert(member(*id))).collect();
    let mut positions = vec![Some(Position::default())];
    for (id, definition) in definitions.iter().enumerate().skip(1) {
        if repeated.contains(&id) || definition.symbol.assigned && !members.insert(member(id)) {
            positions.push(None);
            continue;
        }
        let enclosing = &definitions[definition.enclosing];
        let Position { ordinal: above, mut namespace, mut owner, .. } =
            positions[definition.enclosing].clone().unwrap_or_default();
        let extend = |path: &mut String, name: &str| {
            path.extend([if path.is_empty() { "" } else { "." }, name])
        };
        match enclosing.kind {
            Kind::Namespace => extend(&mut namespace, &enclosing.name),
            Kind::Type | Kind::Field if !enclosing.has_locals => {
                extend(&mut owner, &enclosing.name)
            }
            _ => owner.clear(),
        }
        definition.qualifiers.iter().for_each(|name| extend(&mut owner, name));
        let ordinal =
            builder.add_qualified(above, &definition.qualifiers, definition.kind, &definition.name);
        positions.push(Some(Position { ordinal, parent: parents[id], namespace, owner }));
    }
    positions
}

fn add_keys(
    definition: &Definition,
    parent: &Definition,
    position: &Position,
    all: &[Definition],
    builder: &mut Builder,
) {
    let name = definition.name.as_str();
    let ordinal = position.ordinal;
    fn type_name(holder: &Definition) -> &str {
        if matches!(holder.kind, Kind::Type | Kind::Field) && !holder.has_locals {
            &holder.name
        } else {
            ""
        }
    }
    let detached_owner =
        definition.qualifiers.last().filter(|_| position.parent == definition.enclosing);
    match definition.kind {
        Kind::Namespace => {
            if let Some((_, last)) = name.rsplit_once('.') {
                builder.add_key(Key::name(last), ordinal);
            }
        }
        Kind::Type => builder.add_key(Key::type_named(name), ordinal),
        _ => builder.add_key(
            Key::member(detached_owner.map_or(type_name(parent), String::as_str), name),
            ordinal,
        ),
    }
    let annotated =
        definition.symbol.annotated_name.as_ref().and_then(|name| name.rsplit('.').next());
    if let Some(other) = annotated.filter(|other| *other != name) {
        builder.add_key(Key::type_named(other), ordinal);
    }
    if let Some(owner) = detached_owner {
        builder.add_key(Key::detached_members(owner), ordinal);
    }
    if definition.symbol.unscoped {
        builder.add_key(Key::member(type_name(&all[parent.enclosing]), name), ordinal);
    }
}

fn describe(
    definition: &Definition,
    position: &Position,
    source: &str,
    lines: &Lines,
    language: &Language,
    builder: &mut Builder,
) {
    let syntax = &language.manifest.comments;
    let comment = comments::of_definition(source, &definition.span, syntax)
        .filter(|_| definition.kind != Kind::Namespace);
    let covered = comment.as_ref().map_or(&definition.span, |comment| &comment.span);
    let span = covered.start.min(definition.span.start)..covered.end.max(definition.span.end);
    let doc = match comment {
        Some(comment) if definition.doc_string.is_empty() => comment.text,
        _ => definition.doc_string.clone(),
    };
    let record = builder.cover(position.ordinal, span, lines);
    record.line = Some(lines.at(definition.name_byte));
    record.summary =
        if doc.is_empty() { definition.signature.clone() } else { first_sentence(&doc) };
    let is_constructor = is_constructor(definition, &position.owner, language);
    let fields = &mut record.fields;
    fields.push("form", if is_constructor { "constructor" } else { &definition.form });
    fields.push("language", language.name.as_str());
    fields.push_filled("namespace", position.namespace.as_str());
    fields.push_filled("owner", position.owner.as_str());
    fields.push("signature", definition.signature.as_str());
    if let Some(params) = &definition.params {
        fields.push("params", params.clone());
    }
    fields.push_filled(
        if definition.params.is_some() { "returns" } else { "type" },
        definition.type_.as_str(),
    );
    fields.push_filled("value", definition.value.as_str());
    if definition.is_declaration {
        fields.push("declaration", true);
    }
    record.symbol = describe_type(definition, doc, fields);
}

/// Adds the fields that a file shares with other definitions, since a file may be a class. Returns
/// the symbol, unless it is empty.
fn describe_type(definition: &Definition, doc: String, fields: &mut Fields) -> Option<Box<Symbol>> {
    fields.push_filled(
        "bases",
        definition.bases.iter().map(|base| base.text.as_str()).collect::<Vec<_>>(),
    );
    fields.push_filled("attributes", definition.attributes.clone());
    fields.push_filled("doc", doc);
    let symbol = Symbol {
        bases: definition.bases.iter().map(|base| base.chain.clone()).collect(),
        ..definition.symbol.clone()
    };
    (symbol != Symbol::default()).then(|| Box::new(symbol))
}

fn is_constructor(definition: &Definition, owner: &str, language: &Language) -> bool {
    let names = &language.manifest.names;
    let is_named_after_owner =
        names.overloads && owner.rsplit('.').next() == Some(&definition.name);
    definition.kind == Kind::Function
        && (is_named_after_owner || names.constructors.contains(&definition.name))
}

/// Notes that a function of a derived type may override one of a base type. Only the linker can
/// tell whether it does.
fn mention_override(
    definition: &Definition,
    parent: &Definition,
    ordinal: Ordinal,
    lines: &Lines,
    language: &Language,
    builder: &mut Builder,
) {
    if definition.kind == Kind::Function
        && !parent.bases.is_empty()
        && !is_constructor(definition, &parent.name, language)
    {
        let arguments =
            definition.params.as_ref().and_then(|params| u8::try_from(params.len()).ok());
        let target = Target::Symbol {
            name: definition.name.clone(),
            receiver: vec![Step::Super],
            arguments,
        };
        builder.mention(ordinal, LinkKind::Overrides, target, lines.at(definition.name_byte));
    }
}

fn describe_file(
    definitions: &[Definition],
    source: &str,
    language: &Language,
    builder: &mut Builder,
) {
    let file = &definitions[FILE];
    let is_top = |found: &&Definition| {
        matches!(definitions[found.enclosing].kind, Kind::File | Kind::Namespace)
    };
    let names_of = |kind: Kind| {
        let mut seen = FxHashSet::default();
        let found = definitions.iter().filter(is_top).filter(|found| found.kind == kind);
        let names = found.map(|found| found.qualifiers.last().unwrap_or(&found.name).as_str());
        Some(names.filter(|name| seen.insert(*name)).collect::<Vec<_>>())
            .filter(|names| !names.is_empty())
    };
    let summary = match [Kind::Type, Kind::Function, Kind::Field].into_iter().find_map(names_of) {
        _ if !file.doc_string.is_empty() => first_sentence(&file.doc_string),
        Some(names) => format!("{}: {}", language.manifest.title, some_of(&names, 6)),
        None => format!("{} file", language.manifest.title),
    };
    if language.manifest.is_index_file(builder.path()) {
        builder.add_key(Key::file(path::folder(builder.path())), 0);
    }
    if !file.symbol.global_imports.is_empty() {
        builder.add_key(Key::member(GLOBAL_IMPORTS, ""), 0);
    }
    for alias in &file.symbol.aliases {
        if let Some(Step::Member(real) | Step::Name(real)) = alias.means.last()
            && *real != alias.name
        {
            builder.add_key(Key::member(RENAMED, real), 0);
        }
    }
    let record = builder.file();
    record.summary = summary;
    record.fields.push("language", language.name.as_str());
    record.fields.push("lines", source.lines().count() as i64);
    record.symbol = describe_type(file, file.doc_string.clone(), &mut record.fields);
}
