//! The facts of an answer while they are being gathered.

use std::collections::BTreeMap;

use indexmap::IndexMap;

use super::topic::Topic;
use crate::link::{Node, NodeKey};

/// What is to be told about one record. Shares are of the draft's own worth.
pub struct Draft {
    pub node: Node,
    pub topic: Topic,
    pub worth: f32,
    /// What follows the record's name, such as the event that it is run on.
    pub remark: String,
    /// The record that leads to this one in a flow.
    pub after: Option<NodeKey>,
    /// The share of the record's ordinary lines. Without one, only the pinned lines are told.
    pub detail: Option<f32>,
    /// How much of the draft's worth the latest caller gave it.
    scale: f32,
    /// The record stands for its whole file, imports included.
    pub is_whole_file: bool,
    /// The file's folder is a fact too.
    pub has_full_path: bool,
    /// The lines to tell, with their shares.
    pub lines: BTreeMap<u32, f32>,
    /// Facts that are no line of the record, each with its share.
    pub notes: Vec<(String, f32)>,
    /// Named values, each with its share.
    pub values: Vec<(String, String, f32)>,
}

/// The drafts of all topics. A record is told once, under the first topic that wants it.
#[derive(Default)]
pub struct Drafts {
    pub all: IndexMap<NodeKey, Draft>,
    topic: Topic,
    weight: f32,
}

impl Drafts {
    /// Goes on to a topic, whose weight multiplies the worth of its facts.
    pub fn begin(&mut self, topic: Topic, weight: f32) {
        (self.topic, self.weight) = (topic, weight);
    }

    /// The weight of the topic at hand.
    pub fn weight(&self) -> f32 {
        self.weight
    }

    /// Whether an earlier topic has a record.
    pub fn is_taken(&self, node: &Node) -> bool {
        self.all.get(&node.key()).is_some_and(|draft| draft.topic != self.topic)
    }

    /// Returns the draft about a record, whose worth is then at least `worth`.
    pub fn add(&mut self, node: &Node, worth: f32) -> &mut Draft {
        let draft = self.all.entry(node.key()).or_insert_with(|| Draft {
            node: node.clone(),
            topic: self.topic,
            worth: 0.0,
            remark: String::new(),
            after: None,
            detail: None,
            scale: 1.0,
            is_whole_file: false,
            has_full_path: false,
            lines: BTreeMap::new(),
            notes: Vec::new(),
            values: Vec::new(),
        });
        let (known, wanted) = (draft.worth, worth.min(1.0) * self.weight);
        draft.worth = known.max(wanted);
        // What a lesser topic wants of a record must not gain from the worth of a greater one.
        draft.scale = if wanted > 0.0 { wanted / draft.worth } else { 1.0 };
        if known > 0.0 {
            draft.detail.iter_mut().for_each(|share| *share *= known / draft.worth);
        }
        draft
    }
}

impl Draft {
    /// Tells the record's own lines, the ordinary ones with at least this share.
    pub fn with_detail(&mut self, share: f32) -> &mut Draft {
        let share = share * self.scale;
        self.detail = Some(self.detail.map_or(share, |known| known.max(share)));
        self
    }

    /// Tells a line with at least this share.
    pub fn pin(&mut self, line: Option<u32>, share: f32) -> &mut Draft {
        if let Some(known) = line.map(|line| self.lines.entry(line).or_default()) {
            *known = known.max(share);
        }
        self
    }

    /// Sets the remark, unless there is one.
    pub fn remark(&mut self, text: String) -> &mut Draft {
        if self.remark.is_empty() {
            self.remark = text;
        }
        self
    }
}
