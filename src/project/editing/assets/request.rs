//! Works out which objects an edit is for, and what is done to each of their values.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::super::update::{Update, operator_of};
use super::sites;
use crate::Project;
use crate::edit::asset::{Action, AssetFile, Step, parse_path};
use crate::edit::{Edit, refused};
use crate::link::{Linker, Node, Occurrence};
use crate::query::{self, value_of};
use crate::record::{Engine, Format, Kind, path};
use crate::util::error::{Error, Result};
use crate::util::text::counted;

/// An occurrence, with the path of each value and what to do with it.
pub type Request = (Occurrence, Vec<(String, Action)>);

/// Returns what an edit asks for, or `None` if it is not for the saved values of assets.
pub fn of(
    edit: &Edit,
    project: &Project,
    linker: &Linker<'_>,
    notes: &mut Vec<String>,
) -> Result<Option<Vec<Request>>> {
    let is_data = |node: &Node| AssetFile::takes(&node.file().format);
    let (handle, update) = match edit {
        Edit::Add { table, values } => {
            let Some(table) =
                project.only_match(table, Some(Kind::Table), linker).ok().filter(is_data)
            else {
                return no_objects(table, linker);
            };
            let row: serde_json::Map<_, _> =
                values.iter().map(|(name, text)| (name.clone(), text.as_str().into())).collect();
            return Ok(Some(vec![(
                linker.occurrence(&table),
                vec![(String::new(), Action::Push(serde_json::Value::from(row).to_string()))],
            )]));
        }
        Edit::Delete { row } => {
            let Some(row) = project.only_match(row, Some(Kind::Row), linker).ok().filter(is_data)
            else {
                return no_objects(row, linker);
            };
            let position =
                sites::site(&linker.occurrence(&row), linker).names.pop().unwrap_or_default();
            let table = linker.graph.parent(&row).unwrap_or(row);
            return Ok(Some(vec![(
                linker.occurrence(&table),
                vec![(format!("[{position}]"), Action::Remove(String::new()))],
            )]));
        }
        _ => match Update::of(edit) {
            Some(update) => update,
            None => return Ok(None),
        },
    };
    let found = linker.find(&project.handle(handle));
    let tables = linker.tables_meant(handle, &found);
    let is_settings = matches!(&found[..], [file] if file.is_file() && is_data(file) && update.condition.is_none() && linker.graph.children(file).len() > 1);
    let scripts = found
        .iter()
        .filter(|node| node.is_code() && (node.kind == Kind::Type || node.is_file()))
        .cloned()
        .collect_vec();
    let holders = found
        .iter()
        .filter(|node| {
            node.kind.is_placed()
                || is_data(node)
                || node.is_file() && scripts.is_empty() && tables.is_empty()
        })
        .cloned()
        .collect_vec();
    let is_bulk = update.takes_table() && (update.condition.is_some() || holders.is_empty());
    let nodes = if found.iter().any(|node| node.kind == Kind::Row) {
        let Some(row) = project.only_match(handle, Some(Kind::Row), linker).ok().filter(is_data)
        else {
            return Ok(None);
        };
        vec![row]
    } else if !tables.is_empty() && !is_settings {
        let Some(table) =
            project.only_match(handle, Some(Kind::Table), linker).ok().filter(is_data)
        else {
            return Ok(None);
        };
        if update.takes_table() { linker.rows(&table).collect() } else { vec![table] }
    } else if is_bulk && !scripts.is_empty() {
        Some(linker.saved_objects(scripts)).filter(|all| !all.is_empty()).ok_or_else(|| {
            refused(format!("no prefab, scene or resource has `{handle}` as its script"))
        })?
    } else if !scripts.is_empty() && holders.is_empty() {
        return Err(refused(format!("`{handle}` is a script"))
            .hint("name one asset or object, or all that have the script with --where"));
    } else {
        let Some(only) = only_one(handle, sites::named(handle, &holders, linker), linker)? else {
            let missing =
                Error::new("no-match", format!("no row, asset or object is named `{handle}`"));
            return Err(missing.hint("name a row as Table[key], and an object as FILE#NAME"));
        };
        let meets = !update.filter(vec![only.layers[0].clone()], linker, notes)?.is_empty();
        let actions = actions(&update, &only.layers[..1], linker, notes)?.remove(0);
        return Ok(Some(meets.then_some((only, actions)).into_iter().collect()));
    };
    let nodes = update.filter(nodes, linker, notes)?;
    let all = nodes
        .iter()
        .map(|node| linker.occurrence(node))
        .zip(actions(&update, &nodes, linker, notes)?);
    Ok(Some(without_inherited(all.unique_by(|(own, _)| own.key()).collect(), notes)))
}

/// Refuses to add an object to a level, or to delete one.
fn no_objects(handle: &str, linker: &Linker<'_>) -> Result<Option<Vec<Request>>> {
    let found = linker.find(handle);
    if !found.is_empty() && found.iter().all(|node| node.kind.is_placed()) {
        let hint =
            "do that in the editor; --copy makes a new asset, and 'list[]+=VALUE' adds to a list";
        return Err(refused(format!(
            "`{handle}` is no table or row, and objects cannot be added or deleted"
        ))
        .hint(hint));
    }
    Ok(None)
}

/// The one occurrence among those that a handle names, unless its file cannot be edited.
fn only_one(handle: &str, all: Vec<Occurrence>, linker: &Linker<'_>) -> Result<Option<Occurrence>> {
    // A prefab and its root have one name.
    let all = all
        .into_iter()
        .map(|own| sites::root_of(own, linker))
        .unique_by(Occurrence::key)
        .collect_vec();
    let editable =
        all.iter().filter(|own| AssetFile::takes(&own.anchor.file().format)).collect_vec();
    let Some(first) = all.first() else { return Ok(None) };
    let file = first.anchor.file();
    match (&editable[..], file.format.engine()) {
        ([only], Some(_)) if !only.anchor.kind.is_placed() => Err(refused(format!(
            "{} is no level, object or asset, so it cannot be edited",
            only.anchor.id
        ))
        .hint("change it in the editor")),
        ([only], _) => Ok(Some((*only).clone())),
        ([], Some(Engine::Unreal)) => {
            Err(refused(format!("{} is an Unreal package, which cannot be edited", file.path))
                .hint("change it in Unreal"))
        }
        ([], _)
            if file.format == Format::Unread
                && path::has_extension(
                    &file.path,
                    "unity prefab asset mat controller anim scn res",
                ) =>
        {
            Err(refused(format!(
                "{} is saved in binary form or cannot be read, so it cannot be edited",
                file.path
            ))
            .hint("have the engine save it as text"))
        }
        ([], _) => Err(refused(format!("{} has no values that can be edited", file.path))
            .hint("tables, scenes, assets, and JSON, YAML and TOML files have")),
        (several, _) => Err(Error {
            candidates: several.iter().take(20).map(|own| own.layers[0].id.to_string()).collect(),
            ..Error::new("bad-argument", format!("`{handle}` names {} objects", several.len()))
                .hint("give one of these:")
        }),
    }
}

/// For each record, the actions on its values.
fn actions(
    update: &Update<'_>,
    nodes: &[Node],
    linker: &Linker<'_>,
    notes: &mut Vec<String>,
) -> Result<Vec<Vec<(String, Action)>>> {
    let mut all = vec![Vec::new(); nodes.len()];
    let reverts = update.reverts.iter().map(|name| (name.clone(), Action::Revert));
    all.iter_mut().for_each(|own| own.extend(reverts.clone()));
    let given =
        update.values.iter().chain(update.structures).map(|(name, text)| (name, text, false));
    for (name, text, is_expression) in
        given.chain(update.expressions.iter().map(|(name, text)| (name, text, true)))
    {
        let (path, operator) = operator_of(name)
            .map_or((name.as_str(), None), |(path, operator)| (path, Some(operator)));
        let plain = match (path.strip_suffix("[]"), operator) {
            (Some(list), Some('+')) => Some((list, Action::Push(text.clone()))),
            (Some(list), Some('-')) => Some((list, Action::Remove(text.clone()))),
            (None, Some('-')) if text.is_empty() && path.ends_with(']') => {
                Some((path, Action::Remove(String::new())))
            }
            (_, None) if !is_expression => Some((path, Action::Set(text.clone()))),
            _ => None,
        };
        if let Some((path, action)) = plain {
            all.iter_mut().for_each(|own| own.push((path.into(), action.clone())));
            continue;
        }
        let hint = |error: Error| {
            if operator.is_some_and(|sign| "+-".contains(sign)) {
                error.hint(format!(
                    "to change a list, write '{path}[]{}=VALUE'",
                    operator.unwrap_or('+')
                ))
            } else {
                error
            }
        };
        let outcome = query::parse_value(text, None)
            .map_err(Error::from)
            .and_then(|statement| Update::run(&statement, nodes, linker))
            .map_err(hint)?;
        if !nodes.is_empty()
            && nodes.iter().all(|node| value_of(node, &outcome.columns[0], linker).is_none())
        {
            return Err(hint(refused(format!("`{text}` has no value to calculate {path} with"))));
        }
        notes.extend(
            outcome.notes.iter().map(|note| format!("{note}; their {path} stays as it is")),
        );
        for (node, own) in nodes.iter().zip(&mut all) {
            let action = value_of(node, &outcome.columns[0], linker).map(|value| {
                match (value.as_number(), operator) {
                    (Some(operand), _) => {
                        Ok(Action::Calculate { operator, operand, round: update.round })
                    }
                    (None, None) => Ok(Action::Set(value.to_string())),
                    (None, Some(_)) => Err(hint(refused(format!("`{text}` is no number")))),
                }
            });
            own.extend(action.transpose()?.map(|action| (path.to_owned(), action)));
        }
    }
    Ok(all)
}

/// Leaves an instance alone where it inherits the value from a prefab that gets the same change.
fn without_inherited(mut all: Vec<Request>, notes: &mut Vec<String>) -> Vec<Request> {
    let by_record: FxHashMap<_, _> =
        all.iter().map(|(own, actions)| (own.layers[0].key(), actions.clone())).collect();
    let mut count = 0;
    for (occurrence, actions) in all.iter_mut().filter(|(own, _)| own.layers.len() > 1) {
        let before = actions.len();
        actions.retain(|action| {
            let Some(Step::Key(name)) = parse_path(&action.0).into_iter().next() else {
                return true;
            };
            let saves = |layer: &&Node| {
                layer.fields.map("properties").is_some_and(|own| {
                    own.iter().any(|(path, _)| path.split(['.', '[']).next() == Some(&name))
                })
            };
            let last = occurrence
                .layers
                .iter()
                .position(|layer| saves(&layer))
                .unwrap_or(occurrence.layers.len() - 1);
            !occurrence.layers[1..=last].iter().any(|source| {
                by_record.get(&source.key()).is_some_and(|same| same.contains(action))
            })
        });
        count += usize::from(actions.len() < before);
    }
    notes.extend((count > 0).then(|| {
        format!(
            "no override is written for {} that will inherit the new value",
            counted(count, "instance")
        )
    }));
    all
}
