//! What a function's or a parameter's name suggests. Names order the guesses, and rule some out.

/// The words that suggest one meaning, with a space between each two. A name suggests the meaning
/// if one of its own words is among them, or begins with one that ends in `*`.
#[derive(Clone, Copy)]
pub(super) struct Words(&'static str);

pub(super) const ID: Words = Words("id ids idx index key room roomnum gameid uid hashid");
pub(super) const GAME: Words = Words("game match duel battle table challenge session bet round");
pub(super) const MOVE: Words = Words(
    "move* choice hand action option gesture figure shape play pick sign weapon selection vote throw guess item element",
);
pub(super) const SALT: Words = Words(
    "salt* secret* nonce pass* pw pwd seed rand* blind* mask pin key phrase noise pepper entropy",
);
pub(super) const COMMITMENT: Words =
    Words("commit* hash* encr* masked sealed hidden secret digest blinded cipher*");
pub(super) const AMOUNT: Words = Words(
    "amount amt bet bets betting stake* wager* price cost value buy buyin deposit* entry entrance ante collateral bond ticket tokens fund funds",
);
pub(super) const LIMIT: Words = Words("min minimum minimal max maximum total");
pub(super) const PERIOD: Words = Words(
    "time* duration deadline* period* span lifetime delay window expir* blocks seconds minutes hours days interval limit cutoff length",
);
pub(super) const FEE: Words = Words("fee* commission rake tax percent* bps cut");
/// With one of these words, a fee is what a player pays to play: the bet.
pub(super) const ENTRY: Words =
    Words("entry entrance enrol* regist* participation ticket play join");
pub(super) const ROUNDS: Words = Words("rounds turns wins best");
pub(super) const TOKEN: Words = Words("token* erc* ierc* currency asset dai usd* weth coin");
pub(super) const OPPONENT: Words = Words(
    "opponent* other against challenge* enemy rival guest invite* second two 2 b bob counterparty adversary",
);
pub(super) const PLAYER: Words = Words("player seat");
pub(super) const OWNER: Words =
    Words("owner admin treasury fee* house beneficiary collector manager operator dev wallet");

pub(super) const INITIALIZE: Words = Words("init initiali*");
pub(super) const ADMIT: Words = Words("add set allow* whitelist* grant support* enable approve");
pub(super) const CREATE: Words = Words(
    "create new start open host make offer propose challenge init* begin launch invite setup",
);
pub(super) const JOIN: Words = Words("join accept take answer respond");
/// Any other way into a game, or of paying for one.
pub(super) const ENTER: Words = Words(
    "regist* enrol* enter deposit* bet stake wager fund* buy pay sit signup participate play place commit* submit receive",
);
pub(super) const REVEAL: Words =
    Words("reveal* solve show* open unveil disclose decrypt* unmask verify prove");
pub(super) const CLAIM: Words = Words(
    "claim* time* expir* force punish* penal* slow forfeit* uncooperative inactiv* late stale",
);
pub(super) const CANCEL: Words = Words(
    "cancel* revoke abort leave quit exit refund* decline reject close abandon reclaim recover* retract unregister",
);
pub(super) const COLLECT: Words = Words(
    "withdraw* collect* payout pay settle* finish* finali* end resolve distribute prize reward* winning* winner outcome result* evaluate determine redeem cash* conclude complete compare decide split",
);
/// What has nothing to do with ending a game, unless its name also says so.
pub(super) const OTHER_BUSINESS: Words = Words(
    "set add update change approve transfer safe mint burn pause unpause renounce upgrade grant role ownership permit increase decrease rematch replay donate",
);

impl Words {
    pub(super) fn are_in(self, name: &str) -> bool {
        let words = words_of(name);
        // People also write `withDraw` and `timeOut`.
        let mut pairs = words.windows(2).map(<[String]>::concat);
        words.iter().any(|word| self.has(word)) || pairs.any(|pair| self.has(&pair))
    }

    /// Whether the name has no other word.
    pub(super) fn are_all_of(self, name: &str) -> bool {
        let words = words_of(name);
        !words.is_empty() && words.iter().all(|word| self.has(word))
    }

    fn has(self, word: &str) -> bool {
        self.0.split(' ').any(|own| match own.strip_suffix('*') {
            Some(stem) => word.starts_with(stem),
            None => word == own,
        })
    }
}

/// Splits `_player2GameID` into `player`, `2`, `game` and `id`.
fn words_of(name: &str) -> Vec<String> {
    let mut words: Vec<String> = Vec::new();
    let mut previous = '_';
    for letter in name.chars() {
        let starts_a_word = !previous.is_ascii_alphanumeric()
            || (letter.is_ascii_uppercase() && !previous.is_ascii_uppercase())
            || letter.is_ascii_digit() != previous.is_ascii_digit();
        match words.last_mut() {
            _ if !letter.is_ascii_alphanumeric() => {}
            Some(word) if !starts_a_word => word.push(letter.to_ascii_lowercase()),
            _ => words.push(letter.to_ascii_lowercase().into()),
        }
        previous = letter;
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_split_at_capitals_digits_and_underscores() {
        assert_eq!(words_of("_player2GameID"), ["player", "2", "game", "id"]);
        assert_eq!(words_of("BET_MIN"), ["bet", "min"]);
        assert!(SALT.are_in("_password") && !ID.are_in("valid"));
    }
}
