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
