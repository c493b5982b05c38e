//! `commit`, `reveal` and `hash`. A move or salt is never repeated in an error.

use clap::Args;
use rps_client::{Code, Error, Ledger, Paging, moves};
use rps_contract::{
    Action, Address, Commitment, GameId, Hash, Move, PhaseName, Refusal, Salt, compute_hash,
    compute_text_hash,
};
use rps_node::IndexScope;
use rps_simulator::{Key, values};
use serde_json::json;

use crate::Result;
use crate::args::game_id;
use crate::render::present;
use crate::session::Session;
use crate::session::lag::{game_to_reveal_in, once_caught_up};
use crate::system::random::random_bytes;
use crate::terminal::output::Report;
use crate::terminal::prompt::{self, Typed};

/// With fewer bytes, a salt could be found by trying them all.
const MIN_SALT_BYTES: usize = 16;

pub(super) fn gesture(text: &str) -> Result<Move> {
    values::gesture(text).map_err(|why| Error::new(Code::BadUsage, why))
}

pub(super) fn salt(text: &str) -> Result<Salt> {
    let bytes =
        values::bytes(text).map_err(|why| Error::new(Code::BadSalt, format!("bad salt: {why}")))?;
    if bytes.len() > Salt::MAX_BYTES {
        return Err(Error::new(
            Code::BadSalt,
            format!("the salt has {} bytes, and the contract takes at most 64", bytes.len()),
        ));
    }
    Ok(Salt(bytes))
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
                Err(Error::new(Code::BadUsage, format!("bad digest: {why}")))
            }
            (Err(why), _) => Err(Error::new(Code::BadUsage, why)),
        }
    }

    fn ask() -> Result<Self> {
        if !prompt::can_ask() {
            return Err(Error::new(
                Code::BadUsage,
                "give a move or a digest, or - to read one from standard input",
            ));
        }
        match prompt::hidden(|| Some("Your move (hidden): ".into()))? {
            Typed::Line(line) => Self::parse(&line),
            _ => Err(Error::new(Code::Declined, "nothing was sent")),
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
        // A digest is checked against the salts in its sender's history.
        let history_prefixes = session.might_mean(None);
        session.index_only(IndexScope {
            all_games: true,
            history_prefixes,
            ..IndexScope::default()
        });
        let (ledger, sender) = (&**session.ledger()?, session.actor()?);
        // Nobody is asked for a move in a game where they have none. Other refusals are the ledger's.
        let game = once_caught_up(ledger, || {
            let game = ledger.game_summary(self.game)?;
            match game.check_turn(sender, PhaseName::Commit) {
                Err(why @ (Refusal::NotAPlayer { .. } | Refusal::WrongPhase { .. })) => {
                    Err(why.into())
                }
                _ => Ok(game),
            }
        });
        let game = game.map_err(|error| session.advised(error, sender, Some(self.game)))?;
        let action = match given.map_or_else(Choice::ask, Ok)? {
            Choice::Move(gesture) => moves::commit(
                &key_for_a_bound_move(session, sender)?,
                ledger.status()?.chain_id,
                &game,
                gesture,
            )?,
            Choice::Digest(digest) => {
                check_is_secret(ledger, sender, digest)?;
                Action::CommitMove {
                    game: game.game,
                    round: game.round,
                    commitment: Commitment::Portable { digest },
                }
            }
        };
        session.transact_on_game(sender, action)
    }
}

fn key_for_a_bound_move(session: &Session, sender: Address) -> Result<Key> {
    if session.has_key(sender) {
        return session.key(sender);
    }
    let why = "without the key, only portable values work: a digest from `rps hash` to commit, and its MOVE SALT to reveal";
    Err(Error::new(Code::NeedsKey, why))
}

/// Refuses a digest that anyone could open by trying each move.
fn check_is_secret(ledger: &dyn Ledger, player: Address, digest: Hash) -> Result<()> {
    let check = |salt: &Salt, flaw: &str| {
        let opens = |gesture| {
            digest == compute_hash(gesture, salt) || digest == compute_text_hash(gesture, salt)
        };
        let why = || {
            format!(
                "anyone could open that digest, as it was made with {flaw}: `rps hash MOVE` makes one with a fresh salt"
            )
        };
        if Move::ALL.into_iter().any(opens) {
            Err(Error::new(Code::WeakCommitment, why()))
        } else {
            Ok(())
        }
    };
    check(&Salt(Vec::new()), "no salt")?;
    let mut paging = Paging::LARGEST;
    loop {
        let page = ledger.history(player, paging)?;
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
                return Err(Error::new(Code::BadUsage, why));
            }
        };
        let (ledger, sender) = (&**session.ledger()?, session.actor()?);
        let chain_id = ledger.status()?.chain_id;
        let reveal = once_caught_up(ledger, || {
            let game = game_to_reveal_in(session, sender, self.game)?;
            game.check_turn(sender, PhaseName::Reveal)?;
            match given.clone() {
                Some(opening) => moves::reveal_given(sender, chain_id, &game, opening),
                None => {
                    moves::reveal(&key_for_a_bound_move(session, sender)?, chain_id, &game, None)
                }
            }
        });
        session.transact_on_game(
            sender,
            reveal.map_err(|error| session.advised(error, sender, Some(self.game)))?,
        )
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
        let salt =
            self.salt.as_deref().map_or_else(|| Ok(Salt(random_bytes::<32>()?.into())), salt)?;
        if salt.0.len() < MIN_SALT_BYTES {
            let why = "a salt under 16 bytes could be guessed: give 32 or more hex digits, or none to have one made";
            return Err(Error::new(Code::BadSalt, why));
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
