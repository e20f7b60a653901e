//! Godot.

mod classes;
mod shapes;

pub use classes::godot_bases;
pub use shapes::godot_shape;

use super::{Axes, BuiltIn, Candidate, Control, EngineRules};
use crate::link::{Linker, Node, Resolution};
use crate::record::geometry::{Matrix, Rectangle};
use crate::record::{Certainty, DRAWING, Fields, INTERNAL, Key, Value, path};
use crate::util::text::is_listed;

/// The size of a new project's window.
const SCREEN: Rectangle = [0.0, 0.0, 1152.0, 648.0];

/// The methods of Godot's nodes that signals are commonly connected to.
const METHODS: &str = "\
    accept_event add_child add_item add_text add_to_group advance append_text call call_deferred \
    clear deselect deselect_all emit_signal free grab_click_focus grab_focus hide make_current \
    move_child move_to_front pause play play_backwards popup popup_centered \
    popup_centered_clamped popup_centered_ratio popup_file_dialog propagate_call queue \
    queue_free queue_redraw queue_sort raise release_focus remove_child remove_from_group \
    reparent reset reset_size reset_physics_interpolation reset_smoothing restart rpc rpc_id \
    seek select select_all set show show_popup start stop update";

/// The first words of the nodes' other methods.
const VERBS: &str = "\
    accept activate add adjust align append apply arrange attach bake begin call callv cancel \
    capture center clear collapse confirm connect copy create cut delete deselect detach \
    disconnect draw duplicate edit emit end ensure erase expand fit fold force grab gui hide \
    insert interpolate invalidate look make menu merge move newline notification notify paste \
    physical play pop popup print propagate push queue redo release reload remove replace \
    request reset resume rotate scale scroll seek select show sort spawn start stop swap toggle \
    translate trigger undo unfold update warp";

/// Godot's rules.
pub struct Godot;

impl EngineRules for Godot {
    fn level_extensions(&self) -> &'static str {
        "tscn"
    }

    fn axes(&self) -> Axes {
        Axes::YDownIfFlat
    }

    fn control(&self, object: &Candidate<'_>) -> Option<Control> {
        let fields = object.fields;
        let anchors = ["left", "top", "right", "bottom"]
            .map(|side| fields.map("properties")?.get(&format!("anchor_{side}"))?.as_number());
        let is_in_world = fields.text("type").is_some_and(|type_| type_.ends_with('D'));
        let size = fields.size().filter(|_| !is_in_world);
        // A control that a container lays out may save nothing about its place.
        let is_laid_out = fields.map("properties").is_some_and(|own| own.has("layout_mode"));
        if size.is_none() && anchors == [None; 4] && !is_laid_out {
            return None;
        }
        let outer = object.parent.unwrap_or(match object.has_placed_parent {
            true => Control { bounds: [0.0; 4], matrix: object.outer, on_screen: false },
            false => Control { bounds: SCREEN, matrix: Matrix::IDENTITY, on_screen: true },
        });
        let [left, top, width, height] = outer.bounds;
        let [first_x, first_y, last_x, last_y] = anchors.map(Option::unwrap_or_default);
        let [across, down] = size.unwrap_or_default();
        let [x, y] = fields.point("position").unwrap_or_default();
        let bounds = [
            left + width * first_x + x,
            top + height * first_y + y,
            width * (last_x - first_x) + across,
            height * (last_y - first_y) + down,
        ];
        let pivot = fields.map("properties").and_then(|own| own.point("pivot_offset"));
        let pivot = Matrix::shift(pivot.unwrap_or_default()).apply([bounds[0], bounds[1]]);
        let matrix = outer.matrix * object.transform.about(pivot);
        Some(Control { bounds, matrix, ..outer })
    }

    /// An instance may change one edge of a control, and keep the others of its scene.
    fn settle(&self, layers: &[Node], fields: &mut Fields) {
        let given = || layers.iter().filter_map(|layer| layer.fields.map(DRAWING)?.map("offsets"));
        if given().nth(1).is_none() {
            return;
        }
        let [left, top, right, bottom] = ["left", "top", "right", "bottom"]
            .map(|side| given().find_map(|offsets| offsets.get(side)?.as_number()).unwrap_or(0.0));
        let pair = |names: [&str; 2], numbers: [f64; 2]| {
            Fields::from_iter(names.into_iter().zip(numbers.map(Value::from)))
        };
        *fields.slot("position") = pair(["x", "y"], [left, top]).into();
        *fields.slot("size") = pair(["width", "height"], [right - left, bottom - top]).into();
    }

    fn leaves_out_nulls(&self) -> bool {
        true
    }

    fn loads_unasked(&self, file: &str) -> bool {
        path::file_name(file) == "default_bus_layout.tres"
    }

    fn built_in(&self, method: &str, bases: &[String]) -> BuiltIn {
        let verb = method.split('_').next().unwrap_or(method);
        if bases.contains(&String::new())
            || is_listed("get set", verb)
            || is_listed(METHODS, method)
        {
            BuiltIn::Assumed
        } else if is_listed(VERBS, verb) {
            BuiltIn::Maybe
        } else {
            BuiltIn::No
        }
    }

    /// Only the order in which values are saved tells a script's from those of the engine's class.
    fn needs_field(&self, holder: &Node, name: &str, bases: &[String]) -> bool {
        let first = holder.fields.map(INTERNAL).and_then(|own| own.text("first_script_value"));
        let properties = holder.fields.map("properties").into_iter().flat_map(Fields::iter);
        let mut of_script = properties.skip_while(|(own, _)| Some(*own) != first);
        !name.contains('/')
            && !bases.contains(&String::new())
            && of_script.any(|(own, _)| own == name)
    }

    fn built_in_signal(&self, signal: &str, type_: &str) -> BuiltIn {
        match classes::has_signal(type_, signal) {
            Some(true) | None => BuiltIn::Assumed,
            Some(false) if classes::any_has_signal(signal) => BuiltIn::Maybe,
            Some(false) => BuiltIn::No,
        }
    }

    fn is_handler_name(&self, method: &str) -> bool {
        method.starts_with("_on") || method.starts_with("on_")
    }
}

impl Linker<'_> {
    /// The file of a resource. As in Godot, the uid decides if just one file has it, and otherwise
    /// the path does.
    pub(in crate::link) fn resource(&self, from: &Node, written: &str, uid: &str) -> Resolution {
        let root = self.graph.godot_root(&from.path);
        let mut holders = if uid.is_empty() { Vec::new() } else { self.with_id(uid) };
        holders.retain(|holder| self.graph.godot_root(&holder.path) == root);
        let mut files: Vec<Node> =
            holders.iter().filter_map(|holder| self.named_by(holder).into_target()).collect();
        files.dedup();
        let inside = written.trim_start_matches("res://");
        let below = |folder: &str| match self.at_written_path(&path::climb(folder, inside)) {
            Resolution::Missing(file) if let Some(table) = self.source_of_translation(&file) => {
                Resolution::declared([table])
            }
            resolution => resolution,
        };
        match (files.len(), root) {
            (1, _) => Resolution::declared(files),
            (0, _) if written.is_empty() => holders
                .first()
                .map_or(Resolution::Missing(uid.to_owned()), |holder| self.named_by(holder)),
            _ if written.is_empty() => {
                Resolution::found(files, Certainty::Possible, "several files have this uid")
            }
            (_, Some(root)) => below(root),
            (_, None) => path::ancestors(&from.path)
                .map(below)
                .find(|found| matches!(found, Resolution::Found { .. }))
                .unwrap_or_else(|| below("")),
        }
    }

    /// Whether a file is in a folder with a `.gdignore`, which Godot neither imports nor exports.
    pub fn is_hidden_from_godot(&self, file: &str) -> bool {
        let Some((root, disk)) = self.graph.godot_root(file).zip(self.disk.as_ref()) else {
            return false;
        };
        let mut folders = path::ancestors(file).take_while(|folder| *folder != root);
        folders.any(|folder| disk.has(&format!("{folder}/.gdignore")))
    }

    /// An autoload or an input action of the Godot project that a file is in.
    pub(in crate::link) fn setting(&self, from: &Node, form: &str, name: &str) -> Option<Node> {
        let settings = self.graph.inside(self.graph.godot_root(&from.path)?, "project.godot")?;
        self.graph
            .answering_in(&Key::name(name), settings.version())
            .into_iter()
            .find(|entry| entry.form() == form && entry.name == name)
    }
}
