//! The interface to the host's guests.

use std::sync::Arc;

use rps_client::{Error, Ledger};
use rps_contract::Address;

use super::guest_limits::GuestLimits;
use super::player::PagePlayer;

/// The length of a token: 32 bytes in hex.
pub(crate) const TOKEN_LENGTH: usize = 64;
pub(crate) const SIGN_IN_FOLDER: &str = "/signin/";

/// The secrets with which a browser proves which guest it is.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum TokenKind {
    /// Admits its guest under any link. A guest has two: the one that they signed up with, and the
    /// one in their sign-in link.
    SignIn,
    /// Admits its guest only under the current invitation link. That makes it safe in the cookie
    /// that outlasts a link, which other ports of the host also receive.
    Returning,
}

/// The people whose keys a host holds. The keys stay behind this interface.
pub trait GuestRegistry: Send + Sync {
    /// The guest who has this token.
    fn find_by_token(&self, kind: TokenKind, token: &str) -> Option<Arc<dyn PagePlayer>>;
    /// The guest who has this account.
    fn find_by_address(&self, address: Address) -> Option<Arc<dyn PagePlayer>>;
    /// Creates a guest with this sign-in token. If it is a guest's already, that guest is returned.
    fn register(&self, nickname: &str, token: &str) -> Result<NewGuest, Error>;
    /// One of a guest's tokens. It never changes.
    fn token(&self, kind: TokenKind, guest: Address) -> Option<String>;
    /// A guest's key, as text for them to download.
    fn export_key(&self, guest: Address) -> Option<String>;
}

/// A guest who has just signed up.
pub struct NewGuest {
    /// What the page calls them.
    pub name: String,
    /// What acts for them.
    pub player: Arc<dyn PagePlayer>,
}

/// What a page needs to serve guests.
pub struct GuestSettings {
    /// The invitation link, which ends in `/SECRET/`.
    pub link: String,
    /// The guests.
    pub registry: Arc<dyn GuestRegistry>,
    /// Opens another connection to the page's ledger, so that a long read cannot delay a move.
    pub open_ledger: LedgerOpener,
}

pub(crate) type LedgerOpener = Box<dyn Fn() -> Result<Arc<dyn Ledger>, Error> + Send + Sync>;

/// The guests of a running site.
pub(crate) struct Guests {
    pub(crate) link: String,
    pub(crate) registry: Arc<dyn GuestRegistry>,
    pub(crate) limits: GuestLimits,
}

impl Guests {
    /// The private link that signs a guest in on any device.
    pub(crate) fn sign_in_link(&self, guest: Address) -> Option<String> {
        let token = self.registry.token(TokenKind::SignIn, guest)?;
        Some(format!("{}{SIGN_IN_FOLDER}{token}", self.link.trim_end_matches('/')))
    }

    /// The guest whose sign-in link has this path, from the lobby.
    pub(crate) fn find_by_sign_in_path(&self, path: &str) -> Option<Address> {
        let token = path.strip_prefix(SIGN_IN_FOLDER)?;
        Some(self.registry.find_by_token(TokenKind::SignIn, token)?.address())
    }
}

/// An extension of a response, which has the gate give the browser this guest's cookie.
#[derive(Clone, Copy)]
pub(crate) struct SignedIn(pub(crate) Address);

pub(crate) fn is_token(text: &str) -> bool {
    text.len() == TOKEN_LENGTH && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}
