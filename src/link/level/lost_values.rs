//! Tells which saved values the game surely drops, because no field takes them.

use std::rc::Rc;

use crate::link::{Linker, Node};
use crate::record::Kind;

impl Linker<'_> {
    /// Whether the engine drops the value that `holder` saves under `name`, which is no field of
    /// `class`. It is false where a base class or the engine itself may take the value.
    pub fn drops_value(&self, holder: &Node, class: &Node, name: &str) -> bool {
        self.bases_if_known(holder, class)
            .is_some_and(|bases| holder.engine().needs_field(holder, name, &bases))
    }

    /// A class's bases outside the project, unless the class may have fields that were not seen.
    fn bases_if_known(&self, holder: &Node, class: &Node) -> Option<Rc<[String]>> {
        self.levels.known_classes.get_or(class.key(), || {
            let own = self.with_bases(class.clone());
            let is_known = |class: &Node| {
                let takes_any = |member: &Node| {
                    member.kind == Kind::Function
                        && [
                            "_set",
                            "_Set",
                            "_get_property_list",
                            "_GetPropertyList",
                            "_deserialize",
                        ]
                        .contains(&member.name.as_str())
                };
                let mut parts = self.counterparts(class).into_iter().chain([class.clone()]);
                parts.all(|part| part.file().problems.is_empty())
                    && (class.is_file() || ["class", "struct"].contains(&class.form()))
                    && !self.members(class).iter().any(takes_any)
            };
            own.iter().all(is_known).then_some(())?;
            Some(self.engine_bases(holder, class)?.into())
        })
    }
}
