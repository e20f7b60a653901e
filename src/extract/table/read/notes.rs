//! Reads the notes, comments and text boxes of an xlsx sheet, in which designers explain it.

use crate::extract::drawing;
use crate::extract::package::Package;
use crate::extract::table::grid::position;
use crate::extract::xml::Element;
use crate::record::Unread;

/// Excel stores each thread as a note too, after a notice that ends so in every language.
const END_OF_NOTICE: &str = "linkid=870924";

/// What is written on a sheet outside its cells.
#[derive(Default)]
pub struct Remarks {
    /// Each note or comment, after its row and column.
    pub notes: Vec<((u32, u32), String)>,
    pub text_boxes: Vec<String>,
}

impl Remarks {
    /// Reads the parts that belong to `sheet`. `people` are the lists of the authors of comments.
    pub fn read(
        package: &mut Package<'_>,
        sheet: &str,
        people: &[Element],
    ) -> Result<Remarks, Unread> {
        let threads = package.related(sheet, "threadedComment")?;
        let comments = threads.iter().flat_map(|list| &list.children);
        let mut notes: Vec<_> = comments.filter_map(|comment| threaded(comment, people)).collect();
        let has_threads = !notes.is_empty();
        for note in package.related(sheet, "comments")?.iter().flat_map(|list| list.find("comment"))
        {
            let whole: String = note.find("t").iter().map(|run| run.text.as_str()).collect();
            let text = match whole.split_once(END_OF_NOTICE) {
                Some(_) if has_threads => "",
                Some((_, thread)) => thread.trim(),
                None => whole.trim(),
            };
            let place = note.attribute("ref").and_then(position).filter(|_| !text.is_empty());
            notes.extend(place.map(|place| (place, text.to_owned())));
        }
        let mut text_boxes = Vec::new();
        for part in package.relations(sheet).iter().filter(|part| part.kind == "drawing") {
            // A picture that cannot be parsed is no reason to lose the cells.
            let shapes = package.tree(&part.target).ok().flatten().unwrap_or_default();
            let texts = shapes.find("txBody").into_iter().map(drawing::text);
            text_boxes.extend(
                texts.filter(|text| !text.is_empty()).map(|text| format!("[text box] {text}")),
            );
            let diagrams = package.related(&part.target, "diagramData").unwrap_or_default();
            text_boxes.extend(diagrams.iter().filter_map(drawing::diagram));
        }
        text_boxes.dedup();
        Ok(Remarks { notes, text_boxes })
    }
}

/// One comment or reply, with its author.
fn threaded(comment: &Element, people: &[Element]) -> Option<((u32, u32), String)> {
    let mut people = people.iter().flat_map(|list| &list.children);
    let author = people.find(|person| person.attribute("id") == comment.attribute("personId"));
    let author = author.and_then(|person| person.attribute("displayName"));
    let text = [
        if comment.attribute("done") == Some("1") { "(resolved) " } else { "" },
        &author.map(|name| format!("{name}: ")).unwrap_or_default(),
        comment.child("text")?.text.trim(),
    ];
    Some((position(comment.attribute("ref")?)?, text.concat()))
}
