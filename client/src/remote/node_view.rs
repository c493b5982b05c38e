//! Collecting what each node says about a player: the node's status, the account and its games.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use rps_contract::{Address, GameId};

use super::nodes::{SurveyedNode, successes};
use super::transport::NodeRequest;
use super::{GameQuery, RemoteLedger};
use crate::reports::{AccountReport, GameList, GameSummary};
use crate::{Error, GameFilter, Paging, View};

/// Enough for a million live games on one key. It stops a node that invents pages without end.
const MAX_PAGES: usize = 1_000;

/// What one node says about a player.
pub(super) struct NodeView {
    pub(super) node: SurveyedNode,
    account: AccountReport,
    /// The player's live games. Empty until [`RemoteLedger::add_live_games`] has read them.
    pub(super) games: BTreeMap<GameId, GameSummary>,
}

impl RemoteLedger {
    /// Reads each node's status and the player's account there. Nodes that fail are left out.
    pub(super) fn read_node_views(
        &self,
        player: Address,
        timeout: Duration,
    ) -> Result<Vec<NodeView>, Error> {
        let surveyed = self.nodes.survey(timeout)?;
        let request = NodeRequest::get(&format!("/v1/accounts/{player}"), ());
        let requests: Vec<_> = surveyed.iter().map(|node| request.to_node(node.index)).collect();
        let mut accounts = successes(self.nodes.request_each(&requests, timeout))?;
        let mut views = Vec::new();
        for node in surveyed {
            if let Some(account) = accounts.remove(&node.index) {
                views.push(NodeView { node, account, games: BTreeMap::new() });
            }
        }
        Ok(views)
    }

    /// Pages through the player's live games on each node, until a quorum has listed them all.
    /// Returns only the views whose list is complete.
    pub(super) fn add_live_games(
        &self,
        player: Address,
        views: Vec<NodeView>,
    ) -> Result<Vec<NodeView>, Error> {
        let mut incomplete: BTreeMap<usize, NodeView> =
            views.into_iter().map(|view| (view.node.index, view)).collect();
        let mut complete = Vec::new();
        let first_page = live_games_request(player, None);
        let mut requests: Vec<_> =
            incomplete.keys().map(|&node| first_page.to_node(node)).collect();
        for _ in 0..MAX_PAGES {
            let results = self.nodes.request_each(&requests, self.nodes.player_timeout());
            let pages = match successes::<GameList>(results) {
                Ok(pages) => pages,
                Err(error) if complete.is_empty() => return Err(error),
                Err(_) => break,
            };
            requests.clear();
            for (node, page) in pages {
                if let Some(view) = incomplete.get_mut(&node) {
                    let own = page.games.into_iter().filter(|game| game.seat_of(player).is_some());
                    view.games.extend(own.map(|game| (game.game, game)));
                }
                if page.next.is_some() {
                    requests.push(live_games_request(player, page.next).to_node(node));
                } else if let Some(view) = incomplete.remove(&node) {
                    complete.push(view);
                }
            }
            if requests.is_empty() || complete.len() >= self.nodes.quorum.size {
                break;
            }
        }
        Ok(complete)
    }

    /// Combines the nodes' views into one, with the nonce, height and time that a quorum has
    /// reached.
    pub(super) fn view_without_games(&self, views: &[NodeView]) -> Result<View, Error> {
        let quorum = self.nodes.quorum;
        let nonce = quorum.highest_reached(views.iter().map(|view| view.account.nonce));
        let chosen =
            views.iter().find(|view| view.account.nonce == nonce).ok_or_else(Error::busy)?;
        Ok(View {
            chain_id: chosen.node.status.chain_id,
            height: quorum.highest_reached(views.iter().map(|view| view.node.status.height)),
            time_ms: quorum.highest_reached(views.iter().map(|view| view.node.status.time_ms)),
            account: chosen.account.clone(),
            games: Vec::new(),
            unconfirmed: BTreeSet::new(),
        })
    }
}

fn live_games_request(player: Address, cursor: Option<u64>) -> NodeRequest {
    let filter = GameFilter::live_games_of(player);
    NodeRequest::get("/v1/games", GameQuery { filter, paging: Paging::LARGEST.at(cursor) })
}
