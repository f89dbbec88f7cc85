//! An agent of any protocol, which speaks dialogue text and may have one fault planted in it.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::BufRead;
use std::time::Duration;

use dialeq::language::{Move, Protocol, Sort};
use dialeq::limits::Budget;
use dialeq::play::Play;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Agent {
    pub protocol: String,
    pub role: String,
    /// Whether it chooses anew in each dialogue.
    pub is_fickle: bool,
    /// How many milliseconds it thinks before a move that it need not make.
    pub hesitation: u64,
    pub fault: Option<(Occasion, Lapse)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Occasion {
    /// One configuration, by its fingerprint.
    Situation(u64),
    /// Whenever it has heard this move.
    Input(String),
    /// Once it has heard this many moves.
    Count(usize),
    IllegalInput,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Lapse {
    IllegalMove,
    Silence,
    Death,
}

pub fn read(name: &str) -> Protocol {
    let input = dialeq::library::read(name.as_ref(), &Default::default(), &Budget::default());
    input.unwrap().protocol().unwrap().clone()
}

/// Differs with the stores, the variables and the last move.
pub fn fingerprint(play: &Play<'_>) -> u64 {
    let (position, mut hasher) = (play.position().unwrap(), DefaultHasher::new());
    (position.stores, position.variables, play.dialogue().last()).hash(&mut hasher);
    hasher.finish()
}

impl Agent {
    pub fn number(&self, protocol: &Protocol) -> i64 {
        protocol.vocabulary.texts(Sort::Agent).iter().position(|it| *it == self.role).unwrap()
            as i64
    }

    /// What it says here without a fault. It makes no move that it need not straight after its own.
    pub fn choice(&self, play: &Play<'_>, has_spoken: bool) -> Option<Move> {
        let role = self.number(play.protocol());
        let mut random = fastrand::Rng::with_seed(if self.is_fickle {
            fastrand::u64(..)
        } else {
            fingerprint(play)
        });
        let own: Vec<_> =
            play.legal_moves().unwrap().into_iter().filter(|it| it.speaker == role).collect();
        let speaks = play.obliges(role).unwrap() || (!has_spoken && random.bool());
        random.choice(own).filter(|_| speaks)
    }

    pub fn illegal_move(&self, play: &Play<'_>) -> String {
        let (vocabulary, legal) = (&play.protocol().vocabulary, play.legal_moves().unwrap());
        let role = self.number(play.protocol());
        let illegal = vocabulary.moves().filter(|it| it.speaker == role && !legal.contains(it));
        let made =
            fastrand::Rng::with_seed(fingerprint(play)).choice(Vec::from_iter(illegal.take(1000)));
        made.map_or(format!("{}: unheard_of", self.role), |it| vocabulary.move_text(&it))
    }

    pub fn run(&self) {
        let protocol = read(&self.protocol);
        let (mut play, vocabulary) = (Play::new(&protocol), &protocol.vocabulary);
        let speak = |play: &mut Play<'_>| {
            let mut has_spoken = false;
            while let Some(made) = self.choice(play, has_spoken) {
                if !play.obliges(made.speaker).unwrap() {
                    std::thread::sleep(Duration::from_millis(self.hesitation));
                }
                println!("{}", vocabulary.move_text(&made));
                has_spoken = play.make(made).unwrap().is_ok();
            }
        };
        speak(&mut play);
        for (count, line) in (1..).zip(std::io::stdin().lock().lines().map_while(Result::ok)) {
            let made = vocabulary.read_move(&line).ok().flatten();
            let is_legal = made.is_some_and(|it| play.make(it).unwrap().is_ok());
            let is_due = |occasion: &Occasion| match occasion {
                Occasion::Situation(it) => is_legal && *it == fingerprint(&play),
                Occasion::Input(text) => is_legal && *text == line,
                Occasion::Count(wanted) => is_legal && count == *wanted,
                Occasion::IllegalInput => !is_legal,
            };
            match self.fault.as_ref().filter(|it| is_due(&it.0)).map(|it| it.1) {
                Some(Lapse::IllegalMove) => println!("{}", self.illegal_move(&play)),
                Some(Lapse::Silence) => {}
                Some(Lapse::Death) => std::process::exit(7),
                None if is_legal => speak(&mut play),
                None => println!("{}: not_understood", self.role),
            }
        }
    }
}
