//! All that is particular to an operating system. Only Unix has an implementation.

pub mod folders;
pub mod fs;
pub mod process;
pub mod runtime;
pub mod sandbox;
pub mod stat;
pub mod temporary;

/// Waits for a thread, and passes its panic on.
pub fn joined<T>(thread: std::thread::ScopedJoinHandle<T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
