//! Calculates the value of an expression.

use super::predicate::{number, whole_number};
use super::syntax::{Expression, FieldName, Function};
use crate::record::Value;
use crate::util::text::one_line;

/// Why a record has no number where one is needed.
#[derive(Clone, Debug, PartialEq)]
pub enum Gap {
    /// A cell is empty, or a list has no such item.
    Empty,
    /// This value stands there instead.
    NoNumber(String),
    DivisionByZero,
}

/// Calculates an expression, whose names `input` looks up.
pub fn evaluate(
    expression: &Expression,
    input: &dyn Fn(&FieldName) -> Option<Value>,
) -> Result<Value, Gap> {
    let inner = |expression: &Expression| evaluate(expression, input);
    match expression {
        Expression::Field(field) => input(field).ok_or(Gap::Empty),
        Expression::Literal(value) => Ok(value.clone()),
        Expression::Item(list, index) => {
            let list = inner(list)?;
            let items = if let Value::List(items) = list.typed() { items } else { list.items() };
            let place = if *index < 0 { index + items.len() as i64 } else { *index };
            usize::try_from(place)
                .ok()
                .and_then(|place| items.get(place))
                .cloned()
                .ok_or(Gap::Empty)
        }
        Expression::Member(holder, path) => {
            let member = |holder: Value, name: &str| holder.typed().as_map()?.get(name).cloned();
            path.split('.').try_fold(inner(holder)?, member).ok_or(Gap::Empty)
        }
        Expression::Negated(value) => combine(&Value::Int(0), '-', &inner(value)?),
        Expression::Binary(left, operator, right) => {
            combine(&inner(left)?, *operator, &inner(right)?)
        }
        Expression::Call(Function::Len, arguments) => match inner(&arguments[0]) {
            Ok(list) if !list.is_empty() => Ok(Value::Int(list.typed().items().len() as i64)),
            Ok(_) | Err(Gap::Empty) => Ok(Value::Int(0)),
            gap => gap,
        },
        Expression::Call(function, arguments) => {
            call(*function, &arguments.iter().map(inner).collect::<Result<Vec<_>, _>>()?)
        }
    }
}

/// Reads a value as a number. A list of one item is that item.
pub fn number_or_gap(value: &Value) -> Result<f64, Gap> {
    match only_item(value) {
        item if item.is_empty() => Err(Gap::Empty),
        item => number(item).ok_or_else(|| Gap::NoNumber(one_line(&value.to_string(), 40))),
    }
}

fn only_item(value: &Value) -> &Value {
    match value.typed() {
        Value::List(items) if items.len() == 1 => only_item(&items[0]),
        typed => typed,
    }
}

fn combine(left: &Value, operator: char, right: &Value) -> Result<Value, Gap> {
    // Ids are longer than a float is exact.
    let whole = whole_number(only_item(left)).zip(whole_number(only_item(right)));
    let exact = whole.and_then(|(a, b)| match operator {
        '+' => a.checked_add(b),
        '-' => a.checked_sub(b),
        '*' => a.checked_mul(b),
        '%' if b > 0 => a.checked_rem_euclid(b),
        _ => None,
    });
    if let Some(exact) = exact {
        return Ok(Value::Int(exact));
    }
    let (a, b) = (number_or_gap(left)?, number_or_gap(right)?);
    finite(match operator {
        '+' => a + b,
        '-' => a - b,
        '*' => a * b,
        _ if b == 0.0 => return Err(Gap::DivisionByZero),
        '/' => a / b,
        // The remainder has the divisor's sign, as in a spreadsheet.
        _ => a - b * (a / b).floor(),
    })
}

fn call(function: Function, arguments: &[Value]) -> Result<Value, Gap> {
    let first = || number_or_gap(&arguments[0]);
    let over_all = |fold: fn(f64, f64) -> f64| {
        let items = arguments.iter().flat_map(|argument| argument.typed().items());
        let numbers = items.map(number_or_gap).collect::<Result<Vec<_>, _>>()?;
        numbers.into_iter().reduce(fold).ok_or(Gap::Empty)
    };
    finite(match function {
        Function::Abs => first()?.abs(),
        Function::Floor => first()?.floor(),
        Function::Ceil => first()?.ceil(),
        Function::Round => {
            let scale = 10_f64.powi(arguments.get(1).map_or(Ok(0.0), number_or_gap)? as i32);
            // 1.005 × 100 is a little under 100.5 until its noise is dropped.
            number_or_gap(&Value::number(first()? * scale))?.round() / scale
        }
        Function::Min => over_all(f64::min)?,
        Function::Max => over_all(f64::max)?,
        Function::Sum | Function::Len => over_all(|a, b| a + b)?,
    })
}

fn finite(number: f64) -> Result<Value, Gap> {
    if number.is_finite() {
        Ok(Value::number(number))
    } else {
        Err(Gap::NoNumber(number.to_string()))
    }
}
