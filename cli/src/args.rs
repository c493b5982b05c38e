//! The arguments that every command takes, and the groups and value parsers that several share.

use std::path::PathBuf;

use clap::builder::{PathBufValueParser, TypedValueParser};
use clap::{Arg, Args};
use rps_client::{Code, Error, JOIN_TIMEOUT_MS};
use rps_contract::{Amount, GameId, Move, MoveCode, RoomId, Salt, Terms};
use rps_simulator::Strategy;
use rps_simulator::values::{self, PartialTerms, ValueError};
use strum::EnumString;

#[derive(Args)]
#[command(next_help_heading = "Global options")]
pub(crate) struct GlobalArgs {
    /// The folder for keys and the local ledger [env: RPS_HOME]
    #[arg(long, global = true, value_name = "DIR", value_parser = path())]
    pub(crate) home: Option<PathBuf>,
    /// The key to act as, if you have several [env: RPS_ACCOUNT]
    #[arg(long = "as", global = true, value_name = "NAME")]
    pub(crate) signer: Option<String>,
    /// Use this node instead of the local ledger. Separate several with commas [env: RPS_NODE]
    #[arg(long, global = true, value_name = "URL")]
    pub(crate) node: Vec<String>,
    /// Verify this log file, and read from it instead of a ledger
    #[arg(long, global = true, value_name = "FILE", conflicts_with = "node", value_parser = path())]
    pub(crate) log: Option<PathBuf>,
    /// Read the log only as far as this block
    #[arg(long, global = true, value_name = "H", value_parser = values::number::<u64>)]
    pub(crate) to_height: Option<u64>,
    /// Show what a transaction would do, without sending it
    #[arg(long, global = true)]
    pub(crate) dry_run: bool,
    /// Print the signed transaction as hex, without sending it
    #[arg(long, global = true)]
    pub(crate) sign_only: bool,
    /// Print the transaction unsigned, for `rps tx sign` on another machine
    #[arg(long, global = true)]
    pub(crate) unsigned: bool,
    /// With --sign-only or --unsigned: the nonce, instead of the signer's next
    #[arg(long, global = true, value_name = "N", value_parser = values::number::<u64>)]
    pub(crate) nonce: Option<u64>,
    /// With --sign-only or --unsigned: how long it stays valid [default: 60s]
    #[arg(long, global = true, value_name = "DURATION", value_parser = values::duration_ms)]
    pub(crate) expires: Option<u64>,
    /// Answer yes to any question
    #[arg(long, short, global = true)]
    pub(crate) yes: bool,
    /// Print the result or the error as JSON
    #[arg(long, global = true)]
    pub(crate) json: bool,
}

/// One variant for each field of [`GlobalArgs`]. It parses from the field's name, which is clap's
/// id.
#[derive(Clone, Copy, EnumString)]
#[strum(serialize_all = "snake_case")]
pub(crate) enum GlobalOption {
    Home,
    Signer,
    Node,
    Log,
    ToHeight,
    DryRun,
    SignOnly,
    Unsigned,
    Nonce,
    Expires,
    Yes,
    Json,
}

/// `None` is an offer that never ends. Without the alias, clap would make the flag's value
/// optional.
type JoinTimeoutMs = Option<u64>;

#[derive(Args)]
#[command(next_help_heading = "Terms")]
pub(crate) struct TermsArgs {
    /// An extra deposit, which a player loses only by missing a deadline [default: 0]
    #[arg(long, value_name = "AMOUNT", value_parser = values::amount)]
    bond: Option<Amount>,
    /// Play a best of N, in which drawn rounds are played again
    #[arg(long, value_name = "N", value_parser = wins_for_best_of, conflicts_with = "wins")]
    best_of: Option<u32>,
    /// How many rounds a player must win [default: the same as --rounds]
    #[arg(long, value_name = "N", value_parser = values::number::<u32>)]
    wins: Option<u32>,
    /// The maximum number of rounds, including drawn ones [default: 1, or 1000 with --wins]
    #[arg(long, value_name = "N", value_parser = values::number::<u32>)]
    rounds: Option<u32>,
    /// How many moves there are: 3, or 5 with Spock and lizard [default: 3]
    #[arg(long, value_name = "N", value_parser = values::number::<u32>)]
    gestures: Option<u32>,
    /// Time to commit in each round, 10s to 7d [default: 5m]
    #[arg(long, value_name = "DURATION", value_parser = values::duration_ms)]
    commit_timeout: Option<u64>,
    /// Time to reveal in each round, 10s to 7d [default: 5m]
    #[arg(long, value_name = "DURATION", value_parser = values::duration_ms)]
    reveal_timeout: Option<u64>,
    /// How long the offer stays open: 10s to 7d, or none [default: 10m]
    #[arg(long, value_name = "DURATION", value_parser = values::or_none(values::duration_ms))]
    join_timeout: Option<JoinTimeoutMs>,
    /// In a room, the owner's share of a pot, 0 to 1000 basis points [default: 0]
    #[arg(long, value_name = "BPS", value_parser = values::number::<u32>)]
    fee: Option<u32>,
}

impl TermsArgs {
    /// The terms that were given, with no defaults filled in.
    pub(crate) fn stated(&self) -> PartialTerms {
        PartialTerms {
            bond: self.bond,
            wins: self.wins.or(self.best_of),
            rounds: self.rounds,
            gestures: self.gestures,
            commit_timeout_ms: self.commit_timeout,
            reveal_timeout_ms: self.reveal_timeout,
            join_timeout_ms: self.join_timeout,
            fee_bps: self.fee,
        }
    }

    /// The same for a new offer or room, whose offers end unless the user says otherwise.
    pub(crate) fn stated_for_offer(&self) -> PartialTerms {
        let mut stated = self.stated();
        stated.join_timeout_ms.get_or_insert(Some(JOIN_TIMEOUT_MS));
        stated
    }

    /// `old`, with the terms that were given changed.
    pub(crate) fn applied_to(&self, old: Terms) -> Terms {
        let mut stated = self.stated();
        if self.best_of.is_some() {
            // Drawn rounds are played again, so the old number of rounds does not apply.
            stated.rounds.get_or_insert(Terms::MAX_ROUNDS);
        }
        stated.applied_to(old)
    }
}

/// Replaces or removes the `[default: …]` in a term's help, for a command that does not apply it.
pub(crate) fn replace_default_in_help(term: Arg, default: Option<&str>) -> Arg {
    let help = term.get_help().map(ToString::to_string).unwrap_or_default();
    let Some((meaning, _)) = help.split_once(" [default: ") else { return term };
    match default {
        Some(default) => term.help(format!("{meaning} [default: {default}]")),
        None => term.help(meaning.to_owned()),
    }
}

/// Parses the N of a best-of-N match, and returns the wins that take it.
fn wins_for_best_of(text: &str) -> Result<u32, Box<dyn std::error::Error + Send + Sync>> {
    match values::number::<u32>(text)? {
        0 => Err("a match has at least one round".into()),
        rounds => Ok(rounds / 2 + 1),
    }
}

/// A bet and the terms around it.
#[derive(Args)]
pub(crate) struct OfferArgs {
    /// What each player bets, such as 0.1RPS. A bare number is in base units, 10^8 to 1 RPS
    #[arg(value_parser = values::amount, allow_negative_numbers = true)]
    bet: Amount,
    #[command(flatten)]
    terms: TermsArgs,
}

impl OfferArgs {
    /// The complete terms, with a default for each that was left out.
    pub(crate) fn terms(&self) -> Terms {
        self.terms.stated_for_offer().with_bet(self.bet)
    }
}

/// A path, in which `~` is the user's home even where the shell has left it, as in `--home=~/game`.
pub(crate) fn path() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(expand_home)
}

/// Replaces a leading `~` with the user's home folder.
pub(crate) fn expand_home(path: PathBuf) -> Result<PathBuf, &'static str> {
    let Ok(rest) = path.strip_prefix("~") else { return Ok(path) };
    let home = dirs::home_dir()
        .ok_or("this user has no home folder for ~ to stand for: write the whole path")?;
    Ok(home.join(rest))
}

/// Parses the name of a strategy that plays fair. Those that cheat would only lose a real stake.
pub(crate) fn fair_strategy(text: &str) -> Result<Strategy, &'static str> {
    match text.parse::<Strategy>() {
        Ok(strategy) if strategy.plays_fair() => Ok(strategy),
        _ => Err("write random, constant, frequency, markov or iocaine"),
    }
}

/// Parses a game's id, such as `7` or `#7`.
pub(crate) fn game_id(text: &str) -> Result<GameId, ValueError> {
    values::id(text, "game").map(GameId)
}

/// Parses a room's id, such as `7` or `#7`.
pub(crate) fn room_id(text: &str) -> Result<RoomId, ValueError> {
    values::id(text, "room").map(RoomId)
}

/// The move that `text` names, if a game with this many gestures has it.
pub(crate) fn parse_playable_move(text: &str, gestures: u32) -> Option<Move> {
    let gesture = values::gesture(text).ok()?;
    MoveCode::from(gesture).among(gestures)
}

/// Parses a move. This is not left to clap, whose error would repeat the secret text.
pub(crate) fn parse_move(text: &str) -> Result<Move, Error> {
    values::gesture(text).map_err(|error| Error::new(Code::BadUsage, error))
}

/// Parses a salt. This is not left to clap, whose error would repeat the secret text.
pub(crate) fn parse_salt(text: &str) -> Result<Salt, Error> {
    let bytes = values::bytes(text)
        .map_err(|error| Error::new(Code::BadSalt, format!("cannot read the salt: {error}")))?;
    if bytes.len() > Salt::MAX_BYTES {
        let message =
            format!("the salt has {} bytes, and the contract takes at most 64", bytes.len());
        return Err(Error::new(Code::BadSalt, message));
    }
    Ok(Salt(bytes))
}
