//! For each built-in property, a faulty contract that it must be the one to catch.

use rps_contract::{Action, Address, Amount, Event, Outcome, Reason, Refusal, Store, Write};

use super::fuzz::first_violation;
use super::rules::{Call, Contract, Rules, Verdict};
use crate::overlay::Overlay;

type Fault = fn(&mut Overlay, Call<'_>) -> Verdict;

impl Rules for Fault {
    fn act(&self, overlay: &mut Overlay, call: Call<'_>) -> Verdict {
        self(overlay, call)
    }
}

const FAULTS: [(&str, Fault); 11] = [
    ("a_refusal_changes_nothing", charges_for_a_refusal),
    ("balances_plus_escrow_equal_the_supply", keeps_the_stake_of_an_offer),
    ("events_tell_every_change_of_balance", pays_in_silence),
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
    assert_eq!(FAULTS.map(|(property, _)| property)[..], super::properties());
    for (property, fault) in FAULTS {
        assert_eq!(first_violation(&fault, 200).as_deref(), Some(property));
    }
    assert_eq!(first_violation(&Contract, 50), None);
}

fn credit(overlay: &mut Overlay, call: Call<'_>, address: Address, units: i128) {
    let mut account = overlay.over(call.state).account(&address).unwrap();
    account.balance = Amount((i128::from(account.balance.0) + units).try_into().unwrap_or(0));
    overlay.keep(vec![Write::Account(address, account)]);
}

/// Runs a call, and if it ends a game with `outcome`, pays everything to its sender.
fn pay_sender_on(outcome: Outcome, overlay: &mut Overlay, call: Call<'_>) -> Verdict {
    let mut events = Contract.act(overlay, call)?;
    let applies = events
        .iter()
        .any(|event| matches!(event, Event::GameEnded { outcome: ended, .. } if *ended == outcome));
    for event in events.iter_mut().filter(|_| applies) {
        if let Event::Paid { to, amount, reason, .. } = event
            && *reason != Reason::Fee
        {
            credit(overlay, call, *to, -i128::from(amount.0));
            credit(overlay, call, call.sender, amount.0.into());
            *to = call.sender;
        }
    }
    Ok(events)
}

fn later(mut call: Call<'_>, by_ms: u64) -> Call<'_> {
    call.context.now_ms += by_ms;
    call
}

fn charges_for_a_refusal(overlay: &mut Overlay, call: Call<'_>) -> Verdict {
    Contract.act(overlay, call).inspect_err(|_| credit(overlay, call, call.sender, -1))
}

fn keeps_the_stake_of_an_offer(overlay: &mut Overlay, call: Call<'_>) -> Verdict {
    let events = Contract.act(overlay, call)?;
    if let Action::CreateGame { terms, .. } = call.action {
        credit(overlay, call, call.sender, terms.bet.0.into());
    }
    Ok(events)
}

fn pays_in_silence(overlay: &mut Overlay, call: Call<'_>) -> Verdict {
    let mut events = Contract.act(overlay, call)?;
    events.retain(|event| !matches!(event, Event::Paid { .. }));
    Ok(events)
}

fn cancels_a_joined_game(overlay: &mut Overlay, call: Call<'_>) -> Verdict {
    Contract.act(overlay, call).or_else(|refusal| match *call.action {
        Action::CancelGame { game } => Contract
            .act(overlay, Call { action: &Action::ClaimTimeout { game }, ..later(call, 1 << 40) }),
        _ => Err(refusal),
    })
}

fn stretches_a_timeout_on_joining(overlay: &mut Overlay, call: Call<'_>) -> Verdict {
    let events = Contract.act(overlay, call)?;
    if let Action::JoinGame { game: id, .. } = *call.action {
        let mut game = overlay.over(call.state).game(id).unwrap().unwrap();
        game.terms.reveal_timeout_ms += 1;
        overlay.keep(vec![Write::Game(id, Box::new(game))]);
    }
    Ok(events)
}

fn takes_a_fee_without_a_room(overlay: &mut Overlay, call: Call<'_>) -> Verdict {
    let mut events = Contract.act(overlay, call)?;
    if let Some(Event::Paid { reason, .. }) = events.last_mut() {
        *reason = Reason::Fee;
    }
    Ok(events)
}

fn gives_a_draw_to_the_last_to_reveal(overlay: &mut Overlay, call: Call<'_>) -> Verdict {
    pay_sender_on(Outcome::Draw, overlay, call)
}

fn lets_a_claim_in_early(overlay: &mut Overlay, call: Call<'_>) -> Verdict {
    Contract.act(overlay, later(call, matches!(call.action, Action::ClaimTimeout { .. }).into()))
}

fn has_no_claim(overlay: &mut Overlay, call: Call<'_>) -> Verdict {
    match *call.action {
        Action::ClaimTimeout { game } => Err(Refusal::NoSuchGame { game }.into()),
        _ => Contract.act(overlay, call),
    }
}

fn pays_a_forfeit_to_whoever_claims(overlay: &mut Overlay, call: Call<'_>) -> Verdict {
    match *call.action {
        Action::ClaimTimeout { game } if call.state.game(game).is_some_and(is_in_reveal) => {
            pay_sender_on(Outcome::Forfeit, overlay, call)
        }
        _ => Contract.act(overlay, call),
    }
}

fn is_in_reveal(game: &rps_contract::Game) -> bool {
    game.phase.name() == rps_contract::PhaseName::Reveal
}

fn has_no_transfer(overlay: &mut Overlay, call: Call<'_>) -> Verdict {
    match call.action {
        Action::Transfer { .. } => Ok(Vec::new()),
        _ => Contract.act(overlay, call),
    }
}
