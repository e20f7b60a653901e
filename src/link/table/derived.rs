//! Links a table, its columns and its rows to what is made from them: exports, and the classes that
//! hold a row in code.

use itertools::Itertools;

use super::exports::plain_name;
use crate::link::{Link, Linker, Node};
use crate::record::naming::table_subject;
use crate::record::{Certainty, EXPORT, Key, Kind, LinkKind, path};

const EXPORTED: &str = "its name, columns and keys make it an export of the table";
const NAMESAKE: &str = "its name makes it an export of the table";
const GENERATED: &str = "its class is named after the table, and its members after the columns";
/// A class's name may have so many letters besides the table's, as `DRHero` and `HeroConfig` have.
const MAX_AFFIX: usize = 12;

impl Linker<'_> {
    /// What is made from a table, column or row, each with its link to that record.
    pub(in crate::link) fn derived_from(&self, node: &Node) -> Vec<(Node, Link)> {
        let table = match node.kind {
            Kind::Table => Some(node.clone()),
            Kind::Column | Kind::Row => self.graph.parent(node),
            _ => None,
        };
        let Some(table) = table.filter(|table| !table.file().format.is_document()) else {
            return Vec::new();
        };
        let mut derived = Vec::new();
        for export in self.exports_of(&table).iter() {
            let pair = || self.export(self.sources_of(export).to_vec(), export);
            match node.kind {
                _ if export.is_file() => derived.push((export.clone(), NAMESAKE)),
                Kind::Table => derived.push((export.clone(), EXPORTED)),
                Kind::Row => {
                    let rows = self.rows_with_key(export, &self.key_of(node));
                    derived.extend(rows.into_iter().map(|row| (row, EXPORTED)));
                }
                _ => {
                    let name = pair().and_then(|pair| {
                        pair.columns.into_iter().find(|(own, _)| *own == node.name)
                    });
                    let is_it = |column: &&Node| {
                        name.as_ref().is_some_and(|(_, name)| {
                            *name == column.name || name.split('.').next() == Some(&column.name)
                        })
                    };
                    derived.extend(
                        self.columns(export)
                            .iter()
                            .filter(is_it)
                            .map(|column| (column.clone(), EXPORTED)),
                    );
                }
            }
        }
        let classes =
            if node.kind == Kind::Row { Vec::new() } else { self.row_classes(&table, node) };
        for class in classes {
            let is_it = |member: &Node| {
                member.kind == Kind::Field && plain_name(&member.name) == top_name(node)
            };
            let members = self.members(&class).into_iter().filter(is_it);
            let made =
                if node.kind == Kind::Table { vec![class.clone()] } else { members.collect() };
            derived.extend(made.into_iter().map(|made| (made, GENERATED)));
        }
        let linked = |(user, reason): (Node, &str)| {
            let link = Link {
                line: user.line.filter(|_| user.is_code()),
                reason: Some(reason.into()),
                via: Some(EXPORT.into()),
                ..Link::new(node, LinkKind::Uses, Certainty::Inferred)
            };
            (user, link)
        };
        derived.into_iter().map(linked).collect()
    }

    /// The classes that hold one row of a table. `asked` is the table, or the column that matters.
    fn row_classes(&self, table: &Node, asked: &Node) -> Vec<Node> {
        let columns = self.columns(table);
        let names: Vec<String> =
            columns.iter().map(top_name).filter(|name| name.is_ascii()).unique().collect();
        let schema = self.schema();
        let bean = schema.names_of(table).and_then(|(_, bean)| bean.rsplit('.').next());
        let subjects =
            [Some(table.table_name()), Some(path::stem(&table.path)), bean].into_iter().flatten();
        let subjects: Vec<String> = subjects
            .flat_map(|name| [table_subject(name), plain_name(name)])
            .filter(|name| !name.is_empty())
            .collect();
        let is_named = |class: &Node| {
            let name = plain_name(&class.name);
            subjects
                .iter()
                .any(|subject| name.contains(subject) && name.len() <= subject.len() + MAX_AFFIX)
        };
        // The longest names are the rarest, so that few members have to be looked at.
        let rarest = columns
            .iter()
            .filter(|column| column.name.is_ascii())
            .sorted_by_key(|column| std::cmp::Reverse(top_name(column).len()))
            .take(3);
        let keys = rarest.chain([asked]).flat_map(|column| {
            [
                Key::name(column.name.split('.').next().unwrap_or_default()),
                Key::name(&top_name(column)),
            ]
        });
        let members = keys
            .unique()
            .flat_map(|key| self.graph.answering(&key))
            .filter(|member| member.kind == Kind::Field);
        let beans = bean.into_iter().flat_map(|bean| self.graph.answering(&Key::name(bean)));
        let classes = members
            .filter_map(|member| self.parent(&member))
            .chain(beans)
            .filter(|class| class.kind == Kind::Type && is_named(class));
        let has_most = |class: &Node| {
            let members =
                self.members(class).into_iter().filter(|member| member.kind == Kind::Field);
            // A property and the field behind it are one member.
            let own = members
                .map(|member| plain_name(member.name.trim_start_matches("m_")))
                .unique()
                .collect_vec();
            let shared = names.iter().filter(|name| own.contains(name)).count();
            // An exporter may leave out most columns, and a class may have members of its own.
            shared >= 2
                && (shared * 2 > names.len() && shared * 2 >= own.len()
                    || shared * 4 >= own.len() * 3)
        };
        classes.unique_by(Node::key).filter(has_most).collect()
    }
}

/// The name of the member that holds a column, or a group of columns.
fn top_name(column: &Node) -> String {
    plain_name(column.name.split('.').next().unwrap_or_default())
}
