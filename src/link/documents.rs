//! Follows the links of Markdown pages, as wikis and their exports write them.

use super::{Linker, Node, Resolution};
use crate::record::{Certainty, Key, Kind, path};
use crate::util::list::retain_best;

impl Linker<'_> {
    /// The file or section that a link leads to. A page may be named without its folder or `.md`,
    /// in any letter case, or by an alias.
    pub(super) fn linked_page(&self, from: &Node, link: &str) -> Resolution {
        let (written, heading) = link.split_once('\n').unwrap_or((link, ""));
        let written = written.trim().trim_start_matches("res://").trim_end_matches('/');
        let mut files = self.graph.answering(&Key::file(written));
        files.retain(Node::is_file);
        let spellings = [format!("{written}.md"), written.to_owned()];
        let at_place = path::ancestors(&from.path).find_map(|folder| {
            let mut places =
                spellings.iter().filter_map(|own| path::join(folder, own.trim_start_matches('/')));
            places.find_map(|place| files.iter().find(|file| file.path == place))
        });
        if let Some(file) = at_place {
            return Resolution::declared([self.section_of(file, heading)]);
        }
        let fold = |text: &str| path::composed(&text.to_lowercase());
        let ends_so = |file: &Node, own: &String| {
            path::strip_tail(&fold(&file.path), fold(own).trim_start_matches(['.', '/'])).is_some()
        };
        files.retain(|file| {
            file.kind != Kind::Folder && spellings.iter().any(|own| ends_so(file, own))
                || file.aliases().any(|alias| fold(alias) == fold(written))
        });
        retain_best(&mut files, |file| {
            (ends_so(file, &spellings[0]), path::shared_depth(&file.path, &from.path))
        });
        let certainty = if files.len() == 1 { Certainty::Inferred } else { Certainty::Possible };
        let targets = files.iter().map(|file| self.section_of(file, heading)).collect();
        Resolution::found(targets, certainty, "a page of that name")
    }

    /// The section whose heading has the letters of an anchor, or else the whole file.
    fn section_of(&self, file: &Node, anchor: &str) -> Node {
        let letters = |text: &str| -> String {
            text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
        };
        let wanted = letters(anchor.rsplit('#').next().unwrap_or(anchor));
        let is_page = !wanted.is_empty() && file.file().format.is_document();
        let mut records = self.graph.scan(file.version()).take_while(|_| is_page);
        records
            .find(|node| node.kind == Kind::Section && letters(&node.name) == wanted)
            .unwrap_or(file.clone())
    }
}
