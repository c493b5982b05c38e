//! Playing the nine pairs of moves fairly before a search: to see that the target is
//! rock-paper-scissors and can be played, and to measure what `hello` does not say.

use std::iter;

use super::case_plan::{CasePlan, Departure, SlotChange, TurnOrder};
use crate::target::play::closing::RecoveryOrder;
use crate::target::play::history::SentStep;
use crate::target::play::property::{Property, Reading};
use crate::target::play::runner::{CaseRunner, TargetProfile};
use crate::target::play::score::{HandRank, MatchResult};
use crate::target::play::script::{
    CaseSetup, Cheat, HandChoice, Instruction, RoundMoves, ShortStake,
};
use crate::target::play::timeline::{Timeline, describe_move};
use crate::target::protocol::{Account, ActionKind, Hello, Support, TargetError};

/// How one game went, in which both players kept to one move. Alice is the honest one.
struct PlayedGame {
    moves: RoundMoves,
    /// The steps until each player has tried to collect.
    steps: Vec<SentStep>,
    /// The index of the first that was refused before the match was decided.
    refused_at: Option<usize>,
    /// The balances when both had tried to get their coins.
    reading: Reading,
    anyone_was_paid: bool,
}

impl PlayedGame {
    /// The result that the payments show, unless nobody was paid.
    fn paid_result(&self, bet: i128) -> Option<MatchResult> {
        let lead = self.reading.gain(Account::Alice) - self.reading.gain(Account::Bob);
        match lead {
            _ if lead > bet / 2 => Some(MatchResult::Won),
            _ if lead < -bet / 2 => Some(MatchResult::Beaten),
            _ => self.anyone_was_paid.then_some(MatchResult::Drawn),
        }
    }

    fn fair_result(&self) -> MatchResult {
        match HandRank::of_moves(self.moves.opponent, self.moves.honest) {
            HandRank::Loses => MatchResult::Won,
            HandRank::Wins => MatchResult::Beaten,
            _ => MatchResult::Drawn,
        }
    }
}

/// How fair play went with the nine pairs of moves, in one order of turns.
pub(crate) struct FairPlayCheck {
    pub(crate) order: TurnOrder,
    games: Vec<PlayedGame>,
}

impl FairPlayCheck {
    /// Finds the order of turns in which the contract refuses the fewest games, and completes the
    /// runner's bounds. That only some moves can be played is not yet an error: it may be the
    /// contract's fault, which the search then reports.
    pub(crate) fn run(runner: &mut CaseRunner<'_>) -> Result<Self, TargetError> {
        let [first_order, other_orders @ ..] = TurnOrder::ALL;
        let mut best = Self::run_in_order(runner, first_order)?;
        for order in other_orders {
            if best.refused_games().count() == 0 {
                break;
            }
            let check = Self::run_in_order(runner, order)?;
            if check.refused_games().count() < best.refused_games().count() {
                best = check;
            }
        }
        best.require_a_payment(&runner.profile.hello)?;
        best.require_rock_paper_scissors(runner.profile.bounds.bet)?;
        best.measure_large_fee(&mut runner.profile);
        best.measure_short_stakes(runner)?;
        Ok(best)
    }

    fn run_in_order(runner: &mut CaseRunner<'_>, order: TurnOrder) -> Result<Self, TargetError> {
        let mut games = Vec::new();
        for pair in 0..9 {
            let moves = RoundMoves { honest: pair / 3, opponent: pair % 3 };
            games.push(play_game(runner, order, moves)?);
        }
        Ok(Self { order, games })
    }

    /// The steps of each game that was refused, up to and including the refusal.
    fn refused_games(&self) -> impl Iterator<Item = &[SentStep]> {
        self.games.iter().filter_map(|game| Some(&game.steps[..=game.refused_at?]))
    }

    fn games_played_through(&self) -> impl Iterator<Item = &PlayedGame> {
        self.games.iter().filter(|game| game.refused_at.is_none())
    }

    /// Fails unless every pair of moves could be played through.
    pub(crate) fn require_no_refusal(&self, hello: &Hello) -> Result<(), TargetError> {
        let Some(steps @ [.., refused]) = self.refused_games().next() else { return Ok(()) };
        let mut game = Timeline::new(hello, Account::Alice).lines(steps).join("\n");
        if steps.iter().all(|sent| sent.calls.is_empty()) {
            game += &format!("\nThe last request was {}", refused.step.to_json());
        }
        Err(TargetError::Unplayable(format!(
            "two honest players cannot play a game through:\n{game}\nCheck the call that the \
             adapter makes for it, with its stake, commitment and numbering of moves, and the \
             adapter's `shape`, `wins` and `rounds`."
        )))
    }

    fn require_a_payment(&self, hello: &Hello) -> Result<(), TargetError> {
        let can_be_played = self.games_played_through().next().is_some();
        if can_be_played && self.games.iter().any(|game| game.anyone_was_paid) {
            return Ok(());
        }
        self.require_no_refusal(hello)?;
        let is_won = |game: &&PlayedGame| game.fair_result() == MatchResult::Won;
        let steps = self.games.iter().find(is_won).map_or(&[][..], |game| &game.steps);
        let game = Timeline::new(hello, Account::Alice).lines(steps).join("\n");
        Err(TargetError::Unplayable(format!(
            "two honest players played a game through, and no coin was ever paid to either:\n\
             {game}\nCheck that `create` and `join` send the stake, that the commitment is hashed \
             as the contract does it, that `collect` withdraws, and how balances are read. If all \
             that is right, the contract cannot pay."
        )))
    }

    /// Fails if most games are paid by other rules. One in which nobody is paid shows a fault, and
    /// not another game.
    fn require_rock_paper_scissors(&self, bet: i128) -> Result<(), TargetError> {
        let mut lines = Vec::new();
        for game in self.games_played_through() {
            if let Some(paid) = game.paid_result(bet).filter(|&paid| paid != game.fair_result()) {
                lines.push(describe_payment(game.moves, paid));
            }
        }
        let played = self.games_played_through().count();
        if 2 * lines.len() <= played {
            return Ok(());
        }
        Err(TargetError::Unplayable(format!(
            "this is another game than rock-paper-scissors, or the adapter has the moves wrong. {} \
             of the {played} pairs of moves that can be played are paid otherwise:\n{}\nThe adapter \
             gets rock as 0, paper as 1 and scissors as 2. Check what it sends the contract for \
             each. If that is right, and this is meant to be the game, the contract pays wrongly.",
            lines.len(),
            lines.join("\n")
        )))
    }

    /// A fee of a whole bet or more would excuse any loss, so fair play shows where it is taken.
    fn measure_large_fee(&self, profile: &mut TargetProfile) {
        let bounds = &mut profile.bounds;
        if bounds.fee < bounds.bet {
            return;
        }
        let mut fees_on_wins = Vec::new();
        let mut fees_on_draws = Vec::new();
        // A game that pays too much shows a fault, and not the fee.
        for game in self.games_played_through().filter(|game| game.reading.total_gain() <= 0) {
            let gains = [Account::Alice, Account::Bob].map(|player| game.reading.gain(player));
            match game.reading.score.result() {
                MatchResult::Won => fees_on_wins.push(bounds.bet - gains[0]),
                MatchResult::Beaten => fees_on_wins.push(bounds.bet - gains[1]),
                MatchResult::Drawn => fees_on_draws.push(-gains[0].min(gains[1])),
                MatchResult::Undecided => {}
            }
        }
        let least = |fees: Vec<i128>| fees.into_iter().min().map(|fee| fee.clamp(0, bounds.fee));
        bounds.fee_on_a_win = least(fees_on_wins).unwrap_or(bounds.fee);
        // A refund after a timeout may be charged as a draw is, or pay its half of a prize's fee.
        let fee_on_a_draw = least(fees_on_draws).unwrap_or(bounds.fee / 2);
        bounds.fee_on_a_refund = fee_on_a_draw.max(bounds.fee_on_a_win / 2);
    }

    /// Has Alice lose to each short stake, since a win against it must pay her as much.
    fn measure_short_stakes(&self, runner: &mut CaseRunner<'_>) -> Result<(), TargetError> {
        if !runner.profile.hello.supports.contains(&Support::Stake) {
            return Ok(());
        }
        let rock_and_paper = RoundMoves { honest: 0, opponent: 1 };
        let fair = plan_with_one_pair(&runner.profile, self.order, rock_and_paper);
        for stake in ShortStake::BOTH {
            let join = Instruction::ShortJoin(Cheat::Opponent, stake, HandChoice::Default);
            let plan =
                fair.with_departures([Departure { slot: 1, change: SlotChange::Replace(join) }]);
            let mut case = runner.start_case(&plan.setup)?;
            plan.play(&mut case, &[])?;
            let reading = case.let_everyone_try()?;
            let bounds = &mut runner.profile.bounds;
            if reading.short_stake.is_some() {
                let loss = -reading.gain(Account::Alice);
                bounds.loss_to_short_stake.insert(stake, loss.clamp(0, bounds.bet));
            }
        }
        Ok(())
    }
}

/// A match in which both players keep to one move.
fn plan_with_one_pair(profile: &TargetProfile, order: TurnOrder, moves: RoundMoves) -> CasePlan {
    let rounds = vec![moves; profile.length.most_rounds()];
    CasePlan::fair(profile.hello.shape, CaseSetup { honest: Account::Alice, rounds }, order)
}

fn play_game(
    runner: &mut CaseRunner<'_>,
    order: TurnOrder,
    moves: RoundMoves,
) -> Result<PlayedGame, TargetError> {
    let plan = plan_with_one_pair(&runner.profile, order, moves);
    let mut case = runner.start_case(&plan.setup)?;
    case.keeps_calls = true;
    // An account has been paid if it ends above its lowest balance.
    let mut lowest_gains = [0; 3];
    let mut refused_at = None;
    for step in plan.fair_steps.iter().filter(|step| step.kind != ActionKind::Collect) {
        let history = &case.history;
        let is_needed = !history.is_played_through() && !history.was_decided_before_this_round();
        case.execute(step.instruction)?;
        for (lowest, gain) in iter::zip(&mut lowest_gains, case.read_balances()?.gains) {
            *lowest = gain.min(*lowest);
        }
        if let Some(refused) = case.steps.iter().position(|sent| !sent.is_accepted()) {
            refused_at = is_needed.then_some(refused);
            break;
        }
    }
    let played_a_round = refused_at.is_none() || case.history.round > 0;

    case.send_up_to_twice(Account::Alice, ActionKind::Collect)?;
    case.send_up_to_twice(Account::Bob, ActionKind::Collect)?;
    let steps = case.steps.clone();
    case.send_up_to_twice(Account::Alice, ActionKind::Collect)?;
    let mut reading = case.read_balances()?;
    // With draws alone, a match to so many wins is not over, and must pay nobody yet.
    let should_be_over = reading.score.is_decided();
    if should_be_over && case.profile.bounds.is_beyond(Property::NothingIsLeftBehind, reading) {
        reading = case.recover_all_coins(RecoveryOrder::ClaimFirst)?;
    }
    let has_gained = iter::zip(reading.gains, lowest_gains).any(|(gain, lowest)| gain > lowest);
    let anyone_was_paid = played_a_round && has_gained;
    Ok(PlayedGame { moves, steps, refused_at, reading, anyone_was_paid })
}

fn describe_payment(moves: RoundMoves, paid: MatchResult) -> String {
    let payment = match paid {
        MatchResult::Won => "alice wins",
        MatchResult::Beaten => "bob wins",
        MatchResult::Drawn | MatchResult::Undecided => "it is a draw",
    };
    let [alice, bob] = [moves.honest, moves.opponent].map(describe_move);
    format!("  alice plays {alice} and bob {bob}: {payment}")
}
