//! A screen as its controls: what each says, and what it calls or opens.

use itertools::Itertools;

use super::Line;
use crate::link::{Effective, Linker, Node, Part};
use crate::record::{Kind, LinkKind, Value, path};
use crate::util::text::one_line;

const TEXTS: &str =
    "text m_text m_Text Text bbcode_text placeholder_text tooltip_text _string string";
/// How the types end that a player can act on.
const CONTROLS: &str = "\
    Button Toggle Slider InputField Dropdown EventTrigger LineEdit TextEdit CheckBox SpinBox \
    EditableText TextBox ItemList EditBox";
/// So many of the functions that a handler calls are searched for the scenes that they load.
const MAX_HELPERS: usize = 8;

/// The controls of a screen as a nested list.
pub fn controls(screen: &Part, linker: &Linker<'_>) -> Vec<Line> {
    // The screen's own name is in the heading.
    if screen.record().is_file() {
        screen.children.iter().flat_map(|child| lines(child, false, linker)).collect()
    } else {
        lines(screen, false, linker)
    }
}

fn with_components(part: &Part) -> impl Iterator<Item = &Part> {
    [part].into_iter().chain(part.components())
}

/// The text that an object itself shows.
pub fn text_of(part: &Part) -> Option<String> {
    let said = |own: &Part| {
        TEXTS.split(' ').find_map(|name| {
            own.layers
                .iter()
                .find_map(|layer| layer.fields.map("properties")?.get(name))
                .map(Value::to_string)
        })
    };
    with_components(part).filter_map(said).find(|text| !text.trim().is_empty())
}

/// A button's text is often on a label inside it.
fn caption(part: &Part) -> Option<String> {
    text_of(part).or_else(|| part.objects().find_map(caption))
}

/// `"Play Again" (starts inactive)`, for the control that a record is, or is on.
pub fn remark(node: &Node, linker: &Linker<'_>) -> String {
    let Some(control) = linker.object_of(node) else { return String::new() };
    let is_inactive = linker.effective_of(&control.layers).is_inactive();
    let is_control = with_components(&control)
        .any(|own| control_type(&linker.effective_of(&own.layers)).is_some());
    let text = caption(&control)
        .filter(|_| is_control)
        .map(|text| format!("\"{}\" ", one_line(&text, 40)));
    text.unwrap_or_default() + if is_inactive { "(starts inactive) " } else { "" }
}

fn control_type(effective: &Effective) -> Option<&str> {
    effective
        .fields
        .text("type")
        .filter(|type_| CONTROLS.split(' ').any(|ending| type_.ends_with(ending)))
}

fn lines(part: &Part, is_in_control: bool, linker: &Linker<'_>) -> Vec<Line> {
    if part.record().kind == Kind::Component {
        return Vec::new();
    }
    let own: Vec<(&Part, Effective)> =
        with_components(part).map(|own| (own, linker.effective_of(&own.layers))).collect();
    let control = own.iter().find_map(|(_, effective)| control_type(effective));
    let mut does: Vec<String> =
        own.iter().flat_map(|(own, effective)| actions(own, effective, linker)).collect();
    let text =
        if control.is_some() { caption(part) } else { text_of(part).filter(|_| !is_in_control) };
    if control.is_some() && does.is_empty() {
        // Code may connect the control as the game runs, so the code that names it is shown.
        let users =
            own.iter().flat_map(|(own, _)| linker.used_by(own.record()).certain).filter(|user| {
                user.node.at != part.record().at || user.node.path != part.record().path
            });
        does.extend(users.unique_by(|user| user.node.key()).take(2).map(|user| {
            format!(
                "used by {}{}",
                linker.label(&user.node),
                user.links[0].via.as_ref().map(|via| format!(".{via}")).unwrap_or_default()
            )
        }));
    }
    let mut inner: Vec<Line> = part
        .objects()
        .flat_map(|inner| lines(inner, is_in_control || control.is_some(), linker))
        .collect();
    let is_inactive = own[0].1.is_inactive();
    let is_listed = control.is_some() || text.is_some() || !does.is_empty();
    // A container earns a line where it groups several controls, or hides them.
    if !is_listed
        && (inner.is_empty()
            || !is_inactive && inner.iter().filter(|line| line.depth == 0).count() == 1)
    {
        return inner;
    }
    let mut line = own[0].1.name.clone();
    line.extend(control.map(|control| format!(" [{control}]")));
    line.extend(text.map(|text| format!(" \"{}\"", one_line(&text, 80))));
    line.extend(is_inactive.then_some(" (starts inactive)"));
    line.extend((!does.is_empty()).then(|| format!(": {}", does.join("; "))));
    inner.iter_mut().for_each(|line| line.depth += 1);
    inner.insert(0, Line { depth: 0, text: line });
    inner
}

/// `pressed calls Menu.start(), which opens battle.tscn`.
pub fn actions(part: &Part, effective: &Effective, linker: &Linker<'_>) -> Vec<String> {
    let mut actions = Vec::new();
    for (layer, mention) in linker.bindings(&part.layers) {
        let via = mention.target.via().unwrap_or_default();
        let (event, index) = via.rsplit_once('[').map_or((via, None), |(event, index)| {
            (event, index.trim_end_matches(']').parse::<usize>().ok())
        });
        let listeners =
            effective.fields.map("properties").and_then(|properties| properties.get(event));
        let call = listeners
            .zip(index)
            .map(|(listeners, index)| listeners.items().get(index).and_then(Value::as_map));
        let argument = call
            .flatten()
            .and_then(|call| call.get("argument"))
            .map(Value::to_string)
            .unwrap_or_default();
        let method = linker.target_of(&layer, &mention);
        let called = match (&method, linker.binding(&layer, &mention)) {
            // An override has shortened the list, or the listener is switched off.
            _ if call.is_some_and(|call| call.is_none_or(|call| call.has("off"))) => continue,
            (Some(method), _) => method.label().trim_end_matches("()").to_owned(),
            (None, Some(binding)) if !binding.holder.is_empty() => {
                format!("{}.{}", linker.name_of(&binding.holder), binding.name)
            }
            (None, Some(binding)) if !binding.name.is_empty() => binding.name,
            _ => continue,
        };
        let mut opened = method.map(|method| levels_opened(&method, linker)).unwrap_or_default();
        opened
            .extend(linker.levels_named(&layer, &argument).iter().map(|level| level.name.clone()));
        opened.dedup();
        let opens = if opened.is_empty() {
            String::new()
        } else {
            format!(", which opens {}", opened.join(" or "))
        };
        actions.push(format!("{event} calls {called}({argument}){opens}"));
    }
    actions
}

fn levels_opened(method: &Node, linker: &Linker<'_>) -> Vec<String> {
    let used = |function: &Node| {
        linker
            .own_links(function)
            .into_iter()
            .filter(|link| link.kind != LinkKind::Overrides)
            .map(|link| link.target)
            .collect::<Vec<_>>()
    };
    let direct = used(method);
    let helpers = direct
        .iter()
        .filter(|target| matches!(target.kind, Kind::Function | Kind::Field))
        .take(MAX_HELPERS);
    let levels = direct
        .iter()
        .cloned()
        .chain(helpers.flat_map(used))
        .filter(|target| target.kind == Kind::Level);
    levels.map(|level| path::file_name(&level.path).to_owned()).collect()
}
