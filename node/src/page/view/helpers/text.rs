//! Template helpers that put accounts, events, terms and moves into words and symbols.

use rps_client::describe;
use rps_client::reports::TxReport;
use rps_contract::{Action, Address, Event, Move, Reason, Terms};

use crate::page::shared::bidi;
use crate::page::view::context::RenderContext;

/// The style sheet has the classes `hue0` to `hue7`.
const HUE_COUNT: u8 = 8;

impl RenderContext<'_> {
    /// An account's name, or else its shortened address.
    pub(crate) fn name(&self, address: &Address) -> String {
        let is_faucet = self.status.as_ref().is_some_and(|status| status.faucet == Some(*address));
        if is_faucet { "the faucet".into() } else { self.names.of(address) }
    }

    /// The number of an account's colour, which makes it easy to follow down a screen.
    pub(crate) fn hue(&self, address: &Address) -> u8 {
        address.0[0] % HUE_COUNT
    }

    /// Text that a user wrote, with its control and direction characters spelled out.
    pub(crate) fn printable(&self, text: &str) -> String {
        describe::printable(text)
    }

    /// The short form of a hash or an address.
    pub(crate) fn shorten(&self, value: &impl ToString) -> String {
        describe::shorten(value)
    }

    pub(crate) fn describe_event(&self, event: &Event) -> String {
        // The page gives every score in the order of the seats, and never within a sentence.
        if let Event::RoundJudged { round, moves, winner, .. } = *event {
            return format!("{}.", self.names.round_result(round, moves, winner));
        }
        let sentence = self.names.tell(event);
        // The names of accounts are already isolated, but that of a room is not.
        let Event::RoomCreated { name, .. } = event else { return sentence };
        let quoted = format!("\"{}\"", describe::printable(name));
        let quoted_and_isolated = format!("\"{}\"", bidi::isolate(name));
        sentence.replace(&quoted, &quoted_and_isolated)
    }

    /// A transaction in one line.
    pub(crate) fn describe_transaction(&self, transaction: &TxReport) -> String {
        if let Action::Transfer { to, amount } = &transaction.action {
            let sender = self.name(&transaction.sender);
            return format!("{amount} from {sender} to {}.", self.name(to));
        }
        let events = &transaction.events;
        let game_end = events.iter().find(|event| matches!(event, Event::GameEnded { .. }));
        match game_end.or(events.first()) {
            Some(event) => self.describe_event(event),
            None => String::new(),
        }
    }

    /// A transaction in an account's history. A room's owner is told why it paid them.
    pub(crate) fn describe_for(&self, account: &Address, transaction: &TxReport) -> String {
        let summary = self.describe_transaction(transaction);
        let is_their_fee = |event: &&Event| matches!(event, Event::Paid { to, reason: Reason::Fee, .. } if to == account);
        match transaction.events.iter().find(is_their_fee) {
            Some(fee) => format!("{summary} {}", self.describe_event(fee)),
            None => summary,
        }
    }

    /// How many rounds or wins decide a game, in words.
    pub(crate) fn match_length(&self, terms: &Terms) -> String {
        describe::length(terms)
    }

    /// The most that a player can lose: the bet and the bond.
    pub(crate) fn stake(&self, terms: &Terms) -> String {
        match terms.stake() {
            Some(stake) => stake.to_string(),
            None => "more than anyone holds".into(),
        }
    }

    pub(crate) fn emoji(&self, gesture: &Move) -> &'static str {
        match gesture {
            Move::Rock => "✊",
            Move::Paper => "✋",
            Move::Scissors => "✌️",
            Move::Spock => "🖖",
            Move::Lizard => "🦎",
        }
    }
}
