//! Data for the web page's pictures: a table as a grid, a level as a plan, and a map of the levels.

use super::images::IndexedFiles;
use super::{AskOptions, Project};
use crate::answer::{ArtFiles, Grid, LevelMap, LevelObject, LevelPlan, Order};
use crate::link::Linker;
use crate::query::Shape;
use crate::record::Kind;
use crate::sync::other::State;
use crate::util::error::{Error, Result};
use crate::util::text::some_of;

impl Project {
    /// Returns a page of the table that `handle` names. If the handle names a row, the grid has
    /// only that row.
    pub fn grid(
        &self,
        handle: &str,
        order: Option<Order<'_>>,
        options: &AskOptions,
    ) -> Result<Grid> {
        self.with_linker(options, |linker| {
            let found = self.only_match(handle, None, linker)?;
            let table = linker
                .graph
                .lineage(&found)
                .find(|above| above.kind == Kind::Table)
                .ok_or_else(|| {
                    Error::new("bad-argument", format!("`{handle}` is no table, and is in none"))
                })?;
            let names: Vec<String> =
                linker.columns(&table).iter().map(|column| column.name.clone()).collect();
            if let Some(Order::Rising(name) | Order::Falling(name)) = order
                && !names.iter().any(|known| known == name)
            {
                return Err(Error::new("bad-argument", format!("there is no column `{name}`"))
                    .hint(format!("use one of: {}", some_of(&names, 30))));
            }
            let page = options.page().range(Shape::List);
            let row = (found.kind == Kind::Row).then(|| std::slice::from_ref(&found));
            Ok(Grid::of(&table, row, order, page, linker))
        })
    }

    /// Returns the layout of the level that `handle` names or is part of. By default the number of
    /// objects is not limited.
    pub fn level_plan(&self, handle: &str, options: &AskOptions) -> Result<LevelPlan> {
        self.with_linker(options, |linker| self.plan(handle, None, options, linker))
    }

    /// As [`Project::level_plan`], with the level's tiles and sprites. `revision` is one of git's.
    pub fn level_art(
        &self,
        handle: &str,
        revision: Option<&str>,
        options: &AskOptions,
    ) -> Result<LevelPlan> {
        let plan = |linker: &Linker<'_>, state: Option<&State>| {
            self.plan(handle, Some(&IndexedFiles { project: self, linker, state }), options, linker)
        };
        match revision {
            Some(revision) => {
                self.at_git_revision(revision, options, |linker, state| plan(linker, Some(state)))
            }
            None => self.with_linker(options, |linker| plan(linker, None)),
        }
    }

    fn plan(
        &self,
        handle: &str,
        files: Option<&dyn ArtFiles>,
        options: &AskOptions,
        linker: &Linker<'_>,
    ) -> Result<LevelPlan> {
        let level = linker.level_around(&self.only_match(handle, None, linker)?);
        if !level.kind.is_placed() {
            return Err(Error::new(
                "bad-argument",
                format!("`{handle}` is no level, and is in none"),
            ));
        }
        let limit = options.limit.filter(|limit| *limit > 0).unwrap_or(usize::MAX);
        Ok(LevelPlan::of(&level, limit, files, linker))
    }

    /// Returns the object of a level that has this id, or this key in the level's plan.
    pub fn level_object(&self, key: &str, options: &AskOptions) -> Result<LevelObject> {
        self.with_linker(options, |linker| {
            LevelObject::find(key, linker)
                .ok_or_else(|| Error::new("no-match", format!("there is no object `{key}`")))
        })
    }

    /// Returns the graph of which level leads to which.
    pub fn level_map(&self, options: &AskOptions) -> Result<LevelMap> {
        self.with_linker(options, |linker| Ok(LevelMap::of(linker)))
    }
}
