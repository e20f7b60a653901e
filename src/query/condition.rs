//! Parses the condition of a `where` step.

use std::cmp::Ordering;

use globset::GlobBuilder;

use super::QueryError;
use super::lex::Token;
use super::parse::Parser;
use super::syntax::{Condition, FieldName, Test};
use crate::record::{Kind, Value};

/// How deep brackets and `not` may nest, so that parsing cannot overflow the stack.
const MAX_DEPTH: usize = 32;

impl Parser<'_> {
    /// Parses a whole condition.
    pub(super) fn condition(&mut self) -> Result<Condition, QueryError> {
        self.alternatives(0)
    }

    /// Parses conditions joined by `and` and `or`, of which `and` binds more tightly.
    fn alternatives(&mut self, depth: usize) -> Result<Condition, QueryError> {
        let mut options = Vec::new();
        loop {
            let mut parts = vec![self.single(depth)?];
            while self.take_word("and") {
                parts.push(self.single(depth)?);
            }
            options.push(Condition::All(parts));
            if !self.take_word("or") {
                break;
            }
        }
        match self.peek() {
            Token::Sign("&&") => Err(self.fix("conditions are joined by `and`", "and")),
            Token::Sign(",") => Err(self.fix("conditions are joined by `and`", " and")),
            Token::Sign("||") => Err(self.fix("alternatives are joined by `or`", "or")),
            _ => Ok(Condition::Any(options)),
        }
    }

    /// Parses one test, one negated condition or one condition in brackets.
    fn single(&mut self, depth: usize) -> Result<Condition, QueryError> {
        if depth > MAX_DEPTH {
            return Err(self.error(
                format!("conditions nest more than {MAX_DEPTH} deep"),
                "write it with fewer brackets",
            ));
        }
        if self.take_word("not") {
            return Ok(Condition::Not(Box::new(self.single(depth + 1)?)));
        }
        match self.peek() {
            Token::Sign("(") => return self.brackets(|parser| parser.alternatives(depth + 1)),
            Token::Sign("!") => return Err(self.fix("a condition is negated by `not`", "not ")),
            _ => {}
        }
        let field = self.field()?;
        let is_negated = self.take_word("not") || *self.peek() == Token::Sign("!=");
        let test = self.test(&field)?;
        let condition = Condition::Test(field, test);
        Ok(if is_negated { Condition::Not(Box::new(condition)) } else { condition })
    }

    /// Parses the comparison that follows a field's name. The caller negates the test for `!=`.
    fn test(&mut self, field: &FieldName) -> Result<Test, QueryError> {
        if self.take_word("contains") {
            return self.operand().map(Test::Contains);
        }
        let sign = match self.peek() {
            Token::Sign(sign @ ("=" | "!=" | "<" | "<=" | ">" | ">=" | "~")) => *sign,
            Token::Sign("==" | ":") => return Err(self.fix("equality is written `=`", "=")),
            Token::Sign("<>") => return Err(self.fix("inequality is written `!=`", "!=")),
            Token::Sign("=~") => {
                return Err(self.fix("a pattern is matched by `~`, and is a glob", "~"));
            }
            Token::Word(word) if !["and", "or"].contains(&word.to_lowercase().as_str()) => {
                return Err(self.unknown_comparison(word));
            }
            _ => return Ok(Test::Holds),
        };
        self.advance();
        let span = self.span();
        let operand = self.operand()?;
        let text = operand.to_string();
        match sign {
            "=" | "!=" if field.name == "kind" && !field.is_own_field => {
                match Kind::from_name(&text) {
                    Some(kind) => Ok(Test::Equal(kind.as_str().into())),
                    None => Err(unknown_kind(self.text, span, &text)),
                }
            }
            "=" | "!=" => Ok(Test::Equal(operand)),
            "~" => {
                let glob =
                    GlobBuilder::new(&text).case_insensitive(true).backslash_escape(true).build();
                let hint = "`*` is any text, `?` one character, `{a,b}` either; \
                            put `\\` before a bracket that is meant as such";
                glob.map(|glob| Test::Glob(glob.compile_matcher())).map_err(|error| {
                    QueryError::new(self.text, span, error.kind().to_string(), hint)
                })
            }
            _ => Ok(Test::Ordered {
                side: if sign.starts_with('<') { Ordering::Less } else { Ordering::Greater },
                or_equal: sign.ends_with('='),
                operand,
            }),
        }
    }

    /// Creates the error for a word that stands where a comparison should.
    fn unknown_comparison(&self, word: &str) -> QueryError {
        match word.to_lowercase().as_str() {
            "like" | "matches" => self.fix("a pattern is matched by `~`, and is a glob", "~"),
            "is" | "eq" | "equals" => self.fix("equality is written `=`", "="),
            "in" => self
                .error("there is no `in`", "join the alternatives with `or`: (id = 1 or id = 2)"),
            "has" | "includes" | "contain" => self.fix("this is written `contains`", "contains"),
            _ => self.error(
                format!("`{word}` is no comparison"),
                "use one of: = != < <= > >= ~ contains; a name with spaces goes in backticks",
            ),
        }
    }

    fn operand(&mut self) -> Result<Value, QueryError> {
        let value = match self.peek() {
            Token::Text(text) => Value::Text(text.clone()),
            Token::Number(digits) => digits
                .parse()
                .map(Value::Int)
                .unwrap_or_else(|_| Value::Float(digits.parse().unwrap_or(f64::NAN))),
            Token::Word(word) if word == "true" || word == "false" => Value::Bool(word == "true"),
            Token::Word(word) if word == "null" => Value::Null,
            Token::Word(word) | Token::Quoted(word) => {
                return Err(self.fix("text goes in quotes", &format!("\"{word}\"")));
            }
            _ => {
                return Err(
                    self.error("a value should stand here", "such as 3, \"text\", true or null")
                );
            }
        };
        Ok(self.advance_with(value))
    }
}

fn unknown_kind(statement: &str, span: std::ops::Range<usize>, written: &str) -> QueryError {
    let cause = format!("there is no kind `{written}`");
    match Kind::for_other_word(written) {
        Some(kind) => QueryError::with_fix(statement, span, cause, &format!("\"{kind}\"")),
        None => {
            let error =
                QueryError::unknown(statement, span, cause, written, &Kind::ALL.map(Kind::as_str));
            QueryError {
                hint: format!("{} (a table's own column is `fields.kind`)", error.hint),
                ..error
            }
        }
    }
}
