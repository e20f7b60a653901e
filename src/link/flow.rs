//! What runs after a function, and what leads to it: calls, overrides, events and the bindings of
//! levels.

use itertools::Itertools;

use super::events::event_of;
use super::statement::{Role, Statement};
use super::{Channel, Link, Linker, Node, Resolution, Usages};
use crate::record::{Certainty, Key, Kind, LinkKind, Target};
use crate::util::text::is_listed;
use crate::util::words;

/// A function with more namesakes than this is not searched for overrides.
const MAX_NAMESAKES: usize = 40;
/// A call on an unknown object is no step to a function with more namesakes than this.
const MAX_GUESSED: usize = 3;
const MAX_CALLING_FILES: usize = 30;
/// A longer function sets flags in passing.
const MAX_SETTER_LINES: u32 = 10;

/// One way in which running `from` leads to running `to`.
#[derive(Clone)]
pub struct Step {
    pub from: Node,
    pub to: Node,
    /// The line in the file of `from`.
    pub line: Option<u32>,
    /// The event that lies between the two.
    pub event: Option<String>,
    /// Where `to` is subscribed to the event.
    pub subscription: Option<(Node, Option<u32>)>,
    /// It rests on more than a matching name, and is not one of several overrides.
    pub is_sure: bool,
}

impl Step {
    fn call(from: &Node, to: Node, link: &Link) -> Step {
        let (event, is_sure) =
            (link.via.as_deref().map(event_of), link.certainty != Certainty::Possible);
        Step {
            from: from.clone(),
            to,
            line: link.line,
            event: event.map(String::from),
            subscription: None,
            is_sure,
        }
    }
}

impl Linker<'_> {
    /// The steps that lead on from a function, or from something in a level.
    pub fn steps_from(&self, node: &Node) -> Vec<Step> {
        let mut steps = Vec::new();
        let links = self.links_that_may_run(node);
        for link in links.iter().filter(|link| self.is_run(node, link)) {
            let to = self.with_body(link.target.clone());
            // A call of the base's function from its override goes no further down.
            let overrides =
                if to.name == node.name { Vec::new() } else { self.overrides_of(&link.target) };
            let is_sure = overrides.len() == 1 && to.fields.has("declaration");
            steps.extend(
                overrides.into_iter().map(|to| Step { is_sure, ..Step::call(node, to, link) }),
            );
            steps.extend((!to.fields.has("declaration")).then(|| Step::call(node, to, link)));
        }
        // A property may be declared with a function that runs when it is set.
        for link in links.iter().filter(|link| link.kind == LinkKind::Writes) {
            let inner = self.graph.children(&link.target).into_iter();
            let setters = inner.filter(|own| own.kind == Kind::Function && own.name != "get");
            steps.extend(setters.map(|to| Step::call(node, to, link)));
        }
        for link in links
            .iter()
            .filter(|link| link.kind == LinkKind::Writes && link.certainty != Certainty::Possible)
        {
            steps.extend(self.polling(node, link));
        }
        for link in links.iter().filter(|link| link.target.kind == Kind::Type) {
            steps.extend(self.entering(node, link));
        }
        // A delegate is raised by calling it.
        let called = links.iter().filter(|link| {
            link.kind == LinkKind::Calls && matches!(link.target.kind, Kind::Field | Kind::Event)
        });
        for (channel, line) in
            called.map(|link| (Channel::of(&link.target), link.line)).chain(self.raised_by(node))
        {
            steps.extend(self.traffic(&channel).listeners.iter().map(|site| Step {
                from: node.clone(),
                to: site.handler.clone().unwrap_or_else(|| site.node.clone()),
                line,
                event: Some(channel.name.clone()),
                subscription: Some((site.node.clone(), site.line)),
                // What waits for an event was running already.
                is_sure: site.is_sure && site.handler.is_some(),
            }));
        }
        steps.into_iter().filter(|step| step.to != *node).unique_by(|step| step.to.key()).collect()
    }

    /// The steps that lead to a function.
    pub fn steps_to(&self, node: &Node) -> Vec<Step> {
        // A function that much of the project calls is a helper, and no step of one flow.
        let is_everywhere = self.graph.mentioning(&node.mention_key()).len() > MAX_CALLING_FILES;
        let Usages { certain, possible } =
            if is_everywhere { Usages::default() } else { self.used_by(node) };
        let mut steps = Vec::new();
        let mut through = |channel: Channel, site: &Node, line: Option<u32>| {
            steps.extend(self.traffic(&channel).raisers.iter().map(|raiser| Step {
                from: raiser.node.clone(),
                to: node.clone(),
                line: raiser.line,
                event: Some(channel.name.clone()),
                subscription: Some((site.clone(), line)),
                is_sure: raiser.is_sure,
            }));
        };
        let mut calls = Vec::new();
        let is_common = self.graph.answering_keys(&Key::name(&node.name)).len() > MAX_GUESSED;
        for (user, link) in certain
            .iter()
            .chain(&possible)
            .flat_map(|usage| usage.links.iter().map(move |link| (&usage.node, link)))
        {
            if let Some(via) = link.via.as_deref().filter(|_| user.kind.is_placed()) {
                let (name, script) = (event_of(via), self.script_of(&self.layers(user)));
                let classes = script.into_iter().flat_map(|class| self.with_bases(class));
                let signal =
                    classes.flat_map(|class| self.members(&class)).find(|own| own.name == name);
                signal.iter().for_each(|signal| through(Channel::of(signal), user, link.line));
            }
            match link
                .line
                .filter(|_| user.is_code())
                .and_then(|line| self.subscription(user, line))
            {
                Some((channel, _)) if link.kind != LinkKind::Calls => {
                    through(channel, user, link.line)
                }
                _ if link.certainty == Certainty::Possible
                    && link.reason.is_none()
                    && is_common => {}
                _ if self.is_run(user, link) => calls.push(Step::call(user, node.clone(), link)),
                _ => {}
            }
        }
        if let Some(property) = self.graph.parent(node).filter(|parent| parent.kind == Kind::Field)
        {
            for usage in self.used_by(&property).certain {
                let write = usage.links.iter().find(|link| link.kind == LinkKind::Writes);
                calls.extend(write.map(|link| Step::call(&usage.node, node.clone(), link)));
            }
        }
        for (channel, line) in self.awaited_by(node) {
            through(channel, node, Some(line));
        }
        let steps = steps.into_iter().chain(calls).filter(|step| step.from != *node);
        steps.unique_by(|step| step.from.key()).collect()
    }

    /// Resolves the calls and writes of a function. Most of what it only names cannot run.
    fn links_that_may_run(&self, node: &Node) -> Vec<Link> {
        let (mut links, lines) = (Vec::new(), self.graph.lines(node.version()));
        let inner = if node.kind.is_placed() { Vec::new() } else { self.graph.children(node) };
        for from in [node].into_iter().chain(&inner) {
            for mention in self.mentions_of(from) {
                let first = mention.lines.first().copied();
                let may_run = match (&mention.target, mention.kind) {
                    (Target::Symbol { name, .. }, LinkKind::Uses) => {
                        let text = first.map_or("", |line| lines.get(line));
                        let rest = text
                            .split_once(name.as_str())
                            .map_or("", |(_, rest)| rest.trim_start());
                        text.contains('(') && !rest.starts_with(['.', '-', '['])
                            || rest.starts_with(".bind")
                            || rest.starts_with(".call")
                    }
                    (_, kind) => {
                        matches!(kind, LinkKind::Calls | LinkKind::Writes | LinkKind::Refers)
                    }
                };
                let (targets, certainty) = match may_run.then(|| self.resolve(from, &mention)) {
                    Some(Resolution::Found { targets, certainty, .. }) => (targets, certainty),
                    Some(Resolution::Open) => (self.guesses(from, &mention), Certainty::Possible),
                    _ => continue,
                };
                let via = mention.target.via().map(String::from);
                let link = |target: &Node| Link {
                    line: first,
                    via: via.clone(),
                    ..Link::new(target, mention.kind, certainty)
                };
                links.extend(targets.iter().map(link));
            }
        }
        links
    }

    /// A flag that is set leads to the functions of its file that test it every frame.
    fn polling(&self, from: &Node, link: &Link) -> Vec<Step> {
        let (flag, lines) = (&link.target, self.graph.lines(from.version()));
        let is_short = from
            .line
            .zip(from.end_line)
            .is_some_and(|(first, last)| last - first < MAX_SETTER_LINES);
        if !is_short
            || flag.version() != from.version()
            || !link.line.is_some_and(|line| lines.get(line).contains("= true"))
        {
            return Vec::new();
        }
        let mentions = self.graph.mentions(flag.version());
        let reads = mentions.iter().filter(|mention| {
            mention.kind == LinkKind::Uses
                && matches!(&mention.target, Target::Symbol { name, .. } if *name == flag.name)
        });
        let readers = reads.filter_map(|mention| self.graph.node((flag.version(), mention.from)));
        let event = Some(format!("{} being set", flag.name));
        let polling = readers.filter(|reader| is_named(reader, "update process tick"));
        polling.map(|to| Step { event: event.clone(), ..Step::call(from, to, link) }).collect()
    }

    /// Going over to a state that is named by its class leads to what the class does on entering.
    fn entering(&self, from: &Node, link: &Link) -> Vec<Step> {
        let lines = self.graph.lines(from.version());
        let text = link.line.map_or("", |line| lines.get(line)).to_lowercase();
        let before =
            text.split_once(&link.target.name.to_lowercase()).map_or("", |(before, _)| before);
        if !["changestate", "setstate", "transition", "switchstate"]
            .iter()
            .any(|call| before.contains(call))
        {
            return Vec::new();
        }
        let own = self
            .members(&link.target)
            .into_iter()
            .filter(|own| is_named(own, "enter begin update"));
        own.map(|to| Step::call(from, self.with_body(to), link)).collect()
    }

    /// The channels that a function subscribes some of its own code to.
    fn awaited_by(&self, function: &Node) -> Vec<(Channel, u32)> {
        let lines = self.mentions_of(function).into_iter().flat_map(|mention| mention.lines);
        let own = |line: u32| {
            let (channel, handler) = self.subscription(function, line)?;
            (handler.is_none() && channel.record.is_some()).then_some((channel, line))
        };
        lines.sorted().dedup().filter_map(own).collect()
    }

    /// Whether a link runs its target. Passing a function on does, unless that subscribes it.
    fn is_run(&self, from: &Node, link: &Link) -> bool {
        let is_subscription = || {
            let statement =
                link.line.map(|line| Statement::at(&self.graph.lines(from.version()), line));
            matches!(statement.and_then(|own| own.role()), Some(Role::Join(_) | Role::Leave))
        };
        let has_calls =
            |node: &Node| self.mentions_of(node).iter().any(|own| own.kind == LinkKind::Calls);
        match (link.target.kind, link.kind) {
            (Kind::Function, LinkKind::Calls) => true,
            (Kind::Function, LinkKind::Uses | LinkKind::Refers) => {
                from.is_code() && !is_subscription()
            }
            (Kind::Field, LinkKind::Writes) => {
                from.is_code() && link.target.form() == "property" && has_calls(&link.target)
            }
            _ => false,
        }
    }

    /// The functions that replace a function in the types below its own.
    fn overrides_of(&self, function: &Node) -> Vec<Node> {
        let namesakes = self.graph.answering_keys(&Key::name(&function.name));
        if namesakes.len() < 2
            || namesakes.len() > MAX_NAMESAKES
            || function.form() == "constructor"
        {
            return Vec::new();
        }
        let bases = [vec![function.clone()], self.counterparts(function)].concat();
        let replaces = |other: &Node| {
            let above = self.code(other).map(|code| code.overridden(other)).unwrap_or_default();
            above.iter().any(|base| bases.contains(base))
        };
        let others = namesakes.iter().filter_map(|key| self.graph.node(*key));
        let others = others.filter(|other| other.kind == Kind::Function && !bases.contains(other));
        others.filter(replaces).map(|other| self.with_body(other)).unique_by(Node::key).collect()
    }
}

/// Whether a record is a function that is named by one of some words, as `OnUpdate` is by `update`.
fn is_named(node: &Node, names: &str) -> bool {
    let parts = words::parts(&node.name);
    node.kind == Kind::Function
        && parts.len() <= 2
        && parts.last().is_some_and(|last| is_listed(names, last))
}
