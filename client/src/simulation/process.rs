//! The client's timer and transport in a simulation. The world advances only while the client waits
//! in one of them.

use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use super::failure_plan::FailurePlan;
use super::world::World;
use crate::RemoteLedger;
use crate::lock::lock;
use crate::remote::transport::{
    AddressedRequest, Download, GRACE_PERIOD, NoResponse, NodeRequest, Transport, TransportResult,
};
use crate::timer::Timer;

/// One process of the client. Once it is killed, nothing that it does reaches the world.
#[derive(Clone)]
pub(super) struct ClientProcess {
    world: Arc<Mutex<World>>,
    killed_at: Duration,
}

impl ClientProcess {
    /// A process that is never killed.
    pub(super) fn in_new_world(plan: &FailurePlan) -> Self {
        Self { world: Arc::new(Mutex::new(World::new(plan))), killed_at: Duration::MAX }
    }

    /// Another process in the same world.
    pub(super) fn spawn_until(&self, killed_at: Duration) -> Self {
        Self { world: Arc::clone(&self.world), killed_at }
    }

    pub(super) fn world(&self) -> MutexGuard<'_, World> {
        lock(&self.world)
    }

    pub(super) fn is_killed(&self) -> bool {
        self.now() >= self.killed_at
    }

    /// A new client, which knows nothing about the nodes yet.
    pub(super) fn connect(&self) -> RemoteLedger {
        RemoteLedger::with_transport(Arc::new(self.clone()), Arc::new(self.clone()))
    }
}

impl Timer for ClientProcess {
    fn now(&self) -> Duration {
        self.world().now
    }

    fn sleep(&self, duration: Duration) {
        let mut world = self.world();
        let deadline = self.killed_at.min(world.now + duration);
        while world.now < deadline {
            world.tick();
        }
    }
}

impl Transport for ClientProcess {
    fn node_names(&self) -> Vec<String> {
        (0..self.world().plan.node_count).map(|node| format!("node {node}")).collect()
    }

    fn send(&self, node: usize, request: &NodeRequest, timeout: Duration) -> TransportResult {
        self.send_all(&[request.to_node(node)], timeout, 1).remove(0)
    }

    fn send_all(
        &self,
        requests: &[AddressedRequest],
        timeout: Duration,
        enough: usize,
    ) -> Vec<TransportResult> {
        if self.is_killed() {
            return vec![Err(NoResponse::Failed("killed".into())); requests.len()];
        }
        let mut world = self.world();
        let mut ids = Vec::new();
        for AddressedRequest { node, request } in requests {
            ids.push(world.send_request(*node, request));
        }

        let mut deadline = self.killed_at.min(world.now + timeout);
        let mut missing = NoResponse::TimedOut;
        while world.now < deadline && ids.iter().any(|&id| world.arrived_result(id).is_none()) {
            world.tick();
            let responses = ids.iter().filter_map(|&id| world.arrived_result(id)?.as_ref().ok());
            let answers = responses.filter(|response| response.counts_as_answer()).count();
            if answers >= enough {
                deadline = deadline.min(world.now + GRACE_PERIOD);
                missing = NoResponse::NotAwaited;
            }
        }
        let results = ids
            .iter()
            .map(|&id| world.arrived_result(id).cloned().unwrap_or(Err(missing.clone())))
            .collect();
        world.discard_responses();
        results
    }

    fn download(&self, _node: usize, path: &str) -> Download {
        panic!("a player has no need of {path}")
    }
}
