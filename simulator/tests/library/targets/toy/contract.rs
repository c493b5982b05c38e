//! The toy contract's seats, commitments, reveals and rounds.

use rps_simulator::target::{Account, Action, Hand, Shape};

use super::options::ToyBug::{self, *};
use super::options::Variation::{self, *};
use super::payouts::Ending;
use super::state::{ActionResult, CREATOR, JOINER, ToyContract, ToySeat, other_seat, require};

const ROCK: u8 = 0;
const PAPER: u8 = 1;
const SCISSORS: u8 = 2;
const OUT_OF_RANGE: u8 = 3;

impl ToyContract {
    pub(super) fn execute(&mut self, sender: Account, action: Action, stake: i128) -> ActionResult {
        match action {
            Action::Create { hand } => {
                assert_eq!(self.state.seats[CREATOR].account, None, "a second game");
                self.take_seat(CREATOR, sender, hand, self.design.bet)
            }
            Action::Join { hand } => self.join(sender, hand, stake),
            Action::Commit { hand } => self.commit(sender, hand),
            Action::Reveal { hand } => self.reveal(sender, hand),
            Action::Claim => self.claim(sender),
            Action::Cancel => self.cancel(sender),
            _ => self.collect(sender),
        }
    }

    pub(super) fn uses(&self, variation: Variation) -> bool {
        self.design.uses(variation)
    }

    pub(super) fn has_bug(&self, bug: ToyBug) -> bool {
        self.design.has_bug(bug)
    }

    pub(super) fn has_later_bug(&self, bug: ToyBug) -> bool {
        self.has_bug(bug) && self.state.rounds_played > 0
    }

    /// The sender's seat in a game that is not over.
    pub(super) fn seat_of(&self, sender: Account) -> Result<usize, &'static str> {
        require(!self.state.is_over, "over")?;
        self.state.seats.iter().position(|seat| seat.account == Some(sender)).ok_or("not a player")
    }

    pub(super) fn both_seated(&self) -> bool {
        self.state.seats.iter().all(|seat| seat.account.is_some())
    }

    pub(super) fn both_committed(&self) -> bool {
        self.state.seats.iter().all(|seat| seat.commitment.is_some())
    }

    pub(super) fn restart_timer(&mut self) {
        if !self.has_later_bug(DeadlineIsNotReset) {
            self.state.deadline_ms = self.state.now_ms + self.design.timeout_ms;
        }
        self.state.second_timer_runs = false;
    }

    fn check_deadline(&self) -> ActionResult {
        let is_in_time = self.state.now_ms <= self.state.deadline_ms;
        require(is_in_time || self.uses(LazyDeadline), "too late")
    }

    fn check_range(&self, gesture: u8) -> ActionResult {
        let accepts_any = self.uses(OutOfRangeLoses) || self.has_bug(OutOfRangeWins);
        require(gesture < OUT_OF_RANGE || accepts_any, "no such move")
    }

    /// Stores a commitment, or the move of an open game's joiner.
    fn store_hand(&mut self, seat: usize, hand: Hand) -> ActionResult {
        let may_copy =
            !self.uses(RefusesCopies) || (self.has_bug(OnlyTheCreatorCanCopy) && seat == CREATOR);
        require(may_copy || self.state.seats[other_seat(seat)].commitment != Some(hand), "a copy")?;
        self.state.seats[seat].commitment = Some(hand);
        if self.design.shape == Shape::Open && seat == JOINER {
            require(self.both_committed(), "the creator is first")?;
            self.check_range(hand.gesture)?;
            self.state.seats[seat].shown_move = Some(hand.gesture);
        }
        Ok(())
    }

    fn take_seat(&mut self, seat: usize, sender: Account, hand: Hand, stake: i128) -> ActionResult {
        self.state.seats[seat] = ToySeat { account: Some(sender), stake, ..ToySeat::default() };
        if self.design.shape != Shape::Separate {
            self.store_hand(seat, hand)?;
        }
        self.state.gains[sender as usize] -= stake;
        self.restart_timer();
        Ok(())
    }

    fn join(&mut self, sender: Account, hand: Hand, stake: i128) -> ActionResult {
        let is_too_early = self.state.seats[CREATOR].account.is_none();
        let is_too_late = self.both_seated() && !self.state.is_over;
        if (is_too_early && self.has_bug(JoinsBeforeTheGame))
            || (is_too_late && self.has_bug(LateJoinIsKept))
        {
            self.state.gains[sender as usize] -= stake;
            return Ok(());
        }
        let creator = self.state.seats[CREATOR].account.filter(|&creator| creator != sender);
        let creator = creator.filter(|_| !self.state.is_over).ok_or("cannot join")?;
        let is_free = self.state.seats[JOINER].account.is_none();
        require(is_free || self.has_bug(JoinTakesTheSeat), "full")?;
        let bet = self.design.bet;
        let is_allowed = stake == bet
            || self.uses(MatchesTheSmallerStake)
            || self.has_bug(AnyStakeJoins)
            || (self.has_bug(NoStakeJoins) && stake == 0)
            || (self.has_bug(HalfAStakeWinsTheWholePot) && stake > 0);
        require(is_allowed, "wrong stake")?;
        self.take_seat(JOINER, sender, hand, stake)?;
        if self.has_bug(HalfAStakeWinsTheWholePot) {
            self.state.seats[JOINER].stake = bet;
        } else if self.uses(MatchesTheSmallerStake) && stake < self.state.seats[CREATOR].stake {
            self.state.credits[creator as usize] += self.state.seats[CREATOR].stake - stake;
            self.state.seats[CREATOR].stake = stake;
        }
        Ok(())
    }

    fn commit(&mut self, sender: Account, hand: Hand) -> ActionResult {
        let seat = self.seat_of(sender)?;
        let has_commit_phase = self.design.shape == Shape::Separate || self.state.rounds_played > 0;
        require(has_commit_phase && self.both_seated(), "not now")?;
        let nobody_has_committed = self.state.seats.iter().all(|seat| seat.commitment.is_none());
        if nobody_has_committed && self.uses(FirstCommitStartsTheTimer) {
            self.restart_timer();
        }
        self.check_deadline()?;
        let is_first_commit = self.state.seats[seat].commitment.is_none();
        let no_move_shown = self.state.seats.iter().all(|seat| seat.shown_move.is_none());
        require(no_move_shown || !self.has_bug(EarlyRevealBlocksTheCommit), "a move is shown")?;
        let is_match_point = self.state.seats.iter().all(|seat| seat.wins == 1);
        let may_replace = self.uses(ReplaceableCommitments)
            && (no_move_shown
                || self.has_bug(CommitAfterAReveal)
                || (self.has_bug(CommitAfterARevealAtMatchPoint) && is_match_point));
        require(is_first_commit || may_replace, "committed")?;
        self.store_hand(seat, hand)?;
        let starts_a_turn = self.both_committed() || self.design.shape == Shape::Open;
        if is_first_commit && starts_a_turn && !self.has_bug(DeadlineRunsFromTheJoin) {
            self.restart_timer();
        }
        Ok(())
    }

    fn reveal(&mut self, sender: Account, hand: Hand) -> ActionResult {
        let seat = self.seat_of(sender)?;
        let may_be_early =
            self.has_bug(EarlyRevealBlocksTheCommit) && self.state.seats[seat].commitment.is_some();
        require(self.both_committed() || may_be_early, "not now")?;
        require(self.state.seats[seat].shown_move.is_none(), "revealed")?;
        let takes_turns = self.uses(JoinerRevealsFirst);
        if takes_turns && seat == CREATOR {
            require(self.state.seats[JOINER].shown_move.is_some(), "the joiner is first")?;
        }
        self.check_deadline()?;
        let opens = self.opens(self.state.seats[seat].commitment.unwrap(), sender, hand);
        if !opens && self.has_bug(RefusedRevealFreesTheCommitment) {
            self.state.seats[seat].commitment = None;
        }
        require(opens, "does not open")?;
        self.check_range(hand.gesture)?;
        self.state.seats[seat].shown_move = Some(hand.gesture);
        if let Some(creator_move) = self.state.seats[CREATOR].shown_move
            && let Some(joiner_move) = self.state.seats[JOINER].shown_move
        {
            return self.end_round(self.winning_seat(creator_move, joiner_move), Ending::Played);
        }
        if takes_turns {
            self.restart_timer();
        }
        Ok(())
    }

    fn opens(&self, committed: Hand, sender: Account, hand: Hand) -> bool {
        let ignores_move =
            self.has_bug(RevealIgnoresTheMove) || self.has_later_bug(LaterRevealsIgnoreTheMove);
        let ignores_sender =
            self.uses(UnboundCommitments) || self.has_later_bug(LaterCommitmentsAreUnbound);
        (committed.gesture == hand.gesture || ignores_move)
            && committed.salt == hand.salt
            && (committed.owner == sender || ignores_sender)
    }

    fn winning_seat(&self, creator_move: u8, joiner_move: u8) -> Option<usize> {
        if creator_move == joiner_move {
            return None;
        }
        let creator_wins = match (creator_move, joiner_move) {
            (OUT_OF_RANGE, _) => self.has_bug(OutOfRangeWins),
            (_, OUT_OF_RANGE) => !self.has_bug(OutOfRangeWins),
            (SCISSORS, ROCK) => self.has_bug(ScissorsBeatRock),
            (PAPER, ROCK) | (SCISSORS, PAPER) | (ROCK, SCISSORS) => true,
            _ => false,
        };
        Some(if creator_wins { CREATOR } else { JOINER })
    }

    /// Counts a round, and then starts the next or ends the game.
    pub(super) fn end_round(&mut self, winner: Option<usize>, ending: Ending) -> ActionResult {
        self.state.rounds_played += 1;
        match winner {
            Some(seat) => self.state.seats[seat].wins += 1,
            None if self.has_bug(DrawResetsTheScore) => {
                self.state.seats.iter_mut().for_each(|seat| seat.wins = 0);
            }
            None if self.has_bug(DrawScoresForTheJoiner) => self.state.seats[JOINER].wins += 1,
            None => {}
        }
        if self.is_finished() {
            let last_rounds_winner = winner.filter(|_| self.has_bug(LastRoundTakesAll));
            let takes_ties =
                self.has_bug(TieGoesToTheCreator) && self.state.seats[CREATOR].wins > 0;
            let winner = last_rounds_winner.or(self.leader()).or(takes_ties.then_some(CREATOR));
            return self.pay_out(winner, ending);
        }
        for seat in &mut self.state.seats {
            seat.commitment = None;
            seat.shown_move = None;
        }
        self.restart_timer();
        Ok(())
    }

    pub(super) fn leader(&self) -> Option<usize> {
        let wins = self.state.seats.map(|seat| seat.wins);
        [CREATOR, JOINER].into_iter().find(|&seat| wins[seat] > wins[other_seat(seat)])
    }

    fn rounds_left(&self) -> Option<u32> {
        let length = self.design.length;
        let rounds = length.rounds.or(length.wins.is_none().then_some(1))?;
        Some(rounds - self.state.rounds_played)
    }

    pub(super) fn is_decided(&self) -> bool {
        let [one, two] = self.state.seats.map(|seat| seat.wins);
        let wins_needed = self.design.length.wins.map(|wins| {
            wins + u32::from(self.has_bug(NeedsOneMoreWin))
                - u32::from(self.has_bug(EndsOneWinEarly))
        });
        wins_needed.is_some_and(|wins| one.max(two) >= wins)
            || self.rounds_left().is_some_and(|left| left == 0 || one.abs_diff(two) > left)
    }

    fn is_finished(&self) -> bool {
        match self.rounds_left() {
            Some(left) if self.uses(PlaysItOut) => left == 0,
            _ => self.is_decided(),
        }
    }
}
