//! Template helpers that say who the visitor is.

use rps_contract::Address;

use crate::page::shared::guests::SIGN_IN_FOLDER;
use crate::page::shared::visitor::{Audience, PlayerLink};
use crate::page::view::context::RenderContext;

impl RenderContext<'_> {
    pub(crate) fn is_public(&self) -> bool {
        matches!(self.request.visitor.audience, Audience::Public)
    }

    pub(crate) fn is_guest(&self) -> bool {
        self.request.visitor.is_guest()
    }

    /// Whether the visitor has opened the guest link, but has not yet picked a nickname.
    pub(crate) fn is_newcomer(&self) -> bool {
        self.is_guest() && self.request.visitor.session.is_none()
    }

    pub(crate) fn my_address(&self) -> Option<Address> {
        self.me.map(|me| me.address)
    }

    pub(crate) fn is_me(&self, address: &Address) -> bool {
        self.my_address() == Some(*address)
    }

    /// The players that the host can switch between. It is empty unless there are several.
    pub(crate) fn player_links(&self) -> &[PlayerLink] {
        match &self.request.visitor.audience {
            Audience::Host { player_links, .. } if player_links.len() > 1 => player_links,
            _ => &[],
        }
    }

    pub(crate) fn guest_link(&self) -> Option<&str> {
        self.request.site.guests.get().map(|guests| guests.link.as_str())
    }

    /// The token for a newcomer's sign-up form. A sign-in link's screen takes no such form.
    pub(crate) fn signup_token(&self) -> Option<&str> {
        let is_sign_in = self.request.uri.path().starts_with(SIGN_IN_FOLDER);
        self.request.visitor.signup_token().filter(|_| !is_sign_in)
    }

    /// A guest's sign-in link, if the visitor is that guest, or the host who holds their key.
    pub(crate) fn sign_in_link(&self, guest: &Address) -> Option<String> {
        let visitor = &self.request.visitor;
        let is_host = matches!(visitor.audience, Audience::Host { .. });
        if !is_host && visitor.address() != Some(*guest) {
            return None;
        }
        self.request.site.guests.get()?.sign_in_link(*guest)
    }

    pub(crate) fn is_league(&self) -> bool {
        self.request.site.league.is_ok()
    }

    /// A number that changes when one of the player's actions starts or finishes.
    pub(crate) fn session_revision(&self) -> u64 {
        self.request.visitor.session_revision()
    }
}
