use rps_contract::{Refusal, RefusalCode};

use super::{Code, Error, ErrorKind};

/// The statuses are those that the manual's pages on commands and on HTTP give.
#[test]
fn a_code_gives_its_name_its_exit_status_and_its_http_status() {
    let documented = [
        (Code::Refusal(RefusalCode::WrongPhase), "wrong_phase", 1, 422),
        (Code::Refusal(RefusalCode::NoSuchGame), "no_such_game", 1, 404),
        (Code::Refusal(RefusalCode::NoSuchRoom), "no_such_room", 1, 404),
        (Code::NoSuchBlock, "no_such_block", 1, 404),
        (Code::NoSuchTx, "no_such_tx", 1, 404),
        (Code::BadRequest, "bad_request", 2, 400),
        (Code::FaucetLimit, "faucet_limit", 2, 400),
        (Code::BadOrigin, "bad_origin", 2, 403),
        (Code::RateLimited, "rate_limited", 3, 429),
        (Code::Busy, "busy", 3, 503),
        (Code::Pending, "pending", 3, 503),
    ];
    for (code, name, exit_status, http_status) in documented {
        let error = Error::new(code, "a message");
        assert_eq!(error.code(), name);
        assert_eq!(Code::from_name(name), code);
        assert_eq!(error.kind().exit_status(), exit_status, "{name}");
        assert_eq!(error.http_status(), http_status, "{name}");
    }
}

#[test]
fn every_refusal_keeps_its_name() {
    for name in Refusal::CODES {
        let code = Code::from_name(name);
        assert!(matches!(code, Code::Refusal(_)), "{name}");
        assert_eq!(code.to_string(), *name);
    }
}

#[test]
fn a_later_nodes_code_keeps_its_name() {
    let problem = serde_json::from_str(r#"{"code": "no_such_league", "message": "none"}"#).unwrap();
    let error = Error::from_problem(problem, ErrorKind::Refused);
    assert_eq!(error.typed_code(), Code::Other);
    assert_eq!(error.code(), "no_such_league");
    assert_eq!(error.kind().exit_status(), 1);
}

#[test]
fn doubt_does_not_depend_on_the_message() {
    let doubtful = Error::new(Code::Network, "no answer").in_doubt("run `rps history`");
    let message = doubtful.to_string();
    assert!(doubtful.reworded(|_| "other words".into()).is_in_doubt());

    // A room's name, or a node, can put any words into a message.
    assert!(!Error::new(RefusalCode::BadName, message).is_in_doubt());
}
