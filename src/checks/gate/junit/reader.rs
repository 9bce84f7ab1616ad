//! Reads one report as a stream, counting its cases. Totals in headers are often wrong, and unused.

use std::{error::Error, io::Read};

use quick_xml::{
    Reader,
    events::{BytesStart, Event},
};

use super::{
    Reports,
    case::{Case, attribute},
    source::Source,
};
use crate::model::{Counts, text};

const DEEPEST: usize = 256;
const LONGEST_TITLE: usize = 200;

/// An element that is open.
enum Element {
    Suite(String),
    Case(Case),
    /// Its text explains why the case around it failed.
    Failure,
    Other,
}

impl Reports {
    /// The error gives the cause and the place.
    pub fn read(&mut self, bytes: impl Read) -> Result<(), String> {
        let mut reader = Reader::from_reader(Source::new(bytes).map_err(|it| it.to_string())?);
        self.tally.count(Counts::default());
        let result = self.read_elements(&mut reader);
        result.map_err(|cause| format!("{cause}, at {}", reader.get_mut().place()))
    }

    fn read_elements(&mut self, reader: &mut Reader<Source>) -> Result<(), String> {
        let mut open: Vec<Element> = Vec::new();
        let mut buffer = Vec::new();
        let mut has_root = false;
        loop {
            let depth = open.len();
            let mut explained = explained_case(&mut open);
            let text = |text: &[u8]| explained.iter_mut().for_each(|case| case.explain(text));
            reader.get_mut().read_text(text).map_err(|cause| cause.to_string())?;
            buffer.clear();
            match reader.read_event_into(&mut buffer).map_err(describe)? {
                Event::Start(_) if depth == DEEPEST => {
                    return Err(format!("its depth is past the limit of {DEEPEST} elements"));
                }
                Event::Start(tag) => {
                    let element = self.enter(&tag, &mut open);
                    open.push(element);
                }
                Event::Empty(tag) => {
                    let element = self.enter(&tag, &mut open);
                    has_root |= self.leave(Some(element), &open);
                }
                Event::End(_) => has_root |= self.leave(open.pop(), &open),
                Event::CData(text) => {
                    explained.iter_mut().for_each(|case| case.explain_literally(&text));
                }
                // Left unexpanded, an entity could hide a failure.
                Event::DocType(text) if text.contains("<!ENTITY") => {
                    return Err("it declares entities, which are never expanded".to_owned());
                }
                Event::Eof if depth > 0 => {
                    let unclosed = text::plural(depth as u64, "element");
                    return Err(format!("it is truncated, with {unclosed} still open"));
                }
                Event::Eof if has_root => return Ok(()),
                Event::Eof => return Err("it holds no XML element".to_owned()),
                _ => {}
            }
        }
    }

    fn enter(&mut self, tag: &BytesStart, open: &mut [Element]) -> Element {
        match (tag.local_name().into_inner(), open.last_mut()) {
            ("testsuite", _) => {
                let title = attribute(tag, "name");
                Element::Suite(if title.len() <= LONGEST_TITLE { title } else { String::new() })
            }
            ("testcase", _) => Element::Case(Case::new(tag, open.iter().filter_map(title))),
            (_, Some(Element::Case(case))) => {
                if case.note(tag) {
                    Element::Failure
                } else {
                    Element::Other
                }
            }
            ("failure" | "error", Some(Element::Suite(_))) => {
                self.tally.breakage = Some("its report has a suite that failed outside its tests");
                Element::Other
            }
            _ => Element::Other,
        }
    }

    /// Says whether that was a root.
    fn leave(&mut self, element: Option<Element>, open: &[Element]) -> bool {
        if let Some(Element::Case(case)) = element {
            case.count(self);
        }
        open.is_empty()
    }
}

/// The error's own text gives only its kind.
fn describe(error: quick_xml::Error) -> String {
    let cause = error.source().map_or_else(|| error.to_string(), ToString::to_string);
    text::shorten(&cause, LONGEST_TITLE).into_owned()
}

fn title(element: &Element) -> Option<&str> {
    if let Element::Suite(title) = element { Some(title) } else { None }
}

fn explained_case(open: &mut [Element]) -> Option<&mut Case> {
    if let [.., Element::Case(case), Element::Failure] = open { Some(case) } else { None }
}
