//! Output files, which are written whole or not at all, and never over an input.

use std::fs::{File, OpenOptions};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use dialeq::Result;
use dialeq::diagnostic::Diagnostic;
use dialeq::formats::{Format, file_of};
use same_file::Handle;
use tempfile::NamedTempFile;

use super::interrupts::Held;
use super::output;

/// The latest draft, which may be gone already.
static DRAFT: Mutex<Option<PathBuf>> = Mutex::new(None);

/// Whether `path` stands for standard input or output.
pub fn is_stream(path: &Path) -> bool {
    path == Path::new("-")
}

/// Fails if `path` could not be written, is one of `inputs`, or holds a model in another format than
/// `format`, as after the slip `--html *.dgp`. Call it before the work starts.
pub fn check(path: &Path, format: Option<Format>, inputs: &[impl AsRef<Path>]) -> Result<()> {
    if is_stream(path) {
        return Err(Diagnostic::new("this output needs the name of a file, and not `-`").into());
    }
    if path.is_file()
        && inputs
            .iter()
            .any(|input| same_file::is_same_file(path, file_of(input.as_ref())).unwrap_or(false))
    {
        return Err(in_the_way(path, "an input"));
    }
    if path.is_file() && Format::of(path).is_ok_and(|named| Some(named) != format) {
        return Err(in_the_way(path, "named like a model of another kind"));
    }
    let try_out = || match is_open_stream(path) {
        true => Ok(()),
        false => Held::new().and_then(|_held| draft_of(&resolved(path)?, false).map(drop)),
    };
    output::written(path, try_out())
}

fn in_the_way(path: &Path, what: &str) -> dialeq::Error {
    let refusal =
        Diagnostic::new(format!("{} is {what}, and would be overwritten", path.display()));
    refusal.with_help("choose another name for the output").into()
}

/// Whether writing both paths would leave one file.
pub fn is_same_place(one: &Path, other: &Path) -> bool {
    !is_open_stream(one)
        && resolved(one).is_ok_and(|one| resolved(other).is_ok_and(|other| one == other))
}

/// To standard output if there is no path, or it is `-`.
pub fn write_or_print(
    path: Option<&PathBuf>,
    content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    match path.filter(|path| !is_stream(path)) {
        Some(path) => write(path, content),
        None => output::to_stdout(content),
    }
}

/// Writes a file beside its place first, and then gives it its name.
pub fn write(path: &Path, content: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    write_for(false, path, content)
}

/// Writes lines that may hold secrets, so that only their owner can read them.
pub fn write_private(path: &Path, lines: &[String]) -> Result<()> {
    write_for(true, path, |out| lines.iter().try_for_each(|line| writeln!(out, "{line}")))
}

/// Opens a file to add to, which only its owner can read.
pub fn append_private(path: &Path) -> io::Result<File> {
    let file = private(File::options().create(true).append(true)).open(path)?;
    #[cfg(unix)]
    if !is_open_stream(path) {
        file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o600))?;
    }
    Ok(file)
}

fn private(options: &mut OpenOptions) -> &mut OpenOptions {
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(options, 0o600);
    options
}

fn write_for(
    is_private: bool,
    path: &Path,
    content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    let buffered = |file: &mut dyn Write| {
        let mut out = BufWriter::new(file);
        content(&mut out).and_then(|()| out.flush())
    };
    let replace = || {
        if is_open_stream(path) {
            return buffered(&mut File::options().append(true).open(path)?);
        }
        // This outlives the draft, so Ctrl-C takes effect once the draft is gone.
        let (held, path) = (Held::new()?, resolved(path)?);
        let draft = draft_of(&path, is_private)?;
        buffered(&mut held.watch(draft.as_file()))?;
        draft.as_file().sync_all()?;
        held.check()?;
        draft.persist(&path).map(drop).map_err(|failure| failure.error)
    };
    output::written(path, replace())
}

/// Writes one move a line, as `replay` reads them.
pub fn write_dialogue(path: &Path, moves: &[String]) -> Result<()> {
    write(path, |out| moves.iter().try_for_each(|made| writeln!(out, "{made}")))
}

/// Writes each text at its relative path in `folder`, and makes the folders that it needs.
pub fn write_all<'a>(
    folder: &Path,
    texts: impl IntoIterator<Item = (String, &'a str)>,
) -> Result<()> {
    texts.into_iter().try_for_each(|(name, text)| {
        let path = folder.join(name);
        let parent = path.parent().unwrap_or(folder);
        output::written(parent, std::fs::create_dir_all(parent))?;
        write(&path, |out| out.write_all(text.as_bytes()))
    })
}

/// A device, a pipe, or the file behind /dev/stdout must be written to and not replaced.
fn is_open_stream(path: &Path) -> bool {
    let is_own = |stream: io::Result<Handle>| {
        Handle::from_path(path).ok().is_some_and(|it| Some(it) == stream.ok())
    };
    match path.is_file() {
        true => is_own(Handle::stdout()) || is_own(Handle::stderr()),
        false => path.exists() && !path.is_dir(),
    }
}

/// Where a link leads, so that it stays a link.
fn resolved(path: &Path) -> io::Result<PathBuf> {
    if path.as_os_str().as_encoded_bytes().ends_with(b"/") {
        return Err(ErrorKind::IsADirectory.into());
    }
    path.canonicalize().or_else(|_| {
        let path = std::path::absolute(path)?;
        let path = path.read_link().map_or(path.clone(), |target| path.with_file_name(target));
        let (folder, name) = path.parent().zip(path.file_name()).ok_or(ErrorKind::NotFound)?;
        Ok(folder.canonicalize()?.join(name))
    })
}

/// Removes the draft of another thread. No new one is begun while the result lives.
pub fn discard_draft() -> MutexGuard<'static, Option<PathBuf>> {
    let latest = DRAFT.lock().unwrap_or_else(PoisonError::into_inner);
    latest.iter().for_each(|path| drop(std::fs::remove_file(path)));
    latest
}

fn draft_of(path: &Path, is_private: bool) -> io::Result<NamedTempFile> {
    let existing = path.metadata().ok();
    match &existing {
        Some(it) if it.is_dir() => return Err(ErrorKind::IsADirectory.into()),
        // Renaming asks only the folder, and would replace a file that its owner has protected.
        Some(it) if it.permissions().readonly() => return Err(ErrorKind::PermissionDenied.into()),
        _ => {}
    }
    let folder = path.parent().ok_or(ErrorKind::NotFound)?;
    let mut latest = DRAFT.lock().unwrap_or_else(PoisonError::into_inner);
    let draft =
        tempfile::Builder::new().prefix(".dialeq-").make_in(folder, |draft| match is_private {
            true => private(File::options().write(true).create_new(true)).open(draft),
            false => File::create_new(draft),
        })?;
    *latest = Some(draft.path().to_owned());
    let existing = existing.filter(|_| !is_private);
    existing.map_or(Ok(()), |it| draft.as_file().set_permissions(it.permissions()))?;
    Ok(draft)
}
