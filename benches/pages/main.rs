//! Twenty pages, captured and judged by harness, beside Playwright's plain screenshots of them.

#[path = "../../tests/common/mod.rs"]
pub mod common;
#[path = "../support/mod.rs"]
pub mod support;

use std::net::TcpListener;

use axum::{Router, extract::Path, response::Html, routing::get};
use common::{HARNESS, Sandbox, repository_path};

const PAGES: usize = 20;
const STYLE: &str = "body { font: 15px sans-serif; margin: 0 } nav { background: #234; padding: 16px } \
                     a { color: #fff; margin: 12px } main { padding: 24px } td { padding: 6px 40px 6px 0 }";

fn main() {
    let (flags, wanted): (Vec<String>, Vec<String>) =
        std::env::args().skip(1).partition(|word| word.starts_with('-'));
    let is_wanted = wanted.is_empty() || wanted.iter().any(|word| word == "pages");
    // `cargo test --all-targets` starts benchmarks too, without this flag.
    if !is_wanted || !flags.iter().any(|flag| flag == "--bench") {
        return;
    }
    let base = serve();
    let paths: Vec<String> = (1..=PAGES).map(|number| format!("/orders/{number}")).collect();
    let pages: String = paths
        .iter()
        .map(|path| format!("[[page]]\nname = \"{path}\"\npath = \"{path}\"\n"))
        .collect();
    let mut project = Sandbox::with_config(&format!(
        "stable_passes = 1\n[[server]]\nname = \"web\"\nurl = \"{base}\"\n{pages}"
    ));
    let named = std::env::var("HARNESS_BROWSER").ok();
    let browsers = named.iter().map(String::as_str).chain([
        "chromium-headless-shell",
        "chromium",
        "google-chrome",
    ]);
    let browser = browsers.filter_map(|name| which::which(name).ok()).next();
    project.set_env("HARNESS_BROWSER", browser.expect("set HARNESS_BROWSER to a Chromium"));
    project.set_env("NODE_PATH", repository_path(".tools/javascript/node_modules"));
    let harness = || {
        let mut command = project.command(HARNESS);
        command.args(["verify", "--once"]);
        command
    };
    let playwright = |at_once: &str| {
        let mut command = project.command("node");
        command
            .arg(repository_path("benches/pages/screenshots.cjs"))
            .arg(project.outside("pictures"))
            .arg(at_once);
        command.args(paths.iter().map(|path| format!("{base}{path}")));
        command
    };
    support::print_heading();
    for (at_once, how, limit) in [("1", "in turn", 0.6), ("4", "four at once", 0.8)] {
        support::in_turn(7, harness, || playwright(at_once)).print(
            &format!("`verify --once`, {PAGES} pages"),
            &format!("playwright-core, plain screenshots {how}"),
            limit,
        );
    }
}

/// Each page has a stylesheet, a navigation bar and a table of 30 rows.
fn serve() -> String {
    let page = async |Path(number): Path<usize>| {
        let rows: String = (0..30)
            .map(|row| format!("<tr><td>{number}-{row}<td>Customer {row}<td>{}.50", row * number))
            .collect();
        Html(format!(
            "<!doctype html><title>Orders</title><link rel=stylesheet href=/style.css>\
             <nav><a href=/>Shop</a><a href=/orders/1>Orders</a></nav>\
             <main><h1>Orders, page {number}</h1><button>Export</button><table>{rows}</table></main>"
        ))
    };
    let app = Router::new()
        .route("/orders/{number}", get(page))
        .route("/style.css", get(async || ([("content-type", "text/css")], STYLE)));
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let base = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        runtime.block_on(async {
            axum::serve(tokio::net::TcpListener::from_std(listener).unwrap(), app).await
        })
    });
    base
}
