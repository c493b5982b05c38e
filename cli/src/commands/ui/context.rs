//! What all the players of one `rps ui` share, and their threads.

use std::mem;
use std::path::PathBuf;
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use parking_lot::Mutex;
use rps_client::Error;
use rps_client::reports::Status;
use rps_contract::Address;

use super::resting::{self, RestingArena};
use crate::Result;
use crate::session::Session;
use crate::session::sender::Sender;
use crate::terminal::output::Output;

/// The parts of a [`Session`] that the players need, in a form that threads can share.
pub(super) struct UiContext {
    pub(super) sender: Arc<Sender>,
    pub(super) home: PathBuf,
    pub(super) output: Output,
    /// The ledger's status when the command started.
    pub(super) initial_status: Status,
    /// One for each guest.
    guest_arenas: Mutex<Vec<Arc<RestingArena>>>,
    /// One for each player.
    threads: Mutex<Vec<JoinHandle<Result<()>>>>,
}

impl UiContext {
    pub(super) fn new(session: &Session) -> Result<Self> {
        let sender = Arc::new(session.sender()?);
        let initial_status = session.ledger()?.status()?;
        Ok(Self {
            sender,
            home: session.home.clone(),
            output: session.output,
            initial_status,
            guest_arenas: Mutex::default(),
            threads: Mutex::default(),
        })
    }

    /// Starts the thread that wakes guests. It holds nothing, so nobody waits for it to end.
    pub(super) fn watch_for_guests(self: &Arc<Self>) -> Result<()> {
        let context = Arc::clone(self);
        let height = self.initial_status.height;
        thread::Builder::new().spawn(move || {
            resting::watch(&*context.sender.ledger, height, &context.guest_arenas)
        })?;
        Ok(())
    }

    /// A ledger on which a guest rests until that thread wakes them.
    pub(super) fn add_guest_arena(&self, guest: Address) -> Arc<RestingArena> {
        let arena = Arc::new(RestingArena::new(Arc::clone(&self.sender), guest));
        self.guest_arenas.lock().push(Arc::clone(&arena));
        arena
    }

    pub(super) fn add_thread(&self, thread: JoinHandle<Result<()>>) {
        self.threads.lock().push(thread);
    }

    /// Wakes every player's thread, waits for all of them, and returns the first error. The command
    /// must have been told to stop.
    pub(super) fn join_threads(&self) -> Result<()> {
        let threads = mem::take(&mut *self.threads.lock());
        for handle in &threads {
            handle.thread().unpark();
        }
        for arena in self.guest_arenas.lock().iter() {
            arena.wake();
        }
        let mut result = Ok(());
        for handle in threads {
            let crashed =
                |_| Err(Error::storage("a player's thread crashed: see `rps games --live`"));
            let thread_result = handle.join().unwrap_or_else(crashed);
            if result.is_ok() {
                result = thread_result;
            }
        }
        result
    }
}
