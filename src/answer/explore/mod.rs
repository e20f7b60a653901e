//! `explore`: answers a question with the facts themselves, and with no language model.
//!
//! A search says where the question lands. Each [`Topic`] then follows its own kind of link from
//! there and drafts facts. Every fact and line gets a worth from 0 to 1, and the text has those
//! that are worth the most.

mod design;
mod draft;
mod evidence;
mod excerpt;
mod explanation;
mod field;
mod flow;
mod holder;
mod landing;
mod listeners;
mod recipe;
mod rule;
mod topic;
mod values;

use crate::link::Linker;
use crate::query::Item;
use crate::record::Kind;
use crate::search::{SearchError, SearchIndex};
use crate::util::text::counted;
use draft::Drafts;
use landing::Landing;
use topic::{Leanings, Topic};

pub use evidence::{Evidence, evidence};
pub use explanation::Explanation;

/// Nothing of less worth is told.
const MIN_WORTH: f32 = 0.14;

/// Answers a question. Also gives the records that were used, with their lines and values.
pub fn explore(
    question: &str,
    index: &SearchIndex,
    linker: &Linker<'_>,
) -> Result<(Explanation, Vec<Item>), SearchError> {
    let leanings = Leanings::of(question);
    let mut landing = Landing::new(&leanings.subject, index, linker)?;
    if let Some(name) = landing.name_in_code(&leanings.subject) {
        landing = Landing::new(&[&leanings.subject, name.as_str()].join(" "), index, linker)?;
    }
    let mut drafts = Drafts::default();
    let doubt = landing.doubt(&leanings.subject);
    let weights = leanings.weights(&landing);
    for (topic, weight) in weights.iter().copied() {
        drafts.begin(topic, weight);
        match topic {
            Topic::Flow => flow::trace(&landing, &mut drafts),
            Topic::Rule => rule::trace(&landing, &mut drafts),
            Topic::Values => values::trace(&landing, &mut drafts),
            Topic::Listeners => listeners::trace(&landing, &mut drafts),
            Topic::Design => design::trace(&landing, &mut drafts),
            Topic::Recipe => recipe::trace(&landing, &leanings.example, index, &mut drafts)?,
        }
    }
    excerpt::choose_lines(&landing, &mut drafts);
    let values = weights.iter().find(|(topic, _)| *topic == Topic::Values);
    field::add_constants(&landing, values.map_or(0.0, |(_, weight)| *weight), &mut drafts);
    let (explanation, used) = Explanation::of(drafts, doubt, linker);
    let explanation = Explanation { caveat: unread_levels(linker), ..explanation };
    let items = used.into_iter().map(|(node, matches)| Item { matches, ..Item::of(node) });
    Ok((explanation, items.collect()))
}

/// Says that a value or a listener may lie in a level that could not be read.
fn unread_levels(linker: &Linker<'_>) -> Option<String> {
    let files = linker.graph.flawed_files().into_iter();
    let count = files.filter(|file| file.unread.is_some() && file.has(Kind::Level)).count();
    (count > 0).then(|| {
        format!(
            "{} could not be read, and may set other values or listeners",
            counted(count, "level")
        )
    })
}
