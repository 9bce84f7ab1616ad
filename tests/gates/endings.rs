use super::*;

#[test]
fn watch_mode_times_out_with_a_hint() {
    let sandbox = project("node", "node --test --watch shop.test.mjs", "timeout = '2s'");
    sandbox.harness(&["verify"]).exits(1).says("watch mode");
    assert_eq!(check(&sandbox.json(&["status"], 1), "unit")["reason"], "timeout");
}

#[test]
fn a_closed_pipe_is_forgiven_to_a_program_that_only_prints() {
    let long = "echo \"$(seq 50000)\" | grep -q 1";
    let sandbox = gate(format!("yes | tr y n | head -n 1 && {long}\necho end"), "");
    assert_eq!(log(&sandbox, &passes(&sandbox)), "n\nend\n");
    for run in ["yes | head -n 1; false", "cat nothing | head -n 1", "yes | grep -qm 1 y | false"] {
        assert_eq!(fails(&gate(run, ""), "exit-code")["exit_code"], 1, "{run}");
    }
}

#[test]
fn a_check_that_a_closed_pipe_cut_off_fails() {
    let sandbox = gate("sh -c 'while :; do echo ok; done' | cat | head -n 1", "");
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

#[test]
fn a_failure_inside_an_and_list_fails_the_gate_from_any_line() {
    let fail = "sh -c 'exit 4'";
    for script in [
        "F && echo built\necho end",
        "echo a && F && echo b; echo end",
        "F &&\n  echo built # why\n\n# next\necho end",
        "F | cat && echo built\necho end",
        "for i in 1 2; do F && echo built; done\necho end",
        "if true; then\n  F && echo built\nfi\necho end",
        "f() {\n  F && echo built\n  echo late\n}\nf",
        "echo \"$(pwd)\"\nF && echo built\ncat <<E\nend\nE",
    ] {
        let sandbox = gate(script.replace('F', fail), "");
        let unit = fails(&sandbox, "exit-code");
        assert_eq!(unit["exit_code"], 4, "{script}");
        assert!(log(&sandbox, &unit).contains("inside `a && b`"), "{script}");
    }
}

#[test]
fn an_and_list_that_is_a_condition_fails_nothing() {
    for (script, printed) in [
        ("[ -f .env ] && . ./.env\necho end", "end\n"),
        ("command -v absent && absent\necho end", "end\n"),
        ("if F && F; then echo yes; fi\necho end", "end\n"),
        ("F && echo yes || echo no\necho end", "no\nend\n"),
        ("for i in 1 2; do F && break; echo again; done", "again\nagain\n"),
        ("F && ok=1\necho end", "end\n"),
        ("F && echo yes\necho $?", "4\n"),
        ("set +e\nF && echo yes\necho end", "end\n"),
        ("echo 'a && b; c' && for i in 1; do echo $i; done", "a && b; c\n1\n"),
        ("echo \"$(echo \"a && b; c\")\"", "a && b; c\n"),
        ("cat <<E\na && b\nc\nE", "a && b\nc\n"),
        ("case x in\n y) echo a && echo b ;;\n x) echo x ;;\nesac", "x\n"),
    ] {
        let sandbox = gate(script.replace('F', "sh -c 'exit 4'"), "");
        assert_eq!(log(&sandbox, &passes(&sandbox)), printed, "{script}");
    }
}

#[test]
fn a_verify_inside_a_gate_is_refused_without_waiting() {
    let sandbox = gate("$HARNESS verify", "timeout = '60s'");
    assert!(log(&sandbox, &fails(&sandbox, "exit-code")).contains("inside a gate"));
}
