//! One key that plays through the page, and the thread that looks after its games.

use std::cell::Cell;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::thread::{self, JoinHandle, Thread};
use std::time::Duration;

use parking_lot::Mutex;
use rps_client::reports::{GameSummary, Status, TxReport};
use rps_client::{Chooser, Error, Notice, Player, Strategist, Turn, moves};
use rps_contract::{Action, Address, Event, GameId, Move, Terms};
use rps_simulator::{Key, Strategy};

use crate::home::offer_notes::Notes;
use crate::Result;
use crate::render::present;
use crate::session::Session;
use crate::session::computer;
use crate::session::sender::Sender;
use crate::system::signals;
use crate::terminal::output::{self, Output};

/// With no game, a key is looked at this often, for one that it has entered some other way.
const HOST_IDLES: Duration = Duration::from_millis(500);
const GUEST_IDLES: Duration = Duration::from_secs(3);
const PAUSE_AFTER_A_FAILURE: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Host,
    /// An offer can outlive this process only if the clock stops with it.
    Guest {
        keeps_offers: bool,
    },
}

/// What all users of one process share.
pub(super) struct Service {
    pub(super) sender: Arc<Sender>,
    home: PathBuf,
    output: Output,
    at_start: Status,
    threads: Mutex<Vec<JoinHandle<Result<()>>>>,
}

impl Service {
    pub(super) fn new(session: &Session) -> Result<Arc<Self>> {
        let (sender, at_start) = (Arc::new(session.sender()?), session.ledger()?.status()?);
        Ok(Arc::new(Self {
            sender,
            home: session.home.clone(),
            output: session.output,
            at_start,
            threads: Mutex::default(),
        }))
    }

    /// Waits for every user to leave, once the command has been told to stop.
    pub(super) fn dismiss(&self) -> Result<()> {
        let threads = std::mem::take(&mut *self.threads.lock());
        threads.iter().for_each(|handle| handle.thread().unpark());
        threads.into_iter().flat_map(JoinHandle::join).fold(Ok(()), Result::and)
    }
}

pub(super) struct User {
    service: Arc<Service>,
    pub(super) key: Key,
    role: Role,
    notes: Mutex<Notes>,
    thread: OnceLock<Thread>,
    /// Held from the noting of an offer until its fate is noted too.
    offering: Mutex<()>,
}

/// A user's moves come from the page, so the player that looks after their games makes none.
struct OnThePage;

impl Chooser for OnThePage {
    fn choose(&mut self, _: &Turn<'_>) -> Option<Move> {
        None
    }

    fn choose_at_once(&mut self, _: &Turn<'_>) -> Option<Move> {
        None
    }
}

/// Plays each game by its own strategy. All of them learn from every game.
struct Computer<'a> {
    owner: &'a User,
    strategists: Vec<(Strategy, Strategist)>,
}

impl Chooser for Computer<'_> {
    fn choose(&mut self, turn: &Turn<'_>) -> Option<Move> {
        let wanted =
            self.owner.notes.lock().strategy_in(turn.game.game).unwrap_or(computer::USUAL_STRATEGY);
        self.strategists.iter_mut().find(|(strategy, _)| *strategy == wanted)?.1.choose(turn)
    }

    fn choose_at_once(&mut self, turn: &Turn<'_>) -> Option<Move> {
        self.choose(turn)
    }

    fn observe(&mut self, opponent: Address, theirs: Move) {
        self.strategists
            .iter_mut()
            .for_each(|(_, strategist)| strategist.observe(opponent, theirs));
    }
}

impl User {
    pub(super) fn start(service: &Arc<Service>, key: Key, role: Role) -> Result<Arc<Self>> {
        let notes = Mutex::new(Notes::open(
            &service.home,
            service.at_start.chain_id,
            key.address(),
            role == Role::Host,
        ));
        let user = Arc::new(Self {
            service: Arc::clone(service),
            key,
            role,
            notes,
            thread: OnceLock::new(),
            offering: Mutex::default(),
        });
        let attended = Arc::clone(&user);
        let handle = thread::Builder::new().spawn(move || attended.play_until_stopped())?;
        user.thread.get_or_init(|| handle.thread().clone());
        service.threads.lock().push(handle);
        Ok(user)
    }

    /// Reveals and claims for the user, and plays for the computer, whether or not a tab is open.
    fn play_until_stopped(&self) -> Result<()> {
        let (sender, strategists) =
            (&self.service.sender, Strategy::ALL.iter().map(|&how| (how, Strategist::new(how))));
        let partner = Player::new(
            sender.clone(),
            computer::key(&self.key),
            Computer { owner: self, strategists: strategists.collect() },
        );
        let mut player = Player::new(sender.clone(), self.key.clone(), OnThePage)
            .with_partner(partner)
            .until_idle();
        // Forty guests need not each say that the node is down.
        let warn = |notice: Notice<'_>| {
            if self.role == Role::Host {
                present::warn_of(notice);
            }
        };
        let mut is_tidy = false;
        while !signals::stopped() {
            is_tidy = is_tidy || self.withdraw_leftovers(&mut player).is_ok();
            match player.play(signals::stopped, warn) {
                Ok(()) if signals::stopped() => {}
                Ok(()) => thread::park_timeout(if self.role == Role::Host {
                    HOST_IDLES
                } else {
                    GUEST_IDLES
                }),
                // The page is still up, so even a failure of the disk is tried again.
                Err(why) => {
                    warn(Notice::Outage(&why));
                    thread::sleep(PAUSE_AFTER_A_FAILURE);
                }
            }
        }
        self.leave(&mut player)
    }

    fn must_withdraw(&self, offer: &GameSummary) -> bool {
        self.role != Role::Guest { keeps_offers: true } && self.notes.lock().is_ours(offer.game)
    }

    /// Withdraws the offers of an earlier run that could not.
    fn withdraw_leftovers(&self, player: &mut Player<'_>) -> Result<()> {
        let _no_new_offer = self.offering.lock();
        let is_leftover = |offer: &GameSummary| {
            offer.game.0 <= self.service.at_start.games && self.must_withdraw(offer)
        };
        player.leave(is_leftover, |notice| {
            if let Notice::Withdrew(game) = notice {
                output::warn(&format!("withdrew the offer of game {game}, which was left standing when `rps ui` last stopped"));
            }
        })?;
        self.notes.lock().end_doubts();
        Ok(())
    }

    fn leave(&self, player: &mut Player<'_>) -> Result<()> {
        if self.role == (Role::Guest { keeps_offers: true }) {
            return Ok(());
        }
        let newest_seen = Cell::new(self.service.at_start.games);
        let stands = |game: &str| {
            output::warn(&format!(
                "{game} may still stand, and whoever joins it wins by forfeit: the next `rps ui` withdraws it"
            ))
        };
        let left = player.leave(|offer| self.must_withdraw(offer), |notice| match notice {
            Notice::Withdrew(game) => self.service.output.hint(&format!("Withdrew the offer of game {game}, which nobody had joined.")),
            Notice::Unfinished(&GameSummary { game, player2, .. }) => {
                newest_seen.set(newest_seen.get().max(game.0));
                match player2 {
                    None => stands(&format!("the offer of game {game}")),
                    Some(_) => output::warn(&format!("game {game} is not over, and a missed deadline forfeits it: `rps ui` or `rps play` resumes it")),
                }
            }
            other => present::warn_of(other),
        });
        if left.is_err() {
            let notes = self.notes.lock();
            notes
                .made_after(newest_seen.get())
                .last()
                .into_iter()
                .for_each(|game| stands(&format!("the offer of game {game}")));
            notes.has_doubts().then(|| stands("an offer that the ledger never confirmed"));
        }
        left
    }

    fn send_noted(&self, action: Action, strategy: Option<Strategy>) -> Result<TxReport> {
        let sender = &self.service.sender;
        let sent = if matches!(action, Action::CreateGame { .. } | Action::EnterRoom { .. }) {
            let (_alone, games) = (self.offering.lock(), sender.ledger.status()?.games);
            self.notes.lock().begin(games, strategy);
            let sent = sender.send(&self.key, action);
            if !sent.as_ref().is_err_and(Error::is_in_doubt) {
                let made = sent.as_ref().ok().filter(|receipt| {
                    matches!(receipt.events.first(), Some(Event::GameCreated { .. }))
                });
                self.notes.lock().settle(made.and_then(TxReport::game));
            }
            sent
        } else {
            sender.send(&self.key, action)
        };
        self.thread.get().into_iter().for_each(Thread::unpark);
        sent
    }
}

impl rps_node::Player for User {
    fn address(&self) -> Address {
        self.key.address()
    }

    fn send(&self, action: Action) -> Result<TxReport> {
        self.send_noted(action, None)
    }

    fn commit(&self, game: GameId, round: u16, gesture: Move) -> Result<TxReport> {
        let ledger = &self.service.sender.ledger;
        // The round that the player saw, so that a stale page cannot move in a later one.
        let mut seen = ledger.game_summary(game)?;
        seen.round = round;
        self.send(moves::commit(&self.key, ledger.status()?.chain_id, &seen, gesture)?)
    }

    fn hidden_move(&self, game: &GameSummary) -> Option<Move> {
        let has_one = game.seat_of(self.address())?.pick(game.commitments).is_some();
        let chain_id = has_one.then(|| self.service.sender.ledger.status().ok())??.chain_id;
        moves::opening(&self.key, chain_id, game).map(|(gesture, _)| gesture)
    }

    fn practise(&self, strategy: Strategy, terms: Terms) -> Result<GameId> {
        let sender = &self.service.sender;
        computer::practise(sender, &self.key, terms, |offer| self.send_noted(offer, Some(strategy)))
    }

    fn strategy_in(&self, game: GameId) -> Option<Strategy> {
        self.notes.lock().strategy_in(game)
    }
}
