//! Writes a run's schedules and dialogue as tables for the game.

use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::clock;
use super::simulation::Town;
use super::state::{Entry, Happening};
use crate::project::texts_as_csv;
use crate::util::error::{Error, Result};

impl Town {
    /// Writes `TownSchedule.csv` and `TownDialogue.csv` into a folder, and returns their paths. A
    /// file that is there with other contents is only replaced with `force`.
    pub fn export(&self, folder: &Path, force: bool) -> Result<Vec<PathBuf>> {
        let files =
            [("TownSchedule.csv", self.schedule()?), ("TownDialogue.csv", self.dialogue()?)];
        let files = files.map(|(name, text)| (folder.join(name), text));
        let differs = |(file, text): &&(PathBuf, String)| {
            std::fs::read(file).is_ok_and(|old| old != text.as_bytes())
        };
        if let Some((file, _)) = files.iter().find(differs).filter(|_| !force) {
            return Err(Error::new("bad-argument", format!("{} is there already", file.display()))
                .hint("name another folder, or replace it with --force"));
        }
        for (file, text) in &files {
            std::fs::create_dir_all(folder)
                .and_then(|()| std::fs::write(file, text))
                .map_err(|cause| Error::io(file, &cause))?;
        }
        Ok(files.map(|(file, _)| file).into())
    }

    fn schedule(&self) -> Result<String> {
        let row = |Entry { time, who, at, what }: &Entry| {
            let Happening::Act { text, spot } = what else { return None };
            let (day, place) = (clock::day_of(*time).to_string(), self.world.labels[*spot].clone());
            Some(vec![
                self.name(*who).into(),
                day,
                clock::text(*time),
                place,
                at.0.to_string(),
                at.1.to_string(),
                text.clone(),
            ])
        };
        let acts = self.log.iter().filter(|entry| matches!(entry.what, Happening::Act { .. }));
        numbered(
            "resident day time place x y activity",
            acts.sorted_by_key(|entry| entry.who).filter_map(row),
        )
    }

    fn dialogue(&self) -> Result<String> {
        // Conversations of the same minute are interleaved in the log.
        let scene = |Entry { time, who, what, .. }: &Entry| match what {
            Happening::Say { to, .. } => Some((*time, *who.min(to), *who.max(to))),
            _ => None,
        };
        let row = |entry: &Entry| {
            let (Happening::Say { to, text, .. }, (time, one, other)) =
                (&entry.what, scene(entry)?)
            else {
                return None;
            };
            let scene = format!(
                "Day {} {} {} and {}",
                clock::day_of(time),
                clock::text(time),
                self.name(one),
                self.name(other)
            );
            let place = self.world.labels[self.world.place_at(entry.at)].clone();
            Some(vec![
                scene,
                self.name(entry.who).into(),
                text.clone(),
                String::new(),
                self.name(*to).into(),
                place,
            ])
        };
        let lines = self
            .log
            .iter()
            .filter(|entry| scene(entry).is_some())
            .sorted_by_key(|entry| scene(entry));
        numbered("scene speaker text action_id listener place", lines.filter_map(row))
    }
}

fn numbered(columns: &str, rows: impl Iterator<Item = Vec<String>>) -> Result<String> {
    let header = ["id"].into_iter().chain(columns.split(' ')).map(String::from).collect();
    let rows = rows.zip(1_usize..).map(|(row, id)| [vec![id.to_string()], row].concat());
    texts_as_csv([header].into_iter().chain(rows))
}
