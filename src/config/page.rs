//! `[[page]]`.

use super::{Texts, Timeout, check::check_table, validate::Fault};

check_table! {
    /// A page that must render in a real browser.
    pub struct Page {
        /// The path on the server, such as `/orders`.
        pub path: String,
        /// The server's name, where there are several.
        pub server: Option<String>,
        /// The default is 30 seconds.
        pub timeout: Option<Timeout>,
        /// Texts that must be visible.
        #[serde(default)]
        pub expect_text: Texts,
    }
}

impl Page {
    pub(super) fn validate(&self) -> Result<(), Fault> {
        Ok(())
    }
}
