//! Writes the records of one file, and links them once all are known.

use super::ids::{part_number, script_uuid};
use super::values::{Objects, Pointer, Reader, class_of};
use crate::extract::builder::Builder;
use crate::extract::data::Data;
use crate::extract::level::Placed;
use crate::record::code::NO_SUCH_OBJECT;
use crate::record::{Address, LinkKind, Ordinal, Start, Target, Value};

/// The state of one file's extraction.
pub struct Writer<'a> {
    pub objects: Objects<'a>,
    pub builder: &'a mut Builder,
    /// The record of each object that has one.
    pub ordinals: Vec<Option<Ordinal>>,
    pub node_count: usize,
    pending: Vec<(Ordinal, Pointer, String, u32)>,
}

impl<'a> Writer<'a> {
    pub fn new(objects: Objects<'a>, builder: &'a mut Builder) -> Writer<'a> {
        Writer {
            objects,
            builder,
            ordinals: vec![None; objects.0.len()],
            node_count: 0,
            pending: Vec::new(),
        }
    }

    /// Writes a record's fields, and keeps the pointers that `reader` found in them.
    pub fn write(&mut self, ordinal: Ordinal, placed: Placed, reader: Reader<'_>) {
        placed.write(ordinal, self.builder);
        self.pending
            .extend(reader.pointers.into_iter().map(|(to, via, line)| (ordinal, to, via, line)));
    }

    /// The number of the part that a `TargetInfo` means inside an instance.
    pub fn part_in(&self, info: &Data) -> String {
        part_number(info.get("localID").into_iter().flat_map(Data::items).map(Data::text))
    }

    /// Turns the pointers into mentions.
    pub fn finish(mut self) {
        for (from, pointer, via, line) in std::mem::take(&mut self.pending) {
            match pointer {
                Pointer::Asset(uuid) => {
                    self.builder.link(from, LinkKind::Refers, Start::Guid(uuid), &via, line)
                }
                Pointer::Part(index) => {
                    if let Some(to) = self.ordinals[index] {
                        self.builder.link(from, LinkKind::Refers, Address::own(to), &via, line);
                    }
                }
                Pointer::Handler { node, class, method } => {
                    let holder = self.holder_of(from, node, &class, &method, line).map(Box::new);
                    self.builder.mention(
                        from,
                        LinkKind::Calls,
                        Target::Member { holder, name: method, via },
                        line,
                    );
                }
            }
        }
        let redirects =
            self.objects.0.iter().filter(|own| class_of(own) == "cc.TargetOverrideInfo");
        for redirect in redirects {
            self.point_into_instance(redirect);
        }
    }

    /// The component whose method an event calls. Inside an instance, that is only its script.
    fn holder_of(
        &mut self,
        from: Ordinal,
        node: Option<usize>,
        class: &str,
        method: &str,
        line: u32,
    ) -> Option<Address> {
        let (objects, uuid) = (self.objects, script_uuid(class));
        let components =
            node.map(|node| objects.listed(&objects.0[node], "_components")).unwrap_or_default();
        let is_meant = |index: &usize| {
            let own = class_of(&objects.0[*index]);
            // Old files name a script by its class, which this file does not tell.
            own == class
                || uuid.is_none() && !class.starts_with("cc.") && script_uuid(own).is_some()
        };
        match components.iter().copied().filter(is_meant).collect::<Vec<_>>()[..] {
            [only] => return self.ordinals[only].map(Address::own),
            [] if let Some(node) = node
                .map(|node| &objects.0[node])
                .filter(|node| node.get("_components").is_some() && !components.is_empty()) =>
            {
                let (name, target) = (
                    self.builder.record(from).at.clone().unwrap_or_default(),
                    node.text_of("_name"),
                );
                let message =
                    format!("{name} calls {method}() on a component that {target} does not have");
                self.builder.problem(NO_SUCH_OBJECT, line, message);
            }
            _ => {}
        }
        let by_name = || Some(Address::own(self.ordinals[node?]?).inside(class));
        uuid.map(|uuid| Start::Guid(uuid).into()).or_else(by_name)
    }

    /// Links a property whose target lies inside an instance. It is saved as null, with this
    /// further object that says what it is.
    fn point_into_instance(&mut self, redirect: &'a Data) -> Option<()> {
        let objects = self.objects;
        let record = |key: &str| self.ordinals[objects.index(redirect.get(key))?];
        let (from, instance) = (record("source")?, record("target")?);
        let inner = objects.get(redirect, "targetInfo").map(|info| self.part_in(info));
        let steps: Vec<String> = objects.all(redirect, "propertyPath").map(Data::text).collect();
        let shown = format!("(in {})", self.builder.record(instance).name);
        if let Some(Value::Map(properties)) = self.builder.record(from).fields.get_mut("properties")
            && let Some(value @ Value::Null) = properties.get_mut(steps.first()?)
        {
            *value = shown.into();
        }
        let address = Address::own(instance).inside(inner.unwrap_or_default());
        self.builder.link(from, LinkKind::Refers, address, steps.first()?, redirect.line);
        Some(())
    }
}
