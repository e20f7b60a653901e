//! Reads cell notes, in which designers often explain a column. Calamine does not read them.

use crate::extract::package::Package;
use crate::extract::table::grid::{Sheet, position};
use crate::record::Unread;

/// Adds the notes of an xlsx file to its sheets.
pub fn add(bytes: &[u8], sheets: &mut [Sheet]) -> Result<(), Unread> {
    let mut package = Package::open(bytes)?;
    let main = package.main_part();
    let parts = package.relations(&main);
    for entry in package.tree(&main)?.unwrap_or_default().find("sheet") {
        let sheet =
            sheets.iter_mut().find(|sheet| Some(sheet.name.as_str()) == entry.attribute("name"));
        let Some((sheet, part)) =
            sheet.zip(parts.iter().find(|part| Some(part.id.as_str()) == entry.attribute("id")))
        else {
            continue;
        };
        for list in
            package.relations(&part.target).iter().filter(|relation| relation.kind == "comments")
        {
            for comment in package.tree(&list.target)?.unwrap_or_default().find("comment") {
                let text: String = comment.find("t").iter().map(|run| run.text.as_str()).collect();
                let place =
                    comment.attribute("ref").and_then(position).filter(|_| !text.trim().is_empty());
                sheet.notes.extend(place.map(|place| (place, text.trim().to_owned())));
            }
        }
    }
    Ok(())
}
