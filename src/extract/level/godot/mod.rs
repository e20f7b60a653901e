//! Reads the scenes, resources and `project.godot` of Godot 3 and 4.
//!
//! A resource inside a file becomes a component of the first node that uses it. A node that only
//! changes a node of an instanced or inherited scene becomes an `override`, which `link` applies to
//! that scene.

pub mod geometry;
mod names;
mod scripts;
mod settings;
pub mod syntax;
#[cfg(test)]
mod tests;
pub mod values;

use rustc_hash::FxHashMap;

use crate::extract::builder::{Builder, FILE};
use crate::extract::code::{self, Languages};
use crate::extract::level::reader::{EngineFile, EngineReader, Head, TextReader};
use crate::extract::level::{self, Placed, sidecar};
use crate::extract::lines::Lines;
use crate::record::code::{BAD_SYNTAX, NO_SUCH_OBJECT, PARTLY_PARSED};
use crate::record::{
    Address, Engine, Format, Key, Kind, LinkKind, Ordinal, Start, Target, Unread, path,
};
use syntax::{Section, Variant};
use values::{Pointer, Reader};

struct Writer<'a> {
    reader: Reader<'a>,
    text: &'a str,
    lines: &'a Lines,
    builder: &'a mut Builder,
    /// The records of nodes, by their path from the root. The root's own path is empty.
    nodes: FxHashMap<String, Ordinal>,
    /// The records of the file's own resources, by id.
    resources: FxHashMap<String, Ordinal>,
    /// Pointers to nodes, which are resolved once all nodes are known. Each has its record, the
    /// path that it starts from, its property and its line.
    pending: Vec<(Ordinal, Option<String>, Pointer, String, u32)>,
}

/// Recognises and reads Godot's files.
pub const READER: EngineReader = EngineReader {
    level_extensions: &["tscn", "scn"],
    asset_extensions: &["tres", "res"],
    identify,
    ..EngineReader::NONE
};

fn identify(head: &Head<'_>) -> Option<EngineFile> {
    let Some(text) = head.text else {
        return (head.bytes.starts_with(b"RSRC") || head.bytes.starts_with(b"RSCC"))
            .then_some(EngineFile::NeedsText("save it from Godot as .tscn or .tres"));
    };
    if text.starts_with("[gd_scene")
        || text.starts_with("[gd_resource")
        || path::file_name(head.path) == "project.godot"
        || ["tscn", "tres"].contains(&path::extension(head.path))
    {
        let reader = TextReader { max_megabytes: 256, keeps_text: true, read: extract };
        return Some(EngineFile::Text(reader));
    }
    let is_sidecar = head.extension == "uid" && text.starts_with("uid://")
        || head.extension == "import" && text.starts_with("[remap]");
    is_sidecar.then_some(EngineFile::Sidecar(|line, _, builder| {
        if let Some(uid) = line.strip_prefix("uid=").or(line.starts_with("uid://").then_some(line))
        {
            sidecar::set_id(uid, builder);
        }
    }))
}

/// Extracts a file, and returns its format and the text of its built-in scripts.
fn extract(
    text: &str,
    languages: &Languages,
    builder: &mut Builder,
) -> Result<(Format, String), Unread> {
    let (lines, (sections, fault)) = (Lines::of(text), syntax::parse(text));
    // A file with another extension may be a template, with placeholders among its values.
    if let Some(byte) = fault {
        let code = if path::has_extension(builder.path(), "tscn tres godot escn") {
            BAD_SYNTAX
        } else {
            PARTLY_PARSED
        };
        let message = "the rest of this section could not be read; the file may be cut off".into();
        builder.problem(code, lines.at(byte), message);
    }
    if path::extension(builder.path()) == "godot" {
        settings::extract(&sections, &lines, builder);
        return Ok((Engine::Godot.into(), String::new()));
    }
    let (code, scripts) = scripts::gather(&sections, &lines);
    if let Some(language) = languages.named("gdscript") {
        scripts.into_iter().try_for_each(|(name, span)| {
            code::extract_embedded(language, &code, (&name, span), builder)
        })?;
    }
    let reader = Reader::new(builder.path(), &sections);
    let (nodes, resources) = Default::default();
    Writer { reader, text, lines: &lines, builder, nodes, resources, pending: Vec::new() }
        .write(&sections);
    Ok((Format::Level(Engine::Godot, (!code.is_empty()).then(|| "gdscript".into())), code))
}

impl Writer<'_> {
    fn write(mut self, sections: &[Section]) {
        let tagged = |tag: &'static str| sections.iter().filter(move |section| section.tag == tag);
        let header = tagged("gd_scene").chain(tagged("gd_resource")).next().unwrap_or(&sections[0]);
        let names = [header.text("script_class"), header.text("type")];
        let mut own = Placed::of_type(
            names.iter().find(|name| !name.is_empty()).map_or("scene", |name| name),
        );
        own.more.push_filled("id", header.text("uid"));
        if let Some(uid) = own.more.text("id") {
            self.builder.add_key(Key::id(uid), FILE);
        }
        if header.tag == "gd_resource" {
            self.builder.file().kind = Kind::Asset;
            self.fill(FILE, tagged("resource").next().unwrap_or(&sections[0]), own, None);
        } else {
            level::make_level("scene", self.builder);
            Placed { form: "scene", ..own }.write(FILE, self.builder);
            tagged("node").for_each(|node| self.node(node));
            let top = tagged("node").filter(|node| ["", "."].contains(&&*node.text("parent")));
            let names: Vec<String> = top.map(|node| node.text("name")).collect();
            self.builder.file().summary =
                level::summary("Godot scene", tagged("node").count(), &names);
        }
        for section in tagged("sub_resource") {
            self.reader.pointers.push((
                Pointer::Inner(section.text("id")),
                String::new(),
                section.byte,
            ));
            self.follow_pointers(FILE, None);
        }
        tagged("connection").for_each(|connection| self.connection(connection));
        for (from, base, pointer, via, line) in std::mem::take(&mut self.pending) {
            self.point_at_node(from, base, pointer, via, line);
        }
        // A scene does not load if a file that it lists is missing, even if no node uses that file.
        for section in
            tagged("ext_resource").filter(|section| !self.reader.used.contains(&section.text("id")))
        {
            let address =
                values::address(self.builder.path(), &section.text("path"), &section.text("uid"));
            self.builder.link(FILE, LinkKind::Imports, address, "", self.lines.at(section.byte));
        }
    }

    fn node(&mut self, section: &Section) {
        let name = section.text("name");
        let line = Some(self.lines.at(section.byte));
        let is_root = section.attribute("parent").is_none() && self.nodes.is_empty();
        let above = path::join("", &section.text("parent")).unwrap_or_default();
        let holder = self.address_of(&above).unwrap_or_else(|| Address::own(FILE));
        let between: Vec<String> =
            holder.inner.split('/').filter(|name| !name.is_empty()).map(String::from).collect();
        let parent = if let Start::Own(parent) = holder.start { parent } else { FILE };
        let ordinal = level::add_below(parent, &between, Kind::Object, &name, line, self.builder);
        let own_path = if is_root {
            String::new()
        } else {
            [above.as_str(), &name].join("/").trim_start_matches('/').to_owned()
        };
        self.nodes.insert(own_path.clone(), ordinal);

        let mut placed = Placed::of_type(&section.text("type"));
        let placeholder = section
            .attribute("instance_placeholder")
            .map(|path| Pointer::File(values::address(self.builder.path(), &path.text(), "")));
        match section
            .attribute("instance")
            .and_then(|source| self.reader.pointer(source))
            .or(placeholder)
        {
            Some(Pointer::File(source)) => {
                placed.form = "instance";
                self.builder.link(
                    ordinal,
                    if is_root { LinkKind::Extends } else { LinkKind::Instances },
                    source,
                    "",
                    line,
                );
            }
            _ if placed.type_.is_empty() => placed.form = "override",
            _ => placed.active = Some(true),
        }
        placed.more.push_filled("under", holder.inner);
        placed.tags = section
            .attribute("groups")
            .map(Variant::items)
            .unwrap_or_default()
            .iter()
            .map(Variant::text)
            .collect();
        self.fill(ordinal, section, placed, Some(&own_path));
        self.follow_pointers(ordinal, Some(&own_path));
    }

    /// Writes the fields of a node or resource. `node` is the path of a node.
    fn fill(
        &mut self,
        ordinal: Ordinal,
        section: &Section,
        mut placed: Placed,
        node: Option<&str>,
    ) {
        self.reader.add_properties(section, &mut placed);
        if node.is_some() {
            values::take_placement(section, &mut placed);
            geometry::describe(section, self.text, &mut placed);
            // Godot saves no position for a node that is at its parent's origin.
            let axes = [("2D", 2), ("3D", 3)]
                .into_iter()
                .find(|(ending, _)| placed.type_.ends_with(ending) && placed.form.is_empty());
            placed.position =
                placed.position.take().or(axes.map(|(_, axes)| level::vector(&[0.0; 3][..axes])));
        }
        if let Some(pair) = section.property("script") {
            let line = Some(self.lines.at(pair.byte));
            let script = match self.reader.pointer(&pair.value) {
                Some(Pointer::File(address)) => Some(address),
                Some(Pointer::Inner(id)) => {
                    self.builder.find(Kind::Type, &scripts::class_name(&id)).map(Address::own)
                }
                _ => None,
            };
            placed.is_scripted = script.is_some();
            if let Some(script) = script {
                self.builder.link(ordinal, LinkKind::Attaches, script, "", line);
            }
        }
        placed.is_scripted |= !placed.form.is_empty();
        names::mention(section, ordinal, self.lines, self.builder);
        placed.write(ordinal, self.builder);
        if ordinal == FILE {
            self.follow_pointers(FILE, None);
        }
    }

    /// Notes where the values of `holder` point. The file's own resources among the targets are
    /// added as components, and their pointers are followed in turn.
    fn follow_pointers(&mut self, holder: Ordinal, node: Option<&str>) {
        let take = |reader: &mut Reader<'_>, from: Ordinal| {
            reader.pointers.drain(..).rev().map(|found| (from, found)).collect::<Vec<_>>()
        };
        let mut pending = take(&mut self.reader, holder);
        while let Some((from, (pointer, via, byte))) = pending.pop() {
            let line = self.lines.at(byte);
            match pointer {
                Pointer::File(address) => {
                    self.builder.link(from, LinkKind::Refers, address, &via, line)
                }
                Pointer::Inner(id) if let Some(known) = self.resources.get(&id) => {
                    if !via.is_empty() {
                        self.builder.link(from, LinkKind::Refers, Address::own(*known), &via, line);
                    }
                }
                Pointer::Inner(id) => {
                    let Some(&section) = self.reader.inner.get(&id) else { continue };
                    if section.text("type") == "GDScript" {
                        continue;
                    }
                    let name = section
                        .property("resource_name")
                        .map_or_else(|| section.text("type"), |name| name.value.text());
                    let ordinal = level::add(
                        holder,
                        Kind::Component,
                        &name,
                        self.lines.at(section.byte),
                        self.builder,
                    );
                    let mut placed = Placed::of_type(&section.text("type"));
                    placed.more.push("id", id.as_str());
                    self.resources.insert(id, ordinal);
                    self.fill(ordinal, section, placed, None);
                    pending.extend(take(&mut self.reader, ordinal));
                }
                _ => self.pending.push((from, node.map(String::from), pointer, via, line)),
            }
        }
    }

    fn point_at_node(
        &mut self,
        from: Ordinal,
        base: Option<String>,
        pointer: Pointer,
        via: String,
        line: u32,
    ) {
        let player = base.as_ref().and_then(|base| self.nodes.get(base)).copied();
        let root = player.and_then(|player| {
            self.builder.record(player).fields.map("properties")?.text("root_node")
        });
        let root = root.map_or("..", |root| root.trim_matches(['(', ')'])).to_owned();
        let find = |relative: &str| {
            self.address_of(&path::join(base.as_ref()?, relative.split(':').next()?)?)
        };
        let (kind, target) = match pointer {
            // An animation's paths start at its player's `root_node`, which is its parent by default.
            Pointer::Method { path, name } => (
                LinkKind::Calls,
                Target::Member { holder: find(&format!("{root}/{path}")).map(Box::new), name, via },
            ),
            Pointer::Node(path)
                if let Some(address) =
                    find(&path).filter(|address| !path.is_empty() && address.inner.is_empty()) =>
            {
                (LinkKind::Refers, Target::place(address, &via))
            }
            _ => return,
        };
        self.builder.mention(from, kind, target, line);
    }

    fn connection(&mut self, section: &Section) {
        let node = |key: &str| self.address_of(&path::join("", &section.text(key))?);
        let Some((from, to)) = node("from").zip(node("to")) else { return };
        let Start::Own(sender) = from.start else { return };
        let signal = section.text("signal");
        let line = Some(self.lines.at(section.byte));
        // If this file defines a node itself, it also defines every node below that node.
        if let Start::Own(above) = to.start
            && !to.inner.is_empty()
            && self.builder.record(above).fields.has("type")
            && self.builder.record(above).form() != "instance"
        {
            let message = format!(
                "{signal} is connected to {}, and there is no such node",
                section.text("to")
            );
            self.builder.problem(NO_SUCH_OBJECT, line, message);
        }
        let via = [from.inner.as_str(), &signal].join(".").trim_start_matches('.').to_owned();
        let member = |holder: Address, name: String| Target::Member {
            holder: Some(Box::new(holder)),
            name,
            via: via.clone(),
        };
        self.builder.mention(sender, LinkKind::Calls, member(to, section.text("method")), line);
        self.builder.mention(sender, LinkKind::Uses, member(from, signal), line);
    }

    /// The address of a node: its nearest ancestor in this file, and the path from there into the
    /// scene that the ancestor instances.
    fn address_of(&self, node: &str) -> Option<Address> {
        let mut known = [node]
            .into_iter()
            .chain(path::ancestors(node))
            .filter_map(|above| Some((above, self.nodes.get(above)?)));
        known.next().map(|(above, ordinal)| {
            Address::own(*ordinal).inside(node[above.len()..].trim_start_matches('/'))
        })
    }
}
