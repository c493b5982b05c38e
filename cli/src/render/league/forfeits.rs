//! Forfeits: what the ledger says of each, with its cause if the league was played here.

use std::sync::LazyLock;

use rps_simulator::league::Forfeit;
use rps_simulator::league::wording::short_list;

use super::LeagueResults;
use crate::bots::record::{BotFailure, ForfeitCause, ForfeitReason};

/// What is said of a bot that its sandbox has refused something.
const REFUSAL_WORDS: [&str; 7] = [
    "Permission denied",
    "not permitted",
    "EACCES",
    "EPERM",
    "AccessDenied",
    "MemoryError",
    "of memory",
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
            None => ("gave no move. A log does not say why", ""),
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

    /// Who has forfeited, for output that does not describe it.
    pub(super) fn forfeits_hint(&self) -> Option<String> {
        let failed = self.standings.ratings.iter().filter(|rated| rated.forfeits > 0);
        let names: Vec<&str> = failed.map(|rated| self.standings.name(rated)).collect();
        (!names.is_empty()).then(|| format!("These forfeited matches: {}.", names.join(", ")))
    }

    /// Advice for when a bot seems to have failed because of its sandbox.
    pub(super) fn sandbox_hint(&self) -> Option<String> {
        let confined = self.play.as_ref()?.bots.iter().filter(|bot| bot.is_confined);
        let mut causes = confined.flat_map(|bot| bot.record.forfeits.values());
        let is_refusal = |cause: &ForfeitCause| {
            let texts = [&cause.failure.message, &cause.stderr];
            REFUSAL_WORDS.iter().any(|words| texts.iter().any(|text| text.contains(words)))
        };
        let hint = "\nBots run in a sandbox. A bot's own data belongs with it in a subfolder. \
                    --allow-read lets all bots read more, and --memory use more.";
        causes.any(is_refusal).then(|| hint.to_owned())
    }
}
