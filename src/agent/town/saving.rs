//! Stores a run as it goes, opens it again, and passes on what the user does to it.

use std::time::SystemTime;

use itertools::Itertools;
use serde::Deserialize;

use super::people::only_spot;
use super::simulation::Town;
use super::state::{Chapter, Decision, Happening, Input, Setting, State};
use super::world::World;
use crate::project::Project;
use crate::project::town::TownStore;
use crate::util::error::{Error, Result};
use crate::util::secrets::mask_plain;
use crate::util::text::one_line;

/// Keeps a chapter well within what a database takes as one document.
const MAX_CHAPTER_ENTRIES: usize = 5000;
const MAX_INPUT_CHARS: usize = 1000;

#[derive(Deserialize)]
struct Heading {
    #[serde(rename = "_id")]
    id: String,
    started: bson::DateTime,
    saves: u64,
}

/// The run whose id begins with `id`, or else the latest.
fn heading(project: &Project, id: Option<&str>) -> Result<Heading> {
    let runs: Vec<Heading> = TownStore(project).states(id.unwrap_or_default())?;
    if let Some(id) = id.filter(|_| runs.len() > 1) {
        return Err(Error::new("ambiguous", format!("several town runs begin with `{id}`")));
    }
    runs.into_iter().max_by_key(|run| run.started).ok_or_else(|| {
        let message =
            id.map_or("no town has run yet".into(), |id| format!("there is no town run `{id}`"));
        Error::new("no-match", message)
            .hint("`percept town run LEVEL --residents TABLE` starts one")
    })
}

impl Town {
    /// Opens the run whose id begins with `id`, or else the latest one.
    pub fn open(project: &Project, id: Option<&str>) -> Result<Town> {
        let (store, Heading { id, .. }) = (TownStore(project), heading(project, id)?);
        let damaged = || Error::new("store", format!("the town run {id} is not whole"));
        let state: State = store.states(&id)?.pop().ok_or_else(damaged)?;
        let setting: Setting = store.parts(&format!("{id}/setting"))?.pop().ok_or_else(damaged)?;
        let mut chapters: Vec<Chapter> = store.parts(&format!("{id}/log/"))?;
        if chapters.len() < state.chapters {
            return Err(damaged());
        }
        // A process that was killed may have left a chapter that its state does not count.
        chapters.truncate(state.chapters);
        let world = World::of(setting.layout.clone());
        let mut town = Town::of(setting, state, world);
        chapters.into_iter().flat_map(|own| own.entries).for_each(|entry| town.add(entry));
        town.saved = town.log.len();
        town.take_inputs(project)?;
        Ok(town)
    }

    /// Like [`Town::open`], but gives `known` back if that is the run and nobody has moved it on.
    pub fn reopen(known: Option<Town>, project: &Project, id: Option<&str>) -> Result<Town> {
        let Heading { id, saves, .. } = heading(project, id)?;
        let Some(mut town) = known.filter(|own| own.state.id == id && own.state.saves == saves)
        else {
            return Town::open(project, Some(&id));
        };
        town.take_inputs(project)?;
        Ok(town)
    }

    pub(super) fn save(&mut self, project: &Project) -> Result<()> {
        let (store, state) = (TownStore(project), &mut self.state);
        if state.saves == 0 {
            store.put(&[&self.setting], None::<&State>)?;
        } else if heading(project, Some(&state.id))?.saves != state.saves {
            return Err(Error::new(
                "conflict",
                format!("another process has moved the town run {} on", state.id),
            ));
        }
        let chapter = |(entries, number): (&[_], usize)| Chapter {
            id: format!("{}/log/{number:08}", state.id),
            entries: entries.to_vec(),
        };
        let chapters = self.log[self.saved..]
            .chunks(MAX_CHAPTER_ENTRIES)
            .zip(state.chapters..)
            .map(chapter)
            .collect_vec();
        (state.saves, state.chapters) = (state.saves + 1, state.chapters + chapters.len());
        self.saved = self.log.len();
        store.put(&chapters, Some(&self.state))
    }

    pub(super) fn take_inputs(&mut self, project: &Project) -> Result<()> {
        for Input { id, who, what } in
            TownStore(project).parts(&format!("{}/input/", self.state.id))?
        {
            if !self.state.inputs.contains(&id) {
                if let Happening::Told { text } = &what {
                    self.state.residents[who]
                        .due
                        .push_back(Decision::Hours { news: Some(text.clone()) });
                }
                self.state.inputs.push(id);
                self.record(who, what);
            }
        }
        Ok(())
    }

    /// Gives a thing a state, such as `burning`. Returns the sentence that a resident would notice.
    pub fn set(&mut self, project: &Project, thing: &str, state: &str) -> Result<String> {
        let spot =
            only_spot(thing, None, &self.world).map_err(|cause| Error::new("no-match", cause))?;
        if self.world.spot(spot).thing.is_none() {
            return Err(Error::new(
                "bad-argument",
                format!("`{thing}` is a place, and only a thing has a state"),
            ));
        }
        let state = checked(state)?;
        self.put_input(
            project,
            0,
            Happening::Change { thing: spot, state: state.clone(), by_user: true },
        )?;
        Ok(self.sentence(spot, &state))
    }

    /// Speaks to a resident as its inner voice. Returns a sentence that says so.
    pub fn tell(&mut self, project: &Project, resident: &str, text: &str) -> Result<String> {
        let (who, text) = (self.resident(resident)?, checked(text)?);
        self.put_input(project, who, Happening::Told { text: text.clone() })?;
        Ok(format!("{} thinks: {text}", self.name(who)))
    }

    fn put_input(&mut self, project: &Project, who: usize, what: Happening) -> Result<()> {
        let order = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
        let input = Input { id: format!("{}/input/{order:024}", self.state.id), who, what };
        TownStore(project).put(&[input], None::<&State>)?;
        self.take_inputs(project)
    }
}

/// A user's text as one line with no secret in it.
pub fn checked(text: &str) -> Result<String> {
    if !(1..=MAX_INPUT_CHARS).contains(&text.trim().chars().count()) {
        return Err(Error::new(
            "bad-argument",
            format!("the text needs from 1 to {MAX_INPUT_CHARS} characters"),
        ));
    }
    Ok(one_line(&mask_plain(text), 2 * MAX_INPUT_CHARS))
}
