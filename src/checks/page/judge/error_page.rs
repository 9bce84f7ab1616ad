//! `error-overlay` and `error-page`: an error stands where the content should be.
//!
//! Words alone never decide. A page that talks about errors has more to say than the error.

use super::{
    super::facts::{Kind, Passage, Role},
    Demands,
    scene::{SPARSE, Scene, weight},
    wording,
};
use crate::{checks::refusal::Refusal, model::reason};

/// More than an error page says to explain itself.
const ARTICLE: usize = 10 * SPARSE;

pub fn overlay(scene: &Scene) -> Option<Refusal> {
    let survey = &scene.facts.survey;
    let unbranded = || {
        let (layer, beneath): (Vec<_>, Vec<_>) =
            survey.passages.iter().partition(|passage| passage.is_layer);
        let opens_with_error = layer.iter().take(2).any(|passage| {
            wording::is_error(&passage.text) || wording::is_exception(&passage.text)
        });
        let points_at_code = layer.iter().any(|passage| wording::names_source(&passage.text));
        let is_app = layer.len() > 12 && beneath.is_empty();
        (opens_with_error && points_at_code && !is_app).then(|| lines(&layer))
    };
    let text = survey.overlay.clone().or_else(unbranded)?;
    let summary: Vec<&str> = text.lines().filter(|line| weight(line) > 3).take(3).collect();
    let detail = format!("the dev server's error overlay covers it: {}", summary.join(" "));
    Some(Refusal::fallback(reason::ERROR_OVERLAY, detail, "fix that error").with_excerpt(text))
}

pub fn error_page(scene: &Scene, demands: &Demands) -> Option<Refusal> {
    let page = demands.page;
    if page.expect_status.expects_error() {
        return None;
    }
    let finders = [
        framework_error,
        listing,
        error_headline,
        error_dialog,
        error_message,
        stack_trace,
        logged_error,
    ];
    let culprit = finders.into_iter().find_map(|find| find(scene))?;
    let is_expected = |text: &String| {
        wording::is_error(text)
            || (culprit.text.contains(text.as_str()) && 2 * weight(text) >= weight(&culprit.text))
    };
    if page.expect_text.iter().any(is_expected) {
        return None;
    }
    let from_culprit =
        scene.passages.iter().skip_while(|passage| !std::ptr::eq(**passage, culprit));
    let quote: Vec<&str> =
        from_culprit.take(2).filter_map(|passage| passage.text.lines().next()).collect();
    let hint = "fix the error or the path; if this is the page: allow = [\"error-page\"]";
    let refusal = Refusal::fallback(
        reason::ERROR_PAGE,
        format!("it shows an error page: \"{}\"", quote.join(" / ")),
        hint,
    );
    Some(refusal.with_excerpt(if scene.passages.len() > 2 {
        lines(&scene.passages)
    } else {
        String::new()
    }))
}

fn lines(passages: &[&Passage]) -> String {
    passages.iter().map(|passage| passage.text.as_str()).collect::<Vec<_>>().join("\n")
}

fn framework_error<'a>(scene: &Scene<'a>) -> Option<&'a Passage> {
    scene.lead().filter(|_| scene.facts.survey.is_error_document)
}

fn listing<'a>(scene: &Scene<'a>) -> Option<&'a Passage> {
    scene.lead().filter(|lead| {
        wording::is_listing(&lead.text) || wording::is_listing(&scene.facts.survey.title)
    })
}

/// The most prominent text announces an error, and little else is said.
fn error_headline<'a>(scene: &Scene<'a>) -> Option<&'a Passage> {
    let lead = scene.lead()?;
    // A large number may be a figure on a dashboard.
    let is_code = wording::is_status_code(&lead.text)
        && std::ptr::eq(lead, scene.passages[0])
        && scene.passages.len() <= 6;
    let has_error_title =
        wording::is_error(&scene.facts.survey.title) && scene.substance(|_| false) < 4 * SPARSE;
    let has_trace = scene.passages.iter().any(|passage| wording::is_trace(&passage.text));
    let said = scene.substance(|passage| {
        std::ptr::eq(passage, lead)
            || wording::is_trace(&passage.text)
            || passage.role == Role::Control
    });
    let sections = scene.passages.iter().filter(|passage| passage.role == Role::Heading).count();
    // One word, such as "Error", may as well name a subject.
    let enough = if lead.text.chars().all(|c| c.is_ascii_alphabetic()) && !has_trace {
        ARTICLE / 2
    } else {
        ARTICLE
    };
    let is_article = said + if has_trace { 0 } else { scene.facts.survey.beyond } > enough
        || (sections >= 3 && !has_trace && said > 3 * SPARSE);
    let is_error = is_code
        || has_error_title
        || wording::is_error(&lead.text)
        || wording::is_exception(&lead.text);
    (is_error && !is_article && !discusses_errors(scene, lead)).then_some(lead)
}

/// Whatever lies behind it.
fn error_dialog<'a>(scene: &Scene<'a>) -> Option<&'a Passage> {
    let in_front: Vec<&Passage> =
        scene.passages.iter().copied().filter(|passage| passage.is_layer).collect();
    let is_dialog = in_front.len() <= 6 && in_front.len() < scene.facts.survey.passages.len();
    in_front.first().copied().filter(|first| is_dialog && wording::is_error(&first.text))
}

/// Under an ordinary title, an error message is all there is.
fn error_message<'a>(scene: &Scene<'a>) -> Option<&'a Passage> {
    let is_message = |passage: &Passage| {
        matches!(passage.role, Role::Heading | Role::Prose)
            && (wording::is_error(&passage.text) || wording::is_exception(&passage.text))
    };
    let message = *scene.passages.iter().find(|passage| is_message(passage))?;
    let is_peer = |other: &&Passage| {
        other.role == Role::Heading && other.size == message.size && !is_message(other)
    };
    let is_one_of_several = scene.lead().is_some_and(|lead| lead.size > message.size)
        && scene.passages.iter().any(is_peer);
    if message.role == Role::Heading && is_one_of_several {
        return None;
    }
    let enough =
        match (message.role, scene.passages.iter().any(|passage| passage.role == Role::Item)) {
            (Role::Heading, false) => 5 * SPARSE,
            (Role::Heading, true) => 2 * SPARSE,
            _ => SPARSE,
        };
    let said = scene.substance(|passage| {
        is_message(passage)
            || passage.is_alarm
            || wording::is_retry(&passage.text)
            || wording::is_trace(&passage.text)
    });
    let is_dominant = said + scene.facts.survey.beyond < enough && scene.count(Kind::Field) < 2;
    (is_dominant && !discusses_errors(scene, message)).then_some(message)
}

fn stack_trace<'a>(scene: &Scene<'a>) -> Option<&'a Passage> {
    let trace = *scene.passages.iter().find(|passage| wording::is_trace(&passage.text))?;
    let said = scene.substance(|passage| {
        wording::is_trace(&passage.text) || wording::is_exception(&passage.text)
    });
    (said < SPARSE && !discusses_errors(scene, trace)).then_some(trace)
}

/// An error boundary, in whatever words: an error was caught and logged, and little is shown.
fn logged_error<'a>(scene: &Scene<'a>) -> Option<&'a Passage> {
    let lead = scene
        .lead()
        .filter(|_| scene.substance(|_| false) + scene.facts.survey.beyond < 4 * SPARSE)?;
    let is_shown = |error: &str| {
        let message = error.split_once(": ").map_or(error, |(_, message)| message);
        weight(message) >= 4 && scene.passages.iter().any(|passage| passage.text.contains(message))
    };
    let is_all_alarm =
        scene.passages.iter().all(|passage| passage.is_alarm || passage.role == Role::Control);
    let offers_retry = scene
        .passages
        .iter()
        .any(|passage| passage.role == Role::Control && wording::is_retry(&passage.text));
    let explains = scene.facts.traffic.logged.iter().any(|logged| {
        let is_telling =
            |error: &str| is_all_alarm || offers_retry || wording::is_bug(error) || is_shown(error);
        wording::is_boundary_report(&logged.text) || logged.error.as_deref().is_some_and(is_telling)
    });
    (explains || (is_all_alarm && offers_retry)).then_some(lead)
}

/// Errors are its subject: a title other than the suspect says so, or it lists several statuses.
fn discusses_errors(scene: &Scene, suspect: &Passage) -> bool {
    let is_titled = scene.lead().is_some_and(|lead| {
        !std::ptr::eq(lead, suspect)
            && lead.role == Role::Heading
            && wording::is_about_errors(&lead.text)
    });
    let mut codes: Vec<&str> = scene
        .passages
        .iter()
        .filter_map(|passage| wording::leading_status(&passage.text))
        .collect();
    codes.dedup();
    is_titled || codes.len() >= 2
}
