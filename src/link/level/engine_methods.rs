//! What a script has from its engine. The engines' full interfaces are not known here, only what a binding may name.

/// How the methods begin that any script has.
const BEGINNINGS: [&str; 9] = [
    "set_",
    "get_",
    "SendMessage",
    "BroadcastMessage",
    "CancelInvoke",
    "Invoke",
    "StartCoroutine",
    "StopCoroutine",
    "StopAllCoroutines",
];

/// Those of Godot's nodes that signals are commonly connected to.
const GODOT_METHODS: &str = "accept_event add_child add_item add_text add_to_group advance append_text call call_deferred \
    clear deselect deselect_all emit_signal free grab_click_focus grab_focus hide make_current move_child move_to_front pause \
    play play_backwards popup popup_centered popup_centered_clamped popup_centered_ratio popup_file_dialog propagate_call \
    queue queue_free queue_redraw queue_sort raise release_focus remove_child remove_from_group reparent reset reset_size \
    reset_physics_interpolation reset_smoothing restart rpc rpc_id seek select select_all set show show_popup start stop update";

/// The first words of the rest.
const GODOT_VERBS: &str = "accept activate add adjust align append apply arrange attach bake begin call callv cancel capture \
    center clear collapse confirm connect copy create cut delete deselect detach disconnect draw duplicate edit emit end ensure \
    erase expand fit fold force grab gui hide insert interpolate invalidate look make menu merge move newline notification \
    notify paste physical play pop popup print propagate push queue redo release reload remove replace request reset resume \
    rotate scale scroll seek select show sort spawn start stop swap toggle translate trigger undo unfold update warp";

#[derive(Clone, Copy, PartialEq)]
pub enum FromEngine {
    Yes,
    Maybe,
    No,
}

pub fn in_any_engine(name: &str) -> bool {
    BEGINNINGS.iter().any(|start| name.starts_with(start))
}

pub fn in_godot(name: &str) -> FromEngine {
    let is_among = |list: &str, word: &str| list.split_whitespace().any(|listed| listed == word);
    match name.split('_').next() {
        _ if in_any_engine(name) || is_among(GODOT_METHODS, name) => FromEngine::Yes,
        Some(verb) if is_among(GODOT_VERBS, verb) => FromEngine::Maybe,
        _ => FromEngine::No,
    }
}
