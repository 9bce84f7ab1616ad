use super::*;

#[test]
fn watch_mode_times_out_with_a_hint() {
    let sandbox = project("node", "node --test --watch shop.test.mjs", "timeout = '2s'");
    sandbox.harness(&["verify"]).exits(1).says("watch mode");
    assert_eq!(check(&sandbox.json(&["status"], 1), "unit")["reason"], "timeout");
}

#[test]
fn a_pipe_closed_early_gets_a_hint() {
    let sandbox = gate("yes | head -n 1", "");
    sandbox.harness(&["verify"]).exits(1).says("SIGPIPE").says("| head");
    assert_eq!(fails(&sandbox, "exit-code")["exit_code"], 141);
}

#[test]
fn a_killed_command_fails() {
    fails(&gate("kill -KILL $$", ""), "exit-code");
}

#[test]
fn a_gate_that_cannot_run_is_an_error() {
    for (run, settings, reason) in [
        ("no-such-command", "", "exit-code"),
        ("./src/app.txt", "", "exit-code"),
        ("true", "shell = 'no-such-shell'", "no-shell"),
        ("true", "shell = '/no/such/shell'", "spawn"),
        ("true", "cwd = 'nowhere'", "no-cwd"),
    ] {
        expect(&gate(run, settings), "error", Some(reason));
    }
}

#[test]
fn failing_tests_stay_a_failure_whatever_the_exit_code() {
    fails(&gate(format!("{}; exit 127", replay("console/mocha--mixed.txt")), ""), "exit-code");
}

#[test]
fn a_failed_precondition_is_an_error_and_stops_the_gate() {
    let sandbox =
        gate("touch $OUTSIDE/ran", "precondition = 'echo no database; test -e $OUTSIDE/up'");
    let unit = expect(&sandbox, "error", Some("precondition"));
    assert!(log(&sandbox, &unit).contains("\nno database\n") && !sandbox.outside("ran").exists());
    sandbox.write(sandbox.outside("up"), "");
    passes(&sandbox);
    assert!(sandbox.outside("ran").exists());
}

#[test]
fn a_gate_gets_its_folder_and_variables_and_no_stdin() {
    let sandbox = gate("cat; echo \"$CI $MODE\" *", "cwd = 'src'\nenv = { MODE = 'fast' }");
    let unit = passes(&sandbox);
    assert_eq!(log(&sandbox, &unit), "true fast app.txt\n");
    assert_eq!(unit["artifacts"][0]["role"], "log");
}

#[test]
fn a_daemon_that_holds_the_pipe_is_not_waited_for() {
    let sandbox = gate("(trap '' TERM; sleep 120; touch $OUTSIDE/outlived) & echo started", "");
    assert_eq!(log(&sandbox, &passes(&sandbox)), "started\n");
    assert!(!sandbox.outside("outlived").exists());
}

#[test]
fn counting_reads_the_part_that_the_log_leaves_out() {
    let filler = "head -c 34000000 /dev/zero | tr '\\0' x; echo";
    let run = format!("{filler}; {}; {filler}", replay("console/jest--mixed.txt"));
    let sandbox = gate(run, "");
    let unit = fails(&sandbox, "masked-failure");
    assert_eq!(unit["tests"], counts(8, 2, 3));
    assert!(!log(&sandbox, &unit).contains("Tests:"));
}
