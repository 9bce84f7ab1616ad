//! Receipts as other tools see them.

use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::{Value, json};

use crate::{
    common::{Outcome, Sandbox, artifact, check},
    ledger::edit_payload,
};

fn decode(field: &Value) -> Vec<u8> {
    STANDARD.decode(field.as_str().unwrap()).unwrap()
}

fn envelope(project: &Sandbox, path: &str) -> Value {
    serde_json::from_str(&project.read(path)).unwrap()
}

fn statement(project: &Sandbox, reply: &Value) -> Value {
    let path = check(reply, "unit")["receipt"]["path"].as_str().unwrap();
    serde_json::from_slice(&decode(&envelope(project, path)["payload"])).unwrap()
}

/// Builds DSSE's signed message from the specification, and lets OpenSSL judge the signature.
fn openssl_verifies(project: &Sandbox, path: &str) -> bool {
    let envelope = envelope(project, path);
    let (kind, payload) = (envelope["payloadType"].as_str().unwrap(), decode(&envelope["payload"]));
    let header = format!("DSSEv1 {} {kind} {} ", kind.len(), payload.len());
    project.write(project.outside("message"), [header.as_bytes(), &payload].concat());
    project.write(project.outside("signature"), decode(&envelope["signatures"][0]["sig"]));
    project.sh("$HARNESS key show --pem > $OUTSIDE/key.pem");
    let arguments =
        "pkeyutl -verify -pubin -inkey key.pem -rawin -in message -sigfile signature".split(' ');
    Outcome::of(project.command("openssl").current_dir(project.outside("")).args(arguments)).code
        == Some(0)
}

#[test]
fn openssl_verifies_a_receipt_and_rejects_a_changed_one() {
    let project = Sandbox::with_gate("true");
    let verify = project.json(&["verify"], 0);
    let path = check(&verify, "unit")["receipt"]["path"].as_str().unwrap();
    assert!(path.ends_with(".intoto.jsonl") && project.read(path).lines().count() == 1);
    assert!(openssl_verifies(&project, path));
    edit_payload(&project, path, "\"exit_code\":0", "\"exit_code\":1");
    assert!(!openssl_verifies(&project, path));
}

#[test]
fn the_subjects_are_the_content_each_artifact_and_only_a_clean_commit() {
    let project = Sandbox::with_gate("echo hello");
    let verify = project.json(&["verify"], 0);
    let clean = statement(&project, &verify);
    assert_eq!(clean["_type"], "https://in-toto.io/Statement/v1");
    assert_eq!(
        verify["content"],
        format!("blake3:{}", clean["subject"][0]["digest"]["blake3"].as_str().unwrap())
    );
    assert_eq!(
        clean["subject"][1]["digest"],
        json!({"gitCommit": project.git(&["rev-parse", "HEAD"])})
    );
    let log = artifact(check(&verify, "unit"), "log").unwrap();
    assert_eq!(clean["subject"][2]["name"], log);
    assert_eq!(
        clean["subject"][2]["digest"]["sha256"],
        project.sh(&format!("openssl sha256 -r {log}"))[..64]
    );

    project.write("src/app.txt", "two");
    let dirty = statement(&project, &project.json(&["verify"], 0));
    assert!(!dirty["subject"].to_string().contains("gitCommit"));
    assert_eq!(dirty["predicate"]["head"], verify["head"]);
}

#[test]
fn a_receipt_holds_no_output_and_no_value_of_env() {
    let project = Sandbox::with_config(
        "[[gate]]\nname = 'unit'\nrun = 'cat words.txt; false'\nenv = { MODE = 'private-setting' }\n",
    );
    project.write("words.txt", "printed-words");
    let statement = statement(&project, &project.json(&["verify"], 1)).to_string();
    assert!(
        statement.contains("MODE")
            && !statement.contains("private-setting")
            && !statement.contains("printed-words"),
        "{statement}"
    );
}
