//! What a scenario can do, and how that is written. The fuzzer and the search take the same steps.

use rps_contract::{Amount, GameId, Hash, MoveCode, RoomId, Salt, Terms};

use super::accounts::Cast;

/// An account, by its place among the `account` lines.
pub(crate) type Actor = usize;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Step {
    Wait(u64),
    Act(Actor, Intent),
}

/// An action as it is written: what it signs is filled in from the ledger when it runs.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Intent {
    Transfer { to: Actor, amount: Amount },
    Create { terms: Terms, opponent: Option<Actor> },
    Join { game: GameId, saw: Option<Amount> },
    Commit { game: GameId, seal: Seal, round: Option<u16> },
    Reveal { game: GameId, opening: Opening },
    Claim { game: GameId },
    Cancel { game: GameId },
    CreateRoom { name: String, terms: Terms },
    UpdateRoom { room: RoomId, terms: Terms },
    CloseRoom { room: RoomId },
    Enter { room: RoomId, saw: Option<Amount> },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Seal {
    Bound(MoveCode),
    Portable(Hash),
    CopyOf(Actor),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Opening {
    /// What is behind this actor's last accepted `commit GAME MOVE`.
    Of(Actor),
    Given(MoveCode, Salt),
}

impl Step {
    /// The line of a scenario that takes this step.
    pub(crate) fn line(&self, cast: &Cast) -> String {
        match self {
            Self::Wait(ms) => format!("wait {}", duration(*ms)),
            Self::Act(actor, intent) => {
                format!("{} {}", cast.name(*actor), intent.words(*actor, cast))
            }
        }
    }
}

impl Intent {
    fn words(&self, actor: Actor, cast: &Cast) -> String {
        let saw = |bet: &Option<Amount>| option("saw", bet.map(|bet| bet.0));
        match self {
            Self::Transfer { to, amount } => format!("transfer {} {}", cast.name(*to), amount.0),
            Self::Create { terms, opponent } => {
                let opponent = option("opponent", opponent.map(|actor| cast.name(actor)));
                format!("create {}{opponent}", terms_words(terms))
            }
            Self::Join { game, saw: bet } => format!("join {game}{}", saw(bet)),
            Self::Commit { game, seal, round } => {
                let seal = match seal {
                    Seal::Bound(code) => code.to_string(),
                    Seal::Portable(digest) => format!("hash={digest}"),
                    Seal::CopyOf(other) => format!("copy={}", cast.name(*other)),
                };
                format!("commit {game} {seal}{}", option("round", *round))
            }
            Self::Reveal { game, opening: Opening::Of(owner) } => {
                format!(
                    "reveal {game}{}",
                    option("copy", (*owner != actor).then(|| cast.name(*owner)))
                )
            }
            Self::Reveal { game, opening: Opening::Given(code, salt) } => {
                format!("reveal {game} {code} salt={salt}")
            }
            Self::Claim { game } => format!("claim {game}"),
            Self::Cancel { game } => format!("cancel {game}"),
            Self::CreateRoom { name, terms } => {
                let name = name.replace('\\', "\\\\").replace('"', "\\\"");
                format!("create-room \"{name}\" {}", terms_words(terms))
            }
            Self::UpdateRoom { room, terms } => {
                format!("update-room {room} {}", terms_words(terms))
            }
            Self::CloseRoom { room } => format!("close-room {room}"),
            Self::Enter { room, saw: bet } => format!("enter {room}{}", saw(bet)),
        }
    }
}

/// The bet, and each term that is not its default.
fn terms_words(terms: &Terms) -> String {
    fn unless<T: PartialEq>(value: T, default: T) -> Option<T> {
        (value != default).then_some(value)
    }
    let default = Terms::new(terms.bet);
    let wins = unless(terms.wins, terms.rounds);
    [
        terms.bet.0.to_string(),
        option("bond", unless(terms.bond.0, default.bond.0)),
        option("wins", wins),
        option("rounds", unless(terms.rounds, wins.map_or(default.rounds, |_| Terms::MAX_ROUNDS))),
        option("gestures", unless(terms.gestures, default.gestures)),
        option(
            "commit-timeout",
            unless(terms.commit_timeout_ms, default.commit_timeout_ms).map(duration),
        ),
        option(
            "reveal-timeout",
            unless(terms.reveal_timeout_ms, default.reveal_timeout_ms).map(duration),
        ),
        option("join-timeout", terms.join_timeout_ms.map(duration)),
        option("fee", unless(terms.fee_bps, default.fee_bps)),
    ]
    .concat()
}

fn option(name: &str, value: Option<impl std::fmt::Display>) -> String {
    value.map_or(String::new(), |value| format!(" {name}={value}"))
}

fn duration(ms: u64) -> String {
    humantime::format_duration(std::time::Duration::from_millis(ms)).to_string().replace(' ', "")
}
