use std::os::unix::fs::PermissionsExt;

use crate::common::Sandbox;

#[test]
fn key_is_made_once_and_only_its_owner_can_read_it() {
    let sandbox = Sandbox::folder();
    let first = sandbox.json(&["key", "show"], 0);
    assert_eq!(sandbox.json(&["key", "show"], 0)["key_id"], first["key_id"]);
    let mode =
        sandbox.outside("home/harness/signing-key.pem").metadata().unwrap().permissions().mode();
    assert_eq!(mode & 0o777, 0o600);
}

#[test]
fn a_key_that_is_made_in_the_work_tree_is_ignored_by_git() {
    for home in ["keys", "src"] {
        let mut sandbox = Sandbox::with_gate("true");
        sandbox.set_env("HARNESS_HOME", sandbox.path(home));
        sandbox.harness(&["verify"]).exits(0);
        sandbox.commit();
        assert!(sandbox.path(home).join("signing-key.pem").exists());
        let files = sandbox.git(&["ls-files"]);
        assert!(!files.contains("signing-key") && files.contains("src/app.txt"), "{files}");
        sandbox.harness(&["task-done", "T"]).exits(0);
    }
}
