//! Commands that keep both a test run's output and its exit code from harness.

use std::path::Path;

use super::{
    dropped_codes::drops_code,
    programs::{package_script, runs_tests},
    steps::{Step, steps},
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Silence {
    /// A failure might go unseen.
    Possible,
    /// The command ends by running tests, with their output sent away and their exit code dropped.
    Certain,
}

/// This is asked only of a command whose output showed no test runner.
pub fn silence(command: &str, cwd: &Path) -> Option<Silence> {
    let steps = steps(command);
    let script = if let [only] = &steps[..] { package_script(only, cwd) } else { None };
    of_steps(&steps).or_else(|| of_steps(&self::steps(&script?.own)))
}

fn of_steps(steps: &[Step]) -> Option<Silence> {
    let is_muted = |step: &Step| step.text.replace("2>", "").contains('>');
    match steps {
        [.., run, _] if drops_code(&steps[steps.len() - 2..]) && runs_tests(run) => {
            Some(if is_muted(run) { Silence::Certain } else { Silence::Possible })
        }
        [run, _] if drops_code(steps) && is_muted(run) => Some(Silence::Possible),
        _ => {
            let from_the_tests = &steps[steps.iter().position(runs_tests)?..];
            let is_lax = steps.iter().any(|step| step.text == "set +e");
            (is_lax || from_the_tests.windows(2).any(drops_code)).then_some(Silence::Possible)
        }
    }
}
