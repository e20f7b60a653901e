//! The check `dangling-key`.

use rustc_hash::FxHashSet;

use super::{Check, Fault, Finder, Site, problem};
use crate::link::{Linker, Node, Reference};
use crate::record::naming::{is_id_like, is_no_reference, table_subject};
use crate::record::{Certainty, Code, Kind, Naming, Problem, Target};

/// The check's code and explanation, and the functions that find its faults.
pub(super) const CHECK: Check = Check {
    code: Code::error(
        "dangling-key",
        "A cell or a property names a row that is not there. It is a warning where the link is only inferred.",
    ).hint("add the row, or correct the key"),
    finders: &[Finder::Column(find), Finder::Mention(in_string_table), Finder::Mention(in_property)],
};

/// A column with more dangling keys than this is itself taken for their cause.
const MAX_CAUSES: usize = 5;

fn find(column: &Node, linker: &Linker<'_>) -> Vec<Problem> {
    // The inner lists of a data file are many, and a bare name in them says too little.
    let is_of_sheet = linker.graph.parent(column).is_some_and(|table| table.is_sheet());
    if !is_of_sheet && !is_id_like(&column.name) && !column.fields.has("references") {
        return Vec::new();
    }
    let references = linker.references(column);
    references.iter().flat_map(|reference| of_reference(reference, column, linker)).collect()
}

fn of_reference(reference: &Reference, column: &Node, linker: &Linker<'_>) -> Vec<Problem> {
    let mut problems = Vec::new();
    let Some(table) = linker.graph.parent(column) else { return problems };
    let Some(target) = reference.tables.first().map(|target| target.table_name()) else {
        return problems;
    };
    let (name, is_declared) = (&column.name, reference.certainty == Certainty::Declared);
    let code = CHECK.code.if_sure(is_declared);
    let remark = if is_declared { "" } else { " (the link is inferred)" };
    let mut all = 0;
    for row in linker.rows(&table) {
        for id in reference.ids(&row, column) {
            all += 1;
            if linker.referred_rows(reference, &id).is_empty()
                && !linker.may_be_elsewhere(&reference.tables, &id)
            {
                let words = format!("{name} names {target}[{id}], which has no row");
                let message = format!("{}.{words}{remark}", linker.label(&row));
                problems.push(Problem {
                    cause: Some(format!("{target}[{id}] has no row")),
                    gist: Some(words),
                    field: Some(name.clone()),
                    ..problem(code, &row, row.line, message)
                });
            }
        }
    }
    let dangling = problems.len();
    if problems.iter().map(|problem| &problem.cause).collect::<FxHashSet<_>>().len() > MAX_CAUSES {
        let cause = format!("{}.{name} has keys with no row in {target}", table.table_name());
        problems.iter_mut().for_each(|problem| problem.cause = Some(cause.clone()));
    }
    // Unless its name says that it holds ids of that table, a column has to earn that by nearly all
    // of its values.
    let is_telling = dangling * 4 <= all
        && !column.fields.has("key")
        && reference.tables.iter().any(|table| table.is_sheet());
    let says_so = reference.is_named && (is_id_like(name) || is_id_like(&column.summary));
    if is_declared || is_telling || says_so { problems } else { Vec::new() }
}

/// A localised string of Unity's whose table is there, and lacks its entry.
fn in_string_table(site: &Site<'_>) -> Option<Fault> {
    let Target::Name { text, naming: Naming::StringTable, .. } = site.unresolved()? else {
        return None;
    };
    let (collection, entry) = text.split_once('/').filter(|_| site.from.kind != Kind::Row)?;
    let table = site.linker.string_table(&site.from, collection)?;
    Fault::sure(format!(
        "names the entry {entry}, which the string table {} does not have",
        table.name
    ))
}

/// A property that is named after a table, such as `item_id`, and holds no key of it.
fn in_property(site: &Site<'_>) -> Option<Fault> {
    let Target::Name { text, naming: Naming::Property, via } = site.unresolved()? else {
        return None;
    };
    let linker = site.linker;
    let tables = (site.from.kind.is_placed() && !is_no_reference(text))
        .then(|| linker.tables_for_property(via))?;
    let is_number = |key: &str| key.bytes().all(|byte| byte.is_ascii_digit());
    let table = tables.iter().find(|table| {
        // Any list in a data file is a table, and its first field may be taken for its key.
        table
            .fields
            .text("key")
            .is_some_and(|key| table.is_sheet() || is_id_like(key) || key == "name")
            && linker.rows(table).next().is_some_and(|row| is_number(&row.name) == is_number(text))
    })?;
    // `item = 3` may as well be a count, unless the same property elsewhere holds a key.
    let holds_keys_elsewhere = || {
        let mentions = linker.graph.mentions(site.from.version());
        let mut namesakes = mentions.iter().filter(|other| other.target.via() == Some(via));
        namesakes.any(|other| {
            linker.target_of(&site.from, other).is_some_and(|row| row.kind == Kind::Row)
        })
    };
    let name = table.table_name();
    let fault = Fault::unsure(format!("names {name}[{text}], which has no row"))?;
    let is_about_table = table_subject(via) == table_subject(name) && !is_number(text);
    (is_id_like(via) || is_about_table || holds_keys_elsewhere())
        .then_some(Fault { cause: Some(format!("{name}[{text}] has no row")), ..fault })
}
