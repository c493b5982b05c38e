//! What crosses crates: the real binary, stored formats, and other clients.
#![cfg(test)]
#![cfg(unix)]

mod auditing;
mod bad_nodes;
mod bots;
mod consensus;
mod durability;
mod errors;
mod golden;
mod manual;
mod network;
mod other_clients;
mod page;
mod playing;
mod promises;
mod routes;
mod scenarios;
mod several_nodes;
mod snapshots;
mod support;
mod targets;
mod terminal;
mod vectors;
