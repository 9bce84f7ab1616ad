//! Failures that are not this change's: a red main, and someone else's flake.

mod evidence;
mod flakes;
mod hiding;

use serde_json::Value;

use crate::{common::Sandbox, proof::support::*};

pub const RED: &str = "test_pay.py::test_rounding";
const RED_TEST: &str = "def test_rounding():\n    assert round(2.5) == 3\n";

/// Is on a branch of a main whose `RED` test fails.
pub fn red_main(config: &str) -> Sandbox {
    on_branch(config, &[("shop.py", SHOP), ("test_shop.py", SHOP_TESTS), ("test_pay.py", RED_TEST)])
}

#[track_caller]
fn quarantine(project: &Sandbox, arguments: &[&str], code: i32) -> Value {
    project.json(&[&["quarantine", "unit", "--reason", "red on main"], arguments].concat(), code)
}

fn entry(test: &str) -> String {
    format!("quarantine = [{{ test = '{test}', reason = 'red', until = 2999-01-31 }}]\n")
}
