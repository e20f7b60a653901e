//! Settles, once a whole file is walked, which definition each one belongs to and what it holds.

use rustc_hash::FxHashMap;

use super::definition::{Definition, DefinitionId};
use crate::record::{Kind, Step};

/// Returns the parent of each definition. A variable or constructor function that has functions
/// assigned to it is made a type, as in Lua and old JavaScript.
pub fn assign_parents(definitions: &mut [Definition]) -> Vec<DefinitionId> {
    let mut holders: FxHashMap<(DefinitionId, &str), DefinitionId> = FxHashMap::default();
    let mut parents: Vec<DefinitionId> = definitions.iter().map(|found| found.enclosing).collect();
    // `Farm.Mill` must have its parent before `Farm.Mill.start` can find it, and a declared
    // variable comes before an assignment to it.
    let mut order: Vec<DefinitionId> = (0..definitions.len()).collect();
    order.sort_by_key(|id| (definitions[*id].qualifiers.len(), definitions[*id].symbol.assigned));
    for id in order {
        let definition = &definitions[id];
        let holder = definition.qualifiers.iter().try_fold(definition.enclosing, |above, name| {
            holders.get(&(above, name.as_str())).copied()
        });
        if let Some(holder) = holder {
            parents[id] = holder;
            if matches!(definition.kind, Kind::Type | Kind::Field | Kind::Function) {
                holders.entry((holder, &definition.name)).or_insert(id);
            }
        }
    }
    for (id, parent) in parents.iter().enumerate() {
        let form = match definitions[*parent].kind {
            _ if definitions[id].kind != Kind::Function || definitions[*parent].has_locals => {
                continue;
            }
            Kind::Field => "object",
            Kind::Function
                if !definitions[id].qualifiers.is_empty()
                    && definitions[id].enclosing != *parent =>
            {
                "class"
            }
            _ => continue,
        };
        definitions[*parent].kind = Kind::Type;
        definitions[*parent].form = form.into();
    }
    parents
}

/// Gives a field that starts empty the value that every other assignment in the file gives it.
pub fn adopt_assigned_values(definitions: &mut [Definition], parents: &[DefinitionId]) {
    let is_empty =
        |field: &Definition| ["", "null", "undefined", "nil", "None"].contains(&&*field.value);
    let mut fields: FxHashMap<(DefinitionId, &str), Vec<DefinitionId>> = FxHashMap::default();
    for (id, field) in definitions.iter().enumerate().filter(|(_, found)| found.kind == Kind::Field)
    {
        fields.entry((parents[id], &field.name)).or_default().push(id);
    }
    let adoption = |ids: Vec<DefinitionId>| {
        let kept = *ids.iter().min_by_key(|id| definitions[**id].symbol.assigned)?;
        let field = &definitions[kept];
        let mut values = ids.iter().map(|id| &definitions[*id]).filter(|other| !is_empty(other));
        let value = &values.next()?.symbol.initial;
        let is_open = is_empty(field) && field.type_.is_empty() && !field.has_locals;
        (is_open
            && value.last() == Some(&Step::Call)
            && values.all(|other| other.symbol.initial == *value))
        .then(|| (kept, value.clone()))
    };
    let adopted: Vec<_> = fields.into_values().filter_map(adoption).collect();
    for (id, value) in adopted {
        definitions[id].symbol.initial = value;
    }
}

/// Forgets the initial value of a field that is assigned new objects of several types, because its
/// type is not certain.
pub fn forget_disputed_values(definitions: &mut [Definition], parents: &[DefinitionId]) {
    let mut firsts: FxHashMap<(DefinitionId, &str), DefinitionId> = FxHashMap::default();
    let mut disputed = Vec::new();
    for (id, definition) in definitions.iter().enumerate() {
        if matches!(
            definition.symbol.initial[..],
            [Step::Name(_) | Step::Module(_), .., Step::Call]
        ) {
            let first = *firsts.entry((parents[id], &definition.name)).or_insert(id);
            let differs = definitions[first].symbol.initial != definition.symbol.initial;
            disputed.extend((definition.symbol.assigned && differs).then_some(first));
        }
    }
    for id in disputed {
        definitions[id].symbol.initial.clear();
    }
}
