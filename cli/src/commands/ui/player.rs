//! One key that plays through the page, and the thread that looks after its games.

use std::sync::{Arc, OnceLock};
use std::thread::{self, Thread};
use std::time::Duration;

use parking_lot::Mutex;
use rps_client::reports::{GameSummary, TxReport};
use rps_client::{Arena, Notice, Player, moves};
use rps_contract::{Action, Address, Event, GameId, Move, Terms};
use rps_simulator::{Key, Strategy};

use super::choosers::{ComputerChooser, PassiveChooser};
use super::context::UiContext;
use super::resting::RestingArena;
use crate::Result;
use crate::home::keys::computer_key;
use crate::home::offer_notes::{KeySharing, OfferNotes};
use crate::render::notices;
use crate::session::computer;
use crate::system::signals;
use crate::terminal::output;

/// How often a key of the host is checked for a game that it has entered some other way.
const HOST_IDLE_INTERVAL: Duration = Duration::from_millis(500);
const RETRY_DELAY: Duration = Duration::from_secs(1);

/// Whose key a player has.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum PlayerRole {
    /// A key of the person who runs the command.
    Host,
    Guest {
        /// Whether offers stay open when this process ends. That is safe only if the ledger's clock
        /// stops with it.
        keeps_offers: bool,
    },
}

impl PlayerRole {
    fn keeps_offers(self) -> bool {
        matches!(self, Self::Guest { keeps_offers: true })
    }

    /// Only one process serves a home's guests, while several may use the host's keys.
    fn key_sharing(self) -> KeySharing {
        match self {
            Self::Host => KeySharing::Shared,
            Self::Guest { .. } => KeySharing::Exclusive,
        }
    }
}

/// A key for which the page sends actions. Its thread reveals and claims for it, and plays for its
/// computer, whether or not a browser tab is open.
pub(super) struct UiPlayer {
    context: Arc<UiContext>,
    pub(super) key: Key,
    role: PlayerRole,
    notes: Mutex<OfferNotes>,
    computer: Key,
    thread: OnceLock<Thread>,
    /// Where a guest's thread waits. A host has few keys, and theirs wait on the ledger itself.
    resting: Option<Arc<RestingArena>>,
    /// Held from before an offer is noted until its result is noted too.
    offer_lock: Mutex<()>,
}

impl UiPlayer {
    /// Makes a player, and starts its thread.
    pub(super) fn start(context: &Arc<UiContext>, key: Key, role: PlayerRole) -> Result<Arc<Self>> {
        let chain_id = context.initial_status.chain_id;
        let notes = OfferNotes::open(&context.home, chain_id, key.address(), role.key_sharing())?;
        let player = Arc::new(Self {
            context: Arc::clone(context),
            computer: computer_key(&key),
            resting: (role != PlayerRole::Host).then(|| context.add_guest_arena(key.address())),
            key,
            role,
            notes: Mutex::new(notes),
            thread: OnceLock::new(),
            offer_lock: Mutex::default(),
        });
        let for_thread = Arc::clone(&player);
        let handle = thread::Builder::new().spawn(move || for_thread.play_until_stopped())?;
        player.thread.get_or_init(|| handle.thread().clone());
        context.add_thread(handle);
        Ok(player)
    }

    /// The body of the player's thread.
    fn play_until_stopped(&self) -> Result<()> {
        let arena: Arc<dyn Arena> = match &self.resting {
            Some(resting) => resting.clone(),
            None => self.context.sender.clone(),
        };
        let computer =
            Player::new(arena.clone(), self.computer.clone(), ComputerChooser::new(&self.notes));
        let mut player = Player::new(arena, self.key.clone(), PassiveChooser)
            .with_partner(computer)
            .until_idle();

        let mut may_have_leftovers = true;
        while !signals::is_stop_requested() {
            if may_have_leftovers {
                may_have_leftovers = self.withdraw_leftovers(&mut player).is_err();
            }
            match player.play(signals::is_stop_requested, |notice| self.warn_if_host(notice)) {
                Ok(()) if signals::is_stop_requested() => {}
                Ok(()) => self.wait_for_a_game(),
                // The page is still up, so even a failure of the disk is tried again.
                Err(error) => {
                    self.warn_if_host(Notice::Outage(&error));
                    thread::sleep(RETRY_DELAY);
                }
            }
        }
        self.leave(&mut player)
    }

    fn wait_for_a_game(&self) {
        match &self.resting {
            Some(resting) => resting.rest(),
            None => thread::park_timeout(HOST_IDLE_INTERVAL),
        }
    }

    fn wake(&self) {
        if let Some(resting) = &self.resting {
            resting.wake();
        } else if let Some(thread) = self.thread.get() {
            thread.unpark();
        }
    }

    /// Guests stay silent, or each of them would report the same outage.
    fn warn_if_host(&self, notice: Notice<'_>) {
        if self.role == PlayerRole::Host {
            notices::warn_of_ledger_trouble(notice);
        }
    }

    /// Whether an offer must not stay open once this process ends. Nothing would make the computer
    /// join one later.
    fn must_withdraw(&self, offer: &GameSummary) -> bool {
        let is_to_computer = offer.invited == Some(self.computer.address());
        (is_to_computer || !self.role.keeps_offers())
            && self.notes.lock().may_have_offered(offer.game)
    }

    /// Withdraws the offers that an earlier run failed to withdraw.
    fn withdraw_leftovers(&self, player: &mut Player<'_>) -> Result<()> {
        let _no_new_offer = self.offer_lock.lock();
        let is_leftover = |offer: &GameSummary| {
            offer.game.0 <= self.context.initial_status.games && self.must_withdraw(offer)
        };
        player.leave(is_leftover, warn_of_withdrawn_leftover)?;
        self.notes.lock().forget_unconfirmed();
        Ok(())
    }

    /// Withdraws this run's offers, and warns of everything that is left at risk.
    fn leave(&self, player: &mut Player<'_>) -> Result<()> {
        if self.role.keeps_offers() {
            return Ok(());
        }
        let mut newest_reported = self.context.initial_status.games;
        let report = |notice: Notice<'_>| match notice {
            Notice::Withdrew(game) => {
                let hint = format!("Withdrew the offer of game {game}, which nobody had joined.");
                self.context.output.hint(&hint);
            }
            Notice::Unfinished(summary) => {
                newest_reported = newest_reported.max(summary.game.0);
                warn_of_unfinished(summary);
            }
            other => notices::warn_of_ledger_trouble(other),
        };
        let result = player.leave(|offer| self.must_withdraw(offer), report);
        if result.is_err() {
            self.warn_of_unreported_offers(newest_reported);
        }
        result
    }

    /// For when leaving has failed: the notes may know of offers that the thread never saw.
    fn warn_of_unreported_offers(&self, newest_reported: u64) {
        let notes = self.notes.lock();
        if let Some(game) = notes.last_offer_to_people_after(newest_reported) {
            warn_of_open_offer(&format!("the offer of game {game}"));
        }
        if notes.has_unconfirmed() {
            warn_of_open_offer("an offer that the ledger never confirmed");
        }
    }

    /// Sends an action, and wakes the thread to follow it up. An action that may open an offer is
    /// noted first, with the computer's `strategy` if the offer is to the computer.
    fn send_and_note(&self, action: Action, strategy: Option<Strategy>) -> Result<TxReport> {
        let sender = &self.context.sender;
        let may_open_offer = matches!(action, Action::CreateGame { .. } | Action::EnterRoom { .. });
        let result = if may_open_offer {
            let _one_offer_at_a_time = self.offer_lock.lock();
            let game_count = sender.ledger.status()?.games;
            self.notes.lock().add_unconfirmed(game_count, strategy);
            let result = sender.send(&self.key, action);
            self.note_offer_result(&result);
            result
        } else {
            sender.send(&self.key, action)
        };
        self.wake();
        result
    }

    fn note_offer_result(&self, result: &Result<TxReport>) {
        let game = match result {
            Ok(receipt) => created_game(receipt),
            // It may yet land, so it stays noted as unconfirmed.
            Err(error) if error.is_in_doubt() => return,
            Err(_) => None,
        };
        self.notes.lock().resolve_last(game);
    }
}

impl rps_node::PagePlayer for UiPlayer {
    fn address(&self) -> Address {
        self.key.address()
    }

    fn computer_address(&self) -> Address {
        self.computer.address()
    }

    fn send(&self, action: Action) -> Result<TxReport> {
        self.send_and_note(action, None)
    }

    fn commit(&self, game: GameId, round: u16, gesture: Move) -> Result<TxReport> {
        let ledger = &self.context.sender.ledger;
        let mut summary = ledger.game_summary(game)?;
        // Commit for the round that the person saw, so that a stale page cannot move in a later
        // one.
        summary.round = round;
        let chain_id = ledger.status()?.chain_id;
        self.send(moves::commit(&self.key, chain_id, &summary, gesture)?)
    }

    fn committed_move(&self, game: &GameSummary) -> Option<Move> {
        let seat = game.seat_of(self.address())?;
        // Without a commitment there is no need to ask the ledger.
        let _commitment = seat.pick(game.commitments)?;
        let chain_id = self.context.sender.ledger.status().ok()?.chain_id;
        let (gesture, _salt) = moves::opening(&self.key, chain_id, game)?;
        Some(gesture)
    }

    fn play_computer(&self, strategy: Strategy, terms: Terms) -> Result<GameId> {
        let sender = &self.context.sender;
        if self.role == PlayerRole::Host {
            computer::fund_stake(sender, &self.key, terms)?;
        }
        let send_offer = |offer| self.send_and_note(offer, Some(strategy));
        let game = computer::start_game_patiently(sender, &self.key, terms, send_offer)?;
        self.wake();
        Ok(game)
    }

    fn computer_strategy(&self, game: GameId) -> Option<Strategy> {
        self.notes.lock().computer_strategy(game)
    }
}

/// The game that a transaction created. Entering a room may join an existing game instead.
fn created_game(receipt: &TxReport) -> Option<GameId> {
    match receipt.events.first() {
        Some(Event::GameCreated { .. }) => receipt.game(),
        _ => None,
    }
}

fn warn_of_withdrawn_leftover(notice: Notice<'_>) {
    if let Notice::Withdrew(game) = notice {
        output::warn(&format!(
            "withdrew the offer of game {game}, which was left standing when `rps ui` last stopped"
        ));
    }
}

fn warn_of_unfinished(summary: &GameSummary) {
    let game = summary.game;
    if summary.player2.is_none() {
        warn_of_open_offer(&format!("the offer of game {game}"));
    } else {
        output::warn(&format!(
            "game {game} is not over, and a missed deadline forfeits it: `rps ui` or `rps play` resumes it"
        ));
    }
}

fn warn_of_open_offer(offer: &str) {
    output::warn(&format!(
        "{offer} may still stand, and whoever joins it wins by forfeit: the next `rps ui` withdraws it"
    ));
}
