//! Works out the automatic numbers of lists and headings. They are not in the text, but "see 2.1"
//! refers to them.

use rustc_hash::FxHashMap;

use crate::extract::xml::Element;

const LEVELS: usize = 9;

#[derive(Clone, Default)]
struct Level {
    format: String,
    /// The label's pattern, such as `%1.%2`.
    pattern: String,
    start: u32,
}

/// A document's lists, and how far each has counted.
#[derive(Default)]
pub struct Numbering {
    /// For the id of each list, its levels and the key of its counters.
    lists: FxHashMap<String, (Vec<Level>, String)>,
    counters: FxHashMap<String, [Option<u32>; LEVELS]>,
}

impl Numbering {
    /// Reads the document's numbering part.
    pub fn read(part: &Element) -> Numbering {
        let place = |element: &Element| {
            element.attribute("ilvl")?.parse::<usize>().ok().filter(|place| *place < LEVELS)
        };
        let mut numbering = Numbering::default();
        for list in part.all("num") {
            let id = list.attribute("numId").unwrap_or_default();
            let shared = list.value("abstractNumId").unwrap_or_default();
            let definition = part
                .all("abstractNum")
                .find(|found| found.attribute("abstractNumId") == Some(shared));
            let mut levels = vec![Level::default(); LEVELS];
            for level in
                definition.into_iter().flat_map(|found| found.all("lvl")).chain(list.find("lvl"))
            {
                let text = |name: &str| level.value(name).unwrap_or_default().to_owned();
                if let Some(place) = place(level) {
                    levels[place] = Level {
                        format: text("numFmt"),
                        pattern: text("lvlText"),
                        start: text("start").parse().unwrap_or(1),
                    };
                }
            }
            let restarts: Vec<(usize, u32)> = list
                .all("lvlOverride")
                .filter_map(|level| {
                    Some((place(level)?, level.value("startOverride")?.parse().ok()?))
                })
                .collect();
            restarts.iter().for_each(|(place, start)| levels[*place].start = *start);
            // Lists that share a definition continue each other's count, unless one restarts.
            let counters =
                if restarts.is_empty() { format!("shared {shared}") } else { id.to_owned() };
            numbering.lists.insert(id.to_owned(), (levels, counters));
        }
        numbering
    }

    /// Counts a list's next item, and returns its label. The label is empty if Word shows none.
    pub fn next(&mut self, list: &str, level: usize) -> String {
        let Some((levels, counters)) = self.lists.get(list).filter(|_| level < LEVELS) else {
            return String::new();
        };
        let counts = self.counters.entry(counters.clone()).or_default();
        counts[level] =
            Some(counts[level].map_or(levels[level].start, |count| count.saturating_add(1)));
        counts[level + 1..].fill(None);
        match levels[level].format.as_str() {
            "none" => String::new(),
            "bullet" => "-".into(),
            _ => (0..=level).fold(levels[level].pattern.clone(), |label, above| {
                label.replace(
                    &format!("%{}", above + 1),
                    &spell(counts[above].unwrap_or(levels[above].start), &levels[above].format),
                )
            }),
        }
    }
}

fn spell(number: u32, format: &str) -> String {
    const ROMAN: [(u32, &str); 9] = [
        (100, "c"),
        (90, "xc"),
        (50, "l"),
        (40, "xl"),
        (10, "x"),
        (9, "ix"),
        (5, "v"),
        (4, "iv"),
        (1, "i"),
    ];
    let digit = |digit: u32| {
        "零一二三四五六七八九".chars().nth(digit as usize).into_iter().collect::<String>()
    };
    let spelt = match (format, number) {
        ("lowerLetter" | "upperLetter", 1..=260) => char::from(b'a' + ((number - 1) % 26) as u8)
            .to_string()
            .repeat((number as usize - 1) / 26 + 1),
        ("lowerRoman" | "upperRoman", 1..=399) => {
            ROMAN
                .iter()
                .fold((number, String::new()), |(rest, text), (worth, sign)| {
                    (rest % worth, text + &sign.repeat((rest / worth) as usize))
                })
                .1
        }
        (_, 1..=9) if format.contains("Counting") || format.contains("ideograph") => digit(number),
        (_, 10..=99) if format.contains("Counting") => format!(
            "{}十{}",
            if number >= 20 { digit(number / 10) } else { String::new() },
            digit(number % 10).replace('零', "")
        ),
        ("decimalZero", _) => format!("{number:02}"),
        _ => number.to_string(),
    };
    if format.starts_with("upper") { spelt.to_uppercase() } else { spelt }
}
