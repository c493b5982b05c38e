//! The rules of the toy contract.

use rps_simulator::target::{Account, Action, Hand, Shape};

use super::options::{ToyBug, Variation};

pub(crate) const BET: i128 = 1_000;
pub(super) const TIMEOUT_MS: u64 = 60_000;
/// With [`Variation::SlowCancel`], the creator can cancel only after this.
pub(super) const CANCEL_DELAY_MS: u64 = 500_000;

const CREATOR: usize = 0;
const JOINER: usize = 1;

const ROCK: u8 = 0;
const PAPER: u8 = 1;
const SCISSORS: u8 = 2;
const OUT_OF_RANGE: u8 = 3;

/// Either the action is accepted, or it is refused for this reason.
type ActionResult = Result<(), &'static str>;

fn require(condition: bool, reason: &'static str) -> ActionResult {
    if condition { Ok(()) } else { Err(reason) }
}

fn other_seat(seat: usize) -> usize {
    1 - seat
}

#[derive(Default)]
struct ToySeat {
    account: Option<Account>,
    commitment: Option<Hand>,
    shown_move: Option<u8>,
}

#[derive(Default)]
pub(super) struct ToyState {
    pub(super) now_ms: u64,
    /// What each account has gained since the reset.
    pub(super) gains: [i128; 3],
    /// What each account can collect.
    credits: [i128; 3],
    deadline_ms: u64,
    seats: [ToySeat; 2],
    /// Whether the first of two claims has been made.
    second_timer_runs: bool,
    is_over: bool,
}

pub(super) struct ToyContract {
    pub(super) shape: Shape,
    pub(super) variations: Vec<Variation>,
    pub(super) bug: Option<ToyBug>,
    pub(super) state: ToyState,
}

impl ToyContract {
    pub(super) fn uses(&self, variation: Variation) -> bool {
        self.variations.contains(&variation)
    }

    pub(super) fn fee(&self) -> i128 {
        if self.uses(Variation::Fee) { 50 } else { 0 }
    }

    pub(super) fn execute(&mut self, sender: Account, action: Action) -> ActionResult {
        match action {
            Action::Create { hand } => {
                assert_eq!(self.state.seats[CREATOR].account, None, "a second game");
                self.take_seat(CREATOR, sender, hand)
            }
            Action::Join { hand } => self.join(sender, hand),
            Action::Commit { hand } => self.commit(sender, hand),
            Action::Reveal { hand } => self.reveal(sender, hand),
            Action::Claim => self.claim(sender),
            Action::Cancel => self.cancel(sender),
            _ => self.collect(sender),
        }
    }

    fn has_bug(&self, bug: ToyBug) -> bool {
        self.bug == Some(bug)
    }

    /// The sender's seat in a game that is not over.
    fn seat_of(&self, sender: Account) -> Result<usize, &'static str> {
        require(!self.state.is_over, "over")?;
        self.state.seats.iter().position(|seat| seat.account == Some(sender)).ok_or("not a player")
    }

    fn both_seated(&self) -> bool {
        self.state.seats.iter().all(|seat| seat.account.is_some())
    }

    fn both_committed(&self) -> bool {
        self.state.seats.iter().all(|seat| seat.commitment.is_some())
    }

    fn restart_timer(&mut self) {
        self.state.deadline_ms = self.state.now_ms + TIMEOUT_MS;
        self.state.second_timer_runs = false;
    }

    fn check_deadline(&self) -> ActionResult {
        let is_in_time = self.state.now_ms <= self.state.deadline_ms;
        require(is_in_time || self.uses(Variation::LazyDeadline), "too late")
    }

    fn check_copy(&self, seat: usize, hand: Hand) -> ActionResult {
        let may_copy = !self.uses(Variation::RefusesCopies)
            || (self.has_bug(ToyBug::OnlyTheCreatorCanCopy) && seat == CREATOR);
        let is_copy = self.state.seats[other_seat(seat)].commitment == Some(hand);
        require(may_copy || !is_copy, "a copy")
    }

    fn check_range(&self, gesture: u8) -> ActionResult {
        let accepts_any =
            self.uses(Variation::OutOfRangeLoses) || self.has_bug(ToyBug::OutOfRangeWins);
        require(gesture < OUT_OF_RANGE || accepts_any, "no such move")
    }

    fn take_seat(&mut self, seat: usize, sender: Account, hand: Hand) -> ActionResult {
        let mut commitment = None;
        let mut shown_move = None;
        if self.shape != Shape::Separate {
            self.check_copy(seat, hand)?;
            commitment = Some(hand);
        }
        if self.shape == Shape::Open && seat == JOINER {
            self.check_range(hand.gesture)?;
            shown_move = Some(hand.gesture);
        }
        self.state.seats[seat] = ToySeat { account: Some(sender), commitment, shown_move };
        self.state.gains[sender as usize] -= BET;
        self.restart_timer();
        Ok(())
    }

    fn join(&mut self, sender: Account, hand: Hand) -> ActionResult {
        let creator = self.state.seats[CREATOR].account;
        let is_offered = !self.state.is_over && creator.is_some_and(|creator| creator != sender);
        require(is_offered, "cannot join")?;
        let is_free = self.state.seats[JOINER].account.is_none();
        require(is_free || self.has_bug(ToyBug::JoinTakesTheSeat), "full")?;
        self.take_seat(JOINER, sender, hand)
    }

    fn commit(&mut self, sender: Account, hand: Hand) -> ActionResult {
        let seat = self.seat_of(sender)?;
        require(self.shape == Shape::Separate && self.both_seated(), "not now")?;
        self.check_deadline()?;
        self.check_copy(seat, hand)?;
        let is_first_commit = self.state.seats[seat].commitment.is_none();
        let no_move_shown = self.state.seats.iter().all(|seat| seat.shown_move.is_none());
        let may_replace = self.uses(Variation::ReplaceableCommitments)
            && (no_move_shown || self.has_bug(ToyBug::CommitAfterAReveal));
        require(is_first_commit || may_replace, "committed")?;
        self.state.seats[seat].commitment = Some(hand);
        let starts_reveal_phase = is_first_commit && self.both_committed();
        if starts_reveal_phase && !self.has_bug(ToyBug::DeadlineRunsFromTheJoin) {
            self.restart_timer();
        }
        Ok(())
    }

    fn reveal(&mut self, sender: Account, hand: Hand) -> ActionResult {
        let seat = self.seat_of(sender)?;
        require(self.both_committed(), "not now")?;
        require(self.state.seats[seat].shown_move.is_none(), "revealed")?;
        let takes_turns = self.uses(Variation::JoinerRevealsFirst);
        if takes_turns && seat == CREATOR {
            require(self.state.seats[JOINER].shown_move.is_some(), "the joiner is first")?;
        }
        self.check_deadline()?;
        let committed = self.state.seats[seat].commitment.unwrap();
        let opens = (committed.gesture == hand.gesture
            || self.has_bug(ToyBug::RevealIgnoresTheMove))
            && committed.salt == hand.salt
            && (committed.owner == sender || self.uses(Variation::UnboundCommitments));
        if !opens && self.has_bug(ToyBug::RefusedRevealFreesTheCommitment) {
            self.state.seats[seat].commitment = None;
        }
        require(opens, "does not open")?;
        self.check_range(hand.gesture)?;
        self.state.seats[seat].shown_move = Some(hand.gesture);
        if let Some(creator_move) = self.state.seats[CREATOR].shown_move
            && let Some(joiner_move) = self.state.seats[JOINER].shown_move
        {
            self.finish(self.winning_seat(creator_move, joiner_move));
        } else if takes_turns {
            self.restart_timer();
        }
        Ok(())
    }

    fn winning_seat(&self, creator_move: u8, joiner_move: u8) -> Option<usize> {
        if creator_move == joiner_move {
            return None;
        }
        let creator_wins = match (creator_move, joiner_move) {
            (OUT_OF_RANGE, _) => self.has_bug(ToyBug::OutOfRangeWins),
            (_, OUT_OF_RANGE) => !self.has_bug(ToyBug::OutOfRangeWins),
            (SCISSORS, ROCK) => self.has_bug(ToyBug::ScissorsBeatRock),
            (PAPER, ROCK) | (SCISSORS, PAPER) | (ROCK, SCISSORS) => true,
            _ => false,
        };
        Some(if creator_wins { CREATOR } else { JOINER })
    }

    /// Ends a game in which both moves have been shown.
    fn finish(&mut self, winner: Option<usize>) {
        if self.has_bug(ToyBug::LoserIsFined)
            && let Some(winner) = winner
            && let Some(loser) = self.state.seats[other_seat(winner)].account
        {
            self.state.gains[loser as usize] -= 1;
        }
        self.state.is_over = true;
        if winner.is_some() || !self.has_bug(ToyBug::DrawPaysNobody) {
            self.pay_out(winner);
        }
    }

    /// Ends the game, and pays the pot to the winner, or else returns the stakes.
    fn pay_out(&mut self, winner: Option<usize>) {
        for seat in [CREATOR, JOINER] {
            let Some(account) = self.state.seats[seat].account else { continue };
            let amount = match winner {
                None => BET,
                Some(winner) if winner == seat => 2 * BET - self.fee(),
                Some(_) => 0,
            };
            if self.uses(Variation::PullPayments) {
                self.state.credits[account as usize] += amount;
            } else {
                self.state.gains[account as usize] += amount;
            }
        }
        self.state.is_over = true;
    }

    fn claim(&mut self, sender: Account) -> ActionResult {
        require(!self.state.is_over || self.has_bug(ToyBug::ClaimsAfterTheEnd), "over")?;
        require(self.both_seated(), "no game")?;
        let is_overdue = if self.has_bug(ToyBug::ClaimAtTheDeadline) {
            self.state.now_ms >= self.state.deadline_ms
        } else {
            self.state.now_ms > self.state.deadline_ms
        };
        require(is_overdue, "too early")?;
        if self.uses(Variation::TwoClaims) && !self.state.second_timer_runs {
            self.restart_timer();
            self.state.second_timer_runs = true;
            return Ok(());
        }
        let mut winner = if self.both_committed() {
            self.reveal_timeout_winner()?
        } else {
            self.commit_timeout_winner()?
        };
        if self.has_bug(ToyBug::ClaimPaysTheClaimant)
            && let Ok(claimant) = self.seat_of(sender)
        {
            winner = Some(claimant);
        }
        self.pay_out(winner);
        Ok(())
    }

    fn commit_timeout_winner(&self) -> Result<Option<usize>, &'static str> {
        require(!self.has_bug(ToyBug::NoCommitTimeout), "not now")?;
        if self.uses(Variation::RefundWithoutCommit) {
            return Ok(None);
        }
        Ok(self.state.seats.iter().position(|seat| seat.commitment.is_some()))
    }

    fn reveal_timeout_winner(&self) -> Result<Option<usize>, &'static str> {
        require(!self.has_bug(ToyBug::NoRevealTimeout), "not now")?;
        let winner = self.state.seats.iter().position(|seat| match seat.shown_move {
            Some(ROCK) => !self.has_bug(ToyBug::RockCountsAsUnrevealed),
            Some(_) => true,
            None => false,
        });
        require(winner.is_some() || !self.has_bug(ToyBug::SilentPairIsLocked), "nobody revealed")?;
        Ok(winner)
    }

    fn cancel(&mut self, sender: Account) -> ActionResult {
        let seat = self.seat_of(sender)?;
        require(seat == CREATOR && !self.has_bug(ToyBug::NoCancel), "cannot cancel")?;
        let nobody_joined = self.state.seats[JOINER].account.is_none();
        require(nobody_joined || self.has_bug(ToyBug::CancelAfterJoin), "joined")?;
        if self.uses(Variation::SlowCancel) {
            let timer_started_ms = self.state.deadline_ms - TIMEOUT_MS;
            require(self.state.now_ms > timer_started_ms + CANCEL_DELAY_MS, "too early")?;
        }
        self.state.is_over = true;
        if !self.has_bug(ToyBug::CancelKeepsTheStake) {
            self.pay_out(None);
        }
        Ok(())
    }

    fn collect(&mut self, sender: Account) -> ActionResult {
        let owed = self.state.credits[sender as usize];
        require(owed > 0 || self.uses(Variation::EmptyCollect), "nothing is owed")?;
        self.state.gains[sender as usize] += owed;
        if !self.has_bug(ToyBug::CollectsTwice) {
            self.state.credits[sender as usize] = 0;
        }
        Ok(())
    }
}
