//! Joins a file to the protocols that it extends, and each requirement to its locutions.

use std::mem::{Discriminant, discriminant};

use hashbrown::{HashMap, HashSet};

use super::bindings::written::Wiring;
use super::limits::MAX_BASES;
use super::protocol::Force;
use super::syntax::{Declaration, DeclarationKind, File, Item, Name};
use super::{Problem, parser};
use crate::base::diagnostic::did_you_mean;
use crate::base::error::Result;
use crate::base::source::Source;

/// `source` with the text of each protocol that it extends. `load` gets the name of the file that
/// says `extends`, and what it says.
pub fn with_bases(source: Source, load: impl Fn(&str, &str) -> Result<Source>) -> Result<Source> {
    let mut whole = source;
    loop {
        let (name, part) = whole.parts().last().unwrap_or_default();
        let Some(Name { text, span }) = parser::base(whole.slice(part)) else { return Ok(whole) };
        let place = (part.start + span.start..part.start + span.end).into();
        if whole.parts().count() > MAX_BASES {
            let message = format!("a protocol extends itself, or more than {MAX_BASES} others");
            return Err(whole.error(place, message).into());
        }
        let base = load(name, &text).map_err(|cause| {
            let mut error = whole.error(place, "this protocol cannot be read");
            error.notes.extend(cause.diagnostics().iter().map(|it| it.message.clone()));
            error.with_help("name a file from this one's folder, or a built-in as `lib:NAME`")
        })?;
        whole = whole.with_base(&base);
    }
}

/// The file that `file` means by `extends "NAME"`.
pub fn base_file(file: &str, name: &str) -> Result<Source> {
    Source::read(&std::path::Path::new(file).with_file_name(name))
}

/// What the header of a protocol's text says that it extends.
pub(crate) fn base_named_in(text: &str) -> Option<String> {
    parser::base(text).map(|name| name.text)
}

/// The declarations in force, under the header of the first text.
pub(super) fn joined(source: &Source) -> Result<File, Vec<Problem>> {
    let parts = source.parts().map(|(_, part)| parser::protocol(part.start, source.slice(part)));
    let (mut joined, mut problems) = (None::<File>, Vec::new());
    for (header, items) in parts.collect::<Result<Vec<_>, _>>()?.into_iter().rev() {
        if header.base.is_some() != joined.is_some() {
            let span = header.base.unwrap_or(header.name).span;
            return Err(vec![Problem::new(
                span,
                "the protocol that this one extends was not given",
            )]);
        }
        let (inherited_type, inherited) =
            joined.map(|base| (base.dialogue_type, base.declarations)).unwrap_or_default();
        let declarations = extended(inherited, items, &mut problems);
        let dialogue_type = header.dialogue_type.or(inherited_type);
        joined = Some(File { dialogue_type, declarations, ..header });
    }
    joined.iter_mut().for_each(|file| attach_requirements(&mut file.declarations, &mut problems));
    joined.filter(|_| problems.is_empty()).ok_or(problems)
}

/// What a later file's declaration must share with an earlier one's to take its place.
#[derive(PartialEq, Eq, Hash)]
enum Role {
    Named(String),
    Locution(String),
    Requirement(String),
    Send(String),
    Header(String),
    Only(Discriminant<DeclarationKind>),
    OnlyWiring(Discriminant<Wiring>),
}

fn role(kind: &DeclarationKind) -> Option<Role> {
    use DeclarationKind::*;
    Some(match kind {
        Locution(locution) => Role::Locution(locution.name.text.clone()),
        Requirement(requirement) => Role::Requirement(requirement.name.text.clone()),
        Enum(name, _) | Wiring(self::Wiring::Read(name, _)) => Role::Named(name.text.clone()),
        Wiring(self::Wiring::Send(template)) => Role::Send(template.name.text.clone()),
        Wiring(self::Wiring::Header(name, ..)) => Role::Header(name.text.clone()),
        States(_) | Turns(_) | After(_) => Role::Only(discriminant(kind)),
        Wiring(self::Wiring::Binding(_) | self::Wiring::Spell(..)) => return None,
        Wiring(only) => Role::OnlyWiring(discriminant(only)),
        _ => Role::Named(kind.defined_name()?.text.clone()),
    })
}

fn name_of(kind: &DeclarationKind) -> Option<String> {
    match role(kind)? {
        Role::Named(name)
        | Role::Locution(name)
        | Role::Requirement(name)
        | Role::Send(name)
        | Role::Header(name) => Some(name),
        Role::Only(_) | Role::OnlyWiring(_) => None,
    }
}

fn extended(
    mut inherited: Vec<Declaration>,
    items: Vec<Item>,
    problems: &mut Vec<Problem>,
) -> Vec<Declaration> {
    let mut own = Vec::new();
    for item in items {
        match item {
            Item::Declaration(declaration) => own.push(*declaration),
            Item::Drop(names) => {
                problems.extend(names.iter().filter_map(|name| remove(name, &mut inherited).err()))
            }
            Item::MoreValues(name, more) => {
                let values = inherited.iter_mut().find_map(|it| match &mut it.kind {
                    DeclarationKind::Enum(known, values) if known.text == name.text => Some(values),
                    _ => None,
                });
                match values {
                    Some(values) => values.extend(more),
                    None => problems.push(not_inherited(&name, &inherited)),
                }
            }
        }
    }
    if !inherited.is_empty() {
        let replaced: HashSet<Role> = own.iter().filter_map(|it| role(&it.kind)).collect();
        inherited.retain(|it| role(&it.kind).is_none_or(|role| !replaced.contains(&role)));
    }
    inherited.extend(own);
    inherited
}

/// Takes out what has this name, and what bindings and requirements say of it.
fn remove(name: &Name, inherited: &mut Vec<Declaration>) -> Result<(), Problem> {
    let is_it = |kind: &DeclarationKind| name_of(kind).is_some_and(|it| it == name.text);
    if !inherited.iter().any(|it| is_it(&it.kind)) {
        return Err(not_inherited(name, inherited));
    }
    inherited.retain_mut(|declaration| match &mut declaration.kind {
        kind if is_it(kind) => false,
        DeclarationKind::Wiring(Wiring::Binding(binding)) => {
            binding.actions.retain(|it| it.subject().is_none_or(|it| it.text != name.text));
            !binding.actions.is_empty()
        }
        DeclarationKind::Wiring(Wiring::Send(template)) => {
            template.breaks.as_ref().is_none_or(|it| it.text != name.text)
        }
        DeclarationKind::Requirement(requirement) => {
            requirement.test.as_mut().is_none_or(|(locutions, _)| {
                locutions.retain(|it| it.text != name.text);
                !locutions.is_empty()
            })
        }
        _ => true,
    });
    Ok(())
}

fn not_inherited(name: &Name, inherited: &[Declaration]) -> Problem {
    let names: Vec<String> = inherited.iter().filter_map(|it| name_of(&it.kind)).collect();
    let help = did_you_mean(&name.text, names.iter().map(String::as_str));
    Problem::new(name.span, format!("no protocol that this one extends declares `{}`", name.text))
        .help(help.unwrap_or("`drop` and `+=` change what a protocol inherits".to_owned()))
}

/// A `must` becomes one more condition of its locutions, so that every engine obeys it.
fn attach_requirements(declarations: &mut [Declaration], problems: &mut Vec<Problem>) {
    let (mut requirements, mut locutions) = (Vec::new(), HashMap::<String, Vec<_>>::new());
    for declaration in declarations {
        match &mut declaration.kind {
            DeclarationKind::Requirement(requirement) => requirements.push(&*requirement),
            DeclarationKind::Locution(it) => {
                locutions.entry_ref(&it.name.text).or_default().push(it)
            }
            _ => {}
        }
    }
    for (number, requirement) in requirements.into_iter().enumerate() {
        let Some((names, condition)) = &requirement.test else { continue };
        for name in names {
            let Some(alternatives) = locutions.get_mut(&name.text) else {
                let help = did_you_mean(&name.text, locutions.keys().map(String::as_str));
                let problem = Problem::new(name.span, format!("unknown locution `{}`", name.text));
                problems
                    .push(problem.help(help.unwrap_or("declare it with `locution`".to_owned())));
                continue;
            };
            for alternative in alternatives {
                alternative.requirements.push((number, condition.clone()));
                alternative
                    .conditions
                    .extend((requirement.force == Force::Must).then(|| condition.clone()));
            }
        }
    }
}
