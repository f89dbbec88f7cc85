//! A dialogue that someone makes by hand, a move at a time.

use itertools::Itertools;

use crate::base::error::{Error, Result};
use crate::model::dialogue::{Fault, Run, Standing};
use crate::model::language::{Move, Protocol};

/// A legal dialogue whose moves can be taken back.
#[derive(Clone, Debug)]
pub struct Play<'a> {
    start: Run<'a>,
    /// Each move, with where it led.
    history: Vec<(Move, Run<'a>)>,
}

/// Where a [`Play`] stands.
#[derive(Clone, Debug)]
pub struct Position {
    /// How many moves have been made.
    pub moves: usize,
    /// Whether the dialogue is over, or can go on.
    pub standing: Vec<Standing>,
    /// Each way in which the stores may stand, if the protocol commits anyone.
    pub stores: Vec<Vec<String>>,
    /// Each way in which the variables may stand, as `name = value`. Cells of a table that still
    /// have their starting value are left out.
    pub variables: Vec<Vec<String>>,
    /// The moves that are legal next.
    pub legal: Vec<String>,
}

impl<'a> Play<'a> {
    /// Before the first move.
    pub fn new(protocol: &'a Protocol) -> Self {
        Play { start: Run::new(protocol), history: Vec::new() }
    }

    /// The protocol that it follows.
    pub fn protocol(&self) -> &'a Protocol {
        self.start.protocol()
    }

    fn run(&self) -> &Run<'a> {
        self.history.last().map_or(&self.start, |(_, run)| run)
    }

    /// The moves so far, as `replay` reads them.
    pub fn dialogue(&self) -> Vec<String> {
        self.history.iter().map(|(made, _)| self.protocol().vocabulary.move_text(made)).collect()
    }

    /// Makes a move, or else says which rule forbids it.
    pub fn make(&mut self, made: Move) -> Result<Result<(), String>> {
        Ok(match self.run().after(&made).map_err(|fault| self.model_error(fault))? {
            Ok(run) => {
                self.history.push((made, run));
                Ok(())
            }
            Err(refusal) => Err(self.run().explain(refusal, &made)),
        })
    }

    /// Takes back up to `count` moves, and says how many that was.
    pub fn undo(&mut self, count: usize) -> usize {
        self.history.drain(self.history.len().saturating_sub(count)..).count()
    }

    /// The moves that are legal next, in the order of [`Position::legal`].
    pub fn legal_moves(&self) -> Result<Vec<Move>> {
        self.run().legal_moves().map_err(|fault| self.model_error(fault))
    }

    /// Whether the agent at this position must speak, as `conform` and `test` have it.
    pub fn obliges(&self, agent: i64) -> Result<bool> {
        self.run().obliges(agent).map_err(|fault| self.model_error(fault))
    }

    /// For each locution that has no legal move, the move that comes nearest and what forbids it.
    pub fn obstacles(&self) -> Result<Vec<(String, String)>> {
        let obstacles = self.run().obstacles().map_err(|fault| self.model_error(fault))?;
        let names = &self.protocol().vocabulary;
        Ok(obstacles.into_iter().map(|(made, why)| (names.move_text(&made), why)).collect())
    }

    /// Where it stands. It is a model error if trying some move from here is one.
    pub fn position(&self) -> Result<Position> {
        let (run, protocol) = (self.run(), self.protocol());
        let variables = run.configurations().iter().map(|now| protocol.variable_texts(now));
        Ok(Position {
            moves: self.history.len(),
            standing: run.standing().map_err(|fault| self.model_error(fault))?,
            stores: if protocol.has_commitments() { run.stores() } else { Vec::new() },
            variables: variables.filter(|texts| !texts.is_empty()).unique().collect(),
            legal: run.legal_texts().map_err(|fault| self.model_error(fault))?,
        })
    }

    fn model_error(&self, fault: Fault) -> Error {
        fault.reached_by(
            self.protocol(),
            &self.history.iter().map(|(made, _)| made.clone()).collect_vec(),
        )
    }
}
