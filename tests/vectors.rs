//! Digests, salts and signature verdicts that were computed with Python alone.

use rps_contract::{
    Commitment, GameId, MoveCode, PublicKey, RoundId, Salt, Signature, compute_hash,
    compute_text_hash,
};
use rps_simulator::{Key, verify_signatures};
use serde_json::Value;

use crate::support::*;

fn rows(name: &str, count: usize) -> Vec<Value> {
    let rows: Vec<Value> =
        serde_json::from_slice(&std::fs::read(repository("tests/vectors").join(name)).unwrap())
            .unwrap();
    assert_eq!(rows.len(), count);
    rows
}

fn round(row: &Value) -> RoundId {
    RoundId {
        chain_id: field(row, "chain_id"),
        game: GameId(field(row, "game")),
        round: field(row, "round"),
    }
}

#[test]
fn all_three_digests_match() {
    let home = Home::empty();
    for row in rows("commitments.json", 9) {
        let (code, salt) = (MoveCode(field(&row, "move")), field::<Salt>(&row, "salt"));
        assert_eq!(compute_hash(code, &salt), field(&row, "portable"));
        assert_eq!(compute_text_hash(code, &salt), field(&row, "portable_text"));
        assert_eq!(round(&row).digest(&field(&row, "player"), code, &salt), field(&row, "bound"));

        let printed = home.json(&format!("hash {} {salt}", code.0));
        assert_eq!(
            [&printed["hash"], &printed["text_hash"]],
            [&row["portable"], &row["portable_text"]]
        );
        assert_eq!(home.json(&format!("view compute_hash {code} {salt}"))["hash"], row["portable"]);
    }
}

#[test]
fn a_key_derives_the_same_salts() {
    for row in rows("salts.json", 4) {
        let key = Key::from_text(&string(&row["secret_key"])).unwrap();
        let commitment = key.commit(&round(&row), rps_contract::Move::Paper, field(&row, "hint"));
        assert!(matches!(commitment, Commitment::Bound { .. }));
        assert_eq!(
            key.open(&round(&row), &commitment),
            Some((rps_contract::Move::Paper, field(&row, "salt")))
        );
    }
}

#[test]
fn each_signature_gets_the_same_verdict_alone_and_in_any_batch() {
    let rows = rows("signatures.json", 10);
    let messages: Vec<Salt> = rows.iter().map(|row| field(row, "message")).collect();
    let claim = |index: usize| -> (PublicKey, &[u8], Signature) {
        (field(&rows[index], "public_key"), &messages[index].0, field(&rows[index], "signature"))
    };
    // Every subset, so each row is alone, among valid ones only, and beside each invalid one.
    for subset in 1..1 << rows.len() {
        let batch: Vec<usize> = (0..rows.len()).filter(|index| subset >> index & 1 == 1).collect();
        let expected: Vec<bool> = batch.iter().map(|&index| field(&rows[index], "valid")).collect();
        assert_eq!(
            verify_signatures(&batch.iter().map(|&index| claim(index)).collect::<Vec<_>>()),
            expected,
            "{batch:?}"
        );
    }
    // A large batch takes another algorithm.
    for (index, row) in rows.iter().enumerate() {
        let verdicts = verify_signatures(&[vec![claim(0); 300], vec![claim(index)]].concat());
        assert_eq!(verdicts, [vec![true; 300], vec![field(row, "valid")]].concat());
    }
}
