//! A language's rules, checked against its grammar and laid out by node kind.

mod file;
mod roles;

use std::borrow::Cow;

use rustc_hash::FxHashSet;

use super::selector::{Selector, Vocabulary};
use crate::config::ConfigError;

pub use file::{Annotations, Pattern, Prepare, Rule, RulesFile, TextPattern};
pub use roles::{Context, Flag, Role};

/// The text of one `rules.toml`.
pub struct RulesSource {
    /// The file's path in the `extractors` folder.
    pub file: String,
    /// The file's contents.
    pub text: Cow<'static, str>,
    /// Whether the rules were written for another grammar, so that they may name nodes that this
    /// grammar lacks.
    pub is_inherited: bool,
}

/// The compiled rules of one language.
pub struct Rules {
    /// The grammar that the rules were checked against.
    pub grammar: tree_sitter::Language,
    /// What is blanked before parsing.
    pub prepare: Prepare,
    /// How comments declare types.
    pub annotations: Option<Annotations>,
    /// Finds something from a name or path that can only be a type's.
    pub types: Selector,
    /// The definitions that are found in the text.
    pub patterns: Vec<TextPattern>,
    /// The names of the current object, such as `this`.
    pub this_words: FxHashSet<String>,
    /// The names of the current object's base, such as `super`.
    pub base_words: FxHashSet<String>,
    /// The types that are inferred from the value, such as `var`.
    pub inferred_words: FxHashSet<String>,
    /// The names of the table that holds all globals.
    pub globals_words: FxHashSet<String>,
    /// The built-in types.
    pub primitive_words: FxHashSet<String>,
    /// For each kind of node that is a wrapper, the mark that it adds to a type.
    pub wrappers: Vec<Option<String>>,
    rules: Vec<Rule>,
    kinds: Vec<KindRules>,
    /// The empty rules of error nodes, whose kind is beyond those of the grammar.
    of_errors: KindRules,
}

/// Everything that applies to one kind of node. The flags are the lists of [`file::NodeClasses`].
#[derive(Clone, Default)]
pub struct KindRules {
    /// The node is a name that refers to something.
    pub is_name: bool,
    /// The node is a qualified or generic name.
    pub is_path: bool,
    /// The node holds the type arguments of a path.
    pub is_type_arguments: bool,
    /// Local variables go out of scope at the node's end.
    pub is_block: bool,
    /// The node is a function with no name.
    pub is_lambda: bool,
    /// The node belongs to the definition inside it, as `export` does.
    pub is_extent: bool,
    /// Nothing is defined or used in the node.
    pub is_opaque: bool,
    /// The node is a string or a number.
    pub is_literal: bool,
    by_group: [Vec<usize>; 4],
}

/// A node can play one role of each group at once.
#[derive(Clone, Copy)]
pub enum Group {
    /// Roles that define or import a name.
    Declaring,
    /// Roles that say something about other nodes. Every fitting rule applies.
    Remark,
    /// Roles that say what an expression's value is.
    Expression,
    /// Roles that say what a condition tells about types.
    Condition,
}

impl Rules {
    /// Parses and checks a language's own rules, followed by any that it inherits.
    pub fn compile(
        sources: &[RulesSource],
        grammar: tree_sitter::Language,
    ) -> Result<Rules, ConfigError> {
        let mut rules = Rules {
            prepare: Prepare::default(),
            annotations: None,
            types: Selector::default(),
            globals_words: FxHashSet::default(),
            primitive_words: FxHashSet::default(),
            patterns: Vec::new(),
            this_words: FxHashSet::default(),
            base_words: FxHashSet::default(),
            inferred_words: FxHashSet::default(),
            wrappers: vec![None; grammar.node_kind_count()],
            rules: Vec::new(),
            kinds: vec![KindRules::default(); grammar.node_kind_count()],
            of_errors: KindRules::default(),
            grammar: grammar.clone(),
        };
        let mut prepare = None;
        for source in sources {
            let failed =
                |cause| ConfigError::new(format!("percept/extractors/{}", source.file), cause);
            let mut file: RulesFile =
                toml::from_str(&source.text).map_err(|error| failed(error.to_string()))?;
            prepare = prepare.or(file.prepare.take());
            rules
                .add(
                    file,
                    &Vocabulary { grammar: &grammar, tolerates_unknown: source.is_inherited },
                )
                .map_err(failed)?;
        }
        Ok(Rules { prepare: prepare.unwrap_or_default(), ..rules })
    }

    /// What applies to this kind of node.
    pub fn of_kind(&self, kind: u16) -> &KindRules {
        self.kinds.get(usize::from(kind)).unwrap_or(&self.of_errors)
    }

    /// The rules of one group for this kind of node, in order.
    pub fn in_group(&self, kind: u16, group: Group) -> impl Iterator<Item = &Rule> {
        self.of_kind(kind).by_group[group as usize].iter().map(|index| &self.rules[*index])
    }

    fn add(&mut self, mut file: RulesFile, vocabulary: &Vocabulary<'_>) -> Result<(), String> {
        let kinds = |names: &str| -> Result<Vec<usize>, String> {
            names
                .split_whitespace()
                .filter_map(|name| vocabulary.kind(name).transpose())
                .map(|id| id.map(usize::from))
                .collect()
        };
        type Class = fn(&mut KindRules) -> &mut bool;
        let classes: [(&str, Class); 8] = [
            (&file.nodes.names, |kind| &mut kind.is_name),
            (&file.nodes.paths, |kind| &mut kind.is_path),
            (&file.nodes.type_arguments, |kind| &mut kind.is_type_arguments),
            (&file.nodes.blocks, |kind| &mut kind.is_block),
            (&file.nodes.lambdas, |kind| &mut kind.is_lambda),
            (&file.nodes.extents, |kind| &mut kind.is_extent),
            (&file.nodes.opaque, |kind| &mut kind.is_opaque),
            (&file.nodes.literals, |kind| &mut kind.is_literal),
        ];
        for (names, class) in classes {
            kinds(names)?.into_iter().for_each(|kind| *class(&mut self.kinds[kind]) = true);
        }
        for (name, mark) in &file.nodes.wrappers {
            kinds(name)?.into_iter().for_each(|kind| self.wrappers[kind] = Some(mark.clone()));
        }
        self.this_words.extend(file.words.this.split_whitespace().map(String::from));
        self.base_words.extend(file.words.base.split_whitespace().map(String::from));
        self.inferred_words.extend(file.words.inferred.split_whitespace().map(String::from));
        self.globals_words.extend(file.words.globals.split_whitespace().map(String::from));
        self.primitive_words.extend(file.words.primitives.split_whitespace().map(String::from));
        self.annotations = self.annotations.take().or(file.annotations);
        if !self.types.is_given() {
            file.nodes.types.compile(vocabulary)?;
            self.types = file.nodes.types;
        }
        if let Some(pattern) = file
            .patterns
            .iter()
            .find(|p| !p.regex.0.capture_names().any(|name| name == Some("name")))
        {
            return Err(format!("the pattern `{}` has no group `name`", pattern.regex.0));
        }
        self.patterns.extend(file.patterns);
        for mut rule in file.rules {
            let role =
                rule.is.filter(|_| !rule.on.is_empty()).ok_or("every rule needs `on` and `is`")?;
            rule.selectors().into_iter().try_for_each(|selector| selector.compile(vocabulary))?;
            for kind in kinds(&rule.on)? {
                self.kinds[kind].by_group[Group::of(role) as usize].push(self.rules.len());
            }
            self.rules.push(rule);
        }
        Ok(())
    }
}

impl Group {
    fn of(role: Role) -> Group {
        use Role::*;
        match role {
            Namespace | Type | Function | Field | Event | Extension | Local | Import => {
                Group::Declaring
            }
            Base | Main | Write | Label | Use | Construct | Names | Operator | Tokens
            | Constraint | Returns | Guard => Group::Remark,
            Test | All | Any => Group::Condition,
            Member | Call | Instance | Element | Same | Load | Node => Group::Expression,
        }
    }
}
