//! Moves through the tokens of a statement. The grammar is in `parse`, `condition` and
//! `expression`.

use super::QueryError;
use super::lex::{Token, lex};
use super::syntax::{FieldName, Scope, Span};

const MAX_STATEMENT_BYTES: usize = 16_000;

/// A recursive-descent parser over the tokens of one statement.
pub(super) struct Parser<'a> {
    /// The whole statement.
    pub text: &'a str,
    pub tokens: Vec<(Token, Span)>,
    /// The index of the current token.
    pub at: usize,
    /// What a bare name means in the present step.
    pub scope: Scope,
    /// The values that earlier steps have given a name.
    pub named: Vec<FieldName>,
    /// Whether the results are groups by now.
    pub is_grouped: bool,
}

impl Parser<'_> {
    pub fn of(text: &str) -> Result<Parser<'_>, QueryError> {
        if text.len() > MAX_STATEMENT_BYTES {
            let start = &text[..text.floor_char_boundary(60)];
            return Err(QueryError::new(
                start,
                0..start.len(),
                format!("the statement is over {MAX_STATEMENT_BYTES} bytes long"),
                "ask for less at once",
            ));
        }
        let (scope, named) = (Scope::KeyFirst, Vec::new());
        Ok(Parser { text, tokens: lex(text)?, at: 0, scope, named, is_grouped: false })
    }

    /// Parses items with commas between them.
    pub fn list<T>(
        &mut self,
        item: impl Fn(&mut Self) -> Result<T, QueryError>,
    ) -> Result<Vec<T>, QueryError> {
        let mut items = vec![item(self)?];
        while self.take(&Token::Sign(",")) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Parses `(`, then whatever `inside` parses, and then `)`.
    pub fn brackets<T>(
        &mut self,
        inside: impl FnOnce(&mut Self) -> Result<T, QueryError>,
    ) -> Result<T, QueryError> {
        if !self.take(&Token::Sign("(")) {
            let mut later = self.tokens[self.at..].iter();
            let end = later
                .find(|(token, _)| matches!(token, Token::Sign("|") | Token::End))
                .map_or(self.text.len(), |(_, span)| span.start);
            let start = self.tokens[self.at - 1].1.end;
            let argument =
                Some(self.text[start..end].trim()).filter(|argument| !argument.is_empty());
            let span = start..start + self.text[start..end].trim_end().len();
            return Err(QueryError::with_fix(
                self.text,
                span,
                "the argument goes in brackets",
                &format!("({})", argument.unwrap_or("…")),
            ));
        }
        let value = inside(self)?;
        match self.peek() {
            Token::Sign(")") => Ok(self.advance_with(value)),
            Token::End => Err(self.fix("a `)` is missing", ")")),
            Token::Sign("|") => Err(self.fix("a `)` is missing", ") |")),
            _ => Err(self.error(
                "a `)` should stand here",
                "to narrow results, go on with a step, as in \
                 `search(\"burn\") | where(kind = \"function\") | limit(5)`",
            )),
        }
    }

    /// Like `brackets`, but returns `None` if the brackets are missing or empty.
    pub fn optional_brackets<T>(
        &mut self,
        inside: impl FnOnce(&mut Self) -> Result<T, QueryError>,
    ) -> Result<Option<T>, QueryError> {
        if *self.peek() != Token::Sign("(") {
            return Ok(None);
        }
        self.brackets(|parser| {
            if *parser.peek() == Token::Sign(")") { Ok(None) } else { inside(parser).map(Some) }
        })
    }

    /// Returns the current token.
    pub fn peek(&self) -> &Token {
        &self.tokens[self.at].0
    }

    /// Returns the token that comes `count` after the current one.
    pub fn ahead(&self, count: usize) -> &Token {
        self.tokens.get(self.at + count).map_or(&Token::End, |(token, _)| token)
    }

    /// Returns where the last consumed token ends.
    pub fn end(&self) -> usize {
        self.tokens[self.at.saturating_sub(1)].1.end
    }

    /// Consumes the sign of a negative number, which after a value is a subtraction.
    pub fn take_minus_of_number(&mut self) -> bool {
        match &mut self.tokens[self.at] {
            (Token::Number(digits), span) if digits.starts_with('-') => {
                digits.remove(0);
                span.start += 1;
                true
            }
            _ => false,
        }
    }

    /// Returns where the current token stands in the statement.
    pub fn span(&self) -> Span {
        self.tokens[self.at].1.clone()
    }

    /// Moves to the next token, but never past [`Token::End`].
    pub fn advance(&mut self) {
        self.at = (self.at + 1).min(self.tokens.len() - 1);
    }

    /// Moves to the next token and returns `value`.
    pub fn advance_with<T>(&mut self, value: T) -> T {
        self.advance();
        value
    }

    /// Consumes the current token if it is `token`, and says whether it was.
    pub fn take(&mut self, token: &Token) -> bool {
        self.peek() == token && self.advance_with(true)
    }

    /// Consumes the current token if it is this word in any letter case, and says whether it was.
    pub fn take_word(&mut self, wanted: &str) -> bool {
        matches!(self.peek(), Token::Word(word) if word.eq_ignore_ascii_case(wanted))
            && self.advance_with(true)
    }

    /// Creates an error at the current token.
    pub fn error(&self, cause: impl Into<String>, hint: impl Into<String>) -> QueryError {
        QueryError::new(self.text, self.span(), cause, hint)
    }

    /// Creates an error whose hint is the statement with the current token replaced by `fix`.
    pub fn fix(&self, cause: impl Into<String>, fix: &str) -> QueryError {
        QueryError::with_fix(self.text, self.span(), cause, fix)
    }
}
