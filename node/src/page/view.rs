//! The screens, which only read.
//!
//! A screen is a function from a `RenderContext` to a response. `render.rs` runs one, and shows an
//! error screen if it fails. `context.rs` loads what every screen shows and reads the ledger, and
//! `helpers/` adds the methods that templates call on the context. `params.rs` reads the URL.
//!
//! The screens are in `lobby.rs`, `game.rs`, `game_list.rs`, `rooms.rs`, `account.rs`,
//! `leaderboard.rs`, `blocks.rs` and `transaction.rs`. `board.rs` works out a game's state for its
//! screen, and `chart.rs` an account's chart. Three routes answer without HTML: `search.rs`
//! redirects, `invitation.rs` draws a QR code, and `pulse.rs` tells the script when to refresh.

mod account;
mod blocks;
mod board;
mod chart;
mod context;
mod game;
mod game_list;
mod helpers;
mod invitation;
mod leaderboard;
mod lobby;
mod params;
mod pulse;
mod render;
mod rooms;
mod search;
mod transaction;

pub(super) use account::account;
pub(super) use blocks::{block, block_list};
pub(super) use game::game;
pub(super) use game_list::game_list;
pub(super) use invitation::invitation;
pub(super) use leaderboard::leaderboard;
pub(super) use lobby::lobby;
pub(super) use pulse::pulse;
pub(super) use render::{Screen, respond, unknown_path};
pub(super) use rooms::{room, room_list};
pub(super) use search::search;
pub(super) use transaction::transaction;
