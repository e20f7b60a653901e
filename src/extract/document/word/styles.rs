//! Reads Word's styles. Their ids are localised or mere numbers, so only a style's outline level
//! and name say what it is.

use std::str::FromStr;

use rustc_hash::FxHashMap;

use crate::extract::xml::Element;

/// The formatting that a style, a paragraph or a run sets. What is `None` comes from the style that
/// it is based on.
#[derive(Clone, Debug, Default)]
pub struct Format {
    /// The outline level: 0 for a title, 1 for the highest heading, and 10 for body text.
    pub level: Option<u8>,
    /// The size of the text, in half points.
    pub size: Option<u32>,
    /// Whether the text is bold.
    pub is_bold: Option<bool>,
    /// Whether the text is struck through.
    pub is_struck: Option<bool>,
    /// Whether Word neither shows nor prints the text.
    pub is_hidden: Option<bool>,
    /// Whether the text is raised or lowered.
    pub script: Option<Script>,
    /// The font of its Latin letters.
    pub font: Option<String>,
    /// The id of the list that the paragraph is in.
    pub list: Option<String>,
    /// The paragraph's depth in that list.
    pub list_level: Option<usize>,
    /// Whether the paragraph is an entry in a table of contents.
    pub is_contents: bool,
}

/// Where text stands against the line.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Script {
    #[default]
    Baseline,
    Superscript,
    Subscript,
}

/// The outline level of body text.
pub const BODY_LEVEL: u8 = 10;

/// A document's styles.
#[derive(Default)]
pub struct Styles {
    /// Each style's own format, and the id of the style that it is based on.
    by_id: FxHashMap<String, (Format, Option<String>)>,
    defaults: Format,
    default_id: Option<String>,
}

impl Element {
    /// The attribute `val` of the first child called `name`, which is how Word stores a setting.
    pub(super) fn value(&self, name: &str) -> Option<&str> {
        self.child(name)?.attribute("val")
    }
}

/// The setting `name` among `properties`, if it is a number.
pub fn child_number<T: FromStr>(properties: Option<&Element>, name: &str) -> Option<T> {
    properties?.value(name)?.parse().ok()
}

impl Format {
    /// Reads the format of an element that has `pPr` or `rPr` in it.
    pub fn of(holder: &Element) -> Format {
        let paragraph = holder.child("pPr");
        let run = holder.child("rPr");
        // A switch that is present may still be off.
        let switch = |name: &str| {
            Some(!matches!(run?.child(name)?.attribute("val"), Some("0" | "false" | "off")))
        };
        let list = paragraph.and_then(|properties| properties.child("numPr"));
        Format {
            level: child_number(paragraph, "outlineLvl").map(|level: u8| level.min(9) + 1),
            size: child_number(run, "sz").map(|size: f32| size as u32),
            is_bold: switch("b"),
            is_struck: [switch("strike"), switch("dstrike")].into_iter().flatten().max(),
            is_hidden: switch("vanish"),
            script: run.and_then(|run| run.value("vertAlign")).map(|place| match place {
                "superscript" => Script::Superscript,
                "subscript" => Script::Subscript,
                _ => Script::Baseline,
            }),
            font: run.and_then(|run| run.child("rFonts")?.attribute("ascii")).map(String::from),
            list: list.and_then(|list| list.value("numId")).map(String::from),
            list_level: child_number(list, "ilvl"),
            is_contents: false,
        }
    }

    /// Fills what this format leaves open from `base`.
    pub fn over(self, base: &Format) -> Format {
        Format {
            level: self.level.or(base.level),
            size: self.size.or(base.size),
            is_bold: self.is_bold.or(base.is_bold),
            is_struck: self.is_struck.or(base.is_struck),
            is_hidden: self.is_hidden.or(base.is_hidden),
            script: self.script.or(base.script),
            font: self.font.or_else(|| base.font.clone()),
            list: self.list.or_else(|| base.list.clone()),
            list_level: self.list_level.or(base.list_level),
            is_contents: self.is_contents || base.is_contents,
        }
    }
}

impl Styles {
    /// Reads the document's styles part.
    pub fn read(part: &Element) -> Styles {
        let mut styles = Styles {
            defaults: part
                .find("rPrDefault")
                .first()
                .map(|defaults| Format::of(defaults))
                .unwrap_or_default(),
            ..Styles::default()
        };
        for style in part.all("style") {
            let id = style.attribute("styleId").unwrap_or_default();
            let name = style.value("name").unwrap_or_default().to_lowercase();
            let own = Format::of(style);
            let level =
                if name == "title" { Some(0) } else { own.level.or_else(|| level_by_name(&name)) };
            if style.attribute("default").is_some_and(|flag| flag == "1" || flag == "true")
                && style.attribute("type") == Some("paragraph")
            {
                styles.default_id = Some(id.to_owned());
            }
            styles.by_id.insert(
                id.to_owned(),
                (
                    Format { level, is_contents: name.starts_with("toc "), ..own },
                    style.value("basedOn").map(String::from),
                ),
            );
        }
        styles
    }

    /// The format of a style, with what it takes from the styles that it is based on.
    pub fn named(&self, id: &str) -> Format {
        let Some(own) = self.by_id.get(id) else {
            return Format { level: level_by_name(&id.to_lowercase()), ..Format::default() };
        };
        let line = std::iter::successors(Some(own), |(_, base)| self.by_id.get(base.as_ref()?));
        line.take(20).fold(Format::default(), |format, (base, _)| format.over(base))
    }

    /// The whole format of a paragraph: its own, then its style's, then the document's defaults.
    pub fn of_paragraph(&self, paragraph: &Element) -> Format {
        let id = paragraph
            .child("pPr")
            .and_then(|properties| properties.value("pStyle"))
            .or(self.default_id.as_deref());
        Format::of(paragraph).over(&self.named(id.unwrap_or_default())).over(&self.defaults)
    }
}

fn level_by_name(name: &str) -> Option<u8> {
    let digit =
        ["heading", "标题", "標題", "見出し", "überschrift", "titre", "título", "заголовок"]
            .iter()
            .find_map(|word| name.strip_prefix(word))?;
    digit.trim().parse().ok().filter(|level| (1..=9).contains(level))
}
