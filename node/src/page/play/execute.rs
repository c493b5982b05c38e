//! What a player can ask for from the page, doing it at most once, and why not in their own terms.

use std::time::Duration;

use axum::http::StatusCode;
use rps_client::{Code, Error, GameFilter, Paging};
use rps_contract::{
    Action, Address, Amount, GameId, Move, Outcome, PhaseName, RefusalCode, RoomId, Terms,
};
use rps_simulator::Strategy;

use crate::page::Player;
use crate::page::shared::site::Site;
use crate::http::status_of;
use rps_client::reports::{GameSummary, TxReport};

/// Below this, the page offers the faucet.
pub(crate) const POOR: Amount = Amount::coins(10);
/// As far back as a repeat of a form is looked for.
const TRANSACTIONS_SEARCHED: u32 = 200;
const PAUSE_IN_AN_OUTAGE: Duration = Duration::from_millis(250);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Wish {
    Practise(Strategy, Terms),
    Offer(Terms, Option<Address>),
    /// An offer to the last opponent, unless they have made the same one.
    Rematch(Terms, Address),
    Join(GameId, Terms),
    Enter(RoomId, Terms),
    Commit(GameId, u16, Move),
    Cancel(GameId),
    Fund,
}

/// Why a form was not done.
#[derive(Clone, Debug)]
pub(crate) struct Setback {
    /// The field at fault, or `""`.
    pub(crate) field: &'static str,
    pub(crate) message: String,
    /// The game to look at.
    pub(crate) game: Option<GameId>,
    pub(crate) status: StatusCode,
}

impl Setback {
    pub(crate) fn of_field(field: &'static str, message: impl std::fmt::Display) -> Self {
        Self { field, message: message.to_string(), game: None, status: StatusCode::BAD_REQUEST }
    }

    /// An error's message, as a sentence.
    pub(crate) fn of_error(field: &'static str, error: &Error) -> Self {
        let mut message = format!("{error}.");
        message.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
        Self { field, message, game: None, status: status_of(error) }
    }
}

impl Wish {
    /// A move is the only thing that is worth keeping for when the ledger is back.
    pub(crate) fn is_a_move(self) -> bool {
        matches!(self, Self::Commit(..))
    }

    pub(crate) fn subject(self) -> String {
        match self {
            Self::Commit(game, round, _) => format!("Your move for round {round} of game {game}"),
            Self::Cancel(game) => format!("Your withdrawal from game {game}"),
            Self::Fund => "Your call on the faucet".into(),
            Self::Practise(..) | Self::Offer(..) | Self::Rematch(..) => "Your offer".into(),
            Self::Join(..) | Self::Enter(..) => "Your stake".into(),
        }
    }

    /// Does it, unless it has been done since the form was drawn, at the height `drawn`. Returns the
    /// game to show next.
    pub(crate) fn fulfil(
        self,
        site: &Site,
        player: &dyn Player,
        drawn: Option<u64>,
    ) -> Result<Option<GameId>, Setback> {
        let me = player.address();
        let done = || match self.done_since(site, me, drawn)? {
            Some(receipt) => Ok(receipt.game()),
            None => self.perform(site, player),
        };
        done().map_err(|why| self.explain(site, me, &why))
    }

    fn done_since(
        self,
        site: &Site,
        me: Address,
        drawn: Option<u64>,
    ) -> Result<Option<TxReport>, Error> {
        // The rules themselves refuse a second move.
        let Some(drawn) = drawn.filter(|_| !self.is_a_move()) else { return Ok(None) };
        let history = site.ledger.history(me, Paging::first(TRANSACTIONS_SEARCHED))?.history;
        let mut since = history
            .into_iter()
            .map(|entry| entry.transaction)
            .take_while(|sent| sent.height > drawn);
        Ok(since.find(|sent| self.is_done_by(site, me, sent)))
    }

    fn is_done_by(self, site: &Site, me: Address, sent: &TxReport) -> bool {
        match (self, &sent.action) {
            (Self::Fund, &Action::Transfer { to, .. }) => to == me,
            _ if sent.sender != me => false,
            (Self::Practise(_, wanted), &Action::CreateGame { terms, opponent }) => {
                wanted == terms && opponent.is_some()
            }
            (Self::Rematch(wanted, rival), &Action::JoinGame { game, terms }) => {
                wanted == terms
                    && site.ledger.game_summary(game).is_ok_and(|game| game.player1 == rival)
            }
            (_, action) => self.action().as_ref() == Some(action),
        }
    }

    fn action(self) -> Option<Action> {
        match self {
            Self::Offer(terms, opponent) => Some(Action::CreateGame { terms, opponent }),
            Self::Rematch(terms, rival) => {
                Some(Action::CreateGame { terms, opponent: Some(rival) })
            }
            Self::Join(game, terms) => Some(Action::JoinGame { game, terms }),
            Self::Enter(room, terms) => Some(Action::EnterRoom { room, terms }),
            Self::Cancel(game) => Some(Action::CancelGame { game }),
            Self::Practise(..) | Self::Commit(..) | Self::Fund => None,
        }
    }

    fn perform(self, site: &Site, player: &dyn Player) -> Result<Option<GameId>, Error> {
        let me = player.address();
        let send =
            |wish: Self| wish.action().map_or(Ok(None), |action| Ok(player.send(action)?.game()));
        match self {
            Self::Practise(strategy, terms) => player.practise(strategy, terms).map(Some),
            Self::Commit(game, round, gesture) => {
                commit(site, player, game, round, gesture).map(|()| Some(game))
            }
            Self::Fund => site.ledger.fund(me, site.ledger.status()?.grant()).map(|_| None),
            Self::Rematch(terms, rival) => {
                let _alone = site.arranging.lock();
                let theirs = offers_of(site, rival)?.into_iter().find(|game| {
                    game.invited == Some(me) && game.terms == terms && game.is_open_to(me)
                });
                send(theirs.map_or(self, |game| Self::Join(game.game, terms)))
            }
            _ => send(self),
        }
    }

    fn explain(self, site: &Site, me: Address, why: &Error) -> Setback {
        use RefusalCode::{InsufficientFunds, SelfPlay, TermsMismatch, ZeroAmount};
        let has_fields = matches!(self, Self::Practise(..) | Self::Offer(..));
        let (field, message, game) = match (self, why.refusal()) {
            (_, Some(InsufficientFunds)) if self != Self::Fund => {
                let held =
                    site.ledger.account(me).map(|account| account.balance).unwrap_or_default();
                (
                    if has_fields { "bet" } else { "" },
                    format!("You have {held}, which is less than the bet and bond."),
                    None,
                )
            }
            (_, Some(ZeroAmount)) if has_fields => ("bet", "The bet must be above 0.".into(), None),
            (Self::Offer(..), Some(SelfPlay)) => {
                ("opponent", "That is you. Name someone else.".into(), None)
            }
            (Self::Enter(room, _), Some(SelfPlay)) => {
                let waiting = site.ledger.room(room).ok().and_then(|room| room.waiting_game);
                ("", "You are already waiting in this room.".into(), waiting)
            }
            (Self::Enter(..), Some(TermsMismatch)) => (
                "",
                "The room's terms have just changed. Nothing was staked: read them again.".into(),
                None,
            ),
            (Self::Join(id, _) | Self::Commit(id, ..) | Self::Cancel(id), Some(_)) => {
                let told = site
                    .ledger
                    .game_summary(id)
                    .ok()
                    .and_then(|game| self.too_late(site, me, &game));
                let Some(message) = told else { return Setback::of_error("", why) };
                ("", message, Some(id))
            }
            _ if why.is_transient()
                && !why.is_in_doubt()
                && why.typed_code() != Code::RateLimited =>
            {
                (
                    "",
                    "The ledger is not answering, so nothing was sent. Try again in a moment."
                        .into(),
                    None,
                )
            }
            _ if why.is_in_doubt() => {
                let subject = self.subject();
                (
                    "",
                    format!(
                        "{subject} is in doubt: it was sent, and the ledger never confirmed it. If it landed, it will show among your games."
                    ),
                    None,
                )
            }
            _ => return Setback::of_error("", why),
        };
        Setback { field, message, game, status: status_of(why) }
    }

    /// What happened to the game while the form was on the screen.
    fn too_late(self, site: &Site, me: Address, game: &GameSummary) -> Option<String> {
        let guest = game.player2.map(|guest| site.names().of(&guest));
        Some(match (self, guest) {
            (Self::Join(..), Some(_)) if game.seat_of(me).is_some() => {
                "You are in this game already.".into()
            }
            (Self::Join(..), Some(guest)) => {
                format!("{guest} joined first, so you staked nothing.")
            }
            (Self::Cancel(_), Some(guest)) if game.player1 == me => {
                format!("{guest} has just joined, so the game is on.")
            }
            (Self::Join(..) | Self::Cancel(_), None) if !game.joinable => {
                "This offer has ended, and nothing of yours is staked on it.".into()
            }
            (Self::Commit(_, round, _), _) if game.seat_of(me).is_some() && round <= game.round => {
                let was_timed_out = game.is_overdue()
                    || matches!(game.outcome, Some(Outcome::Forfeit | Outcome::Abandoned));
                match was_timed_out && round == game.round {
                    true => "Time ran out before your move reached the ledger.".into(),
                    false => format!(
                        "You had already moved in round {round}, so that click played nothing."
                    ),
                }
            }
            _ => return None,
        })
    }
}

fn offers_of(site: &Site, player: Address) -> Result<Vec<GameSummary>, Error> {
    let mut filter = GameFilter::live_games_of(player);
    filter.phase = Some(PhaseName::Waiting);
    Ok(site.ledger.games(&filter, Paging::default())?.games)
}

/// Sends a move for as long as the ledger is away. It names its round, so it can land only there.
fn commit(
    site: &Site,
    player: &dyn Player,
    game: GameId,
    round: u16,
    gesture: Move,
) -> Result<(), Error> {
    let mut may_have_landed = false;
    loop {
        match player.commit(game, round, gesture) {
            Err(why) if why.is_unavailable() => may_have_landed = true,
            Err(why)
                if why.is_refused()
                    && may_have_landed
                    && has_moved(site, player.address(), game, round) =>
            {
                return Ok(());
            }
            result => return result.map(drop),
        }
        std::thread::sleep(PAUSE_IN_AN_OUTAGE);
    }
}

fn has_moved(site: &Site, me: Address, game: GameId, round: u16) -> bool {
    let game = site.ledger.game_summary(game);
    game.is_ok_and(|game| {
        game.round > round || game.seat_of(me).is_some_and(|seat| seat.pick(game.committed))
    })
}
