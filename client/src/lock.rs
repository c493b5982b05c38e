//! Locking a standard mutex, which is the kind that a caller's simulator is behind.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Takes a lock even if a thread panicked with it, since nothing here is left half changed.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
