//! The runtime in which checks run, with the means to be interrupted.

use crate::{
    model::{ErrorCode, Result},
    sys::process::Interrupt,
};

pub(super) fn block_on<T>(work: impl AsyncFnOnce(&Interrupt) -> Result<T>) -> Result<T> {
    let hint = "raise the limits on threads and open files, then try again";
    let no_runtime =
        |cause| ErrorCode::Runtime.error("cannot start the runtime", hint).caused_by(cause);
    let runtime =
        tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build();
    let runtime = runtime.map_err(no_runtime)?;
    let done = runtime.block_on(async { work(&Interrupt::listen().map_err(no_runtime)?).await });
    // A request that was given up on may still be blocking a thread.
    runtime.shutdown_background();
    done
}
