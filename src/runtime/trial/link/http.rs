//! Posts each message to one URL, and reads the response as JSON or as server-sent events.
//!
//! No error has the URL or a header's value in it, since either may hold a secret.

use std::io::{BufRead, BufReader, Read};
use std::sync::mpsc::SyncSender;
use std::time::Duration;

use ureq::Agent;
use ureq::http::{HeaderMap, HeaderName, HeaderValue, Method, Request, Uri};

use super::{Arrival, Departure, MOST_BYTES, Outgoing};
use crate::base::diagnostic::Diagnostic;
use crate::base::error::{Error, Result};
use crate::runtime::logs::traffic::Events;

type Arrivals = SyncSender<Option<Arrival>>;

pub struct Http {
    agent: Agent,
    uri: Uri,
    /// The user's, which take the place of any others with the same names.
    headers: HeaderMap,
    arrivals: Arrivals,
}

/// Whether a status says that the message never reached the program.
pub fn is_turned_away(status: u16) -> bool {
    matches!(status, 300..=399 | 401 | 403 | 407 | 429)
}

pub fn turned_away(status: u16) -> Error {
    let help = match status {
        300..400 => "no redirect is followed; give the final address, with any `/` at its end",
        429 => "it limits the rate of requests; test a server of your own",
        _ => "give what it asks for, as in `--header 'Authorization: Bearer ...'`",
    };
    Diagnostic::new(format!("the URL answers with HTTP status {status}")).with_help(help).into()
}

fn header((name, value): &(String, String)) -> Option<(HeaderName, HeaderValue)> {
    name.parse().ok().zip(value.parse().ok())
}

impl Http {
    pub fn new(
        url: &str,
        headers: &[(String, String)],
        patience: Duration,
        arrivals: Arrivals,
    ) -> Result<Self> {
        // This only frees the thread behind a stream that nobody reads any more.
        let longest = patience * 20 + Duration::from_secs(60);
        let is_http = |uri: &Uri| matches!(uri.scheme_str(), Some("http" | "https"));
        let uri = url.parse().ok().filter(is_http).ok_or_else(|| {
            Diagnostic::new("`--url` is not an address")
                .with_help("it starts with http:// or https://")
        })?;
        let headers = headers.iter().map(header).collect::<Option<_>>().ok_or_else(|| {
            Diagnostic::new("a `--header` has a character that HTTP does not allow")
        })?;
        let agent = Agent::config_builder()
            .proxy(None)
            .max_redirects(0)
            .http_status_as_error(false)
            // A server may close an idle connection just as it is used again.
            .max_idle_connections(0)
            .timeout_connect(Some(patience + Duration::from_secs(5)))
            .timeout_global(Some(longest))
            .user_agent(concat!("dialeq/", env!("CARGO_PKG_VERSION")));
        Ok(Http { agent: agent.build().into(), uri, headers, arrivals })
    }

    pub fn send(&self, Outgoing { number, text, headers }: Outgoing) {
        let method = if text.is_some() { Method::POST } else { Method::DELETE };
        let mut request = Request::new(text.unwrap_or_default());
        (*request.method_mut(), *request.uri_mut()) = (method, self.uri.clone());
        let usual = [
            ("content-type", "application/json"),
            ("accept", "application/json, text/event-stream"),
        ];
        let usual = usual.map(|(name, value)| (name.to_owned(), value.to_owned()));
        for (name, value) in usual.iter().chain(&headers).filter_map(header) {
            request.headers_mut().insert(name, value);
        }
        request.headers_mut().extend(self.headers.clone());
        let (agent, arrivals) = (self.agent.clone(), self.arrivals.clone());
        std::thread::spawn(move || {
            let last = exchange(&agent, request, number, &arrivals).unwrap_or_else(|cause| {
                let cause = match cause {
                    ureq::Error::Io(cause) => cause.kind().to_string(),
                    ureq::Error::BadUri(_) => "the address is not valid".to_owned(),
                    other => other.to_string(),
                };
                let how = format!("could not be reached ({cause})");
                Arrival::Gone(Departure { is_clean: false, how })
            });
            arrivals.send(Some(last)).is_ok()
        });
    }
}

/// Delivers all but the last thing that comes of a request, and gives that.
fn exchange(
    agent: &Agent,
    request: Request<String>,
    number: usize,
    arrivals: &Arrivals,
) -> Result<Arrival, ureq::Error> {
    let (head, body) = agent.run(request)?.into_parts();
    let texts =
        head.headers.iter().filter_map(|(name, it)| Some((name.as_str(), it.to_str().ok()?)));
    let deliver = |arrival| arrivals.send(Some(arrival)).is_ok();
    deliver(Arrival::Head(number, head.status.as_u16(), texts.collect()));
    let is_stream = body.mime_type().is_some_and(|it| it.eq_ignore_ascii_case("text/event-stream"));
    let mut body = BufReader::new(body.into_reader().take(MOST_BYTES as u64));
    let mut events = Events::default();
    if is_stream {
        // A stream that breaks has ended, and what it lacks shows as silence.
        for line in body.by_ref().lines().map_while(Result::ok) {
            let data = events.after(&line).map(|it| it.1.trim().to_owned());
            if data.filter(|it| !it.is_empty()).is_some_and(|it| !deliver(Arrival::Message(it))) {
                break;
            }
        }
    } else {
        let mut bytes = Vec::new();
        body.read_to_end(&mut bytes)?;
        let text = String::from_utf8_lossy(&bytes).trim().to_owned();
        // A page that says "Accepted" or "Not found" is no message.
        let is_message =
            text.contains("\"jsonrpc\"") || head.status == 200 && text.starts_with(['{', '[']);
        if is_message && body.get_ref().limit() > 0 {
            deliver(Arrival::Message(text));
        }
    }
    Ok(match body.get_ref().limit() {
        0 => Arrival::Flood,
        _ => Arrival::Tail { number, can_resume: events.has_ids },
    })
}
