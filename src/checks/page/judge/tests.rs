//! The judge as a table, with no browser. The cases are model-labelled.

use serde_json::{Value, json};

use super::{Expectations, Moment, caveat, check_page};
use crate::{
    checks::{
        browser::Traffic,
        failure::Failure,
        page::{
            facts::{
                ElementKind::{self, *},
                PageFacts, Rect, Survey, TextBlock,
                TextRole::{self, *},
                VisibleElement, Zone,
            },
            route::Route,
        },
        site::Site,
    },
    config::Page,
};

const BASE: &str = "http://localhost:3000";
const SENTENCE: &str = "Twelve orders came in this week, and three of them are still open.";
const BUG: &str = "TypeError: Cannot read properties of undefined (reading 'map')";
const TRACE: &str = "    at render (/app/src/orders.js:12:7)\n    at main (/app/src/main.js:3:1)";

/// What was seen when `/orders` was asked for. Its traffic is made of the browser's own events.
struct Seen {
    facts: PageFacts,
    config: &'static str,
    moment: Moment,
}

/// The document of `path` came with this status, and shows nothing yet.
fn served(path: &str, status: u16) -> Seen {
    let url = format!("{BASE}{path}");
    let mut survey = Survey { url, content_type: "text/html".into(), ..Survey::default() };
    survey.activity.parsed = true;
    let (traffic, window) = (Traffic::new("top".into()), rect(1280.0, 800.0));
    let facts = PageFacts { traffic, survey, window, ink: None };
    let seen = Seen { facts, config: "", moment: Moment::End };
    let frame = json!({"frame": {"id": "top", "loaderId": "first"}});
    seen.fetched("Document", path, status).event("Page.frameNavigated", frame)
}

fn empty() -> Seen {
    served("/orders", 200)
}

fn titled(title: &str) -> Seen {
    empty().text(Heading, title)
}

fn healthy() -> Seen {
    titled("Orders").text(Prose, SENTENCE)
}

fn navigation() -> Seen {
    let link = |seen: Seen, name| seen.text(Control, name).last(|it| it.zone = Zone::Surround);
    ["Home", "Orders", "Settings"].into_iter().fold(empty(), link)
}

fn rect(w: f64, h: f64) -> Rect {
    Rect { x: 0.0, y: 0.0, w, h }
}

impl Seen {
    fn config(self, config: &'static str) -> Self {
        Self { config, ..self }
    }

    fn on_the_way(self) -> Self {
        Self { moment: Moment::OnTheWay, ..self }
    }

    fn survey(mut self, edit: impl FnOnce(&mut Survey)) -> Self {
        edit(&mut self.facts.survey);
        self
    }

    fn text(self, role: TextRole, text: &str) -> Self {
        let block = TextBlock {
            text: text.into(),
            rect: rect(300.0, 20.0),
            size: if role == Heading { 32.0 } else { 16.0 },
            bounds: rect(300.0, 20.0),
            role,
            ..TextBlock::default()
        };
        self.survey(|survey| survey.blocks.push(block))
    }

    fn last(self, edit: impl FnOnce(&mut TextBlock)) -> Self {
        self.survey(|survey| edit(survey.blocks.last_mut().unwrap()))
    }

    fn in_front(self, role: TextRole, text: &str) -> Self {
        self.text(role, text).last(|block| block.is_layer = true)
    }

    fn drawn(self, count: usize, kind: ElementKind, w: f64, h: f64) -> Self {
        let element = |_| VisibleElement {
            kind,
            rect: rect(w, h),
            zone: Zone::Other,
            stage: 0.0,
            value: String::new(),
            is_moving: false,
        };
        self.survey(|survey| survey.elements.extend((0..count).map(element)))
    }

    fn event(mut self, method: &str, params: Value) -> Self {
        self.facts.traffic.note(method, &params);
        self
    }

    /// Starts a request, and gives its id.
    fn asked(self, kind: &str, address: &str) -> (Self, String) {
        let url =
            if address.starts_with('/') { format!("{BASE}{address}") } else { address.into() };
        let id = self.facts.traffic.exchanges.len().to_string();
        let mut params = json!({"requestId": id, "loaderId": "first", "frameId": "top"});
        (params["type"], params["request"]) = (json!(kind), json!({"method": "GET", "url": url}));
        (self.event("Network.requestWillBeSent", params), id)
    }

    fn answered(self, kind: &str, address: &str, status: u16, mime: &str) -> Self {
        let (seen, id) = self.asked(kind, address);
        let response = json!({"requestId": id, "response": {"status": status, "mimeType": mime}});
        let seen = seen.event("Network.responseReceived", response);
        seen.event("Network.loadingFinished", json!({"requestId": id}))
    }

    fn fetched(self, kind: &str, address: &str, status: u16) -> Self {
        self.answered(kind, address, status, "text/plain")
    }

    fn lost(self, kind: &str, address: &str, error: &str) -> Self {
        let (seen, id) = self.asked(kind, address);
        seen.event("Network.loadingFailed", json!({"requestId": id, "errorText": error}))
    }

    fn unreachable(self) -> Self {
        let frame =
            json!({"id": "top", "loaderId": "first", "unreachableUrl": self.facts.survey.url});
        self.event("Page.frameNavigated", json!({"frame": frame}))
    }

    fn threw(self, text: &str) -> Self {
        let details = json!({"exceptionId": 1, "exception": {"description": text}});
        self.event("Runtime.exceptionThrown", json!({"exceptionDetails": details}))
    }

    fn logged(self, text: &str) -> Self {
        let call = json!({"type": "error", "args": [{"subtype": "error", "description": text}]});
        self.event("Runtime.consoleAPICalled", call)
    }

    fn judged(&self) -> Result<(), Failure> {
        let table = format!("name = 'orders'\npath = '/orders'\n{}", self.config);
        let (page, site): (Page, _) = (toml::from_str(&table).unwrap(), site());
        let route = Route::new(site.url(&page.path));
        let expected =
            Expectations { page: &page, site: &site, route: &route, moment: self.moment };
        check_page(&self.facts, &expected)
    }
}

fn site() -> Site {
    Site::new(BASE.parse().unwrap())
}

/// Each case names its status and reason, or "pass".
#[track_caller]
fn assert_table<const N: usize>(cases: [(&str, &str, Seen); N]) {
    let wrong = cases.iter().filter_map(|(expected, name, seen)| {
        let (found, detail) = match seen.judged() {
            Ok(()) => ("pass".to_owned(), String::new()),
            Err(failure) => (format!("{} {}", failure.status, failure.reason), failure.detail),
        };
        (found != *expected).then(|| format!("{name}: {found}, not {expected} ({detail})"))
    });
    assert_eq!(wrong.collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn the_document_must_be_the_one_that_was_asked_for() {
    let (status, moved) = ("fallback http-status", "fallback redirected");
    let at = |path, status| served(path, status).text(Heading, "Welcome");
    let of_type = |kind: &str| healthy().survey(|it| it.content_type = kind.into());
    assert_table([
        ("pass", "a healthy page", healthy()),
        (status, "a server error", at("/orders", 500)),
        (status, "an error without a body", served("/orders", 404).unreachable()),
        ("pass", "not modified", at("/orders", 304)),
        ("pass", "an expected status", at("/orders", 404).config("expect_status = 404")),
        (moved, "a login page", at("/login", 200)),
        ("pass", "an allowed redirect", at("/login", 200).config("allow = ['redirected']")),
        ("pass", "a login page between steps", at("/login", 200).on_the_way()),
        ("pass", "a language and a slash", at("/de/orders/", 200)),
        ("fallback browser-error", "the browser's own page", empty().unreachable()),
        ("fallback not-a-page", "plain text", of_type("text/plain")),
        ("fallback not-a-page", "JSON sent as HTML", empty().text(Prose, "{\"orders\": []}")),
        ("pass", "XHTML", of_type("application/xhtml+xml")),
        ("fail timeout", "still being parsed", healthy().survey(|it| it.activity.parsed = false)),
    ]);
}

#[test]
fn an_error_in_place_of_the_content_differs_from_talk_of_errors() {
    let (error, overlay) = ("fallback error-page", "fallback error-overlay");
    let failed = || healthy().in_front(Heading, BUG).in_front(Code, "src/orders.tsx:12:7");
    let codes = titled("API").text(Item, "404: page not found").text(Item, "500: server error");
    assert_table([
        (overlay, "a known overlay", healthy().survey(|it| it.overlay = Some(BUG.into()))),
        (overlay, "an unknown overlay", failed()),
        (error, "a framework's page", titled("Hm").survey(|it| it.is_error_document = true)),
        (error, "a folder listing", titled("Index of /orders/")),
        (error, "a headline", titled("Something went wrong")),
        (error, "a Chinese headline", titled("抱歉，您访问的页面不存在。")),
        (error, "a bare status", titled("404").text(Control, "Home")),
        (error, "a dialog", healthy().in_front(Prose, "Something went wrong")),
        (error, "a message under a title", titled("Orders").text(Prose, "Something went wrong")),
        (error, "a stack trace", empty().text(Code, TRACE)),
        (error, "a boundary in unknown words", titled("Jokin meni pieleen").logged(BUG)),
        ("pass", "the same words with no error", titled("Jokin meni pieleen")),
        ("pass", "a message beside content", healthy().text(Prose, "Something went wrong")),
        ("pass", "an article", titled("Page not found").text(Prose, &SENTENCE.repeat(8))),
        ("pass", "a guide", titled("Troubleshooting").text(Code, TRACE)),
        ("pass", "a list of statuses", codes),
        ("pass", "a figure", empty().text(Prose, "Orders today").text(Heading, "404")),
        ("pass", "an allowed one", titled("Page not found").config("allow = ['error-page']")),
    ]);
}

#[test]
fn waiting_and_emptiness_differ_from_a_sparse_page() {
    let (loading, blank) = ("fallback loading", "fallback blank");
    let covered = healthy().text(Prose, "Loading…").last(|block| block.stage = 0.8);
    assert_table([
        (loading, "a status line", empty().text(Prose, "Loading…")),
        (loading, "an unknown language", empty().text(Prose, "Ladataan…")),
        (loading, "a spinner under a title", titled("Orders").drawn(1, Spinner, 48.0, 48.0)),
        (loading, "a skeleton", titled("Orders").drawn(4, Skeleton, 600.0, 80.0)),
        (loading, "grey bars", titled("Orders").drawn(3, Slab, 400.0, 16.0)),
        (loading, "a lone logo", empty().drawn(1, Picture, 64.0, 64.0)),
        (loading, "a sign with most of the window", covered),
        ("pass", "an icon beside content", healthy().drawn(1, Spinner, 16.0, 16.0)),
        ("pass", "a title with that word", titled("Loading dock schedule")),
        ("pass", "an allowed one", empty().text(Prose, "Loading…").config("allow = ['loading']")),
        (blank, "nothing", empty()),
        (blank, "two boxes of layout", empty().drawn(2, Shape, 300.0, 200.0)),
        (blank, "only navigation", navigation()),
        ("pass", "navigation and one line", navigation().text(Prose, "No orders yet.")),
        ("pass", "a chart", empty().drawn(1, Surface, 900.0, 500.0)),
        ("pass", "a form", empty().drawn(2, Field, 200.0, 30.0)),
    ]);
}

#[test]
fn only_the_projects_own_faults_fail_a_page() {
    let (broken, reset) = ("fail broken-resource", "net::ERR_CONNECTION_RESET");
    let image = || healthy().fetched("Image", "/a.png", 404);
    let data = |status| healthy().fetched("Fetch", "/api", status);
    let offline = healthy().lost("Fetch", "https://api.test/", reset);
    assert_table([
        ("fail page-error", "an exception", healthy().threw(BUG)),
        ("pass", "an allowed one", healthy().threw(BUG).config("allow = ['page-error']")),
        ("pass", "another's API is down", offline.threw("TypeError: Failed to fetch")),
        (broken, "a missing script", healthy().fetched("Script", "/app.js", 404)),
        (broken, "HTML for a script", healthy().answered("Script", "/app.js", 200, "text/html")),
        (broken, "a dropped request", healthy().lost("XHR", "/api", reset)),
        (broken, "a failed request", data(500)),
        ("pass", "a retry that worked", data(500).fetched("Fetch", "/api", 200)),
        ("pass", "not signed in", data(401)),
        ("pass", "a cancelled request", healthy().lost("Fetch", "/api", "net::ERR_ABORTED")),
        (broken, "a visible image", image().survey(|it| it.images = vec![format!("{BASE}/a.png")])),
        ("pass", "a hidden image", image()),
        ("pass", "another's script", healthy().fetched("Script", "https://cdn.test/a.js", 404)),
    ]);
}

#[test]
fn expectations_hold_only_at_the_end() {
    let text =
        |places| healthy().config("expect_text = 'Total'").survey(|it| it.sightings = places);
    let selector = healthy().config("expect_selector = 'table'");
    assert_table([
        ("pass", "a visible text", text(vec![vec![None]])),
        ("fail expectation", "a missing text", text(vec![vec![]])),
        ("pass", "a missing text between steps", text(vec![vec![]]).on_the_way()),
        ("fail expectation", "a missing element", selector.survey(|it| it.matches = vec![false])),
    ]);
}

#[test]
fn a_blank_page_is_explained_by_its_exception() {
    let failure = empty().threw(BUG).judged().unwrap_err();
    assert_eq!(failure.detail, format!("nothing is visible on it; {BUG}"));
    assert_eq!((&*failure.hint, failure.excerpt.as_deref()), ("fix that error", Some(BUG)));
}

#[test]
fn a_pass_mentions_what_another_server_did_not_serve() {
    let seen = healthy().fetched("Font", "https://fonts.test/a.woff2", 503);
    let expected = "captured without what https://fonts.test should serve: HTTP 503";
    assert_eq!(caveat(&seen.facts, &site()).as_deref(), Some(expected));
}
