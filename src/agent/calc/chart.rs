//! Draws the charts of `plot` as SVG.

use itertools::Itertools;
use plotters::prelude::{
    BLACK, ChartBuilder, Circle, Color, IntoDrawingArea, LineSeries, RGBColor, Rectangle,
    SVGBackend, SeriesLabelPosition, WHITE,
};
use serde::Deserialize;
use serde_json::Value as Json;

use crate::util::text::{one_line, printable};

const MAX_POINTS: usize = 20_000;
const MAX_BINS: usize = 200;
/// The colours of Okabe and Ito, which colour-blind readers can tell apart.
const COLOURS: [RGBColor; 6] = [
    RGBColor(0, 114, 178),
    RGBColor(230, 159, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(213, 94, 0),
    RGBColor(86, 180, 233),
];

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Sort {
    Line,
    Bar,
    Scatter,
    Histogram,
}

#[derive(Deserialize)]
struct Chart {
    kind: Sort,
    /// Numbers, or the names of categories.
    x: Vec<Json>,
    series: Vec<(String, Vec<f64>)>,
    title: String,
    x_label: String,
    y_label: String,
    bins: usize,
}

/// Returns the SVG of a chart, or says what is wrong with it.
pub fn svg(arguments: Json) -> Result<String, String> {
    let mut chart: Chart = serde_json::from_value(arguments)
        .map_err(|error| format!("plot cannot draw that: {error}"))?;
    let count: usize = chart.series.iter().map(|(_, values)| values.len()).sum();
    let (mut xs, mut step) = (
        chart
            .x
            .iter()
            .map(Json::as_f64)
            .collect::<Option<Vec<_>>>()
            .filter(|_| chart.kind != Sort::Bar),
        1.0,
    );
    if count == 0 || count > MAX_POINTS && chart.kind != Sort::Histogram {
        return Err(format!("plot takes from 1 to {MAX_POINTS} values, and got {count}"));
    } else if chart
        .series
        .iter()
        .flat_map(|(_, values)| values)
        .chain(xs.iter().flatten())
        .any(|value| value.abs() > 1e15)
    {
        return Err("plot takes no number above 1e15".into());
    } else if chart.kind == Sort::Histogram {
        let (middles, width) = chart.count_into_bins();
        (xs, step) = (Some(middles), width);
    } else if chart.series.iter().any(|(_, values)| values.len() != chart.x.len()) {
        return Err("plot needs as many values of y as of x".into());
    }
    let mut text = String::new();
    chart.draw(xs, step, &mut text).map_err(|error| error.to_string())?;
    Ok(text)
}

fn bounds(values: impl Iterator<Item = f64>) -> (f64, f64) {
    values.minmax_by(f64::total_cmp).into_option().unwrap_or_default()
}

fn label(text: &str, max_chars: usize) -> String {
    printable(&one_line(text, max_chars))
}

impl Chart {
    /// Replaces the values by their counts. Returns the middles of the bins, and their width.
    fn count_into_bins(&mut self) -> (Vec<f64>, f64) {
        let all = || self.series.iter().flat_map(|(_, values)| values.iter().copied());
        let ((least, most), bins) = (bounds(all()), self.bins.clamp(1, MAX_BINS) as f64);
        // Whole numbers get bins of a whole width, so that none falls between two values.
        let (start, width) = if all().all(|value| value.fract() == 0.0) || least == most {
            (least - 0.5, ((most - least + 1.0) / bins).ceil())
        } else {
            (least, (most - least) / bins)
        };
        let count = ((most - start) / width).ceil().clamp(1.0, bins) as usize;
        for (_, values) in &mut self.series {
            let mut counts = vec![0.0; count];
            values.iter().for_each(|value| {
                counts[(((value - start) / width) as usize).min(count - 1)] += 1.0
            });
            *values = counts;
        }
        ((0..count).map(|bin| start + (bin as f64 + 0.5) * width).collect(), width)
    }

    /// Without `numbers`, the values of x are categories. `step` is the room of one group of bars.
    fn draw(
        &self,
        numbers: Option<Vec<f64>>,
        step: f64,
        text: &mut String,
    ) -> Result<(), Box<dyn std::error::Error>> {
        let xs = numbers
            .clone()
            .unwrap_or_else(|| (0..self.x.len()).map(|index| index as f64).collect());
        let has_bars = matches!(self.kind, Sort::Bar | Sort::Histogram);
        let (left, right) = bounds(xs.iter().copied());
        let (low, high) = bounds(
            self.series
                .iter()
                .flat_map(|(_, values)| values.iter().copied())
                .chain(has_bars.then_some(0.0)),
        );
        let room = |from: f64, to: f64| {
            if from == to { from.abs().max(20.0) * 0.05 } else { (to - from) * 0.05 }
        };
        let side = if has_bars || numbers.is_none() { step * 0.6 } else { room(left, right) };
        let area = SVGBackend::with_string(text, (720, 440)).into_drawing_area();
        area.fill(&WHITE)?;
        let mut chart = ChartBuilder::on(&area)
            .caption(label(&self.title, 80), ("sans-serif", 20))
            .margin(12)
            .x_label_area_size(44)
            .y_label_area_size(64)
            .build_cartesian_2d(
                left - side..right + side,
                if has_bars && low == 0.0 { low } else { low - room(low, high) }
                    ..high + room(low, high),
            )?;
        let number = |value: &f64| ((value * 1e6).round() / 1e6 + 0.0).to_string();
        let name = |at: &f64| match self
            .x
            .get(at.round() as usize)
            .filter(|_| (at - at.round()).abs() < 1e-6 && *at > -0.5)
        {
            _ if numbers.is_some() => number(at),
            name => name
                .map(|name| label(&name.as_str().map_or(name.to_string(), String::from), 20))
                .unwrap_or_default(),
        };
        chart
            .configure_mesh()
            .disable_x_mesh()
            .max_light_lines(0)
            .x_labels(if numbers.is_some() { 10 } else { self.x.len().min(15) + 2 })
            .x_label_formatter(&name)
            .y_label_formatter(&number)
            .x_desc(label(&self.x_label, 80))
            .y_desc(label(&self.y_label, 60))
            .label_style(("sans-serif", 14))
            .draw()?;
        let width =
            step * if self.kind == Sort::Bar { 0.8 } else { 0.96 } / self.series.len() as f64;
        for (index, ((name, values), colour)) in
            self.series.iter().zip(COLOURS.into_iter().cycle()).enumerate()
        {
            let (points, shift) = (
                xs.iter().copied().zip(values.iter().copied()),
                (index as f64 - self.series.len() as f64 / 2.0) * width,
            );
            let drawn = match self.kind {
                Sort::Line => chart.draw_series(LineSeries::new(points, colour.stroke_width(2)))?,
                Sort::Scatter => {
                    chart.draw_series(points.map(|point| Circle::new(point, 3, colour.filled())))?
                }
                _ => chart.draw_series(points.map(|(x, y)| {
                    Rectangle::new([(x + shift, 0.0), (x + shift + width, y)], colour.filled())
                }))?,
            };
            drawn.label(label(name, 40)).legend(move |(x, y)| {
                Rectangle::new([(x, y - 5), (x + 12, y + 5)], colour.filled())
            });
        }
        if self.series.len() > 1 {
            chart
                .configure_series_labels()
                .position(SeriesLabelPosition::UpperLeft)
                .background_style(WHITE.mix(0.8))
                .border_style(BLACK)
                .draw()?;
        }
        Ok(area.present()?)
    }
}
