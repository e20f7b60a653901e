//! A town's tiles, and its tree of places and things.

use std::iter::successors;

use itertools::Itertools;
use pathfinding::prelude::{astar, bfs_reach};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::project::town::{Feature, Tile, TownMap};

/// The spot that holds all others. A tile that is in no other place is in this one.
pub const OUTSIDE: usize = 0;
/// How many tiles from a thing a resident may stand to use it.
const REACH: i32 = 2;

/// A place or a thing.
#[derive(Clone, Serialize, Deserialize)]
pub struct Spot {
    pub name: String,
    pub parent: Option<usize>,
    /// A thing's tile and first state.
    pub thing: Option<(Tile, String)>,
}

/// What is stored of a world.
#[derive(Clone, Serialize, Deserialize)]
pub struct Layout {
    pub low: Tile,
    pub high: Tile,
    pub spots: Vec<Spot>,
    /// The tiles row by row, in stretches of a length, an innermost place and whether it is wall.
    stretches: Vec<(usize, usize, bool)>,
}

/// A layout with what makes it quick to look things up.
pub struct World {
    pub layout: Layout,
    pub children: Vec<Vec<usize>>,
    /// For each spot, the shortest path that names no other.
    pub labels: Vec<String>,
    /// For each tile, its innermost place, and its region unless it is wall. One can walk between
    /// any two tiles of a region.
    tiles: Vec<(usize, Option<usize>)>,
    /// For each place, the free tiles that are in no smaller place.
    floors: Vec<Vec<Tile>>,
    by_name: FxHashMap<String, Vec<usize>>,
}

impl Layout {
    /// Puts each place into the smallest other one that has most of its tiles.
    pub fn of(map: &TownMap) -> Layout {
        let root = Spot { name: map.name.clone(), parent: None, thing: None };
        let mut layout =
            Layout { low: map.low, high: map.high, spots: vec![root], stretches: Vec::new() };
        let mut tiles = vec![(OUTSIDE, false); layout.all_tiles().count()];
        map.walls.iter().flat_map(|tile| layout.index(*tile)).for_each(|at| tiles[at].1 = true);
        let mut namesakes: FxHashMap<(usize, String), usize> = FxHashMap::default();
        let written: FxHashSet<String> = map.features.iter().map(|own| key(&own.name)).collect();
        let outer_first =
            |own: &&Feature| (own.state.is_some(), std::cmp::Reverse(own.tiles.len()));
        for Feature { name, tiles: own, state } in map.features.iter().sorted_by_key(outer_first) {
            let indexes = own.iter().flat_map(|tile| layout.index(*tile)).collect_vec();
            let holders = indexes.iter().flat_map(|at| layout.lineage(tiles[*at].0)).counts();
            let holders = holders.into_iter().filter(|(_, count)| count * 2 > own.len());
            let parent = holders.map(|(place, _)| place).max().unwrap_or(OUTSIDE);
            if state.is_none() {
                indexes.iter().for_each(|at| tiles[*at].0 = layout.spots.len());
            }
            let count = namesakes.entry((parent, key(name))).or_default();
            let numbered =
                |number: usize| if number == 1 { name.clone() } else { format!("{name} {number}") };
            *count = (*count + 1..usize::MAX)
                .find(|own| *own == 1 || !written.contains(&key(&numbered(*own))))
                .unwrap_or(1);
            let name = numbered(*count);
            layout.spots.push(Spot {
                name,
                parent: Some(parent),
                thing: state.clone().map(|state| (own[0], state)),
            });
        }
        let stretches = tiles.into_iter().dedup_with_count();
        layout.stretches =
            stretches.map(|(length, (place, is_wall))| (length, place, is_wall)).collect();
        layout
    }

    /// A spot, and the places around it up to the town.
    pub fn lineage(&self, spot: usize) -> impl Iterator<Item = usize> {
        successors(Some(spot), |own| self.spots[*own].parent)
    }

    fn all_tiles(&self) -> impl Iterator<Item = Tile> + use<> {
        (self.low.1..self.high.1).cartesian_product(self.low.0..self.high.0).map(|(y, x)| (x, y))
    }

    fn index(&self, (x, y): Tile) -> Option<usize> {
        let Layout { low, high, .. } = self;
        let is_inside = x >= low.0 && x < high.0 && y >= low.1 && y < high.1;
        is_inside.then(|| ((y - low.1) * (high.0 - low.0) + x - low.0) as usize)
    }
}

impl World {
    pub fn of(layout: Layout) -> World {
        let count = layout.spots.len();
        let stretch = |(length, place, is_wall): &(usize, usize, bool)| {
            std::iter::repeat_n((*place, (!is_wall).then_some(usize::MAX)), *length)
        };
        let mut world = World {
            tiles: layout.stretches.iter().flat_map(stretch).collect(),
            children: vec![Vec::new(); count],
            floors: vec![Vec::new(); count],
            labels: Vec::new(),
            by_name: FxHashMap::default(),
            layout,
        };
        for (at, tile) in world.layout.all_tiles().enumerate() {
            if world.tiles[at].1 == Some(usize::MAX) {
                let region = bfs_reach(tile, |tile| world.neighbours(*tile)).collect_vec();
                let region = region.into_iter().flat_map(|tile| world.layout.index(tile));
                region.for_each(|own| world.tiles[own].1 = Some(at));
            }
            let (place, region) = world.tiles[at];
            world.floors[place].extend(region.map(|_| tile));
        }
        for (id, spot) in world.layout.spots.iter().enumerate() {
            spot.parent.into_iter().for_each(|parent| world.children[parent].push(id));
            let namesakes = world.by_name.entry(key(&spot.name)).or_default();
            // A map is often named after its main place, which the name then means.
            namesakes.retain(|own| *own != OUTSIDE);
            namesakes.push(id);
        }
        world.labels = (0..count).map(|spot| world.shortest_path_to(spot)).collect();
        world
    }

    pub fn spot(&self, spot: usize) -> &Spot {
        &self.layout.spots[spot]
    }

    pub fn place_at(&self, tile: Tile) -> usize {
        self.layout.index(tile).map_or(OUTSIDE, |at| self.tiles[at].0)
    }

    /// `None` for a wall, and beyond the edge.
    pub fn region_at(&self, tile: Tile) -> Option<usize> {
        self.tiles[self.layout.index(tile)?].1
    }

    pub fn is_within(&self, spot: usize, place: usize) -> bool {
        self.layout.lineage(spot).contains(&place)
    }

    /// The outermost place around a spot, short of the whole town.
    pub fn building_of(&self, spot: usize) -> usize {
        let places = self.layout.lineage(spot).filter(|own| self.spot(*own).thing.is_none());
        places.filter(|own| *own != OUTSIDE).last().unwrap_or(OUTSIDE)
    }

    /// A spot and all that is in it, each with its depth and before what it holds.
    pub fn tree(&self, top: usize) -> impl Iterator<Item = (usize, usize)> {
        let mut waiting = vec![(top, 0)];
        std::iter::from_fn(move || {
            let (spot, depth) = waiting.pop()?;
            waiting.extend(self.children[spot].iter().rev().map(|child| (*child, depth + 1)));
            Some((spot, depth))
        })
    }

    /// The spots that a name or a path such as `Bakery/Stove` may mean. A path may skip places, but
    /// one that skips none is preferred.
    pub fn find(&self, path: &str) -> Vec<usize> {
        let mut names =
            path.split(['/', '>', '→', ':']).map(key).filter(|name| !name.is_empty()).collect_vec();
        let whole = self.by_name.get(&key(path));
        let Some(named) = whole.or_else(|| self.by_name.get(&names.pop()?)) else {
            return Vec::new();
        };
        let above =
            |spot: &usize| self.layout.lineage(*spot).skip(1).map(|own| key(&self.spot(own).name));
        let fits = |spot: &usize| {
            let mut above = above(spot);
            whole.is_some() || names.iter().rev().all(|name| above.any(|own| own == *name))
        };
        let is_exact = |spot: &usize| {
            whole.is_none() && above(spot).take(names.len()).eq(names.iter().rev().cloned())
        };
        let exact = named.iter().copied().filter(is_exact).collect_vec();
        if exact.is_empty() { named.iter().copied().filter(fits).collect() } else { exact }
    }

    fn shortest_path_to(&self, spot: usize) -> String {
        let mut path = String::new();
        for own in self.layout.lineage(spot) {
            let name = &self.spot(own).name;
            path = if own == spot { name.clone() } else { format!("{name}/{path}") };
            if self.find(&path) == [spot] {
                break;
            }
        }
        path
    }

    /// The free tiles at which one is in a place or can use a thing, the best first.
    pub fn stands(&self, spot: usize) -> Box<dyn Iterator<Item = Tile> + '_> {
        let Some(((x, y), _)) = self.spot(spot).thing else {
            return Box::new(self.tree(spot).flat_map(|(own, _)| self.floors[own].iter().copied()));
        };
        let near =
            (x - REACH..=x + REACH).cartesian_product(y - REACH..=y + REACH).filter(|tile| {
                self.region_at(*tile).is_some()
                    && self.place_at(*tile) == self.place_at((x, y))
                    && self.is_clear(*tile, (x, y))
            });
        Box::new(near.sorted_by_key(|tile| (*tile == (x, y), distance(*tile, (x, y)))))
    }

    /// Chooses where in a region to stand for a spot.
    pub fn choose_stand(
        &self,
        spot: usize,
        region: Option<usize>,
        random: &mut fastrand::Rng,
    ) -> Option<Tile> {
        let is_reached = |tile: &Tile| self.region_at(*tile) == region;
        let mut tries = (0..8).filter_map(|_| random.choice(&self.floors[spot]).copied());
        tries.find(is_reached).or_else(|| self.stands(spot).find(is_reached))
    }

    /// The tiles to enter on a shortest way, from the last to the first.
    pub fn route(&self, from: Tile, to: Tile) -> Option<Vec<Tile>> {
        let steps = |tile: &Tile| self.neighbours(*tile).map(|next| (next, 1));
        let (tiles, _) = astar(&from, steps, |tile| distance(*tile, to), |tile| *tile == to)?;
        Some(tiles.into_iter().skip(1).rev().collect())
    }

    /// Whether the line between the centres of two tiles touches no wall between them.
    pub fn is_clear(&self, (mut x, mut y): Tile, to: Tile) -> bool {
        let (across, down) = ((to.0 - x).abs(), (to.1 - y).abs());
        let (step_x, step_y) = ((to.0 - x).signum(), (to.1 - y).signum());
        let (mut error, is_wall) = (across - down, |tile| self.region_at(tile).is_none());
        while (x, y) != to {
            if error == 0 && (is_wall((x + step_x, y)) || is_wall((x, y + step_y))) {
                return false;
            }
            let before = error;
            if before >= 0 {
                (x, error) = (x + step_x, error - 2 * down);
            }
            if before <= 0 {
                (y, error) = (y + step_y, error + 2 * across);
            }
            if (x, y) != to && is_wall((x, y)) {
                return false;
            }
        }
        true
    }

    fn neighbours(&self, (x, y): Tile) -> impl Iterator<Item = Tile> + use<'_> {
        [(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)]
            .into_iter()
            .filter(|tile| self.region_at(*tile).is_some())
    }
}

pub fn distance(a: Tile, b: Tile) -> i32 {
    (a.0 - b.0).abs() + (a.1 - b.1).abs()
}

/// A name without its letter case, spaces, signs and article. A sign between digits counts.
pub fn key(name: &str) -> String {
    let name = name.trim().to_lowercase();
    let words = name.strip_prefix("the ").unwrap_or(&name).split(|c: char| !c.is_alphanumeric());
    words.filter(|word| !word.is_empty()).fold(String::new(), |key, word| {
        let are_digits = key.ends_with(char::is_numeric) && word.starts_with(char::is_numeric);
        key + if are_digits { "-" } else { "" } + word
    })
}
