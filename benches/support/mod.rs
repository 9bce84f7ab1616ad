//! Times two commands in turn, so that whatever else the machine does weighs on both.

#![expect(clippy::print_stdout, reason = "the table is a benchmark's result")]

use std::{
    io::Read,
    process::{Command, Stdio},
    time::Instant,
};

/// Of a command together with the descendants that it waited for.
#[derive(Clone, Copy)]
pub struct Cost {
    pub seconds: f64,
    pub cpu_seconds: f64,
    /// The peak of the largest process.
    pub megabytes: f64,
}

/// The medians of both sides.
pub struct Pair {
    pub work: Cost,
    pub beside: Cost,
}

/// Each side prepares and returns its command, and only the command is timed. A first turn warms
/// the caches and does not count.
pub fn in_turn(
    turns: usize,
    mut work: impl FnMut() -> Command,
    mut beside: impl FnMut() -> Command,
) -> Pair {
    let (work, beside): (Vec<Cost>, Vec<Cost>) =
        (0..=turns).map(|_| (run(work()), run(beside()))).skip(1).unzip();
    Pair { work: median(&work), beside: median(&beside) }
}

fn median(costs: &[Cost]) -> Cost {
    let of = |part: fn(&Cost) -> f64| {
        let mut values: Vec<f64> = costs.iter().map(part).collect();
        values.sort_by(f64::total_cmp);
        values[values.len() / 2]
    };
    Cost {
        seconds: of(|cost| cost.seconds),
        cpu_seconds: of(|cost| cost.cpu_seconds),
        megabytes: of(|cost| cost.megabytes),
    }
}

/// Panics unless the command succeeds: a refusal is quick, and would flatter the figure.
#[expect(clippy::zombie_processes, reason = "wait4 reaps it, and also gives its usage")]
fn run(mut command: Command) -> Cost {
    let started = Instant::now();
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let mut said = String::new();
    child.stderr.take().unwrap().read_to_string(&mut said).unwrap();
    let mut status = -1;
    // SAFETY: a zeroed `rusage` is valid, and both pointers outlive the call.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::wait4(child.id() as libc::pid_t, &mut status, 0, &mut usage);
        usage
    };
    let seconds = started.elapsed().as_secs_f64();
    assert_eq!(status, 0, "{command:?} failed:\n{said}");
    let spent = |time: libc::timeval| time.tv_sec as f64 + time.tv_usec as f64 / 1e6;
    let unit = if cfg!(target_os = "macos") { 1.0 } else { 1024.0 };
    Cost {
        seconds,
        cpu_seconds: spent(usage.ru_utime) + spent(usage.ru_stime),
        megabytes: usage.ru_maxrss as f64 * unit / 1e6,
    }
}

/// Whether this group is to run: the arguments name it, or name none. `cargo test --all-targets`
/// starts benchmarks too, but without `--bench`.
pub fn is_wanted(group: &str) -> bool {
    let (flags, names): (Vec<String>, Vec<String>) =
        std::env::args().skip(1).partition(|word| word.starts_with('-'));
    flags.iter().any(|flag| flag == "--bench")
        && (names.is_empty() || names.iter().any(|name| name == group))
}

pub fn print_heading() {
    println!("| Work | Beside | Time, ms | Ratio | At most | CPU, ms | Memory, MB |");
    println!("|---|---|---|---|---|---|---|");
}

impl Pair {
    /// A row of the Markdown table.
    pub fn print(&self, work: &str, beside: &str, at_most: f64) {
        let both =
            |part: fn(&Cost) -> f64| format!("{:.0} / {:.0}", part(&self.work), part(&self.beside));
        let ratio = self.work.seconds / self.beside.seconds;
        println!(
            "| {work} | {beside} | {} | {ratio:.2}×{} | {at_most}× | {} | {} |",
            both(|cost| cost.seconds * 1e3),
            if ratio > at_most { " (over)" } else { "" },
            both(|cost| cost.cpu_seconds * 1e3),
            both(|cost| cost.megabytes),
        );
    }
}
