//! The variables that no child may inherit.

use std::{
    ffi::{CStr, CString},
    path::Path,
};

pub const SIGNING_KEY_VARIABLE: &str = "HARNESS_SIGNING_KEY";
/// A gate gets its project's root in this, so that a harness inside it can tell that it is there.
pub const GATE_ROOT_VARIABLE: &str = "HARNESS_GATE_ROOT";

/// Git sets these inside its hooks, where they would point a child at the wrong repository or index.
const GIT_LOCATION_VARIABLES: [&str; 13] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_NAMESPACE",
    "GIT_PREFIX",
    "GIT_GRAFT_FILE",
    "GIT_SHALLOW_FILE",
    "GIT_REPLACE_REF_BASE",
    "GIT_INTERNAL_SUPER_PREFIX",
];

/// Gives what a program prints, if it succeeds.
pub fn output_of(folder: &Path, program: &str, arguments: &[&str]) -> Option<String> {
    scrubbed(&duct::cmd(program, arguments).dir(folder).stdin_null().stderr_null()).read().ok()
}

/// Gives the command without those variables.
pub fn scrubbed(command: &duct::Expression) -> duct::Expression {
    command.before_spawn(|command| {
        for name in GIT_LOCATION_VARIABLES.into_iter().chain([SIGNING_KEY_VARIABLE]) {
            command.env_remove(name);
        }
        Ok(())
    })
}

/// Moves the signing key out of this process's environment. The bytes are overwritten too, because
/// a gate could read them from `/proc/PID/environ` or `ps`.
///
/// # Safety
/// No other thread may be running.
pub unsafe fn take_signing_key() -> Option<String> {
    let name = CString::new(SIGNING_KEY_VARIABLE).ok()?;
    // SAFETY: with one thread, nothing else uses the environment, and its strings are writable.
    let key = unsafe {
        let value = libc::getenv(name.as_ptr());
        if value.is_null() {
            return None;
        }
        let key = CStr::from_ptr(value).to_string_lossy().into_owned();
        value.write_bytes(0, libc::strlen(value));
        std::env::remove_var(SIGNING_KEY_VARIABLE);
        key
    };
    // CI passes an empty value where it withholds a secret, as on a fork's pull request.
    Some(key).filter(|key| !key.trim().is_empty())
}
