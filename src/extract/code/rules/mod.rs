//! A language's rules, checked against its grammar and laid out by node kind.

mod file;

use std::borrow::Cow;

use super::selector::Vocabulary;
use crate::config::ConfigError;

pub use file::{Context, Flag, Prepare, Role, Rule, RulesFile, TextPattern};

pub struct RulesSource {
    pub file: String,
    pub text: Cow<'static, str>,
    /// Written for another grammar, so it may name nodes that this one lacks.
    pub is_inherited: bool,
}

pub struct Rules {
    pub grammar: tree_sitter::Language,
    pub prepare: Prepare,
    pub patterns: Vec<TextPattern>,
    pub this_words: Vec<String>,
    pub base_words: Vec<String>,
    pub inferred_words: Vec<String>,
    /// By node kind: what a wrapper adds to a type.
    pub wrappers: Vec<Option<String>>,
    rules: Vec<Rule>,
    kinds: Vec<KindRules>,
}

/// Everything that applies to one kind of node.
#[derive(Clone, Default)]
pub struct KindRules {
    pub is_name: bool,
    pub is_path: bool,
    pub is_type_arguments: bool,
    pub is_block: bool,
    pub is_lambda: bool,
    pub is_extent: bool,
    pub is_opaque: bool,
    pub is_literal: bool,
    by_group: [Vec<usize>; 3],
}

/// A node can play one role of each group at once.
#[derive(Clone, Copy)]
pub enum Group {
    /// Roles that bring a name into being.
    Declaring,
    /// Roles that say something about other nodes. Every fitting rule applies.
    Remark,
    Expression,
}

static NO_RULES: KindRules = KindRules {
    is_name: false,
    is_path: false,
    is_type_arguments: false,
    is_block: false,
    is_lambda: false,
    is_extent: false,
    is_opaque: false,
    is_literal: false,
    by_group: [Vec::new(), Vec::new(), Vec::new()],
};

impl Rules {
    pub fn compile(
        sources: &[RulesSource],
        grammar: tree_sitter::Language,
    ) -> Result<Rules, ConfigError> {
        let mut rules = Rules {
            prepare: Prepare::default(),
            patterns: Vec::new(),
            this_words: Vec::new(),
            base_words: Vec::new(),
            inferred_words: Vec::new(),
            wrappers: vec![None; grammar.node_kind_count()],
            rules: Vec::new(),
            kinds: vec![KindRules::default(); grammar.node_kind_count()],
            grammar: grammar.clone(),
        };
        let mut prepare = None;
        for source in sources {
            let failed = |cause: String| ConfigError {
                path: format!("percept/extractors/{}", source.file).into(),
                cause,
            };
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

    pub fn of_kind(&self, kind: u16) -> &KindRules {
        // Error nodes have a kind of their own, past the grammar's.
        self.kinds.get(usize::from(kind)).unwrap_or(&NO_RULES)
    }

    pub fn in_group(&self, kind: u16, group: Group) -> impl Iterator<Item = &Rule> {
        self.of_kind(kind).by_group[group as usize].iter().map(|index| &self.rules[*index])
    }

    fn add(&mut self, file: RulesFile, vocabulary: &Vocabulary<'_>) -> Result<(), String> {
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
            Base | Main | Write | Label | Use | Construct | Names => Group::Remark,
            Member | Call | Instance | Element | Same | Load | Node => Group::Expression,
        }
    }
}
