//! `play`: choosing or making the game.

mod game;

use clap::Args;
use rps_client::reports::GameSummary;
use rps_client::{Clock, GameFilter, JOIN_TIMEOUT_MS, Paging};
use rps_contract::{Action, Address, Amount, GameId, PhaseName, RoomId, Terms};
use rps_node::LocalLedger;
use rps_simulator::{Key, Strategy, values};

use super::{bot, offers, room};
use crate::Result;
use crate::args::{TermsArgs, game_id, room_id};
use crate::session::Session;
use crate::session::computer;
use crate::session::sender::game_of;
use crate::system::signals;
use crate::terminal::output;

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
    /// Play the computer: random, constant, frequency, markov or iocaine [default where nobody else could join]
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
pub(super) fn welcome(session: &Session) -> Result<Key> {
    if !session.is_remote() {
        LocalLedger::open_or_create(&session.home)?;
    }
    let grant = session.ledger()?.status()?.grant();
    if session.keys.names()?.is_empty() {
        let name = session.chosen_signer().unwrap_or("player".into());
        session.keys.make_if_absent(&name)?;
        session.output.hint(&format!("Made a key named {name}, in {}.", session.home.display()));
    }
    let (ledger, key) = (session.ledger()?, session.signer()?);
    if !ledger.account(key.address())?.known {
        ledger.fund(key.address(), grant)?;
        session.output.hint(&format!("The faucet gave you {grant} of play money."));
    }
    Ok(key)
}

impl Play {
    pub(super) fn run(self, session: &Session) -> Result {
        // A game's number means a ledger that exists: most likely --node was forgotten.
        if self.game.is_some() {
            session.ledger()?;
        }
        let (key, sender) = (welcome(session)?, session.sender()?);
        let start = self.start(session, &key)?;
        // Only now, so that Ctrl-C still ends a question; but before anything is staked.
        signals::listen()?;
        let id = match start {
            Start::Resume(id) => Ok(id),
            Start::Practise(terms) => {
                computer::practise(&sender, &key, terms, |offer| sender.send(&key, offer))
            }
            Start::Send(action) => sender.send(&key, action).and_then(|receipt| game_of(&receipt)),
        };
        let id = id.map_err(|why| session.advised(why, key.address(), self.game))?;
        game::play(session, &key, id, self.against.unwrap_or(computer::USUAL_STRATEGY))
    }

    fn start(&self, session: &Session, key: &Key) -> Result<Start> {
        if let Some(id) = self.game {
            let seated = session
                .ledger()?
                .game_summary(id)
                .is_ok_and(|game| game.seat_of(key.address()).is_some());
            return if seated {
                Ok(Start::Resume(id))
            } else {
                offers::joining(session, key.address(), id, self.max_stake).map(Start::Send)
            };
        }
        let opponent =
            self.opponent.as_deref().map(|name| session.account(Some(name))).transpose()?;
        let rival = self.against.map(|_| computer::key(key).address()).or(opponent);
        let (fitting, others): (Vec<_>, Vec<_>) = session
            .ledger()?
            .view(key.address())?
            .games
            .into_iter()
            .partition(|game| self.describes(game, rival));
        for game in others.iter().filter(|game| game.player2.is_some()) {
            output::warn(&format!(
                "game {0} is not over either: `rps play {0}` resumes it",
                game.game
            ));
        }
        if let Some(game) = fitting.iter().min_by_key(|game| game.deadline_ms.unwrap_or(u64::MAX)) {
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
        session.output.mind_the_units(terms.bet);
        // With one key and no node, nobody else could ever join.
        let is_alone =
            session.keys.names()?.len() == 1 && session.ledger()?.status()?.clock != Clock::Served;
        if self.against.is_some()
            || (opponent.is_none() && !session.is_remote() && (self.bet.is_none() || is_alone))
        {
            return Ok(Start::Practise(terms));
        }
        if opponent.is_none() {
            mention_an_offer(session, key)?;
        }
        Ok(Start::Send(Action::CreateGame { terms, opponent }))
    }

    /// Whether `game` could be the one that these options would start.
    fn describes(&self, game: &GameSummary, rival: Option<Address>) -> bool {
        self.bet.is_none_or(|bet| bet == game.terms.bet)
            && self.room.is_none_or(|room| game.room == Some(room))
            && rival
                .is_none_or(|rival| game.invited == Some(rival) || game.seat_of(rival).is_some())
    }
}

/// Two friends who both make an offer would wait for each other.
fn mention_an_offer(session: &Session, key: &Key) -> Result<()> {
    let offers =
        session.ledger()?.games(&GameFilter::in_phase(PhaseName::Waiting), Paging::default())?;
    if let Some(game) = offers.games.iter().find(|game| game.is_open_to(key.address())) {
        let command = session.command(&format!("play {}", game.game));
        session.output.hint(&format!(
            "Game {} is open already, for {}. To take that instead: {command}",
            game.game, game.terms.bet
        ));
    }
    Ok(())
}

enum Start {
    Resume(GameId),
    Practise(Terms),
    Send(Action),
}
