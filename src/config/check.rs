//! What gates, pages and requests have in common.

use itertools::Itertools;

use super::{gate::Gate, page::Page, request::Request, server::Server};
use crate::model::CheckKind;

#[derive(Clone, Copy, Debug, serde::Serialize)]
#[serde(untagged)]
pub enum Check<'a> {
    Gate(&'a Gate),
    Page(&'a Page),
    Request(&'a Request),
}

macro_rules! of_any {
    ($check:expr, $table:ident => $value:expr) => {
        match $check {
            Check::Gate($table) => $value,
            Check::Page($table) => $value,
            Check::Request($table) => $value,
        }
    };
}

impl<'a> Check<'a> {
    pub fn name(self) -> &'a str {
        of_any!(self, table => &table.name)
    }

    pub fn inputs(self) -> &'a [String] {
        of_any!(self, table => &table.inputs)
    }

    pub(super) fn own_needs(self) -> &'a [String] {
        of_any!(self, table => &table.needs)
    }

    pub(super) fn own_stable_passes(self) -> Option<u32> {
        of_any!(self, table => table.stable_passes)
    }

    pub(super) fn own_max_passes(self) -> Option<u32> {
        of_any!(self, table => table.max_passes)
    }

    pub(super) fn server_name(self) -> Option<&'a str> {
        match self {
            Self::Gate(_) => None,
            Self::Page(page) => page.server.as_deref(),
            Self::Request(request) => request.server.as_deref(),
        }
    }

    /// Names the check whose cookies and storage this one starts with.
    pub fn session(self) -> Option<&'a str> {
        match self {
            Self::Gate(_) => None,
            Self::Page(page) => page.session.as_deref(),
            Self::Request(request) => request.session.as_deref(),
        }
    }

    /// Finds the server that a page or request names, or else the only one, databases aside.
    pub(super) fn server_among(self, servers: &[Server]) -> Option<&Server> {
        match (self, self.server_name(), servers) {
            (_, Some(name), _) => servers.iter().find(|server| server.name == name),
            (Self::Gate(_), ..) => None,
            (.., [only]) => Some(only),
            _ => servers.iter().filter(|server| !server.is_tcp()).exactly_one().ok(),
        }
    }

    pub fn kind(self) -> CheckKind {
        match self {
            Self::Gate(_) => CheckKind::Gate,
            Self::Page(_) => CheckKind::Page,
            Self::Request(_) => CheckKind::Request,
        }
    }
}
