//! Simulations, weak bisimulations, and the challenger's strategies against them.

use hashbrown::HashSet;
use itertools::Itertools;

use super::Quotient;
use crate::certificate::evidence::Attack;
use crate::certificate::verify::{Check, invalid, require};
use crate::model::lts::{BreadthFirst, Label, Lts, SILENT, State, Step};
use crate::model::notion::Notion;

impl Quotient<'_> {
    /// Gives the kind of simulation that the pairs are, which is the coarsest that proves the notion.
    pub(super) fn simulation(&mut self, pairs: &[[State; 2]]) -> Check<Notion> {
        let notion = self.notion;
        let kind = [Notion::Simulation, Notion::ReadySimulation, Notion::CoupledSimulation]
            .into_iter()
            .find(|kind| kind.implies(notion) && kind.is_weak() == notion.is_weak())
            .ok_or_else(|| invalid(format!("a simulation does not decide `{notion}`")))?;
        self.require_classes(pairs.iter().flatten())?;
        let listed: HashSet<[State; 2]> = pairs.iter().copied().collect();
        let is_related = |[own, other]: [State; 2]| own == other || listed.contains(&[own, other]);
        require!(self.starts.iter().copied().all(is_related), "the simulation lacks a start");
        for &[own, other] in pairs {
            let silently = self.closed(vec![other])?;
            for step in self.lts.steps(own).to_vec() {
                let replies = self.earliest_replies(other, &silently, step.label)?;
                let is_matched = replies.into_iter().any(|end| is_related([step.target, end]));
                require!(is_matched, "class {other} does not match a step of class {own}");
            }
            let is_offered = |step: &Step| !self.lts.steps_labelled(own, step.label).is_empty();
            require!(
                kind != Notion::ReadySimulation || self.lts.steps(other).iter().all(is_offered),
                "class {other} offers more than class {own}"
            );
            require!(
                kind != Notion::CoupledSimulation
                    || silently.iter().any(|&it| is_related([it, own])),
                "class {other} cannot take the lead from class {own}"
            );
        }
        Ok(kind)
    }

    /// Where the replies of `from` to `label` end, with no silent step after the label.
    /// `silently` is the closure of `from`.
    fn earliest_replies(
        &mut self,
        from: State,
        silently: &[State],
        label: Label,
    ) -> Check<Vec<State>> {
        if label == SILENT && self.notion.is_weak() {
            return Ok(vec![from]);
        }
        let steps = silently.iter().flat_map(|&via| self.lts.steps_labelled(via, label));
        let ends = steps.map(|step| step.target).collect_vec();
        self.meter.spend(silently.len() + ends.len())?;
        Ok(ends)
    }

    /// Each class must match, among silent steps, every step that its block makes. Where loops are
    /// kept, each must also reach a loop within its block, if that has one.
    pub(super) fn weak_bisimulation(&mut self, blocks: &[u32]) -> Check {
        let notion = self.notion;
        let kind = match notion.sees_divergence() {
            true => Notion::DivergencePreservingWeakBisimulation,
            false => Notion::WeakBisimulation,
        };
        require!(kind.implies(notion), "a weak bisimulation does not decide `{notion}`");
        require!(blocks.len() == self.lts.state_count(), "the blocks are not of these classes");
        let block = |state: State| blocks[state as usize];
        let are_joined = self.starts.iter().all(|&[own, other]| block(own) == block(other));
        require!(are_joined, "the two starts are in different blocks");
        let states = self.lts.states().sorted_by_key(|&state| block(state)).collect_vec();
        for members in states.chunk_by(|&a, &b| block(a) == block(b)).filter(|all| all.len() > 1) {
            let steps = members.iter().flat_map(|&member| self.lts.steps(member));
            let steps =
                steps.map(|step| (step.label, block(step.target))).sorted().dedup().collect_vec();
            let diverges = members.iter().any(|&member| self.lts.has_silent_loop(member));
            for &member in members {
                let loops_within =
                    |lts: &Lts, it| block(it) == block(member) && lts.has_silent_loop(it);
                require!(
                    !diverges || self.reaches(member, SILENT, loops_within)?,
                    "class {member} does not match the divergence of its block"
                );
                for alike in steps.chunk_by(|a, b| a.0 == b.0) {
                    let mut wanted: HashSet<u32> =
                        alike.iter().map(|&(_, target)| target).collect();
                    let is_last = |_: &Lts, it| wanted.remove(&block(it)) && wanted.is_empty();
                    let is_matched = self.reaches(member, alike[0].0, is_last)?;
                    require!(is_matched, "class {member} does not match a step of its block");
                }
            }
        }
        Ok(())
    }

    /// Whether `label`, among silent steps, leads from `from` to a class that `is_goal` accepts. The
    /// nearest are tried first, since a match is seldom far and silent steps may lead very far.
    fn reaches(
        &mut self,
        from: State,
        label: Label,
        mut is_goal: impl FnMut(&Lts, State) -> bool,
    ) -> Check<bool> {
        let mut search = BreadthFirst::new((from, label == SILENT));
        while let Some((at, (class, has_shown))) = search.pop() {
            if has_shown && is_goal(&self.lts, class) {
                return Ok(true);
            }
            let showing = if has_shown { &[] } else { self.lts.steps_labelled(class, label) };
            let silent = self.lts.silent_steps(class);
            self.meter.spend(1 + showing.len() + silent.len())?;
            showing.iter().for_each(|step| search.reach(at, (), (step.target, true)));
            silent.iter().for_each(|step| search.reach(at, (), (step.target, has_shown)));
        }
        Ok(false)
    }

    /// Each attack shows that its second class does not match its first, given the earlier ones.
    pub(super) fn strategy(&mut self, attacks: &[Attack]) -> Check {
        let notion = self.notion;
        require!(!notion.is_linear(), "a strategy does not decide `{notion}`");
        let mut parted = HashSet::<[State; 2]>::new();
        for (number, &Attack { classes: [own, other], ref label, target }) in
            attacks.iter().enumerate()
        {
            self.require_classes([&own, &other])?;
            let label = label.as_ref().map(|text| self.label(text)).transpose()?;
            let step = label.zip(target).map(|(label, target)| Step { label, target });
            let exists = match step {
                Some(step) => self.lts.steps(own).binary_search(&step).is_ok(),
                None => (notion, label, target) == (Notion::CoupledSimulation, None, None),
            };
            require!(exists, "challenge {number} is not a step of its class");
            let is_won = self.is_won([own, other], step, &parted)?;
            require!(is_won, "challenge {number} has a reply that is not defeated");
            let is_mutual = match notion {
                Notion::Simulation | Notion::CoupledSimulation => false,
                Notion::ReadySimulation => {
                    label.is_some_and(|label| self.lts.steps_labelled(other, label).is_empty())
                }
                _ => true,
            };
            parted.insert([own, other]);
            parted.extend(is_mutual.then_some([other, own]));
        }
        require!(
            self.starts.iter().any(|start| parted.contains(start)),
            "the strategy does not part the starts"
        );
        Ok(())
    }

    /// Whether each reply of `other` leads to `parted` classes. With no step, `own` hands over the lead.
    ///
    /// A class is coupled simulated by each that reaches it silently. So if the earliest replies to a
    /// step fail, all do, and if the classes at rest cannot take the lead, none can.
    fn is_won(
        &mut self,
        [own, other]: [State; 2],
        step: Option<Step>,
        parted: &HashSet<[State; 2]>,
    ) -> Check<bool> {
        let silently = self.closed(vec![other])?;
        let Some(Step { label, target }) = step else {
            return Ok(silently
                .iter()
                .all(|&it| !self.is_at_rest(it) || parted.contains(&[it, own])));
        };
        let fails_at = |&end: &State| parted.contains(&[target, end]);
        // A silent loop is a divergence, and only another is a reply to it. A class that lies
        // silently between two related ones is related too, so the reply may stop at its loop.
        let is_loop = |source, target| self.notion.is_weak() && label == SILENT && source == target;
        if self.notion.is_branching() || is_loop(own, target) {
            let may_stay = label == SILENT && !is_loop(own, target);
            let fails_from = |&via: &State| {
                parted.contains(&[own, via])
                    || (self.lts.steps_labelled(via, label).iter())
                        .filter(|reply| is_loop(via, reply.target) == is_loop(own, target))
                        .all(|reply| fails_at(&reply.target))
            };
            return Ok((!may_stay || fails_at(&other)) && silently.iter().all(fails_from));
        }
        let replies = match self.notion {
            Notion::CoupledSimulation => self.earliest_replies(other, &silently, label)?,
            _ => self.after(&silently, label)?,
        };
        Ok(replies.iter().all(fails_at))
    }
}
