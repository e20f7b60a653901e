//! Which level leads to which.

use schemars::JsonSchema;
use serde::Serialize;

use crate::answer::named::Named;
use crate::link::Linker;
use crate::record::Certainty;

/// The levels and the ways between them. `schemas/levels.json` describes what it serializes to.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct LevelMap {
    /// Without the prefabs and scenes that are placed in others.
    levels: Vec<Named>,
    routes: Vec<Route>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
struct Route {
    /// A level, or a script that no level is known to run.
    from: Named,
    to: Named,
    /// The object or function that names `to`.
    through: Named,
    certainty: Certainty,
}

impl LevelMap {
    /// Finds all levels and routes.
    pub(crate) fn of(linker: &Linker<'_>) -> LevelMap {
        let ((levels, routes), named) = (linker.routes(), |node| Named::of(node, linker));
        let routes = routes.iter().map(|route| Route {
            from: named(&route.from),
            to: named(&route.to),
            through: named(&route.through),
            certainty: route.certainty,
        });
        LevelMap { levels: levels.iter().map(named).collect(), routes: routes.collect() }
    }
}
