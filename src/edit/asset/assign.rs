//! Carries out one action on a saved value: sets, calculates, adds, removes or takes it back.

use itertools::Itertools;

use super::dialect::{Change, Dialect};
use super::finder::{Finder, Found, Lookup};
use super::literal::{Literal, Step, parse_path};
use super::setter::{Setter, compound};
use super::syntax::yaml;
use super::types::Type;
use crate::edit::refused;
use crate::record::Value;
use crate::util::error::Result;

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

/// Assigns to the values of one file.
pub struct Assigner<'a> {
    pub dialect: &'a dyn Dialect,
    pub lookup: &'a dyn Lookup,
    pub force: bool,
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
        let setter = Setter { finder: self.finder(), force: self.force, site: &site };
        let unchanged = change.new.clone();
        let Found { steps, field } = self.finder().find(&mut change.new, &change.type_, &steps)?;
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

    fn finder(&self) -> Finder<'_> {
        Finder { dialect: self.dialect, lookup: self.lookup }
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
        let is_whole = match self.finder().type_of(old, declared) {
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
}
