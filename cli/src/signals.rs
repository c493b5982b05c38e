//! Stopping cleanly on Ctrl-C, a termination signal or a closed terminal.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::Result;

static STOP: AtomicBool = AtomicBool::new(false);

/// From now on a first signal only sets the flag. A second one ends the process at once.
pub(crate) fn listen() -> Result<&'static AtomicBool> {
    let handler = || {
        if STOP.swap(true, Ordering::Relaxed) {
            std::process::exit(130);
        }
    };
    ctrlc::set_handler(handler).map_err(io::Error::other)?;
    Ok(&STOP)
}

pub(crate) fn stopped() -> bool {
    STOP.load(Ordering::Relaxed)
}
