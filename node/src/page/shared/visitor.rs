//! Who made a request. The host's router and the guest gate attach this to each request.

use std::sync::Arc;

use rps_contract::Address;

use super::session::PlayerSession;

#[derive(Clone)]
pub(crate) struct Visitor {
    pub(crate) audience: Audience,
    /// `None` if the visitor can only watch.
    pub(crate) session: Option<Arc<PlayerSession>>,
}

#[derive(Clone)]
pub(crate) enum Audience {
    /// Anyone who opens a node's explorer.
    Public,
    /// Whoever runs `rps ui`.
    Host {
        /// The path that the current player's screens are served under.
        base: String,
        /// All of the host's players, including the current one.
        player_links: Arc<[PlayerLink]>,
    },
    /// Someone who has opened the guest link.
    Guest {
        /// The token with which they would sign up, unless they have.
        signup_token: Option<String>,
    },
}

/// Where the host can switch to playing with one of their keys.
pub(crate) struct PlayerLink {
    pub(crate) base: String,
    pub(crate) address: Address,
}

impl Visitor {
    pub(super) const PUBLIC: Self = Self { audience: Audience::Public, session: None };

    pub(crate) fn is_guest(&self) -> bool {
        matches!(self.audience, Audience::Guest { .. })
    }

    pub(crate) fn signup_token(&self) -> Option<&str> {
        let Audience::Guest { signup_token } = &self.audience else { return None };
        signup_token.as_deref()
    }

    pub(crate) fn address(&self) -> Option<Address> {
        self.session.as_ref().map(|session| session.player.address())
    }

    /// See [`PlayerSession::revision`]. It is always 0 without a session.
    pub(crate) fn session_revision(&self) -> u64 {
        self.session.as_ref().map_or(0, |session| session.revision())
    }
}
