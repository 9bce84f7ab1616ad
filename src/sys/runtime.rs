//! Starts an async runtime.

use std::io;

use tokio::runtime::{Builder, Runtime};

use crate::model::{Error, ErrorCode, Result};

pub fn start(builder: &mut Builder) -> Result<Runtime> {
    builder.enable_all().build().map_err(cannot_start)
}

pub fn cannot_start(cause: io::Error) -> Error {
    let hint = "raise the limits on threads and open files, then try again";
    ErrorCode::Runtime.error("cannot start the runtime", hint).caused_by(cause)
}
