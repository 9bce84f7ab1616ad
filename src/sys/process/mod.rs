//! Children and signals. Every long-lived child runs under a supervisor, so none outlives harness.

mod channel;
mod child;
mod environment;
mod interrupt;
mod shell;
mod supervisor;

pub use channel::{Channel, channel};
pub use child::{Background, Ending, Grace, Launch, run};
pub use environment::{
    GATE_ROOT_VARIABLE, SIGNING_KEY_VARIABLE, output_of, scrubbed, take_signing_key,
};
pub use interrupt::Interrupt;
pub use libc::{SIGKILL, SIGPIPE};
pub use shell::shell_argv;
pub use supervisor::{SUPERVISE, supervise};

pub fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}
