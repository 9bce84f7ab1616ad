//! The runtime in which checks run, with the means to be interrupted.

use tokio::runtime::Builder;

use crate::{
    model::Result,
    sys::{
        process::Interrupt,
        runtime::{cannot_start, start},
    },
};

pub(super) fn block_on<T>(work: impl AsyncFnOnce(&Interrupt) -> Result<T>) -> Result<T> {
    let runtime = start(Builder::new_multi_thread().worker_threads(2))?;
    let done = runtime.block_on(async { work(&Interrupt::listen().map_err(cannot_start)?).await });
    // A request that was given up on may still be blocking a thread.
    runtime.shutdown_background();
    done
}
