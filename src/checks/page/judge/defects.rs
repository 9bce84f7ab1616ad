//! A page's warnings: what is measurably wrong in a picture that is of the right page.

use itertools::Itertools;

use super::{
    super::facts::{Flaw, PageFacts, Rect, Survey, TextBlock, TextRole},
    leaks,
    scene::Scene,
};
use crate::{
    checks::{browser::Exchange, site::Site},
    model::{
        WarningId::{self, *},
        text,
    },
    redact::Redactor,
};

/// All of one kind in one picture. The message names the first, and is masked.
pub struct Defect {
    pub id: WarningId,
    pub message: String,
    pub places: Vec<Rect>,
}

/// `has_acted` says that a step led to this picture.
pub fn defects(
    facts: &PageFacts,
    site: &Site,
    has_acted: bool,
    redactor: &Redactor,
) -> Vec<Defect> {
    let survey = &facts.survey;
    // A dialog that a step opened, or that is expected, is the subject of the picture.
    let is_dialog_meant = has_acted || survey.wall.as_ref().is_some_and(|wall| wall.holds_expected);
    let mut flaws = [survey.flaws.clone(), written_flaws(survey)].concat();
    flaws.retain(|flaw| match flaw.id {
        Covered => !is_dialog_meant,
        Overflow => true,
        _ => !survey.masks.iter().any(|mask| mask.meets(flaw.rect)),
    });
    let of_elements = WarningId::ALL.into_iter().filter_map(|id| {
        let found = flaws.iter().filter(|flaw| flaw.id == id).collect_vec();
        let more = (found.len() > 1).then(|| format!(", and {} more like it", found.len() - 1));
        let message = describe(found.first()?, facts, redactor) + &more.unwrap_or_default();
        Some(Defect { id, message, places: found.iter().map(|flaw| flaw.rect).collect() })
    });
    let of_page = [(Unstyled, unstyled(facts, site)), (Pending, pending(facts, site))];
    let of_page = of_page.into_iter().filter_map(|(id, message)| {
        Some(Defect { id, message: message?, places: vec![facts.window] })
    });
    of_elements
        .chain(of_page)
        .map(|it| Defect { message: redactor.text(&it.message), ..it })
        .collect()
}

fn describe(flaw: &Flaw, facts: &PageFacts, redactor: &Redactor) -> String {
    let Flaw { element, other, pixels, .. } = flaw;
    let words = redactor.text(&flaw.text).split_whitespace().join(" ");
    let quote = format!("\"{}\"", text::shorten(&words, 60));
    match flaw.id {
        Overflow => {
            let (page, window) = (pixels.unwrap_or_default(), facts.window.w);
            format!("{element} makes the page {page} pixels wide, in a window of {window}")
        }
        ClippedText => format!("{element} cuts off its text {quote}"),
        Overlap => format!(
            "the text {quote} of {element} runs into that of {}",
            other.as_deref().unwrap_or_default()
        ),
        LeakedValue => format!("{element} shows a raw value: {quote}"),
        Untranslated => format!("{element} shows a message key: {quote}"),
        Garbled if leaks::is_mojibake(&flaw.text) => {
            format!("{element} shows text in the wrong encoding: {quote}")
        }
        Garbled => format!("{element} has characters that no font here can draw: {quote}"),
        _ => format!("the dialog {element} hides most of the page: {quote}"),
    }
}

fn written_flaws(survey: &Survey) -> Vec<Flaw> {
    let flaw = |id: WarningId, element: &str, text: &str, rect| Flaw {
        id,
        element: element.into(),
        text: text.into(),
        rect,
        other: None,
        pixels: None,
    };
    let of_block =
        |id: WarningId, block: &TextBlock| flaw(id, &block.element, &block.text, block.bounds);
    let plain =
        || survey.blocks.iter().filter(|block| !block.has_code && block.role != TextRole::Code);
    let is_leak = |text: &str| leaks::is_leaked_value(text, survey.is_about_code);
    let mut flaws =
        plain().filter(|it| is_leak(&it.text)).map(|it| of_block(LeakedValue, it)).collect_vec();
    let fields = survey.elements.iter().filter(|field| is_leak(&field.value));
    flaws.extend(fields.map(|field| flaw(LeakedValue, "<input>", &field.value, field.rect)));
    flaws.extend(plain().filter(|it| leaks::is_mojibake(&it.text)).map(|it| of_block(Garbled, it)));

    // A table may well list keys, and a manual has the names of modules for its titles.
    let labels = plain().filter(|block| block.role != TextRole::Item && !survey.is_about_code);
    let keys = labels.filter_map(|it| Some((it, leaks::message_key(&it.text)?))).collect_vec();
    let is_telling = keys.iter().unique_by(|(it, _)| &it.text).count() >= 2
        || keys.iter().any(|(_, parts)| *parts >= 3);
    let keys = keys.iter().filter(|_| is_telling).map(|(block, _)| *block);
    let missing = plain().filter(|block| leaks::is_missing_message(&block.text));
    flaws.extend(keys.chain(missing).map(|block| of_block(Untranslated, block)));
    flaws
}

fn unstyled(facts: &PageFacts, site: &Site) -> Option<String> {
    let styling = Some(&facts.survey.styling).filter(|it| it.looks_bare)?;
    let is_lost = |it: &&Exchange| {
        it.kind == "Stylesheet"
            && (it.error.is_some() || it.status >= Some(400) || it.mime != "text/css")
    };
    match facts.traffic.exchanges.values().filter(is_lost).min_by_key(|it| it.order) {
        Some(sheet) => Some(format!(
            "<body> is drawn without the stylesheet {}: {}",
            site.show(&sheet.url),
            sheet.outcome()
        )),
        None => styling
            .awaits_rules
            .then(|| "<body> is full of class names, and the page has no stylesheet".into()),
    }
}

/// Beside data, or after an earlier answer, an open request is a long poll.
fn pending(facts: &PageFacts, site: &Site) -> Option<String> {
    let all = || facts.traffic.exchanges.values().filter(|it| it.is_data() && site.owns(&it.url));
    let is_poll =
        |open: &Exchange| all().any(|it| it.status.is_some() && it.url.path() == open.url.path());
    let open = all()
        .filter(|it| it.is_open && it.status.is_none() && !is_poll(it))
        .min_by_key(|it| it.order)?;
    let request = format!("{} {}", open.method, site.show(&open.url));
    (!Scene::of(facts).has_data())
        .then(|| format!("<body> was pictured while its request {request} was unanswered"))
}
