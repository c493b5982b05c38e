//! The usual cure for a finding, judged from the first thing in its story that should not be there.

use super::case::{Entry, Rival};
use super::finding::{Breach, Sequel};
use super::property::Property;
use super::protocol::{Account, Hand, Hello, Step, Verb};

pub(super) fn cure(breach: &Breach, hello: &Hello, sequel: &Sequel) -> &'static str {
    let play = breach.play();
    let oddity =
        (0..play.len()).find_map(|place| oddity(breach, hello, &play[..place], &play[place]));
    match breach.property {
        Property::ACopyNeverPays => {
            "hash the sender's address into the commitment, so that a copy can never be opened, \
             and give the pot to the one who revealed."
        }
        Property::PaysNoMoreThanWasStaked => {
            "mark the game as over, and a credit as spent, before any coin leaves; and let every \
             way of paying check that mark."
        }
        _ if oddity.is_none() && sequel.ends_in_vain => {
            "have that last action return the stakes that it releases. If it credits them, check \
             the adapter's `collect`."
        }
        _ => oddity.unwrap_or_else(|| omission(breach)),
    }
}

/// The cure for a step that a sound contract would have judged the other way.
fn oddity(breach: &Breach, hello: &Hello, before: &[Entry], entry: &Entry) -> Option<&'static str> {
    let (honest, shape) = (breach.ending.record.setting.honest, hello.shape);
    let (sender, verb) = entry.act()?;
    let earlier = |test: &dyn Fn(Account, Verb) -> bool| {
        let fits = |entry: &&Entry| entry.act().is_some_and(|(sender, verb)| test(sender, verb));
        before.iter().filter(|entry| entry.verdict.accepted).rfind(fits)
    };
    let commitment = earlier(&|who, verb| who == sender && verb.commits(shape));
    // The story is as short as can be, so a wait of just this length is there because it must be.
    let last_wait = before.iter().rfind(|entry| matches!(entry.step, Step::Wait { .. }));
    let is_last_instant =
        last_wait.is_some_and(|wait| wait.step == Step::Wait { ms: hello.time_to_act_ms });
    Some(match verb {
        _ if !entry.verdict.accepted && (sender != honest || verb.takes_a_seat()) => return None,
        _ if !entry.verdict.accepted => {
            "accept a player's commit and reveal until the whole time to act has passed, counted \
             from when each became possible, whatever anyone else has sent."
        }
        _ if sender == honest => return None,
        Verb::Join if earlier(&|_, verb| verb == Verb::Join).is_some() => {
            "refuse a join once the second seat is taken."
        }
        Verb::Commit | Verb::Reveal
            if earlier(&|who, verb| who == sender && verb.takes_a_seat()).is_none() =>
        {
            "take a commit or a reveal only from the game's two players."
        }
        Verb::Commit if earlier(&|_, verb| verb.shows(shape)).is_some() => {
            "refuse every commitment once a move has been shown."
        }
        Verb::Reveal if commitment.and_then(Entry::hand) != entry.hand() => {
            "check that a reveal's move and salt both hash to the sender's own commitment."
        }
        Verb::Reveal | Verb::Join
            if verb.shows(shape) && entry.hand()?.gesture == Hand::OUT_OF_RANGE =>
        {
            "refuse to show a move that is out of range, so that its player forfeits."
        }
        Verb::Claim | Verb::Cancel if is_last_instant => {
            "let a player act in the last instant too: a timeout needs `now > deadline`, not `>=`. \
             If the contract's period is shorter on purpose, give the adapter that time to act."
        }
        Verb::Cancel => "let only the creator cancel, and only until someone has joined.",
        Verb::Claim => {
            "allow a claim only once the time to act is wholly over, and let it pay whoever acted \
             in time, not whoever claims."
        }
        _ => return None,
    })
}

/// The cure where every step was judged rightly, and a way out of the game is missing or pays amiss.
fn omission(breach: &Breach) -> &'static str {
    let seats = || breach.ending.record.seats.into_iter().filter(|seat| seat.taken);
    match seats().filter(|seat| seat.shown).count() {
        _ if seats().count() < 2 => "let the creator take back an offer that nobody has joined.",
        _ if seats().any(|seat| seat.committed.is_none()) => {
            "give the commit phase a deadline, after which a claim returns the stakes, or pays the \
             one who committed."
        }
        0 => "when neither player reveals in time, let a claim return both stakes.",
        1 => "give the reveal a deadline, after which the one who showed a move takes the pot.",
        _ if breach.ending.record.rival == Some(Rival::Draws) => {
            "return both stakes in a draw. If the contract does, check the adapter's \
             commitment hash, `fee` and `collect`."
        }
        _ => {
            "pay both stakes to the winner: paper beats rock, scissors paper, and rock scissors. If \
             the contract does, check the adapter's commitment hash, `bet`, `fee`, `collect` and \
             numbering of moves."
        }
    }
}
