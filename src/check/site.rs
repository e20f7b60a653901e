//! The place of a mention that is checked, and what the checks of missing things share.

use crate::link::{Disk, Linker, Node, Resolution};
use crate::record::{
    Code, FileVersion, Hint, LinkKind, Mention, Naming, Problem, Severity, Start, Step, Target,
    path,
};

/// How the cause begins of what is missing because a submodule was not checked out.
pub const EMPTY_SUBMODULE: &str = "the submodule ";

/// A mention, with the record that has it and what it resolves to.
pub struct Site<'a> {
    pub linker: &'a Linker<'a>,
    pub disk: &'a dyn Disk,
    pub from: Node,
    pub mention: &'a Mention,
    pub resolution: Resolution,
}

/// What a check finds wrong at a site.
pub struct Fault {
    /// A fault that is not sure is at most a warning.
    pub is_sure: bool,
    /// The rest of a sentence that begins with the name of the record.
    pub words: String,
    /// The name or id that was not found, if a file that was not understood could define it.
    pub sought: Option<String>,
    /// What other files' faults may share with this one. By default it is `words`.
    pub cause: Option<String>,
}

impl Fault {
    /// A fault with the check's own severity. It is an option, as every finder's result is.
    pub fn sure(words: String) -> Option<Fault> {
        Some(Fault { is_sure: true, words, sought: None, cause: None })
    }

    /// A fault that is only a warning.
    pub fn unsure(words: String) -> Option<Fault> {
        Some(Fault { is_sure: false, words, sought: None, cause: None })
    }

    /// Gives an empty submodule as the cause, if there is one that could hold what is missing.
    fn perhaps_from(self, submodule: Option<&String>) -> Fault {
        let cause = submodule.map(|folder| format!("{EMPTY_SUBMODULE}{folder} is empty"));
        Fault { cause: cause.or(self.cause), ..self }
    }

    /// A fault that is about a name or id which nothing defines.
    pub fn undefined(is_sure: bool, words: String, name: &str) -> Option<Fault> {
        Some(Fault { is_sure, words, sought: Some(name.to_owned()), cause: None })
    }
}

/// Whether an engine follows a mention by itself. Only those are resolved for the checks, since
/// resolving all of a project's code would take long.
pub fn is_followed_by_engine(mention: &Mention) -> bool {
    match &mention.target {
        Target::Place { address, .. } => match address.start {
            Start::Own(_) => false,
            Start::Native { .. } => matches!(mention.kind, LinkKind::Extends | LinkKind::Attaches),
            _ => true,
        },
        Target::Member { .. } => matches!(mention.kind, LinkKind::Calls | LinkKind::Uses),
        Target::Module(module) => module.contains("://"),
        Target::Name { text, naming: Naming::Literal, .. } => {
            text.starts_with("res://") && text.ends_with(".tscn")
        }
        Target::Name { naming: Naming::Jump, .. } => mention.kind == LinkKind::Calls,
        Target::Symbol { receiver, .. } => {
            mention.kind == LinkKind::Calls && *receiver == [Step::This, Step::Hint(Hint::ByName)]
        }
        Target::Name { naming, .. } => {
            matches!(
                naming,
                Naming::Scene
                    | Naming::Resource
                    | Naming::Property
                    | Naming::StringTable
                    | Naming::Node
                    | Naming::Action
            )
        }
        _ => false,
    }
}

impl<'a> Site<'a> {
    /// Resolves a mention in a file.
    pub fn new(
        file: FileVersion,
        mention: &'a Mention,
        linker: &'a Linker<'a>,
    ) -> Option<Site<'a>> {
        let (from, disk) = (linker.graph.node((file, mention.from))?, linker.disk.as_deref()?);
        let resolution = match &mention.target {
            // A scene's `res://` path in a string is followed as Godot would follow it.
            Target::Name { text, naming: Naming::Literal, .. } => {
                linker.start(&from, &Start::Resource { path: text.clone(), uid: String::new() })
            }
            _ => linker.resolve(&from, mention),
        };
        Some(Site { linker, disk, from, mention, resolution })
    }

    /// The problem for a fault at this site.
    pub fn problem(&self, code: Code, Fault { is_sure, words, cause, .. }: Fault) -> Problem {
        let Mention { target, lines, .. } = self.mention;
        let via = target.via().map(|via| format!(", by {via},")).unwrap_or_default();
        let mut message = format!("{}{via} {words}", self.linker.label(&self.from));
        let submodule = cause.as_ref().filter(|cause| cause.starts_with(EMPTY_SUBMODULE));
        message.extend(submodule.map(|cause| format!("; {cause}")));
        Problem {
            id: Some(self.from.id.clone()),
            hint: submodule.map(|_| "run `git submodule update --init --recursive`".into()),
            cause: Some(cause.unwrap_or_else(|| words.clone())),
            gist: Some(words),
            field: target.via().map(String::from),
            ..code.if_sure(is_sure).problem(&self.from.path, lines.first().copied(), message)
        }
    }

    /// What the mention asks for, if that is nothing in the project.
    pub fn unresolved(&self) -> Option<&Target> {
        matches!(self.resolution, Resolution::Nothing).then_some(&self.mention.target)
    }

    /// Whether the record is in a Unity project, which gives each of its files a `.meta`.
    pub fn is_in_unity(&self) -> bool {
        self.linker.graph.at_path(&format!("{}.meta", self.from.path)).is_some()
    }

    /// Whether that project has an asset whose path ends in `tail`, indexed or not.
    pub fn has_unity_asset(&self, tail: &str) -> bool {
        self.disk.has_unity_asset(self.linker.unity_root(&self.from), tail)
    }

    /// The fault of a path or a GUID that leads to no file.
    pub fn absent_file(&self) -> Option<Fault> {
        if let Resolution::Missing(path) = &self.resolution {
            return self.absent_path(path);
        }
        let (address, kind) = (self.unresolved()?.address()?, self.mention.kind);
        let Start::Guid(guid) = &address.start else { return None };
        let is_sure =
            self.from.engine().unknown_id(self.linker, &self.from, self.mention, self.disk)?
                == Severity::Error;
        let what = match kind {
            LinkKind::Attaches => "has the script",
            LinkKind::Instances => "is an instance of",
            _ => "refers to",
        };
        let doubt = if is_sure { "" } else { " (unless a package does)" };
        let words = format!("{what} {guid}, a GUID that no file has{doubt}");
        let root = self.linker.unity_root(&self.from);
        let submodule = self.disk.empty_submodules().iter().find(|folder| {
            path::is_inside(folder, root)
                && folder
                    .to_lowercase()
                    .split('/')
                    .any(|name| ["assets", "packages"].contains(&name))
        });
        let fault = Fault {
            is_sure,
            words,
            sought: None,
            cause: Some(format!("no file has the GUID {guid}")),
        };
        Some(fault.perhaps_from(submodule))
    }

    fn absent_path(&self, path: &str) -> Option<Fault> {
        let (Mention { target, kind, .. }, disk) = (self.mention, self.disk);
        let is_package =
            target.address().is_some_and(|address| matches!(address.start, Start::Package(_)));
        // A separate LDtk level names its project only by where it lies.
        let is_guessed = *kind == LinkKind::Uses;
        // What the editor makes again by itself is seldom submitted.
        let is_built = path.ends_with("_BuiltData.uasset")
            || path.split('/').any(|name| [".godot", ".import"].contains(&name));
        let is_map = is_package && disk.has(&path.replace(".uasset", ".umap"));
        // Unreal's editor notes where it was, and which textures a material once had.
        let is_noted = is_package
            && (path::file_name(&self.from.path).starts_with("DefaultEditor")
                || target.via() == Some("TextureStreamingData"));
        let is_template = path.contains("$(") || path.contains("${");
        if disk.has(path) || is_template || is_noted || is_map || is_guessed || is_built {
            return None;
        }
        let has_sidecar = ["meta", "import"]
            .iter()
            .any(|ending| self.linker.graph.at_path(&format!("{path}.{ending}")).is_some());
        let is_outside =
            path.starts_with("../") || path.starts_with('/') || path.get(1..2) == Some(":");
        let is_needed = self.from.kind.is_placed()
            || self.from.engine().needs_all_named_files()
            || *kind != LinkKind::Refers;
        // Unreal loads an asset without what it refers to, and says so.
        let is_soft = is_package && matches!(kind, LinkKind::Refers | LinkKind::Imports);
        let (is_sure, why) = match () {
            () if has_sidecar => (false, "which is not there, though its import settings are"),
            () if path.starts_with("uid://") => (false, "which no indexed file has"),
            () if is_outside => (true, "which lies outside the project and is not there"),
            () => (is_needed && !is_soft, "which is not there"),
        };
        let is_loaded_by_uid = matches!(target, Target::Module(uid) if uid.starts_with("uid://"));
        let sought = is_loaded_by_uid.then(|| path.to_owned());
        let cause = Some(format!("{path} is not there"));
        let submodule = disk.empty_submodules().iter().find(|folder| path::is_inside(path, folder));
        Some(
            Fault { is_sure, words: format!("names {path}, {why}"), sought, cause }
                .perhaps_from(submodule),
        )
    }
}
