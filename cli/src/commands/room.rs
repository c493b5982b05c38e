//! `room`.

use clap::Subcommand;
use rps_client::describe;
use rps_client::reports::RoomReport;
use rps_contract::{Action, Amount, Event, RoomId};
use rps_node::IndexScope;
use rps_simulator::values;

use super::offers::ENDLESS_OFFER;
use crate::Result;
use crate::args::{Offer, room_id};
use crate::render::listing::{Columns, ListArgs, Listing};
use crate::session::Session;
use crate::session::lag::once_caught_up;
use crate::terminal::output;

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Make a room, which you then own
    #[command(
        after_help = "Example:\n  rps room create \"Friday night\" 1RPS --fee 100 --as carol"
    )]
    Create {
        /// 1 to 64 bytes
        name: String,
        #[command(flatten)]
        offer: Offer,
    },
    /// Replace a room's terms; what is left out takes its default
    #[command(after_help = "Example:\n  rps room update 1 2RPS --best-of 3 --as carol")]
    Update {
        /// Which room
        #[arg(value_parser = room_id)]
        room: RoomId,
        #[command(flatten)]
        offer: Offer,
    },
    /// Close a room for good; its games go on
    #[command(after_help = "Example:\n  rps room close 1 --as carol")]
    Close {
        /// Which room
        #[arg(value_parser = room_id)]
        room: RoomId,
    },
    /// List open rooms, the newest first
    #[command(after_help = "Example:\n  rps room list")]
    List(ListArgs),
    /// Join the game that waits in a room, or open one there
    #[command(after_help = "Example:\n  rps room enter 1 --max-stake 2RPS --as alice")]
    Enter {
        /// Which room
        #[arg(value_parser = room_id)]
        room: RoomId,
        /// Refuse if the bet and bond come to more than this
        #[arg(long, value_name = "AMOUNT", value_parser = values::amount)]
        max_stake: Option<Amount>,
    },
}

impl Command {
    pub(super) fn run(self, session: &Session) -> Result {
        match self {
            Self::Create { name, offer } => {
                change(session, Action::CreateRoom { name, terms: offer.terms() })
            }
            Self::Update { room, offer } => {
                change(session, Action::UpdateRoom { room, terms: offer.terms() })
            }
            Self::Close { room } => change(session, Action::CloseRoom { room }),
            Self::List(args) => list(session, args),
            Self::Enter { room, max_stake } => {
                session.transact_on_game(session.actor()?, entering(session, room, max_stake)?)
            }
        }
    }
}

/// The action that enters a room on the terms that the user has seen and agreed to.
pub(super) fn entering(session: &Session, id: RoomId, max_stake: Option<Amount>) -> Result<Action> {
    let ledger = session.ledger()?;
    let room = once_caught_up(&**ledger, || ledger.room(id))?;
    if room.closed {
        return Err(rps_contract::Refusal::RoomClosed { room: id }.into());
    }
    if room.waiting_game.is_none() && room.terms.join_timeout_ms.is_none() {
        output::warn(ENDLESS_OFFER);
    }
    session.agree_to(&format!("room {id}"), &room.terms, max_stake)?;
    Ok(Action::EnterRoom { room: id, terms: room.terms })
}

fn change(session: &Session, action: Action) -> Result {
    session.transact(session.actor()?, action, |receipt, report| {
        let Some(
            &(Event::RoomCreated { room, .. }
            | Event::RoomUpdated { room, .. }
            | Event::RoomClosed { room }),
        ) = receipt.events.first()
        else {
            return Ok(report);
        };
        let room = session.ledger()?.room(room)?;
        let hint = format!(
            "To play there: {}",
            session.command(&format!("room enter {} --as NAME", room.room))
        );
        Ok(report.hints((!room.closed).then_some(hint)).with(room))
    })
}

fn list(session: &Session, args: ListArgs) -> Result {
    session.index_only(IndexScope::default());
    let ledger = session.ledger()?;
    let row = |room: &RoomReport| {
        let waiting = room.waiting_game.map_or(String::new(), |game| format!("game {game}"));
        vec![
            room.room.to_string(),
            format!("\"{}\"", describe::printable(&room.name)),
            session.names().of(&room.owner),
            waiting,
            describe::terms(&room.terms),
        ]
    };
    let listing = Listing {
        about: serde_json::json!({}),
        name: "rooms",
        columns: Columns::of("room name owner terms closed waiting_game"),
        header: &["Room", "Name", "Owner", "Waiting", "Terms"],
        row: &row,
        if_empty: "No room is open.",
    };
    listing.show(session.output, args, |paging| {
        ledger.rooms(paging).map(|list| (list.rooms, list.next))
    })
}
