//! Children and signals. Every long-lived child runs under a supervisor, so none outlives harness.

mod channel;
mod child;
mod environment;
mod interrupt;
mod pause;
mod protocol;
mod shell;
mod supervised;
mod supervisor;
mod tree;

pub use channel::{Channel, channel};
pub use child::{Background, Leftovers, run};
pub use environment::{
    GATE_ROOT_VARIABLE, SIGNING_KEY_VARIABLE, output_of, scrubbed, take_signing_key,
};
pub use interrupt::{Interrupt, keep_exit_codes};
pub use libc::{SIGKILL, SIGPIPE};
pub use pause::Stopwatch;
pub use protocol::{Grace, SUPERVISE};
pub use shell::shell_argv;
pub use supervised::{Ending, Launch};
pub use supervisor::supervise;

pub fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}
