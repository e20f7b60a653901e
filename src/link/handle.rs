//! Finds the records that a handle names: an id, a path, `Name`, `Parent.Name`, `path#Name`, or a
//! label, place or engine id that an answer printed.

use itertools::Itertools;

use super::{Holders, Linker, Node};
use crate::record::naming::first_key_part;
use crate::record::{FileVersion, Key, Kind, Ordinal, Origin, Record, Segment, path};

impl Linker<'_> {
    /// The records that a handle names: the studio's own first, then by path. A declaration and its
    /// definition count as one.
    pub fn find(&self, handle: &str) -> Vec<Node> {
        let found = self.find_as_written(handle);
        path::other_spelling(handle)
            .filter(|_| found.is_empty())
            .map_or(found, |other| self.find_as_written(&other))
    }

    fn find_as_written(&self, handle: &str) -> Vec<Node> {
        let handle = handle.trim();
        let mut found = self.exact_path(handle).into_iter().collect::<Vec<_>>();
        let in_file = || {
            let places = handle
                .rmatch_indices('#')
                .map(|(at, _)| (self.paths(&handle[..at]), &handle[at + 1..]));
            let mut matches = places.map(|(files, rest)| {
                files.iter().flat_map(|file| self.in_file(file, rest)).collect::<Vec<_>>()
            });
            matches.find(|nodes| !nodes.is_empty()).unwrap_or_default()
        };
        let attempts: [&dyn Fn() -> Vec<Node>; 8] = [
            &in_file,
            &|| self.row(handle, None),
            &|| self.named(handle, None),
            &|| self.paths(handle),
            &|| self.inherited(handle),
            &|| self.at_line(handle),
            &|| self.with_engine_id(handle),
            &|| self.with_label(handle),
        ];
        // A folder called `player` should not hide the class or function of that name.
        let is_bare_folder = found
            .first()
            .is_some_and(|only| only.kind == Kind::Folder && !handle.contains(['/', '.', '@']));
        if is_bare_folder {
            found.extend(
                self.named(handle, None)
                    .into_iter()
                    .filter(|other| other.name == handle && other.kind == Kind::Type),
            );
        }
        if found.is_empty() {
            found = attempts
                .iter()
                .map(|attempt| attempt())
                .find(|nodes| !nodes.is_empty())
                .unwrap_or_default();
        }
        let mut found = self.without_counterparts(without_echoes(found));
        self.drop_exports(&mut found);
        found.sort_by_key(|node| node.file().origin != Origin::Own);
        found
    }

    /// The records that a name, or a chain such as `Card.play`, means.
    pub(super) fn find_by_name(&self, text: &str) -> Vec<Node> {
        self.without_counterparts(without_echoes(self.named(text, None)))
    }

    /// `Table[key]`: the row with that key, else with that human name, else on a sheet of settings
    /// that column.
    fn row(&self, handle: &str, within: Option<FileVersion>) -> Vec<Node> {
        let Some((name, key)) = handle.strip_suffix(']').and_then(|rest| rest.split_once('['))
        else {
            return Vec::new();
        };
        let key = key.trim().trim_matches(['"', '\'']);
        let tidy = key.split([',', '，']).map(str::trim).collect::<Vec<_>>().join(",");
        let mut tables = self.tables_named(name.trim());
        tables.retain(|table| within.is_none_or(|version| table.version() == version));
        if tables.is_empty() {
            // A table in a document is named after its section.
            tables = self.graph.answering(&Key::name(name.trim()));
            tables.retain(|table| table.kind == Kind::Table);
        }
        if tables.is_empty() && name.contains(['.', '/']) {
            tables = self.paths(name).iter().flat_map(|file| self.graph.children(file)).collect();
        }
        tables.retain(|table| within.is_none_or(|version| table.version() == version));
        let in_table = |table: &Node| {
            let mut rows = self.rows_with_key(table, &tidy);
            if rows.is_empty() {
                rows = self.graph.answering_in(&Key::name(key), table.version());
                rows.retain(|node| node.parent_ordinal == Some(table.ordinal()));
            }
            rows
        };
        let is_own_sheet = |node: &Node| {
            self.graph
                .parent(node)
                .is_some_and(|table| table.table_name().eq_ignore_ascii_case(name.trim()))
        };
        best(tables.iter().flat_map(in_table).collect(), |node| {
            let own = self.key_of(node);
            let is_exact = own == key || own == tidy || first_key_part(&own) == key;
            let is_key = is_exact || own.to_lowercase() == key.to_lowercase();
            (node.kind != Kind::Entry)
                .then(|| (node.kind != Kind::Row, !is_key, !is_exact, !is_own_sheet(node)))
        })
    }

    fn exact_path(&self, written: &str) -> Option<Node> {
        let tidy = || {
            Some(path::join("", written)?)
                .map(|tidy| if tidy.is_empty() { path::ROOT.to_owned() } else { tidy })
        };
        self.graph
            .at_path(written)
            .or_else(|| self.graph.at_path(&tidy().filter(|_| !written.is_empty())?))
    }

    /// The file at a path, or else those whose paths end so, with or without their extension.
    fn paths(&self, written: &str) -> Vec<Node> {
        if let Some(exact) = self.exact_path(written) {
            return vec![exact];
        }
        let written = written.split_once("://").map_or(written, |(_, rest)| rest);
        let Some(tail) = path::join("", written).map(|tail| tail.to_lowercase()) else {
            return Vec::new();
        };
        let files = self.graph.answering(&Key::file(&tail));
        let ending_in = |cut: fn(&str) -> &str| -> Vec<Node> {
            files
                .iter()
                .filter(|file| path::strip_tail(&cut(&file.path).to_lowercase(), &tail).is_some())
                .cloned()
                .collect()
        };
        Some(ending_in(|path| path))
            .filter(|found| !found.is_empty())
            .unwrap_or_else(|| ending_in(path::without_extension))
    }

    fn in_file(&self, file: &Node, rest: &str) -> Vec<Node> {
        let id = format!("{}#{rest}", file.path);
        let segments = Segment::parse_all(rest);
        let last = segments.last().map(|segment| Key::name(&segment.name));
        let by_id = last.and_then(|key| {
            self.graph
                .answering_in(&key, file.version())
                .into_iter()
                .find(|node| node.id.as_str() == id)
        });
        // A bare name that is also an id still means every record of that name, so that repeats are
        // not hidden.
        let named = Some(self.row(rest, Some(file.version())))
            .filter(|rows| !rows.is_empty())
            .unwrap_or_else(|| self.named(rest, Some(file.version())));
        match by_id {
            Some(node) if segments.len() > 1 || segments[0].callable || !named.contains(&node) => {
                vec![node]
            }
            _ if !named.is_empty() => named,
            _ => {
                // A script component's name is not in its own file.
                let ends_so = |node: &Node| {
                    path::strip_tail(
                        &self.label(node).replace(" › ", "/"),
                        &rest.replace(" › ", "/"),
                    )
                    .is_some()
                };
                let is_meant = |node: &Node| {
                    node.id.as_str() == id || node.fields.has("unnamed") && ends_so(node)
                };
                self.graph.scan(file.version()).filter(is_meant).collect()
            }
        }
    }

    /// By the whole text as one name, or else as a chain of names. Letter case counts only where it
    /// tells some apart.
    fn named(&self, text: &str, within: Option<FileVersion>) -> Vec<Node> {
        let with_name = |name: &str| {
            let key = Key::name(name);
            within.map_or_else(
                || self.graph.answering(&key),
                |version| self.graph.answering_in(&key, version),
            )
        };
        let mut literal = with_name(text);
        let is_called_so = |node: &Node, same: &dyn Fn(&str) -> bool| {
            let table_name = (node.kind == Kind::Table).then(|| node.table_name());
            [
                Some(node.name.as_str()),
                node.title.as_deref(),
                node.fields.text("number"),
                table_name,
                (node.kind == Kind::Row).then(|| first_key_part(&node.name)),
            ]
            .into_iter()
            .flatten()
            .chain(node.aliases())
            .any(same)
        };
        literal
            .retain(|node| is_called_so(node, &|name| name.to_lowercase() == text.to_lowercase()));
        if !literal.is_empty() {
            // A name in the data, such as a column's, should not hide the code or table that it is
            // named after.
            let is_minor = |node: &Node| {
                let is_part = matches!(
                    node.kind,
                    Kind::Column | Kind::Entry | Kind::Layer | Kind::Object | Kind::Component
                );
                let is_in_prose = node.file().format.is_document()
                    && matches!(node.kind, Kind::Table | Kind::Row | Kind::Column);
                is_in_prose || if within.is_none() { is_part } else { node.kind == Kind::Component }
            };
            return best(literal, |node| {
                Some((!is_called_so(node, &|name| name == text), is_minor(node)))
            });
        }
        let (qualifiers, name, is_call) = chain(text);
        let mut found = with_name(name);
        found.retain(|node| !is_call || node.kind == Kind::Function);
        best(found, |node| {
            let around = self.qualifiers(node);
            let fits = |same: fn(&str, &str) -> bool| {
                let mut outwards = around.iter().rev();
                qualifiers.iter().rev().all(|wanted| outwards.any(|name| same(name, wanted))).then(
                    || {
                        qualifiers.last().is_some_and(|wanted| {
                            around.last().is_none_or(|direct| !same(direct, wanted))
                        })
                    },
                )
            };
            let exactly = fits(|a, b| a == b)
                .filter(|_| node.name == name || node.aliases().any(|alias| alias == name))
                .map(|is_distant| (is_distant, false));
            exactly.or_else(|| {
                fits(|a, b| a.to_lowercase() == b.to_lowercase())
                    .map(|is_distant| (is_distant, true))
            })
        })
    }

    /// The names around a record, outermost first, beginning with its file's.
    fn qualifiers(&self, node: &Node) -> Vec<String> {
        let mut names = vec![path::stem(&node.path).to_owned()];
        if node.is_code() {
            let written =
                ["namespace", "owner"].into_iter().filter_map(|field| node.fields.text(field));
            names.extend(written.flat_map(|dotted| dotted.split(['.', '/'])).map(String::from));
        } else {
            let above: Vec<Node> =
                self.graph.lineage(node).skip(1).filter(|above| !above.is_file()).collect();
            names.extend(above.iter().rev().map(|above| {
                if above.kind == Kind::Table {
                    above.table_name().to_owned()
                } else {
                    above.title.clone().unwrap_or_else(|| above.name.clone())
                }
            }));
        }
        names
    }

    /// `path:line`: the innermost record that holds the line.
    fn at_line(&self, place: &str) -> Vec<Node> {
        let Some((file, line)) = path::split_line(place) else { return Vec::new() };
        let holder = |file: &Node| {
            let (source, version) = (self.graph.source(file), file.version());
            let mut lines = source.split_inclusive('\n');
            let start: usize =
                lines.by_ref().take(line.checked_sub(1)? as usize).map(str::len).sum();
            let text = lines.next().or(source.is_empty().then_some(""))?;
            let records: Vec<Record> =
                self.graph.scan(version).map(|node| (*node).clone()).collect();
            let is_named_here =
                |record: &Record| record.line == Some(line) && record.kind != Kind::Column;
            let named =
                records.iter().skip(1).position(is_named_here).map(|index| index as Ordinal + 1);
            // A level keeps no text, and may hold a link far from the object that makes it.
            let linking = || {
                let mentions = self.graph.mentions(version);
                let on_line = mentions.iter().find(|mention| mention.lines.contains(&line));
                on_line.filter(|_| source.is_empty()).map(|mention| mention.from)
            };
            let byte = start + text.len() - text.trim_start().len();
            let around = || Holders::new(&records, &source).at(line, byte);
            self.graph.node((version, named.or_else(linking).unwrap_or_else(around)))
        };
        self.paths(file)
            .iter()
            .filter(|file| file.file().encoding.is_some())
            .filter_map(holder)
            .collect()
    }

    /// A GUID, UUID, `uid://` or iid, as a diff or a log has it.
    fn with_engine_id(&self, written: &str) -> Vec<Node> {
        let id = written.trim_start_matches("guid:").trim();
        let holders = [self.with_id(id), self.with_id(&id.to_lowercase())].concat();
        let mut found: Vec<Node> =
            holders.iter().filter_map(|holder| self.named_by(holder).into_target()).collect();
        found.dedup();
        found
    }

    /// `Object › Component` or `Instance/Child`, where the last name stands in another file.
    fn with_label(&self, label: &str) -> Vec<Node> {
        let Some((first, _)) = label.split_once(['/', '›']) else { return Vec::new() };
        // The first name leads to the files to look in.
        let mut holders = self.graph.answering(&Key::name(first.trim()));
        holders.retain(|node| node.kind == Kind::Object);
        let steps = |label: &str| label.split(['/', '›']).map(str::trim).join("/");
        let (wanted, versions) = (steps(label), holders.iter().map(Node::version).unique());
        let is_meant = |node: &Node| {
            matches!(node.kind, Kind::Object | Kind::Component)
                && path::strip_tail(&steps(&self.label(node)), &wanted).is_some()
        };
        versions.flat_map(|version| self.graph.scan(version)).filter(is_meant).collect()
    }

    /// `Derived.member`, where the member is a base type's.
    fn inherited(&self, text: &str) -> Vec<Node> {
        let (qualifiers, name, _) = chain(text);
        let mut types = if qualifiers.is_empty() {
            Vec::new()
        } else {
            self.named(&qualifiers.join("."), None)
        };
        types.retain(|node| node.kind == Kind::Type);
        types
            .iter()
            .filter_map(|type_| Some(self.code(type_)?.inherited_members(type_, name)))
            .flatten()
            .collect()
    }
}

/// The qualifiers and last name of `A::B.name()`, and whether it has the brackets.
fn chain(text: &str) -> (Vec<&str>, &str, bool) {
    let called = text.strip_suffix(')').and_then(|text| text.split_once('(')).map(|(name, _)| name);
    let mut names: Vec<&str> = called
        .unwrap_or(text)
        .split(['.', ':', '/', '›'])
        .map(str::trim)
        .filter(|name| !name.is_empty())
        .collect();
    let name = names.pop().unwrap_or_default();
    (names, name, called.is_some())
}

/// The nodes with the lowest rank, of those that have one.
fn best<R: Ord>(nodes: Vec<Node>, rank: impl Fn(&Node) -> Option<R>) -> Vec<Node> {
    let ranked: Vec<(R, Node)> =
        nodes.into_iter().filter_map(|node| Some((rank(&node)?, node))).collect();
    let lowest = ranked.iter().map(|(rank, _)| rank).min();
    ranked.iter().filter(|(rank, _)| Some(rank) == lowest).map(|(_, node)| node.clone()).collect()
}

/// Where a type is found, drops what is only named after it: its constructors, fields of its type,
/// its folder, its namespace and its prefab.
fn without_echoes(mut nodes: Vec<Node>) -> Vec<Node> {
    if nodes.iter().any(|node| node.kind == Kind::Type) {
        nodes.retain(|node| {
            let is_of_the_type = node.kind == Kind::Field
                && node.fields.text("type").is_some_and(|type_| type_.contains(&node.name));
            node.form() != "constructor"
                && !is_of_the_type
                && !matches!(node.kind, Kind::Namespace | Kind::Folder)
                && !node.kind.is_placed()
        });
    }
    nodes
}
