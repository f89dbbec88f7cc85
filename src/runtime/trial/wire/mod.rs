//! Tests a program in a standard's own messages, which the model's `send`s build.

mod compose;
mod dialogue;
mod hearing;
mod sending;
mod steering;

use std::time::Instant;

use fastrand::Rng;
use hashbrown::{HashMap, HashSet};
use itertools::Itertools;

use self::dialogue::{Dialogue, Ending};
use self::steering::Feature;
use super::campaign::{Care, Played, Player, Summary};
use super::pace::Pace;
use super::{Setting, Subject};
use crate::base::diagnostic::{Diagnostic, did_you_mean, listed};
use crate::base::error::Result;
use crate::model::dialogue::Level;
use crate::model::language::bindings::sending::{Purpose, Template};
use crate::runtime::logs::traffic::Model;
use crate::runtime::logs::{Coverage, Finding};

/// How many dialogues each revision gets, if there is time.
const DIALOGUES: usize = 16;

#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    model: usize,
    template: usize,
    seed: u64,
    /// Whether its answer is awaited before anything more is sent.
    waits: bool,
}

/// What is known of the program under one model.
#[derive(Default)]
struct Revision {
    dialogues: usize,
    messages: usize,
    is_taken_up: bool,
    /// Why it is not, if it has been tried.
    refusal: Option<String>,
    /// A fault in its opening. It counts unless the program speaks only revisions that open otherwise.
    suspect: Option<Played<Step>>,
    sent: HashSet<usize>,
}

pub struct Wire<'a> {
    setting: Setting<'a>,
    models: &'a [Model<'a>],
    revisions: Vec<Revision>,
    pace: Pace,
    random: Rng,
    /// How often each thing has been tried, under each model.
    tried: HashMap<(usize, Feature), u32>,
    coverage: Vec<Coverage>,
    advice: Vec<Finding>,
    doubt: Option<String>,
}

impl<'a> Wire<'a> {
    pub fn new(models: &'a [Model<'a>], setting: Setting<'a>) -> Result<Self> {
        let wire = Wire {
            setting,
            models,
            revisions: models.iter().map(|_| Revision::default()).collect(),
            pace: Pace::new(setting.options.patience),
            random: Rng::with_seed(setting.options.seed),
            tried: HashMap::new(),
            coverage: Vec::new(),
            advice: Vec::new(),
            doubt: None,
        };
        let own = (0..models.len()).flat_map(|it| wire.templates(it)).map(|it| it.1).collect_vec();
        if own.is_empty() {
            let (name, role) = (models[0].protocol.source.name(), &setting.options.role);
            let message =
                format!("{name} does not say how to build the messages that {role} is sent");
            let help =
                "add a `send` for each, or give `--text` for a program that speaks dialogue text";
            return Err(Diagnostic::new(message).with_help(help).into());
        }
        let names =
            own.iter().filter(|it| it.purpose == Purpose::Unsafe).map(|it| it.name.as_str());
        let names = names.unique().collect_vec();
        if let Some((name, _)) = setting.options.allowed.iter().find(|it| !names.contains(&&*it.0))
        {
            let help =
                did_you_mean(name, names.iter().copied()).unwrap_or_else(|| match names[..] {
                    [] => "this model has none".to_owned(),
                    _ => format!("there are {}", listed(&names, 20)),
                });
            let message = format!("`--allow` names no unsafe message of the model: `{name}`");
            return Err(Diagnostic::new(message).with_help(help).into());
        }
        Ok(wire)
    }

    /// Those of the other agents, with their numbers.
    fn templates(&self, model: usize) -> impl Iterator<Item = (usize, &'a Template)> + use<'a> {
        let (all, role) =
            (&self.models[model].protocol.bindings.sending.templates, self.setting.role);
        let is_http = matches!(self.setting.subject, Subject::Url { .. });
        all.iter()
            .enumerate()
            .filter(move |(_, it)| it.sender != role && (is_http || it.message.is_some()))
    }

    fn opener(&self, model: usize) -> Option<&'a str> {
        self.templates(model)
            .find(|it| it.1.purpose == Purpose::Opening)
            .map(|it| it.1.name.as_str())
    }

    fn is_permitted(&self, template: &Template) -> bool {
        let options = self.setting.options;
        match template.purpose {
            Purpose::Unsafe => options.allowed.iter().any(|it| it.0 == template.name),
            Purpose::Illegal => options.level == Level::Robust,
            _ => true,
        }
    }

    /// Each revision is tried once, however late it is. Then those that are taken up take turns.
    fn next_model(&self, deadline: Instant) -> Option<usize> {
        let all = || self.revisions.iter().enumerate();
        let is_in_vain = |model| {
            all().any(|(at, it)| it.suspect.is_some() && self.opener(at) == self.opener(model))
        };
        let untried = all().find(|&(at, it)| it.dialogues == 0 && !is_in_vain(at));
        let due = all().rev().filter(|it| it.1.is_taken_up && it.1.dialogues < DIALOGUES);
        let due = due.min_by_key(|it| it.1.dialogues).filter(|_| Instant::now() < deadline);
        untried.or(due).map(|it| it.0)
    }

    /// A fault in an opening that the program can be held to, once each revision has been tried.
    fn confirmed_suspect(&mut self, deadline: Instant) -> Option<Played<Step>> {
        if self.next_model(deadline).is_some_and(|it| self.revisions[it].dialogues == 0) {
            return None;
        }
        let models = 0..self.models.len();
        let spoken = models
            .clone()
            .filter(|&it| self.revisions[it].is_taken_up)
            .map(|it| self.opener(it))
            .collect_vec();
        let is_binding = |&model: &usize| spoken.is_empty() || spoken.contains(&self.opener(model));
        let model = models.filter(is_binding).find(|&it| self.revisions[it].suspect.is_some())?;
        self.revisions[model].suspect.take()
    }
}

impl Player for Wire<'_> {
    type Step = Step;

    fn explore(&mut self, deadline: Instant) -> Result<Option<Played<Step>>> {
        if let Some(suspect) = self.confirmed_suspect(deadline) {
            return Ok(Some(suspect));
        }
        let Some(model) = self.next_model(deadline) else { return Ok(None) };
        let round = self.revisions[model].dialogues;
        self.revisions[model].dialogues += 1;
        let mut dialogue = Dialogue::begin(self, model, Care::Full)?;
        dialogue.explore(round, deadline)?;
        let Ending { mut played, is_open, refusal, coverage, advice, doubt } = dialogue.end()?;
        let revision = &mut self.revisions[model];
        revision.messages += played.lines.len();
        revision.is_taken_up |= is_open;
        if revision.is_taken_up {
            coverage.add_to(&mut self.coverage);
            self.advice =
                self.advice.drain(..).chain(advice).unique_by(|it| it.rule.clone()).collect();
            self.doubt = self.doubt.take().or(doubt).or(refusal);
        } else {
            revision.refusal =
                played.fault.as_ref().map(|it| it.reason.clone()).or(refusal).or(doubt);
            revision.suspect = Some(played.clone()).filter(|it| it.fault.is_some());
            played.fault = None;
        }
        Ok(Some(played))
    }

    fn repeat(&mut self, script: &[Step], care: Care) -> Result<Played<Step>> {
        let latest = self.revisions.iter().rposition(|it| it.dialogues > 0).unwrap_or_default();
        let mut dialogue =
            Dialogue::begin(self, script.first().map_or(latest, |it| it.model), care)?;
        dialogue.repeat(script)?;
        Ok(dialogue.end()?.played)
    }

    fn simpler(&self, step: &Step) -> Option<Step> {
        (step.seed != 0).then(|| Step { seed: 0, ..step.clone() })
    }

    fn has_heard(&self) -> bool {
        self.pace.has_heard()
    }

    fn summary(&self) -> Summary {
        let name = |model: usize| self.models[model].protocol.source.name().to_owned();
        let all = || self.revisions.iter().enumerate();
        let spoken = all().filter(|it| it.1.is_taken_up).collect_vec();
        let refusals = all().filter(|it| !it.1.is_taken_up);
        let refusals =
            refusals.filter_map(|(at, it)| Some(format!("{}: {}", name(at), it.refusal.as_ref()?)));
        let mut not_tried = refusals.collect_vec();
        let sent = spoken.iter().flat_map(|(at, it)| {
            self.templates(*at).filter(|(number, _)| it.sent.contains(number))
        });
        let sent = sent.map(|it| &it.1.name).collect_vec();
        let left = spoken.iter().flat_map(|it| self.templates(it.0)).map(|it| it.1);
        let left = left.filter(|it| !sent.contains(&&it.name)).unique_by(|it| &it.name);
        let left = left.into_group_map_by(|it| match it.purpose {
            _ if self.is_permitted(it) => "the program gave no occasion for",
            Purpose::Unsafe => "only --allow permits",
            _ => "only --level robust sends",
        });
        not_tried.extend(
            left.into_iter()
                .sorted_by_key(|it| it.0)
                .map(|(why, all)| format!("{why} {}", all.iter().map(|it| &it.name).join(", "))),
        );
        let shown =
            all().filter(|it| it.1.is_taken_up || (spoken.is_empty() && it.1.dialogues > 0));
        Summary {
            models: shown.map(|(at, it)| (name(at), it.messages)).collect(),
            is_text: false,
            coverage: self.coverage.clone(),
            advice: self.advice.clone(),
            inputs_tried: sent.len(),
            doubt: (spoken.is_empty().then(|| "the program took up no dialogue".to_owned()))
                .or(self.doubt.clone()),
            not_tried,
        }
    }
}
