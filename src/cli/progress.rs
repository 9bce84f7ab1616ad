//! Shows `verify`'s events on stderr: a spinner per running check on a terminal, and a line per
//! finished run everywhere.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use indicatif::{MultiProgress, ProgressBar, ProgressStyle};

use super::reply::tell;
use crate::{
    model::text,
    redact,
    report::{self, receipt},
    verify::{Event, Listener},
};

#[derive(Default)]
struct Progress {
    display: MultiProgress,
    spinners: Mutex<HashMap<String, ProgressBar>>,
}

pub fn listener() -> Listener {
    let progress = Progress::default();
    Arc::new(move |event| progress.show(event))
}

impl Progress {
    fn show(&self, event: Event) {
        let mut spinners = self.spinners.lock().unwrap_or_else(PoisonError::into_inner);
        let line = match event {
            Event::Started { name, subject } => {
                if !self.display.is_hidden() {
                    spinners.insert(
                        name.to_owned(),
                        self.spinner(format!("{name} ({})", text::one_line(subject))),
                    );
                }
                return;
            }
            Event::Finished { run, streak, required } => {
                let name = &run.start.check.name;
                spinners.remove(name).inspect(|spinner| spinner.finish_and_clear());
                format!("ran {name}: {}; {streak}/{required}", receipt::outcome(run))
            }
            Event::Output(output) => report::verdict::quote(&String::from_utf8_lossy(
                &redact::strip_escapes(output.as_bytes()),
            ))
            .join("\n"),
            Event::Waiting => "waiting for another `harness verify` in this work tree".into(),
            Event::Skipped { name, need } => {
                format!("not run: {name} needs {need}, which has not passed")
            }
            Event::Restarted { changed: [] } => {
                "files were rewritten during the run; starting over once".into()
            }
            Event::Restarted { changed } => {
                format!("{} changed during the run; starting over once", text::some_of(changed, 5))
            }
            Event::Pruned { bytes } => format!(
                "pruned {} of old artifacts, to stay within max_evidence_mib",
                receipt::size(bytes)
            ),
        };
        self.display.suspend(|| tell(&line));
    }

    fn spinner(&self, message: String) -> ProgressBar {
        let style = ProgressStyle::with_template("{spinner} {elapsed:>3} {wide_msg}")
            .unwrap_or_else(|_| ProgressStyle::default_spinner());
        let spinner =
            self.display.add(ProgressBar::new_spinner().with_style(style).with_message(message));
        spinner.enable_steady_tick(Duration::from_millis(100));
        spinner
    }
}
