//! Who raises an event, and who listens to it.
//!
//! An event may be a signal, a delegate, a constant, a message's class or a bare string. What they
//! have in common is a name that one statement subscribes to and another raises.

use std::collections::BTreeSet;
use std::rc::Rc;

use itertools::Itertools;

use super::statement::{Role, Statement, Word};
use super::{Linker, Node};
use crate::record::{Engine, FileVersion, Key, Kind, LinkKind, Mention, Origin, Target};

/// A name that more files have is no event of its own.
const MAX_FILES: usize = 200;
/// A plain word in a string is not indexed, so it is looked for in the files that call these.
const BUS_FUNCTIONS: [&str; 6] =
    ["on", "once", "emit", "addEventListener", "connect", "emit_signal"];

/// Something that can be subscribed to.
#[derive(Clone)]
pub struct Channel {
    pub name: String,
    /// The record that the name means, if the project declares it.
    pub record: Option<Node>,
}

/// A place at which a channel is raised or subscribed to.
#[derive(Clone)]
pub struct Site {
    pub node: Node,
    pub line: Option<u32>,
    /// The function that is subscribed. Without one, the code at the site itself runs.
    pub handler: Option<Node>,
    /// The name is known to mean the channel, and not another of that name.
    pub is_sure: bool,
}

/// Everything that uses a channel as one.
#[derive(Default)]
pub struct Traffic {
    pub raisers: Vec<Site>,
    pub listeners: Vec<Site>,
}

impl Channel {
    /// The channel that a field, an event or a class would be.
    pub fn of(record: &Node) -> Channel {
        Channel { name: record.name.clone(), record: Some(record.clone()) }
    }
}

impl Linker<'_> {
    /// Finds the places that raise a channel, and those that listen to it.
    pub fn traffic(&self, channel: &Channel) -> Rc<Traffic> {
        let Channel { name, record } = channel;
        self.traffic.get_or((name.clone(), record.as_ref().map(Node::key)), || {
            let mut keys = vec![Key::symbol(name), Key::word(name), Key::property(name)];
            keys.extend(
                BUS_FUNCTIONS.iter().filter(|_| record.is_none()).map(|name| Key::symbol(name)),
            );
            let found = keys.iter().map(|key| self.graph.mentioning(key));
            let mut files: BTreeSet<FileVersion> =
                found.filter(|files| files.len() <= MAX_FILES).flatten().collect();
            files.extend(record.as_ref().map(Node::version));
            let files = files.into_iter().filter_map(|version| self.graph.file(version));
            let files = files.sorted_by(|a, b| (a.origin, &a.path).cmp(&(b.origin, &b.path)));
            let (mut traffic, mut scripts) = (Traffic::default(), Vec::new());
            for file in files {
                if file.format.engine().is_some() {
                    self.add_connections(channel, file.version, &mut traffic);
                }
                let is_foreign = record.is_none() && file.origin == Origin::Vendored;
                if file.format.engine() == Some(Engine::Unreal) {
                    self.add_graphs(channel, file.version, &mut traffic);
                } else if file.format.language().is_some() && !is_foreign {
                    self.add_statements(channel, file.version, true, &mut traffic);
                    scripts.push(file.version);
                }
            }
            // Most names that stand in a call of `emit` are no event, and nothing listens to them.
            if !traffic.listeners.is_empty()
                || record.as_ref().is_some_and(|own| own.kind == Kind::Event)
            {
                scripts
                    .into_iter()
                    .for_each(|script| self.add_statements(channel, script, false, &mut traffic));
            }
            Rc::new(traffic)
        })
    }

    /// The channels that a function may raise by a call such as `emit`, each with its line.
    pub fn raised_by(&self, function: &Node) -> Vec<(Channel, Option<u32>)> {
        let (lines, mut found) = (self.graph.lines(function.version()), Vec::new());
        let mentions = self.mentions_of(function);
        for line in mentions.iter().flat_map(|mention| &mention.lines).sorted().dedup() {
            let statement = Statement::at(&lines, *line);
            if statement.role() == Some(Role::Raise) {
                let words = statement.words();
                let channels =
                    words.iter().filter_map(|word| self.channel(function, &statement, word));
                found.extend(channels.map(|channel| (channel, Some(*line))));
            }
        }
        found
    }

    /// The channel that a line subscribes to, with the handler if that has a name.
    pub fn subscription(&self, holder: &Node, line: u32) -> Option<(Channel, Option<Node>)> {
        let statement = Statement::at(&self.graph.lines(holder.version()), line);
        let Role::Join(after) = statement.role()? else { return None };
        let (words, lambda) = (statement.words(), statement.lambda(after));
        let is_argument =
            |word: &Word<'_>| word.start >= after && lambda.is_none_or(|at| word.start < at);
        let handler = words
            .iter()
            .enumerate()
            .filter(|(_, word)| is_argument(word))
            .find_map(|(at, word)| Some((at, self.handler(holder, &statement, word)?)));
        let is_sum = statement.text[..after].ends_with("+=");
        if is_sum && handler.is_none() && lambda.is_none() {
            return None;
        }
        let mut end = handler.as_ref().map_or_else(
            || words.iter().take_while(|word| lambda.is_none_or(|at| word.start < at)).count(),
            |(at, _)| *at,
        );
        while end > 0 && words[end - 1].start >= after && words[end - 1].is_qualifier {
            end -= 1;
        }
        let before = || words[..end].iter().rev().filter(|word| !is_sum || word.start < after);
        let declared = || before().filter_map(|word| self.channel(holder, &statement, word));
        let is_event =
            |channel: &Channel| channel.record.as_ref().is_some_and(|own| own.kind == Kind::Event);
        // An engine's own event has no record. It stands right before the call.
        let receiver = before().find(|word| word.start < after && !word.is_called);
        let is_passed = |word: &&Word<'_>| word.start >= after && !word.is_called;
        let passed =
            before().filter(is_passed).find_map(|word| self.channel(holder, &statement, word));
        let channel = declared().find(is_event).or(passed).or_else(|| {
            let word = receiver?;
            let unknown = Channel { name: word.text.to_owned(), record: None };
            Some(self.channel(holder, &statement, word).unwrap_or(unknown))
        })?;
        Some((channel, handler.map(|(_, handler)| handler)))
    }

    /// The channel that a word of a statement could be.
    fn channel(&self, holder: &Node, statement: &Statement, word: &Word<'_>) -> Option<Channel> {
        let record = self.meant(holder, statement, word);
        let record = match record.filter(|record| record.is_code()) {
            Some(record) if record.form() == "constructor" => self.parent(&record)?,
            // A message's class often has its id as a member.
            Some(record)
                if record.kind == Kind::Field && record.name.eq_ignore_ascii_case("EventId") =>
            {
                self.parent(&record)?
            }
            Some(record) if matches!(record.kind, Kind::Event | Kind::Field | Kind::Type) => record,
            _ => return word.is_quoted.then(|| Channel { name: word.text.into(), record: None }),
        };
        Some(Channel::of(&record))
    }

    fn handler(&self, holder: &Node, statement: &Statement, word: &Word<'_>) -> Option<Node> {
        let is_bound = statement.text[word.start + word.text.len()..].starts_with(".bind");
        if word.is_called || word.is_qualifier && !is_bound {
            return None;
        }
        let is_function = |node: &Node| node.kind == Kind::Function;
        let mentions = self.mentions_at(holder, statement, word).into_iter();
        let linked =
            mentions.filter_map(|mention| self.target_of(holder, &mention)).find(is_function);
        let own = || self.graph.answering_in(&Key::name(word.text), holder.version());
        let handler = linked
            .or_else(|| own().into_iter().find(|own| is_function(own) && own.name == word.text))?;
        Some(self.with_body(handler))
    }

    fn meant(&self, holder: &Node, statement: &Statement, word: &Word<'_>) -> Option<Node> {
        let mentions = self.mentions_at(holder, statement, word).into_iter();
        let targets = mentions.filter_map(|mention| self.target_of(holder, &mention));
        targets.min_by_key(|target| target.kind == Kind::Function)
    }

    fn mentions_at(&self, holder: &Node, statement: &Statement, word: &Word<'_>) -> Vec<Mention> {
        let mentions = self.graph.mentions(holder.version());
        let is_of_word = |mention: &&Mention| {
            mention.from == holder.ordinal()
                && matches!(&mention.target, Target::Symbol { name, .. } if name == word.text)
                && mention.lines.iter().any(|line| statement.lines.contains(line))
        };
        mentions.iter().filter(is_of_word).cloned().collect()
    }

    /// Adds the listeners in a file of code if `are_listeners`, and else the raisers.
    fn add_statements(
        &self,
        channel: &Channel,
        version: FileVersion,
        are_listeners: bool,
        traffic: &mut Traffic,
    ) {
        let lines = self.graph.lines(version);
        let places = lines.text().match_indices(&channel.name).map(|(byte, _)| lines.at(byte));
        for line in places.dedup() {
            let line = line - u32::from(lines.get(line - 1).trim_end().ends_with('('));
            let statement = Statement::at(&lines, line);
            let words = statement.words();
            let Some(word) = words.iter().find(|word| word.text == channel.name) else { continue };
            let role = statement.role();
            let is_type = channel.record.as_ref().is_none_or(|own| own.kind == Kind::Type);
            // Of `Game.Bus.On(…)`, only the last name before the call can be the channel.
            let next = words.iter().find(|next| next.start > word.start);
            let is_early = |after: usize| {
                word.start < after
                    && word.is_qualifier
                    && next.is_some_and(|next| next.is_qualifier)
            };
            let is_wanted = match role {
                Some(Role::Join(after)) => are_listeners && !is_early(after),
                Some(Role::Raise) => !are_listeners,
                Some(Role::Leave) => false,
                None => !are_listeners && !is_type && word.is_called,
            };
            if !is_wanted {
                continue;
            }
            let mentions = self.graph.mentions(version);
            let holder = mentions.iter().find(|mention| mention.lines.contains(&line));
            let Some(node) = holder.and_then(|mention| self.graph.node((version, mention.from)))
            else {
                continue;
            };
            let (record, handler, sites) = match role {
                Some(Role::Join(_)) => match self.subscription(&node, line) {
                    Some((own, handler)) if own.name == channel.name => {
                        (own.record, handler, &mut traffic.listeners)
                    }
                    _ => continue,
                },
                _ => (self.meant(&node, &statement, word), None, &mut traffic.raisers),
            };
            let is_same = |(own, wanted): (&Node, &Node)| {
                own == wanted
                    || self.parent(own).as_ref() == Some(wanted)
                    || self.counterparts(own).contains(wanted)
            };
            let verdict = record.as_ref().zip(channel.record.as_ref()).map(is_same);
            let is_new = !sites.iter().any(|site| site.node == node && site.handler == handler);
            if verdict != Some(false) && is_new {
                let is_sure = verdict.is_some() || channel.record.is_none();
                sites.push(Site { node, line: Some(line), handler, is_sure });
            }
        }
    }

    /// Adds what a Blueprint binds and broadcasts, from the text of its graphs.
    fn add_graphs(&self, channel: &Channel, version: FileVersion, traffic: &mut Traffic) {
        let (lines, Some(file)) = (self.graph.lines(version), self.graph.node((version, 0))) else {
            return;
        };
        let functions = self.graph.descendants(&file);
        for (byte, _) in lines.text().match_indices(&channel.name) {
            let (line, holds) = (lines.at(byte), |own: &&Node| {
                own.span.as_ref().is_some_and(|span| span.contains(&(byte as u32)))
            });
            let Some(node) = functions.iter().rfind(holds).cloned() else { continue };
            let text = lines.get(line).trim();
            let is_channel =
                |member: &str| member.split('(').next().map(event_of) == Some(&channel.name);
            let site = Site { node, line: Some(line), handler: None, is_sure: true };
            match text.strip_prefix("bind ").and_then(|rest| rest.split_once(" to ")) {
                Some((member, name))
                    if is_channel(member)
                        && !traffic
                            .listeners
                            .iter()
                            .any(|own| own.node == site.node && own.line == site.line) =>
                {
                    let handler =
                        functions.iter().find(|own| own.kind == Kind::Function && own.name == name);
                    traffic.listeners.push(Site { handler: handler.cloned(), ..site });
                }
                None if text.strip_prefix("broadcast ").is_some_and(is_channel) => {
                    traffic.raisers.push(site)
                }
                _ => {}
            }
        }
    }

    /// Adds the handlers that a scene or a prefab connects.
    fn add_connections(&self, channel: &Channel, version: FileVersion, traffic: &mut Traffic) {
        for mention in self.graph.mentions(version).iter() {
            if mention.kind == LinkKind::Calls
                && matches!(&mention.target, Target::Member { via, .. } if event_of(via) == channel.name)
                && let Some(node) = self.graph.node((version, mention.from))
                && let Some(handler) = self.target_of(&node, mention)
            {
                let classes =
                    self.script_of(&self.layers(&node)).map(|class| self.with_bases(class));
                let verdict = classes
                    .zip(channel.record.as_ref())
                    .map(|(classes, record)| classes.iter().any(|class| class.path == record.path));
                let (line, is_sure) = (mention.lines.first().copied(), verdict != Some(false));
                traffic.listeners.push(Site { node, line, handler: Some(handler), is_sure });
            }
        }
    }

    /// The definition of a function, where this is only its declaration.
    pub fn with_body(&self, function: Node) -> Node {
        let others = function.fields.has("declaration").then(|| self.counterparts(&function));
        others
            .into_iter()
            .flatten()
            .find(|other| !other.fields.has("declaration"))
            .unwrap_or(function)
    }
}

/// The event in the name of a level's connection, such as `onClick` in `button.onClick[0]`.
pub fn event_of(via: &str) -> &str {
    let last = via.rsplit('.').next().unwrap_or(via);
    last.split('[').next().unwrap_or(last)
}
