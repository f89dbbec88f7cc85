//! Each `send` and `header`, with its names resolved.

use super::Checker;
use super::bindings::Reach;
use crate::model::language::Problem;
use crate::model::language::bindings::sending::{Earlier, Expectation, Header, Purpose, Template};
use crate::model::language::bindings::{Selector, written};
use crate::model::language::syntax::Name;
use crate::model::language::value::Sort;

impl Checker<'_> {
    pub(super) fn template(&mut self, written: &written::Template, reach: &mut Reach<'_>) {
        let written::Template { name, purpose, .. } = written;
        if self.protocol.bindings.sending.templates.iter().any(|it| it.name == name.text) {
            let problem = Problem::new(name.span, format!("`{}` is declared twice", name.text));
            self.report(problem.help("rename one of them"));
        }
        if let Some(rule) = written.breaks.as_ref().filter(|_| *purpose != Purpose::Illegal) {
            let problem = Problem::new(rule.span, "only an illegal message can break a rule");
            self.report(problem.help("write `is illegal` after its sender"));
        }
        if *purpose == Purpose::Answer && written.after.is_none() {
            let problem = Problem::new(name.span, "this does not say what it answers");
            self.report(problem.help("add that, as in `after request \"ping\"`"));
        }
        let expects = (written.expects.clone())
            .map(|it| Expectation { condition: self.selector(&it.condition, reach), ..it });
        let after = written.after.as_ref().map(|it| self.earlier(it, reach));
        reach.may_choose = true;
        let message = written.message.as_ref().map(|it| self.selector(it, reach));
        let breaks = written.breaks.as_ref().and_then(|it| self.breakable(it));
        let Some((_, sender)) = self.member(&written.sender, |it| it == Sort::Agent) else {
            return;
        };
        let (name, purpose, span) = (name.text.clone(), *purpose, reach.span);
        let template = Template { name, sender, purpose, after, breaks, expects, message, span };
        self.protocol.bindings.sending.templates.push(template);
    }

    pub(super) fn header(
        &mut self,
        name: &Name,
        after: &Option<written::Binding>,
        value: &Selector,
        reach: &mut Reach<'_>,
    ) {
        let after = after.as_ref().map(|it| self.earlier(it, reach));
        let header = Header { name: name.text.clone(), after, value: self.selector(value, reach) };
        self.protocol.bindings.sending.headers.push(header);
    }

    fn earlier(&mut self, written: &written::Binding, reach: &mut Reach<'_>) -> Earlier {
        let methods = written.methods.iter().flat_map(|it| self.methods(it)).collect();
        let each = written.each.as_ref().map(|it| self.selector(it, reach));
        reach.has_item = each.is_some();
        let condition = written.condition.as_ref().map(|it| self.selector(it, reach));
        Earlier { kinds: written.kinds.clone(), methods, each, condition }
    }
}
