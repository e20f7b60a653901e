//! The marks of a picture, and the ways of making them that all engines share.

use std::sync::LazyLock;

use indexmap::IndexMap;
use itertools::Itertools;
use regex::Regex;
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::Serialize;

use crate::link::{Linker, Resolution};
use crate::record::Value;
use crate::record::geometry::{Matrix, Point, Rectangle, Shape};

/// A picture of more tiles and sprites than this is cut off.
const MAX_STAMPS: usize = 2_000_000;
/// An image that would repeat more often than this along one side is stretched instead.
const MAX_REPEATS: f64 = 256.0;
/// The size of an image that is not there, where nothing else tells it.
const MISSING_SIZE: Point = [64.0; 2];

/// Red, green, blue and alpha, each from 0 to 1.
pub type Colour = [f32; 4];
pub const WHITE: Colour = [1.0; 4];

/// What the art is read from. Both methods give nothing for a file that is not indexed.
pub trait ArtFiles {
    fn text(&self, path: &str) -> Option<String>;

    /// The width and height in pixels.
    fn image_size(&self, path: &str) -> Option<Point>;
}

/// What a level looks like. All of it has y growing downward.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Art {
    pub images: Vec<Image>,
    pub pieces: Vec<Piece>,
    /// In the order in which they are painted.
    pub marks: Vec<Mark>,
    /// The edge of the level, where it has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bounds: Option<Rectangle>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub background: Option<Colour>,
    /// Pairs of things, of which the first holds or calls the second.
    pub links: Vec<[usize; 2]>,
    /// What is left out.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Image {
    /// What `/api/image` takes.
    path: String,
    /// Its width and height, unless it is missing or of a format that is not read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub size: Option<Point>,
    /// The colour that stands for transparency.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clear: Option<Colour>,
}

/// A part of an image in one size and turn, such as a flipped tile.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Piece {
    /// Its index in `images`. Without one, the piece is a white rectangle.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub image: Option<usize>,
    /// The pixels that it shows.
    pub from: Rectangle,
    /// Takes the unit square to where the piece lies around its stamp.
    pub to: Matrix,
    /// Its collision shapes, around its stamp.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub solid: Vec<Shape>,
}

/// Something that is painted for a thing.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Mark {
    /// The index of the thing in `results`. The level's own background has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub thing: Option<usize>,
    /// Takes the rest of the mark to the level, or to the screen if the thing is on that.
    pub matrix: Matrix,
    /// What its colours are multiplied by.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub colour: Option<Colour>,
    /// The index of a piece, an x and a y, over and over.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub stamps: Vec<f32>,
    /// A white polygon.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fill: Option<Shape>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<Text>,
    /// The edge of the thing, by which it is clicked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outline: Option<Shape>,
    /// Collision shapes, besides those of its pieces.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub solid: Vec<Shape>,
    /// Marks are painted in rising order of this, and else as they were added.
    #[serde(skip)]
    pub order: [f64; 4],
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Text {
    pub words: String,
    pub bounds: Rectangle,
    /// The height of the font.
    pub size: f64,
    /// Where it stands in its bounds, from 0 at the left or top to 1 at the right or bottom.
    pub align: Point,
}

/// A part of an image.
#[derive(Clone, Copy, Default)]
pub struct Sprite {
    /// Without one, it is a white rectangle.
    pub image: Option<usize>,
    pub from: Rectangle,
    /// The left, top, right and bottom pixels that are not stretched when it is sliced.
    pub border: [f64; 4],
}

/// How a sprite fills a rectangle. A number is the size of one of its pixels.
#[derive(Clone, Copy)]
pub enum Fit {
    Stretched,
    /// As large as fits, in its own proportions.
    Inside,
    Sliced(f64),
    Repeated(f64),
}

/// Collects the art of one level.
pub struct Painter<'a> {
    pub linker: &'a Linker<'a>,
    pub art: Art,
    files: &'a dyn ArtFiles,
    images: IndexMap<(String, Option<[u32; 4]>), Image>,
    known_pieces: FxHashMap<(Option<usize>, [u64; 10]), usize>,
    stamps: usize,
}

impl<'a> Painter<'a> {
    pub fn new(files: &'a dyn ArtFiles, linker: &'a Linker<'a>) -> Painter<'a> {
        let (art, images, known_pieces) = Default::default();
        Painter { linker, art, files, images, known_pieces, stamps: 0 }
    }

    /// The text of the file that a level names, whatever the letter case of the path.
    pub fn read(&self, path: &str) -> Option<String> {
        self.files.text(&self.indexed(path))
    }

    fn indexed(&self, path: &str) -> String {
        match self.linker.at_written_path(path) {
            Resolution::Found { targets, .. } => targets[0].path.clone(),
            _ => path.to_owned(),
        }
    }

    /// The whole of an image. One that is missing has the size `stated`.
    pub fn image(&mut self, path: &str, stated: Option<Point>) -> Sprite {
        self.keyed_image(path, stated, None)
    }

    /// As [`Painter::image`], with the colour `clear` transparent.
    pub fn keyed_image(
        &mut self,
        path: &str,
        stated: Option<Point>,
        clear: Option<Colour>,
    ) -> Sprite {
        let key = (path.to_owned(), clear.map(|colour| colour.map(f32::to_bits)));
        if !self.images.contains_key(&key) {
            let path = self.indexed(path);
            self.images
                .insert(key.clone(), Image { size: self.files.image_size(&path), path, clear });
        }
        let [width, height] = self.images[&key].size.or(stated).unwrap_or(MISSING_SIZE);
        let image = self.images.get_index_of(&key);
        Sprite { image, from: [0.0, 0.0, width, height], border: [0.0; 4] }
    }

    /// Returns the index of a piece.
    pub fn piece(&mut self, piece: Piece) -> usize {
        let numbers = piece.from.into_iter().chain(piece.to.0).map(f64::to_bits);
        let key = (piece.image, numbers.collect_array().expect("four and six are ten"));
        let next = self.art.pieces.len();
        let is_shared = piece.solid.is_empty();
        let index = if is_shared { *self.known_pieces.entry(key).or_insert(next) } else { next };
        self.art.pieces.extend((index == next).then_some(piece));
        index
    }

    /// Puts a piece into a mark.
    pub fn stamp(&mut self, mark: &mut Mark, piece: usize, [x, y]: Point) {
        self.stamps += 1;
        if self.stamps <= MAX_STAMPS {
            mark.stamps.extend([piece as f32, x as f32, y as f32]);
        }
    }

    /// Adds a mark that fills `bounds` with a sprite.
    pub fn sprite(&mut self, mut mark: Mark, sprite: Sprite, bounds: Rectangle, fit: Fit) {
        let [columns, rows] = [0, 1].map(|axis| stretches(sprite, bounds, fit, axis));
        for ([top, height, y, down], [left, width, x, across]) in
            rows.into_iter().cartesian_product(columns)
        {
            let (from, to) = ([left, top, width, height], Matrix::scale([across, down]));
            let piece = self.piece(Piece { image: sprite.image, from, to, solid: Vec::new() });
            self.stamp(&mut mark, piece, [x, y]);
        }
        self.add(Mark { outline: Some(Shape::rectangle(bounds)), ..mark });
    }

    pub fn add(&mut self, mark: Mark) {
        self.art.marks.push(Mark { colour: mark.colour.filter(|own| *own != WHITE), ..mark });
    }

    /// Puts the marks in order. Those of things past the first `count` are left out.
    pub fn finish(mut self, count: usize) -> Art {
        self.art.marks.retain(|mark| mark.thing.is_none_or(|thing| thing < count));
        // Adding zero makes a negative zero positive.
        let order = |mark: &Mark| mark.order.map(|key| key + 0.0);
        self.art.marks.sort_by(|a, b| {
            let keys = order(a).into_iter().zip(order(b)).map(|(a, b)| a.total_cmp(&b));
            keys.fold(std::cmp::Ordering::Equal, std::cmp::Ordering::then)
        });
        self.art.notes.extend(
            (self.stamps > MAX_STAMPS)
                .then(|| format!("only the first {MAX_STAMPS} tiles are drawn")),
        );
        Art { images: self.images.into_values().collect(), ..self.art }
    }
}

/// Along one axis: the start and length of each stretch of pixels, and those of where it goes.
fn stretches(sprite: Sprite, bounds: Rectangle, fit: Fit, axis: usize) -> Vec<[f64; 4]> {
    let [(first, pixels), (start, length)] =
        [sprite.from, bounds].map(|own| (own[axis], own[axis + 2]));
    match fit {
        Fit::Inside if sprite.image.is_some() => {
            let size = pixels * (bounds[2] / sprite.from[2]).min(bounds[3] / sprite.from[3]);
            vec![[first, pixels, start + (length - size) / 2.0, size]]
        }
        Fit::Sliced(pixel) if sprite.image.is_some() => {
            let [near, far] = [sprite.border[axis], sprite.border[axis + 2]];
            let pixel = pixel.min(length / (near + far));
            let from = [0.0, near, pixels - far, pixels];
            let to = [0.0, near * pixel, length - far * pixel, length];
            // Where the borders meet, the pixel between them is stretched.
            let stretch = |at: usize| {
                let width = (from[at + 1] - from[at]).max(1.0);
                [first + from[at], width, start + to[at], to[at + 1] - to[at]]
            };
            (0..3).map(stretch).filter(|own| own[3] > 0.0).collect()
        }
        Fit::Repeated(pixel)
            if (1.0..=MAX_REPEATS).contains(&(length / (pixels * pixel)).ceil()) =>
        {
            let step = pixels * pixel;
            let offsets = (0..(length / step).ceil() as u32).map(|count| f64::from(count) * step);
            let stretch = |offset: f64| {
                let size = step.min(length - offset);
                [first, size / pixel, start + offset, size]
            };
            offsets.map(stretch).collect()
        }
        _ => vec![[first, pixels, start, length]],
    }
}

impl Text {
    /// A text without its tags, such as `<color=red>`.
    pub fn of_rich(words: &str, bounds: Rectangle, size: f64, align: Point) -> Text {
        static TAG: LazyLock<Regex> =
            LazyLock::new(|| Regex::new("</?[A-Za-z#][^<>]*>").expect("it is a valid pattern"));
        Text { words: TAG.replace_all(words, "").into_owned(), bounds, size, align }
    }
}

impl Sprite {
    /// Its width and height in pixels.
    pub fn size(self) -> Point {
        [self.from[2], self.from[3]]
    }

    /// A part of it, counted from its own corner.
    pub fn part(self, [x, y, width, height]: Rectangle) -> Sprite {
        Sprite { from: [self.from[0] + x, self.from[1] + y, width, height], ..self }
    }
}

pub fn multiply(one: Colour, other: Colour) -> Colour {
    [0, 1, 2, 3].map(|channel| one[channel] * other[channel])
}

/// White that is only so opaque.
pub fn opacity(share: f64) -> Colour {
    [1.0, 1.0, 1.0, share as f32]
}

/// Reads `#rrggbb` or `#rrggbbaa`, with or without the `#`.
pub fn hex_colour(text: &str) -> Option<Colour> {
    let digits = Some(text.trim_start_matches('#')).filter(|own| [6, 8].contains(&own.len()))?;
    let bytes = u32::from_str_radix(&format!("{digits:f<8}"), 16).ok()?.to_be_bytes();
    Some(bytes.map(|byte| f32::from(byte) / 255.0))
}

/// Reads a saved colour, which is a hex text or a map of channels. Anything else is white.
pub fn saved_colour(value: Option<&Value>) -> Colour {
    let channel = |name| value?.as_map()?.get(name)?.as_number();
    let channels = || ["r", "g", "b", "a"].map(|name| channel(name).unwrap_or(1.0) as f32);
    value.and_then(Value::as_text).and_then(hex_colour).unwrap_or_else(channels)
}
