//! The options that say what is observed, and under which names.

use clap::Args;
use dialeq::Result;
use dialeq::dialogue::View;
use dialeq::observed::{Abstraction, Renaming};
use unicode_normalization::UnicodeNormalization;

/// What is observed.
#[derive(Args)]
#[command(next_help_heading = "Observing")]
pub struct Observing {
    /// What a step shows: commitments, stores or moves; or a list such as moves,stores
    #[arg(long, value_name = "VIEW")]
    pub observe: Option<View>,
    /// Hide a locution or a label from the moves view; several may be given, with commas
    #[arg(long, visible_alias = "tau", value_name = "NAME")]
    hide: Vec<String>,
    /// Do not observe termination
    #[arg(long)]
    ignore_end: bool,
}

impl Observing {
    pub fn abstraction(&self) -> Abstraction {
        let mut hide = Vec::new();
        for list in &self.hide {
            // A comma inside a label's parentheses or braces does not end it.
            let mut depth = 0;
            let separates = |c| {
                depth += i32::from(matches!(c, '(' | '{')) - i32::from(matches!(c, ')' | '}'));
                c == ',' && depth == 0
            };
            hide.extend(
                list.split(separates)
                    .map(|name| unquoted(name).nfc().collect::<String>())
                    .filter(|name| !name.is_empty()),
            );
        }
        Abstraction { hide, ignore_end: self.ignore_end }
    }
}

/// How names are matched.
#[derive(Args)]
#[command(next_help_heading = "Lining up")]
pub struct LiningUp {
    /// Rename an atom, agent, locution or label in the right-hand input
    #[arg(long, value_name = "OLD=NEW", value_parser = renamed)]
    rename: Vec<(String, String)>,
    /// Compare even if the topics or the agents do not match
    #[arg(long)]
    pub as_is: bool,
}

impl LiningUp {
    pub fn renaming(&self) -> Result<Renaming> {
        Renaming::new(self.rename.iter().cloned())
    }
}

fn renamed(text: &str) -> Result<(String, String), String> {
    let pair = text
        .split_once("\"=")
        .filter(|(old, _)| old.starts_with('"'))
        .map(|(old, new)| (&old[1..], new))
        .or(text.split_once('='));
    let pair = pair.map(|(old, new)| (unquoted(old).to_owned(), unquoted(new).to_owned()));
    pair.filter(|(old, new)| !old.is_empty() && !new.is_empty())
        .ok_or_else(|| "write two names, such as ship=p".to_owned())
}

/// A name may be written on the command line as it is in a protocol.
pub fn unquoted(name: &str) -> &str {
    let name = name.trim();
    name.strip_prefix(['"', '“'])
        .and_then(|rest| rest.strip_suffix(['"', '”']))
        .filter(|inner| !inner.contains('"'))
        .unwrap_or(name)
}
