//! A survey reads every node's status, excludes nodes of other chains, and picks one to read from.

use std::collections::BTreeMap;
use std::mem;
use std::time::Duration;

use rps_contract::{Hash, RefusalCode};

use super::{ClockReading, INITIAL_TIMEOUT_FOR_SEVERAL, NodeSet, status_request, successes};
use crate::lock::lock;
use crate::reports::Status;
use crate::{Clock, Code, Error, ErrorKind};

/// A node that is behind, and whose clock has not moved for this long, has lost its consensus
/// engine.
const FROZEN_AFTER: Duration = Duration::from_secs(2);

/// The status of each node that answered, by its index.
type StatusByNode = BTreeMap<usize, Status>;

/// A node of the chain, and what it answered to a survey.
pub(in crate::remote) struct SurveyedNode {
    pub(in crate::remote) index: usize,
    pub(in crate::remote) status: Status,
    /// Whether its clock has stopped, while those of the others have moved on.
    pub(in crate::remote) is_frozen: bool,
}

impl NodeSet {
    /// Asks every node for its status once, and gives those of this chain that answer, in the
    /// order in which they were named. It is an error if there is none.
    pub(in crate::remote) fn survey(&self, timeout: Duration) -> Result<Vec<SurveyedNode>, Error> {
        let statuses = self.request_statuses(timeout)?;
        let statuses = self.exclude_other_chains(statuses)?;
        let surveyed = self.detect_frozen_nodes(statuses);
        let preferred = self.choose_preferred(&surveyed);
        lock(&self.state).preferred_node = preferred;
        Ok(surveyed)
    }

    /// Makes the next survey wait until the nodes have the block at `height`, which one of them has
    /// given a receipt for. A single node has that block already.
    pub(in crate::remote) fn await_height_in_next_survey(&self, height: u64) {
        if !self.is_single() {
            lock(&self.state).awaited_height = Some(height);
        }
    }

    /// Excluded nodes are asked too, so that they can return.
    fn request_statuses(&self, timeout: Duration) -> Result<StatusByNode, Error> {
        let awaited_height = lock(&self.state).awaited_height.take();
        let request = status_request(awaited_height.map(|height| height.saturating_sub(1)));
        let started_at = self.timer.now();
        let requests: Vec<_> = (0..self.names.len()).map(|node| request.to_node(node)).collect();
        let enough = if self.is_chain_known() {
            // At least a quorum, or after any timeout a quick liar would be the only one heard.
            self.answers_to_wait_for(&requests).max(self.quorum.size)
        } else {
            // At the start, all of them, so that a node of another chain cannot go unnoticed.
            requests.len()
        };
        let statuses = successes(self.request_until_enough(&requests, timeout, enough));

        let elapsed = self.timer.since(started_at);
        if statuses.is_err() && elapsed >= timeout {
            lock(&self.state).slow_surveys += 1;
        } else if elapsed < INITIAL_TIMEOUT_FOR_SEVERAL {
            lock(&self.state).slow_surveys = 0;
        }
        statuses
    }

    /// Keeps the statuses of one chain. At the start, nodes of different chains are an error.
    fn exclude_other_chains(&self, mut statuses: StatusByNode) -> Result<StatusByNode, Error> {
        let known_chain = lock(&self.state).chain_id;
        let chain_id = self.chain_to_follow(known_chain, &statuses);
        let mut first_error = None;
        for (&node, status) in &statuses {
            if Some(status.chain_id) == chain_id {
                lock(&self.state).health[node].is_excluded = false;
                continue;
            }
            let error = self.wrong_chain_error(node, status.chain_id);
            if known_chain.is_none() {
                return Err(error);
            }
            let was_excluded = mem::replace(&mut lock(&self.state).health[node].is_excluded, true);
            if !was_excluded {
                (self.on_exclude)(&error);
            }
            first_error.get_or_insert(error);
        }
        lock(&self.state).chain_id = chain_id;

        statuses.retain(|_, status| Some(status.chain_id) == chain_id);
        if statuses.is_empty()
            && let Some(error) = first_error
        {
            let message = format!("no node of this chain answers, and {error}");
            return Err(Error::new(Code::Network, message));
        }
        Ok(statuses)
    }

    /// The known chain, unless no node that answered serves it and a quorum serves another. So a
    /// single node is followed to whatever chain it serves, and so are several that all move.
    fn chain_to_follow(&self, known_chain: Option<Hash>, statuses: &StatusByNode) -> Option<Hash> {
        let chain_ids = || statuses.values().map(|status| status.chain_id);
        let nodes_on = |chain_id| chain_ids().filter(|&other| other == chain_id).count();
        // `max_by_key` gives the last of equals, so reversing prefers the node named first.
        let most_common = chain_ids().rev().max_by_key(|&chain_id| nodes_on(chain_id));
        let Some(known_chain) = known_chain else { return most_common };
        let has_moved = nodes_on(known_chain) == 0
            && most_common.is_some_and(|chain_id| nodes_on(chain_id) >= self.quorum.size);
        if has_moved { most_common } else { Some(known_chain) }
    }

    fn wrong_chain_error(&self, node: usize, chain_id: Hash) -> Error {
        let message = format!(
            "the node at {} serves chain {chain_id}, which is not the others': take it out of \
             --node",
            self.names[node]
        );
        Error::new(RefusalCode::WrongChain, message).with_kind(ErrorKind::Usage)
    }

    /// Records each node's ledger time, and compares it with the last survey's and the other
    /// nodes'.
    fn detect_frozen_nodes(&self, statuses: StatusByNode) -> Vec<SurveyedNode> {
        // While validators are idle every clock stops, and one liar must not make the rest look
        // late.
        let latest_ms = self.quorum.highest_reached(statuses.values().map(|status| status.time_ms));
        let now = self.timer.now();
        let mut state = lock(&self.state);
        let mut surveyed = Vec::with_capacity(statuses.len());
        for (index, status) in statuses {
            let health = &mut state.health[index];
            let reading = match health.clock {
                Some(reading) if reading.time_ms == status.time_ms => reading,
                _ => ClockReading { time_ms: status.time_ms, first_seen_at: now },
            };
            health.clock = Some(reading);
            let unchanged_for = now.saturating_sub(reading.first_seen_at);
            let has_stopped = status.clock != Clock::Manual && unchanged_for >= FROZEN_AFTER;
            let is_frozen = has_stopped && status.time_ms < latest_ms;
            surveyed.push(SurveyedNode { index, status, is_frozen });
        }
        surveyed
    }

    /// The first node that is up to date and reports no trouble; or else the first that is up to
    /// date; or else the first.
    fn choose_preferred(&self, surveyed: &[SurveyedNode]) -> Option<usize> {
        let height = self.quorum.highest_reached(surveyed.iter().map(|node| node.status.height));
        let up_to_date =
            || surveyed.iter().filter(|node| node.status.height >= height && !node.is_frozen);
        up_to_date()
            .find(|node| node.status.trouble.is_none())
            .or_else(|| up_to_date().next())
            .or(surveyed.first())
            .map(|node| node.index)
    }
}
