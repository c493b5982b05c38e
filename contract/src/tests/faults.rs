use super::*;

struct BrokenDisk;

impl Store for BrokenDisk {
    type Error = &'static str;

    fn account(&self, _: &Address) -> Result<Account, Self::Error> {
        Err("disk")
    }
    fn game(&self, _: GameId) -> Result<Option<Game>, Self::Error> {
        Err("disk")
    }
    fn room(&self, _: RoomId) -> Result<Option<Room>, Self::Error> {
        Err("disk")
    }
    fn totals(&self) -> Result<Totals, Self::Error> {
        Err("disk")
    }
}

#[test]
fn a_failed_read_is_never_a_refusal() {
    let context = Context { chain_id: CHAIN, now_ms: 0 };
    let transfer = Action::Transfer { to: BOB, amount: Amount(1) };
    for action in [transfer, create(PLAIN), CLAIM, Action::CloseRoom { room: ROOM }] {
        assert_eq!(
            execute(&BrokenDisk, &context, &ALICE, &action),
            Err(ExecuteError::Store("disk"))
        );
    }
}

#[test]
fn impossible_state_is_an_error_and_not_a_panic() {
    let transfer = Action::Transfer { to: BOB, amount: Amount(1) };
    assert_eq!(Table::funded(u64::MAX).run(ALICE, &transfer), Err(ExecuteError::Corrupt));
    let mut table = Table::offered(PLAIN);
    table.totals.escrow = Amount(99);
    assert_eq!(table.run(ALICE, &CANCEL), Err(ExecuteError::Corrupt));
}
