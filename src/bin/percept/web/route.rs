//! Describes a route that is no command.

/// The name and JSON type of each argument.
type Parameters = &'static [(&'static str, &'static str)];

/// A route under `/api/`.
pub struct Route {
    pub name: &'static str,
    pub summary: &'static str,
    pub parameters: Parameters,
    /// Whether the arguments are posted as JSON instead of written in the URL.
    pub is_posted: bool,
}

impl Route {
    pub const fn get(name: &'static str, summary: &'static str, parameters: Parameters) -> Route {
        Route { name, summary, parameters, is_posted: false }
    }

    pub const fn post(name: &'static str, summary: &'static str, parameters: Parameters) -> Route {
        Route { name, summary, parameters, is_posted: true }
    }
}
