//! `create`, `join`, `cancel` and `claim`: the ways in and out of a game.

use clap::Args;
use rps_client::{Code, Error, GameFilter, Paging};
use rps_contract::{Action, Address, Amount, GameId, PhaseName, RefusalCode};
use rps_simulator::values;

use crate::Result;
use crate::args::{OfferArgs, game_id};
use crate::session::Session;
use crate::transact::consent;

#[derive(Args)]
pub(crate) struct CreateArgs {
    /// The only account that may join
    #[arg(long, value_name = "ACCOUNT")]
    opponent: Option<String>,
    #[command(flatten)]
    offer: OfferArgs,
}

impl CreateArgs {
    pub(super) fn run(self, session: &Session) -> Result {
        let opponent =
            self.opponent.map(|name| session.resolve_account(Some(&name))).transpose()?;
        let terms = self.offer.terms();
        let actor = session.acting_account()?;
        let report = session.transact_on_game(actor, Action::CreateGame { terms, opponent })?;
        session.output.hint_if_base_units(terms.bet);
        Ok(report)
    }
}

#[derive(Args)]
pub(crate) struct JoinArgs {
    /// The game's number
    #[arg(value_parser = game_id)]
    game: GameId,
    /// Refuse if the bet and bond come to more than this
    #[arg(long, value_name = "AMOUNT", value_parser = values::amount)]
    max_stake: Option<Amount>,
}

impl JoinArgs {
    pub(super) fn run(self, session: &Session) -> Result {
        let actor = session.acting_account()?;
        let join = consent::agree_to_join(session, actor, self.game, self.max_stake)?;
        session.transact_on_game(actor, join)
    }
}

#[derive(Args)]
pub(crate) struct CancelArgs {
    /// The game's number [default: your only open offer]
    #[arg(value_parser = game_id)]
    game: Option<GameId>,
}

impl CancelArgs {
    pub(super) fn run(self, session: &Session) -> Result {
        let actor = session.acting_account()?;
        let game = match self.game {
            Some(game) => game,
            None => only_waiting_game(session, actor)?,
        };
        session.transact_on_game(actor, Action::CancelGame { game })
    }
}

fn only_waiting_game(session: &Session, player: Address) -> Result<GameId> {
    let filter = GameFilter { player: Some(player), ..GameFilter::in_phase(PhaseName::Waiting) };
    let name = session.names().of(&player);
    let games = session.ledger()?.games(&filter, Paging::default())?.games;
    match games.as_slice() {
        [only] => Ok(only.game),
        [] => {
            let message = format!("{name} has no waiting game to cancel");
            Err(Error::new(RefusalCode::NoSuchGame, message))
        }
        several => {
            let ids: Vec<String> = several.iter().rev().map(|game| game.game.to_string()).collect();
            let message =
                format!("{name} has several waiting games: say which of {}", ids.join(", "));
            Err(Error::new(Code::WhichGame, message))
        }
    }
}

#[derive(Args)]
pub(crate) struct ClaimArgs {
    /// The game's number
    #[arg(value_parser = game_id)]
    game: GameId,
}

impl ClaimArgs {
    pub(super) fn run(self, session: &Session) -> Result {
        session
            .transact_on_game(session.acting_account()?, Action::ClaimTimeout { game: self.game })
    }
}
