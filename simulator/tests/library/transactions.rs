use std::time::Duration;

use proptest::prelude::*;
use rps_simulator::Verified;
use rps_simulator::contract::{Action, Context, Hash, SignedTransaction};

use super::*;

fn payments(ledger: &Simulator, from: &Key, to: &Key, count: u64) -> Vec<SignedTransaction> {
    let context = Context { chain_id: ledger.head().chain_id, now_ms: 0 };
    let pay =
        |nonce: u64| Action::Transfer { to: to.address(), amount: Amount(1u64 << (nonce % 8)) };
    (0..count).map(|nonce| from.authorize(&context, nonce, pay(nonce))).collect()
}

#[test]
fn the_envelope_is_checked_in_the_documented_order() {
    let (mut ledger, alice, bob) = table();
    let good = payments(&ledger, &alice, &bob, 1).remove(0).transaction;
    ledger.advance(Duration::from_secs(1)).unwrap();
    let mut code = |signed| ledger.submit(signed).unwrap_err().code();

    let mut bad = good.clone();
    bad.action = Action::ClaimTimeout { game: GAME };
    assert_eq!(code(alice.sign(bad.clone())), "no_such_game");
    bad.nonce = 1;
    assert_eq!(code(alice.sign(bad.clone())), "bad_nonce");
    bad.expires_ms = 999;
    assert_eq!(code(alice.sign(bad.clone())), "expired");
    bad.chain_id = Hash([1; 32]);
    assert_eq!(code(alice.sign(bad.clone())), "wrong_chain");
    assert_eq!(code(bob.sign(bad.clone())), "bad_signature");
    bad.expires_ms = 1 << 53;
    assert_eq!(code(bob.sign(bad)), "malformed");
}

#[test]
fn one_bad_signature_among_many_fails_alone() {
    let (ledger, alice, bob) = table();
    let mut signed = payments(&ledger, &alice, &bob, 700);
    signed[555].signature.0[3] ^= 1;
    let verdicts = Verified::all(signed).into_iter().enumerate();
    let failed: Vec<_> =
        verdicts.filter(|(_, verdict)| verdict.is_err()).map(|(index, _)| index).collect();
    assert_eq!(failed, [555]);
}

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn resent_and_reordered_payments_land_once_and_in_order(order in prop::collection::vec(0..6usize, 0..40)) {
        let (mut ledger, alice, bob) = table();
        let signed = payments(&ledger, &alice, &bob, 6);
        let mut next = 0;
        for index in order {
            let refusal = ledger.submit(signed[index].clone()).err().map(|why| why.code());
            prop_assert_eq!(refusal, (index != next).then_some("bad_nonce"));
            next += usize::from(index == next);
        }
        prop_assert_eq!(ledger.balance(&bob), Amount(1_000 + (1 << next) - 1));
    }

    #[test]
    fn an_altered_transaction_is_never_accepted(place: prop::sample::Index, flip in 1..=255u8) {
        let (mut ledger, alice, bob) = table();
        let mut bytes = payments(&ledger, &alice, &bob, 1)[0].to_bytes();
        *place.get_mut(&mut bytes) ^= flip;
        if let Ok(altered) = SignedTransaction::from_bytes(&bytes) {
            prop_assert_eq!(ledger.submit(altered).unwrap_err().code(), "bad_signature");
        }
    }

    #[test]
    fn bytes_that_decode_have_no_other_spelling(tag in 0..12u8, body in prop::collection::vec(0..2u8, 64..140)) {
        let bytes = [&[0; 80][..], &[tag], &body].concat();
        for length in 145..=bytes.len() {
            if let Ok(signed) = SignedTransaction::from_bytes(&bytes[..length]) {
                prop_assert_eq!(signed.to_bytes(), &bytes[..length]);
            }
        }
    }
}

#[test]
fn one_transaction_signed_distinctly_twice_has_two_hashes_and_lands_once() {
    let (mut ledger, alice, bob) = table();
    let draft = payments(&ledger, &alice, &bob, 1).remove(0).transaction;
    let [first, second] = [1, 2].map(|byte| alice.sign_distinctly(draft.clone(), &[byte; 32]));
    assert_ne!(first.hash(), second.hash());
    assert_eq!(
        [first, second].map(|signed| ledger.submit(signed).err().map(|why| why.code())),
        [None, Some("bad_nonce")]
    );
}
