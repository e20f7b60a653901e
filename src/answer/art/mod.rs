//! A level's tiles, sprites and collision shapes, as a list of marks that any canvas can paint.
//!
//! The index keeps no tile numbers or frames, so they are read from the files when they are asked
//! for. Each engine has a file or folder here, and `painter` has what they share.

mod cocos;
mod component;
mod godot;
mod ldtk;
mod links;
mod painter;
mod tiled;
mod unity;

use crate::link::{Linker, Node, Placement};
use crate::record::Engine;
use crate::record::geometry::{Matrix, Shape};
use painter::Painter;

pub use painter::{Art, ArtFiles};

impl Art {
    /// The art of a level. Its marks name things by their index in `things`.
    pub fn of(
        level: &Node,
        things: &[Placement<'_>],
        files: &dyn ArtFiles,
        linker: &Linker<'_>,
    ) -> Art {
        let mut painter = Painter::new(files, linker);
        let is_read = match level.file().format.engine() {
            Some(Engine::Cocos) => cocos::paint(things, &mut painter),
            Some(Engine::Godot) => godot::paint(things, &mut painter),
            Some(Engine::Ldtk) => ldtk::paint(level, &mut painter),
            Some(Engine::Tiled) => tiled::paint(level, things, &mut painter),
            Some(Engine::Unity) => unity::paint(things, &mut painter),
            Some(Engine::Unreal) | None => Some(()),
        };
        let mut art = painter.finish(things.len());
        art.links = links::between(things, level, linker);
        art.notes.extend(
            is_read
                .is_none()
                .then(|| format!("{} cannot be read just now, so its art is left out", level.path)),
        );
        art
    }
}

/// The collision shapes that a level's tile sets give its tiles.
pub fn solid_tiles(level: &Node, files: &dyn ArtFiles, linker: &Linker<'_>) -> Vec<Shape> {
    let whole = linker.part(level);
    let Art { marks, pieces, .. } =
        Art::of(level, &linker.lay_out(level, &whole, usize::MAX).0, files, linker);
    let mut shapes = Vec::new();
    for mark in marks {
        for [piece, x, y] in mark.stamps.as_chunks().0 {
            let matrix = mark.matrix * Matrix::shift([*x, *y].map(f64::from));
            let own = pieces[*piece as usize].solid.iter().cloned();
            shapes.extend(own.map(|shape| shape.map(|point| matrix.apply(point))));
        }
    }
    shapes
}
