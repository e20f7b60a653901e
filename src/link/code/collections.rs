//! What the library's lists, maps and tuples hold.

use super::CodeLinker;
use super::meaning::{Found, Want};
use super::type_::Type;
use super::type_text::{ARRAY, MAP};
use crate::config::language::MapItems;

impl CodeLinker<'_> {
    /// What indexing a collection gives: its last type argument, which for a map is the value.
    pub(super) fn element(&self, collection: &Type) -> Type {
        match collection {
            _ if self.tuple_parts(collection).is_some() => Type::Unknown,
            Type::Library { name, arguments } if name == "Result" || name == "array" => {
                arguments.first().cloned().unwrap_or_default()
            }
            Type::Library { arguments, .. } => arguments.last().cloned().unwrap_or_default(),
            Type::Own { arguments, .. } if !arguments.is_empty() => {
                arguments[arguments.len() - 1].clone()
            }
            // Where arrays are pointers, the element of a `Card*` is a `Card`.
            Type::Own { .. } if !self.names().headers.is_empty() => collection.clone(),
            _ => Type::Unknown,
        }
    }

    /// What `value[…]` gives: the result of the type's own indexer, or else an element of the type
    /// or of the library's collection that it derives from.
    pub(super) fn indexed(&self, type_: &Type) -> Type {
        if type_.parts().is_empty() {
            return self.element(type_);
        }
        match self.members(type_, &self.names().indexer, Want::Any(None)) {
            found @ Found::Records { .. } => self.as_type(&self.call(self.meaning_of(found), None)),
            _ => self.element(&self.collection_base(type_).unwrap_or_else(|| type_.clone())),
        }
    }

    /// The base of a type that is one of the library's lists or maps.
    fn collection_base(&self, type_: &Type) -> Option<Type> {
        let is_collection = |base: &Type| {
            matches!(base, Type::Library { name, arguments } if !arguments.is_empty()
                && (self.is_map(base) || self.names().lists.iter().any(|ending| name.ends_with(ending))))
        };
        if type_.parts().is_empty() {
            None
        } else {
            self.ancestry(type_).into_iter().find(is_collection)
        }
    }

    /// What a loop over a collection yields.
    pub(super) fn item(&self, collection: &Type) -> Type {
        if !collection.parts().is_empty()
            && let found @ Found::Records { .. } =
                self.members(collection, &self.names().enumerator, Want::Any(Some(0)))
            && let Type::Library { arguments, .. } =
                self.as_type(&self.call(self.meaning_of(found), None))
            && let [item] = arguments.as_slice()
        {
            return item.clone();
        }
        let base = self.collection_base(collection);
        let collection = base.as_ref().unwrap_or(collection);
        match (self.key_and_value(collection), self.names().maps.items) {
            (Some([key, _]), MapItems::Keys) => key.clone(),
            (Some(pair), MapItems::Pairs) => Type::tuple(pair.to_vec()),
            // Some other kind of map, most likely.
            (None, _) if collection.arguments().len() > 1 && !is_named(collection, "array") => {
                Type::Unknown
            }
            (None, _) => self.element(collection),
        }
    }

    /// The type of a map's keys.
    pub(super) fn key(&self, map: &Type) -> Type {
        self.key_and_value(map).map(|[key, _]| key.clone()).unwrap_or_default()
    }

    /// The type of one part of a tuple.
    pub(super) fn part(&self, tuple: &Type, index: usize) -> Type {
        self.tuple_parts(tuple).and_then(|parts| parts.get(index)).cloned().unwrap_or_default()
    }

    /// What a member of a library's collection gives, where the manifest lists it.
    pub(super) fn held(&self, collection: &Type, member: &str) -> Option<Type> {
        if let Type::Tuple { labels, arguments } = collection
            && let Some(place) = labels.iter().position(|label| label == member)
        {
            return arguments.get(place).cloned();
        }
        if !collection.parts().is_empty() || collection.arguments().is_empty() {
            return None;
        }
        let (names, is_listed) =
            (self.names(), |list: &[String]| list.iter().any(|listed| listed == member));
        let map = self.key_and_value(collection);
        // An iterator has the type of its map.
        let parts = self.tuple_parts(collection).or(map.map(|pair| &pair[..]));
        match (map, parts) {
            (Some(pair), _) if is_listed(&names.maps.keys) => {
                Some(Type::library(ARRAY, pair[..1].to_vec()))
            }
            (Some(pair), _) if is_listed(&names.maps.values) => {
                Some(Type::library(ARRAY, pair[1..].to_vec()))
            }
            (Some(pair), _) if is_listed(&names.maps.pairs) => {
                Some(Type::library(ARRAY, vec![Type::tuple(pair.to_vec())]))
            }
            (_, Some(parts)) if is_listed(&names.tuples.first) => parts.first().cloned(),
            (_, Some(parts)) if is_listed(&names.tuples.second) => parts.get(1).cloned(),
            _ if is_listed(&names.unwrappers) => Some(self.element(collection)),
            _ => is_listed(&names.adapters).then(|| collection.clone()),
        }
    }

    /// Whether a type is one of the library's maps.
    pub(super) fn is_map(&self, type_: &Type) -> bool {
        let Type::Library { name, .. } = type_ else { return false };
        name == MAP || self.names().maps.types.iter().any(|ending| name.ends_with(ending))
    }

    fn key_and_value<'t>(&self, type_: &'t Type) -> Option<&'t [Type; 2]> {
        type_.arguments().first_chunk().filter(|_| self.is_map(type_))
    }

    fn tuple_parts<'t>(&self, type_: &'t Type) -> Option<&'t [Type]> {
        match type_ {
            Type::Tuple { arguments, .. } => Some(arguments),
            Type::Library { name, arguments } if self.names().tuples.types.contains(name) => {
                Some(arguments)
            }
            _ => None,
        }
    }
}

fn is_named(type_: &Type, wanted: &str) -> bool {
    matches!(type_, Type::Library { name, .. } if name == wanted)
}
