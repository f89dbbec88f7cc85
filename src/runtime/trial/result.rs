//! What came of a test.

use schemars::JsonSchema;
use serde::Serialize;

use crate::model::dialogue::Level;
use crate::runtime::logs::Log;

/// The result of testing a program.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Trial {
    /// The findings and the coverage, as `replay` gives them. It has a conversation for each model
    /// that was tried. `legal` means only that no fault was found.
    #[serde(flatten)]
    pub log: Log,
    /// The agent that the program played.
    pub role: String,
    /// What was asked of it.
    pub level: Level,
    /// What fixed the choices.
    pub seed: u64,
    /// How many seconds it could take to speak.
    pub patience: f64,
    /// How many dialogues were held, apart from those that shrink a fault.
    pub dialogues: usize,
    /// How many of their messages were the program's.
    pub heard: usize,
    /// Whether the time ran out before all that was planned had been tried.
    pub out_of_time: bool,
    /// How many legal inputs were tried: in dialogue text each move in each situation, and
    /// otherwise each `send` of each model.
    pub inputs_tried: usize,
    /// Some of those that were not, each with the reason.
    pub not_tried: Vec<String>,
    /// The dialogue that shows the fault, without its payloads.
    pub dialogue: Vec<Speech>,
    /// The same dialogue as a log that `replay` reads. It has the payloads.
    #[serde(skip)]
    pub saved: Vec<String>,
}

/// One line of a dialogue with a program.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Speech {
    /// Whether it is the program's.
    pub by_program: bool,
    /// Its sender, and what it is.
    pub text: String,
}

impl Trial {
    /// Says where [`Trial::saved`] has been written, so that the findings point there.
    pub fn saved_as(&mut self, file: &str) {
        let own = self.log.findings.iter_mut().filter(|it| it.line > 0);
        own.map(|it| &mut it.file).chain([&mut self.log.file]).for_each(|it| *it = file.to_owned());
    }
}
