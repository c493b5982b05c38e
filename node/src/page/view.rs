//! The screens, which only read.
//!
//! A screen is a function from a `RenderContext` to a response. `render.rs` runs one, and shows an
//! error screen if it fails. `context.rs` loads what every screen shows and reads the ledger, and
//! `helpers/` adds the methods that templates call on the context. `params.rs` reads the URL.
//!
//! The screens are in `lobby.rs`, `game.rs`, `game_list.rs`, `rooms.rs`, `account.rs`, `search.rs`,
//! `leaderboard.rs`, `standings.rs`, `blocks.rs`, `transaction.rs` and `sign_in.rs`. `chart.rs`
//! draws their charts, and `paging.rs` links the pages of a list. Two routes answer without HTML:
//! `qr_code.rs` draws a link, and `pulse.rs` tells the script when to refresh.

mod account;
mod blocks;
mod chart;
mod context;
mod game;
mod game_list;
mod helpers;
mod leaderboard;
mod lobby;
mod paging;
mod params;
mod pulse;
mod qr_code;
mod render;
mod rooms;
mod search;
mod sign_in;
mod standings;
mod transaction;

pub(super) use account::account;
pub(super) use blocks::{block, block_list};
pub(super) use game::game;
pub(super) use game_list::game_list;
pub(super) use leaderboard::leaderboard;
pub(super) use lobby::lobby;
pub(super) use pulse::pulse;
pub(super) use qr_code::qr_code;
pub(super) use render::{Screen, respond, unknown_path};
pub(super) use rooms::{room, room_list};
pub(super) use search::search;
pub(super) use sign_in::confirm_sign_in;
pub(super) use standings::standings;
pub(super) use transaction::transaction;
