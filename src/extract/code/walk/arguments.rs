//! Reads what a call's arguments tell about which overload is called.

use super::Walker;
use crate::extract::code::tree::NodeId;
use crate::record::{Hint, Step};

impl Walker<'_> {
    /// How many arguments are in `list`, unless there are more than 255.
    pub(super) fn argument_count(&self, list: NodeId) -> Option<u8> {
        u8::try_from(self.tree.children(list).count()).ok()
    }

    /// A hint with the argument types that this file alone tells: those of literals, declared
    /// locals and new objects.
    pub(super) fn argument_types(&self, list: NodeId) -> Option<Step> {
        self.types_of(self.tree.children(list)).map(Step::Hint)
    }

    /// As [`Self::argument_types`], for a call inside a chain. The hint has an entry for each
    /// argument, and a call without arguments has no hint.
    pub(super) fn counted_argument_types(&self, list: NodeId) -> Option<Step> {
        let types = self.listed_types(self.tree.children(list))?;
        Some(Step::Hint(Hint::Arguments(types.strip_suffix(';')?.to_owned())))
    }

    /// A hint with the types of these arguments, if any is known.
    pub(super) fn types_of(&self, arguments: impl Iterator<Item = NodeId>) -> Option<Hint> {
        let types = self.listed_types(arguments)?;
        let known = types.trim_end_matches(';');
        (!known.is_empty()).then(|| Hint::Arguments(known.to_owned()))
    }

    fn listed_types(&self, arguments: impl Iterator<Item = NodeId>) -> Option<String> {
        if !self.language.manifest.names.overloads {
            return None;
        }
        let mut types = String::new();
        for argument in arguments {
            let text = self.tree.text(argument);
            if let Some(type_) =
                literal_type(text).filter(|_| self.tree.descendants(argument).len() <= 2)
            {
                types.push_str(type_);
            // The argument must begin with a letter, because a chain ignores `&` and `*`, which
            // change the type.
            } else if text.starts_with(char::is_alphabetic)
                && let Some([Step::Typed(type_)]) = self.chain_within(argument, 1).as_deref()
            {
                types.push_str(type_);
            }
            types.push(';');
        }
        Some(types)
    }
}

fn literal_type(text: &str) -> Option<&'static str> {
    let is_number = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
    let unsigned = text.strip_prefix('-').unwrap_or(text);
    match unsigned.as_bytes() {
        [b'"', .., b'"'] => Some("string"),
        b"true" | b"false" => Some("bool"),
        [b'0'..=b'9', .., b'f' | b'F'] if is_number(&unsigned[..unsigned.len() - 1]) => {
            Some("float")
        }
        [b'0'..=b'9', ..] if is_number(unsigned) => {
            Some(if unsigned.contains('.') { "double" } else { "int" })
        }
        _ => None,
    }
}
