//! One FIPA ACL message in the string encoding: `(performative :parameter value ...)`.

use super::super::{Line, Lines, MAX_MESSAGE_BYTES};
use crate::error::Error;

const PERFORMATIVES: [&str; 22] = [
    "accept-proposal",
    "agree",
    "cancel",
    "cfp",
    "confirm",
    "disconfirm",
    "failure",
    "inform",
    "inform-if",
    "inform-ref",
    "not-understood",
    "propagate",
    "propose",
    "proxy",
    "query-if",
    "query-ref",
    "refuse",
    "reject-proposal",
    "request",
    "request-when",
    "request-whenever",
    "subscribe",
];
const PARAMETERS: [&str; 13] = [
    ":sender",
    ":receiver",
    ":content",
    ":conversation-id",
    ":reply-with",
    ":in-reply-to",
    ":protocol",
    ":reply-to",
    ":reply-by",
    ":language",
    ":encoding",
    ":ontology",
    ":x-",
];

/// The parts of a message that bear on its move.
#[derive(Debug, Default)]
pub(super) struct Message {
    pub performative: String,
    pub sender: Option<String>,
    pub receivers: Vec<String>,
    pub content: Option<String>,
    pub protocol: Option<String>,
    pub conversation: Option<String>,
    pub reply_with: Option<String>,
    pub in_reply_to: Option<String>,
}

/// Where the first message on a line starts.
pub(in super::super) fn start(line: &str) -> Option<usize> {
    line.match_indices('(').map(|(start, _)| start).find(|&start| opens_message(&line[start..]))
}

fn opens_message(text: &str) -> bool {
    let Some(inside) = text.strip_prefix('(').map(str::trim_start) else { return false };
    let end = inside.find(|c: char| !c.is_alphanumeric() && !"-_".contains(c));
    let (word, rest) = inside.split_at(end.unwrap_or(inside.len()));
    let rest = rest.trim_start();
    let is_performative = || PERFORMATIVES.iter().any(|it| it.eq_ignore_ascii_case(word));
    !word.is_empty() && opens_parameter(rest)
        || (rest.is_empty() || rest.starts_with(':')) && is_performative()
}

/// Whether `text` is a piece of a message: a parameter, or the first letters of a performative.
pub(super) fn is_fragment(text: &str) -> bool {
    let opens_performative = |word: &str| {
        PERFORMATIVES.iter().any(|performative| performative.starts_with(&word.to_lowercase()))
    };
    opens_parameter(text) || text.strip_prefix('(').is_some_and(opens_performative)
}

fn opens_parameter(text: &str) -> bool {
    let opens =
        |name: &&str| text.get(..name.len()).is_some_and(|it| it.eq_ignore_ascii_case(name));
    PARAMETERS.iter().any(opens)
}

/// Why no message was read.
pub(super) enum Failure {
    Damaged(&'static str),
    Input(Error),
}

const CUT_OFF: Failure = Failure::Damaged("it is cut off");

#[derive(PartialEq)]
enum Token {
    Open,
    Close,
    Word(String),
    Text(String),
}

/// Reads a message that starts on one line, and takes more lines as it needs them.
pub(super) struct Parser<'p, 'r> {
    source: &'p mut Lines<'r>,
    /// The line being read.
    pub line: Line,
    /// How much of it has been read.
    pub at: usize,
    /// The message's lines before that one.
    pub earlier: Vec<Line>,
    /// What has been read of the message.
    pub message: Message,
    bytes: usize,
    has_counted_crlf: bool,
    crlf_is_one_byte: bool,
}

impl<'p, 'r> Parser<'p, 'r> {
    pub fn new(source: &'p mut Lines<'r>, line: Line, at: usize) -> Self {
        Parser {
            source,
            line,
            at,
            earlier: Vec::new(),
            message: Message::default(),
            bytes: 0,
            has_counted_crlf: false,
            crlf_is_one_byte: false,
        }
    }

    pub fn parse(&mut self) -> Result<(), Failure> {
        let start = self.at;
        match self.attempt() {
            // The line ends may have become CRLF when the log was saved, after a string was counted.
            Err(Failure::Damaged(_)) if self.has_counted_crlf && !self.earlier.is_empty() => {
                let last = std::mem::replace(&mut self.line, self.earlier.remove(0));
                self.source.put_back(self.earlier.drain(..).chain([last]));
                (self.at, self.bytes, self.crlf_is_one_byte) = (start, 0, true);
                self.message = Message::default();
                self.attempt()
            }
            outcome => outcome,
        }
    }

    fn attempt(&mut self) -> Result<(), Failure> {
        let (Token::Open, Token::Word(performative)) = (self.token()?, self.token()?) else {
            return Err(Failure::Damaged("it has no performative"));
        };
        self.message.performative = performative.to_lowercase();
        loop {
            let mut name = match self.token()? {
                Token::Close => return Ok(()),
                Token::Word(name) if name.starts_with(':') => name,
                Token::Open => return Err(CUT_OFF),
                _ => return Err(Failure::Damaged("a value stands where a `:parameter` should")),
            };
            name.make_ascii_lowercase();
            let value = self.value()?;
            let message = &mut self.message;
            let (place, value) = match &name[1..] {
                "receiver" => {
                    message.receivers.extend(agents(value));
                    continue;
                }
                "sender" => (&mut message.sender, agents(value).into_iter().next()),
                "content" => (&mut message.content, Some(text(value))),
                "protocol" => (&mut message.protocol, Some(text(value))),
                "conversation-id" => (&mut message.conversation, Some(text(value))),
                "reply-with" => (&mut message.reply_with, Some(text(value))),
                "in-reply-to" => (&mut message.in_reply_to, Some(text(value))),
                _ => continue,
            };
            if std::mem::replace(place, value).is_some() {
                return Err(Failure::Damaged("it has a parameter twice"));
            }
        }
    }

    /// The tokens of one word, string or list.
    fn value(&mut self) -> Result<Vec<Token>, Failure> {
        let (mut tokens, mut depth) = (Vec::new(), 0_usize);
        loop {
            let token = self.token()?;
            match token {
                // A message may hold another, but not at the very start of a line.
                Token::Open if self.at == 1 && depth > 0 && opens_message(&self.line.text) => {
                    return Err(CUT_OFF);
                }
                Token::Open => depth += 1,
                Token::Close if depth == 0 => {
                    return Err(Failure::Damaged("a parameter has no value"));
                }
                Token::Close => depth -= 1,
                _ => {}
            }
            tokens.push(token);
            if depth == 0 {
                return Ok(tokens);
            }
        }
    }

    fn rest(&self) -> &str {
        &self.line.text[self.at..]
    }

    fn next_line(&mut self) -> Result<(), Failure> {
        let next = self.source.read().map_err(Failure::Input)?.ok_or(CUT_OFF)?;
        self.bytes += next.text.len();
        self.earlier.push(std::mem::replace(&mut self.line, next));
        self.at = 0;
        if self.bytes > MAX_MESSAGE_BYTES {
            Err(Failure::Damaged("it is too long"))
        } else {
            Ok(())
        }
    }

    fn token(&mut self) -> Result<Token, Failure> {
        while self.rest().trim_start().is_empty() {
            self.next_line()?;
        }
        self.at = self.line.text.len() - self.rest().trim_start().len();
        let rest = self.rest();
        let end = rest.find(|c: char| c.is_whitespace() || "()\"".contains(c));
        let (word, after) = rest.split_at(end.unwrap_or(rest.len()));
        let length = word.strip_prefix('#').filter(|_| after.starts_with('"'));
        if let Some(length) = length.and_then(|digits| digits.parse().ok()) {
            self.at += word.len() + 1;
            return self.counted(length);
        }
        let (token, length) = match after.as_bytes().first() {
            Some(b'(') if word.is_empty() => (Some(Token::Open), 1),
            Some(b')') if word.is_empty() => (Some(Token::Close), 1),
            Some(b'"') if word.is_empty() => (None, 1),
            _ => (Some(Token::Word(word.to_owned())), word.len()),
        };
        self.at += length;
        token.map_or_else(|| self.quoted(), Ok)
    }

    /// The rest of a string in which `\` escapes a quote or itself.
    fn quoted(&mut self) -> Result<Token, Failure> {
        let mut text = String::new();
        loop {
            let rest = self.rest();
            let Some(stop) = rest.find(['"', '\\']) else {
                text += rest;
                self.next_line()?;
                continue;
            };
            text += &rest[..stop];
            let (escaped, length) = match &rest.as_bytes()[stop..] {
                [b'"', ..] => (None, 1),
                [_, escaped @ (b'"' | b'\\'), ..] => (Some(char::from(*escaped)), 2),
                _ => (Some('\\'), 1),
            };
            self.at += stop + length;
            match escaped {
                Some(escaped) => text.push(escaped),
                None => return Ok(Token::Text(text)),
            }
        }
    }

    /// The bytes of `#5"hello`.
    fn counted(&mut self, mut length: usize) -> Result<Token, Failure> {
        let mut text = String::new();
        loop {
            let (rest, is_crlf) = (self.rest(), self.rest().ends_with("\r\n"));
            let counted = rest.len() - usize::from(is_crlf && self.crlf_is_one_byte);
            if length < counted || length == counted && !is_crlf {
                text += rest.get(..length).ok_or(Failure::Damaged("a string's length is wrong"))?;
                self.at += length;
                return Ok(Token::Text(text));
            }
            text += rest;
            length -= counted;
            self.has_counted_crlf |= is_crlf;
            self.next_line()?;
        }
    }
}

/// The agents in `a`, `(agent-identifier :name a ...)`, or a `(set ...)` of either.
fn agents(value: Vec<Token>) -> Vec<String> {
    let (mut names, mut tokens) = (Vec::new(), value.into_iter());
    // For each open list: whether it is an identifier, whose other parts name no party.
    let (mut lists, mut is_name) = (Vec::new(), false);
    while let Some(token) = tokens.next() {
        let identifiers = lists.iter().filter(|&&is_identifier| is_identifier).count();
        let follows_name = std::mem::take(&mut is_name);
        match token {
            Token::Open => {
                let head = tokens.as_slice().first();
                let is = |name: &str| matches!(head, Some(Token::Word(it)) if it.eq_ignore_ascii_case(name));
                let (is_identifier, is_set) = (is("agent-identifier"), is("set") || is("sequence"));
                lists.push(is_identifier);
                if is_identifier || is_set {
                    tokens.next();
                }
            }
            Token::Close => drop(lists.pop()),
            Token::Word(word) if word.eq_ignore_ascii_case(":name") => is_name = identifiers == 1,
            Token::Word(name) | Token::Text(name) if follows_name || identifiers == 0 => {
                names.push(name)
            }
            _ => {}
        }
    }
    names
}

/// A value as text, with single spaces in a list.
fn text(value: Vec<Token>) -> String {
    let mut text = String::new();
    for token in value {
        if token != Token::Close && !text.is_empty() && !text.ends_with('(') {
            text.push(' ');
        }
        match token {
            Token::Open => text.push('('),
            Token::Close => text.push(')'),
            Token::Word(part) | Token::Text(part) => text += &part,
        }
    }
    text
}
