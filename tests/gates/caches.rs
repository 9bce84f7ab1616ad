use super::*;

fn go(run: &str, settings: &str) -> Sandbox {
    let mut sandbox = project("go", run, settings);
    // Kept between runs of the suite, since a new cache compiles Go's standard library.
    sandbox.set_env("GOCACHE", format!("{}/go-cache", env!("CARGO_TARGET_TMPDIR")));
    sandbox
}

fn turbo(run: &str) -> Sandbox {
    let mut sandbox = project("turbo", run, "");
    sandbox.copy_fixture("gates/node");
    sandbox.sh("mv shop.test.mjs packages/shop");
    for quiet in ["TURBO_TELEMETRY_DISABLED", "TURBO_NO_UPDATE_NOTIFIER"] {
        sandbox.set_env(quiet, "1");
    }
    sandbox.write(".npmrc", "update-notifier=false\n");
    sandbox
}

#[test]
fn go_really_reruns_and_keeps_the_users_flags() {
    let mut sandbox = go("go vet ./... && go test -v ./...", "");
    sandbox.sh("go env -w GOFLAGS=-short; go test -v ./...");
    assert_eq!(passes(&sandbox)["tests"], counts(1, 0, 0));
    sandbox.sh("go env -u GOFLAGS");
    sandbox.set_env("GOFLAGS", "-short");
    assert!(!log(&sandbox, &passes(&sandbox)).contains("(cached)"));
}

#[test]
fn a_go_cache_that_stays_on_is_a_replay() {
    let sandbox = go("GOFLAGS= go test -short ./...", "");
    sandbox.sh("go test -short ./...");
    fails(&sandbox, "replayed");
}

#[test]
fn plain_go_test_passes_without_counts_and_names_the_flag() {
    assert_eq!(passes(&go("go test -short ./...", ""))["tests"], Value::Null);
    go("go test -short ./...", "min_tests = 1").harness(&["verify"]).exits(1).says("go test -json");
}

#[test]
fn turborepo_really_reruns() {
    let sandbox = turbo("turbo run test");
    sandbox.sh("turbo run test");
    let unit = passes(&sandbox);
    assert_eq!(unit["tests"], counts(1, 0, 0));
    assert!(!log(&sandbox, &unit).contains("cache hit"));
}

#[test]
fn a_turborepo_cache_that_stays_on_is_a_replay() {
    let sandbox = turbo("env -u TURBO_FORCE turbo run test");
    passes(&sandbox);
    fails(&sandbox, "replayed");
}

#[test]
fn a_gradle_task_that_is_up_to_date_is_a_replay() {
    let sandbox = gate(replay("variants/gradle--up-to-date.txt"), "");
    fails(&sandbox, "replayed");
    sandbox.harness(&["verify"]).says("cleanTest");
}
