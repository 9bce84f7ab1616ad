//! What a user who has signed in carries from one check to the next. It is held only in memory.

mod cookie;
mod storage;

use std::collections::HashMap;

pub use storage::{Storage, StoredItem};

use crate::redact::Redactor;

#[derive(Default)]
pub struct Sessions {
    ended_with: HashMap<String, Storage>,
    /// A server's log is kept with every check, and may show any session, also an earlier round's.
    pub redactor: Redactor,
}

impl Sessions {
    /// `redactor` knows the secrets of that check and of this storage.
    pub fn keep(&mut self, check: &str, storage: Storage, redactor: &Redactor) {
        self.redactor = self.redactor.joined(redactor);
        self.ended_with.insert(check.to_owned(), storage);
    }

    /// Gives what a check with this `session` starts with.
    pub fn start(&self, session: Option<&str>) -> Storage {
        session.and_then(|name| self.ended_with.get(name)).cloned().unwrap_or_default()
    }
}
