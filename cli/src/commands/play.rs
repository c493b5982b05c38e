//! `play`: choosing or making the game.

mod table;

use clap::Args;
use rps_contract::{Action, Amount, GameId, RoomId, Terms};
use rps_node::LocalLedger;
use rps_simulator::{Strategy, values};

use super::{bot, offers, room};
use crate::args::{TermsArgs, game_id, room_id};
use crate::automaton::{self, Automaton};
use crate::hand::Hand;
use crate::mind::Mind;
use crate::session::Session;
use crate::{Result, signals};
use table::Table;

const JOIN_TIMEOUT_MS: u64 = 600_000;

#[derive(Args)]
pub(crate) struct Play {
    /// A game to join or resume [default: your unfinished game, or else a new one]
    #[arg(value_parser = game_id, conflicts_with_all = ["bet", "opponent", "room"])]
    game: Option<GameId>,
    /// Offer a game for this bet [default: 1RPS]
    #[arg(long, value_name = "AMOUNT", value_parser = values::amount)]
    bet: Option<Amount>,
    /// Offer it to this account alone
    #[arg(long, value_name = "ACCOUNT")]
    opponent: Option<String>,
    /// Play the computer: random, constant, frequency or markov [default without a bet or a node]
    #[arg(long, value_name = "STRATEGY", value_parser = bot::fair_strategy, conflicts_with_all = ["opponent", "room"])]
    against: Option<Strategy>,
    /// Enter this room
    #[arg(long, value_parser = room_id, conflicts_with_all = ["bet", "opponent"])]
    room: Option<RoomId>,
    /// Refuse to join or enter if the bet and bond come to more than this
    #[arg(long, value_name = "AMOUNT", value_parser = values::amount)]
    max_stake: Option<Amount>,
    #[command(flatten)]
    terms: TermsArgs,
}

/// The signer, with a ledger, a key and coins made for a newcomer.
pub(super) fn welcome(session: &Session) -> Result<Hand> {
    if session.node().is_none() {
        LocalLedger::open_or_create(&session.home)?;
    }
    session.ledger()?.status()?;
    if session.keys.names()?.is_empty() {
        let name = session.chosen_signer().unwrap_or("player".into());
        session.keys.get_or_make(&name)?;
        session.output.hint(&format!("Made a key named {name}, in {}.", session.home.display()));
    }
    let hand = Hand::new(session.ledger()?, session.signer()?)?;
    if !hand.ledger.account(hand.key.address())?.known {
        hand.ledger.fund(hand.key.address(), LocalLedger::GRANT)?;
        session.output.hint(&format!("The faucet gave you {} of play money.", LocalLedger::GRANT));
    }
    Ok(hand)
}

impl Play {
    pub(super) fn run(self, session: &Session) -> Result {
        let hand = welcome(session)?;
        let start = self.start(session, &hand)?;
        // Only now, so that Ctrl-C still ends a question; but before anything is staked.
        signals::listen()?;
        let id = match start {
            Start::Resume(id) => id,
            Start::Practise(terms) => automaton::practise(&hand, terms)?,
            Start::Send(action) => hand
                .send(action)
                .map_err(|why| session.advised(why, &hand.key, self.game))?
                .game()
                .unwrap_or(GameId(0)),
        };
        let rival = hand.with_key(automaton::computer(&hand.key));
        let computer =
            Automaton::new(rival, Mind::new(self.against.unwrap_or(Strategy::Markov), None));
        Table::new(session, hand, id, computer).sit()
    }

    fn start(&self, session: &Session, hand: &Hand) -> Result<Start> {
        if let Some(id) = self.game {
            let seated = hand
                .ledger
                .game_summary(id)
                .is_ok_and(|game| game.seat_of(hand.key.address()).is_some());
            return if seated {
                Ok(Start::Resume(id))
            } else {
                offers::joining(session, &hand.key, id, self.max_stake).map(Start::Send)
            };
        }
        if let Some(game) =
            hand.live_games()?.iter().min_by_key(|game| game.deadline_ms.unwrap_or(u64::MAX))
        {
            session.output.narrate(&format!("Resuming game {}.", game.game))?;
            return Ok(Start::Resume(game.game));
        }
        if let Some(room) = self.room {
            return room::entering(session, room, self.max_stake).map(Start::Send);
        }
        let mut stated = self.terms.stated();
        stated.join_timeout_ms.get_or_insert(JOIN_TIMEOUT_MS);
        // Friends want a winner, so a drawn round is played again unless the terms say otherwise.
        stated.wins = stated.wins.or(stated.rounds.is_none().then_some(1));
        let terms = stated.with_bet(self.bet.unwrap_or(Amount::coins(1)));
        if self.against.is_some()
            || (self.bet.is_none() && self.opponent.is_none() && session.node().is_none())
        {
            return Ok(Start::Practise(terms));
        }
        let opponent =
            self.opponent.as_deref().map(|name| session.account(Some(name))).transpose()?;
        Ok(Start::Send(Action::CreateGame { terms, opponent }))
    }
}

enum Start {
    Resume(GameId),
    Practise(Terms),
    Send(Action),
}
