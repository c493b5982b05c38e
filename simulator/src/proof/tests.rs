//! Mutation tests: each built-in property must be the first to catch one faulty contract.

use rps_contract::{
    Action, Address, Amount, Event, Game, Outcome, PhaseName, Reason, Refusal, Store, Write,
};

use super::fuzz::first_violation;
use super::rules::{CallResult, ContractCall, RealContract, Rules};
use crate::overlay::Overlay;

type FaultyContract = fn(&mut Overlay, ContractCall<'_>) -> CallResult;

impl Rules for FaultyContract {
    fn execute(&self, overlay: &mut Overlay, call: ContractCall<'_>) -> CallResult {
        self(overlay, call)
    }
}

/// In the order of `properties()`.
const FAULTY_CONTRACTS: [(&str, FaultyContract); 11] = [
    ("a_refusal_changes_nothing", charges_for_a_refusal),
    ("balances_plus_escrow_equal_the_supply", keeps_the_stake_of_an_offer),
    ("events_tell_every_change_of_balance", pays_without_events),
    ("phases_follow_the_diagram", cancels_a_joined_game),
    ("terms_and_finished_games_never_change", stretches_a_timeout_on_joining),
    ("a_game_pays_once_and_only_its_players_and_room_owner", takes_a_fee_without_a_room),
    ("a_diligent_player_loses_only_the_bet_and_only_by_losing", gives_a_draw_to_the_last_to_reveal),
    ("a_claim_is_never_allowed_while_play_is", lets_a_claim_in_early),
    ("one_player_alone_can_end_any_game", has_no_claim),
    ("a_forfeit_never_pays_better_than_revealing", pays_a_forfeit_to_whoever_claims),
    ("the_contract_agrees_with_the_reference_model", has_no_transfer),
];

#[test]
fn each_property_catches_a_faulty_contract_and_none_blames_ours() {
    assert_eq!(FAULTY_CONTRACTS.map(|(property, _)| property)[..], super::properties());
    for (property, contract) in FAULTY_CONTRACTS {
        assert_eq!(first_violation(&contract, 200).as_deref(), Some(property));
    }
    assert_eq!(first_violation(&RealContract, 50), None);
}

/// A balance that would go out of range becomes zero, since a fault may charge an empty account.
fn add_to_balance(overlay: &mut Overlay, call: ContractCall<'_>, address: Address, units: i128) {
    let mut account = overlay.over(call.state).account(&address).unwrap();
    let balance = i128::from(account.balance.0) + units;
    account.balance = Amount(u64::try_from(balance).unwrap_or(0));
    overlay.keep(vec![Write::Account(address, account)]);
}

/// Runs a call, and if it ends a game with `outcome`, redirects all but the fee to its sender.
fn pay_sender_on_outcome(
    outcome: Outcome,
    overlay: &mut Overlay,
    call: ContractCall<'_>,
) -> CallResult {
    let mut events = RealContract.execute(overlay, call)?;
    let has_outcome = events
        .iter()
        .any(|event| matches!(event, Event::GameEnded { outcome: ended, .. } if *ended == outcome));
    if !has_outcome {
        return Ok(events);
    }
    for event in &mut events {
        if let Event::Paid { to, amount, reason, .. } = event
            && *reason != Reason::Fee
        {
            add_to_balance(overlay, call, *to, -i128::from(amount.0));
            add_to_balance(overlay, call, call.sender, amount.0.into());
            *to = call.sender;
        }
    }
    Ok(events)
}

fn delayed(mut call: ContractCall<'_>, delay_ms: u64) -> ContractCall<'_> {
    call.context.now_ms += delay_ms;
    call
}

fn charges_for_a_refusal(overlay: &mut Overlay, call: ContractCall<'_>) -> CallResult {
    let result = RealContract.execute(overlay, call);
    if result.is_err() {
        add_to_balance(overlay, call, call.sender, -1);
    }
    result
}

fn keeps_the_stake_of_an_offer(overlay: &mut Overlay, call: ContractCall<'_>) -> CallResult {
    let events = RealContract.execute(overlay, call)?;
    if let Action::CreateGame { terms, .. } = call.action {
        add_to_balance(overlay, call, call.sender, terms.bet.0.into());
    }
    Ok(events)
}

fn pays_without_events(overlay: &mut Overlay, call: ContractCall<'_>) -> CallResult {
    let mut events = RealContract.execute(overlay, call)?;
    events.retain(|event| !matches!(event, Event::Paid { .. }));
    Ok(events)
}

fn cancels_a_joined_game(overlay: &mut Overlay, call: ContractCall<'_>) -> CallResult {
    let result = RealContract.execute(overlay, call);
    if result.is_err()
        && let Action::CancelGame { game } = *call.action
    {
        // Runs the refused cancel as a claim, long after any deadline.
        let claim = Action::ClaimTimeout { game };
        return RealContract
            .execute(overlay, ContractCall { action: &claim, ..delayed(call, 1 << 40) });
    }
    result
}

fn stretches_a_timeout_on_joining(overlay: &mut Overlay, call: ContractCall<'_>) -> CallResult {
    let events = RealContract.execute(overlay, call)?;
    if let Action::JoinGame { game: id, .. } = *call.action {
        let mut game = overlay.over(call.state).game(id).unwrap().unwrap();
        game.terms.reveal_timeout_ms += 1;
        overlay.keep(vec![Write::Game(id, Box::new(game))]);
    }
    Ok(events)
}

fn takes_a_fee_without_a_room(overlay: &mut Overlay, call: ContractCall<'_>) -> CallResult {
    let mut events = RealContract.execute(overlay, call)?;
    if let Some(Event::Paid { reason, .. }) = events.last_mut() {
        *reason = Reason::Fee;
    }
    Ok(events)
}

fn gives_a_draw_to_the_last_to_reveal(overlay: &mut Overlay, call: ContractCall<'_>) -> CallResult {
    pay_sender_on_outcome(Outcome::Draw, overlay, call)
}

fn lets_a_claim_in_early(overlay: &mut Overlay, call: ContractCall<'_>) -> CallResult {
    match call.action {
        Action::ClaimTimeout { .. } => RealContract.execute(overlay, delayed(call, 1)),
        _ => RealContract.execute(overlay, call),
    }
}

fn has_no_claim(overlay: &mut Overlay, call: ContractCall<'_>) -> CallResult {
    match *call.action {
        Action::ClaimTimeout { game } => Err(Refusal::NoSuchGame { game }.into()),
        _ => RealContract.execute(overlay, call),
    }
}

fn pays_a_forfeit_to_whoever_claims(overlay: &mut Overlay, call: ContractCall<'_>) -> CallResult {
    match *call.action {
        Action::ClaimTimeout { game } if call.state.game(game).is_some_and(is_in_reveal) => {
            pay_sender_on_outcome(Outcome::Forfeit, overlay, call)
        }
        _ => RealContract.execute(overlay, call),
    }
}

fn is_in_reveal(game: &Game) -> bool {
    game.phase.name() == PhaseName::Reveal
}

fn has_no_transfer(overlay: &mut Overlay, call: ContractCall<'_>) -> CallResult {
    match call.action {
        Action::Transfer { .. } => Ok(Vec::new()),
        _ => RealContract.execute(overlay, call),
    }
}
