//! `room`: making, changing, listing and entering rooms.

use clap::Subcommand;
use rps_client::describe::{self, Names};
use rps_client::reports::{RoomReport, TxReport};
use rps_contract::{Action, Amount, Event, RoomId, Terms};
use rps_node::IndexScope;
use rps_simulator::values;
use serde_json::json;
use strum::{EnumDiscriminants, EnumString};

use crate::Result;
use crate::args::{OfferArgs, TermsArgs, replace_default_in_help, room_id};
use crate::render::listing::{CsvColumns, ListArgs, Listing};
use crate::session::Session;
use crate::session::checked_reads::retry_after_catch_up;
use crate::terminal::report::Report;
use crate::transact::consent;

#[derive(Subcommand, EnumDiscriminants)]
#[strum_discriminants(
    name(RoomCommandName),
    derive(EnumString),
    strum(serialize_all = "kebab-case")
)]
pub(crate) enum RoomCommand {
    /// Create a room that you own
    #[command(
        after_help = "Example:\n  rps room create \"Friday night\" 1RPS --fee 100 --as carol"
    )]
    Create {
        /// A name for the room, of 1 to 64 bytes
        name: String,
        #[command(flatten)]
        offer: OfferArgs,
    },
    /// Change some of a room's terms, and keep the rest
    #[command(
        after_help = "Example:\n  rps room update 1 2RPS --best-of 3 --as carol",
        mut_args = |term| replace_default_in_help(term, None)
    )]
    Update {
        /// The room's number
        #[arg(value_parser = room_id)]
        room: RoomId,
        /// What each player bets, such as 0.1RPS. A bare number is in base units, 10^8 to 1 RPS
        #[arg(value_parser = values::amount, allow_negative_numbers = true)]
        bet: Option<Amount>,
        #[command(flatten)]
        terms: TermsArgs,
    },
    /// Close a room permanently. Its unfinished games continue
    #[command(after_help = "Example:\n  rps room close 1 --as carol")]
    Close {
        /// The room's number
        #[arg(value_parser = room_id)]
        room: RoomId,
    },
    /// List open rooms, the newest first
    #[command(after_help = "Example:\n  rps room list")]
    List(ListArgs),
    /// Join the game that is waiting in a room, or start one there
    #[command(after_help = "Example:\n  rps room enter 1 --max-stake 2RPS --as alice")]
    Enter {
        /// The room's number
        #[arg(value_parser = room_id)]
        room: RoomId,
        /// Refuse if the bet and bond come to more than this
        #[arg(long, value_name = "AMOUNT", value_parser = values::amount)]
        max_stake: Option<Amount>,
    },
}

impl RoomCommand {
    pub(super) fn run(self, session: &Session) -> Result {
        match self {
            Self::Create { name, offer } => {
                let terms = offer.terms();
                session.output.hint_if_base_units(terms.bet);
                transact_on_room(session, Action::CreateRoom { name, terms })
            }
            Self::Update { room, bet, terms } => update(session, room, bet, &terms),
            Self::Close { room } => transact_on_room(session, Action::CloseRoom { room }),
            Self::List(args) => list(session, args),
            Self::Enter { room, max_stake } => {
                let actor = session.acting_account()?;
                let enter = consent::agree_to_enter(session, room, max_stake)?;
                session.transact_on_game(actor, enter)
            }
        }
    }
}

fn update(session: &Session, room: RoomId, bet: Option<Amount>, changes: &TermsArgs) -> Result {
    if let Some(bet) = bet {
        session.output.hint_if_base_units(bet);
    }
    let ledger = session.ledger()?.as_ref();
    let old = retry_after_catch_up(ledger, || ledger.room(room))?.terms;
    let terms = Terms { bet: bet.unwrap_or(old.bet), ..changes.applied_to(old) };
    transact_on_room(session, Action::UpdateRoom { room, terms })
}

fn transact_on_room(session: &Session, action: Action) -> Result {
    let actor = session.acting_account()?;
    session.transact(actor, action, |receipt, report| add_room_to_report(session, receipt, report))
}

fn add_room_to_report(session: &Session, receipt: &TxReport, mut report: Report) -> Result {
    let id = match receipt.events.first() {
        Some(
            Event::RoomCreated { room, .. }
            | Event::RoomUpdated { room, .. }
            | Event::RoomClosed { room },
        ) => *room,
        _ => return Ok(report),
    };
    let room = session.ledger()?.room(id)?;
    if !room.closed {
        let command = session.suggested_command(&format!("room enter {} --as NAME", room.room));
        report = report.hint(format!("To play there: {command}"));
    }
    Ok(report.with_fields(room))
}

fn list(session: &Session, args: ListArgs) -> Result {
    session.limit_index(IndexScope::default());
    let ledger = session.ledger()?;
    let listing = Listing {
        other_fields: json!({}),
        rows_field: "rooms",
        columns: CsvColumns::of("room name owner terms closed waiting_game"),
        header: &["Room", "Name", "Owner", "Waiting", "Terms"],
        table_row: &|room| room_row(session.names(), room),
        if_empty: "No room is open.",
    };
    listing.print(session.output, args, |paging| {
        ledger.rooms(paging).map(|page| (page.rooms, page.next))
    })
}

fn room_row(names: &Names, room: &RoomReport) -> Vec<String> {
    vec![
        room.room.to_string(),
        format!("\"{}\"", describe::printable(&room.name)),
        names.of(&room.owner),
        room.waiting_game.map(|game| format!("game {game}")).unwrap_or_default(),
        describe::terms(&room.terms),
    ]
}
