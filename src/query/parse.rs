//! Parses one statement. Likely mistakes are recognised, so that the error can suggest a
//! correction.

use std::ops::RangeInclusive;

use super::QueryError;
use super::lex::Token;
use super::parser::Parser;
use super::syntax::{Expression, FIGURES, FieldName, Scope, SortKey, Source, Statement, Step};
use crate::history::Since;
use crate::record::LinkKind;
use crate::search::Pattern;

/// The words that can begin a statement.
pub const SOURCES: [&str; 13] = [
    "explore",
    "rows",
    "by_name",
    "by_function",
    "by_text",
    "by_parent",
    "search",
    "get",
    "all",
    "changed",
    "通过接口名称检索",
    "通过接口功能检索",
    "通过父级名称检索",
];
const STEPS: [&str; 17] = [
    "children",
    "descendants",
    "parent",
    "uses",
    "used_by",
    "impact",
    "near",
    "where",
    "sort",
    "select",
    "group",
    "stats",
    "limit",
    "offset",
    "lines",
    "count",
    "view",
];

/// The steps that lead to other records, in which names mean other things.
const MOVING_STEPS: [&str; 7] =
    ["children", "descendants", "parent", "uses", "used_by", "impact", "near"];

/// Words from other query languages and from Percept's commands, each with the source or step that
/// does the same. They are only used for suggestions.
const SYNONYMS: [(&str, &str); 22] = [
    ("group_by", "group"),
    ("aggregate", "stats"),
    ("table", "rows"),
    ("skip", "offset"),
    ("grep", "by_text"),
    ("show", "get"),
    ("changes", "changed"),
    ("find", "search"),
    ("refs", "used_by"),
    ("references", "used_by"),
    ("callers", "used_by"),
    ("callees", "uses"),
    ("calls", "uses"),
    ("members", "children"),
    ("filter", "where"),
    ("order_by", "sort"),
    ("sort_by", "sort"),
    ("take", "limit"),
    ("head", "limit"),
    ("top", "limit"),
    ("project", "select"),
    ("format", "view"),
];

const MAX_STEPS: usize = 32;

/// Parses one statement. `views` are the names that the step `view(…)` accepts.
pub fn parse(text: &str, views: &[&str]) -> Result<Statement, QueryError> {
    let mut parser = Parser::of(text)?;
    let source = parser.source()?;
    let mut steps = Vec::new();
    while *parser.peek() != Token::End {
        match parser.peek() {
            Token::Sign("|") => parser.advance(),
            Token::Sign("|>" | "||") => return Err(parser.fix("steps are joined by `|`", "|")),
            Token::Word(word) => {
                return Err(parser.fix(
                    "steps are joined by `|`",
                    &format!("| {}", word.trim_start_matches('.')),
                ));
            }
            _ => return Err(parser.fix("the statement should end here, or go on with `|`", "")),
        };
        if matches!(steps.last(), Some(Step::Count)) || steps.len() == MAX_STEPS {
            return Err(parser.error(
                format!("nothing can follow `count`, or {MAX_STEPS} steps"),
                "end the statement here",
            ));
        }
        steps.push(parser.step(views)?);
    }
    Ok(Statement { text: text.to_owned(), source, steps })
}

/// Parses a condition on the rows of a table, as a statement whose one step is `where`.
pub fn parse_condition(text: &str) -> Result<Statement, QueryError> {
    parse_step(text, |parser| parser.condition().map(Step::Where))
}

/// Parses a value that is calculated from a row, as a statement whose one step selects it. With
/// `change`, the value is that of a column after an operator has applied `text` to it.
pub fn parse_value(text: &str, change: Option<(&str, char)>) -> Result<Statement, QueryError> {
    parse_step(text, |parser| {
        let mut value = parser.value()?;
        if let Some((column, operator)) = change {
            let [old, operand] =
                [FieldName::own(column), value.clone()].map(|side| Box::new(side.into()));
            value.expression = Some(Expression::Binary(old, operator, operand).into());
            value.name = format!("{column} {operator} {}", value.name);
        }
        Ok(Step::Select(vec![value]))
    })
}

fn parse_step(
    text: &str,
    step: impl FnOnce(&mut Parser<'_>) -> Result<Step, QueryError>,
) -> Result<Statement, QueryError> {
    let mut parser = Parser { scope: Scope::OwnFirst, ..Parser::of(text)? };
    let steps = vec![step(&mut parser)?];
    if *parser.peek() != Token::End {
        return Err(parser.error("it should end here", "a name with spaces goes in backticks"));
    }
    Ok(Statement { text: text.to_owned(), source: Source::All, steps })
}

impl Parser<'_> {
    fn source(&mut self) -> Result<Source, QueryError> {
        let is_call = matches!(self.tokens.get(1), Some((Token::Sign("("), _)));
        let whole = 0..self.text.len();
        match self.peek() {
            Token::Word(word) if STEPS.contains(&word.as_str()) => {
                return Err(self.fix(
                    "a statement begins with a source, not a step",
                    &format!("all() | {word}"),
                ));
            }
            Token::Word(word) if SOURCES.contains(&word.as_str()) || is_call => {}
            _ => {
                let words = self.text.split('|').next().unwrap_or_default().trim().replace('"', "");
                let span =
                    0..self.text.split('|').next().map_or(whole.end, |head| head.trim_end().len());
                return Err(QueryError::with_fix(
                    self.text,
                    span,
                    "a statement begins with a source",
                    &format!("search(\"{words}\")"),
                ));
            }
        }
        Ok(match self.known_word("source", &SOURCES)? {
            "all" => self.optional_brackets(|_| Ok(Source::All))?.unwrap_or(Source::All),
            "by_name" | "通过接口名称检索" => Source::ByName(self.text_argument()?),
            "by_parent" | "通过父级名称检索" => Source::ByParent(self.text_argument()?),
            "changed" => {
                Source::Changed(self.optional_brackets(Parser::since)?.unwrap_or_default())
            }
            "by_text" => {
                let pattern = Pattern::new(&self.text_argument()?, false, false);
                let too_long = |cause| QueryError::new(self.text, whole, cause, "look for less");
                Source::Text { pattern: pattern.map_err(too_long)?, paths: Vec::new() }
            }
            "explore" => Source::Explore(self.text_argument()?),
            "get" => Source::Get(self.text_argument()?),
            "rows" => {
                self.scope = Scope::OwnFirst;
                Source::Rows(self.text_argument()?)
            }
            _ => Source::Search {
                words: self.text_argument()?,
                kinds: Vec::new(),
                paths: Vec::new(),
            },
        })
    }

    fn step(&mut self, views: &[&str]) -> Result<Step, QueryError> {
        let span = self.span();
        let name = self.known_word("step", &STEPS)?;
        if MOVING_STEPS.contains(&name) {
            (self.scope, self.named) = (Scope::KeyFirst, Vec::new());
        }
        if self.is_grouped && (MOVING_STEPS.contains(&name) || name == "lines") {
            let cause = format!("`{name}` needs records, and these results are groups");
            return Err(QueryError::new(
                self.text,
                span,
                cause,
                "put it before `group` or `stats`",
            ));
        }
        let plain = |parser: &mut Self, step: Step| {
            let refuse = |parser: &mut Self| {
                Err::<(), _>(parser.error(
                    format!("`{name}` takes no argument"),
                    format!("write `{name}` alone, and narrow it with `| where(…)`"),
                ))
            };
            parser.optional_brackets(refuse).map(|_| step)
        };
        match name {
            "children" => plain(self, Step::Children),
            "descendants" => plain(self, Step::Descendants),
            "parent" => plain(self, Step::Parent),
            "impact" => plain(self, Step::Impact),
            "count" => plain(self, Step::Count),
            "uses" => self.optional_brackets(Parser::link_kind).map(Step::Uses),
            "used_by" => self.optional_brackets(Parser::link_kind).map(Step::UsedBy),
            "near" => self.brackets(Parser::radius).map(Step::Near),
            "where" => self.brackets(Parser::condition).map(Step::Where),
            "sort" => self.brackets(|parser| parser.list(Parser::sort_key)).map(Step::Sort),
            "select" => self.brackets(|parser| parser.list(Parser::column)).map(Step::Select),
            "group" | "stats" => self.grouping(name == "group"),
            "limit" => self.brackets(Parser::whole_number).map(Step::Limit),
            "offset" => self.brackets(Parser::whole_number).map(Step::Offset),
            "lines" => self.brackets(Parser::line_range).map(Step::Lines),
            _ => self
                .brackets(|parser| parser.choice("view", views))
                .map(|view| Step::View(view.to_owned())),
        }
    }

    /// Consumes one of the `known` words. `what` says in an error whether a source or a step was
    /// expected.
    fn known_word(
        &mut self,
        what: &str,
        known: &[&'static str],
    ) -> Result<&'static str, QueryError> {
        let Token::Word(word) = self.peek().clone() else {
            return Err(self.error(
                format!("a {what} should stand here"),
                format!("use one of: {}", known.join(", ")),
            ));
        };
        if let Some(found) = known.iter().find(|known| **known == word) {
            self.advance();
            return Ok(found);
        }
        let cause = format!("there is no {what} `{word}`");
        let ours = SYNONYMS
            .iter()
            .find(|(other, _)| *other == word)
            .map_or(word.as_str(), |(_, ours)| ours);
        Err(match self.tokens.get(self.at + 2) {
            _ if known.contains(&ours) => self.fix(cause, ours),
            Some((Token::Text(handle), _)) if self.at == 0 && STEPS.contains(&ours) => {
                let end = self.tokens.get(3).map_or(self.text.len(), |(_, span)| span.end);
                QueryError::with_fix(self.text, 0..end, cause, &format!("get({handle:?}) | {ours}"))
            }
            _ if SOURCES.contains(&ours) => self.error(
                format!("`{word}` can only begin a statement"),
                "to narrow results, use `where(name contains \"…\")`",
            ),
            _ => QueryError::unknown(self.text, self.span(), cause, &word, known),
        })
    }

    fn text_argument(&mut self) -> Result<String, QueryError> {
        self.brackets(|parser| match parser.peek().clone() {
            Token::Text(text) | Token::Quoted(text) if text.trim().is_empty() => {
                Err(parser.error("this text is empty", "give a name or some words"))
            }
            Token::Text(text) | Token::Quoted(text) | Token::Number(text) => {
                Ok(parser.advance_with(text))
            }
            Token::Word(_) => parser.unquoted_text(),
            _ => Err(parser.fix(
                "a text in quotes should stand here",
                &format!("\"…\"{}", &parser.text[parser.span()]),
            )),
        })
    }

    /// Reads everything up to the closing bracket as text. Quotes are optional because PowerShell 5
    /// strips the double quotes inside an argument.
    fn unquoted_text(&mut self) -> Result<String, QueryError> {
        let (start, mut depth) = (self.span().start, 0);
        loop {
            match self.peek() {
                Token::Sign(")") if depth == 0 => break,
                Token::End | Token::Sign("|") => break,
                Token::Sign("(") => depth += 1,
                Token::Sign(")") => depth -= 1,
                // For `name="Card"`, suggest the value alone.
                Token::Text(_) => {
                    let (span, value) = (start..self.span().end, &self.text[self.span()]);
                    return Err(QueryError::with_fix(
                        self.text,
                        span,
                        "the argument is one text in quotes",
                        value,
                    ));
                }
                _ => {}
            }
            self.advance();
        }
        Ok(self.text[start..self.span().start].trim_end().to_owned())
    }

    fn link_kind(&mut self) -> Result<LinkKind, QueryError> {
        let name = self.choice("kind of link", &LinkKind::ALL.map(LinkKind::as_str))?;
        Ok(LinkKind::ALL
            .into_iter()
            .find(|kind| kind.as_str() == name)
            .expect("the name was chosen among these"))
    }

    /// Consumes one of the `known` names, with or without quotes.
    fn choice<'n>(&mut self, what: &str, known: &[&'n str]) -> Result<&'n str, QueryError> {
        let (Token::Word(name) | Token::Text(name) | Token::Quoted(name)) = self.peek().clone()
        else {
            return Err(self.error(
                format!("a {what} should stand here"),
                format!("use one of: {}", known.join(", ")),
            ));
        };
        match known.iter().find(|known| **known == name) {
            Some(found) => Ok(self.advance_with(*found)),
            None => Err(QueryError::unknown(
                self.text,
                self.span(),
                format!("there is no {what} `{name}`"),
                &name,
                known,
            )),
        }
    }

    fn whole_number(&mut self) -> Result<usize, QueryError> {
        match self.peek() {
            Token::Number(digits) if let Ok(number) = digits.parse() => {
                Ok(self.advance_with(number))
            }
            _ => Err(self.error("a whole number should stand here", "as in `limit(5)`")),
        }
    }

    fn since(&mut self) -> Result<Since, QueryError> {
        let hint = "as in `changed(\"2h\")`, or `changed(12)` for what came after revision 12";
        let next = self.tokens.get(self.at + 1);
        match (self.peek().clone(), next) {
            (Token::Number(number), Some((Token::Word(unit), _))) => {
                let since =
                    format!("{number}{unit}").parse().map_err(|cause| self.error(cause, hint))?;
                self.advance();
                Ok(self.advance_with(since))
            }
            (Token::Text(text) | Token::Number(text) | Token::Word(text), _) => {
                match text.parse() {
                    Ok(since) => Ok(self.advance_with(since)),
                    Err(cause) => Err(self.error(cause, hint)),
                }
            }
            _ => Err(self.error("a time or a revision should stand here", hint)),
        }
    }

    fn radius(&mut self) -> Result<f64, QueryError> {
        match self.peek() {
            Token::Number(digits) if let Ok(radius @ 0.0..) = digits.parse() => {
                Ok(self.advance_with(radius))
            }
            _ => Err(self.error(
                "a distance should stand here",
                "as in `near(96)`, in the level's own units",
            )),
        }
    }

    /// Parses `40, 90`, or `40` for all lines from there on.
    fn line_range(&mut self) -> Result<RangeInclusive<u32>, QueryError> {
        let start = self.span().start;
        let first = self.whole_number()?;
        let last = if self.take(&Token::Sign(",")) { self.whole_number()? } else { usize::MAX };
        if first == 0 || last < first {
            let message = "lines are counted from 1, and the first comes before the last";
            return Err(QueryError::new(
                self.text,
                start..self.span().start,
                message,
                "as in `lines(40, 90)`",
            ));
        }
        let number = |line: usize| u32::try_from(line).unwrap_or(u32::MAX);
        Ok(number(first)..=number(last))
    }

    fn sort_key(&mut self) -> Result<SortKey, QueryError> {
        let mut field = self.column()?;
        // `-name` is the reverse order, of texts too.
        let mut has_minus = false;
        if let Some(Expression::Negated(inner)) = field.expression.as_deref()
            && let Expression::Field(inner) = &**inner
        {
            (field, has_minus) = (FieldName { scope: self.scope, ..inner.clone() }, true);
        }
        if let (Token::Sign(","), Some((Token::Word(next) | Token::Text(next), span))) =
            (self.peek(), self.tokens.get(self.at + 1))
            && (next == "desc" || next == "asc")
        {
            return Err(QueryError::with_fix(
                self.text,
                self.span().start..span.end,
                "the direction follows its field with no comma",
                &format!(" {next}"),
            ));
        }
        let is_descending = !self.take_word("asc") && (self.take_word("desc") || has_minus);
        Ok(SortKey { field, is_descending })
    }

    /// Parses the arguments of `group` with the `stats` or `count` that follows it, or those of
    /// `stats` alone.
    fn grouping(&mut self, has_keys: bool) -> Result<Step, QueryError> {
        let columns = |parser: &mut Self| parser.brackets(|parser| parser.list(Parser::column));
        let keys = if has_keys { columns(self)? } else { Vec::new() };
        let goes_on_with = |parser: &mut Self, step: &str| {
            let is_next = *parser.peek() == Token::Sign("|")
                && matches!(parser.ahead(1), Token::Word(word) if word == step);
            parser.at += if is_next { 2 } else { 0 };
            is_next
        };
        let measures =
            if !has_keys || goes_on_with(self, "stats") { columns(self)? } else { Vec::new() };
        if measures.is_empty() && goes_on_with(self, "count") {
            self.optional_brackets(|parser| {
                Err::<(), _>(parser.fix("`count` takes no argument", ""))
            })?;
        }
        let figures = if measures.is_empty() { &FIGURES[..1] } else { &FIGURES };
        if let Some(key) = keys.iter().find(|key| figures.contains(&key.name.as_str())) {
            let cause = format!("each group has a `{}` of its own", key.name);
            let renamed = format!("key = {}", &self.text[key.span.clone()]);
            return Err(QueryError::with_fix(self.text, key.span.clone(), cause, &renamed));
        }
        self.named = keys.iter().map(|key| FieldName::own(&key.name)).collect();
        (self.scope, self.is_grouped) = (Scope::OwnFirst, true);
        Ok(Step::Group { keys, measures })
    }
}
