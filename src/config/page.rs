//! `[[page]]`.

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Action, Statuses, Step, Texts, Timeout, Viewport, check::check_table, http, validate::Fault,
    viewport::Viewports,
};
use crate::model::{reason, text};

const ALLOWABLE: [&str; 9] = [
    reason::HTTP_STATUS,
    reason::REDIRECTED,
    reason::NOT_A_PAGE,
    reason::ERROR_PAGE,
    reason::LOADING,
    reason::DUPLICATE,
    reason::CATCH_ALL,
    reason::PAGE_ERROR,
    reason::BROKEN_RESOURCE,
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
        /// A Playwright storage state file, relative to the root: cookies and local storage.
        pub storage_state: Option<String>,
        /// Reasons that do not refuse this page, such as `redirected`.
        #[serde(default)]
        pub allow: Texts,
        /// Compare each picture with the one that `harness baseline approve` stored.
        #[serde(default)]
        pub baseline: bool,
        /// The share of pixels that may differ from the baseline, from 0 (the default) to 0.5.
        #[schemars(range(min = 0.0, max = 0.5))]
        pub baseline_tolerance: Option<f64>,
        /// CSS selectors of elements to paint over in the picture and leave out of the comparison.
        #[serde(default)]
        pub mask: Texts,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ColorScheme {
    Light,
    Dark,
}

impl Page {
    pub fn timeout(&self) -> Timeout {
        self.timeout.unwrap_or(http::DEFAULT_TIMEOUT)
    }

    pub fn viewports(&self) -> Vec<Viewport> {
        if self.viewports.0.is_empty() {
            vec![Viewport::desktop()]
        } else {
            self.viewports.0.clone()
        }
    }

    pub fn is_dark(&self) -> bool {
        self.dark_mode || self.color_scheme == Some(ColorScheme::Dark)
    }

    pub fn allows(&self, reason: &str) -> bool {
        self.allow.iter().any(|allowed| allowed == reason)
    }

    /// Whether the config says what tells this page from any other.
    pub fn has_expectation(&self) -> bool {
        !self.expect_text.is_empty()
            || self.expect_selector.iter().any(|selector| !matches_any_page(selector))
            || self.expect_status.expects_error()
            || self.steps.last().is_some_and(|step| {
                matches!(step.action(), Some(Action::ExpectText(_) | Action::WaitFor(_)))
            })
    }

    pub(super) fn validate(&self) -> Result<(), Fault> {
        http::validate_path(&self.path)?;
        http::validate_allow(&self.allow, &ALLOWABLE)?;
        http::validate_filled("expect_text", &self.expect_text)?;
        http::validate_filled("expect_selector", &self.expect_selector)?;
        http::validate_filled("mask", &self.mask)?;
        if self.dark_mode && self.color_scheme == Some(ColorScheme::Light) {
            let message = "`dark_mode` contradicts `color_scheme`";
            return Err(Fault::new("dark_mode", message, "remove one of them"));
        }
        if self.baseline_tolerance.is_some_and(|share| !(0.0..=0.5).contains(&share)) {
            return Err(Fault::new(
                "baseline_tolerance",
                "`baseline_tolerance` is a share of the pixels, from 0 to 0.5",
                "for one pixel in a thousand, write: baseline_tolerance = 0.001",
            ));
        }
        for (index, step) in self.steps.iter().enumerate() {
            step.validate(index + 1)?;
        }
        refuse_repeats("viewports", self.viewports.0.iter().map(|viewport| &viewport.name))?;
        refuse_repeats("steps", self.steps.iter().filter_map(|step| step.screenshot.as_ref()))
    }
}

fn matches_any_page(selector: &str) -> bool {
    matches!(selector.trim(), "*" | "html" | "body" | ":root")
}

/// These names become file names, also where the file system ignores case.
fn refuse_repeats<'a>(
    key: &'static str,
    mut names: impl Iterator<Item = &'a String>,
) -> Result<(), Fault> {
    let mut taken = HashSet::new();
    match names.find(|name| !taken.insert(text::file_stem(name).to_lowercase())) {
        Some(name) => Err(Fault::new(
            key,
            format!("`{key}` names two pictures \"{name}\""),
            "give each its own name",
        )),
        None => Ok(()),
    }
}
