//! Locks between processes. Each lasts until its file is dropped or the process ends.

use std::fs::{File, TryLockError};
use std::path::Path;

use rps_node::fs::{create_folder, folder_of};

use crate::Result;
use crate::system::files;

/// Locks `path`, waiting for as long as another process has it.
pub(super) fn acquire(path: &Path) -> Result<File> {
    let file = create(path)?;
    file.lock().map_err(|error| files::unwritable(path, error))?;
    Ok(file)
}

/// Locks `path`, or returns `None` at once if another process has it.
pub(super) fn try_acquire(path: &Path) -> Result<Option<File>> {
    let file = create(path)?;
    match file.try_lock() {
        Ok(()) => Ok(Some(file)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(error)) => Err(files::unwritable(path, error)),
    }
}

fn create(path: &Path) -> Result<File> {
    create_folder(folder_of(path)).map_err(|error| files::unwritable(path, error))?;
    File::create(path).map_err(|error| files::unwritable(path, error))
}
