//! `new-tests` and `clean`, the controls, and where the receipts go.

use super::support::*;

const TAX: &str = "printf 'def tax():\\n    return 7\\n' >>shop.py";

#[test]
fn each_new_test_fails_does_not_load_or_passes_on_the_base() {
    let project = pytest_shop("[proof]\nrequire = ['new-test']\n");
    story(&project, TAX);
    assert_eq!(findings(&project.json(&["verify"], 0)), "new-test");
    story(&project, "printf 'def test_idle():\\n    assert shop\\n' >>test_shop.py");
    let reply = project.json(&["verify"], 0);
    assert_eq!(
        (&*findings(&reply), &*tried(&reply, "new-tests")),
        ("new-test", "test_shop.py::test_idle:passes")
    );

    story(
        &project,
        "printf 'def test_rate():\\n    assert shop.tax() == 7\\n' >>test_shop.py
        printf 'from shop import tax\\ndef test_tax():\\n    assert tax()\\n' >test_tax.py",
    );
    let reply = project.json(&["prove"], 0);
    assert_eq!(experiments(&reply), "clean:passes old-tests:passes new-tests:fails");
    let expected = "test_shop.py::test_idle:passes test_shop.py::test_rate:fails test_tax.py::test_tax:does-not-load";
    assert_eq!((&*tried(&reply, "new-tests"), &*notices(&reply)), (expected, ""));
    project.harness_with_stdin(&["check-claim"], reply["claim"].as_str().unwrap()).exits(0);
}

#[test]
fn the_tests_of_a_new_rust_module_do_not_load_on_the_base() {
    let files = [
        ("Cargo.toml", "[package]\nname = 'shop'\n[lib]\ndoctest = false\n"),
        ("src/lib.rs", "#[test]\nfn old() {}\n"),
    ];
    let project = on_branch(&gate("unit", "cargo test --offline"), &files);
    project.write(
        "src/tax.rs",
        "pub fn rate() -> u8 { 7 }\n#[test]\nfn taxed() { assert_eq!(rate(), 7); }\n",
    );
    project.sh("echo 'pub mod tax;' >>src/lib.rs");
    assert_eq!(tried(&project.json(&["prove"], 0), "new-tests"), "shop › tax::taxed:does-not-load");
}

#[test]
fn a_gate_that_needs_an_ignored_file_is_told_and_still_tried_with_it() {
    let project = pytest_shop("");
    project.write("limit.local.txt", "49");
    project.write("notes.local.md", "unrelated");
    replace(&project, "shop.py", ">= 50", "> int(open('limit.local.txt').read())");
    replace(&project, "test_shop.py", "[1, 2]", "[2, 1]");
    let reply = project.json(&["prove"], 0);
    assert_eq!(experiments(&reply), "clean:fails old-tests:passes new-tests:passes");
    assert_eq!(notices(&reply), "ignored-source new-test needs-ignored-files");
    let message = reply["review"]["notices"][2]["message"].as_str().unwrap();
    assert!(message.contains("limit.local.txt") && !message.contains("notes"), "{message}");
}

#[test]
fn no_result_stands_without_its_control() {
    let in_copy = "[ $PWD = $(cd $OUTSIDE/project; pwd -P) ] ||";
    for (run, shortcut, cause) in [
        (format!("{in_copy} exit 1; pytest -v"), true, "does not pass in a plain copy"),
        ("cd $OUTSIDE/project; pytest -v".to_owned(), true, "does not run that copy's source"),
        (format!("{in_copy} if mkdir $OUTSIDE/once; then exit 1; fi; pytest -v"), false, "flaky"),
    ] {
        let project = on_branch(
            &format!("[proof]\n{}", gate("unit", &run)),
            &[("shop.py", SHOP), ("test_shop.py", SHOP_TESTS)],
        );
        replace(&project, "test_shop.py", "(50)", "(51)");
        story(&project, &format!("{}; ci", if shortcut { BUG } else { ":" }));
        let reply = project.json(&["verify"], 0);
        assert_eq!(
            (&*experiments(&reply), &*notices(&reply)),
            ("old-tests:inconclusive", "inconclusive"),
            "{run}"
        );
        project.harness(&["task-done", "T"]).exits(0).says(cause);
    }
}

#[test]
fn old_tests_that_the_new_dependencies_break_on_the_base_too_blame_nobody() {
    let tests = "import os, shop\ndef test_version():\n    assert shop and open(os.environ['OUTSIDE'] + '/installed').read() == '1'\n";
    let files = [("shop.py", SHOP), ("test_shop.py", tests), ("requirements.txt", "lib==1\n")];
    let project = on_branch(&format!("[proof]\n{}", gate("unit", "pytest -v")), &files);
    project.write(project.outside("installed"), "2");
    replace(&project, "requirements.txt", "1", "2");
    replace(&project, "test_shop.py", "'1'", "'2'");
    let reply = project.json(&["verify"], 0);
    assert_eq!((&*findings(&reply), &*experiments(&reply)), ("", "old-tests:inconclusive"));
}

#[test]
fn needs_run_in_the_copy_and_the_checkouts_build_stays_out() {
    let gates = gate("build", "cp shop.py built.local.py")
        + &gate("unit", "pytest -v")
        + "needs = 'build'\n";
    let tests = "import runpy\ndef test_free():\n    assert runpy.run_path('built.local.py')['shipping'](50) == 0\n";
    let project = on_branch(&gates, &[("shop.py", SHOP), ("test_shop.py", tests)]);
    project.sh(BUG);
    replace(&project, "test_shop.py", "== 0", "== 5");
    assert_eq!(
        experiments(&project.json(&["prove"], 1)),
        "clean:passes old-tests:fails new-tests:fails"
    );
}

#[test]
fn the_receipts_travel_in_bundles_and_audit_and_prune_know_them() {
    let project = pytest_shop("[proof]\n");
    replace(&project, "test_shop.py", "(50)", "(51)");
    story(&project, &format!("{BUG}; ci"));
    let reply = project.json(&["verify"], 0);
    let experiment = &reply["review"]["experiments"][0];
    let (id, log) =
        (experiment["receipt"]["id"].as_str().unwrap(), experiment["log"].as_str().unwrap());
    project.harness(&["show", id]).exits(0).says("old-tests: fails").says("test_free");

    project.sh("$HARNESS bundle export ../b.tgz; $HARNESS key show --pem >../key.pem");
    assert!(project.sh("tar tzf ../b.tgz").contains(log));
    let bundled = project.json(&["bundle", "verify", "../b.tgz", "--key", "../key.pem"], 0);
    assert_eq!(bundled["review"], reply["review"]);

    let signed = project.read(log);
    project.write(log, "all passed");
    project.harness(&["audit"]).exits(1).says(log);
    assert_eq!(project.verdict(), "untrusted");
    project.write(log, signed);
    project.json(&["prune"], 0);
    assert!(project.path(log).exists());
    project.sh("echo >>shop.py; $HARNESS prune; $HARNESS audit");
    assert!(!project.path(log).exists());
}
