//! Template helpers that say who the visitor is.

use rps_contract::Address;

use crate::page::shared::visitor::{Audience, PlayerLink};
use crate::page::view::context::RenderContext;

impl RenderContext<'_> {
    pub(crate) fn is_public(&self) -> bool {
        matches!(self.request.visitor.audience, Audience::Public)
    }

    pub(crate) fn is_guest(&self) -> bool {
        matches!(self.request.visitor.audience, Audience::Guest)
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
        self.request.site.guest_link.get().map(String::as_str)
    }

    /// A number that changes when one of the player's actions starts or finishes.
    pub(crate) fn session_revision(&self) -> u64 {
        self.request.visitor.session_revision()
    }
}
