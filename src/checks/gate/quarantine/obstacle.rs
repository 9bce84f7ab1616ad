//! What an exit code could hide, beside the quarantined failures.

use crate::model::text;

#[derive(Clone, Debug, PartialEq)]
pub enum Obstacle {
    Crashed,
    /// It may come with the way to get counts.
    Uncounted(Option<&'static str>),
    Broken(&'static str),
    Unnamed {
        counted: u64,
    },
    Namesakes(String),
    NonePassed,
    /// This command stands beside the runner, and did not run or may have failed too.
    OtherCommand(String),
    /// This program starts commands that harness can't see.
    Starter(&'static str),
    /// It comes with what stops the runner, and how to turn that off.
    Stops {
        cause: String,
        remedy: &'static str,
    },
    Threshold,
}

const SPLIT: &str = "give the test runner an entry of its own, as in run = [\"pytest\", \"flake8\"], or a gate of its own";

impl Obstacle {
    /// Gives the cause and the next step.
    pub fn words(&self) -> (String, String) {
        let (cause, hint): (&str, &str) = match self {
            Self::Crashed => (
                "the runner did not finish the suite",
                "fix or skip the test that ends the process",
            ),
            Self::Uncounted(way) => {
                ("its counts are unknown", way.unwrap_or("declare a `junit` report"))
            }
            Self::Broken(what) => (what, "fix that, since only a test can be quarantined"),
            Self::Unnamed { counted } => (
                &format!(
                    "it counts {}, and not each is one of those tests",
                    text::plural(*counted, "failure")
                ),
                "fix the failing hook or file that the log shows, and give tests of one name different names",
            ),
            Self::Namesakes(names) => {
                (&format!("another test has the same name: {names}"), "give each its own name")
            }
            Self::NonePassed => ("no test passed", "fix a test, or add one that passes"),
            Self::OtherCommand(command) => (
                &format!("that exit code could hide how `{}` fares", text::shorten(command, 80)),
                SPLIT,
            ),
            Self::Starter(name) => (&format!("{name} may have left other commands out"), SPLIT),
            Self::Stops { cause, remedy } => {
                (&format!("the runner stops at a failure ({cause})"), remedy)
            }
            Self::Threshold => (
                "that exit code could hide a missed coverage threshold",
                "check the threshold in an entry of its own, as in run = [\"pytest --cov\", \"coverage report --fail-under 80\"]",
            ),
        };
        (cause.to_owned(), hint.to_owned())
    }
}
