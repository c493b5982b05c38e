//! What crosses crates: the real binary, stored formats, and other clients.
#![cfg(test)]
#![cfg(unix)]

mod auditing;
mod bad_nodes;
mod bots;
mod browser;
mod consensus;
mod crowds;
mod defaults;
mod durability;
mod errors;
mod evidence;
mod golden;
mod guests;
mod keys;
mod league;
mod manual;
mod messages;
mod network;
mod operating;
mod orphans;
mod other_clients;
mod page;
mod playing;
mod power_cuts;
mod questions;
mod routes;
mod runbook;
mod scenarios;
mod several_nodes;
mod snapshots;
mod solidity;
mod support;
mod tables;
mod targets;
mod terminal;
mod validators;
mod vectors;
