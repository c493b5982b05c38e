//! `commit`, `reveal` and `hash`. A move or salt is never repeated in an error.

use clap::Args;
use rps_client::reports::GameSummary;
use rps_client::{Code, Error, Ledger, Paging, moves, random_bytes};
use rps_contract::{
    Action, Address, Commitment, GameId, Hash, Move, MoveCode, PhaseName, Refusal, Salt,
    compute_hash, compute_text_hash,
};
use rps_node::IndexScope;
use rps_simulator::{Key, values};
use serde_json::json;

use crate::Result;
use crate::args::{game_id, parse_move, parse_salt};
use crate::render::tables;
use crate::session::Session;
use crate::session::checked_reads::{confirmed_game_for_reveal, retry_after_catch_up};
use crate::terminal::prompt::{self, PromptAnswer};
use crate::terminal::report::Report;

/// With fewer bytes, a salt could be found by trying them all.
const MIN_SALT_BYTES: usize = 16;
/// Longer text that is neither a move nor a digest is taken for a mistyped digest.
const MAX_MOVE_TEXT_BYTES: usize = 16;
/// As many as a node gives from its quickest queue.
const RECENT_TRANSACTIONS: u32 = 50;

#[derive(Args)]
pub(crate) struct CommitArgs {
    /// The game's number
    #[arg(value_parser = game_id)]
    game: GameId,
    /// Your move, or a digest from `rps hash`, or - to read either from standard input. Leave it
    /// out for a hidden prompt
    #[arg(value_name = "MOVE|DIGEST")]
    choice: Option<String>,
    /// What a checksum tool prints after a digest, when its output is not quoted
    #[arg(hide = true, value_parser = ["-"])]
    dash: Option<String>,
}

impl CommitArgs {
    pub(super) fn run(self, session: &Session) -> Result {
        let given = match self.choice.as_deref() {
            Some("-") => Some(MoveOrDigest::parse(&prompt::read_line()?.unwrap_or_default())?),
            Some(text) => Some(MoveOrDigest::parse(text)?),
            None => None,
        };
        session.limit_index(IndexScope {
            all_games: true,
            // A digest is checked against the salts in its sender's history.
            history_prefixes: session.possible_address_prefixes(None),
            ..IndexScope::default()
        });
        let ledger = session.ledger()?.as_ref();
        let actor = session.acting_account()?;
        let game = retry_after_catch_up(ledger, || game_to_commit_in(ledger, actor, self.game))
            .map_err(|error| session.add_advice(error, actor, Some(self.game)))?;
        let choice = match given {
            Some(choice) => choice,
            None => MoveOrDigest::prompt()?,
        };
        let action = match choice {
            MoveOrDigest::Move(gesture) => {
                let key = key_for_bound_move(session, actor)?;
                moves::commit(&key, ledger.status()?.chain_id, &game, gesture)?
            }
            MoveOrDigest::Digest(digest) => {
                check_is_secret(ledger, actor, digest)?;
                let commitment = Commitment::Portable { digest };
                Action::CommitMove { game: game.game, round: game.round, commitment }
            }
        };
        session.transact_on_game(actor, action)
    }
}

enum MoveOrDigest {
    Move(Move),
    Digest(Hash),
}

impl MoveOrDigest {
    fn parse(text: &str) -> Result<Self> {
        let move_error = match parse_move(text) {
            Ok(gesture) => return Ok(Self::Move(gesture)),
            Err(error) => error,
        };
        match values::hash(text) {
            Ok(digest) => Ok(Self::Digest(digest)),
            Err(error) if text.len() > MAX_MOVE_TEXT_BYTES => {
                Err(Error::new(Code::BadUsage, format!("cannot read the digest: {error}")))
            }
            Err(_) => Err(move_error),
        }
    }

    fn prompt() -> Result<Self> {
        if !prompt::can_ask() {
            let message = "give a move or a digest, or - to read one from standard input";
            return Err(Error::new(Code::BadUsage, message));
        }
        match prompt::read_hidden(|| Some("Your move (hidden): ".into()))? {
            PromptAnswer::Line(line) => Self::parse(&line),
            PromptAnswer::Withdrawn | PromptAnswer::Interrupted => {
                Err(Error::new(Code::Declined, "nothing was sent"))
            }
        }
    }
}

/// Reads the game, and refuses one in which `player` has no move, so that nobody is prompted in
/// vain. Any other refusal is left to the ledger.
fn game_to_commit_in(ledger: &dyn Ledger, player: Address, id: GameId) -> Result<GameSummary> {
    let game = ledger.game_summary(id)?;
    match game.check_turn(player, PhaseName::Commit) {
        Err(refusal @ (Refusal::NotAPlayer { .. } | Refusal::WrongPhase { .. })) => {
            Err(refusal.into())
        }
        _ => Ok(game),
    }
}

fn key_for_bound_move(session: &Session, actor: Address) -> Result<Key> {
    if !session.has_key(actor) {
        let message = "without the key, only portable values work: a digest from `rps hash` to \
                       commit, and its MOVE SALT to reveal";
        return Err(Error::new(Code::NeedsKey, message));
    }
    session.secret_key(actor)
}

/// Refuses a digest that anyone could open by trying each move.
fn check_is_secret(ledger: &dyn Ledger, player: Address, digest: Hash) -> Result<()> {
    if is_made_with(digest, &Salt(Vec::new())) {
        return Err(weak_commitment("no salt"));
    }
    // The salt of a bound commitment is checked only while it is recent enough to be copied by
    // mistake, since a bot's whole history would take longer to read than a deadline allows.
    let recent = ledger.history(player, Paging::first(RECENT_TRANSACTIONS))?;
    let mut entries = recent.history;
    if recent.next.is_some() {
        entries.extend(ledger.portable_reveals(player, Paging::LARGEST)?.history);
    }
    for entry in &entries {
        if let Action::RevealMove { salt, .. } = &entry.transaction.action
            && is_made_with(digest, salt)
        {
            return Err(weak_commitment("a salt that has been revealed"));
        }
    }
    Ok(())
}

/// Whether `digest` is either portable digest of some move with this salt.
fn is_made_with(digest: Hash, salt: &Salt) -> bool {
    Move::ALL.into_iter().any(|gesture| {
        digest == compute_hash(gesture, salt) || digest == compute_text_hash(gesture, salt)
    })
}

fn weak_commitment(flaw: &str) -> Error {
    let message = format!(
        "anyone could open that digest, as it was made with {flaw}: `rps hash MOVE` makes one with \
         a fresh salt"
    );
    Error::new(Code::WeakCommitment, message)
}

#[derive(Args)]
pub(crate) struct RevealArgs {
    /// The game's number
    #[arg(value_parser = game_id)]
    game: GameId,
    /// Your move, if you committed a digest
    #[arg(value_name = "MOVE")]
    gesture: Option<String>,
    /// Your salt in hex, if you committed a digest
    salt: Option<String>,
}

impl RevealArgs {
    pub(super) fn run(self, session: &Session) -> Result {
        let opening = self.given_opening()?;
        let ledger = session.ledger()?.as_ref();
        let actor = session.acting_account()?;
        let chain_id = ledger.status()?.chain_id;
        let make_action = || {
            let game = confirmed_game_for_reveal(session, actor, self.game)?;
            game.check_turn(actor, PhaseName::Reveal)?;
            match opening.clone() {
                Some(opening) => moves::reveal_given(actor, chain_id, &game, opening),
                None => moves::reveal(&key_for_bound_move(session, actor)?, chain_id, &game, None),
            }
        };
        let action = retry_after_catch_up(ledger, make_action)
            .map_err(|error| session.add_advice(error, actor, Some(self.game)))?;
        session.transact_on_game(actor, action)
    }

    /// The move and salt that open a portable commitment, if they were given.
    fn given_opening(&self) -> Result<Option<(Move, Salt)>> {
        let Some(gesture) = &self.gesture else { return Ok(None) };
        let Some(salt) = &self.salt else {
            let id = self.game;
            let message = format!(
                "give the salt as well, or neither: after `rps commit {id} MOVE`, \
                 `rps reveal {id}` finds both from your key"
            );
            return Err(Error::new(Code::BadUsage, message));
        };
        Ok(Some((parse_move(gesture)?, parse_salt(salt)?)))
    }
}

#[derive(Args)]
pub(crate) struct HashArgs {
    /// rock, paper, scissors, spock or lizard
    #[arg(value_name = "MOVE")]
    gesture: String,
    /// 16 to 64 bytes of hex [default: 32 random bytes]
    salt: Option<String>,
}

impl HashArgs {
    pub(super) fn run(self) -> Result {
        let gesture = parse_move(&self.gesture)?;
        let salt = match &self.salt {
            Some(text) => parse_salt(text)?,
            None => Salt(random_bytes::<32>()?.into()),
        };
        if salt.0.len() < MIN_SALT_BYTES {
            let message = "a salt under 16 bytes could be guessed: give 32 or more hex digits, or \
                           none to have one made";
            return Err(Error::new(Code::BadSalt, message));
        }
        let hash = compute_hash(gesture, &salt);
        let text_hash = compute_text_hash(gesture, &salt);
        let json = json!({ "hash": hash, "text_hash": text_hash, "move": gesture, "salt": salt });
        let facts = [
            ("Move", gesture.to_string()),
            ("Salt", salt.to_string()),
            ("Hash", hash.to_string()),
            ("Text hash", text_hash.to_string()),
        ];
        let number = MoveCode::from(gesture).0;
        let explanation = format!(
            "
Both digests are SHA3-256 of the move's number and then the salt, and the contract takes either.
Hash is made from their bytes. Use it with a program, such as a client of the Aptos Move game.
Text hash is made from their digits, as text. Use it to check a commitment in a shell:
  printf {number}{salt} | openssl dgst -sha3-256"
        );
        let hint = "Keep the move and salt secret until you reveal, and use the salt only once.\n\
                    Next: rps commit GAME DIGEST, and later: rps reveal GAME MOVE SALT";
        Ok(Report::new(json).lines(tables::facts(facts)).line(explanation).hint(hint))
    }
}
