//! The protocols that are built into the program, and libraries on disk.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use crate::base::diagnostic::{Diagnostic, did_you_mean};
use crate::base::error::{Error, Result};
use crate::base::limits::Budget;
use crate::base::source::Source;
use crate::certificate::evidence::{Document, library_digest};
use crate::model::formats::{Format, file_of};
use crate::model::input::{Input, Reading};
use crate::model::language::{base_file, with_bases};

/// What the name of a built-in protocol starts with, where a path could stand.
const PREFIX: &str = "lib:";

const CITATION: &str = "Citation:";
const RESTS_ON: &str = "Rests on:";

/// Where a protocol comes from, as the comments at the top of its file say.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Provenance {
    /// The work that defines it.
    pub citation: Option<String>,
    /// What the model was made from. For a built-in protocol it is `the source`, `a secondary
    /// account`, `a source and recall` or `recall`.
    pub rests_on: Option<String>,
}

impl Provenance {
    /// A field starts with its name, and goes on over the indented lines after that.
    pub fn of(text: &str) -> Self {
        let field = |name| {
            let lines = text.split(['\r', '\n']).map(str::trim).filter(|line| !line.is_empty());
            let mut comments = lines.map_while(|line| line.strip_prefix("//"));
            let first = comments.find_map(|line| line.trim_start().strip_prefix(name))?;
            let rest = comments.take_while(|line| line.starts_with("  "));
            Some([first].into_iter().chain(rest).map(str::trim).join(" "))
        };
        Provenance { citation: field(CITATION), rests_on: field(RESTS_ON) }
    }
}

/// A built-in protocol.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Model {
    /// Its name after `lib:`.
    pub name: &'static str,
    /// Its folder in `models/`.
    pub group: &'static str,
    /// Its `.dgp` text.
    #[serde(skip)]
    pub text: &'static str,
}

/// Every built-in protocol, by group and name.
pub const MODELS: &[Model] = include!(concat!(env!("OUT_DIR"), "/models.rs"));

impl Model {
    /// The one that `name` names, with or without `lib:`, in any letter case.
    pub fn named(name: &str) -> Result<&'static Model> {
        let name = name.strip_prefix(PREFIX).unwrap_or(name);
        Model::find(name).ok_or_else(|| {
            let nearest = did_you_mean(name, MODELS.iter().map(|model| model.name));
            let revisions =
                revisions_of(name).iter().map(|it| format!("`{PREFIX}{}`", it.name)).join(", ");
            let help = match revisions.is_empty() {
                true => nearest.unwrap_or("`dialeq library` lists them".to_owned()),
                false => format!(
                    "only `replay` and `test` choose among revisions; name one of {revisions}"
                ),
            };
            Diagnostic::new(format!("there is no built-in protocol `{name}`"))
                .with_help(help)
                .into()
        })
    }

    fn find(name: &str) -> Option<&'static Model> {
        MODELS.iter().find(|model| model.name.eq_ignore_ascii_case(name))
    }

    /// The sentence that its text opens with.
    pub fn description(&self) -> String {
        let comments = self.text.lines().map_while(|line| line.strip_prefix("//")).map(str::trim);
        comments.take_while(|line| !line.is_empty() && !line.starts_with(CITATION)).join(" ")
    }

    /// Its text under the name `lib:NAME`, with the built-in protocols that it extends.
    pub fn source(&self) -> Source {
        with_bases(self.own_source(), base).unwrap_or_else(|_| self.own_source())
    }

    fn own_source(&self) -> Source {
        Source::new(format!("{PREFIX}{}", self.name), self.text)
    }
}

/// The protocol that `file` means by `extends "NAME"`.
fn base(file: &str, name: &str) -> Result<Source> {
    match name.starts_with(PREFIX) {
        true => Ok(Model::named(name)?.own_source()),
        false => base_file(file, name),
    }
}

/// The revisions that `path` stands for: those in a folder, or each `lib:NAME-1...` for `lib:NAME`.
/// Any other path stands for itself.
pub fn revisions(path: &Path) -> Result<Vec<PathBuf>> {
    if path.is_dir() {
        return expand(&[path.to_owned()]);
    }
    let standard = path.to_str().and_then(|it| it.strip_prefix(PREFIX));
    let models = standard.filter(|it| Model::find(it).is_none()).map(revisions_of);
    let paths = models.into_iter().flatten().map(|it| PathBuf::from(it.own_source().name()));
    Ok(Some(paths.collect_vec()).filter(|it| !it.is_empty()).unwrap_or(vec![path.to_owned()]))
}

fn revisions_of(standard: &str) -> Vec<&'static Model> {
    let start = format!("{}-", standard.to_ascii_lowercase());
    let is_revision = |model: &&Model| {
        model.name.starts_with(&start) && model.text.lines().any(|it| it.starts_with("revision "))
    };
    MODELS.iter().filter(is_revision).collect()
}

/// The built-in protocols, as `dialeq library` lists them.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Catalogue {
    /// By group and name.
    pub results: Vec<CatalogueEntry>,
    /// The digest by which a certificate names them all.
    pub sha256: String,
}

/// One built-in protocol.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct CatalogueEntry {
    /// The sentence that its text opens with.
    pub description: String,
    /// `games`, `commitment`, `fipa` or `standards`.
    pub group: &'static str,
    /// Its name after `lib:`.
    pub name: &'static str,
    /// Where it comes from.
    #[serde(flatten)]
    pub provenance: Provenance,
}

/// Lists [`MODELS`].
pub fn catalogue() -> Catalogue {
    let entry = |model: &Model| CatalogueEntry {
        description: model.description(),
        group: model.group,
        name: model.name,
        provenance: Provenance::of(model.text),
    };
    Catalogue { results: MODELS.iter().map(entry).collect(), sha256: digest() }
}

/// The digest by which a certificate names the built-in library.
pub fn digest() -> String {
    let documents = MODELS
        .iter()
        .map(|model| Document::new(&model.source(), Format::Protocol, &Reading::default()));
    library_digest(&documents.collect_vec())
}

/// Reads a file, or the built-in protocol `lib:NAME`, with any protocols that it extends.
pub fn read(path: &Path, reading: &Reading, budget: &Budget) -> Result<Input> {
    match path.to_str().filter(|name| name.starts_with(PREFIX)) {
        Some(name) => Input::parse(Model::named(name)?.source(), Format::Protocol, reading, budget),
        None if path.is_dir() => Err(Diagnostic::new(format!("{} is a folder", path.display()))
            .with_help("name the files in it; a folder cannot stand here")
            .into()),
        None => match path.to_str().and_then(Model::find) {
            Some(Model { name, .. }) => {
                Err(Diagnostic::new(format!("`{name}` is not a model's file"))
                    .with_help(format!("for the built-in protocol, write `{PREFIX}{name}`"))
                    .into())
            }
            None if Format::of(path)? == Format::Protocol => {
                let source = with_bases(Source::read(path)?, base)?;
                Input::parse(source, Format::Protocol, reading, budget)
            }
            None => Input::read(path, reading, budget),
        },
    }
}

/// The inputs that `paths` stand for, each once. A folder stands for the protocols and automata
/// in and below it, and `lib:` for the built-in library.
pub fn expand(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for path in paths {
        if path.as_os_str() == PREFIX {
            found.extend(MODELS.iter().map(|model| PathBuf::from(model.own_source().name())));
        } else if path.is_dir() {
            let walk =
                walkdir::WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
            for entry in walk.filter_entry(|entry| {
                entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
            }) {
                let entry = entry.map_err(|cause| {
                    Error::unreadable(&path.display().to_string(), &cause.into())
                })?;
                let is_model = Format::of(entry.path())
                    .is_ok_and(|format| !matches!(format, Format::Strategy | Format::Markdown));
                found.extend((is_model && !entry.file_type().is_dir()).then(|| entry.into_path()));
            }
        } else {
            found.push(match path.to_str().filter(|name| name.starts_with(PREFIX)) {
                Some(name) => Model::named(name)?.source().name().into(),
                None => file_of(path)
                    .metadata()
                    .map(|_| path.clone())
                    .map_err(|cause| Error::unreadable(&path.display().to_string(), &cause))?,
            });
        }
    }
    Ok(found.into_iter().unique().collect())
}

/// The paths that stand for the built-in library.
pub fn built_in() -> Vec<PathBuf> {
    vec![PathBuf::from(PREFIX)]
}

#[cfg(test)]
mod tests;
