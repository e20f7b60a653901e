//! Reads a type as any of the languages writes it, keeping only names and arguments.

use crate::util::text::is_listed;

/// `const std::vector<Card*>&` is the path `std, vector` with the argument `Card`.
#[derive(Debug, Default, PartialEq)]
pub struct TypeText<'a> {
    pub path: Vec<&'a str>,
    pub arguments: Vec<TypeText<'a>>,
    /// The name after the type, which a part of a tuple may have.
    pub label: &'a str,
    /// Whether the type is followed by `?`.
    pub is_nullable: bool,
}

/// The name given to arrays and slices.
pub const ARRAY: &str = "[]";
/// The name given to tuples that are written with brackets alone.
pub const TUPLE: &str = "()";
/// The name given to Go's maps.
pub const MAP: &str = "[:]";

/// What a union can hold besides one type and still be read as that type.
const NOTHINGS: [&str; 4] = ["nil", "null", "undefined", "None"];

const QUALIFIERS: &str = "\
    const volatile constexpr mutable struct class enum typename mut dyn impl ref out in \
    readonly final extends global chan";
const MAX_DEPTH: usize = 8;

impl<'a> TypeText<'a> {
    /// Reads a type. What cannot be understood is skipped.
    pub fn parse(text: &'a str) -> TypeText<'a> {
        match text.strip_prefix("...") {
            Some(each) => TypeText::array_of(Reader { rest: each }.type_(0)),
            None => Reader { rest: text }.type_(0),
        }
    }

    /// The types in `<A, B>`.
    pub fn parse_arguments(text: &'a str) -> Vec<TypeText<'a>> {
        Reader { rest: text.get(1..).unwrap_or_default() }.list(1)
    }

    fn array_of(element: TypeText<'a>) -> TypeText<'a> {
        TypeText::of(ARRAY, vec![element])
    }

    fn of(name: &'a str, arguments: Vec<TypeText<'a>>) -> TypeText<'a> {
        TypeText { path: vec![name], arguments, ..TypeText::default() }
    }
}

struct Reader<'a> {
    rest: &'a str,
}

impl<'a> Reader<'a> {
    /// Reads up to a comma or closing bracket of this level.
    fn type_(&mut self, depth: usize) -> TypeText<'a> {
        let mut type_ = TypeText::default();
        let mut continues_path = true;
        while let Some(next) =
            self.rest.chars().next().filter(|next| !",>])".contains(*next) && depth < MAX_DEPTH)
        {
            let length = self
                .rest
                .find(|c: char| !c.is_alphanumeric() && c != '_')
                .unwrap_or(self.rest.len());
            let (word, rest) = self.rest.split_at(length.max(next.len_utf8()));
            self.rest = rest;
            match next {
                '<' | '[' | '(' => {
                    let inner = self.list(depth + 1);
                    let is_size = inner.first().is_none_or(|first| {
                        first.path.first().is_none_or(|name| name.starts_with(char::is_numeric))
                    });
                    type_ = match next {
                        // Go writes the element last: `[]Card`, `map[string]Card`.
                        '[' if type_.path.is_empty() && is_size => {
                            TypeText::array_of(self.type_(depth + 1))
                        }
                        '[' if type_.path == ["map"] => TypeText::of(
                            MAP,
                            inner.into_iter().chain([self.type_(depth + 1)]).collect(),
                        ),
                        '[' if is_size => TypeText::array_of(type_),
                        '[' | '('
                            if type_.path.is_empty()
                                && inner.len() > 1
                                && !self.rest.trim_start().starts_with('=') =>
                        {
                            TypeText::of(TUPLE, inner)
                        }
                        '[' if type_.path.is_empty() => TypeText::of(ARRAY, inner),
                        '(' => type_,
                        _ => TypeText { arguments: inner, ..type_ },
                    };
                    continues_path &= type_.path.is_empty() || next == '<';
                }
                '?' => type_.is_nullable = true,
                '|' => {
                    let other = self.type_(depth + 1);
                    let is_nothing =
                        |type_: &TypeText| NOTHINGS.iter().any(|name| type_.path == [*name]);
                    return match (is_nothing(&type_), is_nothing(&other)) {
                        (true, _) => other,
                        (_, true) => type_,
                        _ => TypeText::default(),
                    };
                }
                '.' | ':' => continues_path = true,
                // A lifetime.
                '\'' if !self.rest.contains('\'') || !self.rest.starts_with(char::is_uppercase) => {
                    self.rest = self.rest.trim_start_matches(char::is_alphanumeric)
                }
                _ if length > 0 && continues_path && !is_listed(QUALIFIERS, word) => {
                    type_.path.push(word);
                    continues_path = false;
                }
                _ if length > 0 && !continues_path => type_.label = word,
                _ => {}
            }
        }
        type_
    }

    /// Reads up to and including the closing bracket.
    fn list(&mut self, depth: usize) -> Vec<TypeText<'a>> {
        let mut types = Vec::new();
        loop {
            types.push(self.type_(depth));
            let mut rest = self.rest.chars();
            let mark = rest.next();
            self.rest = rest.as_str();
            if mark != Some(',') {
                return types;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn print(type_: &TypeText<'_>) -> String {
        let arguments: Vec<String> = type_.arguments.iter().map(print).collect();
        type_.path.join(".")
            + &if arguments.is_empty() {
                String::new()
            } else {
                format!("<{}>", arguments.join(","))
            }
    }

    #[test]
    fn types_of_every_language_come_down_to_names_and_arguments() {
        for (written, read) in [
            ("const std::map<int, game::Card*>&", "std.map<int,game.Card>"),
            ("std::vector<Card>::iterator", "std.vector.iterator<Card>"),
            ("Card[]", "[]<Card>"),
            ("Card?", "Card"),
            ("[]*cards.Card", "[]<cards.Card>"),
            ("map[string]Card", "[:]<string,Card>"),
            ("(Card top, int count)", "()<Card,int>"),
            ("[Card, Deck]", "()<Card,Deck>"),
            ("...Card", "[]<Card>"),
            ("None | Card", "Card"),
            ("Card | Deck | null", ""),
            ("Array[Card]", "Array<Card>"),
            ("Optional[\"Card\"]", "Optional<Card>"),
            ("'Card'", "Card"),
            ("&'a mut [Card]", "[]<Card>"),
            ("Card | null", "Card"),
            ("<<<<<<<<<<<<<<<<", "<<<<<<<<>>>>>>>>"),
        ] {
            assert_eq!(print(&TypeText::parse(written)), read, "{written}");
        }
    }
}
