//! Finds a sprite's pixels and pivot in the `.meta` file of its texture.

use rustc_hash::FxHashMap;

use crate::answer::art::painter::{Painter, Sprite};
use crate::extract::syntaxes::{UnityYaml, unity_importer};
use crate::record::geometry::{Point, Rectangle, around};
use crate::record::path;

/// The white square of Unity's 2D Sprite package, which is not among a project's own files.
const SQUARE: &str = "311925a002f4447b3a28927169b83ea6";
/// Before Unity 2019, the sprites of a texture were numbered from this on, in steps of two.
const FIRST_ID: i64 = 21_300_000;
const PIVOTS: [Point; 9] = [
    [0.5, 0.5],
    [0.0, 1.0],
    [0.5, 1.0],
    [1.0, 1.0],
    [0.0, 0.5],
    [1.0, 0.5],
    [0.0, 0.0],
    [0.5, 0.0],
    [1.0, 0.0],
];

#[derive(Clone, Copy)]
pub struct UnitySprite {
    pub sprite: Sprite,
    /// In shares of its size, from the top left.
    pub pivot: Point,
    /// The size of a pixel in units.
    pub pixel: f64,
}

/// The sprites of each texture that has been read, by GUID and then by id. The id 0 is the whole.
#[derive(Default)]
pub struct Sprites(FxHashMap<String, FxHashMap<i64, UnitySprite>>);

impl UnitySprite {
    /// A white square of one unit.
    pub const PLAIN: UnitySprite = UnitySprite {
        sprite: Sprite { image: None, from: [0.0, 0.0, 1.0, 1.0], border: [0.0; 4] },
        pivot: [0.5; 2],
        pixel: 1.0,
    };

    /// Where it lies around its object, in units and with y pointing down.
    pub fn bounds(self) -> Rectangle {
        around(self.pivot, self.sprite.size().map(|side| side * self.pixel))
    }
}

impl Sprites {
    pub fn get(&mut self, guid: &str, id: i64, painter: &mut Painter<'_>) -> UnitySprite {
        let all = self.0.entry(guid.to_owned()).or_insert_with(|| read(guid, painter));
        all.get(&id).or(all.get(&0)).copied().unwrap_or(UnitySprite::PLAIN)
    }
}

pub fn number(value: &UnityYaml<'_>) -> f64 {
    value.text().parse().unwrap_or(0.0)
}

fn read(guid: &str, painter: &mut Painter<'_>) -> FxHashMap<i64, UnitySprite> {
    let Some(meta) = painter.linker.with_id(guid).into_iter().next() else {
        let missing = || {
            (
                0,
                UnitySprite {
                    sprite: painter.image(&format!("guid:{guid}"), Some([1.0; 2])),
                    ..UnitySprite::PLAIN
                },
            )
        };
        return (guid != SQUARE).then(missing).into_iter().collect();
    };
    let text = painter.read(&meta.path).unwrap_or_default();
    let importer = unity_importer(&text);
    let listed = importer.get("spriteSheet").get("sprites").items();
    let rectangle = |own: &UnityYaml<'_>| {
        ["x", "y", "width", "height"].map(|key| number(own.get("rect").get(key)))
    };
    let whole = painter.image(path::without_extension(&meta.path), None);
    let pixels = Some(number(importer.get("spritePixelsToUnits"))).filter(|own| *own > 0.0);
    let make = |sprite: Sprite, settings: &UnityYaml<'_>, [pivot, border]: [&str; 2]| {
        let custom = ["x", "y"].map(|axis| number(settings.get(pivot).get(axis)));
        let [x, y] = *PIVOTS.get(number(settings.get("alignment")) as usize).unwrap_or(&custom);
        let border = ["x", "w", "z", "y"].map(|side| number(settings.get(border).get(side)));
        UnitySprite {
            sprite: Sprite { border, ..sprite },
            pivot: [x, 1.0 - y],
            pixel: 1.0 / pixels.unwrap_or(100.0),
        }
    };
    let mut all =
        FxHashMap::from_iter([(0, make(whole, &importer, ["spritePivot", "spriteBorder"]))]);
    if importer.get("spriteMode").text() != "2" {
        return all;
    }
    let ids = ids_by_name(&importer);
    for (own, index) in listed.iter().zip(0..) {
        let stated = own.get("internalID").text().parse().ok().filter(|id| *id != 0);
        let id =
            stated.or(ids.get(own.get("name").text()).copied()).unwrap_or(FIRST_ID + 2 * index);
        // Unity counts rows from the bottom.
        let [x, y, width, height] = rectangle(own);
        let sprite = whole.part([x, whole.from[3] - y - height, width, height]);
        all.insert(id, make(sprite, own, ["pivot", "border"]));
    }
    all
}

/// Reads the tables in which Unity keeps the ids of sprites stable.
fn ids_by_name<'y>(importer: &'y UnityYaml<'_>) -> FxHashMap<&'y str, i64> {
    let old =
        importer.get("fileIDToRecycleName").entries().iter().map(|own| (own.value.text(), own.key));
    let new = importer.get("internalIDToNameTable").items().iter();
    let new = new.map(|own| (own.get("second").text(), own.get("first").get("213").text()));
    old.chain(new).filter_map(|(name, id)| Some((name, id.parse().ok()?))).collect()
}
