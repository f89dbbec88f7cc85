//! The program, run in a scratch folder.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use itertools::Itertools;
use serde_json::Value;
use tempfile::TempDir;

/// A scratch folder with the repository's small models in it.
pub struct Desk(TempDir);

pub struct Ran {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl From<Output> for Ran {
    fn from(ran: Output) -> Self {
        let [out, err] = [ran.stdout, ran.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Ran { status: ran.status.code().unwrap_or(-1), out, err }
    }
}

pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The paths in a folder of the repository, sorted.
pub fn files_in(folder: &str) -> Vec<PathBuf> {
    in_repository(folder).read_dir().unwrap().map(|entry| entry.unwrap().path()).sorted().collect()
}

impl Desk {
    pub fn new() -> Desk {
        let desk = Desk(TempDir::new().unwrap());
        let folders = [
            "models/paper",
            "models/examples",
            "models/strategies",
            "docs/examples",
            "tests/faulty",
            "tests/data",
            "tests/logs/data",
        ];
        for path in folders.into_iter().flat_map(files_in) {
            desk.write(path.file_name().unwrap().to_str().unwrap(), std::fs::read(&path).unwrap());
        }
        desk
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn file_names(&self) -> Vec<String> {
        let entries = self.0.path().read_dir().unwrap();
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).sorted().collect()
    }

    /// Words are split at spaces, but not between single quotes.
    pub fn command(&self, words: &str) -> Command {
        let parts = words.split('\'').enumerate();
        let words = parts.flat_map(|(at, part)| {
            if at % 2 == 1 { vec![part] } else { part.split_whitespace().collect() }
        });
        let mut command = Command::new(env!("CARGO_BIN_EXE_dialeq"));
        command.args(words).current_dir(&self.0);
        command
    }

    pub fn run(&self, words: &str) -> Ran {
        self.command(words).output().unwrap().into()
    }

    pub fn run_with_input(&self, words: &str, input: impl AsRef<[u8]>) -> Ran {
        let mut command = self.command(words);
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        child.stdin.take().unwrap().write_all(input.as_ref()).unwrap();
        child.wait_with_output().unwrap().into()
    }

    /// Runs the program after a line of `sh`, such as a `ulimit`.
    pub fn run_after(&self, shell_line: &str, words: &str) -> Ran {
        let (program, mut shell) = (self.command(words), Command::new("sh"));
        shell.args(["-c", &format!("{shell_line}; exec \"$0\" \"$@\"")]).arg(program.get_program());
        shell.args(program.get_args()).current_dir(&self.0).output().unwrap().into()
    }

    pub fn json(&self, words: &str) -> Value {
        let ran = self.run(&format!("{words} --json"));
        serde_json::from_str(&ran.out).unwrap_or_else(|_| panic!("{words}\n{}", ran.err))
    }

    pub fn first_result(&self, words: &str) -> Value {
        self.json(words)["results"][0].take()
    }
}
