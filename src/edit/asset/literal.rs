//! A value as a file saves it, and the steps to a value inside it.

/// A saved value, in any syntax.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Literal {
    #[default]
    Null,
    Bool(bool),
    /// A number, with its digits as they are written.
    Number(String),
    Text(String),
    /// Something that is kept as it is written, such as a date or an alias.
    Raw(String),
    List(Vec<Literal>),
    Map(Vec<(String, Literal)>),
    /// A named form with arguments, such as `Vector2(1, 2)`.
    Call(String, Vec<Literal>),
    /// An inherited reference to a part of the file that it is inherited from. No other file can
    /// repeat it.
    Foreign,
}

/// One step into a value.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Step {
    /// The length of a list, which an override sets before the items.
    Length,
    Index(usize),
    Key(String),
}

/// Steps by key, of which those that are numbers count as indexes.
pub fn steps(names: &[&str]) -> Vec<Step> {
    names
        .iter()
        .map(|name| name.parse().map_or_else(|_| Step::Key((*name).into()), Step::Index))
        .collect()
}

/// Splits a path such as `drops[2].count`.
pub fn parse_path(path: &str) -> Vec<Step> {
    let mut all = Vec::new();
    for mut part in path.split('.') {
        let mut indexes = Vec::new();
        while let Some((rest, index)) =
            part.strip_suffix(']').and_then(|part| part.rsplit_once('['))
            && let Ok(index) = index.trim().parse()
        {
            indexes.insert(0, Step::Index(index));
            part = rest;
        }
        all.extend((!part.is_empty()).then(|| Step::Key(part.into())).into_iter().chain(indexes));
    }
    all
}

impl Literal {
    pub fn map<const N: usize>(pairs: [(&str, Literal); N]) -> Literal {
        Literal::Map(pairs.into_iter().map(|(key, value)| (key.into(), value)).collect())
    }

    pub fn text(text: impl Into<String>) -> Literal {
        Literal::Text(text.into())
    }

    pub fn number(number: impl ToString) -> Literal {
        Literal::Number(number.to_string())
    }

    /// The text of a scalar. Anything else has an empty text.
    pub fn spelling(&self) -> &str {
        match self {
            Literal::Number(text) | Literal::Text(text) | Literal::Raw(text) => text,
            Literal::Bool(true) => "true",
            Literal::Bool(false) => "false",
            _ => "",
        }
    }

    pub fn as_number(&self) -> Option<f64> {
        self.spelling().parse().ok().filter(|number: &f64| number.is_finite())
    }

    pub fn is_nested(&self) -> bool {
        matches!(self, Literal::List(_) | Literal::Map(_) | Literal::Call(..))
    }

    pub fn pairs(&self) -> &[(String, Literal)] {
        if let Literal::Map(pairs) = self { pairs } else { &[] }
    }

    /// The items of a list, or the arguments of a call.
    pub fn items(&self) -> &[Literal] {
        if let Literal::List(items) | Literal::Call(_, items) = self { items } else { &[] }
    }

    pub fn items_mut(&mut self) -> Option<&mut Vec<Literal>> {
        if let Literal::List(items) | Literal::Call(_, items) = self { Some(items) } else { None }
    }

    pub fn get(&self, key: &str) -> Option<&Literal> {
        self.pairs().iter().find(|(own, _)| own == key).map(|(_, value)| value)
    }

    /// The text of the scalar under `key`, which is empty if there is none.
    pub fn text_of(&self, key: &str) -> &str {
        self.get(key).map_or("", Literal::spelling)
    }

    /// Sets a member of a map, which is added at the end if it is new.
    pub fn set(&mut self, key: &str, value: Literal) {
        let Literal::Map(pairs) = self else { return *self = Literal::map([(key, value)]) };
        match pairs.iter_mut().find(|(own, _)| own == key) {
            Some((_, slot)) => *slot = value,
            None => pairs.push((key.into(), value)),
        }
    }

    /// Keeps the members of a map whose keys pass a test.
    pub fn retain(&mut self, is_kept: impl Fn(&str) -> bool) {
        if let Literal::Map(pairs) = self {
            pairs.retain(|(key, _)| is_kept(key));
        }
    }

    pub fn at(&self, path: &[Step]) -> Option<&Literal> {
        path.iter().try_fold(self, |outer, step| match step {
            Step::Key(key) => outer.get(key),
            Step::Index(index) => outer.items().get(*index),
            Step::Length => None,
        })
    }

    pub fn at_mut(&mut self, path: &[Step]) -> Option<&mut Literal> {
        path.iter().try_fold(self, |outer, step| match (outer, step) {
            (Literal::Map(pairs), Step::Key(key)) => {
                pairs.iter_mut().find(|(own, _)| own == key).map(|(_, value)| value)
            }
            (outer, Step::Index(index)) => outer.items_mut()?.get_mut(*index),
            _ => None,
        })
    }

    /// Whether the value, or one inside it, passes a test.
    pub fn holds(&self, test: &dyn Fn(&Literal) -> bool) -> bool {
        let mut inner = self.items().iter().chain(self.pairs().iter().map(|(_, value)| value));
        test(self) || inner.any(|value| value.holds(test))
    }

    /// Calls `change` for the value and then for all that is inside it.
    pub fn visit(&mut self, change: &mut dyn FnMut(&mut Literal)) {
        change(self);
        match self {
            Literal::Map(pairs) => pairs.iter_mut().for_each(|(_, value)| value.visit(change)),
            other => other.items_mut().into_iter().flatten().for_each(|item| item.visit(change)),
        }
    }

    /// Whether two values are saved alike. Some syntaxes do not tell `5` from `"5"`.
    pub fn is_same(&self, other: &Literal) -> bool {
        use Literal::{Call, Foreign, List, Map};
        match (self, other) {
            (Map(a), Map(b)) if a.iter().map(|pair| &pair.0).eq(b.iter().map(|pair| &pair.0)) => {
                a.iter().zip(b).all(|(a, b)| a.1.is_same(&b.1))
            }
            (Map(a), Map(b)) => {
                a.len() == b.len()
                    && a.iter()
                        .all(|(key, own)| other.get(key).is_some_and(|value| own.is_same(value)))
            }
            (Call(a, _), Call(b, _)) if a != b => false,
            (List(a) | Call(_, a), List(b) | Call(_, b)) => {
                a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.is_same(b))
            }
            (Foreign, _) | (_, Foreign) => self == other,
            _ => !self.is_nested() && !other.is_nested() && self.spelling() == other.spelling(),
        }
    }
}
