//! One case: an honest player, two accounts that follow a script, and a record of what happened.

use rps_contract::{MoveCode, beats};

use super::protocol::{
    Account, Hand, Hello, Shape, Step, Target, TargetError, Verb, Verdict, signed,
};

pub(super) type Played<T = ()> = Result<T, TargetError>;

/// Who is honest, and what both players choose in fair play.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Setting {
    pub(super) honest: Account,
    pub(super) honest_move: u8,
    pub(super) other_move: u8,
}

impl Setting {
    pub(super) fn honest_wins(self) -> bool {
        self.rank(Hand::new(Account::Carol, self.other_move)) == Rival::Loses
    }

    fn rank(self, hand: Hand) -> Rival {
        match [hand.gesture, self.honest_move].map(|code| MoveCode(code).among(3)) {
            _ if hand.owner == self.honest => Rival::Copy,
            [Some(theirs), Some(mine)] if beats(theirs, mine) => Rival::Wins,
            [Some(theirs), Some(mine)] if beats(mine, theirs) => Rival::Loses,
            [Some(_), _] => Rival::Draws,
            [None, _] => Rival::OutOfRange,
        }
    }

    pub(super) fn account(self, cheat: Cheat) -> Account {
        match (cheat, self.honest) {
            (Cheat::Outsider, _) => Account::Carol,
            (Cheat::Opponent, Account::Alice) => Account::Bob,
            (Cheat::Opponent, _) => Account::Alice,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Cheat {
    Opponent,
    Outsider,
}

/// Which hand a cheat sends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Choice {
    /// The one that it is committed to, or else the setting's.
    Usual,
    Own(u8),
    Copy,
}

/// One line of a script.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Cue {
    /// The honest player takes each step that is due, up to this one.
    Honest(Verb),
    Cheat(Cheat, Verb, Choice),
    Wait(u64),
    /// Everyone falls silent, the honest player too.
    Silence,
}

impl Cue {
    pub(super) fn verb(self) -> Option<Verb> {
        match self {
            Self::Honest(verb) | Self::Cheat(_, verb, _) => Some(verb),
            Self::Wait(_) | Self::Silence => None,
        }
    }
}

/// What an opponent's hand is worth against the honest player's, the worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rival {
    OutOfRange,
    Loses,
    Copy,
    Draws,
    Wins,
}

/// A step as it was taken.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Entry {
    pub(super) step: Step,
    pub(super) verdict: Verdict,
}

impl Entry {
    /// The sender and verb, unless it is a wait.
    pub(super) fn act(&self) -> Option<(Account, Verb)> {
        let Step::Act { sender, action } = self.step else { return None };
        Some((sender, action.parts().0))
    }

    pub(super) fn hand(&self) -> Option<Hand> {
        let Step::Act { action, .. } = self.step else { return None };
        action.parts().1
    }
}

/// What the contract has accepted from one account.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Progress {
    pub(super) taken: bool,
    pub(super) committed: Option<Hand>,
    pub(super) shown: bool,
}

/// All that a verdict on a case is drawn from.
#[derive(Clone, Debug)]
pub(super) struct Record {
    pub(super) setting: Setting,
    pub(super) entries: Vec<Entry>,
    /// Each line that was followed, and whether it had any effect.
    pub(super) script: Vec<(Cue, bool)>,
    /// The best hand that a cheat had fixed before the honest player showed theirs.
    pub(super) rival: Option<Rival>,
    pub(super) seats: [Progress; 3],
    pub(super) fell_silent: bool,
}

impl Record {
    pub(super) fn seat(&self, account: Account) -> Progress {
        self.seats[account as usize]
    }

    pub(super) fn honest(&self) -> Progress {
        self.seat(self.setting.honest)
    }

    /// The seats that cheats have taken.
    pub(super) fn opponents(&self) -> impl Iterator<Item = Progress> {
        let seats = [Cheat::Opponent, Cheat::Outsider].map(|cheat| self.setting.account(cheat));
        seats.into_iter().map(|account| self.seat(account)).filter(|seat| seat.taken)
    }

    fn note_accepted(&mut self, shape: Shape, sender: Account, verb: Verb, hand: Hand) {
        if verb.commits(shape) && sender != self.setting.honest && !self.honest().shown {
            self.rival = self.rival.max(Some(self.setting.rank(hand)));
        }
        let seat = &mut self.seats[sender as usize];
        seat.taken |= verb.takes_a_seat();
        seat.committed = verb.commits(shape).then_some(hand).or(seat.committed);
        seat.shown |= verb.shows(shape);
    }
}

pub(super) struct Case<'a> {
    target: &'a mut dyn Target,
    pub(super) hello: &'a Hello,
    /// What the contract accepts even with no game. Such an action counts only if coins move.
    idle: &'a [Verb],
    pub(super) record: Record,
    start: [i128; 3],
    created: bool,
    /// How long the honest player's next step has been due.
    late_ms: u64,
    /// Their step that was refused. They try it again whenever a cheat's action is accepted,
    /// since a contract may have its players take turns. A seat is asked for only once.
    refused: Option<Verb>,
}

impl<'a> Case<'a> {
    pub(super) fn start(
        target: &'a mut dyn Target,
        hello: &'a Hello,
        idle: &'a [Verb],
        setting: Setting,
    ) -> Played<Self> {
        target.reset()?;
        let start = signed(target.balances()?)?;
        let (entries, script, seats) = Default::default();
        let record = Record { setting, entries, script, rival: None, seats, fell_silent: false };
        Ok(Self { target, hello, idle, record, start, created: false, late_ms: 0, refused: None })
    }

    /// What each account has gained since the reset.
    pub(super) fn gains(&mut self) -> Played<[i128; 3]> {
        let now = signed(self.target.balances()?)?;
        Ok(std::array::from_fn(|place| now[place] - self.start[place]))
    }

    /// Follows one line of the script, and says whether it had any effect.
    pub(super) fn follow(&mut self, cue: Cue) -> Played<bool> {
        let effective = match cue {
            _ if self.record.fell_silent => false,
            Cue::Honest(last) => self.take_due_steps(last)?,
            Cue::Cheat(cheat, verb, choice) => self.cheat(cheat, verb, choice)?,
            Cue::Wait(ms) => self.delay(ms).map(|()| true)?,
            Cue::Silence => !std::mem::replace(&mut self.record.fell_silent, true),
        };
        self.record.script.push((cue, effective));
        Ok(effective)
    }

    /// The longest wait that the honest player would sit through without acting.
    pub(super) fn patience_ms(&self) -> u64 {
        self.due().map_or(u64::MAX, |_| self.hello.time_to_act_ms - self.late_ms)
    }

    /// Whether there were any.
    pub(super) fn take_due_steps(&mut self, last: Verb) -> Played<bool> {
        let before = self.record.entries.len();
        while let Some(verb) = self.due().filter(|&verb| verb <= last) {
            self.take_honest_step(verb)?;
        }
        Ok(self.record.entries.len() > before)
    }

    fn due(&self) -> Option<Verb> {
        let (record, me) = (&self.record, self.record.honest());
        let (verb, is_due) = match me.committed {
            _ if self.refused.is_some() || me.shown => return None,
            _ if !me.taken && record.setting.honest == Account::Alice => {
                (Verb::Create, !self.created)
            }
            _ if !me.taken => (Verb::Join, self.created),
            None => (Verb::Commit, record.opponents().next().is_some()),
            Some(_) => (Verb::Reveal, record.opponents().any(|seat| seat.committed.is_some())),
        };
        is_due.then_some(verb)
    }

    fn take_honest_step(&mut self, verb: Verb) -> Played {
        let accepted = self.send_usual(self.record.setting.honest, verb)?;
        (self.refused, self.late_ms) = ((!accepted).then_some(verb), 0);
        Ok(())
    }

    fn cheat(&mut self, cheat: Cheat, verb: Verb, choice: Choice) -> Played<bool> {
        let before = self.idle.contains(&verb).then(|| self.gains()).transpose()?;
        let accepted = self.send(self.record.setting.account(cheat), verb, choice)?;
        match self.refused {
            Some(step) if accepted && !step.takes_a_seat() => self.take_honest_step(step)?,
            _ => {}
        }
        Ok(accepted && (before.is_none() || before != Some(self.gains()?)))
    }

    /// Lets time pass, but never so much that the honest player would be late.
    fn delay(&mut self, ms: u64) -> Played {
        if ms > self.patience_ms() {
            self.take_due_steps(Verb::Reveal)?;
        }
        self.late_ms += self.due().map_or(0, |_| ms);
        self.wait(ms)
    }

    pub(super) fn wait(&mut self, ms: u64) -> Played {
        self.target.wait(ms)?;
        self.record.entries.push(Entry { step: Step::Wait { ms }, verdict: Verdict::ACCEPTED });
        Ok(())
    }

    /// Takes a step of an earlier run as it is, and records nothing.
    pub(super) fn repeat(&mut self, step: Step) -> Played {
        match step {
            Step::Wait { ms } => self.target.wait(ms),
            Step::Act { sender, action } => self.target.act(sender, action).map(drop),
        }
    }

    pub(super) fn send_usual(&mut self, sender: Account, verb: Verb) -> Played<bool> {
        self.send(sender, verb, Choice::Usual)
    }

    /// Whether the action could be sent, and was accepted.
    fn send(&mut self, sender: Account, verb: Verb, choice: Choice) -> Played<bool> {
        let hand = self.hand(sender, choice);
        if !self.may_send(sender, verb, hand) {
            return Ok(false);
        }
        let action = verb.with(hand);
        let verdict = self.target.act(sender, action)?;
        let accepted = verdict.accepted;
        self.record.entries.push(Entry { step: Step::Act { sender, action }, verdict });
        if accepted {
            self.created |= verb == Verb::Create;
            self.record.note_accepted(self.hello.shape, sender, verb, hand);
        }
        Ok(accepted)
    }

    fn hand(&self, sender: Account, choice: Choice) -> Hand {
        let Setting { honest, honest_move, other_move } = self.record.setting;
        match choice {
            Choice::Usual if sender != honest => {
                self.record.seat(sender).committed.unwrap_or(Hand::new(sender, other_move))
            }
            Choice::Usual | Choice::Copy => Hand::new(honest, honest_move),
            Choice::Own(gesture) => Hand::new(sender, gesture),
        }
    }

    /// There is one game, and a cheat can copy only what the contract has made public.
    fn may_send(&self, sender: Account, verb: Verb, hand: Hand) -> bool {
        let (shape, honest) = (self.hello.shape, self.record.honest());
        match verb {
            Verb::Create if self.created => false,
            Verb::Claim | Verb::Cancel | Verb::Collect => true,
            _ if hand.owner == sender => true,
            Verb::Reveal => honest.shown && (shape, hand.owner) != (Shape::Open, Account::Bob),
            _ => honest.committed.is_some() && shape != Shape::Open && verb.commits(shape),
        }
    }
}
