//! Parses the condition of a `where` step.

use std::cmp::Ordering;

use globset::GlobBuilder;

use super::QueryError;
use super::expression::{MAX_DEPTH, number_of};
use super::lex::Token;
use super::parser::Parser;
use super::syntax::{Comparison, Condition, FieldName, Scope, Test};
use crate::record::{Kind, Value};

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
            Token::Sign("(") if !self.opens_value() => {
                return self.brackets(|parser| parser.alternatives(depth + 1));
            }
            Token::Sign("!") => return Err(self.fix("a condition is negated by `not`", "not ")),
            _ => {}
        }
        let field = self.value()?;
        let is_negated = self.take_word("not") || *self.peek() == Token::Sign("!=");
        let condition = self.test(field)?;
        Ok(if is_negated { Condition::Not(Box::new(condition)) } else { condition })
    }

    /// Whether the bracket here belongs to a value, as in `(a + b) > 3`, and not to a condition.
    fn opens_value(&self) -> bool {
        let mut depth = 0;
        let after = (1..).find(|count| {
            match self.ahead(count - 1) {
                Token::Sign("(") => depth += 1,
                Token::Sign(")") => depth -= 1,
                Token::End => depth = 0,
                _ => {}
            }
            depth == 0
        });
        match self.ahead(after.unwrap_or_default()) {
            Token::Sign(sign) => ![")", "|", ",", "&&", "||"].contains(sign),
            token => matches!(token, Token::Number(_)),
        }
    }

    /// Parses the comparison that follows a value. The caller negates it for `!=`.
    fn test(&mut self, field: FieldName) -> Result<Condition, QueryError> {
        if self.take_word("contains") {
            return self.compared(field, Comparison::Contains);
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
            _ => return Ok(Condition::Test(field, Test::Holds)),
        };
        self.advance();
        let span = self.span();
        match sign {
            "=" | "!=" if field.is_key("kind") => {
                let text = self.operand()?.to_string();
                let kind =
                    Kind::from_name(&text).ok_or_else(|| unknown_kind(self.text, span, &text))?;
                Ok(Condition::Test(field, Test::Equal(kind.as_str().into())))
            }
            "=" | "!=" => self.compared(field, Comparison::Equal),
            "~" => {
                let text = self.operand()?.to_string();
                let glob =
                    GlobBuilder::new(&text).case_insensitive(true).backslash_escape(true).build();
                let hint = "`*` is any text, `?` one character, `{a,b}` either; \
                            put `\\` before a bracket that is meant as such";
                let glob = glob.map_err(|error| {
                    QueryError::new(self.text, span, error.kind().to_string(), hint)
                })?;
                Ok(Condition::Test(field, Test::Glob(glob.compile_matcher())))
            }
            _ => {
                let side = if sign.starts_with('<') { Ordering::Less } else { Ordering::Greater };
                self.compared(field, Comparison::Ordered { side, or_equal: sign.ends_with('=') })
            }
        }
    }

    /// Parses what `field` is compared with: a literal, or another value of the record.
    fn compared(
        &mut self,
        field: FieldName,
        comparison: Comparison,
    ) -> Result<Condition, QueryError> {
        let is_value = match (self.peek(), self.ahead(1)) {
            (Token::Word(word), _) => !["true", "false", "null"].contains(&word.as_str()),
            (Token::Quoted(_) | Token::Sign("(" | "-"), _) => true,
            (Token::Number(_), next) => {
                matches!(next, Token::Sign("+" | "-" | "*" | "/" | "%") | Token::Number(_))
            }
            _ => false,
        };
        if !is_value {
            return Ok(Condition::Test(field, comparison.with(self.operand()?)));
        }
        let [left, right] = [field, self.value()?].map(|side| match side.scope {
            Scope::KeyFirst => FieldName { scope: Scope::OwnFirst, ..side },
            _ => side,
        });
        Ok(Condition::Compare(left, comparison, right))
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
            Token::Number(digits) => number_of(digits),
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
