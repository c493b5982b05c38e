//! `create`, `join`, `cancel` and `claim`: the ways in and out of a game.

use clap::Args;
use rps_client::{Code, Error, GameFilter, Paging};
use rps_contract::{Action, Address, Amount, GameId, PhaseName, RefusalCode};
use rps_simulator::values;

use crate::Result;
use crate::args::{Offer, game_id};
use crate::session::Session;
use crate::session::lag::once_caught_up;
use crate::terminal::output;

pub(super) const ENDLESS_OFFER: &str =
    "with no join-timeout, the offer stands until it is cancelled";

#[derive(Args)]
pub(crate) struct Create {
    /// The only account that may join
    #[arg(long, value_name = "ACCOUNT")]
    opponent: Option<String>,
    #[command(flatten)]
    offer: Offer,
}

impl Create {
    pub(super) fn run(self, session: &Session) -> Result {
        let opponent = self.opponent.map(|name| session.account(Some(&name))).transpose()?;
        let terms = self.offer.terms();
        let report =
            session.transact_on_game(session.actor()?, Action::CreateGame { terms, opponent })?;
        session.output.mind_the_units(terms.bet);
        if terms.join_timeout_ms.is_none() {
            output::warn(ENDLESS_OFFER);
        }
        Ok(report)
    }
}

#[derive(Args)]
pub(crate) struct Join {
    /// Which game
    #[arg(value_parser = game_id)]
    game: GameId,
    /// Refuse if the bet and bond come to more than this
    #[arg(long, value_name = "AMOUNT", value_parser = values::amount)]
    max_stake: Option<Amount>,
}

impl Join {
    pub(super) fn run(self, session: &Session) -> Result {
        let sender = session.actor()?;
        session.transact_on_game(sender, joining(session, sender, self.game, self.max_stake)?)
    }
}

/// The action that joins a game on the terms that the user has seen and agreed to.
pub(super) fn joining(
    session: &Session,
    sender: Address,
    id: GameId,
    max_stake: Option<Amount>,
) -> Result<Action> {
    let ledger = session.ledger()?;
    let game = once_caught_up(&**ledger, || ledger.game_summary(id))?;
    let join = Action::JoinGame { game: id, terms: game.terms };
    // An offer that cannot be taken gets its reason, and no question.
    if !game.joinable && session.sends() {
        ledger.dry_run(sender, &join).map_err(|error| session.advised(error, sender, Some(id)))?;
    }
    session.agree_to(&format!("game {id}"), &game.terms, max_stake)?;
    Ok(join)
}

#[derive(Args)]
pub(crate) struct Cancel {
    /// Which game [default: the signer's only waiting game]
    #[arg(value_parser = game_id)]
    game: Option<GameId>,
}

impl Cancel {
    pub(super) fn run(self, session: &Session) -> Result {
        let sender = session.actor()?;
        let game = self.game.map_or_else(|| only_offer(session, sender), Ok)?;
        session.transact_on_game(sender, Action::CancelGame { game })
    }
}

fn only_offer(session: &Session, sender: Address) -> Result<GameId> {
    let mut filter = GameFilter::in_phase(PhaseName::Waiting);
    filter.player = Some(sender);
    let name = session.names().of(&sender);
    match &session.ledger()?.games(&filter, Paging::default())?.games[..] {
        [only] => Ok(only.game),
        [] => Err(Error::new(
            RefusalCode::NoSuchGame,
            format!("{name} has no waiting game to cancel"),
        )),
        several => {
            let ids: Vec<String> = several.iter().rev().map(|game| game.game.to_string()).collect();
            Err(Error::new(
                Code::WhichGame,
                format!("{name} has several waiting games: say which of {}", ids.join(", ")),
            ))
        }
    }
}

#[derive(Args)]
pub(crate) struct Claim {
    /// Which game
    #[arg(value_parser = game_id)]
    game: GameId,
}

impl Claim {
    pub(super) fn run(self, session: &Session) -> Result {
        session.transact_on_game(session.actor()?, Action::ClaimTimeout { game: self.game })
    }
}
