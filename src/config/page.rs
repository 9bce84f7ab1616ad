//! `[[page]]`.

use std::borrow::Borrow;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{
    fault::{Validity, refuse},
    macros::check_table,
    step::{Step, StepAction},
    values::{Texts, Timeout},
    viewport::{Viewport, Viewports},
    web::{self, Statuses},
};
use crate::model::{Reason, WarningId, text};

const ALLOWABLE: [Reason; 11] = [
    Reason::HttpStatus,
    Reason::Redirected,
    Reason::NotAPage,
    Reason::ErrorPage,
    Reason::Loading,
    Reason::Covered,
    Reason::SignIn,
    Reason::Duplicate,
    Reason::CatchAll,
    Reason::PageError,
    Reason::BrokenResource,
];

check_table! {
    /// A page that must render in a real browser.
    pub struct Page {
        /// The path on the server, such as `/orders`.
        pub path: String,
        /// The server's name, where there are several.
        pub server: Option<String>,
        /// For each viewport, steps included. The default is 30 seconds.
        pub timeout: Option<Timeout>,
        /// Texts that must be visible.
        #[serde(default)]
        pub expect_text: Texts,
        /// CSS selectors that must each match a visible element.
        #[serde(default)]
        pub expect_selector: Texts,
        /// The HTTP status, or a list of those that pass. The default is any 2xx.
        #[serde(default)]
        pub expect_status: Statuses,
        /// The window sizes to capture. The default is `desktop`, 1280x800.
        #[serde(default, alias = "viewport")]
        pub viewports: Viewports,
        /// Capture the whole height of the page, up to 16,384 pixels.
        #[serde(default)]
        pub full_page: bool,
        /// The colour scheme that the browser prefers. The default is `light`.
        pub color_scheme: Option<ColorScheme>,
        /// The same as `color_scheme = "dark"`.
        #[serde(default, alias = "dark")]
        pub dark_mode: bool,
        /// What a user does before the picture is taken.
        #[serde(default)]
        pub steps: Vec<Step>,
        /// A page or request that runs first. This one starts with the cookies and storage that it ended with.
        pub session: Option<String>,
        /// A Playwright storage state file, relative to the root: cookies and local storage.
        pub storage_state: Option<String>,
        /// Reasons that do not refuse this page, such as `redirected`.
        #[serde(default)]
        pub allow: Texts,
        /// Warnings that fail this page, such as `overflow`, or `"all"`.
        #[serde(default)]
        pub forbid: Texts,
        /// Compare each picture with the one that `harness baseline approve` stored.
        #[serde(default)]
        pub baseline: bool,
        /// The share of pixels that may differ from the baseline, from 0 (the default) to 0.5.
        #[cfg_attr(test, schemars(range(min = 0.0, max = 0.5)))]
        pub baseline_tolerance: Option<f64>,
        /// CSS selectors of elements to paint over in the picture and leave out of the comparison.
        #[serde(default)]
        pub mask: Texts,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum ColorScheme {
    Light,
    Dark,
}

impl Page {
    pub fn timeout(&self) -> Timeout {
        self.timeout.unwrap_or(web::DEFAULT_TIMEOUT)
    }

    pub fn viewports(&self) -> Vec<Viewport> {
        let Viewports(declared) = &self.viewports;
        if declared.is_empty() { vec![Viewport::desktop()] } else { declared.clone() }
    }

    pub fn is_dark(&self) -> bool {
        self.dark_mode || self.color_scheme == Some(ColorScheme::Dark)
    }

    pub fn allows(&self, reason: impl Borrow<Reason>) -> bool {
        self.allow.contains(&reason.borrow().to_string())
    }

    pub fn forbids(&self, warning: &WarningId) -> bool {
        self.forbid.iter().any(|word| word == "all" || *word == warning.to_string())
    }

    pub fn actions(&self) -> impl Iterator<Item = StepAction<'_>> {
        self.steps.iter().filter_map(Step::action)
    }

    /// Lists the paths that its steps answer in place of a server.
    pub fn mocks(&self) -> impl Iterator<Item = &str> {
        self.actions().filter_map(|action| match action {
            StepAction::Mock { path, .. } => Some(path),
            _ => None,
        })
    }

    /// Says whether the config gives what tells this page from any other.
    pub fn has_expectation(&self) -> bool {
        let last = self.steps.last().and_then(Step::action);
        !self.expect_text.is_empty()
            || self.expect_selector.iter().any(|selector| !matches_any_page(selector))
            || self.expect_status.expects_error()
            || matches!(last, Some(StepAction::ExpectText(_) | StepAction::WaitFor(_)))
    }

    pub(super) fn validate(&self) -> Validity {
        web::validate_path(&self.path)?;
        web::validate_allow(&self.allow, &ALLOWABLE)?;
        web::validate_filled("expect_text", &self.expect_text)?;
        web::validate_filled("expect_selector", &self.expect_selector)?;
        web::validate_filled("mask", &self.mask)?;
        if self.session.is_some() && self.storage_state.is_some() {
            let message = "`session` and `storage_state` each say what the page starts with";
            return refuse("session", message, "remove one of them");
        }
        if self.dark_mode && self.color_scheme == Some(ColorScheme::Light) {
            let message = "`dark_mode` contradicts `color_scheme`";
            return refuse("dark_mode", message, "remove one of them");
        }
        if self.baseline_tolerance.is_some_and(|share| !(0.0..=0.5).contains(&share)) {
            let message = "`baseline_tolerance` is a share of the pixels, from 0 to 0.5";
            let hint = "for one pixel in a thousand, write: baseline_tolerance = 0.001";
            return refuse("baseline_tolerance", message, hint);
        }
        let is_known = |word: &&String| {
            *word == "all" || WarningId::ALL.iter().any(|id| id.to_string() == **word)
        };
        if let Some(word) = self.forbid.iter().find(|word| !is_known(word)) {
            let hint = format!("`forbid` takes \"all\", or: {}", WarningId::ALL.iter().join(", "));
            return refuse("forbid", format!("\"{word}\" is not a warning"), hint);
        }
        let mut faults =
            (1..).zip(&self.steps).filter_map(|(number, step)| Some((number, step.fault()?)));
        if let Some((number, (cause, hint))) = faults.next() {
            return refuse("steps", format!("step {number} {cause}"), hint);
        }
        refuse_repeats("viewports", self.viewports.0.iter().map(|viewport| &viewport.name))?;
        refuse_repeats("steps", self.steps.iter().filter_map(|step| step.screenshot.as_ref()))
    }
}

fn matches_any_page(selector: &str) -> bool {
    matches!(selector.trim(), "*" | "html" | "body" | ":root")
}

/// These names become file names, also where the file system ignores case.
fn refuse_repeats<'a>(key: &'static str, names: impl Iterator<Item = &'a String>) -> Validity {
    let mut repeats = names.duplicates_by(|name| text::file_stem(name).to_lowercase());
    let Some(name) = repeats.next() else { return Ok(()) };
    refuse(key, format!("`{key}` names two pictures \"{name}\""), "give each its own name")
}
