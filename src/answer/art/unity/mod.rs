//! Paints the sprites, tilemaps and interface of a Unity scene or prefab.

mod sprites;
mod tilemap;

use rustc_hash::FxHashMap;

use super::component::Component;
use super::painter::{Fit, Mark, Painter, Text, multiply, opacity, saved_colour};
use crate::extract::syntaxes::unity_yaml_documents;
use crate::link::Placement;
use crate::record::geometry::{Matrix, Rectangle, around};
use crate::record::{Address, Start, Value};
use sprites::{Sprites, UnitySprite};

/// A canvas scales its sprites as if they had this many pixels in a unit.
const REFERENCE_PIXELS: f64 = 100.0;

struct Walk<'w, 'a> {
    painter: &'w mut Painter<'a>,
    sprites: Sprites,
    /// The files that have tilemaps.
    texts: FxHashMap<String, Option<String>>,
}

/// What an object passes on to its children.
#[derive(Clone, Copy)]
struct Inherited {
    opacity: f64,
    /// The sorting layer and order of the canvas or sorting group.
    order: Option<[f64; 2]>,
}

pub fn paint(things: &[Placement<'_>], painter: &mut Painter<'_>) -> Option<()> {
    let mut walk = Walk { painter, sprites: Sprites::default(), texts: FxHashMap::default() };
    let mut all: Vec<Inherited> = Vec::with_capacity(things.len());
    for (index, thing) in things.iter().enumerate() {
        let components = Component::all(thing.part);
        let find = |type_: &str| components.iter().find(|own| own.type_ == type_);
        let outer = thing.parent.map_or(Inherited { opacity: 1.0, order: None }, |own| all[own]);
        let share = find("CanvasGroup").and_then(|own| own.number("m_Alpha")).unwrap_or(1.0);
        let order = outer.order.or(find("Canvas").or(find("SortingGroup")).map(sorting));
        all.push(Inherited { opacity: outer.opacity * share, order });
        for component in &components {
            let renderer = find("TilemapRenderer").filter(|_| component.type_ == "Tilemap");
            let own = sorting(renderer.unwrap_or(component));
            let [layer, order] = order.unwrap_or(own);
            let colour = saved_colour(component.get("m_fontColor m_Color"));
            let mut mark = Mark {
                thing: Some(index),
                matrix: Matrix::FLIP * thing.frame.matrix(),
                colour: Some(multiply(colour, opacity(all[index].opacity))),
                order: [layer, order, own[1], -thing.frame.origin[2]],
                ..Mark::default()
            };
            match (component.type_.as_str(), thing.control) {
                ("SpriteRenderer", None) => walk.renderer(component, mark),
                ("Tilemap", _) if renderer.is_some() => {
                    let outer = thing.parent.map(|own| Component::all(things[own].part));
                    walk.tilemap(
                        component,
                        outer.iter().flatten().find(|own| own.type_ == "Grid"),
                        &mark,
                    )
                }
                (_, Some(control)) => {
                    (mark.matrix, mark.order) = (control.matrix, [layer, order, 0.0, 0.0]);
                    walk.control(component, control.bounds, mark)
                }
                _ => {
                    mark.solid = component.collider();
                    (!mark.solid.is_empty()).then(|| walk.painter.add(mark))
                }
            };
        }
    }
    Some(())
}

fn sorting(component: &Component<'_>) -> [f64; 2] {
    ["m_SortingLayer", "m_SortingOrder"].map(|name| component.number(name).unwrap_or(0.0))
}

impl Walk<'_, '_> {
    /// One of Unity's built-in sprites is plain, and so is an image that has none.
    fn sprite(&mut self, component: &Component<'_>, name: &str) -> UnitySprite {
        match component.address(name, self.painter.linker) {
            Some(Address { start: Start::Guid(guid), inner, .. }) => {
                self.sprites.get(&guid, inner.parse().unwrap_or(0), self.painter)
            }
            _ => UnitySprite::PLAIN,
        }
    }

    fn renderer(&mut self, component: &Component<'_>, mut mark: Mark) -> Option<()> {
        // The size of a built-in sprite is not known.
        component.values.text("m_Sprite")?.strip_prefix("guid:")?;
        let found = self.sprite(component, "m_Sprite");
        let flips = ["m_FlipX", "m_FlipY"].map(|name| component.number(name) == Some(1.0));
        mark.matrix = mark.matrix * Matrix::mirror(flips) * Matrix::FLIP;
        let sized = component.point("m_Size").map(|size| around(found.pivot, size));
        let (bounds, fit) = match (component.number("m_DrawMode"), sized) {
            (Some(1.0), Some(bounds)) => (bounds, Fit::Sliced(found.pixel)),
            (Some(2.0), Some(bounds)) => (bounds, Fit::Repeated(found.pixel)),
            _ => (found.bounds(), Fit::Stretched),
        };
        self.painter.sprite(mark, found.sprite, bounds, fit);
        Some(())
    }

    fn tilemap(
        &mut self,
        component: &Component<'_>,
        grid: Option<&Component<'_>>,
        mark: &Mark,
    ) -> Option<()> {
        let record = component.part.record();
        let text = self
            .texts
            .entry(record.path.clone())
            .or_insert_with(|| self.painter.read(&record.path));
        let documents = unity_yaml_documents(text.as_deref()?);
        let map = documents.iter().find(|own| Some(own.line) == record.line)?.parse();
        tilemap::paint(&map, grid, mark, &mut self.sprites, self.painter);
        Some(())
    }

    fn control(
        &mut self,
        component: &Component<'_>,
        bounds: Rectangle,
        mut mark: Mark,
    ) -> Option<()> {
        let (size, align) = match component.type_.as_str() {
            "Image" | "RawImage" => {
                let name = if component.type_ == "Image" { "m_Sprite" } else { "m_Texture" };
                let found = self.sprite(component, name);
                let factor = component.number("m_PixelsPerUnitMultiplier").unwrap_or(1.0);
                let pixel = found.pixel * REFERENCE_PIXELS / factor;
                let fit = match component.number("m_Type") {
                    Some(1.0) => Fit::Sliced(pixel),
                    Some(2.0) if found.sprite.image.is_some() => Fit::Repeated(pixel),
                    _ if component.number("m_PreserveAspect") == Some(1.0) => Fit::Inside,
                    _ => Fit::Stretched,
                };
                self.painter.sprite(mark, found.sprite, bounds, fit);
                return Some(());
            }
            "Text" => {
                let font =
                    |name| component.values.map("m_FontData")?.get(name).and_then(Value::as_number);
                let anchor = font("m_Alignment").unwrap_or(0.0);
                (font("m_FontSize")?, [anchor % 3.0 / 2.0, (anchor / 3.0).floor() / 2.0])
            }
            "TextMeshProUGUI" => {
                // The low byte has a bit for each side across, and the next one for each side down.
                let apart = component
                    .number("m_HorizontalAlignment")
                    .zip(component.number("m_VerticalAlignment"));
                let bits = apart
                    .map(|(across, down)| across + down)
                    .or(component.number("m_textAlignment"))? as u32;
                let side = |bits: u32| match bits & 0xff {
                    1 | 8 | 16 => 0.0,
                    4 => 1.0,
                    _ => 0.5,
                };
                (component.number("m_fontSize")?, [side(bits), side(bits >> 8)])
            }
            _ => return None,
        };
        mark.text =
            Some(Text::of_rich(&component.get("m_Text m_text")?.to_string(), bounds, size, align));
        self.painter.add(mark);
        Some(())
    }
}
