//! What each engine does with its levels. An engine's file holds its rules, and the code that
//! follows its own kind of address.

mod cocos;
mod godot;
mod ldtk;
mod tiled;
mod unity;
mod unreal;

use schemars::JsonSchema;
use serde::Serialize;

use super::{Disk, Graph, Linker, Node};
use crate::record::geometry::{Matrix, Rectangle};
use crate::record::{Engine, Fields, Mention, Severity, path};

pub use godot::{godot_bases, godot_shape};
pub use unity::{packed_numbers, property_steps};
pub use unreal::Redirects;

/// Where a control of an interface lies, with y growing downward.
#[derive(Clone, Copy)]
pub struct Control {
    /// Its rectangle before it is turned or scaled.
    pub bounds: Rectangle,
    /// Takes that to the screen, or to the level if it is not `on_screen`.
    pub matrix: Matrix,
    pub on_screen: bool,
}

/// An object that may be a control.
pub struct Candidate<'a> {
    pub fields: &'a Fields,
    pub drawing: Option<&'a Fields>,
    /// Gives the saved values of its component of a type.
    pub component: &'a dyn Fn(&str) -> Option<&'a Fields>,
    /// Its own transform, in the engine's axes.
    pub transform: Matrix,
    /// Takes its parent's plane to the level's.
    pub outer: Matrix,
    pub has_placed_parent: bool,
    /// Its parent, if that is a control.
    pub parent: Option<Control>,
}

/// Where a level's axes point.
#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Axes {
    /// The level is flat, and y points down.
    YDown,
    /// y points up, and z away from the viewer.
    YUp,
    /// y points down in a flat level. In any other, y points up and z towards the viewer.
    YDownIfFlat,
    /// z points up.
    ZUp,
}

/// Whether a script has a method or signal from its engine, without defining it.
#[derive(PartialEq)]
pub enum BuiltIn {
    No,
    /// The name is like those of the engine's.
    Maybe,
    /// It has, or nothing shows that it has not.
    Assumed,
}

/// What an engine knows. The defaults claim nothing, so they are safe for an unknown engine.
pub trait EngineRules {
    /// The extensions of the files that are whole levels, with spaces between them.
    fn level_extensions(&self) -> &'static str {
        ""
    }

    /// Whether this is a level editor without a runtime. Designers choose all its properties,
    /// join its levels by name, and refer to its objects by id from other files.
    fn is_level_editor(&self) -> bool {
        false
    }

    /// Where the axes of the engine's levels point.
    fn axes(&self) -> Axes {
        Axes::YDown
    }

    /// Where an object lies, if it is a control.
    fn control(&self, _object: &Candidate<'_>) -> Option<Control> {
        None
    }

    /// Whether an instance means its source's parts by number and their values by a path such as
    /// `drops[2].count`. It then replaces its source's tags, and has no name of its own at first.
    fn overrides_by_id(&self) -> bool {
        false
    }

    /// Whether a file is a class, as a Blueprint is. It then has members of its own, is instanced
    /// as a whole, and its instances change a component by repeating the component's name.
    fn file_is_class(&self) -> bool {
        false
    }

    /// Whether a property that is null is not saved at all.
    fn leaves_out_nulls(&self) -> bool {
        false
    }

    /// Whether a property holds another object as a bare number, which tells a reader nothing.
    fn refers_by_number(&self) -> bool {
        false
    }

    /// Whether every file that the engine's files name is needed, even outside any level.
    fn needs_all_named_files(&self) -> bool {
        false
    }

    /// The definition called `name` in `holder`, such as a tile in a tileset.
    fn definition(&self, _graph: &Graph<'_>, _holder: &Node, _name: &str) -> Option<Node> {
        None
    }

    /// Whether a script has `method` from its bases outside the project. An empty name among
    /// `bases` stands for one that is not known.
    fn built_in(&self, _method: &str, _bases: &[String]) -> BuiltIn {
        BuiltIn::Assumed
    }

    /// Whether the value that `holder` saves under `name` is dropped unless a field of its script
    /// takes it. `bases` are as for [`EngineRules::built_in`].
    fn needs_field(&self, _holder: &Node, _name: &str, _bases: &[String]) -> bool {
        false
    }

    /// Whether an object of the engine's class `type_` has a signal without a script's help.
    fn built_in_signal(&self, _signal: &str, _type: &str) -> BuiltIn {
        BuiltIn::Assumed
    }

    /// Whether a base, as a script writes it, is the engine's plain class for scripts.
    fn is_script_base(&self, _written: &str) -> bool {
        false
    }

    /// Whether scripts in this language can be attached to the engine's objects.
    fn is_script_language(&self, language: &str) -> bool {
        ["csharp", "gdscript"].contains(&language)
    }

    /// Whether only a script can have a method of this name, so that an object needs a script.
    fn is_handler_name(&self, _method: &str) -> bool {
        false
    }

    /// How grave it is that no indexed file has the id that a mention names, or `None` if it
    /// is no fault.
    fn unknown_id(
        &self,
        _linker: &Linker<'_>,
        _from: &Node,
        _mention: &Mention,
        _disk: &dyn Disk,
    ) -> Option<Severity> {
        None
    }

    /// Works out the values that are saved in pieces, once `layers` have been merged into `fields`.
    fn settle(&self, _layers: &[Node], _fields: &mut Fields) {}

    /// The values that an object of this type has where it saves none.
    fn defaults(&self, _graph: &Graph<'_>, _object: &Node, _type: &str) -> Fields {
        Fields::default()
    }

    /// Whether the engine loads a file although nothing names it.
    fn loads_unasked(&self, _file: &str) -> bool {
        false
    }

    /// What a field needs in order to keep its saved values when it is renamed.
    fn rename_remedy(&self) -> Option<&'static str> {
        None
    }
}

/// The rules for a file of no known engine.
struct Unknown;

impl EngineRules for Unknown {}

/// The rules of an engine.
fn rules(engine: Option<Engine>) -> &'static dyn EngineRules {
    match engine {
        Some(Engine::Cocos) => &cocos::Cocos,
        Some(Engine::Godot) => &godot::Godot,
        Some(Engine::Ldtk) => &ldtk::Ldtk,
        Some(Engine::Tiled) => &tiled::Tiled,
        Some(Engine::Unity) => &unity::Unity,
        Some(Engine::Unreal) => &unreal::Unreal,
        None => &Unknown,
    }
}

/// Whether a file is named like a whole level of any engine.
pub fn is_level_file(file: &str) -> bool {
    Engine::all().any(|engine| path::has_extension(file, rules(Some(engine)).level_extensions()))
}

impl Node {
    /// The rules of the engine that the record's file belongs to.
    pub fn engine(&self) -> &'static dyn EngineRules {
        rules(self.file().format.engine())
    }
}
