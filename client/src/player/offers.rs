//! The open offers that a player could join.

use std::collections::BTreeMap;

use rps_contract::{Address, GameId, Terms};

use super::seek::Seek;
use crate::query::MAX_PAGE_SIZE;
use crate::{Arena, Error, Paging};

/// Only this many acceptable offers are kept: the oldest. When they are used up, all are read
/// again.
const MAX_CANDIDATES: usize = 10_000;

/// The acceptable offers on a ledger. An offer's terms never change, so each is read once, however
/// many there are and however long the player waits.
///
/// A scan goes from the newest offer back to those that the last scan covered, a page at a time.
#[derive(Default)]
pub(super) struct OfferCache {
    candidates: BTreeMap<GameId, Terms>,
    /// Finished scans have covered every offer up to this id.
    scanned_up_to: u64,
    scan: Option<Scan>,
    /// Whether offers were dropped for want of room.
    has_overflowed: bool,
    /// Whether a page has been read since [`Self::take_scan_progress`] was last called.
    has_read_a_page: bool,
}

/// A scan that is under way.
#[derive(Clone, Copy)]
struct Scan {
    /// Where its next page starts.
    cursor: u64,
    /// The id at which it began.
    newest: u64,
}

impl OfferCache {
    /// The offers found so far, the oldest first. Some may have been taken since.
    pub(super) fn candidates(&self) -> Vec<(GameId, Terms)> {
        self.candidates.iter().map(|(&id, &terms)| (id, terms)).collect()
    }

    pub(super) fn is_scanning(&self) -> bool {
        self.scan.is_some()
    }

    /// Whether a scan has moved on since the last call, and has more to read.
    pub(super) fn take_scan_progress(&mut self) -> bool {
        let has_read_a_page = std::mem::take(&mut self.has_read_a_page);
        has_read_a_page && self.is_scanning()
    }

    /// Starts or continues a scan. It reads at most one full page, so that no move is kept waiting.
    pub(super) fn scan(
        &mut self,
        arena: &dyn Arena,
        seek: &Seek,
        me: Address,
    ) -> Result<(), Error> {
        if self.has_overflowed && self.candidates.is_empty() {
            *self = Self::default();
        }
        if self.scan.is_none() {
            // Usually there is at most one new offer, and this finishes the scan.
            self.read_page(arena, seek, me, Paging::first(1))?;
        }
        let Some(Scan { cursor, .. }) = self.scan else { return Ok(()) };
        let unread = u32::try_from(cursor - self.scanned_up_to).unwrap_or(u32::MAX);
        let paging = Paging::first(unread.min(MAX_PAGE_SIZE)).at(Some(cursor));
        self.read_page(arena, seek, me, paging)
    }

    fn read_page(
        &mut self,
        arena: &dyn Arena,
        seek: &Seek,
        me: Address,
        paging: Paging,
    ) -> Result<(), Error> {
        let page = arena.offers(paging)?;
        self.has_read_a_page = true;
        for game in &page.games {
            if game.is_open_to(me) && seek.accepts(&game.terms) {
                self.candidates.insert(game.game, game.terms);
            }
        }
        while self.candidates.len() > MAX_CANDIDATES {
            self.candidates.pop_last();
            self.has_overflowed = true;
        }

        let newest = match self.scan {
            Some(scan) => scan.newest,
            None => page.games.first().map_or(0, |game| game.game.0),
        };
        match page.next {
            Some(cursor) if cursor > self.scanned_up_to => {
                self.scan = Some(Scan { cursor, newest })
            }
            _ => {
                self.scan = None;
                self.scanned_up_to = self.scanned_up_to.max(newest);
            }
        }
        Ok(())
    }

    /// Whether a candidate can still be joined. One that cannot is forgotten.
    pub(super) fn is_still_open(
        &mut self,
        arena: &dyn Arena,
        id: GameId,
        me: Address,
    ) -> Result<bool, Error> {
        // This gives the newest offer at or below `id`.
        let found = arena.offers(Paging::first(1).at(Some(id.0)))?.games.pop();
        let found_id = found.as_ref().map_or(GameId(0), |game| game.game);
        // So every candidate between that one and `id` is gone.
        self.candidates.retain(|&candidate, _| candidate <= found_id || candidate >= id);
        let is_open = found.is_some_and(|game| game.game == id && game.is_open_to(me));
        if !is_open {
            self.candidates.remove(&id);
        }
        Ok(is_open)
    }
}
