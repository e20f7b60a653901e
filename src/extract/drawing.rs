//! The words in the drawings that Word and Excel share: shapes, SmartArt and charts.

use itertools::Itertools;

use super::xml::Element;

/// A longer series of a chart is cut.
const MAX_POINTS: usize = 50;

/// The text of a shape, with ` / ` between its paragraphs. Struck-out text stands between `~~`.
pub fn text(shape: &Element) -> String {
    let run = |run: &Element| {
        let strike = run.child("rPr").and_then(|properties| properties.attribute("strike"));
        match run.child("t").map(|text| &text.text) {
            Some(text) if strike.is_some_and(|strike| strike != "noStrike") => {
                format!("~~{text}~~")
            }
            Some(text) => text.clone(),
            None => if run.name == "br" { " / " } else { "" }.to_owned(),
        }
    };
    let paragraphs = shape.find("p").into_iter();
    let lines = paragraphs.map(|paragraph| paragraph.children.iter().map(run).collect::<String>());
    lines.filter(|line| !line.trim().is_empty()).join(" / ")
}

/// The words of the data part of SmartArt, as one line.
pub fn diagram(part: &Element) -> Option<String> {
    let boxes = part.find("pt").into_iter().map(text).filter(|text| !text.is_empty()).join("; ");
    (!boxes.is_empty()).then(|| format!("[diagram] {boxes}"))
}

/// The title of a chart and the values that it shows, as one line.
pub fn chart(part: &Element) -> Option<String> {
    let series = |series: &Element| {
        let values = |holders: [&str; 2]| -> Vec<(&str, &str)> {
            let points = holders
                .iter()
                .filter_map(|name| series.child(name))
                .flat_map(|holder| holder.find("pt"));
            points
                .filter_map(|point| Some((point.attribute("idx")?, &*point.child("v")?.text)))
                .take(MAX_POINTS)
                .collect()
        };
        let labels = values(["cat", "xVal"]);
        let mut points = values(["val", "yVal"]).into_iter().map(|(index, value)| {
            let label = labels.iter().find(|(own, _)| *own == index);
            label.map_or(value.to_owned(), |(_, label)| format!("{label}={value}"))
        });
        let name = series.child("tx").and_then(|name| name.find("v").pop());
        name.map(|name| format!("{}: ", name.text)).unwrap_or_default() + &points.join(", ")
    };
    let titles = part.find("title").into_iter().map(text);
    let all = titles.chain(part.find("ser").into_iter().map(series));
    let line = all.filter(|text| !text.is_empty()).join("; ");
    (!line.is_empty()).then(|| format!("[chart] {line}"))
}
