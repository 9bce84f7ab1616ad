use serde_json::{Value, json};

use crate::common::{Sandbox, check, repository_path};

/// `unit` fails while `$OUTSIDE/broken` exists.
pub const THREE_GATES: &str = "[[gate]]\nname = 'lint'\nrun = 'true'\ninputs = ['src/**']\n\
    [[gate]]\nname = 'unit'\nrun = 'echo checked; test ! -e \"$OUTSIDE/broken\"'\n\
    [[gate]]\nname = 'e2e'\nrun = 'true'\n";

/// Another machine, with a home and a key of its own.
pub fn clone_of(origin: &Sandbox, options: &[&str]) -> Sandbox {
    let clone = Sandbox::folder();
    clone.git(&[&["clone", "-q"], options, &[origin.root.to_str().unwrap(), "."]].concat());
    clone
}

/// The arguments with which `bundle verify` takes this machine's bundle and key.
fn export(job: &Sandbox, name: &str) -> [String; 3] {
    let [bundle, key] = [name, "key.pem"].map(|name| job.outside(name).display().to_string());
    job.harness(&["bundle", "export", &bundle]).exits(0);
    std::fs::write(&key, job.harness(&["key", "show", "--pem"]).stdout).unwrap();
    [bundle, "--key".into(), key]
}

#[track_caller]
fn judge(judge: &Sandbox, bundles: &[&[String]], code: i32) -> Value {
    let given = bundles.concat();
    let words: Vec<&str> =
        ["bundle", "verify"].into_iter().chain(given.iter().map(|word| &**word)).collect();
    judge.json(&words, code)
}

fn verified() -> (Sandbox, [String; 3]) {
    let sandbox = Sandbox::with_config(THREE_GATES);
    sandbox.harness(&["verify"]).exits(0);
    let bundle = export(&sandbox, "all.tar.gz");
    (sandbox, bundle)
}

#[test]
fn matrix_of_three_is_judged_in_a_crlf_clone_with_only_the_public_key() {
    let origin = Sandbox::with_config(THREE_GATES);
    let private = origin.sh("openssl genpkey -algorithm ed25519");
    let jobs = ["lint", "unit", "e2e"].map(|name| {
        let mut job = clone_of(&origin, &[]);
        job.set_env("HARNESS_SIGNING_KEY", &private);
        job.harness(&["verify", "--only", name]).exits(0);
        let bundle = export(&job, "job.tar.gz");
        (job, bundle)
    });
    let [(_, lint), (_, unit), (_, e2e)] = &jobs;
    let last = clone_of(&origin, &["--config", "core.autocrlf=true"]);
    assert_eq!(last.read("src/app.txt"), "one\r\n");
    let reply = judge(&last, &[lint, &unit[..1], &e2e[..1]], 0);
    assert_eq!(reply["verdict"], "stable");
    assert_eq!(reply["head"], origin.git(&["rev-parse", "HEAD"]));
    assert_eq!(check(&reply, "unit")["streak"], 2);
    assert_eq!(last.git(&["status", "--porcelain", "--ignored"]), "");
    assert!(!last.outside("home/harness/signing-key.pem").exists());

    let partial = judge(&last, &[lint, unit], 1);
    assert_eq!(
        (&partial["verdict"], &check(&partial, "e2e")["status"]),
        (&"missing".into(), &"missing".into())
    );
}

#[test]
fn failure_in_any_bundle_counts_in_any_order() {
    let origin = Sandbox::with_config(THREE_GATES);
    let (unlucky, lucky) = (clone_of(&origin, &[]), clone_of(&origin, &[]));
    unlucky.write(unlucky.outside("broken"), "");
    unlucky.harness(&["verify"]).exits(1);
    lucky.harness(&["verify", "--stable", "5"]).exits(0);
    let (bad, good) = (export(&unlucky, "a"), export(&lucky, "b"));
    for order in [[&bad[..], &good], [&good, &bad]] {
        let reply = judge(&origin, &order, 1);
        assert_eq!(reply["verdict"], "failed");
        assert_eq!(check(&reply, "unit")["reason"], "exit-code");
    }

    // The ledger that failed may go on to meet the raised requirement.
    unlucky.sh("rm \"$OUTSIDE/broken\"");
    unlucky.harness(&["verify"]).exits(0);
    let reply = judge(&origin, &[&bad, &export(&unlucky, "later")], 0);
    assert_eq!(
        (&check(&reply, "unit")["failures"], &check(&reply, "unit")["required"]),
        (&1.into(), &4.into())
    );
}

#[test]
fn passes_add_up_but_each_receipt_counts_once() {
    let origin = Sandbox::with_config(THREE_GATES);
    let (one, other) = (clone_of(&origin, &[]), clone_of(&origin, &[]));
    one.harness(&["verify", "--once"]);
    other.harness(&["verify", "--once"]);
    let (first, again) = (export(&one, "a"), export(&one, "b"));
    let reply = judge(&origin, &[&first, &first, &again], 1);
    assert_eq!(
        (&reply["verdict"], &check(&reply, "unit")["streak"]),
        (&"unstable".into(), &1.into())
    );
    judge(&origin, &[&first, &export(&other, "c")], 0);
}

#[test]
fn flake_on_earlier_content_still_raises_the_requirement() {
    let (sandbox, _) = verified();
    sandbox.sh("touch \"$OUTSIDE/broken\"; ! \"$HARNESS\" verify; rm \"$OUTSIDE/broken\"; echo two > src/app.txt");
    sandbox.commit();
    sandbox.harness(&["verify", "--once"]);
    sandbox.harness(&["verify", "--once"]);
    assert_eq!(check(&judge(&sandbox, &[&export(&sandbox, "b")], 1), "unit")["required"], 4);
}

#[test]
fn excuse_travels_with_the_bundle() {
    let sandbox = Sandbox::with_config(THREE_GATES);
    sandbox.sh("touch \"$OUTSIDE/broken\"; ! \"$HARNESS\" verify; rm \"$OUTSIDE/broken\"");
    sandbox.harness(&["excuse", "unit", "--reason", "the database was down"]).exits(0);
    sandbox.harness(&["verify"]).exits(0);
    let reply = judge(&sandbox, &[&export(&sandbox, "b")], 0);
    assert!(reply["claim"].as_str().unwrap().contains("the database was down"));
}

#[test]
fn bundle_is_judged_against_the_commit_and_not_the_work_tree() {
    let (sandbox, bundle) = verified();
    let verified_commit = sandbox.git(&["rev-parse", "HEAD"]);
    sandbox.harness(&["task-done", "T-1"]).exits(0);
    sandbox.commit();
    sandbox.write("harness.toml", "[[gate");
    judge(&sandbox, &[&bundle], 0);

    sandbox.write("harness.toml", THREE_GATES);
    sandbox.write("README", "new");
    sandbox.commit();
    let reply = judge(&sandbox, &[&bundle], 1);
    assert_eq!((&reply["verdict"], &reply["changed"][0]), (&"stale".into(), &"README".into()));
    assert_eq!(check(&reply, "lint")["status"], "pass");
    judge(&sandbox, &[&bundle, &["--sha".into(), verified_commit]], 0);
    let invented = judge(&sandbox, &[&bundle, &["--sha".into(), "1234567".into()]], 1);
    assert_eq!(invented["error"]["code"], "bad-commit");
}

#[test]
fn bundle_of_another_root_in_the_repository_does_not_count() {
    let mut sandbox = Sandbox::with_gate("true");
    sandbox.write("other/harness.toml", "[[gate]]\nname = 'unit'\nrun = 'false'");
    sandbox.commit();
    sandbox.harness(&["verify"]).exits(0);
    let bundle = export(&sandbox, "top");
    sandbox.root.push("other");
    assert_eq!(judge(&sandbox, &[&bundle], 1)["verdict"], "stale");
}

#[test]
fn narrow_inputs_still_follow_a_submodule_and_a_linked_config() {
    let library = Sandbox::with_gate("true");
    let sandbox =
        Sandbox::with_config("[[gate]]\nname = 'unit'\nrun = 'true'\ninputs = ['lib/src/**']\n");
    sandbox.git(&["submodule", "add", library.root.to_str().unwrap(), "lib"]);
    sandbox.sh("mv harness.toml real.toml; ln -s real.toml harness.toml");
    sandbox.commit();
    for edit in
        ["cd lib; echo two > src/app.txt; git commit -qam two", "echo 'min_tests = 0' >> real.toml"]
    {
        sandbox.harness(&["verify"]).exits(0);
        let bundle = export(&sandbox, "b");
        judge(&clone_of(&sandbox, &[]), &[&bundle], 0);
        sandbox.sh(edit);
        sandbox.commit();
        assert_eq!(judge(&sandbox, &[&bundle], 1)["verdict"], "stale", "{edit}");
    }
}

#[test]
fn only_the_given_keys_count() {
    let (sandbox, [bundle, ..]) = verified();
    let other = Sandbox::folder().harness(&["key", "show", "--pem"]).stdout;
    sandbox
        .harness(&["bundle", "verify", &bundle, "--key", &other])
        .exits(1)
        .says("untrusted")
        .says("no --key names");
    sandbox.harness(&["bundle", "verify", &bundle]).exits(2).says("--key");
    sandbox
        .harness(&["bundle", "verify", "absent.tar", "--key", &other])
        .exits(2)
        .says("absent.tar");
}

#[test]
fn any_edit_to_a_bundle_makes_it_untrusted() {
    let (sandbox, bundle) = verified();
    let edited = [sandbox.outside("edited.tar").display().to_string()];
    let repack = |edit: &str| {
        sandbox.sh(&format!("cd \"$OUTSIDE\"; rm -rf x; mkdir x; cd x; tar xf ../all.tar.gz; {edit}; tar cf ../edited.tar ."));
    };
    repack("true");
    judge(&sandbox, &[&edited, &bundle[1..]], 0);
    for edit in [
        "echo more >> \"$(find . -name '*.log' | head -1)\"",
        "rm \"$(find . -name '0*.intoto.jsonl' | head -1)\"",
        "rm manifest.intoto.jsonl",
        "cp test-result.intoto.jsonl manifest.intoto.jsonl",
        "echo > extra",
        "ln -s manifest.intoto.jsonl link",
    ] {
        repack(edit);
        assert_eq!(judge(&sandbox, &[&edited, &bundle], 1)["verdict"], "untrusted", "{edit}");
    }
}

#[test]
fn export_needs_evidence_on_a_clean_commit() {
    let sandbox = Sandbox::with_gate("true");
    let refusal =
        || sandbox.json(&["bundle", "export", "out/b.tar.gz"], 1)["error"]["code"].clone();
    assert_eq!(refusal(), "not-verified");
    sandbox.write("src/app.txt", "two");
    sandbox.harness(&["verify"]).exits(0);
    assert_eq!(refusal(), "uncommitted");
    assert!(!sandbox.path("out/b.tar.gz").exists());
    sandbox.commit();
    for _ in 0..2 {
        sandbox.harness(&["bundle", "export", "out/b.tar.gz"]).exits(0);
        assert_eq!(sandbox.verdict(), "stable");
    }
    sandbox.sh("echo more >> \"$(find .harness -name '*.log' | head -1)\"");
    assert_eq!(refusal(), "untrusted");
}

#[test]
fn summary_is_an_in_toto_test_result() {
    let sandbox = Sandbox::with_config(THREE_GATES);
    for (arguments, result, passed) in [
        (&["verify", "--only", "unit"][..], "WARNED", json!(["unit"])),
        (&["verify"], "PASSED", json!(["lint", "unit", "e2e"])),
    ] {
        sandbox.harness(arguments).exits(0);
        export(&sandbox, "b");
        let payload = sandbox.sh("tar xOf \"$OUTSIDE/b\" test-result.intoto.jsonl | cut -d'\"' -f8 | openssl base64 -d -A");
        let statement: Value = serde_json::from_str(&payload).unwrap();
        assert_eq!(statement["predicateType"], "https://in-toto.io/attestation/test-result/v0.1");
        assert_eq!(statement["predicate"]["result"], result);
        let lists = ["passedTests", "warnedTests", "failedTests"];
        assert_eq!(
            lists.map(|list| &statement["predicate"][list]),
            [&passed, &json!([]), &json!([])]
        );
        assert_eq!(
            statement["subject"][0]["digest"]["gitCommit"],
            sandbox.git(&["rev-parse", "HEAD"])
        );
    }
}

#[test]
fn golden_bundle_still_verifies() {
    let sandbox = Sandbox::folder();
    sandbox.copy_fixture("golden/bundle-v1/project");
    sandbox.git(&["init", "-q"]);
    sandbox.commit();
    let golden =
        |name| repository_path("fixtures/golden/bundle-v1").join(name).display().to_string();
    let reply =
        judge(&sandbox, &[&[golden("bundle.tar.gz"), "--key".into(), golden("key.pem")]], 0);
    let unit = check(&reply, "unit");
    assert_eq!(
        [&unit["streak"], &unit["required"], &unit["failures"], &unit["tests"]["passed"]],
        [4, 4, 1, 2]
    );
}

#[test]
fn the_judge_is_told_what_the_bundles_checkout_lacked() {
    let origin = Sandbox::with_config(THREE_GATES);
    origin.write("docs/a.md", "a");
    origin.commit();
    origin.sh("mkdir lib; git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),lib; git commit -qm lib");
    let claim_from = |script: &str| {
        let job = clone_of(&origin, &[]);
        job.sh(&format!("{script}; $HARNESS verify"));
        judge(&origin, &[&export(&job, "job.tar.gz")], 0)["claim"].to_string()
    };
    let (whole, sparse) = (claim_from("true"), claim_from("git sparse-checkout set src"));
    let submodule = "job.tar.gz came from, not checked: submodules that are not checked out (lib)";
    assert!(whole.contains(submodule) && !whole.contains("docs/a.md"), "{whole}");
    assert!(sparse.contains("leaves out, such as docs/a.md"), "{sparse}");
}
