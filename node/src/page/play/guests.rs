//! The interface to the host's list of guests.

use std::sync::Arc;

use rps_client::Error;
use rps_contract::Address;

use crate::page::shared::player::PagePlayer;

/// The people whose keys a host holds. The keys stay behind this interface.
pub trait GuestRegistry: Send + Sync {
    /// The guest who has this cookie.
    fn find_by_cookie(&self, cookie: &str) -> Option<Arc<dyn PagePlayer>>;
    /// Creates a guest, and returns their cookie.
    fn register(&self, nickname: &str) -> Result<String, Error>;
    /// The key of the guest who has this cookie, as text for them to download.
    fn export_key(&self, cookie: &str) -> Option<String>;
    /// The name of each guest's account, and of each guest's computer opponent.
    fn names(&self) -> Vec<(Address, String)>;
}
