//! Compares a cell with its export, allowing for what exporters do to types.

use crate::record::Value;
use crate::record::path::composed;

/// How a cell and its export compare.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Likeness {
    Same,
    /// Both are empty, or one is empty and the other is 0 or false.
    BothBlank,
    /// They are two different numbers.
    OtherNumber,
    /// They are different texts or lists, or the export lacks a value.
    Other,
    /// The cell is empty, and the export has a value, which may be a default.
    Filled,
    /// The exporter made another sort of value of it, such as the number of an enum's member.
    Converted,
}

/// One value inside a cell.
enum Atom {
    Number(f64),
    Word(String),
}

/// Compares the values that a row has in one column with those of its export.
pub fn likeness(source: &[&Value], export: &[&Value]) -> Likeness {
    let is_blank = |values: &[&Value]| atoms(values).iter().all(Atom::is_zero);
    let written = |values: &[&Value]| {
        let text: String = values.iter().map(ToString::to_string).collect();
        text.replace("\\n", "")
            .replace("\\r", "")
            .replace("\\t", "")
            .split_whitespace()
            .collect::<String>()
    };
    let (ours, theirs) = (atoms(source), atoms(export));
    let has_word = |atoms: &[Atom]| atoms.iter().any(|atom| matches!(atom, Atom::Word(_)));
    let are_equal = |a: Vec<&Atom>, b: Vec<&Atom>| {
        a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.equals(b))
    };
    // An exporter fills the empty cells of a list or bean with zeroes.
    let [filled, exported] = [&ours, &theirs]
        .map(|atoms| atoms.iter().filter(|atom| !atom.is_zero()).collect::<Vec<_>>());
    match (&ours[..], &theirs[..]) {
        _ if is_blank(source) && is_blank(export) => Likeness::BothBlank,
        _ if written(source) == written(export) => Likeness::Same,
        ([], _) => Likeness::Filled,
        (_, []) => Likeness::Other,
        _ if are_equal(ours.iter().collect(), theirs.iter().collect()) => Likeness::Same,
        _ if ours.len() != theirs.len() && are_equal(filled, exported) => Likeness::Same,
        ([Atom::Number(_)], [Atom::Number(_)]) => Likeness::OtherNumber,
        _ if has_word(&ours) != has_word(&theirs) => Likeness::Converted,
        // A bean is written in many ways, with or without the names of its type and fields.
        _ if has_word(&ours) && export.iter().any(|value| has_map(value)) => Likeness::Converted,
        _ => Likeness::Other,
    }
}

fn has_map(value: &Value) -> bool {
    match value.typed() {
        Value::List(items) => items.iter().any(has_map),
        other => other.as_map().is_some(),
    }
}

/// The values in some cells, however they are nested or separated.
fn atoms(values: &[&Value]) -> Vec<Atom> {
    let of = |value: &&Value| match value.typed() {
        Value::Null => Vec::new(),
        Value::List(items) => atoms(&items.iter().collect::<Vec<_>>()),
        Value::Map(fields) => atoms(&fields.iter().map(|(_, inner)| inner).collect::<Vec<_>>()),
        Value::Bool(flag) => vec![Atom::Number(f64::from(*flag))],
        Value::Int(_) | Value::Float(_) => {
            value.as_number().map(Atom::Number).into_iter().collect()
        }
        text => {
            let text = composed(&text.to_string());
            let pieces =
                text.split(|c: char| c.is_whitespace() || ",;|:，；：、[](){}\"".contains(c));
            pieces.filter(|piece| !piece.is_empty()).map(Atom::of).collect()
        }
    };
    values.iter().flat_map(of).collect()
}

impl Atom {
    fn of(piece: &str) -> Atom {
        let flag = piece.to_lowercase().parse::<bool>().ok().map(f64::from);
        let number = piece.parse().ok().filter(|number: &f64| number.is_finite());
        flag.or(number).map_or_else(|| Atom::Word(piece.to_owned()), Atom::Number)
    }

    fn is_zero(&self) -> bool {
        match self {
            Atom::Number(number) => *number == 0.0,
            Atom::Word(word) => word == "null" || word == "nil",
        }
    }

    fn equals(&self, other: &Atom) -> bool {
        match (self, other) {
            // A fraction may have gone through a 32-bit float.
            (Atom::Number(a), Atom::Number(b)) => {
                a == b || a.fract() != 0.0 && (a - b).abs() <= a.abs() * 1e-6
            }
            (Atom::Word(a), Atom::Word(b)) => a == b,
            _ => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Likeness::*;
    use super::*;

    #[test]
    fn a_change_of_type_is_no_difference() {
        let list =
            |items: &[i64]| Value::List(items.iter().map(|item| Value::Int(*item)).collect());
        for (source, export, expected) in [
            (Value::Int(64), "64".into(), Same),
            (Value::Int(64), Value::Int(34), OtherNumber),
            (Value::Int(10_000_001), Value::Int(10_000_002), OtherNumber),
            (Value::Float(0.1), Value::Float(f64::from(0.1_f32)), Same),
            (Value::Int(1), Value::Bool(true), Same),
            ("1,2|3".into(), Value::from(vec![list(&[1, 2]), list(&[3])]), Same),
            ("1,2".into(), list(&[2, 1]), Other),
            ("a\r\nb".into(), "a\\nb".into(), Same),
            ("Cafe\u{301}".into(), "Café".into(), Same),
            ("Epic".into(), Value::Int(3), Converted),
            (Value::Null, Value::Int(0), BothBlank),
            (Value::Null, Value::Int(5), Filled),
            (Value::Int(5), Value::Null, Other),
        ] {
            assert_eq!(likeness(&[&source], &[&export]), expected, "{source} and {export}");
        }
    }
}
