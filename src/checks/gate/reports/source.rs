//! A report's bytes as UTF-8, with the place reached and a bound on what the parser may hold.

use std::io::{self, BufRead, BufReader, Read};

use bstr::ByteSlice;
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;
use quick_xml::{
    Reader,
    encoding::{DetectedEncoding, detect_encoding},
    events::Event,
};

/// The parser holds a line, a tag, a comment or a CDATA section whole.
const LARGEST_PIECE: usize = 32 << 20;
const LONGEST_DECLARATION: u64 = 256;

pub struct ReportSource<'a> {
    decoded: BufReader<Box<dyn Read + 'a>>,
    line: usize,
    column: usize,
    piece: usize,
}

impl<'a> ReportSource<'a> {
    /// Bytes that are invalid in the file's encoding become U+FFFD.
    pub fn new(mut bytes: impl Read + 'a) -> io::Result<Self> {
        let mut start = Vec::new();
        bytes.by_ref().take(LONGEST_DECLARATION).read_to_end(&mut start)?;
        let decoder = DecodeReaderBytesBuilder::new()
            .encoding(Some(encoding(&start)))
            .bom_override(true)
            .strip_bom(true)
            .build(io::Cursor::new(start).chain(bytes));
        Ok(Self { decoded: BufReader::new(Box::new(decoder)), line: 1, column: 1, piece: 0 })
    }

    pub fn place(&self) -> String {
        format!("line {}, column {}", self.line, self.column)
    }

    /// Passes over white space, and gives the byte after it without taking it.
    pub fn first_mark(&mut self) -> io::Result<Option<u8>> {
        loop {
            match self.fill_buf()?.first().copied() {
                Some(byte) if byte.is_ascii_whitespace() => self.consume(1),
                other => return Ok(other),
            }
        }
    }

    /// Replaces `line` with the next one and its line feed. Says whether there was one.
    pub fn next_line(&mut self, line: &mut String) -> io::Result<bool> {
        line.clear();
        self.piece = 0;
        Ok(self.read_line(line)? > 0)
    }

    /// Passes the text before the next tag to `take`, in parts, so that it can be of any length.
    pub fn read_text(&mut self, mut take: impl FnMut(&[u8])) -> io::Result<()> {
        loop {
            let available = self.decoded.fill_buf()?;
            let length = available.find_byte(b'<').unwrap_or(available.len());
            take(&available[..length]);
            self.consume(length);
            self.piece = 0;
            if length == 0 {
                return Ok(());
            }
        }
    }
}

impl Read for ReportSource<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.fill_buf()?.read(buffer)?;
        self.consume(length);
        Ok(length)
    }
}

impl BufRead for ReportSource<'_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.piece > LARGEST_PIECE {
            return Err(io::Error::other(
                "a line, tag or CDATA section is past the limit of 32 MiB",
            ));
        }
        self.decoded.fill_buf()
    }

    fn consume(&mut self, length: usize) {
        let passed = &self.decoded.buffer()[..length];
        self.line += memchr::memchr_iter(b'\n', passed).count();
        self.column = passed.rfind_byte(b'\n').map_or(self.column + length, |end| length - end);
        self.piece += length;
        self.decoded.consume(length);
    }
}

/// A file without a byte order mark is UTF-8, unless it starts with a declaration.
fn encoding(start: &[u8]) -> &'static Encoding {
    let declared = || {
        let Ok(Event::Decl(tag)) = Reader::from_reader(start).read_event() else { return None };
        Encoding::for_label(tag.encoding()?.ok()?.as_bytes())
    };
    match detect_encoding(start) {
        Some(DetectedEncoding::Utf16LeLike) => UTF_16LE,
        Some(DetectedEncoding::Utf16BeLike) => UTF_16BE,
        // A declaration that reads as ASCII is wrong when it says UTF-16.
        _ => declared().filter(|it| it.is_ascii_compatible()).unwrap_or(UTF_8),
    }
}
