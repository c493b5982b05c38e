//! `commit`, `reveal` and `hash`. A move or salt is never repeated in an error.

use clap::Args;
use rps_contract::{
    Action, Commitment, GameId, Hash, Move, PhaseName, Salt, compute_hash, compute_text_hash,
};
use rps_node::Paging;
use rps_node::reports::GameSummary;
use rps_simulator::values;
use serde_json::json;

use crate::args::game_id;
use crate::hand::{Hand, once_caught_up};
use crate::output::Report;
use crate::prompt::{self, Typed};
use crate::session::Session;
use crate::{Result, present, usage};

/// With fewer bytes, a salt could be found by trying them all.
const MIN_SALT_BYTES: usize = 16;

pub(super) fn gesture(text: &str) -> Result<Move> {
    values::gesture(text).map_err(|why| usage("bad_usage", why))
}

pub(super) fn salt(text: &str) -> Result<Salt> {
    let bytes = values::bytes(text).map_err(|why| usage("bad_salt", format!("bad salt: {why}")))?;
    if bytes.len() > Salt::MAX_BYTES {
        return Err(usage(
            "bad_salt",
            format!("the salt has {} bytes, and the contract takes at most 64", bytes.len()),
        ));
    }
    Ok(Salt(bytes))
}

/// The signer, and a game in which it may now act in `phase`.
fn at_table(session: &Session, id: GameId, phase: PhaseName) -> Result<(Hand, GameSummary)> {
    let hand = Hand::new(session.ledger()?, session.signer()?)?;
    let game = once_caught_up(&*hand.ledger, || {
        let game = hand.ledger.game_summary(id)?;
        hand.seat_in(&game, phase).map(|_| game)
    });
    let game = game.map_err(|error| session.advised(error, &hand.key, Some(id)))?;
    Ok((hand, game))
}

enum Choice {
    Move(Move),
    Digest(Hash),
}

impl Choice {
    fn parse(text: &str) -> Result<Self> {
        match (values::gesture(text), values::hash(text)) {
            (Ok(gesture), _) => Ok(Self::Move(gesture)),
            (_, Ok(digest)) => Ok(Self::Digest(digest)),
            (_, Err(why)) if text.len() > 16 => {
                Err(usage("bad_usage", format!("bad digest: {why}")))
            }
            (Err(why), _) => Err(usage("bad_usage", why)),
        }
    }

    fn ask() -> Result<Self> {
        if !prompt::can_ask() {
            return Err(usage(
                "bad_usage",
                "give a move or a digest, or - to read one from standard input",
            ));
        }
        match prompt::hidden(|| Some("Your move (hidden): ".into()))? {
            Typed::Line(line) => Self::parse(&line),
            _ => Err(usage("declined", "nothing was sent")),
        }
    }
}

#[derive(Args)]
pub(crate) struct Commit {
    /// Which game
    #[arg(value_parser = game_id)]
    game: GameId,
    /// A move, or a portable digest, or - to read either; without it, you are asked without echo
    #[arg(value_name = "MOVE|DIGEST")]
    choice: Option<String>,
    /// What a checksum tool prints after a digest, when its output is not quoted
    #[arg(hide = true, value_parser = ["-"])]
    dash: Option<String>,
}

impl Commit {
    pub(super) fn run(self, session: &Session) -> Result {
        let given = match self.choice.as_deref() {
            Some("-") => Some(Choice::parse(&prompt::read_line()?.unwrap_or_default())?),
            text => text.map(Choice::parse).transpose()?,
        };
        let (hand, game) = at_table(session, self.game, PhaseName::Commit)?;
        let action = match given.map_or_else(Choice::ask, Ok)? {
            Choice::Move(gesture) => hand.commit(&game, gesture)?,
            Choice::Digest(digest) => {
                check_is_secret(&hand, digest)?;
                Action::CommitMove {
                    game: game.game,
                    round: game.round,
                    commitment: Commitment::Portable { digest },
                }
            }
        };
        session.transact_on_game(&hand.key, action)
    }
}

/// Refuses a digest that anyone could open by trying each move.
fn check_is_secret(hand: &Hand, digest: Hash) -> Result<()> {
    let check = |salt: &Salt, flaw: &str| {
        let opens = |gesture| {
            digest == compute_hash(gesture, salt) || digest == compute_text_hash(gesture, salt)
        };
        let why = || {
            format!(
                "anyone could open that digest, as it was made with {flaw}: `rps hash MOVE` makes one with a fresh salt"
            )
        };
        if Move::ALL.into_iter().any(opens) { Err(usage("weak_commitment", why())) } else { Ok(()) }
    };
    check(&Salt(Vec::new()), "no salt")?;
    let mut paging = Paging::first(1_000);
    loop {
        let page = hand.ledger.history(hand.key.address(), paging)?;
        for entry in &page.history {
            if let Action::RevealMove { salt, .. } = &entry.transaction.action {
                check(salt, "a salt that has been revealed")?;
            }
        }
        paging.cursor = page.next;
        if page.next.is_none() {
            return Ok(());
        }
    }
}

#[derive(Args)]
pub(crate) struct Reveal {
    /// Which game
    #[arg(value_parser = game_id)]
    game: GameId,
    /// Only for a portable commitment: its move
    #[arg(value_name = "MOVE")]
    gesture: Option<String>,
    /// Only for a portable commitment: its salt, as hex
    salt: Option<String>,
}

impl Reveal {
    pub(super) fn run(self, session: &Session) -> Result {
        let given = match (self.gesture, self.salt) {
            (None, _) => None,
            (Some(name), Some(hex)) => Some((gesture(&name)?, salt(&hex)?)),
            (Some(_), None) => {
                let why = format!(
                    "give the salt as well, or neither: after `rps commit {0} MOVE`, `rps reveal {0}` finds both from your key",
                    self.game
                );
                return Err(usage("bad_usage", why));
            }
        };
        let (hand, game) = at_table(session, self.game, PhaseName::Reveal)?;
        let reveal = hand
            .reveal(&game, given)
            .map_err(|error| session.advised(error, &hand.key, Some(self.game)))?;
        session.transact_on_game(&hand.key, reveal)
    }
}

#[derive(Args)]
pub(crate) struct Digests {
    /// rock, paper, scissors, spock or lizard
    #[arg(value_name = "MOVE")]
    gesture: String,
    /// 16 to 64 bytes of hex [default: 32 random bytes]
    salt: Option<String>,
}

impl Digests {
    pub(super) fn run(self, _: &Session) -> Result {
        let gesture = gesture(&self.gesture)?;
        let salt = self
            .salt
            .as_deref()
            .map_or_else(|| Ok(Salt(crate::random_bytes::<32>()?.into())), salt)?;
        if salt.0.len() < MIN_SALT_BYTES {
            let why = "a salt under 16 bytes could be guessed: give 32 or more hex digits, or none to have one made";
            return Err(usage("bad_salt", why));
        }
        let (hash, text_hash) = (compute_hash(gesture, &salt), compute_text_hash(gesture, &salt));
        let facts = [
            ("Move", gesture.to_string()),
            ("Salt", salt.to_string()),
            ("Hash", hash.to_string()),
            ("Text hash", text_hash.to_string()),
        ];
        let hint = "Keep the salt secret, and use it once: `rps commit GAME HASH`, and later `rps reveal GAME MOVE SALT`.";
        Ok(Report::new(
            json!({ "hash": hash, "text_hash": text_hash, "move": gesture, "salt": salt }),
        )
        .lines(present::facts(facts))
        .hints([hint.into()]))
    }
}
