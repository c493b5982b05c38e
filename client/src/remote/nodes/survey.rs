//! Finding out which nodes are on the chain and up to date, and electing one to read from.

use std::time::Duration;

use rps_contract::RefusalCode;

use super::{FIRST_WAIT_FOR_SEVERAL, Nodes, answered};
use crate::lock::lock;
use crate::remote::transport::Call;
use crate::reports::Status;
use crate::{Clock, Code, Error, ErrorKind};

/// A node that is behind, and whose clock has stood for so long, has lost its engine.
const FROZEN_AFTER: Duration = Duration::from_secs(2);

/// One node of the chain, as it answered a survey.
pub(in crate::remote) struct Surveyed {
    pub(in crate::remote) node: usize,
    pub(in crate::remote) status: Status,
    pub(in crate::remote) is_frozen: bool,
}

impl Nodes {
    /// Asks every node for its status once, and gives those of this chain that answer, in the
    /// order in which they were named. It is an error if there is none.
    pub(in crate::remote) fn survey(&self, wait: Duration) -> Result<Vec<Surveyed>, Error> {
        let after = lock(&self.state).awaited_height.take().map(|height| height.saturating_sub(1));
        let (call, start) = (Call::get("/v1/status", [("after", after)]), self.timer.now());
        let calls = Vec::from_iter((0..self.names.len()).map(|node| (node, call.clone())));
        // At the start every node is waited for, so that one of another chain cannot go unnoticed.
        // Later a quorum still is, or a quick liar would be the only voice after any timeout.
        let later = self.worth_awaiting(&calls).max(self.quorum.needed);
        let enough = if self.is_unmet() { calls.len() } else { later };
        let statuses = answered(self.ask_until(&calls, wait, enough));
        let mut state = lock(&self.state);
        state.slow_surveys = match &statuses {
            Err(_) if self.timer.since(start) >= wait => state.slow_surveys + 1,
            _ if self.timer.since(start) < FIRST_WAIT_FOR_SEVERAL => 0,
            _ => state.slow_surveys,
        };
        drop(state);
        let surveyed = self.note_clocks(self.keep_to_one_chain(statuses?)?);
        let height = self.quorum.vouched(surveyed.iter().map(|node| node.status.height));
        let fresh = surveyed.iter().filter(|node| node.status.height >= height && !node.is_frozen);
        let fresh = fresh.min_by_key(|node| node.status.trouble.is_some());
        lock(&self.state).elected = fresh.or(surveyed.first()).map(|node| node.node);
        Ok(surveyed)
    }

    /// A lone node is followed to whatever chain it serves, and so are several that all move.
    fn keep_to_one_chain(
        &self,
        mut statuses: Vec<(usize, Status)>,
    ) -> Result<Vec<(usize, Status)>, Error> {
        let count =
            |chain_id| statuses.iter().filter(|(_, status)| status.chain_id == chain_id).count();
        let chains = statuses.iter().rev().map(|(_, status)| status.chain_id);
        let (known, commonest) =
            (lock(&self.state).chain_id, chains.max_by_key(|&chain_id| count(chain_id)));
        let has_moved =
            |old| count(old) == 0 && commonest.is_some_and(|new| count(new) >= self.quorum.needed);
        let chain_id = known.filter(|&old| !has_moved(old)).or(commonest);
        let mut stranger = None;
        for (node, status) in &statuses {
            let is_stranger = Some(status.chain_id) != chain_id;
            let why = || {
                let why = format!(
                    "the node at {} serves chain {}, which is not the others': take it out of --node",
                    self.names[*node], status.chain_id
                );
                Error::new(RefusalCode::WrongChain, why).with_kind(ErrorKind::Usage)
            };
            if is_stranger && known.is_none() {
                return Err(why());
            }
            let was_dropped =
                std::mem::replace(&mut lock(&self.state).health[*node].is_dropped, is_stranger);
            stranger = stranger.or(is_stranger.then(why));
            if is_stranger && !was_dropped {
                (self.on_drop)(&why());
            }
        }
        lock(&self.state).chain_id = chain_id;
        statuses.retain(|(_, status)| Some(status.chain_id) == chain_id);
        match stranger.filter(|_| statuses.is_empty()) {
            Some(why) => {
                Err(Error::new(Code::Network, format!("no node of this chain answers, and {why}")))
            }
            None => Ok(statuses),
        }
    }

    fn note_clocks(&self, statuses: Vec<(usize, Status)>) -> Vec<Surveyed> {
        // While validators rest, every clock stands, and one liar must not make the rest look late.
        let latest_ms = self.quorum.vouched(statuses.iter().map(|(_, status)| status.time_ms));
        let (now, mut state) = (self.timer.now(), lock(&self.state));
        let surveyed = |(node, status): (usize, Status)| {
            let seen = &mut state.health[node].time_seen;
            let &mut (_, since) = seen.insert(
                seen.filter(|&(time_ms, _)| time_ms == status.time_ms)
                    .unwrap_or((status.time_ms, now)),
            );
            let has_stood =
                status.clock != Clock::Manual && now.saturating_sub(since) >= FROZEN_AFTER;
            Surveyed { node, is_frozen: has_stood && status.time_ms < latest_ms, status }
        };
        statuses.into_iter().map(surveyed).collect()
    }
}
