//! Turns what was typed into a value of the field's type, and refuses what does not fit.

use itertools::Itertools;

use super::dialect::Site;
use super::finder::{Finder, Found, no_item, suggestion};
use super::literal::{Literal, Step};
use super::syntax::{is_plain_number, yaml};
use super::types::{Enum, Field, Type};
use crate::edit::{needs_force, refused};
use crate::util::error::Result;
use crate::util::text::{counted, is_listed};

pub(super) struct Setter<'a> {
    pub finder: Finder<'a>,
    pub force: bool,
    pub site: &'a Site,
}

impl Setter<'_> {
    pub fn set(&self, slot: &mut Literal, field: &Field, given: &Literal) -> Result<()> {
        let Setter { finder: Finder { dialect, lookup }, force, .. } = self;
        let (type_, text) = (self.finder.type_of(slot, &field.type_), given.spelling());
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
            .filter(|_| self.finder.member(slot, type_, "r").is_some())
        {
            Some(channels) => {
                // Cocos Creator counts a channel up to 255, and the others up to 1.
                let share = |byte: u8| {
                    if self.finder.dialect.has_short_floats() {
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
            let Found { steps, field } = self.finder.find(slot, type_, &[step])?;
            self.set(slot.at_mut(&steps).expect("the steps were just followed"), &field, value)?;
        }
        Ok(())
    }

    /// Makes an item of a list. What the script does not declare is taken from `like`.
    fn new_item(&self, like: Option<&Literal>, list: &Type, given: &Literal) -> Result<Literal> {
        let (dialect, field) = (self.finder.dialect, Field::of("", list.item()));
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

    pub fn push(&self, slot: &mut Literal, declared: &Type, given: &Literal) -> Result<()> {
        let type_ = self.list_type(slot, declared)?;
        let item = self.new_item(slot.items().last(), &type_, given)?;
        slot.items_mut().into_iter().for_each(|items| items.push(item.clone()));
        Ok(())
    }

    pub fn remove(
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
        let type_ = self.finder.type_of(slot, declared);
        let is_list = matches!(type_, Type::List(..)) && slot.items_mut().is_some();
        is_list.then_some(type_).ok_or_else(|| refused("it is no list"))
    }
}

/// Reads a list or map that is typed as `[1, 2]`, `(1, 2)` or `{x: 1}`.
pub(super) fn compound(given: &Literal) -> Result<Literal> {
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
