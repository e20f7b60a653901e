//! Understands the table of residents, and finds what is wrong with a town.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::routine::{self, Appointment};
use super::world::{OUTSIDE, World, key};
use crate::project::town::{ResidentRow, Tile};
use crate::util::text::{nearest, sentences, some_of};

/// Who a resident is. This does not change in a run.
#[derive(Clone, Serialize, Deserialize)]
pub struct Person {
    pub name: String,
    /// The phrases of the persona, which are the first memories.
    pub persona: Vec<String>,
    pub home: usize,
    /// The tile on which the first day begins.
    pub start: Tile,
    pub routine: Vec<Slot>,
    pub knows: Vec<usize>,
}

/// A stretch of a day, which lasts until the next one.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Slot {
    /// In minutes after the morning.
    pub start: u32,
    pub activity: String,
    pub spot: usize,
    /// Whether it is not worth planning in steps, as sleep is not.
    pub is_rest: bool,
}

/// What is wrong with a town. One with errors does not run.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Faults {
    pub errors: Vec<String>,
    pub warnings: Vec<String>,
}

/// Reads the residents. One whose row has an error is left out.
pub fn read(rows: &[ResidentRow], world: &World, seed: u64, faults: &mut Faults) -> Vec<Person> {
    let (mut people, mut ids, mut random) =
        (Vec::new(), FxHashMap::default(), fastrand::Rng::with_seed(seed));
    let sizes = world.stands(OUTSIDE).map(|tile| world.region_at(tile)).counts();
    // A home may have a few tiles beyond its walls, and nobody should wake there.
    let mut regions = FxHashMap::default();
    let mut region_of = |home| {
        let main = || {
            let counts = world.stands(home).map(|tile| world.region_at(tile)).counts().into_iter();
            Some(counts.max_by_key(|(region, count)| (*count, sizes[region], *region))?.0)
        };
        *regions.entry(home).or_insert_with(main)
    };
    for row in rows {
        let mut read = || {
            if row.name.is_empty() || ids.contains_key(&key(&row.name)) {
                return Err("a resident needs a name that nobody else has".to_owned());
            }
            if row.home.trim().is_empty() {
                return Err("a resident needs a home".to_owned());
            }
            let home = only_spot(&row.home, None, world)?;
            let start =
                region_of(home).and_then(|region| world.choose_stand(home, region, &mut random));
            let start = start.ok_or_else(|| format!("{} has no free tile", world.labels[home]))?;
            let phrases = row.persona.split([';', '；', '\n']).flat_map(sentences).map(str::trim);
            let persona = phrases.filter(|own| !own.is_empty()).map(String::from).collect();
            let is_spot = |name: &str| !world.find(name).is_empty();
            let slot = |Appointment { start, place, activity }| {
                let spot = only_spot(place, Some(home), world)?;
                Ok::<_, String>(Slot { start, activity: activity.into(), spot, is_rest: false })
            };
            let routine =
                routine::parse(&row.routine, is_spot)?.into_iter().map(slot).try_collect()?;
            Ok(Person { name: row.name.clone(), persona, home, start, routine, knows: Vec::new() })
        };
        match read() {
            Ok(person) => {
                ids.insert(key(&person.name), people.len());
                people.push((person, row));
            }
            Err(cause) => faults.errors.push(format!("{}: {cause}", row.label)),
        }
    }
    for (person, row) in &mut people {
        for (column, text) in row.others.iter().filter(|(_, text)| routine::looks_like(text)) {
            faults.warnings.push(format!(
                "{}: `{text}` is passed over, since its column `{column}` is not the routine's",
                row.label
            ));
        }
        for name in &row.knows {
            match ids.get(&key(name)) {
                Some(other) => person.knows.push(*other),
                None => faults
                    .warnings
                    .push(format!("{} knows `{name}`, who is no resident", person.name)),
            }
        }
    }
    let people = people.into_iter().map(|(person, _)| person).collect_vec();
    faults.warnings.extend(unreachable(&people, world));
    people
}

/// The spot that a name means. Of several, the one in the building of `home` counts.
pub fn only_spot(name: &str, home: Option<usize>, world: &World) -> Result<usize, String> {
    let (name, found) = (name.trim(), world.find(name));
    let at_home = found
        .iter()
        .filter(|own| home.is_some_and(|home| world.building_of(**own) == world.building_of(home)));
    match (&found[..], home) {
        ([only], _) => Ok(*only),
        (_, Some(home)) if ["home", "家", "回家"].contains(&key(name).as_str()) => Ok(home),
        ([], _) => {
            let near = nearest(name, world.labels.iter().map(String::as_str));
            let hint = near.first().map(|own| format!("; is it `{own}`?")).unwrap_or_default();
            Err(format!("the level has no `{name}`{hint}"))
        }
        _ => at_home.exactly_one().copied().map_err(|_| {
            format!(
                "`{name}` may be {}",
                some_of(&found.iter().map(|own| &world.labels[*own]).collect_vec(), 5)
            )
        }),
    }
}

fn unreachable(people: &[Person], world: &World) -> Vec<String> {
    let regions = |spot| {
        world.stands(spot).map(|tile| world.region_at(tile)).dedup().collect::<FxHashSet<_>>()
    };
    let regions = (0..world.labels.len()).map(regions).collect_vec();
    let lived_in: FxHashSet<_> = people.iter().map(|own| world.region_at(own.start)).collect();
    let is_lost = |spot: usize| !people.is_empty() && regions[spot].is_disjoint(&lived_in);
    let lost = (1..regions.len())
        .filter(|spot| is_lost(*spot) && !world.spot(*spot).parent.is_some_and(is_lost));
    let mut warnings =
        lost.map(|spot| format!("{} cannot be reached", world.labels[spot])).collect_vec();
    let groups = people
        .iter()
        .unique_by(|own| world.region_at(own.start))
        .map(|own| &world.labels[own.home])
        .collect_vec();
    warnings.extend(
        (groups.len() > 1)
            .then(|| format!("there is no way between these homes: {}", some_of(&groups, 5))),
    );
    for Person { name, home, start, routine, .. } in people {
        let is_cut_off = |spot: &usize| !regions[*spot].contains(&world.region_at(*start));

        let cut_off = routine
            .iter()
            .map(|slot| slot.spot)
            .unique()
            .filter(is_cut_off)
            .map(|spot| &world.labels[spot]);
        warnings.extend(
            cut_off.map(|goal| format!("{name} has no way from {} to {goal}", world.labels[*home])),
        );
    }
    warnings
}
