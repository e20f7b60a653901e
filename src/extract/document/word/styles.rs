//! Styles. Their ids are localised, or mere numbers, so only a style's outline level and name say what it is.

use rustc_hash::FxHashMap;

use crate::extract::xml::Element;

/// What a style, a paragraph or a run sets. What it leaves open comes from the one that it is based on.
#[derive(Clone, Debug, Default)]
pub struct Format {
    /// 0 is a title and 1 the highest heading; 10 is body text.
    pub level: Option<u8>,
    /// In half points.
    pub size: Option<u32>,
    pub is_bold: Option<bool>,
    pub is_struck: Option<bool>,
    pub list: Option<String>,
    pub list_level: Option<usize>,
    /// It is an entry of a table of contents.
    pub is_contents: bool,
}

pub const BODY_LEVEL: u8 = 10;

#[derive(Default)]
pub struct Styles {
    by_id: FxHashMap<String, (Format, Option<String>)>,
    defaults: Format,
    default_id: Option<String>,
}

impl Format {
    /// Of anything that has `pPr` or `rPr` in it.
    pub fn of(holder: &Element) -> Format {
        let (paragraph, run) = (holder.child("pPr"), holder.child("rPr"));
        fn value<'a>(properties: Option<&'a Element>, name: &str) -> Option<&'a str> {
            properties?.child(name)?.attribute("val")
        }
        // A switch that is present may still be off.
        let switch = |name: &str| {
            Some(!matches!(run?.child(name)?.attribute("val"), Some("0" | "false" | "off")))
        };
        let list = paragraph.and_then(|properties| properties.child("numPr"));
        Format {
            level: value(paragraph, "outlineLvl")
                .and_then(|level| level.parse::<u8>().ok())
                .map(|level| level.min(9) + 1),
            size: value(run, "sz")
                .and_then(|size| size.parse::<f32>().ok())
                .map(|size| size as u32),
            is_bold: switch("b"),
            is_struck: [switch("strike"), switch("dstrike")].into_iter().flatten().max(),
            list: value(list, "numId").map(String::from),
            list_level: value(list, "ilvl").and_then(|level| level.parse().ok()),
            is_contents: false,
        }
    }

    pub fn over(self, base: &Format) -> Format {
        Format {
            level: self.level.or(base.level),
            size: self.size.or(base.size),
            is_bold: self.is_bold.or(base.is_bold),
            is_struck: self.is_struck.or(base.is_struck),
            list: self.list.or_else(|| base.list.clone()),
            list_level: self.list_level.or(base.list_level),
            is_contents: self.is_contents || base.is_contents,
        }
    }
}

impl Styles {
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
            let value = |name: &str| style.child(name).and_then(|element| element.attribute("val"));
            let (id, name) = (
                style.attribute("styleId").unwrap_or_default(),
                value("name").unwrap_or_default().to_lowercase(),
            );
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
                    value("basedOn").map(String::from),
                ),
            );
        }
        styles
    }

    /// What a style sets, with those that it is based on.
    pub fn named(&self, id: &str) -> Format {
        let Some(own) = self.by_id.get(id) else {
            return Format { level: level_by_name(&id.to_lowercase()), ..Format::default() };
        };
        let line = std::iter::successors(Some(own), |(_, base)| self.by_id.get(base.as_ref()?));
        line.take(20).fold(Format::default(), |format, (base, _)| format.over(base))
    }

    pub fn of_paragraph(&self, paragraph: &Element) -> Format {
        let id = paragraph
            .child("pPr")
            .and_then(|properties| properties.child("pStyle")?.attribute("val"))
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
