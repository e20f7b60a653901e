//! Data for the web page's pictures: a table as a grid, a level as a plan, and a map of the levels.

use super::{AskOptions, Project};
use crate::answer::{Grid, LevelMap, LevelPlan, Order};
use crate::query::Shape;
use crate::record::Kind;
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
            let row = (found.kind == Kind::Row).then_some(&found);
            Ok(Grid::of(&table, row, order, page, linker))
        })
    }

    /// Returns the layout of the level that `handle` names or is part of. By default the number of
    /// objects is not limited.
    pub fn level_plan(&self, handle: &str, options: &AskOptions) -> Result<LevelPlan> {
        self.with_linker(options, |linker| {
            let level = linker.level_around(&self.only_match(handle, None, linker)?);
            if !level.kind.is_placed() {
                return Err(Error::new(
                    "bad-argument",
                    format!("`{handle}` is no level, and is in none"),
                ));
            }
            Ok(LevelPlan::of(
                &level,
                options.limit.filter(|limit| *limit > 0).unwrap_or(usize::MAX),
                linker,
            ))
        })
    }

    /// Returns the graph of which level leads to which.
    pub fn level_map(&self, options: &AskOptions) -> Result<LevelMap> {
        self.with_linker(options, |linker| Ok(LevelMap::of(linker)))
    }
}
