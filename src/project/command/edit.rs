//! `edit`: changes tables and assets. The command line has its own, richer form of this.

use super::prelude::*;
use crate::{Edit, EditOptions};

#[derive(Deserialize, JsonSchema)]
struct EditTables {
    #[schemars(extend("contentMediaType" = "application/json"))]
    edits: String,
    #[serde(default)]
    apply: bool,
    #[serde(default)]
    force: bool,
}

/// The front ends that offer the command.
pub fn commands() -> Vec<Command> {
    let description = concat!(
        "Change rows, assets or objects; writes only with apply. edits is JSON: ",
        r#"[{"row":"Cards[4]","set":{"hp":1}},{"table":"Cards","add":{"id":9}},"#,
        r#"{"row":"Cards[5]","delete":true},{"handle":"Imp.prefab","copy":"Orc","set":{"hp*":2,"drops[]+":"Axe"}}]"#,
    );
    vec![EditTables::on(Mcp, "edit", description).effect(Effect::WritesFiles)]
}

impl Run for EditTables {
    fn run(&self, context: &Context<'_>) -> Result<Reply> {
        let options = EditOptions { apply: self.apply, force: self.force };
        Ok(Reply::text(context.project.edit(&Edit::batch(&self.edits)?, options)?.describe()))
    }
}
