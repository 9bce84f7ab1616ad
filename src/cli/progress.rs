//! Shows progress on stderr. A terminal gets a spinner per running check and a line per finished
//! run. A log gets only signs of life, since the reply tells the rest.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError},
    time::{Duration, Instant},
};

use indicatif::{MultiProgress, ProgressBar, ProgressStyle};

use super::output::print_stderr;
use crate::{
    render::{self, text},
    run::{Listener, Progress},
};

/// A log hears of a run once it has been silent for this long.
const LONG: Duration = Duration::from_secs(10);

pub fn listener(is_verbose: bool) -> Listener {
    let (display, spinners) = (MultiProgress::new(), Mutex::new(HashMap::new()));
    let last_said = Mutex::new(Instant::now());
    Arc::new(move |progress| {
        let mut spinners = spinners.lock().unwrap_or_else(PoisonError::into_inner);
        let mut last_said = last_said.lock().unwrap_or_else(PoisonError::into_inner);
        let lines = render::progress::lines(&progress, is_verbose);
        let ended = match progress {
            Progress::Finished { run, .. } => &run.start.check.name,
            Progress::Trying { name, .. }
            | Progress::Tried { name, .. }
            | Progress::Probed { name } => name,
            _ => "",
        };
        spinners.remove(ended).iter().for_each(ProgressBar::finish_and_clear);
        match progress {
            Progress::Started { name, .. } | Progress::Trying { name, .. }
                if !display.is_hidden() =>
            {
                spinners.insert(name.to_owned(), spinner(&display, text::join(&lines)));
            }
            _ if display.is_hidden() && !is_logged(&progress, is_verbose, last_said.elapsed()) => {}
            _ => {
                display.suspend(|| print_stderr(&lines));
                *last_said = Instant::now();
            }
        }
    })
}

fn is_logged(progress: &Progress, is_verbose: bool, silence: Duration) -> bool {
    match progress {
        Progress::Started { .. } => false,
        Progress::Trying { usual, .. } => *usual >= LONG,
        Progress::Finished { .. } | Progress::Tried { .. } => is_verbose || silence >= LONG,
        _ => true,
    }
}

fn spinner(display: &MultiProgress, message: String) -> ProgressBar {
    let style = ProgressStyle::with_template("{spinner} {elapsed:>3} {wide_msg}");
    let style = style.unwrap_or_else(|_| ProgressStyle::default_spinner());
    let spinner = display.add(ProgressBar::new_spinner().with_style(style).with_message(message));
    spinner.enable_steady_tick(Duration::from_millis(100));
    spinner
}
