//! A transaction's action in words, with every value that its signature covers.

use rps_client::describe::{self, Names};
use rps_contract::{Action, Commitment};
use serde_json::json;

use super::games::name_and_address;

/// Addresses are whole, since their ends can be imitated.
pub(crate) fn describe_action(names: &Names, action: &Action) -> String {
    match action {
        Action::Transfer { to, amount } => {
            format!("pay {amount} to {}", name_and_address(names, *to))
        }
        Action::CreateGame { terms, opponent } => {
            let opponent = match opponent {
                Some(address) => name_and_address(names, *address),
                None => "anyone".into(),
            };
            format!("offer a game to {opponent}: {}", describe::terms(terms))
        }
        Action::JoinGame { game, terms } => format!("join game {game}: {}", describe::terms(terms)),
        Action::CommitMove { game, round, commitment } => {
            let scheme =
                if matches!(commitment, Commitment::Bound { .. }) { "bound" } else { "portable" };
            let digest = commitment.digest();
            format!("commit to the {scheme} digest {digest} in round {round} of game {game}")
        }
        Action::RevealMove { game, gesture, salt } => {
            format!("reveal {gesture}, with the salt {salt}, in game {game}")
        }
        Action::ClaimTimeout { game } => format!("claim the timeout of game {game}"),
        Action::CancelGame { game } => format!("withdraw the offer of game {game}"),
        Action::CreateRoom { name, terms } => {
            let name = name.replace('\n', "\\n");
            format!("open a room, \"{name}\": {}", describe::terms(terms))
        }
        Action::UpdateRoom { room, terms } => {
            format!("give room {room} new terms: {}", describe::terms(terms))
        }
        Action::CloseRoom { room } => format!("close room {room} for good"),
        Action::EnterRoom { room, terms } => {
            format!("enter room {room}: {}", describe::terms(terms))
        }
        other => json!(other).to_string(),
    }
}
