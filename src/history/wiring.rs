//! Compares what an object is wired to: its script, its source and the methods that its signals
//! call. Those are mentions, and not among its fields.

use itertools::Itertools;

use super::FieldEdit;
use super::version::Version;
use crate::record::{Address, LinkKind, Start, Target, Value};

/// A name such as `script` or `pressed`, and what it leads to.
pub type Wire = (String, String);

/// The script, source and connections of a record.
pub fn of(version: &Version<'_>, at: usize) -> Vec<Wire> {
    let wires =
        version.mentions(at).iter().filter_map(|mention| match (&mention.target, mention.kind) {
            (Target::Place { address, .. }, LinkKind::Attaches) => {
                Some(("script".into(), text(address, version)))
            }
            (Target::Place { address, via }, LinkKind::Instances | LinkKind::Extends)
                if via.is_empty() =>
            {
                Some(("source".into(), text(address, version)))
            }
            // A listener in a list, and an animation's call, are among the properties too.
            (Target::Member { holder: Some(holder), name, via }, LinkKind::Calls)
                if !via.is_empty() && !via.ends_with(']') && !via.starts_with("animation") =>
            {
                let holder = if holder.inner.is_empty() {
                    text(holder, version)
                } else {
                    holder.inner.clone()
                };
                Some((format!("on {via}"), format!("{holder}.{name}()")))
            }
            _ => None,
        });
    wires.collect()
}

/// The parts of other files that a record's properties mean, such as the sprites of an atlas. A
/// property's value names only the file.
pub fn parts(version: &Version<'_>, at: usize) -> Vec<Wire> {
    let wires = version.mentions(at).iter().filter_map(|mention| match &mention.target {
        Target::Place { address, via }
            if matches!(address.start, Start::Guid(_)) && !via.is_empty() =>
        {
            Some((via.clone(), format!("part {}", address.inner)))
        }
        _ => None,
    });
    wires.collect()
}

/// An edit for each name that leads elsewhere.
pub fn changed(old: &[Wire], new: &[Wire]) -> Vec<FieldEdit> {
    let only_in = |own: &[Wire], other: &[Wire], name: &str| {
        let own = own.iter().filter(|wire| wire.0 == name && !other.contains(wire));
        Some(own.map(|wire| &wire.1).join(", "))
            .filter(|all| !all.is_empty())
            .map_or(Value::Null, Value::from)
    };
    let names = new.iter().chain(old).map(|(name, _)| name).sorted().dedup();
    let edit = |name: &String| FieldEdit {
        name: name.clone(),
        from: only_in(old, new, name),
        to: only_in(new, old, name),
    };
    names.map(edit).filter(|edit| edit.from != edit.to).collect()
}

fn text(address: &Address, version: &Version<'_>) -> String {
    match &address.start {
        Start::Own(ordinal) => version.records[*ordinal as usize].name.clone(),
        Start::Resource { path, uid } if path.is_empty() => uid.clone(),
        Start::Path(path) | Start::Resource { path, .. } | Start::Package(path) => path.clone(),
        Start::Guid(guid) => format!("guid:{guid}"),
        Start::Id(id) => format!("iid:{id}"),
        Start::Native { class, .. } => class.clone(),
    }
}
