//! What a saved value may be, as its script or its file declares it.

use std::rc::Rc;

/// The type of a saved value.
#[derive(Clone, Default)]
pub enum Type {
    /// Only the value that is there now tells.
    #[default]
    Unknown,
    Bool,
    /// A whole number from the first bound to the second.
    Integer(i128, i128),
    Float,
    /// A number that may or may not have a fraction.
    Number,
    Text,
    /// A colour that is saved as `#` and hexadecimal digits.
    Colour,
    Enum(Rc<Enum>),
    /// A reference to a file or object of this class. An empty name allows any.
    Reference(String),
    /// The path of a file.
    File,
    /// A list. The number is the bytes of each item, if Unity packs the items into one text.
    List(Rc<Type>, Option<usize>),
    /// A class by its name, whose fields are saved in place.
    Struct(Rc<(String, Vec<Field>)>),
    /// A type that the project does not define, or an enum of a level editor.
    Named(String),
}

/// The choices of an enum.
pub struct Enum {
    /// Each member's name, with its number unless the name itself is saved.
    pub members: Vec<(String, Option<i64>)>,
    /// Whether members can be joined by `|`.
    pub is_flags: bool,
}

/// A field that a script has saved.
#[derive(Clone, Default)]
pub struct Field {
    pub name: String,
    /// The name that it is saved under, and then its former ones.
    pub saved_names: Vec<String>,
    pub type_: Type,
    /// Its initial value, as the script writes it.
    pub default: Option<String>,
    /// The least and the greatest value that the editor allows.
    pub range: Option<(f64, f64)>,
}

impl Type {
    pub const INTEGER: Type = Type::Integer(i64::MIN as i128, i64::MAX as i128);

    pub fn list(item: Type) -> Type {
        Type::List(item.into(), None)
    }

    pub fn fields(&self) -> &[Field] {
        if let Type::Struct(class) = self { &class.1 } else { &[] }
    }

    /// The field that is called so, or is saved under that name.
    pub fn field(&self, name: &str) -> Option<&Field> {
        let exact =
            |field: &&Field| field.name == name || field.saved_names.iter().any(|own| own == name);
        let alike = || self.fields().iter().find(|field| field.name.eq_ignore_ascii_case(name));
        self.fields().iter().find(exact).or_else(alike)
    }

    /// The type of a list's items.
    pub fn item(&self) -> Type {
        if let Type::List(item, _) = self { (**item).clone() } else { Type::Unknown }
    }
}

impl Field {
    /// A field that is saved under its own name.
    pub fn of(name: &str, type_: Type) -> Field {
        Field { name: name.into(), saved_names: vec![name.into()], type_, ..Field::default() }
    }
}
