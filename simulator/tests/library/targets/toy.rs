//! A small contract of any shape, with the habits in which sound ones differ, and faults to plant.
//! It also holds the search to the protocol: it panics at a request that should never be sent.

use rps_simulator::target::{Account, Action, Hand, Hello, Shape, Target, TargetError, Verdict};

pub(super) const BET: i128 = 1_000;
const TIMEOUT_MS: u64 = 60_000;
/// The creator of a contract with `Habit::SlowCancel` can withdraw only after this.
const OFFER_MS: u64 = 500_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Habit {
    Pulled,
    /// `collect` is accepted even if nothing is owed.
    IdleCollect,
    Fee,
    RefundWithoutCommit,
    Replaceable,
    /// A deadline stops nobody until it is claimed.
    LazyDeadline,
    JoinerRevealsFirst,
    /// The first claim only starts a second timer.
    TwoClaims,
    SlowCancel,
    OutOfRangeLoses,
    Unbound,
    RefusesCopies,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Fault {
    NoCancel,
    CancelKeepsTheStake,
    NoCommitTimeout,
    NoRevealTimeout,
    SilentPairIsLocked,
    CancelAfterJoin,
    ClaimAtTheDeadline,
    ClaimPaysTheClaimant,
    RevealIgnoresTheMove,
    CommitAfterAReveal,
    OutOfRangeWins,
    ScissorsBeatRock,
    DrawPaysNobody,
    JoinTakesTheSeat,
    CollectsTwice,
    ClaimsAfterTheEnd,
    LoserIsFined,
    RockCountsAsUnrevealed,
    DeadlineRunsFromTheJoin,
    RefusedRevealFreesTheCommitment,
    OnlyTheCreatorCanCopy,
}

#[derive(Clone, Default)]
struct Player {
    account: Option<Account>,
    hand: Option<Hand>,
    shown: Option<u8>,
}

#[derive(Clone, Default)]
struct State {
    now_ms: u64,
    deadline_ms: u64,
    gains: [i128; 3],
    credits: [i128; 3],
    players: [Player; 2],
    warned: bool,
    over: bool,
    /// Every commitment that was accepted, and every reveal.
    public: [Vec<Hand>; 2],
}

pub(super) struct Toy {
    shape: Shape,
    habits: Vec<Habit>,
    fault: Option<Fault>,
    state: State,
}

type Ruled = Result<(), &'static str>;

fn require(holds: bool, reason: &'static str) -> Ruled {
    if holds { Ok(()) } else { Err(reason) }
}

impl Toy {
    pub(super) fn new(shape: Shape, habits: &[Habit], fault: Option<Fault>) -> Self {
        Self { shape, habits: habits.into(), fault, state: State::default() }
    }

    pub(super) fn mend(&mut self) {
        self.fault = None;
        self.habits.retain(|&habit| habit != Habit::Unbound);
    }

    fn does(&self, habit: Habit) -> bool {
        self.habits.contains(&habit)
    }

    fn has(&self, fault: Fault) -> bool {
        self.fault == Some(fault)
    }

    fn fee(&self) -> i128 {
        if self.does(Habit::Fee) { 50 } else { 0 }
    }

    fn seat(&self, sender: Account) -> Result<usize, &'static str> {
        require(!self.state.over, "over")?;
        self.state
            .players
            .iter()
            .position(|player| player.account == Some(sender))
            .ok_or("not a player")
    }

    fn count(&self, test: impl Fn(&Player) -> bool) -> usize {
        self.state.players.iter().filter(|player| test(player)).count()
    }

    fn in_time(&self) -> Ruled {
        require(
            self.state.now_ms <= self.state.deadline_ms || self.does(Habit::LazyDeadline),
            "too late",
        )
    }

    fn start_clock(&mut self) {
        (self.state.deadline_ms, self.state.warned) = (self.state.now_ms + TIMEOUT_MS, false);
    }

    fn check_copy(&self, seat: usize, hand: Hand) -> Ruled {
        let refuses = self.does(Habit::RefusesCopies)
            && !(self.has(Fault::OnlyTheCreatorCanCopy) && seat == 0);
        require(!refuses || self.state.players[1 - seat].hand != Some(hand), "a copy")
    }

    fn sit(&mut self, seat: usize, sender: Account, hand: Hand) -> Ruled {
        let hand = Some(hand).filter(|_| self.shape != Shape::Separate);
        hand.map_or(Ok(()), |hand| self.check_copy(seat, hand))?;
        let shown =
            hand.filter(|_| self.shape == Shape::Open && seat == 1).map(|hand| hand.gesture);
        shown.map_or(Ok(()), |gesture| self.check_range(gesture))?;
        self.state.players[seat] = Player { account: Some(sender), hand, shown };
        self.state.gains[sender as usize] -= BET;
        self.start_clock();
        Ok(())
    }

    fn check_range(&self, gesture: u8) -> Ruled {
        require(
            gesture < 3 || self.does(Habit::OutOfRangeLoses) || self.has(Fault::OutOfRangeWins),
            "no such move",
        )
    }

    fn join(&mut self, sender: Account, hand: Hand) -> Ruled {
        let [creator, joiner] = self.state.players.each_ref().map(|player| player.account);
        require(
            !self.state.over && creator.is_some_and(|creator| creator != sender),
            "cannot join",
        )?;
        require(joiner.is_none() || self.has(Fault::JoinTakesTheSeat), "full")?;
        self.sit(1, sender, hand)
    }

    fn commit(&mut self, sender: Account, hand: Hand) -> Ruled {
        let seat = self.seat(sender)?;
        require(
            self.shape == Shape::Separate && self.count(|player| player.account.is_some()) == 2,
            "not now",
        )?;
        self.in_time()?;
        self.check_copy(seat, hand)?;
        let is_first = self.state.players[seat].hand.is_none();
        let in_good_time =
            self.count(|player| player.shown.is_some()) == 0 || self.has(Fault::CommitAfterAReveal);
        require(is_first || (self.does(Habit::Replaceable) && in_good_time), "committed")?;
        self.state.players[seat].hand = Some(hand);
        if is_first
            && self.count(|player| player.hand.is_some()) == 2
            && !self.has(Fault::DeadlineRunsFromTheJoin)
        {
            self.start_clock();
        }
        Ok(())
    }

    fn reveal(&mut self, sender: Account, hand: Hand) -> Ruled {
        let seat = self.seat(sender)?;
        require(self.count(|player| player.hand.is_some()) == 2, "not now")?;
        require(self.state.players[seat].shown.is_none(), "revealed")?;
        let takes_turns = self.does(Habit::JoinerRevealsFirst);
        require(
            !takes_turns || seat == 1 || self.state.players[1].shown.is_some(),
            "the joiner is first",
        )?;
        self.in_time()?;
        let sealed = self.state.players[seat].hand.unwrap();
        let opens = (sealed.gesture == hand.gesture || self.has(Fault::RevealIgnoresTheMove))
            && sealed.salt == hand.salt
            && (sealed.owner == sender || self.does(Habit::Unbound));
        if !opens && self.has(Fault::RefusedRevealFreesTheCommitment) {
            self.state.players[seat].hand = None;
        }
        require(opens, "does not open")?;
        self.check_range(hand.gesture)?;
        self.state.players[seat].shown = Some(hand.gesture);
        match self.state.players.each_ref().map(|player| player.shown) {
            [Some(one), Some(two)] => self.judge(one, two),
            _ if takes_turns => self.start_clock(),
            _ => {}
        }
        Ok(())
    }

    fn judge(&mut self, one: u8, two: u8) {
        let winner = match (one, two) {
            _ if one == two => None,
            (3, _) | (_, 3) => Some(usize::from((one == 3) != self.has(Fault::OutOfRangeWins))),
            (2, 0) if self.has(Fault::ScissorsBeatRock) => Some(0),
            _ => Some(usize::from(![(1, 0), (2, 1), (0, 2)].contains(&(one, two)))),
        };
        if let Some(loser) = winner.and_then(|seat| self.state.players[1 - seat].account) {
            self.state.gains[loser as usize] -= i128::from(self.has(Fault::LoserIsFined));
        }
        self.state.over = true;
        if winner.is_some() || !self.has(Fault::DrawPaysNobody) {
            self.settle(winner);
        }
    }

    fn settle(&mut self, winner: Option<usize>) {
        let (prize, pulled) = (2 * BET - self.fee(), self.does(Habit::Pulled));
        let State { players, gains, credits, over, .. } = &mut self.state;
        for (seat, player) in players.iter().enumerate() {
            let share = winner.map_or(BET, |winner| if winner == seat { prize } else { 0 });
            let purse = if pulled { &mut *credits } else { &mut *gains };
            player.account.into_iter().for_each(|account| purse[account as usize] += share);
        }
        *over = true;
    }

    fn claim(&mut self, sender: Account) -> Ruled {
        require(!self.state.over || self.has(Fault::ClaimsAfterTheEnd), "over")?;
        require(self.count(|player| player.account.is_some()) == 2, "no game")?;
        require(
            self.state.now_ms + u64::from(self.has(Fault::ClaimAtTheDeadline))
                > self.state.deadline_ms,
            "too early",
        )?;
        if self.does(Habit::TwoClaims) && !self.state.warned {
            (self.state.deadline_ms, self.state.warned) = (self.state.now_ms + TIMEOUT_MS, true);
            return Ok(());
        }
        let forgets = |gesture: &u8| *gesture == 0 && self.has(Fault::RockCountsAsUnrevealed);
        let winner = if self.count(|player| player.hand.is_some()) < 2 {
            require(!self.has(Fault::NoCommitTimeout), "not now")?;
            let committed = self.state.players.iter().position(|player| player.hand.is_some());
            committed.filter(|_| !self.does(Habit::RefundWithoutCommit))
        } else {
            require(!self.has(Fault::NoRevealTimeout), "not now")?;
            let revealed = self
                .state
                .players
                .iter()
                .position(|player| player.shown.is_some_and(|gesture| !forgets(&gesture)));
            require(revealed.is_some() || !self.has(Fault::SilentPairIsLocked), "nobody revealed")?;
            revealed
        };
        let claimant = self.seat(sender).ok().filter(|_| self.has(Fault::ClaimPaysTheClaimant));
        self.settle(claimant.or(winner));
        Ok(())
    }

    fn cancel(&mut self, sender: Account) -> Ruled {
        require(self.seat(sender)? == 0 && !self.has(Fault::NoCancel), "cannot cancel")?;
        require(
            self.state.players[1].account.is_none() || self.has(Fault::CancelAfterJoin),
            "joined",
        )?;
        require(
            self.state.now_ms + TIMEOUT_MS > self.state.deadline_ms + OFFER_MS
                || !self.does(Habit::SlowCancel),
            "too early",
        )?;
        self.state.over = true;
        if !self.has(Fault::CancelKeepsTheStake) {
            self.settle(None);
        }
        Ok(())
    }

    fn collect(&mut self, sender: Account) -> Ruled {
        let owed = self.state.credits[sender as usize];
        require(owed > 0 || self.does(Habit::IdleCollect), "nothing is owed")?;
        self.state.gains[sender as usize] += owed;
        if !self.has(Fault::CollectsTwice) {
            self.state.credits[sender as usize] = 0;
        }
        Ok(())
    }
}

impl Target for Toy {
    fn hello(&mut self) -> Result<Hello, TargetError> {
        let mut hello = Hello::new(self.shape, BET.cast_unsigned(), TIMEOUT_MS);
        hello.fee = self.fee().cast_unsigned();
        hello.timeouts_ms.extend(self.does(Habit::SlowCancel).then_some(OFFER_MS));
        Ok(hello)
    }

    fn reset(&mut self) -> Result<(), TargetError> {
        self.state = State::default();
        Ok(())
    }

    fn wait(&mut self, ms: u64) -> Result<(), TargetError> {
        assert!(
            self.hello()?.timeouts_ms.iter().any(|&period| ms == period || ms == period + 1_000)
        );
        self.state.now_ms += ms;
        Ok(())
    }

    fn act(&mut self, sender: Account, action: Action) -> Result<Verdict, TargetError> {
        let (kind, hand) = match action {
            Action::Create { hand } | Action::Join { hand } | Action::Commit { hand } => {
                (0, Some(hand))
            }
            Action::Reveal { hand } => (1, Some(hand)),
            _ => (0, None),
        };
        let copy = hand.filter(|hand| hand.owner != sender);
        assert!(
            copy.is_none_or(|copy| self.state.public[kind].contains(&copy)),
            "{action:?} is still secret"
        );
        let ruling = match action {
            Action::Create { hand } => {
                assert_eq!(self.state.players[0].account, None, "a second game");
                self.sit(0, sender, hand)
            }
            Action::Join { hand } => self.join(sender, hand),
            Action::Commit { hand } => self.commit(sender, hand),
            Action::Reveal { hand } => self.reveal(sender, hand),
            Action::Claim => self.claim(sender),
            Action::Cancel => self.cancel(sender),
            _ => self.collect(sender),
        };
        let is_ignored = self.shape == Shape::Separate
            && matches!(action, Action::Create { .. } | Action::Join { .. });
        self.state.public[kind].extend(hand.filter(|_| ruling.is_ok() && !is_ignored));
        Ok(ruling.map_or_else(Verdict::refused, |()| Verdict::ACCEPTED))
    }

    fn balances(&mut self) -> Result<[u128; 3], TargetError> {
        Ok(self.state.gains.map(|gain| (1_000 * BET + gain).cast_unsigned()))
    }
}
