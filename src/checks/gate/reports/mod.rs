//! What JUnit and coverage reports share: finding those that a run wrote, and reading XML.

mod source;
mod watch;
mod xml;

pub use source::ReportSource;
pub use watch::{NEVER_SEARCHED, ReportWatch};
pub use xml::{XmlReader, attribute, attributes, read_xml, unescaped};
