//! What can be seen from each tile.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::world::World;
use crate::project::town::Tile;

/// What is in sight from a tile, the nearest first.
pub struct View {
    /// The tiles of the same room.
    pub tiles: Vec<Tile>,
    /// The things in the same room.
    pub things: Vec<usize>,
    /// The other places whose wall or door is in sight.
    pub places: Vec<usize>,
}

/// Works out each view once.
pub struct Sight {
    offsets: Vec<Tile>,
    things: FxHashMap<Tile, Vec<usize>>,
    views: FxHashMap<Tile, Arc<View>>,
}

impl Sight {
    pub fn new(world: &World, range: i32) -> Sight {
        let square = |(x, y): &Tile| x * x + y * y;
        let offsets = (-range..=range).cartesian_product(-range..=range);
        let offsets = offsets.filter(|own| square(own) <= range * range).sorted_by_key(square);
        let mut things: FxHashMap<Tile, Vec<usize>> = FxHashMap::default();
        for (id, spot) in world.layout.spots.iter().enumerate() {
            spot.thing.iter().for_each(|(tile, _)| things.entry(*tile).or_default().push(id));
        }
        Sight { offsets: offsets.collect(), things, views: FxHashMap::default() }
    }

    pub fn from(&mut self, eye: Tile, world: &World) -> Arc<View> {
        let look = || {
            let (room, around) =
                (world.place_at(eye), self.offsets.iter().map(|(x, y)| (eye.0 + x, eye.1 + y)));
            let (tiles, beyond): (Vec<_>, Vec<_>) = around
                .filter(|tile| world.is_clear(eye, *tile))
                .partition(|tile| world.place_at(*tile) == room);
            // From the street one sees a house, and not which room is behind its wall.
            let outermost = |place| {
                world.layout.lineage(place).take_while(|own| !world.is_within(room, *own)).last()
            };
            let places =
                beyond.into_iter().map(|tile| world.place_at(tile)).dedup().filter_map(outermost);
            let things = tiles.iter().filter_map(|tile| self.things.get(tile)).flatten();
            Arc::new(View {
                things: things.copied().collect(),
                places: places.unique().collect(),
                tiles,
            })
        };
        Arc::clone(self.views.entry(eye).or_insert_with(look))
    }
}
