//! The XML formats: Cobertura and JaCoCo.

use bstr::ByteSlice;
use quick_xml::{escape, events::BytesStart};

use super::table::{LineTable, Naming, has_run};
use crate::checks::gate::reports::{
    ReportSource, XmlReader, attribute, attributes, read_xml, unescaped,
};

const MOST_SOURCES: usize = 1000;
const LONGEST_PATH: usize = 4096;

pub fn read(source: &mut ReportSource, table: &mut LineTable) -> Result<Naming, String> {
    let mut reader = CoverageXml { table, open: Vec::new(), sources: Vec::new(), is_jacoco: false };
    read_xml(source, &mut reader)?;
    Ok(if reader.is_jacoco { Naming::JavaPackages } else { Naming::Paths(reader.sources) })
}

struct CoverageXml<'a> {
    table: &'a mut LineTable,
    open: Vec<Element>,
    sources: Vec<String>,
    is_jacoco: bool,
}

enum Element {
    /// Its text is a folder, still escaped.
    Source(Vec<u8>),
    Package(String),
    File(String),
    Other,
}

impl XmlReader for CoverageXml<'_> {
    fn enter(&mut self, tag: &BytesStart) -> Result<(), String> {
        let path = |key| match attribute(tag, key) {
            path if path.len() > LONGEST_PATH => Err("a path is past the limit of 4096 bytes"),
            path => Ok(path),
        };
        let element = match (tag.local_name().into_inner(), self.open.last()) {
            (root @ ("coverage" | "report"), None) if attribute(tag, "clover").is_empty() => {
                self.is_jacoco = root == "report";
                Element::Other
            }
            (_, None) => return Err("it is in no known format".to_owned()),
            ("source", _) if self.sources.len() < MOST_SOURCES => Element::Source(Vec::new()),
            ("package", _) => Element::Package(path("name")?),
            ("class", _) if !self.is_jacoco => Element::File(path("filename")?),
            ("sourcefile", Some(Element::Package(package))) => {
                Element::File(format!("{package}/{}", path("name")?).trim_start_matches('/').into())
            }
            ("line", _) => self.line(tag).map(|()| Element::Other)?,
            _ => Element::Other,
        };
        if let Element::File(name) = &element {
            self.table.list(name)?;
        }
        self.open.push(element);
        Ok(())
    }

    fn leave(&mut self) {
        if let Some(Element::Source(folder)) = self.open.pop() {
            self.sources.push(unescaped(folder.to_str_lossy().trim()).into_owned());
        }
    }

    fn text(&mut self, escaped: &[u8]) {
        if let Some(Element::Source(folder)) = self.open.last_mut() {
            folder.extend(escaped.iter().take(LONGEST_PATH - folder.len()));
        }
    }

    fn cdata(&mut self, text: &str) {
        self.text(escape::minimal_escape(text).as_bytes());
    }
}

impl CoverageXml<'_> {
    fn line(&mut self, tag: &BytesStart) -> Result<(), String> {
        let keys = if self.is_jacoco { ["nr", "ci"] } else { ["number", "hits"] };
        let [number, count] = attributes(tag, keys);
        let file = self.open.iter().rev().find(|element| matches!(element, Element::File(_)));
        match (file, number.parse(), has_run(&count)) {
            (Some(Element::File(name)), Ok(number), Some(has_run)) => {
                self.table.add(name, [number; 2], has_run)
            }
            _ => Err("a <line> lacks its file, its number or its count".to_owned()),
        }
    }
}
