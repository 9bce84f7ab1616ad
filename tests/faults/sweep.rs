//! Runs one command again and again from the same state, with a fault at another point each time.
//!
//! A rehearsal under strace lists the system calls by which the command changes the disk or starts
//! a process. strace then strikes at a seeded choice of them, so the points do not depend on the
//! machine's load. With `FAULTS=all` in the environment it strikes at every one, and with
//! `KILLS=N` each sweep kills at up to N.

use std::collections::HashMap;

use crate::common::{HARNESS, Outcome, Sandbox};

/// A name with `?` may be absent on this architecture.
const CALLS: &str = "?mkdir,mkdirat,?open,openat,write,fsync,fdatasync,?rename,renameat,renameat2,\
                     linkat,?unlink,unlinkat,flock,?clone,?clone3,?vfork";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    Kill,
    FullDisk,
}

struct Point {
    call: String,
    /// strace counts each kind of call by itself, from 1.
    nth: usize,
}

pub struct Sweep<'a> {
    project: &'a Sandbox,
    arguments: Vec<String>,
    trace: String,
    /// How the command ends with no fault.
    pub rehearsal: Outcome,
}

impl<'a> Sweep<'a> {
    /// Saves the project and all that is beside it, then runs the command.
    pub fn rehearse(project: &'a Sandbox, arguments: &[impl AsRef<str>]) -> Self {
        let arguments: Vec<String> = arguments.iter().map(|word| word.as_ref().into()).collect();
        project.sh("cd ..; rm -rf .saved; mkdir .saved; cp -a * .saved");
        let (rehearsal, trace) = traced(project, &[], &arguments);
        assert!(!trace.is_empty(), "strace can't trace here\n{rehearsal}");
        Self { project, arguments, trace, rehearsal }
    }

    /// Calls `check` after each of `count` faults. The project stays as the last call left it.
    pub fn strike(&self, fault: Fault, count: usize, mut check: impl FnMut(&Outcome)) {
        let mut points = self.points(fault);
        fastrand::Rng::with_seed(29).shuffle(&mut points);
        let kills = std::env::var("KILLS").ok().filter(|_| fault == Fault::Kill);
        let asked =
            kills.map_or(count, |kills| count.max(kills.parse().expect("KILLS is a number")));
        let limit = if std::env::var_os("FAULTS").is_some() { usize::MAX } else { asked };
        let outcomes = points.iter().filter_map(|point| self.strike_at(point, fault));
        let struck = outcomes.take(limit).map(|outcome| check(&outcome)).count();
        assert!(struck >= count, "{:?} has only {struck} points", self.arguments);
        #[expect(clippy::print_stdout, reason = "scripts/test-kills adds these up")]
        {
            let command = self.arguments.iter().find(|word| !word.starts_with('-')).unwrap();
            println!("swept: {fault:?} {command} {struck} of {}", points.len());
        }
    }

    pub fn kill_at_first_write_in(&self, folder: &str) -> Outcome {
        let mut writes = self.trace.lines().filter(|line| line.starts_with("write("));
        let nth = writes.position(|line| line.contains(folder)).unwrap() + 1;
        self.strike_at(&Point { call: "write".into(), nth }, Fault::Kill).unwrap()
    }

    fn points(&self, fault: Fault) -> Vec<Point> {
        let mut counts = HashMap::new();
        let point = |line: &str| {
            let (call, _) = line.split_once('(').filter(|_| !line.starts_with(['-', '+']))?;
            let nth = *counts.entry(call.to_owned()).and_modify(|nth| *nth += 1).or_insert(1);
            self.can_strike(fault, line).then(|| Point { call: call.into(), nth })
        };
        self.trace.lines().filter_map(point).collect()
    }

    fn can_strike(&self, fault: Fault, line: &str) -> bool {
        let only_reads = line.starts_with("open") && !line.contains("O_CREAT");
        let is_ours = line.contains(self.project.root.parent().unwrap().to_str().unwrap());
        // Threads also wake each other by `write`, so a count could hit that instead of a file.
        let needs_room =
            is_ours && !["unlink", "flock", "write"].iter().any(|call| line.starts_with(call));
        !only_reads && !line.contains("eventfd") && (fault == Fault::Kill || needs_room)
    }

    /// `None` where the run took another course, as threads let it, and missed the point.
    fn strike_at(&self, Point { call, nth }: &Point, fault: Fault) -> Option<Outcome> {
        self.project.sh("cd ..; rm -rf *; cp -a .saved/* .");
        let how = match (fault, call.as_str()) {
            (Fault::Kill, _) => format!("signal=KILL:when={nth}"),
            // These also serve reading, so they fail once. The others keep failing.
            (_, "open" | "openat") => format!("error=ENOSPC:when={nth}"),
            _ => format!("error=ENOSPC:when={nth}+"),
        };
        let injection = format!("--inject={call}:{how}");
        let (outcome, trace) = traced(self.project, &[&injection], &self.arguments);
        self.project.assert_nothing_runs();
        let struck = match fault {
            Fault::Kill => trace
                .lines()
                .rfind(|line| line.starts_with(call.as_str()) && outcome.code.is_none()),
            Fault::FullDisk => trace
                .lines()
                .find(|line| line.ends_with("(INJECTED)"))
                .filter(|line| self.can_strike(fault, line)),
        }?;
        #[expect(clippy::print_stdout, reason = "shown only when the test fails")]
        {
            println!("{:?} {injection}\n    {struck}", self.arguments);
        }
        if fault == Fault::FullDisk && outcome.code != self.rehearsal.code {
            return Some(outcome.exits(3).says("No space left on device").says("free some disk"));
        }
        Some(outcome)
    }
}

fn traced(project: &Sandbox, flags: &[&str], arguments: &[String]) -> (Outcome, String) {
    let trace = project.outside(".trace");
    let mut strace = project.command("strace");
    strace.args(["-y", "--trace", CALLS, "-o"]).arg(&trace).args(flags).arg(HARNESS);
    (Outcome::of(strace.args(arguments)), project.read(trace))
}
