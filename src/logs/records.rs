//! JSON Lines: one object for each move, with its parts in fields.

use itertools::Itertools;
use serde_json::{Map, Value};

use super::ledger::Ledger;
use super::{Line, json};
use crate::error::Result;
use crate::language::vocabulary::{spelled, spelled_locution};
use crate::language::{Unread, Vocabulary};

// The names of each field, best first. Letter case, `_` and `-` do not count.
const CONVERSATION: &[&str] = &[
    "conversation",
    "conversation_id",
    "conv",
    "conv_id",
    "cid",
    "dialogue",
    "dialogue_id",
    "dialog",
    "dialog_id",
    "session",
    "session_id",
    "thread",
    "thread_id",
];
const SPEAKER: &[&str] = &["speaker", "sender", "from", "agent", "actor", "role", "by", "who"];
const LOCUTION: &[&str] =
    &["locution", "performative", "move", "utterance", "act", "action", "type"];
const ARGUMENTS: &[&str] = &["arguments", "args", "argument", "arg", "parameters", "params"];
/// These hold arguments only if the locution takes some. Otherwise they are its payload.
const CONTENT: &[&str] = &["topic", "content"];
/// The fields that no other kind of record has.
const TELLING: &[&str] = &["speaker", "locution", "performative", "move", "utterance"];

type Record = Map<String, Value>;

pub(super) fn is_record(line: &str, vocabulary: &Vocabulary) -> bool {
    let start = json::start(line).filter(|_| !line.contains("\"jsonrpc\""));
    let is_whole = |it: &Record| is_move(it, vocabulary) && move_text(it, vocabulary).is_ok();
    start.is_some_and(|start| {
        has_telling_field(line)
            || json::objects(&line[start..]).is_ok_and(|records| records.iter().any(is_whole))
    })
}

pub(super) fn read(line: &Line, ledger: &mut Ledger<'_>) -> Result<bool> {
    let (text, vocabulary) = (line.text.trim_start(), ledger.vocabulary());
    let parsed = json::start(text).map(|start| json::objects::<Record>(&text[start..]));
    let mut records = match parsed.unwrap_or(Err("its JSON has no start".to_owned())) {
        Ok(records) => records,
        Err(cause) if json::opens_object(text) || has_telling_field(text) => {
            let name = CONVERSATION.iter().find_map(|key| json::salvage(text, key));
            // A damaged line may hold the rest of another, so only a known name is trusted.
            let id = name.and_then(|name| ledger.find(&name));
            ledger.gap(id, line, &cause)?;
            return Ok(true);
        }
        Err(_) => return Ok(false),
    };
    records.retain(|record| is_move(record, vocabulary));
    for record in &records {
        let name = field(record, CONVERSATION).map(|it| json::name(it).unwrap_or(it.to_string()));
        let id = ledger.named(&name.unwrap_or_default(), line);
        let read = move_text(record, vocabulary).map(|text| ledger.stepper.read(&text));
        let made = match read {
            Ok(Ok(Some(made))) => Ok(made),
            Ok(Err(_)) if line.is_garbled() => {
                ledger.gap(Some(id), line, "it is not UTF-8 text")?;
                continue;
            }
            Ok(Err(foreign @ Unread::Foreign(_))) => Err(foreign.reason()),
            unreadable => {
                let malformed = unreadable.map(|read| read.err().map(|unread| unread.reason()));
                let cause = malformed.unwrap_or_else(|cause| Some(cause.to_owned()));
                ledger.gap(Some(id), line, cause.as_deref().unwrap_or("its move is blank"))?;
                continue;
            }
        };
        ledger.messages += 1;
        if ledger.follows(id)? {
            match made {
                Ok(made) => ledger.make(id, &made, line)?,
                Err(reason) => ledger.illegal(id, line, reason),
            }
        }
    }
    Ok(!records.is_empty())
}

fn has_telling_field(text: &str) -> bool {
    TELLING.iter().any(|key| text.contains(&format!("\"{key}\"")))
}

fn field<'r>(record: &'r Record, names: &[&str]) -> Option<&'r Value> {
    fn letters(name: &str) -> impl Iterator<Item = u8> {
        name.bytes().filter(|byte| !b"_-".contains(byte)).map(|byte| byte.to_ascii_lowercase())
    }
    let named = |name: &&str| {
        record.iter().find(|(key, value)| letters(key).eq(letters(name)) && !value.is_null())
    };
    names.iter().find_map(named).map(|(_, value)| value)
}

/// Whether a record is meant as a move. Other records have fields called `type` or `agent` too.
fn is_move(record: &Record, vocabulary: &Vocabulary) -> bool {
    let text = |names| field(record, names).and_then(Value::as_str);
    field(record, TELLING).is_some()
        || text(LOCUTION).is_some_and(|name| vocabulary.locution_like(name).is_some())
        || text(LOCUTION).and(text(SPEAKER)).is_some_and(|it| vocabulary.agent_like(it).is_some())
}

/// The record as a line of dialogue text.
fn move_text(record: &Record, vocabulary: &Vocabulary) -> Result<String, &'static str> {
    let said = field(record, LOCUTION).and_then(Value::as_str).ok_or("it has no `locution`")?;
    let locution = vocabulary.locution_like(said).map(|number| &vocabulary.locutions[number]);
    if locution.is_none() && said.contains(':') {
        return Ok(said.to_owned());
    }
    let speaker = field(record, SPEAKER).and_then(json::name).ok_or("it has no `speaker`")?;
    let agent = vocabulary.agent_like(&speaker).map(|agent| &vocabulary.agents[agent as usize]);
    let speaker = spelled(agent.unwrap_or(&speaker));
    if locution.is_none() && said.contains(['(', '"']) {
        return Ok(format!("{speaker}: {said}"));
    }
    let name = spelled_locution(locution.map_or(said, |locution| &locution.name));
    let takes_some = locution.is_some_and(|locution| !locution.parameters.is_empty());
    let content = || field(record, CONTENT).filter(|_| takes_some);
    let arguments = match field(record, ARGUMENTS).or_else(content) {
        None => String::new(),
        Some(Value::Array(values)) => values.iter().map(|it| argument(it, vocabulary)).join(", "),
        Some(Value::Object(values)) if values.len() > 1 => {
            return Err("its arguments have no order");
        }
        Some(Value::Object(values)) => values.values().map(|it| argument(it, vocabulary)).join(""),
        Some(value) => argument(value, vocabulary),
    };
    Ok(match arguments.is_empty() {
        true => format!("{speaker}: {name}"),
        false => format!("{speaker}: {name}({arguments})"),
    })
}

fn argument(value: &Value, vocabulary: &Vocabulary) -> String {
    let values = vocabulary.enums.iter().flat_map(|enumeration| &enumeration.values);
    let mut names = values.chain(&vocabulary.agents).chain(&vocabulary.atoms);
    match value {
        Value::Null => "none".to_owned(),
        Value::String(name) if names.contains(name) => spelled(name).into_owned(),
        Value::String(formula) => formula.clone(),
        Value::Array(set) => {
            format!("{{{}}}", set.iter().map(|member| argument(member, vocabulary)).join(", "))
        }
        other => other.to_string(),
    }
}
