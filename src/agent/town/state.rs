//! What is stored of a run: how it was set up, where it stands, and the log of what happened.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::people::{Person, Slot};
use super::world::Layout;
use crate::model::llm::Usage;
use crate::project::town::Tile;

/// The town as it was understood when the run began. Later edits of the project leave it as it is.
#[derive(Serialize, Deserialize)]
pub struct Setting {
    #[serde(rename = "_id")]
    pub id: String,
    pub layout: Layout,
    /// The level's id, and the size of a tile in its units.
    #[serde(default)]
    pub level: (String, [f64; 2]),
    pub people: Vec<Person>,
    pub seed: i64,
    pub sight: i32,
    pub speed: usize,
    pub is_private: bool,
}

/// Where a run stands. What follows from its log, such as memories, is not in here.
#[derive(Serialize, Deserialize)]
pub struct State {
    #[serde(rename = "_id")]
    pub id: String,
    pub started: bson::DateTime,
    /// The minute that comes next.
    pub now: u32,
    /// The minute before which the run was last asked to stop.
    pub until: u32,
    pub uses_model: bool,
    pub recalls: bool,
    pub residents: Vec<Resident>,
    pub usage: Usage,
    /// How many replies could not be used, in whole or in part.
    pub lost: u64,
    /// How often it was saved, how many chapters its log has, and which inputs it has taken.
    pub saves: u64,
    pub chapters: usize,
    pub inputs: Vec<String>,
}

/// What a resident is doing and means to do.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Resident {
    pub at: Tile,
    /// The tiles still to enter, the next one last.
    pub route: Vec<Tile>,
    /// The day that its plans are for.
    pub day: u32,
    /// That day in broad strokes, and by the hour.
    pub strokes: Vec<String>,
    pub slots: Vec<Slot>,
    /// The slot that its steps are for, and until when they were planned.
    pub slot: Option<Slot>,
    pub steps: VecDeque<Step>,
    pub planned_until: u32,
    pub doing: Option<Step>,
    /// When that ends, once the resident has arrived for it.
    pub done_at: Option<u32>,
    /// Until when a conversation keeps it where it is.
    pub held_until: u32,
    /// The decisions that wait for the model.
    pub due: VecDeque<Decision>,
    /// How often the model was asked for it today.
    pub requests: u32,
    /// The others whom it need not think of greeting, each until a time.
    pub greeted: Vec<(usize, u32)>,
}

/// A few minutes of doing something somewhere.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Step {
    pub activity: String,
    pub spot: usize,
    pub minutes: u32,
    /// The states of the thing while it is used and afterwards. An empty one changes nothing.
    pub state: String,
    pub state_after: String,
    /// A reaction is carried out even if the next slot begins.
    pub is_reaction: bool,
}

/// Something that a resident needs the model for.
#[derive(Clone, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Decision {
    Day,
    /// Plans the rest of the day, or with `news` thinks that plan over.
    Hours {
        news: Option<String>,
    },
    Steps,
    React {
        noticed: Vec<String>,
        people: Vec<usize>,
    },
    /// The next line of a conversation that this resident began. Each has its importance.
    Talk {
        with: usize,
        lines: Vec<(String, u8)>,
    },
    Questions,
    Insights {
        questions: Vec<String>,
    },
}

/// One line of the log.
#[derive(Clone, Serialize, Deserialize)]
pub struct Entry {
    pub time: u32,
    pub who: usize,
    pub at: Tile,
    #[serde(flatten)]
    pub what: Happening,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Happening {
    Move,
    SeeThing {
        thing: usize,
        state: String,
    },
    SeePerson {
        other: usize,
        text: String,
    },
    Act {
        text: String,
        spot: usize,
    },
    /// The resident, or else the user, gives a thing a state.
    Change {
        thing: usize,
        state: String,
        by_user: bool,
    },
    Say {
        to: usize,
        text: String,
        importance: u8,
        opens: bool,
    },
    Plan {
        text: String,
    },
    /// The user's inner voice.
    Told {
        text: String,
    },
    Insight {
        text: String,
        importance: u8,
        evidence: Vec<String>,
    },
    /// All memories so far are reflected on.
    Reflected,
    Recalled {
        memories: Vec<usize>,
    },
}

/// A stretch of the log.
#[derive(Serialize, Deserialize)]
pub struct Chapter {
    #[serde(rename = "_id")]
    pub id: String,
    pub entries: Vec<Entry>,
}

/// What the user did to a run. It waits apart from the state, since the run may be going on.
#[derive(Serialize, Deserialize)]
pub struct Input {
    #[serde(rename = "_id")]
    pub id: String,
    pub who: usize,
    pub what: Happening,
}
