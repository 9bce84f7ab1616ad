//! What a gate's commands leave running. It lasts while a later command or a parallel gate may use it.

use itertools::Itertools;

use crate::{checks::context::Context, model::text, redact::Redactor, sys::process::Leftovers};

#[derive(Default)]
pub struct Daemons {
    pub running: Leftovers,
    released: Vec<String>,
}

impl Daemons {
    /// Ends them, or hands them on where gates run side by side.
    pub fn release(&mut self, context: &Context) {
        self.released.extend(self.running.programs());
        let running = std::mem::take(&mut self.running);
        if let Some(Ok(mut shared)) = context.shared_leftovers.as_ref().map(|it| it.lock()) {
            shared.append(running);
        }
    }

    pub fn names(&self, redactor: &Redactor) -> Vec<String> {
        let shown = |name: &String| text::one_line(&redactor.text(name)).into_owned();
        self.released.iter().map(shown).sorted().dedup().collect()
    }
}
