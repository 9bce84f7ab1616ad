//! When the servers that gates need start and end, and what their failure means.

use serde_json::json;

use super::{gate, server, statuses};
use crate::common::{Sandbox, artifact, check};

const REDIS: &str = "redis-server --bind 127.0.0.1 --port $PORT --save ''";
const CLI: &str = "redis-cli -p $HARNESS_DB_PORT";
const NEEDS_DB: &str = "needs = 'db'";

fn redis(more: &str) -> String {
    server("db", &format!("echo up >>$OUTSIDE/starts; {REDIS}"), &format!("ready = 'tcp'\n{more}"))
}

fn starts(project: &Sandbox) -> usize {
    project.read(project.outside("starts")).lines().count()
}

#[test]
fn a_server_keeps_its_state_for_one_round() {
    let config = [
        redis(""),
        gate("seed", &format!("{CLI} incr n"), "needs = 'db'\nstable_passes = 1"),
        gate("lint", "test -z \"$HARNESS_DB_PORT\"", ""),
        gate("unit", &format!("test $({CLI} incr n) = 2"), "needs = ['db', 'seed']"),
    ];
    for jobs in ["1", "3"] {
        let project = Sandbox::with_config(&config.concat());
        project.json(&["verify", "--jobs", jobs], 0);
        assert_eq!(starts(&project), 2);
        project.json(&["verify", "--only", "lint"], 0);
        assert_eq!(starts(&project), 2);
    }
}

#[test]
fn a_gate_beside_it_does_not_stop_a_server_that_is_in_use() {
    let slow = format!("until test -e $OUTSIDE/last; do sleep 0.05; done; {CLI} ping");
    let config = [
        redis(""),
        gate("slow", &slow, NEEDS_DB),
        gate("first", "true", ""),
        gate("last", "touch $OUTSIDE/last", ""),
    ];
    Sandbox::with_config(&config.concat()).json(&["verify", "--jobs", "2"], 0);
}

#[test]
fn servers_start_in_order_and_each_is_told_of_the_others() {
    let app = "test $STORE/$HARNESS_URL_DB = $HARNESS_DB_URL/$HARNESS_DB_URL; redis-cli -u $STORE ping; \
               cd src; python3 -m http.server --bind 127.0.0.1 $PORT";
    let fetch = "node -e 'fetch(process.env.HARNESS_MY_APP_URL).then(it => process.exit(+!it.ok))'";
    let config = [
        server("my-app", app, "needs = 'db'\nenv = { STORE = '${HARNESS_DB_URL}' }"),
        server("db", REDIS, "url = 'redis://127.0.0.1:$PORT/3'"),
        gate(
            "e2e",
            &fetch.replace("_URL", "_URL.replace(`localhost`, `127.0.0.1`)"),
            "needs = ['my-app', 'db']",
        ),
        "[[request]]\nname = 'file'\npath = '/app.txt'\n".into(),
    ];
    Sandbox::with_config(&format!("stable_passes = 1\n{}", config.concat())).json(&["verify"], 0);
}

#[test]
fn a_server_that_does_not_come_up_is_an_error_with_its_log_and_no_penalty() {
    for (ending, more, detail) in [
        ("exit 4", "", "exited with code 4"),
        ("sleep 600", "timeout = '3s'", "within 3s: its port is closed"),
    ] {
        let run = format!("echo up >>$OUTSIDE/starts; seq 100; echo disk is full; {ending}");
        let config = [
            server("db", &run, &format!("ready = 'tcp'\n{more}")),
            gate("a", "touch $OUTSIDE/ran", NEEDS_DB),
            gate("b", "touch $OUTSIDE/ran", NEEDS_DB),
            gate("lint", "true", ""),
        ];
        let project = Sandbox::with_config(&config.concat());
        project.harness(&["verify"]).exits(3).says(detail).says("disk is full");
        let reply = project.json(&["status"], 3);
        assert_eq!(statuses(&reply), "error error pass");
        let failed = check(&reply, "b");
        assert_eq!([&failed["reason"], &failed["required"]], [&json!("server"), &json!(2)]);
        assert!(project.read(artifact(failed, "log").unwrap()).starts_with("1\n2\n"));
        assert_eq!(starts(&project), 1);
        assert!(!project.outside("ran").exists());
    }
}

#[test]
fn a_server_that_dies_under_a_gate_is_an_error_whatever_the_gate_says() {
    for ending in ["exit 1", "sleep 3"] {
        let unit = gate("unit", &format!("{CLI} shutdown; {ending}"), NEEDS_DB);
        let reply = Sandbox::with_config(&(redis("") + &unit)).json(&["verify"], 3);
        assert_eq!(check(&reply, "unit")["reason"], "server");
    }
}

#[test]
fn an_external_server_is_on_the_record_without_its_password() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let place = listener.local_addr().unwrap();
    let url = format!("mysql://app:Fake-Pw-7731x@{place}/shop");
    let unit = gate(
        "unit",
        &format!("test $HARNESS_DB_PORT = {}; echo $HARNESS_DB_URL", place.port()),
        NEEDS_DB,
    );

    let fixed =
        Sandbox::with_config(&(server("db", "sleep 600", &format!("url = '{url}'")) + &unit));
    assert_eq!(check(&fixed.json(&["verify"], 3), "unit")["reason"], "port-taken");
    let replaced = fixed.json(&["verify", "--server-url", &format!("db={url}")], 0);
    let mut declared =
        Sandbox::with_config(&format!("[[server]]\nname = 'db'\nurl = '${{DB}}'\n{unit}"));
    declared.set_env("DB", &url);
    for (project, reply) in [(&fixed, replaced), (&declared, declared.json(&["verify"], 0))] {
        assert_eq!(check(&reply, "unit")["external"], format!("mysql://{place}/shop"));
        assert_eq!(project.sh("grep -rl Fake-Pw .harness || true"), "");
    }
}

#[test]
fn a_server_that_no_check_could_use_is_a_config_error() {
    for (keys, says) in [
        ("url = 'tcp://localhost'", "not an address with a host and a port"),
        ("url = 'redis://localhost:$PORT'", "beside `run`"),
        ("url = 'redis://localhost'\nready = '/health'", "ready = \"tcp\""),
        ("url = 'redis://localhost'", "has no server that speaks HTTP"),
    ] {
        let config =
            format!("[[server]]\nname = 'db'\n{keys}\n[[page]]\nname = 'home'\npath = '/'");
        Sandbox::with_config(&config).harness(&["status"]).exits(2).says(says);
    }
}
