//! Parses names, and the arithmetic between them.

use super::QueryError;
use super::lex::Token;
use super::parser::Parser;
use super::syntax::{Expression, FieldName, Function, RECORD_KEYS, Scope};
use crate::record::Value;

/// How deep brackets and `not` may nest, so that parsing cannot overflow the stack.
pub const MAX_DEPTH: usize = 32;
/// A named value counts with all its parts wherever it is used, so a short statement could
/// otherwise ask for endless work.
const MAX_PARTS: usize = 300;

const FUNCTIONS: [(&str, Function); 8] = [
    ("abs", Function::Abs),
    ("round", Function::Round),
    ("floor", Function::Floor),
    ("ceil", Function::Ceil),
    ("min", Function::Min),
    ("max", Function::Max),
    ("sum", Function::Sum),
    ("len", Function::Len),
];

impl From<FieldName> for Expression {
    fn from(field: FieldName) -> Expression {
        match field.expression {
            Some(expression) => (*expression).clone(),
            // Nobody calculates with a record's id, so `id % 10` means the column.
            None if field.scope == Scope::KeyFirst => {
                Expression::Field(FieldName { scope: Scope::OwnFirst, ..field })
            }
            None => Expression::Field(field),
        }
    }
}

impl Parser<'_> {
    /// Parses a value that may be given a name, as in `dps = damage / cooldown`.
    pub(super) fn column(&mut self) -> Result<FieldName, QueryError> {
        let (Token::Word(name) | Token::Quoted(name), Token::Sign("=")) =
            (self.peek().clone(), self.ahead(1))
        else {
            let value = self.value()?;
            // It may stand beside a column of the same name.
            return Ok(match value.scope {
                Scope::Key if value.expression.is_none() => FieldName {
                    name: format!("record.{}", value.name),
                    expression: Some(Expression::Field(value.clone()).into()),
                    ..value
                },
                _ => value,
            });
        };
        self.advance();
        self.advance();
        let value = self.value()?;
        let inner =
            value.expression.clone().unwrap_or_else(|| Expression::Field(value.clone()).into());
        let named = FieldName { name, expression: Some(inner), ..value };
        self.named.push(named.clone());
        Ok(named)
    }

    /// Parses a field's name or an expression. An expression is named by its own text.
    pub(super) fn value(&mut self) -> Result<FieldName, QueryError> {
        if let Token::Text(name) = self.peek() {
            return Err(self.fix("a field's name is bare or in backticks", &format!("`{name}`")));
        }
        self.sum(0)
    }

    fn sum(&mut self, depth: usize) -> Result<FieldName, QueryError> {
        self.chain(&["+", "-"], |parser| {
            parser.chain(&["*", "/", "%"], |parser| parser.factor(depth))
        })
    }

    /// Parses operands that are joined, from left to right, by any of `signs`.
    fn chain(
        &mut self,
        signs: &[&'static str],
        operand: impl Fn(&mut Self) -> Result<FieldName, QueryError>,
    ) -> Result<FieldName, QueryError> {
        let start = self.span().start;
        let mut left = operand(self)?;
        while let Some(sign) = signs.iter().find(|sign| {
            self.take(&Token::Sign(sign)) || **sign == "-" && self.take_minus_of_number()
        }) {
            let (operator, right) = (char::from(sign.as_bytes()[0]), operand(self)?);
            let joined =
                Expression::Binary(Box::new(left.into()), operator, Box::new(right.into()));
            left = self.calculated(start, joined)?;
        }
        Ok(left)
    }

    fn factor(&mut self, depth: usize) -> Result<FieldName, QueryError> {
        if depth > MAX_DEPTH {
            let cause = format!("brackets nest more than {MAX_DEPTH} deep");
            return Err(self.error(cause, "write it with fewer brackets"));
        }
        let start = self.span().start;
        let mut value = match (self.peek().clone(), self.ahead(1)) {
            (Token::Sign("-"), _) => {
                self.advance();
                let inner = self.factor(depth + 1)?;
                return self.calculated(start, Expression::Negated(Box::new(inner.into())));
            }
            (Token::Sign("("), _) => self.brackets(|parser| parser.sum(depth + 1))?,
            (Token::Number(digits), _) => {
                self.advance();
                self.calculated(start, Expression::Literal(number_of(&digits)))?
            }
            (Token::Word(name), Token::Sign("(")) => {
                let call = self.call(&name, depth)?;
                self.calculated(start, call)?
            }
            _ => self.field()?,
        };
        while self.take(&Token::Sign("[")) {
            let index = match (self.peek(), self.ahead(1)) {
                (Token::Number(digits), Token::Sign("]")) if let Ok(index) = digits.parse() => {
                    index
                }
                _ => {
                    let hint = "the first item is `list[0]`, and the last `list[-1]`";
                    return Err(self.error("a whole number and `]` should stand here", hint));
                }
            };
            self.advance();
            self.advance();
            let mut item = Expression::Item(Box::new(value.into()), index);
            if let Token::Word(word) = self.peek().clone()
                && let Some(name) = word.strip_prefix('.')
            {
                item = self.advance_with(Expression::Member(Box::new(item), name.into()));
            }
            value = self.calculated(start, item)?;
        }
        Ok(value)
    }

    fn call(&mut self, name: &str, depth: usize) -> Result<Expression, QueryError> {
        let span = self.span();
        let Some((_, function)) =
            FUNCTIONS.into_iter().find(|(own, _)| own.eq_ignore_ascii_case(name))
        else {
            let (cause, known) =
                (format!("there is no function `{name}`"), FUNCTIONS.map(|(own, _)| own));
            let error = QueryError::unknown(self.text, span, cause, name, &known);
            let hint =
                format!("{}; figures over many records come from `| stats(FIELD)`", error.hint);
            return Err(QueryError { hint, ..error });
        };
        self.advance();
        let arguments = self.brackets(|parser| parser.list(|parser| parser.sum(depth + 1)))?;
        let most = match function {
            Function::Min | Function::Max | Function::Sum => usize::MAX,
            Function::Round => 2,
            _ => 1,
        };
        if arguments.len() > most {
            let cause = format!("`{name}` is given too many values");
            return Err(QueryError::new(self.text, span, cause, format!("give at most {most}")));
        }
        Ok(Expression::Call(function, arguments.into_iter().map(Expression::from).collect()))
    }

    /// The value of an expression that began at `start` and has just ended.
    fn calculated(&self, start: usize, expression: Expression) -> Result<FieldName, QueryError> {
        let span = start..self.end();
        if expression.parts().len() > MAX_PARTS {
            let cause = format!("this has over {MAX_PARTS} parts");
            return Err(QueryError::new(self.text, span, cause, "calculate less at once"));
        }
        let name = self.text[span.clone()].to_owned();
        // After `group(a[0])`, the same text means the key of each group.
        Ok(match self.named.iter().rfind(|named| named.name == name) {
            Some(named) => FieldName { span, ..named.clone() },
            None => {
                FieldName { name, scope: self.scope, span, expression: Some(expression.into()) }
            }
        })
    }

    /// Parses a field's name, which is bare or in backticks and may begin with `fields.` or
    /// `record.`.
    fn field(&mut self) -> Result<FieldName, QueryError> {
        let start = self.span().start;
        let (name, scope) = match (self.peek().clone(), self.ahead(1).clone()) {
            (Token::Word(word), Token::Quoted(name)) if word == "fields." => {
                self.advance_with((name, Some(Scope::Own)))
            }
            (Token::Word(word), _) => match word.split_once('.') {
                Some(("fields", name)) => (name.to_owned(), Some(Scope::Own)),
                Some(("record", key)) if RECORD_KEYS.contains(&key) => {
                    (key.to_owned(), Some(Scope::Key))
                }
                _ => (word, None),
            },
            (Token::Quoted(name), _) => (name, None),
            _ => {
                return Err(self.error(
                    "the name of a field should stand here",
                    "such as name, kind, path or one of the record's own fields",
                ));
            }
        };
        self.advance();
        let span = start..self.end();
        Ok(match self.named.iter().rfind(|named| scope.is_none() && named.name == name) {
            Some(named) => FieldName { span, ..named.clone() },
            None => FieldName { name, scope: scope.unwrap_or(self.scope), span, expression: None },
        })
    }
}

/// The value of a number's token.
pub fn number_of(digits: &str) -> Value {
    digits.parse().map_or_else(|_| Value::Float(digits.parse().unwrap_or(f64::NAN)), Value::Int)
}
