//! `[[request]]`.

use super::{Timeout, check::check_table, validate::Fault};

check_table! {
    /// An HTTP request that must get the expected response.
    pub struct Request {
        /// The path on the server, such as `/api/orders`.
        pub path: String,
        /// The server's name, where there are several.
        pub server: Option<String>,
        /// The default is 30 seconds.
        pub timeout: Option<Timeout>,
    }
}

impl Request {
    pub(super) fn validate(&self) -> Result<(), Fault> {
        Ok(())
    }
}
