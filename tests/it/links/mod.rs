//! Which uses `refs` finds, and which it leaves out.

mod by_name;
mod cpp;
mod csharp_names;
mod csharp_types;
mod initialisers;
mod javascript;
mod lua;
mod narrowing;
mod overloads;
mod scopes;
mod syntax;
mod variables;

use percept::{Certainty, Hit, Request};

use crate::support::TestProject;

/// The users by name: `~` before an inferred one, `?` before a possible one.
#[track_caller]
fn check(files: &[(&str, &str)], cases: &[(&str, &str)]) {
    let project = TestProject::new(files);
    for (handle, expected) in cases {
        let answer = project.ask(Request::refs(*handle));
        let name = |hit: &Hit| match hit.links[0].certainty {
            Certainty::Declared => hit.name.clone(),
            Certainty::Inferred => format!("~{}", hit.name),
            Certainty::Possible => format!("?{}", hit.name),
        };
        assert_eq!(
            answer.results().chain(answer.possible()).map(name).collect::<Vec<_>>().join(" "),
            *expected,
            "{handle}"
        );
    }
}
