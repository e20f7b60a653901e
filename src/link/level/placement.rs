//! Lays out a whole level: where each layer and object stands, on the screen or in the world.

use super::effective::saved_fields;
use super::{Frame, Part};
use crate::link::engines::{Candidate, Control};
use crate::link::{Linker, Node};
use crate::record::{DRAWING, Fields, Kind};

/// In a level of more parts than this, instances are not opened.
const MAX_WITH_INSTANCES: usize = 100_000;

/// A layer or object at its place.
pub struct Placement<'p> {
    pub part: &'p Part,
    /// The index of the placement that it is in, and its index among the children of that part.
    pub parent: Option<usize>,
    pub child: usize,
    pub name: String,
    /// Its saved values, with those of its sources under them.
    pub fields: Fields,
    pub frame: Frame,
    /// Its rectangle, if it is a control of an interface.
    pub control: Option<Control>,
    /// False where it, or what it is in, starts inactive.
    pub is_active: bool,
}

impl Placement<'_> {
    pub fn type_(&self) -> &str {
        self.fields.text("type").unwrap_or_default()
    }
}

impl Part {
    /// What the part saves only for being drawn.
    pub fn drawing(&self) -> Option<&Fields> {
        self.layers.iter().find_map(|layer| layer.fields.map(DRAWING))
    }
}

impl Linker<'_> {
    /// The first `limit` layers and objects of `whole`, which is the part of `level`, each before
    /// those that are in it. Also returns how many there are.
    pub fn lay_out<'p>(
        &self,
        level: &Node,
        whole: &'p Part,
        limit: usize,
    ) -> (Vec<Placement<'p>>, usize) {
        let opens_instances = whole.size() <= MAX_WITH_INSTANCES;
        let (mut placed, mut total) = (Vec::new(), 0);
        let inside = |holder: &'p Part, parent| {
            holder.children.iter().enumerate().rev().map(move |own| (own, parent))
        };
        let mut waiting = Vec::from_iter(inside(whole, None));
        while let Some(((child, part), parent)) = waiting.pop() {
            let is_own = || part.layers.iter().any(|layer| layer.version() == level.version());
            if matches!(part.record().kind, Kind::Object | Kind::Layer)
                && (opens_instances || is_own())
            {
                if total < limit {
                    placed.push(self.place(part, parent, child, &placed));
                }
                waiting.extend(inside(part, Some(total)));
                total += 1;
            }
        }
        (placed, total)
    }

    fn place<'p>(
        &self,
        part: &'p Part,
        parent: Option<usize>,
        child: usize,
        placed: &[Placement<'p>],
    ) -> Placement<'p> {
        let (fields, outer) = (saved_fields(&part.layers), parent.map(|own| &placed[own]));
        let frame = outer.map_or(Frame::LEVEL, |own| own.frame);
        let component = |type_: &str| {
            let mut records = part.components().map(Part::record);
            records.find(|own| own.fields.text("type") == Some(type_))?.fields.map("properties")
        };
        let control = part.record().engine().control(&Candidate {
            fields: &fields,
            drawing: part.drawing(),
            component: &component,
            transform: Frame::LEVEL.then(&fields).matrix(),
            outer: frame.matrix(),
            has_placed_parent: outer.is_some_and(|own| own.fields.has("position")),
            parent: outer.and_then(|own| own.control),
        });
        Placement {
            part,
            parent,
            child,
            name: self.name_of(&part.layers),
            frame: frame.then(&fields),
            control,
            is_active: outer.is_none_or(|own| own.is_active)
                && fields.get("active") != Some(&false.into()),
            fields,
        }
    }
}
