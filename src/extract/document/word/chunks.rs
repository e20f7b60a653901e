//! Reads the web pages, texts and documents that wikis and report tools embed in a Word file. Word
//! converts them when it opens the file, and this does the same.

use mailparse::parse_mail;

use crate::extract::html::{self, TEXT};
use crate::extract::package::{Package, ZIP_MAGIC};
use crate::extract::xml::Element;
use crate::record::path;
use crate::util::decode;
use crate::util::text::is_listed;

const BLOCKS: &str = "p div li dt dd pre blockquote section article header footer figure caption";

/// Converts the part called `name` to Word's own elements. Returns `None` for a format that is not
/// read, such as RTF.
pub fn convert(name: &str, bytes: Vec<u8>) -> Option<Element> {
    if bytes.starts_with(ZIP_MAGIC) {
        let mut package = Package::open(&bytes).ok()?;
        let main = package.main_part();
        return package.tree(&main).ok()?;
    }
    let page_in_mail = || {
        let mail = parse_mail(bytes.trim_ascii_start()).ok()?;
        mail.parts().find(|part| part.ctype.mimetype == "text/html")?.get_body().ok()
    };
    let text = page_in_mail().unwrap_or_else(|| decode::to_text(bytes));
    let mut writer = Writer::default();
    if text.starts_with("{\\rtf") {
        return None;
    } else if path::has_extension(name, "txt") {
        let line = |line| element("p", vec![run(line, &[])]);
        writer.blocks = text.lines().map(line).collect();
    } else {
        writer.add_block(&html::parse(&text), &[]);
    }
    Some(element("body", writer.blocks))
}

#[derive(Default)]
struct Writer {
    blocks: Vec<Element>,
    /// The runs of the paragraph that is being gathered.
    runs: Vec<Element>,
}

/// The name and value of each of Word's settings that applies to a run.
type Look<'a> = &'a [(&'a str, &'a str)];

impl Writer {
    fn add(&mut self, node: &Element, look: Look<'_>) {
        let style = node.attribute("style").unwrap_or_default().replace(' ', "");
        let own = match node.name.as_str() {
            "head" | "script" | "style" | "title" => return,
            _ if style.contains("display:none") => return,
            TEXT => return self.add_text(&node.text, look),
            "br" => return self.runs.push(element("br", Vec::new())),
            "img" => {
                return self.runs.push(Element {
                    attributes: node.attributes.clone(),
                    ..element("docPr", Vec::new())
                });
            }
            "table" => return self.add_table(node),
            name if is_listed(BLOCKS, name) || heading_level(name).is_some() => {
                return self.add_block(node, look);
            }
            "sup" => Some(("vertAlign", "superscript")),
            "sub" => Some(("vertAlign", "subscript")),
            "b" | "strong" => Some(("b", "1")),
            "s" | "del" | "strike" => Some(("strike", "1")),
            _ => style.contains("line-through").then_some(("strike", "1")),
        };
        let look: Vec<_> = own.into_iter().chain(look.iter().copied()).collect();
        node.children.iter().for_each(|child| self.add(child, &look));
    }

    fn add_text(&mut self, text: &str, look: Look<'_>) {
        let mut spaced: Vec<char> =
            text.chars().map(|c| if c.is_whitespace() { ' ' } else { c }).collect();
        spaced.dedup_by(|a, b| (*a, *b) == (' ', ' '));
        self.runs.push(run(&String::from_iter(spaced), look));
    }

    fn add_block(&mut self, node: &Element, look: Look<'_>) {
        self.end_paragraph();
        if let Some(level) = heading_level(&node.name) {
            self.runs.push(settings("pPr", &[("outlineLvl", &(level - 1).to_string())]));
        } else if node.name == "li" && node.child("p").is_none() {
            self.runs.push(run("- ", &[]));
        }
        node.children.iter().for_each(|child| self.add(child, look));
        self.end_paragraph();
    }

    fn add_table(&mut self, table: &Element) {
        self.end_paragraph();
        let count = |cell: &Element, name: &str| {
            cell.attribute(name)
                .and_then(|count| count.parse::<usize>().ok())
                .unwrap_or(1)
                .clamp(1, 64)
        };
        // For each column, how many more rows a cell from above covers, and how wide that cell is.
        let mut covered = [(0, 1); 64];
        let mut rows = Vec::new();
        for row in table.find("tr") {
            let mut own = row.children.iter().filter(|cell| is_listed("td th", &cell.name));
            let (mut cells, mut column) = (Vec::new(), 0);
            while let Some((rows_left, width)) = covered.get_mut(column) {
                let mut content = Writer::default();
                let merge = if *rows_left > 0 {
                    *rows_left -= 1;
                    "continue"
                } else if let Some(cell) = own.next() {
                    (*rows_left, *width) = (count(cell, "rowspan") - 1, count(cell, "colspan"));
                    content.add_block(cell, &[]);
                    "restart"
                } else {
                    break;
                };
                content
                    .blocks
                    .push(settings("tcPr", &[("gridSpan", &width.to_string()), ("vMerge", merge)]));
                cells.push(element("tc", content.blocks));
                column += *width;
            }
            rows.push(element("tr", cells));
        }
        self.blocks.push(element("tbl", rows));
    }

    fn end_paragraph(&mut self) {
        if !self.runs.is_empty() {
            self.blocks.push(element("p", std::mem::take(&mut self.runs)));
        }
    }
}

fn heading_level(tag: &str) -> Option<u8> {
    tag.strip_prefix('h')?.parse().ok().filter(|level| *level > 0)
}

fn element(name: &str, children: Vec<Element>) -> Element {
    Element { name: name.into(), children, ..Element::default() }
}

fn settings(name: &str, values: Look<'_>) -> Element {
    let setting = |(name, value): &(&str, &str)| Element {
        attributes: vec![("val".into(), (*value).into())],
        ..element(name, Vec::new())
    };
    element(name, values.iter().map(setting).collect())
}

fn run(text: &str, look: Look<'_>) -> Element {
    let text = Element { text: text.into(), ..element("t", Vec::new()) };
    element("r", vec![settings("rPr", look), text])
}
