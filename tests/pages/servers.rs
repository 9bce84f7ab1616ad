//! Servers and the browser: how they start, fail and end.

use std::{
    net::{TcpListener, TcpStream},
    process::{Child, Stdio},
};

use serde_json::json;

use super::{assert_outcomes, assert_says, page, serve_command, site};
use crate::common::{HARNESS, Sandbox, artifact, check, wait_until};

const REQUEST: &str = "[[request]]\nname = 'root'\npath = '/'\n";

/// A server that the test owns.
struct Stranger {
    process: Child,
    address: String,
}

impl Stranger {
    fn start(sandbox: &Sandbox) -> Self {
        let free = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        let mut command = sandbox.command("sh");
        command
            .args(["-c", &format!("exec {}", serve_command())])
            .env("PORT", free.port().to_string());
        let stranger = Self {
            process: command.stdout(Stdio::null()).spawn().unwrap(),
            address: free.to_string(),
        };
        wait_until("the server listens", || TcpStream::connect(free).is_ok());
        stranger
    }
}

impl Drop for Stranger {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

fn home(checks: &str) -> Sandbox {
    site(json!([{"path": "/", "body": "<h1>Home</h1>"}]), checks)
}

fn with_server(keys: &str, checks: &str) -> Sandbox {
    Sandbox::with_config(&format!("[[server]]\nname = 'web'\n{keys}\n{checks}"))
}

#[test]
fn a_fixed_port_that_already_answers_is_refused_and_left_alone() {
    let other_checkout = home("");
    let stranger = Stranger::start(&other_checkout);
    let url = format!("http://{}", stranger.address);
    let sandbox = home(&format!("url = '{url}'\n{}", page("home", "/", "")));
    assert_outcomes(&sandbox.json(&["verify"], 3), &["error port-taken"]);

    let reply = sandbox.json(&["verify", "--server-url", &url], 0);
    assert_eq!(check(&reply, "home")["external"], url);
    assert_says(&reply, "claim", "external");
    let declared = with_server(&format!("url = '{url}'"), REQUEST);
    assert_eq!(check(&declared.json(&["verify"], 0), "root")["external"], url);
    drop(stranger);
    assert_outcomes(&declared.json(&["verify"], 3), &["error server"]);
}

#[test]
fn a_proxy_is_used_except_for_loopback() {
    let (origin, proxy) = (home(""), site(json!([{"path": "*", "body": "Proxy"}]), ""));
    let (origin, proxy) = (Stranger::start(&origin), Stranger::start(&proxy));
    // This spelling leads to the same server, but harness does not take it for loopback.
    let remote = origin.address.replace("127.0.0.1", "[::ffff:127.0.0.1]");
    for (address, text) in [(&origin.address, "Home"), (&remote, "Proxy")] {
        let request = format!("{REQUEST}expect_text = '{text}'");
        let mut sandbox = with_server(&format!("url = 'http://{address}'"), &request);
        sandbox.set_env("HTTPS_PROXY", format!("http://{}", proxy.address));
        sandbox.json(&["verify"], 0);
    }
}

#[test]
fn without_a_browser_an_old_picture_is_no_pass() {
    let mut sandbox = home(&page("home", "/", ""));
    let reply = sandbox.json(&["verify"], 0);
    assert!(artifact(check(&reply, "home"), "screenshot").is_some());
    assert!(check(&reply, "home")["external"].is_null());
    for browser in ["/no/browser", "false"] {
        sandbox.set_env("HARNESS_BROWSER", browser);
        let reply = sandbox.json(&["verify"], 3);
        assert_outcomes(&reply, &["error browser"]);
        assert_says(check(&reply, "home"), "hint", "HARNESS_BROWSER");
        assert_eq!(artifact(check(&reply, "home"), "screenshot"), None);
    }
    assert_eq!(sandbox.verdict(), "error");
}

#[cfg(target_os = "linux")]
#[test]
fn the_browser_listens_on_no_port() {
    let sandbox = home(&page("home", "/", ""));
    let trace = sandbox.outside("trace");
    let harness = env!("CARGO_BIN_EXE_harness");
    sandbox.sh(&format!(
        "strace -f --seccomp-bpf -Y -yy -e trace=listen -o '{}' '{harness}' verify",
        trace.display()
    ));
    let trace = std::fs::read_to_string(trace).unwrap();
    let listeners = Vec::from_iter(trace.lines().filter(|line| line.contains("<TCP")));
    assert_eq!(listeners.len(), 1, "only the project's server listens: {listeners:?}");
}

#[test]
fn a_server_that_dies_or_stays_silent_is_reported_with_its_last_lines() {
    let reply = with_server("run = 'echo no database; exit 4'\ntimeout = '1h'", REQUEST)
        .json(&["verify"], 3);
    assert_says(check(&reply, "root"), "detail", "exited with code 4");
    assert_says(check(&reply, "root"), "excerpt", "no database");

    let reply =
        with_server("run = 'echo on http://localhost:5173; sleep 600'\ntimeout = '5s'", REQUEST)
            .json(&["verify"], 3);
    assert_says(check(&reply, "root"), "hint", "url = \"http://localhost:5173\"");

    let reply =
        site(json!([{"path": "/fatal", "exit": true}]), &page("fatal", "/fatal", "timeout = '1h'"))
            .json(&["verify"], 3);
    assert_outcomes(&reply, &["error server"]);
    assert_says(check(&reply, "fatal"), "excerpt", "out of database connections");
}

#[test]
fn a_server_starts_after_those_that_it_needs_and_is_told_their_address() {
    let run = json!(format!("echo \"api at $HARNESS_URL_API\"; {}", serve_command()));
    let config = format!(
        "[[server]]\nname = 'front'\nrun = {run}\nneeds = ['api']\nready = '/'\n[[server]]\nname = 'api'\nstatic = 'src'\n\
         {REQUEST}server = 'front'\n[[request]]\nname = 'file'\npath = '/app.txt'\nserver = 'api'\nexpect_text = 'one'"
    );
    let sandbox = Sandbox::with_config(&config);
    sandbox.write("routes.json", r#"[{"path": "/"}]"#);
    sandbox.json(&["verify"], 0);
    assert!(
        sandbox
            .sh("cat .harness/evidence/runs/*/*/server-*-front.log")
            .contains("api at http://127.0.0.1:")
    );
}

#[test]
fn the_file_server_serves_pages_and_keeps_dot_files_private() {
    let hidden = ["/.env", "/%2e%2e/harness.toml"].map(|path| {
        format!("[[request]]\nname = '{path}'\npath = '{path}'\nexpect_status = 404\n")
    });
    let pages = [
        page("home", "/", "expect_text = '订单'"),
        page("about", "/about", ""),
        page("docs", "/docs", ""),
        page("none", "/none", ""),
    ];
    let sandbox = with_server("static = 'site'", &(pages.concat() + &hidden.concat()));
    for (file, text) in [
        ("index.html", "订单"),
        ("about.html", "About"),
        ("docs/index.html", "Docs"),
        (".env", "KEY=1"),
    ] {
        sandbox.write(format!("site/{file}"), format!("<h1>{text}</h1>"));
    }
    assert_outcomes(
        &sandbox.json(&["verify"], 1),
        &["pass", "pass", "pass", "fallback http-status", "pass", "pass"],
    );
}

#[test]
fn the_server_and_the_browser_die_when_harness_is_killed_outright() {
    let routes = json!([{"path": "/", "body": "<h1>Home</h1><script src=/never.js></script>"}, {"path": "/never.js", "delay": 600}]);
    let mut sandbox = site(routes, &page("home", "/", "timeout = '1h'"));
    // Both then have this folder in their command lines.
    let mark = sandbox.outside("marked").display().to_string();
    std::fs::create_dir(&mark).unwrap();
    sandbox.set_env("TMPDIR", &mark);
    let config = sandbox
        .read("harness.toml")
        .replace("routes.json", &format!("routes.json {mark} >$OUTSIDE/requests"));
    sandbox.write("harness.toml", config);
    let marked =
        || sandbox.sh("ps -A -ww -o args=").lines().filter(|line| line.contains(&mark)).count();

    let mut harness = sandbox.command(HARNESS).arg("verify").stderr(Stdio::null()).spawn().unwrap();
    wait_until("the page is loading", || {
        std::fs::read_to_string(sandbox.outside("requests"))
            .is_ok_and(|log| log.contains("/never.js"))
    });
    assert!(marked() >= 2);
    harness.kill().unwrap();
    harness.wait().unwrap();
    wait_until("nothing is left", || marked() == 0);
}
