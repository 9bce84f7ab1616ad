//! A gate's log: masked, and of bounded size.

use std::{
    collections::VecDeque,
    fs::File,
    io::{self, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
    sync::Arc,
};

use bstr::ByteSlice;

use crate::{
    checks::context::Echo,
    model::{IoContext, Result},
    redact::{MaskingStream, Redactor},
};

/// Output up to this size is kept whole.
pub const LIMIT: u64 = 64 << 20;
/// This much is kept of each end of a longer output.
pub const END: usize = 4 << 20;

pub struct GateLog {
    path: PathBuf,
    file: File,
    /// The first failure to write. The command's output must still be drained.
    written: io::Result<()>,
    redactor: Redactor,
    masking: MaskingStream,
    echo: Option<(Echo, MaskingStream)>,
    length: u64,
    /// The latest output near and past the limit. It is masked only once it is known to be kept.
    tail: VecDeque<Arc<[u8]>>,
    tail_length: usize,
    ends_a_line: bool,
}

impl GateLog {
    pub fn create(path: &Path, redactor: &Redactor, echo: Option<Echo>) -> Result<Self> {
        Ok(Self {
            path: path.to_owned(),
            file: File::create(path).at("create", path)?,
            written: Ok(()),
            redactor: redactor.clone(),
            masking: MaskingStream::new(redactor.clone()),
            echo: echo.map(|echo| (echo, MaskingStream::new(redactor.clone()))),
            length: 0,
            tail: VecDeque::new(),
            tail_length: 0,
            ends_a_line: true,
        })
    }

    /// Tells the commands of one gate apart.
    pub fn announce(&mut self, command: &str) {
        let gap = if self.ends_a_line { "" } else { "\n" };
        self.push(format!("{gap}$ {command}\n").as_bytes().into());
    }

    /// Takes a shared piece, so that keeping the latest output costs no copy.
    pub fn push(&mut self, output: Arc<[u8]>) {
        if let Some((echo, masking)) = &mut self.echo {
            show(echo, &masking.push(&output));
        }
        let room = (LIMIT - END as u64).saturating_sub(self.length) as usize;
        let (head, tail) = output.split_at(room.min(output.len()));
        if !head.is_empty() && self.written.is_ok() {
            self.written = self.file.write_all(&self.masking.push(head));
        }
        self.length += output.len() as u64;
        self.ends_a_line = output.ends_with(b"\n");
        if !tail.is_empty() {
            self.keep_in_tail(if head.is_empty() { output.clone() } else { tail.into() });
        }
    }

    fn keep_in_tail(&mut self, piece: Arc<[u8]>) {
        self.tail_length += piece.len();
        self.tail.push_back(piece);
        while let Some(old) = self.tail.pop_front_if(|old| self.tail_length - old.len() >= END) {
            self.tail_length -= old.len();
        }
    }

    pub fn finish(mut self) -> Result<()> {
        if let Some((echo, masking)) = &mut self.echo {
            show(echo, &masking.finish());
        }
        let written = std::mem::replace(&mut self.written, Ok(()));
        written.and_then(|()| self.write_tail()).at("write", &self.path)
    }

    fn write_tail(&mut self) -> io::Result<()> {
        let is_cut = self.length > LIMIT;
        if is_cut {
            self.masking = MaskingStream::new(self.redactor.clone());
        }
        let latest = std::mem::take(&mut self.tail).make_contiguous().concat();
        let mut tail = self.masking.push(&latest[latest.len().saturating_sub(END)..]);
        drop(latest);
        tail.append(&mut self.masking.finish());
        if is_cut {
            let head = self.file.stream_position()?.min(END as u64);
            self.file.set_len(head)?;
            self.file.seek(SeekFrom::End(0))?;
            let length = self.length;
            writeln!(self.file, "\n[harness: the middle of {length} bytes of output is left out]")?;
            // The tail may start inside a secret, whose rest no rule can recognise.
            tail.drain(..tail.len().min(2 * self.masking.reach()));
            tail.drain(..tail[..tail.len() / 2].find_byte(b'\n').map_or(0, |end| end + 1));
        }
        self.file.write_all(&tail)
    }
}

fn show(echo: &Echo, masked: &[u8]) {
    if !masked.is_empty() {
        echo(&masked.to_str_lossy());
    }
}
