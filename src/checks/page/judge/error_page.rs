//! `error-overlay` and `error-page`: an error stands where the content should be.
//!
//! Words alone never decide. A page that talks about errors has more to say than the error.

use std::ptr;

use itertools::Itertools;

use super::{
    super::facts::{
        ElementKind::{Button, Password},
        PageFacts, TextBlock,
        TextRole::*,
    },
    expectations::Expectations,
    leaks,
    scene::{FIELDS, SPARSE, Scene, weight},
    wording,
};
use crate::{checks::failure::Failure, model::Reason};

/// This is more than an error page says to explain itself.
const ARTICLE: usize = 10 * SPARSE;

pub fn overlay(scene: &Scene) -> Option<Failure> {
    let survey = &scene.facts.survey;
    let unbranded = || {
        let (layer, beneath): (Vec<_>, Vec<_>) =
            survey.blocks.iter().partition(|block| block.is_layer);
        let opens_with_error = layer.iter().take(2).any(|block| announces_error(block));
        let points_at_code = layer.iter().any(|block| wording::names_source(&block.text));
        let is_app = layer.len() > 12 && beneath.is_empty();
        (opens_with_error && points_at_code && !is_app).then(|| lines(&layer))
    };
    let text = survey.overlay.clone().or_else(unbranded)?;
    let summary = text.lines().filter(|line| weight(line) > 3).take(3).join(" ");
    let detail = format!("the dev server's error overlay covers it: {summary}");
    Some(Failure::fallback(Reason::ErrorOverlay, detail, "fix that error").with_excerpt(text))
}

pub fn error_page(scene: &Scene, expected: &Expectations) -> Option<Failure> {
    let page = expected.page;
    // A mocked failure is there to bring up the page's own account of it.
    let is_provoked =
        scene.facts.traffic.exchanges.values().any(|it| it.is_mocked && it.status >= Some(400));
    if page.expect_status.expects_error() || is_provoked {
        return None;
    }
    let culprit = generated_page(scene)
        .or_else(|| error_headline(scene))
        .or_else(|| error_dialog(scene, expected))
        .or_else(|| error_message(scene))
        .or_else(|| error_alert(scene, expected))
        .or_else(|| outage(scene))
        .or_else(|| stack_trace(scene))
        .or_else(|| logged_error(scene))
        .or_else(|| lone_retry(scene, expected))
        .or_else(|| raw_entries(scene))?;
    let is_expected = |text: &String| {
        wording::is_error(text)
            || (culprit.text.contains(text.as_str()) && 2 * weight(text) >= weight(&culprit.text))
    };
    if page.expect_text.iter().any(is_expected) {
        return None;
    }
    // A toast may lie outside the scene, and then nothing follows it.
    let next = scene.blocks.iter().skip_while(|block| !ptr::eq(**block, culprit)).nth(1);
    let quoted = [Some(&culprit), next].into_iter().flatten();
    let quote = quoted.filter_map(|block| block.text.lines().next()).join(" / ");
    let detail = format!("it shows an error page: \"{quote}\"");
    let hint = "fix the error or the path; if this is the page: allow = [\"error-page\"]";
    let excerpt = if scene.blocks.len() > 2 { lines(&scene.blocks) } else { String::new() };
    Some(Failure::fallback(Reason::ErrorPage, detail, hint).with_excerpt(excerpt))
}

fn lines(blocks: &[&TextBlock]) -> String {
    blocks.iter().map(|block| &block.text).join("\n")
}

fn announces_error(block: &TextBlock) -> bool {
    wording::is_error(&block.text)
        || wording::is_exception(&block.text)
        || (!block.has_code && wording::is_raw_error(&block.text))
}

/// The framework says that this is its error page, or the server lists a folder.
fn generated_page<'a>(scene: &Scene<'a>) -> Option<&'a TextBlock> {
    let (survey, lead) = (&scene.facts.survey, scene.lead()?);
    let is_listing = wording::is_listing(&lead.text) || wording::is_listing(&survey.title);
    (survey.is_error_document || is_listing).then_some(lead)
}

/// The most prominent text announces an error, and little else is said.
fn error_headline<'a>(scene: &Scene<'a>) -> Option<&'a TextBlock> {
    let lead = scene.lead()?;
    // A large number may be a figure on a dashboard.
    let is_code = wording::is_status_code(&lead.text)
        && ptr::eq(lead, scene.blocks[0])
        && scene.blocks.len() <= 6;
    let has_error_title =
        wording::is_error(&scene.facts.survey.title) && scene.substance(|_| false) < 4 * SPARSE;
    let has_trace = scene.blocks.iter().any(|block| wording::is_trace(&block.text));
    let said = scene
        .substance(|it| ptr::eq(it, lead) || wording::is_trace(&it.text) || it.role == Control);
    let sections = scene.with_role(Heading).count();
    // One word, such as "Error", may as well name a subject.
    let is_one_word = lead.text.chars().all(|c| c.is_ascii_alphabetic());
    let enough = if is_one_word && !has_trace { ARTICLE / 2 } else { ARTICLE };
    let is_article = said + if has_trace { 0 } else { scene.facts.survey.beyond } > enough
        || (sections >= 3 && !has_trace && said > 3 * SPARSE);
    let is_error = is_code || has_error_title || announces_error(lead);
    (is_error && !is_article && !discusses_errors(scene, lead)).then_some(lead)
}

/// A small dialog announces an error, whatever lies behind it.
fn error_dialog<'a>(scene: &Scene<'a>, expected: &Expectations) -> Option<&'a TextBlock> {
    let in_front = scene.blocks.iter().copied().filter(|block| block.is_layer).collect_vec();
    let is_dialog = in_front.len() <= 6 && in_front.len() < scene.facts.survey.blocks.len();
    let title = *in_front.first().filter(|_| is_dialog)?;
    // Nobody asked for it, so any word of trouble at its start will do.
    let is_unasked_trouble = !expected.route.has_acted
        && !title.text.ends_with(['?', '？'])
        && in_front
            .iter()
            .take(2)
            .any(|it| it.is_error_alert || announces_error(it) || wording::names_trouble(&it.text));
    (wording::is_error(&title.text) || is_unasked_trouble).then_some(title)
}

/// Under an ordinary title, an error message is all there is.
fn error_message<'a>(scene: &Scene<'a>) -> Option<&'a TextBlock> {
    let is_message = |it: &TextBlock| matches!(it.role, Heading | Prose) && announces_error(it);
    let message = *scene.blocks.iter().find(|block| is_message(block))?;
    let is_one_of_several = scene.lead().is_some_and(|lead| lead.size > message.size)
        && scene.with_role(Heading).any(|peer| peer.size == message.size && !is_message(peer));
    if message.role == Heading && is_one_of_several {
        return None;
    }
    let enough = match (message.role, scene.with_role(Item).next().is_some()) {
        (Heading, false) => 5 * SPARSE,
        (Heading, true) => 2 * SPARSE,
        _ => SPARSE,
    };
    let explains = |text: &str| wording::is_retry(text) || wording::is_trace(text);
    let said = scene.substance(|it| is_message(it) || it.is_alarm || explains(&it.text));
    let is_dominant = said + scene.facts.survey.beyond < enough && scene.count(&FIELDS) < 2;
    (is_dominant && !discusses_errors(scene, message)).then_some(message)
}

/// An error came up by itself, and the data did not. In the colours of an error, its words may be any.
fn error_alert<'a>(scene: &Scene<'a>, expected: &Expectations) -> Option<&'a TextBlock> {
    let PageFacts { survey, traffic, .. } = scene.facts;
    if expected.route.has_acted || scene.has_plain_data() || scene.count(&[Password]) > 0 {
        return None;
    }
    let mut requests = traffic.exchanges.values().filter(|it| it.is_data());
    let was_refused = requests.any(|it| it.status >= Some(400) || it.failure().is_some());
    let is_said = |it: &&TextBlock| it.role != Control && weight(&it.text) > 0;
    let is_alert = |it: &&TextBlock| it.is_error_alert || (it.is_alarm && announces_error(it));
    let mut alerts = survey.blocks.iter().filter(is_alert).filter(is_said).collect_vec();
    if alerts.is_empty() && was_refused {
        alerts.extend(scene.blocks.iter().copied().filter(is_said).find(|it| announces_error(it)));
    }
    let alert = *alerts.first()?;
    let failures = alerts.iter().filter(|it| was_refused || announces_error(it)).collect_vec();
    let gaps = failures.iter().map(|it| it.bounds).collect_vec();
    // A toast is about the whole page, and not about the section that it happens to lie over.
    if !failures.iter().any(|it| it.is_floating) && scene.has_data_apart_from(&gaps) {
        return None;
    }
    let stands_with_only =
        |role| scene.blocks.iter().all(|it| it.is_error_alert || it.role == role);
    // Otherwise it may be a standing notice, such as one of an unpaid bill.
    let is_news = alert.is_floating
        || !failures.is_empty()
        || survey.has_empty_table
        || stands_with_only(Control)
        || stands_with_only(Heading)
        || alerts.iter().any(|it| wording::names_trouble(&it.text));
    (is_news && (alert.is_error_alert || was_refused || !discusses_errors(scene, alert)))
        .then_some(alert)
}

/// A notice of maintenance is all there is.
fn outage<'a>(scene: &Scene<'a>) -> Option<&'a TextBlock> {
    let is_notice = scene.blocks.len() <= 6
        && scene.with_role(Item).next().is_none()
        && scene.facts.survey.beyond == 0;
    scene.lead().filter(|_| {
        is_notice
            && scene.substance(|_| false) < ARTICLE
            && wording::tells_of_outage(&lines(&scene.blocks))
    })
}

fn stack_trace<'a>(scene: &Scene<'a>) -> Option<&'a TextBlock> {
    let trace = *scene.blocks.iter().find(|block| wording::is_trace(&block.text))?;
    let said = scene.substance(|it| wording::is_trace(&it.text) || wording::is_exception(&it.text));
    // A manual sets the trace that it quotes as code, and not as an alert.
    let is_live = trace.is_error_alert || (trace.role == Prose && !trace.has_code);
    (said < if is_live { ARTICLE } else { SPARSE } && !discusses_errors(scene, trace))
        .then_some(trace)
}

/// An error boundary may use any words: an error was caught and logged, and little is shown.
fn logged_error<'a>(scene: &Scene<'a>) -> Option<&'a TextBlock> {
    let lead = scene.lead()?;
    if scene.substance(|_| false) + scene.facts.survey.beyond >= 4 * SPARSE {
        return None;
    }
    let is_shown = |error: &str| {
        let message = error.split_once(": ").map_or(error, |(_, message)| message);
        weight(message) >= 4 && scene.blocks.iter().any(|block| block.text.contains(message))
    };
    let is_all_alarm = scene.blocks.iter().all(|block| block.is_alarm || block.role == Control);
    let offers_retry = scene.with_role(Control).any(|block| wording::is_retry(&block.text));
    let explains = scene.facts.traffic.logged.iter().any(|logged| {
        let is_telling =
            |error: &str| is_all_alarm || offers_retry || wording::is_bug(error) || is_shown(error);
        wording::is_boundary_report(&logged.text) || logged.error.as_deref().is_some_and(is_telling)
    });
    (explains || (is_all_alarm && offers_retry)).then_some(lead)
}

/// Nothing was tried yet, and a line or two and a button to try again are all there is.
fn lone_retry<'a>(scene: &Scene<'a>, expected: &Expectations) -> Option<&'a TextBlock> {
    let offers_retry = scene.with_role(Control).any(|it| wording::is_second_try(&it.text));
    // A figure makes it a result, such as a score.
    let has_figure = scene.blocks.iter().any(|it| it.text.contains(char::is_numeric));
    let is_all = scene.substance(|_| false) + scene.facts.survey.beyond < 4 * SPARSE
        && (1..=2).contains(&scene.count(&[Button]))
        && scene.count(&FIELDS) == 0
        && !scene.has_data();
    scene.lead().filter(|_| offers_retry && is_all && !has_figure && !expected.route.has_acted)
}

/// Every entry is a raw value such as `[object Object]`, so none of the data is shown.
fn raw_entries<'a>(scene: &Scene<'a>) -> Option<&'a TextBlock> {
    let is_about_code = scene.facts.survey.is_about_code;
    let is_raw = |it: &TextBlock| !it.has_code && leaks::is_leaked_value(&it.text, is_about_code);
    let is_all = scene.with_role(Item).count() >= 2
        && scene.with_role(Item).all(is_raw)
        && scene.substance(is_raw) < 2 * SPARSE;
    scene.with_role(Item).next().filter(|_| is_all)
}

/// Errors are its subject: a title other than the suspect says so, the navigation lists the page
/// under that very heading, or it lists several statuses.
fn discusses_errors(scene: &Scene, suspect: &TextBlock) -> bool {
    let is_titled = scene.lead().is_some_and(|lead| {
        !ptr::eq(lead, suspect) && lead.role == Heading && wording::is_about_errors(&lead.text)
    });
    let mut codes = scene.blocks.iter().filter_map(|block| wording::leading_status(&block.text));
    let is_listed = suspect.role == Heading && scene.facts.survey.own_links.contains(&suspect.text);
    is_titled || is_listed || !codes.all_equal()
}
