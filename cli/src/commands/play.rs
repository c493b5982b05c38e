//! `play`: a whole game at a prompt.
//!
//! This file finds or starts the game, and `game.rs` plays it. `keyboard.rs` asks for each move,
//! and `narrator.rs` tells what happens.

mod game;
mod keyboard;
mod narrator;

use clap::Args;
use rps_client::reports::GameSummary;
use rps_client::{COMPUTER_STRATEGY, Clock, GameFilter, Paging};
use rps_contract::{Action, Address, Amount, GameId, PhaseName, RoomId, Terms};
use rps_simulator::{Key, Strategy, values};

use crate::Result;
use crate::args::fair_strategy;
use crate::args::{TermsArgs, game_id, room_id};
use crate::home::keys::computer_key;
use crate::session::sender::game_of_receipt;
use crate::session::{Session, computer};
use crate::system::signals;
use crate::terminal::output;
use crate::transact::{consent, newcomer};

#[derive(Args)]
pub(crate) struct PlayArgs {
    /// A game to join or resume [default: your unfinished game, or else a new one]
    #[arg(value_parser = game_id, conflicts_with_all = ["bet", "opponent", "room", "TermsArgs"])]
    game: Option<GameId>,
    /// Offer a game for this bet [default: 1RPS]
    #[arg(long, value_name = "AMOUNT", value_parser = values::amount)]
    bet: Option<Amount>,
    /// Offer the game only to this account
    #[arg(long, value_name = "ACCOUNT")]
    opponent: Option<String>,
    /// Play the computer, as you do by default if nobody else could join. Its strategy is random,
    /// constant, frequency, markov or iocaine
    #[arg(long, value_name = "STRATEGY", value_parser = fair_strategy, conflicts_with_all = ["opponent", "room"])]
    against: Option<Strategy>,
    /// Enter this room
    #[arg(long, value_parser = room_id, conflicts_with_all = ["bet", "opponent", "TermsArgs"])]
    room: Option<RoomId>,
    /// Refuse to join or enter if the bet and bond come to more than this
    #[arg(long, value_name = "AMOUNT", value_parser = values::amount)]
    max_stake: Option<Amount>,
    #[command(flatten)]
    terms: TermsArgs,
}

/// How the player gets into a game.
enum GameEntry {
    /// The player is in this game already.
    Resume(GameId),
    /// By offering these terms to the computer.
    AgainstComputer(Terms),
    /// By this action, which creates or joins a game, or enters a room.
    Send(Action),
}

impl PlayArgs {
    pub(super) fn run(self, session: &Session) -> Result {
        // A game's id implies an existing ledger, so make none: most likely --node was forgotten.
        if self.game.is_some() {
            session.ledger()?;
        }
        let key = newcomer::set_up_signer(session)?;
        let sender = session.sender()?;
        let entry = self.choose_entry(session, &key)?;
        // After the questions, so that Ctrl-C still ends those, but before anything is staked.
        signals::stop_gracefully()?;
        let entered = match entry {
            GameEntry::Resume(id) => Ok(id),
            GameEntry::AgainstComputer(terms) => {
                let send_offer = |offer| sender.send(&key, offer);
                computer::fund_stake(&sender, &key, terms)
                    .and_then(|()| computer::start_game(&sender, &key, terms, send_offer))
            }
            GameEntry::Send(action) => {
                sender.send(&key, action).and_then(|receipt| game_of_receipt(&receipt))
            }
        };
        let id = entered.map_err(|error| session.add_advice(error, key.address(), self.game))?;
        game::play(session, &key, id, self.against.unwrap_or(COMPUTER_STRATEGY))
    }

    fn choose_entry(&self, session: &Session, key: &Key) -> Result<GameEntry> {
        let player = key.address();
        if let Some(id) = self.game {
            return self.resume_or_join(session, player, id);
        }
        let invited =
            self.opponent.as_deref().map(|name| session.resolve_account(Some(name))).transpose()?;
        let opponent =
            if self.against.is_some() { Some(computer_key(key).address()) } else { invited };
        if let Some(id) = self.game_to_resume(session, player, opponent)? {
            session.output.narrate(&format!("Resuming game {id}."))?;
            return Ok(GameEntry::Resume(id));
        }
        if let Some(room) = self.room {
            return consent::agree_to_enter(session, room, self.max_stake).map(GameEntry::Send);
        }

        let terms = self.new_game_terms();
        session.output.hint_if_base_units(terms.bet);
        if self.plays_computer(session)? {
            return Ok(GameEntry::AgainstComputer(terms));
        }
        if invited.is_none() {
            hint_at_open_offer(session, player)?;
        }
        Ok(GameEntry::Send(Action::CreateGame { terms, opponent: invited }))
    }

    fn resume_or_join(&self, session: &Session, player: Address, id: GameId) -> Result<GameEntry> {
        // If this read fails, joining reads again and reports the error.
        let game = session.ledger()?.game_summary(id);
        if game.is_ok_and(|game| game.seat_of(player).is_some()) {
            return Ok(GameEntry::Resume(id));
        }
        consent::agree_to_join(session, player, id, self.max_stake).map(GameEntry::Send)
    }

    /// The most urgent of the player's live games that fit these options. Warns of each game under
    /// way that does not fit.
    fn game_to_resume(
        &self,
        session: &Session,
        player: Address,
        opponent: Option<Address>,
    ) -> Result<Option<GameId>> {
        let mut fitting = Vec::new();
        for game in session.ledger()?.view(player)?.games {
            if self.fits(&game, opponent) {
                fitting.push(game);
            } else if game.player2.is_some() {
                let id = game.game;
                let name = session.names().of(&player);
                let resume = session.suggested_command(&format!("play {id} --as {name}"));
                output::warn(&format!("game {id} is not over either: `{resume}` resumes it"));
            }
        }
        let most_urgent = fitting.iter().min_by_key(|game| game.deadline_ms.unwrap_or(u64::MAX));
        Ok(most_urgent.map(|game| game.game))
    }

    /// Whether `game` could be the one that these options would start.
    fn fits(&self, game: &GameSummary, opponent: Option<Address>) -> bool {
        let involves = |address| game.invited == Some(address) || game.seat_of(address).is_some();
        self.bet.is_none_or(|bet| bet == game.terms.bet)
            && self.room.is_none_or(|room| game.room == Some(room))
            && opponent.is_none_or(involves)
    }

    fn new_game_terms(&self) -> Terms {
        let mut stated = self.terms.stated_for_offer();
        // Friends want a winner, so a drawn round is played again unless the terms say otherwise.
        if stated.wins.is_none() && stated.rounds.is_none() {
            stated.wins = Some(1);
        }
        stated.with_bet(self.bet.unwrap_or(Amount::coins(1)))
    }

    /// Whether a new game is against the computer.
    fn plays_computer(&self, session: &Session) -> Result<bool> {
        // With one key and no node, nobody else could ever join.
        let is_alone =
            session.keys.names()?.len() == 1 && session.ledger()?.status()?.clock != Clock::Served;
        if self.against.is_some() {
            return Ok(true);
        }
        if self.opponent.is_some() || session.is_remote() {
            return Ok(false);
        }
        Ok(self.bet.is_none() || is_alone)
    }
}

/// Points out an offer that `player` could take: two friends who both make one would wait for each
/// other.
fn hint_at_open_offer(session: &Session, player: Address) -> Result<()> {
    let filter = GameFilter::in_phase(PhaseName::Waiting);
    let offers = session.ledger()?.games(&filter, Paging::default())?.games;
    if let Some(offer) = offers.iter().find(|offer| offer.is_open_to(player)) {
        let id = offer.game;
        let bet = offer.terms.bet;
        let command = session.suggested_command(&format!("play {id}"));
        let hint = format!("Game {id} is open already, for {bet}. To take that instead: {command}");
        session.output.hint(&hint);
    }
    Ok(())
}
