//! Forfeits: what the ledger says of each, with its cause if the league was played here.

use std::sync::LazyLock;

use rps_simulator::league::Forfeit;

use super::{LeagueResults, short_list};
use crate::bots::record::{BotFailure, ForfeitCause, ForfeitReason};

/// What a runtime says when the sandbox refuses it something.
const REFUSAL_WORDS: [&str; 7] = [
    "Permission denied",
    "not permitted",
    "EACCES",
    "EPERM",
    "AccessDenied",
    "MemoryError",
    "out of memory",
];

static CHEATED: LazyLock<ForfeitCause> = LazyLock::new(|| {
    let message = "let a deadline pass, as this strategy does".to_owned();
    let failure = BotFailure { reason: ForfeitReason::Cheated, message };
    ForfeitCause { failure, stderr: String::new() }
});

impl LeagueResults {
    /// `None` if the league was read from a log.
    pub(super) fn cause_of(&self, forfeit: &Forfeit) -> Option<&ForfeitCause> {
        let record = &self.play.as_ref()?.bots[forfeit.player].record;
        // Every program's failure is recorded, so any other is a built-in cheat's.
        Some(record.forfeits.get(&forfeit.game).unwrap_or(&CHEATED))
    }

    fn forfeits_of(&self, player: usize) -> &[Forfeit] {
        let all = &self.standings.forfeits;
        let start = all.partition_point(|forfeit| forfeit.player < player);
        let end = all.partition_point(|forfeit| forfeit.player <= player);
        &all[start..end]
    }

    /// Describes one player's forfeits, in at most so many groups of those with the same cause.
    pub(super) fn describe_forfeits(&self, player: usize, max_groups: usize) -> Vec<String> {
        let name = &self.standings.names[player];
        let words_of = |forfeit: &Forfeit| match self.cause_of(forfeit) {
            Some(cause) => (cause.failure.message.as_str(), cause.stderr.as_str()),
            None => ("let a deadline pass", ""),
        };
        let mut remaining: Vec<&Forfeit> = self.forfeits_of(player).iter().collect();
        let mut lines = Vec::new();
        for _ in 0..max_groups {
            let Some(&first) = remaining.first() else { break };
            let (message, stderr) = words_of(first);
            let group = remaining.extract_if(.., |other| words_of(other) == (message, stderr));
            let games: Vec<String> = group.map(|forfeit| self.describe_game(forfeit)).collect();
            lines.push(format!("\n{name} {message}\n  It forfeited {}.", short_list(&games)));
            lines.extend(stderr.lines().map(|line| format!("  | {line}")));
        }
        if !remaining.is_empty() {
            lines.push(format!("\n{name} forfeited {} more, for other reasons.", remaining.len()));
        }
        lines
    }

    fn describe_game(&self, forfeit: &Forfeit) -> String {
        let opponent = &self.standings.names[forfeit.opponent];
        format!("game {} against {opponent} in round {}", forfeit.game, forfeit.round)
    }

    /// Advice for when a bot seems to have failed because of its sandbox.
    pub(super) fn sandbox_hint(&self) -> Option<String> {
        let confined = self.play.as_ref()?.bots.iter().filter(|bot| bot.is_confined);
        let mut causes = confined.flat_map(|bot| bot.record.forfeits.values());
        let is_refusal = |cause: &ForfeitCause| {
            let is_over_limit = cause.failure.reason == ForfeitReason::OverLimit;
            is_over_limit || REFUSAL_WORDS.iter().any(|words| cause.stderr.contains(words))
        };
        let hint =
            "\nBots run in a sandbox. --allow-read lets them read more, and --memory use more.";
        causes.any(is_refusal).then(|| hint.to_owned())
    }
}
