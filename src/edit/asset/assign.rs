//! Gives a saved value a new one that is typed as text, and refuses one that does not fit.

use itertools::Itertools;

use super::dialect::{Change, Dialect, Target};
use super::literal::{Literal, Step, parse_path};
use super::syntax::{is_plain_number, yaml};
use super::types::{Enum, Field, Type};
use crate::edit::{needs_force, refused};
use crate::record::Value;
use crate::util::error::{Error, Result};
use crate::util::text::{counted, is_listed, nearest, some_of};

/// Each part of an object's placement, with its axes.
const PLACEMENT: [(&str, &str); 4] =
    [("position", "x y z"), ("scale", "x y z"), ("rotation", "x y z w"), ("size", "width height")];

/// What to do with one value.
#[derive(Clone, PartialEq)]
pub enum Action {
    Set(String),
    /// Sets a calculated number. With an operator, the old value is its left side.
    Calculate {
        operator: Option<char>,
        operand: f64,
        round: bool,
    },
    /// Adds an item to a list.
    Push(String),
    /// Removes the last item that is like this one, or with an empty text the item that is named.
    Remove(String),
    /// Takes an override back.
    Revert,
}

/// What only the index knows.
pub trait Lookup {
    /// Finds what a handle names, and refuses it unless it is of `class`.
    fn target(&self, handle: &str, class: &str) -> Result<Target>;

    /// The level editor's enum of that name.
    fn enum_named(&self, name: &str) -> Option<Enum>;
}

/// Assigns to the values of one file.
pub struct Assigner<'a> {
    pub dialect: &'a dyn Dialect,
    pub lookup: &'a dyn Lookup,
    pub force: bool,
}

/// Where a value is saved, and what is declared about it.
struct Found {
    steps: Vec<Step>,
    field: Field,
}

impl Assigner<'_> {
    /// Carries out an action. If that changes anything, it returns the value before and after, as
    /// far as each is a scalar.
    pub fn apply(
        &self,
        change: &mut Change,
        path: &str,
        action: &Action,
    ) -> Result<Option<[String; 2]>> {
        let mut steps = parse_path(path);
        let is_own =
            change.type_.field(path).is_some() || self.dialect.member(&change.new, path).is_some();
        let axes = PLACEMENT
            .iter()
            .find(|(name, _)| *name == path && !is_own)
            .map(|(_, axes)| axes.split(' '));
        if let Some(axes) = axes.filter(|_| self.dialect.alias(&change.new, path).is_none()) {
            let axes = axes.filter(|axis| {
                self.dialect.alias(&change.new, &format!("{path}.{axis}")).is_some()
            });
            let parts: Vec<(String, Action)> = match action {
                Action::Set(text) => {
                    let given = compound(&Literal::text(text))?;
                    let listed = axes
                        .map(String::from)
                        .chain(["(more)".into()])
                        .zip(given.items().iter().cloned());
                    listed
                        .chain(given.pairs().iter().cloned())
                        .map(|(axis, value)| (axis, Action::Set(value.spelling().into())))
                        .collect()
                }
                _ => axes.map(|axis| (axis.into(), action.clone())).collect(),
            };
            if !parts.is_empty() {
                let done: Vec<_> = parts
                    .iter()
                    .map(|(axis, action)| self.apply(change, &format!("{path}.{axis}"), action))
                    .try_collect()?;
                let side = |side: usize| {
                    done.iter().map(|own| own.as_ref().map_or("…", |own| &own[side])).join(", ")
                };
                return Ok(done.iter().any(Option::is_some).then(|| [0, 1].map(side)));
            }
        }
        let index = steps.pop_if(|last| matches!((last, action), (Step::Index(_), Action::Remove(text)) if text.is_empty()));
        let site = change.site.clone();
        let setter = Setter { assigner: self, site: &site };
        let unchanged = change.new.clone();
        let Found { steps, field } = self.find(&mut change.new, &change.type_, &steps)?;
        let with_initial = change.new.clone();
        let slot = change.new.at_mut(&steps).expect("the steps were just followed");
        let before = match &field.type_ {
            Type::Enum(choices)
                if let Some((name, _)) = choices
                    .members
                    .iter()
                    .find(|(_, own)| own.is_some() && *own == slot.spelling().parse().ok()) =>
            {
                name.clone()
            }
            _ if slot.is_nested() => yaml::flow(slot, "", true),
            _ => slot.spelling().to_owned(),
        };
        match action {
            Action::Set(text) => setter.set(slot, &field, &Literal::text(text))?,
            Action::Calculate { operator, operand, round } => {
                let text = self.calculate(slot, &field.type_, *operator, *operand, *round)?;
                setter.set(slot, &field, &Literal::Text(text))?;
            }
            Action::Push(text) => setter.push(slot, &field.type_, &Literal::text(text))?,
            Action::Remove(text) => setter.remove(slot, &field.type_, text, index)?,
            Action::Revert => {
                match (
                    change.inherited.as_ref().and_then(|inherited| inherited.at(&steps)),
                    &steps[..],
                ) {
                    (Some(inherited), _) => slot.clone_from(inherited),
                    (None, [Step::Key(key), ..])
                        if change.inherited.is_some()
                            && (steps.len() == 1
                                || change
                                    .inherited
                                    .as_ref()
                                    .is_some_and(|all| all.get(key).is_none())) =>
                    {
                        change.new.retain(|own| own != key)
                    }
                    _ => {
                        return Err(refused(
                            "it inherits no value, so it has no override to take back",
                        ));
                    }
                }
                change.reverted.push(steps.clone());
            }
        }
        // A field that is given its initial value need not be saved.
        if change.new.is_same(&with_initial) && *action != Action::Revert {
            change.new = unchanged;
            return Ok(None);
        }
        Ok(Some([before, change.new.at(&steps).map_or("", Literal::spelling).into()]))
    }

    fn calculate(
        &self,
        old: &Literal,
        declared: &Type,
        operator: Option<char>,
        operand: f64,
        round: bool,
    ) -> Result<String> {
        let left = || {
            old.as_number()
                .ok_or_else(|| refused("it is no number, so nothing can be calculated from it"))
        };
        let number = match operator {
            Some('+') => left()? + operand,
            Some('-') => left()? - operand,
            Some('*') => left()? * operand,
            Some(_) => left()? / operand,
            None => operand,
        };
        let number = Value::number(if round { number.round() } else { number });
        let is_whole = match self.type_of(old, declared) {
            Type::Number => {
                matches!(declared, Type::Unknown)
                    && !old.spelling().contains(['.', 'e'])
                    && !self.force
            }
            other => matches!(other, Type::Integer(..)),
        };
        match number {
            Value::Float(number) if !number.is_finite() => {
                Err(refused("the calculation has no result"))
            }
            Value::Float(number) if is_whole => {
                Err(refused(format!("it would be {number}, where it is a whole number now"))
                    .hint("--round rounds each value to the nearest"))
            }
            Value::Float(number) if self.dialect.has_short_floats() => {
                Ok((number as f32).to_string())
            }
            number => Ok(number.to_string()),
        }
    }

    fn type_of(&self, value: &Literal, declared: &Type) -> Type {
        match declared {
            Type::Named(name) if let Some(choices) = self.lookup.enum_named(name) => {
                Type::Enum(choices.into())
            }
            Type::Unknown | Type::Named(_) => self.dialect.type_of(value, declared),
            known => known.clone(),
        }
    }

    /// Follows a path. A field that the script has and the file lacks is added on the way.
    fn find(&self, root: &mut Literal, type_: &Type, mut path: &[Step]) -> Result<Found> {
        let mut found = Found { steps: Vec::new(), field: Field::of("", type_.clone()) };
        loop {
            let wrapper = root.at(&found.steps).expect("each step is checked before it is added");
            found.steps.extend(self.dialect.contents(wrapper));
            let slot = root.at_mut(&found.steps).expect("a wrapper has its contents");
            let type_ = std::mem::take(&mut found.field.type_);
            let keys: Vec<&str> = path
                .iter()
                .map_while(|step| if let Step::Key(key) = step { Some(&**key) } else { None })
                .collect();
            let (count, next) = match path.first() {
                None => return Ok(Found { field: Field { type_, ..found.field }, ..found }),
                Some(Step::Index(index)) if *index < slot.items().len() => {
                    let item = match (self.type_of(slot, &type_), &*slot) {
                        // The numbers of a vector are floats, although they are written without a fraction.
                        (Type::Unknown, Literal::Call(name, parts))
                            if !name.ends_with('i') && parts[*index].as_number().is_some() =>
                        {
                            Type::Number
                        }
                        (list, _) => list.item(),
                    };
                    let field = Field::of("", item);
                    (1, Found { steps: vec![Step::Index(*index)], field })
                }
                Some(Step::Index(index)) => return Err(no_item(slot, *index)),
                // A name may have dots of its own.
                _ => (1..=keys.len())
                    .rev()
                    .find_map(|count| {
                        Some((count, self.member(slot, &type_, &keys[..count].join("."))?))
                    })
                    .ok_or_else(|| no_member(slot, &type_, keys[0]))?,
            };
            found.steps.extend(next.steps);
            (found.field, path) = (next.field, &path[count..]);
        }
    }

    fn member(&self, value: &mut Literal, type_: &Type, name: &str) -> Option<Found> {
        let Some(field) = type_.field(name) else {
            let (steps, type_) =
                self.dialect.member(value, name).or_else(|| self.dialect.alias(value, name))?;
            return Some(Found { steps, field: Field::of(name, type_) });
        };
        let saved = |value: &Literal, field: &Field| {
            field.saved_names.iter().find_map(|name| self.dialect.member(value, name))
        };
        if saved(value, field).is_none() {
            // Engines save fields in the order of their script.
            let position = |other: &Field| {
                value.pairs().iter().position(|(key, _)| other.saved_names.contains(key))
            };
            let (earlier, later) = type_
                .fields()
                .split_at(type_.fields().iter().position(|own| own.name == field.name)?);
            let at = earlier
                .iter()
                .rev()
                .find_map(position)
                .map(|at| at + 1)
                .or_else(|| later.iter().find_map(position));
            let bare = Field { default: None, ..field.clone() };
            let is_list = matches!(field.type_, Type::List(..));
            // An initial value that is code is not known, which no new value may be taken to equal.
            let unknown = || {
                self.dialect
                    .initial(&bare)
                    .filter(|(_, value)| !value.is_nested() && !is_list)
                    .map(|(key, _)| (key, Literal::Raw("?".into())))
            };
            let Literal::Map(pairs) = value else { return None };
            pairs.insert(at.unwrap_or(pairs.len()), self.dialect.initial(field).or_else(unknown)?);
        }
        let (steps, in_file) = saved(value, field)?;
        let type_ = if matches!(in_file, Type::Unknown) { field.type_.clone() } else { in_file };
        Some(Found { steps, field: Field { type_, ..field.clone() } })
    }
}

/// Turns what was typed into values.
struct Setter<'a> {
    assigner: &'a Assigner<'a>,
    site: &'a super::dialect::Site,
}

impl Setter<'_> {
    fn set(&self, slot: &mut Literal, field: &Field, given: &Literal) -> Result<()> {
        let Assigner { dialect, lookup, force } = self.assigner;
        let (type_, text) = (self.assigner.type_of(slot, &field.type_), given.spelling());
        let wrong = |what: &str| {
            refused(format!(
                "it takes {what}, and `{}` is not",
                if given.is_nested() { "a list or map" } else { text }
            ))
        };
        let is_cleared = !given.is_nested() && ["", "null"].contains(&text);
        *slot = match &type_ {
            Type::Reference(_) | Type::File if !given.is_nested() => {
                let class = if let Type::Reference(class) = &type_ { class } else { "(file)" };
                let target = (!is_cleared).then(|| lookup.target(text, class)).transpose()?;
                dialect.reference(target.as_ref(), slot, self.site)?
            }
            Type::Text if !given.is_nested() => Literal::text(text),
            _ if is_cleared && dialect.is_loose() => Literal::Null,
            Type::Unknown if !slot.is_nested() => untyped(given),
            Type::List(..) => {
                let (given, old) = (compound(given)?, slot.clone());
                let items = slot
                    .items_mut()
                    .filter(|_| matches!(given, Literal::List(_)))
                    .ok_or_else(|| wrong("a list such as [1, 2]"))?;
                items.clear();
                for (index, item) in given.items().iter().enumerate() {
                    items.push(self.new_item(
                        old.items().get(index).or(old.items().last()),
                        &type_,
                        item,
                    )?);
                }
                return Ok(());
            }
            Type::Unknown | Type::Struct(_) | Type::Named(_) => {
                return self.set_members(slot, &type_, given);
            }
            _ if given.is_nested() => return Err(wrong("a single value")),
            Type::Bool => dialect.flag(match text.trim().to_lowercase().as_str() {
                "true" | "1" => true,
                "false" | "0" => false,
                _ => return Err(wrong("true or false")),
            }),
            Type::Enum(choices) => member_of(choices, text)?,
            Type::Colour => Literal::text(
                Some(text)
                    .filter(|text| channels(text).is_some())
                    .ok_or_else(|| wrong("a colour such as #ff8000"))?,
            ),
            _ => {
                let number =
                    Literal::text(text.trim()).as_number().ok_or_else(|| wrong("a number"))?;
                if let Some((least, most)) = field
                    .range
                    .filter(|(least, most)| !force && !(*least..=*most).contains(&number))
                {
                    return Err(needs_force(format!(
                        "its script allows {least} to {most}, and not {number}"
                    )));
                }
                let digits = if is_plain_number(text.trim()) {
                    text.trim().to_owned()
                } else {
                    number.to_string()
                };
                match type_ {
                    Type::Integer(least, most) => {
                        let whole = digits
                            .trim_end_matches(".0")
                            .parse::<i128>()
                            .map_err(|_| wrong("a whole number"))?;
                        Literal::number(
                            Some(whole).filter(|whole| (least..=most).contains(whole)).ok_or_else(
                                || wrong(&format!("a whole number from {least} to {most}")),
                            )?,
                        )
                    }
                    _ if slot.as_number() == Some(number) && digits.len() < 16 => return Ok(()),
                    Type::Float if dialect.marks_floats() && !digits.contains(['.', 'e', 'E']) => {
                        Literal::Number(digits + ".0")
                    }
                    _ if dialect.has_short_floats()
                        && !matches!(type_, Type::Float if dialect.marks_floats()) =>
                    {
                        Literal::number(digits.trim_end_matches(".0"))
                    }
                    _ => Literal::Number(digits),
                }
            }
        };
        Ok(())
    }

    /// Sets the members that are given, by name or in order. The others stay.
    fn set_members(&self, slot: &mut Literal, type_: &Type, given: &Literal) -> Result<()> {
        let given = match channels(given.spelling())
            .filter(|_| self.assigner.member(slot, type_, "r").is_some())
        {
            Some(channels) => {
                // Cocos Creator counts a channel up to 255, and the others up to 1.
                let share = |byte: u8| {
                    if self.assigner.dialect.has_short_floats() {
                        f32::from(byte) / 255.0
                    } else {
                        f32::from(byte)
                    }
                };
                Literal::Map(
                    ["r", "g", "b", "a"]
                        .map(String::from)
                        .into_iter()
                        .zip(channels.map(|byte| Literal::number(share(byte))))
                        .collect(),
                )
            }
            None => compound(given)?,
        };
        let own = slot
            .pairs()
            .iter()
            .map(|(key, _)| key)
            .filter(|key| !key.starts_with("__") && *key != "serializedVersion");
        let order: Vec<Step> =
            own.cloned().map(Step::Key).chain((0..slot.items().len()).map(Step::Index)).collect();
        if matches!(given, Literal::List(_)) && given.items().len() != order.len() {
            return Err(refused(format!(
                "it has {}, and {} are given",
                counted(order.len(), "part"),
                given.items().len()
            )));
        }
        let named = given.pairs().iter().map(|(key, value)| (Step::Key(key.clone()), value));
        for (step, value) in named.chain(order.into_iter().zip(given.items())) {
            let Found { steps, field } = self.assigner.find(slot, type_, &[step])?;
            self.set(slot.at_mut(&steps).expect("the steps were just followed"), &field, value)?;
        }
        Ok(())
    }

    /// Makes an item of a list. What the script does not declare is taken from `like`.
    fn new_item(&self, like: Option<&Literal>, list: &Type, given: &Literal) -> Result<Literal> {
        let (dialect, field) = (self.assigner.dialect, Field::of("", list.item()));
        let initial = dialect
            .initial(&field)
            .map(|(_, value)| value)
            .filter(|_| !matches!(field.type_, Type::Unknown));
        let mut item = like.cloned().or(initial.clone()).unwrap_or_default();
        initial
            .iter()
            .flat_map(Literal::pairs)
            .filter(|(key, _)| !key.starts_with("__"))
            .for_each(|(key, value)| item.set(key, value.clone()));
        if dialect.is_loose() && matches!((&item, &field.type_), (Literal::Map(_), Type::Unknown)) {
            let given = compound(given)?;
            item = Literal::Map(
                given
                    .pairs()
                    .iter()
                    .map(|(key, _)| (key.clone(), item.get(key).cloned().unwrap_or_default()))
                    .collect(),
            );
        }
        self.set(&mut item, &field, given).map(|()| item)
    }

    fn push(&self, slot: &mut Literal, declared: &Type, given: &Literal) -> Result<()> {
        let type_ = self.list_type(slot, declared)?;
        let item = self.new_item(slot.items().last(), &type_, given)?;
        slot.items_mut().into_iter().for_each(|items| items.push(item.clone()));
        Ok(())
    }

    fn remove(
        &self,
        slot: &mut Literal,
        declared: &Type,
        text: &str,
        index: Option<Step>,
    ) -> Result<()> {
        let field = Field::of("", self.list_type(slot, declared)?.item());
        let mut position = match index {
            Some(Step::Index(index)) if index >= slot.items().len() => {
                return Err(no_item(slot, index));
            }
            Some(Step::Index(index)) => Some(index),
            _ => None,
        };
        for (index, item) in slot.items().iter().enumerate().rev() {
            if position.is_none() {
                let mut changed = item.clone();
                self.set(&mut changed, &field, &Literal::text(text))?;
                position = changed.is_same(item).then_some(index);
            }
        }
        let position = position.ok_or_else(|| refused(format!("it has no item `{text}`")))?;
        slot.items_mut().into_iter().for_each(|items| drop(items.remove(position)));
        Ok(())
    }

    fn list_type(&self, slot: &mut Literal, declared: &Type) -> Result<Type> {
        let type_ = self.assigner.type_of(slot, declared);
        let is_list = matches!(type_, Type::List(..)) && slot.items_mut().is_some();
        is_list.then_some(type_).ok_or_else(|| refused("it is no list"))
    }
}

/// Reads a list or map that is typed as `[1, 2]`, `(1, 2)` or `{x: 1}`.
fn compound(given: &Literal) -> Result<Literal> {
    if given.is_nested() {
        return Ok(given.clone());
    }
    let text = given.spelling().trim();
    let arguments = text
        .trim_start_matches(char::is_alphanumeric)
        .strip_prefix('(')
        .and_then(|rest| rest.strip_suffix(')'));
    let flow = arguments.map_or(text.to_owned(), |arguments| format!("[{arguments}]"));
    let parsed = yaml::parse(&flow, 0..flow.len()).ok().filter(|_| flow.starts_with(['[', '{']));
    parsed.map(|item| item.literal()).filter(Literal::is_nested).ok_or_else(|| {
        refused(format!("it has several parts, and `{text}` has not"))
            .hint("write them as [1, 2] or {name: value}, or name one part")
    })
}

/// A value for a place that has no type, which is what it looks like.
fn untyped(given: &Literal) -> Literal {
    match given {
        Literal::Text(text) if is_plain_number(text) => Literal::number(text),
        Literal::Text(text) if is_listed("true false", text) => Literal::Bool(text == "true"),
        Literal::Text(text) if text.starts_with(['[', '{']) => {
            compound(given).unwrap_or_else(|_| given.clone())
        }
        _ => given.clone(),
    }
}

/// The red, green, blue and alpha of a colour such as `#ff8000`.
fn channels(text: &str) -> Option<[u8; 4]> {
    let digits = text.strip_prefix('#').filter(|digits| [6, 8].contains(&digits.len()))?;
    u32::from_str_radix(&format!("{digits:f<8}"), 16).ok().map(u32::to_be_bytes)
}

fn member_of(choices: &Enum, text: &str) -> Result<Literal> {
    let one = |typed: &str| {
        let (typed, members) = (typed.trim(), &choices.members);
        let name = typed.rsplit('.').next().unwrap_or(typed);
        let found = members.iter().find(|(own, number)| {
            own == typed || number.is_some() && typed.parse().ok() == *number
        });
        found.or_else(|| members.iter().find(|(own, _)| own.eq_ignore_ascii_case(name))).ok_or_else(
            || {
                let names: Vec<&str> = members.iter().map(|(name, _)| name.as_str()).collect();
                refused(format!("its enum has no member `{typed}`")).hint(suggestion(typed, &names))
            },
        )
    };
    match text.trim().parse::<i64>() {
        Ok(number) if choices.is_flags => return Ok(Literal::number(number)),
        _ => {}
    }
    let members: Vec<_> = if choices.is_flags {
        text.split(['|', ',']).map(one).try_collect()?
    } else {
        vec![one(text)?]
    };
    let number = members.iter().try_fold(0, |all, (_, number)| Some(all | (*number)?));
    Ok(number.map_or_else(
        || Literal::Text(members.iter().map(|(name, _)| name).join(",")),
        Literal::number,
    ))
}

fn suggestion(typed: &str, names: &[&str]) -> String {
    match nearest(typed, names.iter().copied()).first() {
        Some(near) => format!("did you mean `{near}`?"),
        None => format!("use one of: {}", some_of(names, 30)),
    }
}

fn no_item(list: &Literal, index: usize) -> Error {
    refused(format!("it has {}, so there is no [{index}]", counted(list.items().len(), "item")))
        .hint("items are counted from 0")
}

fn no_member(value: &Literal, type_: &Type, name: &str) -> Error {
    if type_.field(name).is_some() {
        return refused(format!(
            "`{name}` has not been saved yet, and what it starts as cannot be told"
        ))
        .hint("set it once in the editor");
    }
    let saved = value
        .pairs()
        .iter()
        .map(|(key, _)| key.rsplit(':').next().unwrap_or(key).trim_matches(['"', '(', ')']));
    let names: Vec<&str> = type_
        .fields()
        .iter()
        .map(|field| field.name.as_str())
        .chain(saved)
        .filter(|name| !name.starts_with("__"))
        .unique()
        .collect();
    let error = refused(format!("there is no value `{name}`"));
    if names.is_empty() { error } else { error.hint(suggestion(name, &names)) }
}
