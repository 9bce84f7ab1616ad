//! Two pipes to and from a child, which unlike a port no other user of the machine can reach.

use std::{
    io,
    os::fd::{AsRawFd, OwnedFd},
};

use rustix::io::fcntl_dupfd_cloexec;
use tokio::net::unix::pipe;

/// The child reads from the first of these descriptors, and writes to the second.
const CHILD_DESCRIPTORS: [i32; 2] = [3, 4];

/// The ends that harness keeps.
pub struct Channel {
    requests: OwnedFd,
    replies: OwnedFd,
}

impl Channel {
    /// Hands both ends to the runtime, inside which it must be called.
    pub fn into_streams(self) -> io::Result<(pipe::Sender, pipe::Receiver)> {
        Ok((
            pipe::Sender::from_owned_fd(self.requests)?,
            pipe::Receiver::from_owned_fd(self.replies)?,
        ))
    }
}

#[derive(Debug)]
pub struct ChildEnds([OwnedFd; 2]);

pub fn channel() -> io::Result<(Channel, ChildEnds)> {
    let ((requests_end, requests), (replies, replies_end)) = (io::pipe()?, io::pipe()?);
    #[cfg(target_os = "linux")]
    let _ = rustix::pipe::fcntl_setpipe_size(&replies, 1 << 20);
    // They lie above their places in the child, so that moving one can't close the other.
    let above = CHILD_DESCRIPTORS[1] + 1;
    let ends =
        [fcntl_dupfd_cloexec(requests_end, above)?, fcntl_dupfd_cloexec(replies_end, above)?];
    Ok((Channel { requests: requests.into(), replies: replies.into() }, ChildEnds(ends)))
}

impl ChildEnds {
    /// # Safety
    ///
    /// It replaces two descriptors of the process, so call it only between `fork` and `exec`.
    pub(super) unsafe fn move_into_place(&self) -> io::Result<()> {
        for (end, place) in self.0.iter().zip(CHILD_DESCRIPTORS) {
            // SAFETY: `dup2` is async-signal-safe, and the caller has no use for what it replaces.
            if unsafe { libc::dup2(end.as_raw_fd(), place) } < 0 {
                return Err(io::Error::last_os_error());
            }
        }
        Ok(())
    }
}
