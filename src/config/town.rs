//! How a level and a table are understood as a town.

use schemars::JsonSchema;
use serde::Deserialize;

/// Overrules what `town` takes for walls, places, things and the residents' columns. A name in a
/// list means a layer, a type or an object, in any letter case.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct TownConfig {
    /// What blocks the way and the view. By default what is called `walls` or `collision`.
    pub walls: Option<Vec<String>>,
    /// The areas that are places. By default every named one.
    pub places: Option<Vec<String>>,
    /// The objects that are things. By default every named point and tile object.
    pub things: Option<Vec<String>>,
    /// The width of a tile in the level's units, where the level does not say.
    pub tile_size: Option<f64>,
    /// How many tiles far a resident sees. By default 8.
    pub sight: Option<u8>,
    /// How many tiles a resident walks in a minute. By default 6.
    pub speed: Option<u8>,
    /// The column with a resident's name.
    pub name: Option<String>,
    /// The column that describes a resident.
    pub persona: Option<String>,
    /// The column with the place where a resident lives.
    pub home: Option<String>,
    /// The column with a resident's routine, such as `07:30 Bakery; 12:00 Well`.
    pub routine: Option<String>,
    /// The column that lists whom a resident knows.
    pub knows: Option<String>,
}
