//! Renders answers as text, by the templates in `views/`, within a budget of tokens.

pub mod annotations;
mod budget;
mod context;
pub mod markdown;
mod style;

use std::path::Path;

use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{Environment, Value};
use serde::Serialize;

use crate::answer::{Answer, Needs};
use crate::config::resources::{self, Files};
use crate::query::Shape;
use crate::util::error::{Error, Result};
use crate::util::text::printable;

/// A project's template may loop for ever.
const TEMPLATE_STEPS: u64 = 200_000_000;

/// How to render text.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct TextOptions {
    /// In tokens, counted as ASCII bytes ÷ 3.5 plus one for any other character. 0 is no limit.
    pub budget: usize,
    /// Whether to use a terminal's colours.
    pub colour: bool,
}

impl Default for TextOptions {
    fn default() -> TextOptions {
        TextOptions { budget: 2000, colour: false }
    }
}

/// The built-in templates and the project's own.
pub(crate) struct Views {
    files: Files,
    environment: Environment<'static>,
}

impl Views {
    /// Reads the templates of the project in `root`.
    pub fn load(root: &Path) -> Result<Views> {
        let files = resources::views(Some(root))?;
        let mut environment = Environment::new();
        let syntax = SyntaxConfig::builder()
            .trim_blocks(true)
            .lstrip_blocks(true)
            .keep_trailing_newline(true)
            .build();
        environment.set_syntax(syntax.expect("the default delimiters are valid"));
        environment.set_fuel(Some(TEMPLATE_STEPS));
        // Templates are compiled when first used, since most commands need one or none.
        let sources = files.clone();
        environment
            .set_loader(move |name| Ok(sources.get(name).map(|text| text.replace("\r\n", "\n"))));
        style::add_filters(&mut environment);
        Ok(Views { files, environment })
    }

    /// The views that a request can name. A file that begins with `_` is a report, or a part of
    /// other views.
    pub fn names(&self) -> Vec<&str> {
        self.files
            .keys()
            .filter_map(|file| file.strip_suffix(".jinja"))
            .filter(|name| !name.starts_with('_'))
            .collect()
    }

    /// The view that a statement gets when it names none.
    pub fn default_for(shape: Shape) -> &'static str {
        match shape {
            Shape::List | Shape::Ranked | Shape::Candidates | Shape::Count => "brief",
            Shape::Matches => "matches",
            Shape::Whole => "full",
            Shape::Members => "outline",
            Shape::Users | Shape::Used => "refs",
            Shape::Impact => "impact",
            Shape::Table => "table",
        }
    }

    /// What a view asks for in its `{# needs: … #}` comment.
    pub fn needs(&self, view: &str) -> Result<Needs> {
        let file = format!("{view}.jinja");
        let listed =
            self.files.get(&file).and_then(|text| text.split_once("{# needs:")?.1.split_once("#}"));
        let mut needs = Needs::default();
        for word in
            listed.map_or("", |(words, _)| words).split([' ', ',']).filter(|word| !word.is_empty())
        {
            *match word {
                "source" => &mut needs.source,
                "members" => &mut needs.members,
                "values" => &mut needs.values,
                "lines" => &mut needs.lines,
                "tree" => &mut needs.tree,
                "controls" => &mut needs.controls,
                "like" => &mut needs.like,
                "references" => &mut needs.references,
                _ => {
                    return Err(Error::new(
                        "bad-view",
                        format!("percept/views/{file}: no view can need `{word}`"),
                    )
                    .hint(
                        "use source, members, values, lines, references, tree, controls or like",
                    ));
                }
            } = true;
        }
        Ok(needs)
    }

    /// Renders an answer as text.
    pub fn answer(&self, answer: &Answer, options: TextOptions) -> Result<String> {
        let render = |view: &str, context: Value| self.render(&format!("{view}.jinja"), context);
        Ok(style::finish(&budget::fit_answer(answer, options.budget, &render)?, options.colour))
    }

    /// Renders one of the reports, such as `status`.
    pub fn report(
        &self,
        name: &str,
        data: &impl Serialize,
        options: TextOptions,
    ) -> Result<String> {
        let text = self.render(&format!("_{name}.jinja"), Value::from(Serde(data)))?;
        Ok(style::finish(&budget::cut(&text, options.budget), options.colour))
    }

    /// Renders a report with as many of its `count` items as fit. `first` makes it with the first
    /// few.
    pub fn paged_report<T: Serialize>(
        &self,
        name: &str,
        count: usize,
        first: impl Fn(usize) -> T,
        options: TextOptions,
    ) -> Result<String> {
        let text = |count: usize| {
            self.render(&format!("_{name}.jinja"), Value::from(Serde(&first(count))))
        };
        self.report(name, &first(budget::count_that_fits(count, options.budget, text)?), options)
    }

    fn render(&self, file: &str, context: Value) -> Result<String> {
        let text =
            self.environment.get_template(file).and_then(|template| template.render(context));
        text.map(|text| printable(&text))
            .map_err(|error| Error::new("bad-view", format!("the view {file} failed: {error}")))
    }
}
