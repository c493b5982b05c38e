use serde_json::json;

use super::*;

fn signed(action: Action) -> SignedTransaction {
    let public_key = PublicKey([0xaa; 32]);
    let transaction =
        Transaction { chain_id: CHAIN, public_key, nonce: 5, expires_ms: 1_000, action };
    SignedTransaction { transaction, signature: Signature([0xee; 64]) }
}

fn decodes(signed: &SignedTransaction) -> Result<(), &'static str> {
    let decoded = SignedTransaction::from_bytes(&signed.to_bytes()).map_err(|why| why.code());
    assert_eq!(signed.transaction.check_form().is_ok(), decoded.is_ok());
    decoded.map(|decoded| assert_eq!(&decoded, signed))
}

#[test]
fn a_transaction_is_borsh_and_is_signed_and_hashed_behind_a_tag() {
    let numbers = [&5u64.to_le_bytes()[..], &1_000u64.to_le_bytes(), &[5], &1u64.to_le_bytes()];
    let body = [&[0xc1; 32][..], &[0xaa; 32], &numbers.concat()].concat();
    let claim = signed(CLAIM);
    assert_eq!(claim.transaction.signing_message(), [b"\x09rps/tx/v1", &body[..]].concat());
    assert_eq!(claim.to_bytes(), [&body[..], &[0xee; 64]].concat());
    assert_eq!(claim.hash(), Hash::of(&[b"rps/tx-hash/v1", &body, &[0xee; 64]]));
}

#[test]
fn trailing_or_missing_bytes_are_malformed() {
    let bytes = signed(CLAIM).to_bytes();
    for bad in [&[&bytes[..], &[0]].concat(), &bytes[..bytes.len() - 1], &[]] {
        assert_eq!(SignedTransaction::from_bytes(bad).unwrap_err().code(), "malformed");
    }
}

#[test]
fn a_salt_over_64_bytes_is_malformed() {
    let with =
        |bytes| Action::RevealMove { game: GAME, gesture: Rock.into(), salt: Salt(vec![0; bytes]) };
    assert_eq!([64, 65].map(|bytes| decodes(&signed(with(bytes)))), [Ok(()), Err("malformed")]);
}

#[test]
fn an_expiry_of_two_to_the_53_is_malformed() {
    let mut late = signed(CLAIM);
    late.transaction.expires_ms = 9_007_199_254_740_991;
    assert_eq!(decodes(&late), Ok(()));
    late.transaction.expires_ms += 1;
    assert_eq!(decodes(&late), Err("malformed"));
}

#[test]
fn more_than_a_kibibyte_is_malformed() {
    let with = |bytes| signed(Action::CreateRoom { name: "x".repeat(bytes), terms: PLAIN });
    let spare = 1_024 - with(0).to_bytes().len();
    assert_eq!([spare, spare + 1].map(|bytes| decodes(&with(bytes))), [Ok(()), Err("malformed")]);
}

#[test]
fn the_chain_is_checked_then_the_expiry_then_the_nonce() {
    let check = |chain_id, now_ms, nonce| {
        let turn = signed(CLAIM)
            .transaction
            .check_chain_expiry_and_nonce(&Context { chain_id, now_ms }, nonce);
        turn.map_err(|refusal| refusal.code())
    };
    assert_eq!(check(Hash([0; 32]), 1_001, 4), Err("wrong_chain"));
    assert_eq!(check(CHAIN, 1_001, 4), Err("expired"));
    assert_eq!(
        [4, 5, 6].map(|nonce| check(CHAIN, 1_000, nonce).err()),
        [Some("bad_nonce"), None, Some("bad_nonce")]
    );
}

#[test]
fn digests_match_those_computed_with_python() {
    let salt = Salt((0..32).collect());
    let starts = |hash: &dyn ToString, prefix: &str| assert!(hash.to_string().starts_with(prefix));
    starts(&compute_hash(Rock, &salt), "e103e8ef6449460b");
    starts(&compute_text_hash(Rock, &salt), "535f7aa717703371");
    let round = RoundId { chain_id: CHAIN, game: GameId(7), round: 2 };
    starts(&round.digest(&Address([0xa1; 32]), Rock, &salt), "9ceb9ec277b9ab50");
    let secret = std::array::from_fn(|index| index as u8);
    starts(&RoundId { game: GAME, ..round }.salt(&secret, &Hint([0x5a; 16])), "6c4a974a0e2121b4");
    starts(&PublicKey([0; 32]).address(), "0xdc33296e4d20f0ef");
}

#[test]
fn amounts_are_shown_exactly_in_coins() {
    let shown = [0, 1, 10_000_000, 10_000_000_000, u64::MAX].map(|units| Amount(units).to_string());
    assert_eq!(
        shown,
        ["0 RPS", "0.00000001 RPS", "0.1 RPS", "100 RPS", "184467440737.09551615 RPS"]
    );
    assert_eq!(Amount::coins(3), Amount(300_000_000));
}

#[test]
fn scores_and_moves_are_shown_as_people_write_them() {
    assert_eq!(Score([2, 1]).to_string(), "2-1");
    assert_eq!([4, 5].map(|code| MoveCode(code).to_string()), ["lizard", "5"]);
}

#[test]
fn json_has_amounts_as_strings_and_moves_as_names() {
    let to = format!("0x{}", "02".repeat(32));
    let reveal =
        |code| Action::RevealMove { game: GAME, gesture: MoveCode(code), salt: Salt(vec![171]) };
    let cases = [
        (
            Action::Transfer { to: BOB, amount: Amount(7) },
            json!({"type": "transfer", "to": to, "amount": "7"}),
        ),
        (reveal(2), json!({"type": "reveal_move", "game": 1, "move": "scissors", "salt": "ab"})),
        (reveal(9), json!({"type": "reveal_move", "game": 1, "move": 9, "salt": "ab"})),
    ];
    for (action, json) in cases {
        assert_eq!(serde_json::to_value(&action).unwrap(), json);
        assert_eq!(serde_json::from_value::<Action>(json).unwrap(), action);
    }
}
