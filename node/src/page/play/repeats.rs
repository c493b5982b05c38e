//! Finding a form's action in the player's history, so that a repeated form does nothing twice.

use rps_client::reports::TxReport;
use rps_client::{Error, Ledger, OutageTracker, Paging};
use rps_contract::{Action, Address, Terms};

use crate::page::shared::action::{FormAction, PostedAction};
use crate::page::shared::player::PagePlayer;

/// How much of a player's history is searched.
const MAX_TRANSACTIONS_SEARCHED: u32 = 200;

/// The transaction that has carried out this action since the player saw its form.
///
/// A form that only asks may have been sent, so it waits out an outage for a true answer.
pub(super) fn find_earlier(
    ledger: &dyn Ledger,
    player: &dyn PagePlayer,
    posted: PostedAction,
) -> Result<Option<TxReport>, Error> {
    // The contract itself refuses a second move.
    if posted.action.is_move() {
        return Ok(None);
    }
    let Some(seen_height) = posted.seen_height else { return Ok(None) };
    let search = || search_history(ledger, player, posted.action, seen_height);
    if !posted.only_asks() {
        return search();
    }
    let mut outages = OutageTracker::default();
    loop {
        if let Some(found) = outages.tolerate(search(), |_| ())? {
            return Ok(found);
        }
    }
}

fn search_history(
    ledger: &dyn Ledger,
    player: &dyn PagePlayer,
    action: FormAction,
    seen_height: u64,
) -> Result<Option<TxReport>, Error> {
    let newest_first =
        ledger.history(player.address(), Paging::first(MAX_TRANSACTIONS_SEARCHED))?.history;
    let transactions = newest_first.into_iter().map(|entry| entry.transaction);
    for transaction in transactions.take_while(|transaction| transaction.height > seen_height) {
        if did_action(ledger, player, &transaction, action)? {
            return Ok(Some(transaction));
        }
    }
    Ok(None)
}

/// Whether `transaction` did what `action` asks for.
fn did_action(
    ledger: &dyn Ledger,
    player: &dyn PagePlayer,
    transaction: &TxReport,
    action: FormAction,
) -> Result<bool, Error> {
    let me = player.address();
    let sent = &transaction.action;
    Ok(match action {
        // The faucet sends this transaction. The player sends all the others.
        FormAction::Fund => {
            matches!(sent, Action::Transfer { .. }) && is_grant(ledger, transaction, me)?
        }
        _ if transaction.sender != me => false,
        FormAction::Practise { terms, .. } => {
            *sent == Action::CreateGame { terms, opponent: Some(player.computer_address()) }
        }
        FormAction::Offer { terms, opponent } => *sent == Action::CreateGame { terms, opponent },
        FormAction::Rematch { terms, opponent } => is_rematch(ledger, sent, terms, opponent)?,
        FormAction::Join { game, terms } => *sent == Action::JoinGame { game, terms },
        FormAction::Enter { room, terms } => *sent == Action::EnterRoom { room, terms },
        FormAction::Cancel { game } => *sent == Action::CancelGame { game },
        FormAction::Commit { .. } | FormAction::Decline { .. } => false,
    })
}

/// Whether this is the faucet's usual payment to `me`, and not coins from anyone else.
fn is_grant(ledger: &dyn Ledger, transaction: &TxReport, me: Address) -> Result<bool, Error> {
    let status = ledger.status()?;
    let grant = Action::Transfer { to: me, amount: status.grant() };
    Ok(status.faucet == Some(transaction.sender) && transaction.action == grant)
}

/// Whether `sent` joined a game of `opponent`, or offered them one, on these terms.
fn is_rematch(
    ledger: &dyn Ledger,
    sent: &Action,
    terms: Terms,
    opponent: Address,
) -> Result<bool, Error> {
    if let Action::JoinGame { game, terms: joined_terms } = *sent {
        return Ok(joined_terms == terms && ledger.game_summary(game)?.player1 == opponent);
    }
    Ok(*sent == Action::CreateGame { terms, opponent: Some(opponent) })
}
