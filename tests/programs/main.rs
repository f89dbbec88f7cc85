//! `dialeq test` and `dialeq record`, on programs that run. This program plays those too, so it has
//! a `main` of its own.

#![allow(clippy::unwrap_used, clippy::panic)]

mod agent;
#[path = "../support/desk.rs"]
#[allow(dead_code)]
mod desk;
mod in_messages;
mod in_text;
#[cfg(unix)]
mod processes;
mod server;

use libtest_mimic::{Arguments, Trial};

/// A test's name and its code.
type Case = (&'static str, fn());

/// Lists the tests of a module.
#[macro_export]
macro_rules! cases {
    ($($name:ident),* $(,)?) => {
        pub const CASES: &[$crate::Case] = &[$((stringify!($name), $name)),*];
    };
}

/// The words that make this program play a part.
fn playing(part: &str, how: &str) -> String {
    format!("'{}' {part} '{how}'", std::env::current_exe().unwrap().display())
}

fn main() {
    let words: Vec<String> = std::env::args().skip(1).collect();
    match &Vec::from_iter(words.iter().map(String::as_str))[..] {
        ["--as-agent", how] => serde_json::from_str::<agent::Agent>(how).unwrap().run(),
        ["--as-server", fault] => server::Server::new(fault).run(),
        _ => {
            let all = in_text::CASES.iter().chain(in_messages::CASES);
            #[cfg(unix)]
            let all = all.chain(processes::CASES);
            let trial = |&(name, test): &Case| {
                let run = move || {
                    test();
                    Ok(())
                };
                Trial::test(name, run).with_ignored_flag(name.starts_with("real_"))
            };
            libtest_mimic::run(&Arguments::from_args(), all.map(trial).collect()).exit()
        }
    }
}
