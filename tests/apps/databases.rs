//! A real PostgreSQL and a real Redis: how they end, and experiments that need them.

use std::{path::Path, process::Stdio};

use super::{gate, server};
use crate::{
    common::{HARNESS, Sandbox, wait_until},
    recipes::database_project,
};

fn edit_config(project: &Sandbox, from: &str, to: &str) {
    let config = project.read("harness.toml");
    assert!(config.contains(from), "{config}");
    project.write("harness.toml", config.replace(from, to));
}

#[test]
fn postgres_is_ready_when_it_takes_queries_and_gets_the_time_to_stop_cleanly() {
    let project = database_project();
    // As a standby it turns every client away, until the trigger lets it finish its recovery.
    let slow_start = r#"$as touch "$data/standby.signal"
(sleep 1; until $as pg_ctl -D "$data" promote; do sleep 0.1; done) &
trap 'sleep 3; pg_controldata "$data" >$OUTSIDE/control; rm -rf "$data"; trap - EXIT' TERM
$as postgres -c hot_standby=off"#;
    edit_config(&project, "$as postgres", slow_start);
    let reply = project.harness(&["verify", "--only", "migrate", "--once", "--json"]).json();
    assert_eq!(super::statuses(&reply), "pass", "{reply:#}");
    let log = project.sh("cat .harness/evidence/runs/*/*/server-*-db.log");
    assert!(log.contains("FATAL:  the database system is"), "{log}");
    assert!(project.read(project.outside("control")).contains(" shut down\n"));
}

#[test]
fn both_die_when_harness_is_killed_outright() {
    let project = database_project();
    let hang = r#"psql "$DATABASE_URL" -Atc 'select pid from pg_stat_activity' >$OUTSIDE/pids
data=$(psql "$DATABASE_URL" -Atc 'show data_directory'); head -1 "$data/postmaster.pid" >>$OUTSIDE/pids
redis-cli -u "$REDIS_URL" info server | tr -d '\r' | sed -n 's/^process_id://p' >>$OUTSIDE/pids
echo "$data" >$OUTSIDE/data.new; mv $OUTSIDE/data.new $OUTSIDE/data
psql "$DATABASE_URL" -c 'select pg_sleep(600)'"#;
    project.write("test.sh", hang);
    let mut harness = project.command(HARNESS).arg("verify").stderr(Stdio::null()).spawn().unwrap();
    wait_until("the gate runs", || project.outside("data").exists());
    let alive = || project.sh("ps -o pid= -p $(paste -sd, $OUTSIDE/pids) || true").lines().count();
    assert!(alive() >= 3);
    harness.kill().unwrap();
    harness.wait().unwrap();
    wait_until("nothing is left", || alive() == 0);
    let data = project.read(project.outside("data"));
    wait_until("the data is removed", || !Path::new(data.trim()).exists());
}

#[test]
fn an_experiment_starts_the_servers_in_its_copy() {
    // Redis serves what the source held when it started, so a server of the checkout would pass.
    let run = "echo \"set price $(cat src/app.txt)\" >$OUTSIDE/load; \
               exec redis-server --bind 127.0.0.1 --port $PORT --save ''";
    let load = gate("load", "redis-cli -p $HARNESS_DB_PORT <$OUTSIDE/load", "needs = 'db'");
    let unit = gate("unit", "sh tests/price.sh", "needs = ['db', 'load']");
    let config = ["stable_passes = 1\n", &server("db", run, "ready = 'tcp'"), &load, &unit];
    let project = Sandbox::with_config(&config.concat());
    let expect = |price: &str| {
        let compare = format!("test \"$(redis-cli -p $HARNESS_DB_PORT get price)\" = {price}");
        let test = format!(
            "echo 1..1; {compare} && echo 'ok 1 - price' && exit; echo 'not ok 1 - price'; exit 1"
        );
        project.write("tests/price.sh", test);
        project.write("src/app.txt", price);
        project.commit();
    };
    expect("one");
    project.git(&["checkout", "-qb", "task"]);
    expect("two");
    let reply = project.json(&["prove"], 1);
    let experiments = reply["review"]["experiments"].as_array().unwrap().iter();
    let of_unit = experiments.filter(|it| it["check"] == "unit");
    let mut results = Vec::from_iter(
        of_unit.map(|it| format!("{} {}", it["kind"], it["result"]).replace('"', "")),
    );
    results.sort();
    assert_eq!(results, ["clean passes", "new-tests fails", "old-tests fails"], "{reply:#}");
}
