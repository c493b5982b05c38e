-- Amounts are decimal text, because SQLite's integers stop at 2^63. Records are borsh.

-- What belongs to this copy, and to no log.
CREATE TABLE settings (
    clock      TEXT NOT NULL,
    -- system: the Unix time of ledger time 0. served: the ledger time last heard from its node.
    -- consensus: the engine's Unix time for the last block.
    clock_ms   INTEGER NOT NULL,
    faucet_key BLOB
) STRICT;
-- The latest calls on a node's faucet, so that one which is repeated pays once.
CREATE TABLE faucet_calls (id INTEGER PRIMARY KEY, request BLOB NOT NULL UNIQUE, tx BLOB NOT NULL) STRICT;

-- The chain.
CREATE TABLE genesis (seed BLOB NOT NULL, supply TEXT NOT NULL) STRICT;
CREATE TABLE genesis_balances (address BLOB PRIMARY KEY, amount TEXT NOT NULL) STRICT, WITHOUT ROWID;
CREATE TABLE blocks (
    height  INTEGER PRIMARY KEY,
    time_ms INTEGER NOT NULL,
    hash    BLOB NOT NULL,
    header  BLOB NOT NULL
) STRICT;
CREATE INDEX blocks_by_hash ON blocks (hash);
CREATE TABLE transactions (
    id     INTEGER PRIMARY KEY,
    height INTEGER NOT NULL,
    hash   BLOB NOT NULL,
    game   INTEGER,
    signed BLOB NOT NULL,
    events BLOB NOT NULL
) STRICT;
CREATE INDEX transactions_by_height ON transactions (height);
CREATE INDEX transactions_by_hash ON transactions (hash);
CREATE INDEX transactions_by_game ON transactions (game) WHERE game IS NOT NULL;

-- The state after the last block. A column beside a record repeats part of it, for an index.
CREATE TABLE tip (head BLOB NOT NULL, totals BLOB NOT NULL) STRICT;
CREATE TABLE accounts (address BLOB PRIMARY KEY, balance TEXT NOT NULL, nonce INTEGER NOT NULL) STRICT, WITHOUT ROWID;
CREATE TABLE games (
    id          INTEGER PRIMARY KEY,
    phase       TEXT NOT NULL,
    deadline_ms INTEGER,
    room        INTEGER,
    record      BLOB NOT NULL
) STRICT;
CREATE INDEX live_games ON games (id) WHERE phase != 'complete';
CREATE INDEX games_by_phase ON games (phase);
CREATE INDEX games_by_deadline ON games (deadline_ms) WHERE deadline_ms IS NOT NULL;
CREATE INDEX games_by_room ON games (room) WHERE room IS NOT NULL;
CREATE TABLE rooms (id INTEGER PRIMARY KEY, closed INTEGER NOT NULL, record BLOB NOT NULL) STRICT;
CREATE INDEX open_rooms ON rooms (id) WHERE NOT closed;

-- Indexes built from events, outside the state hash.
CREATE TABLE seats (address BLOB, game INTEGER, PRIMARY KEY (address, game)) STRICT, WITHOUT ROWID;
CREATE TABLE live_seats (address BLOB, game INTEGER, PRIMARY KEY (address, game)) STRICT, WITHOUT ROWID;
CREATE TABLE history (
    address BLOB,
    tx      INTEGER,
    balance TEXT NOT NULL,
    -- Set if this account sent the transaction.
    nonce   INTEGER,
    PRIMARY KEY (address, tx)
) STRICT, WITHOUT ROWID;
CREATE INDEX history_by_nonce ON history (address, nonce) WHERE nonce IS NOT NULL;
CREATE TABLE standings (
    address BLOB PRIMARY KEY,
    wins    INTEGER NOT NULL,
    losses  INTEGER NOT NULL,
    draws   INTEGER NOT NULL,
    -- 16 bytes, big-endian with the sign bit flipped, so that bytes sort as numbers do.
    net     BLOB NOT NULL
) STRICT, WITHOUT ROWID;
CREATE INDEX standings_by_net ON standings (net DESC, address);
