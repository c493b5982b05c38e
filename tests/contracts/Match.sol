// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.20;

enum Move { None, Scissors, Rock, Paper }

/// Its function is public, so a build must link it.
library Rules {
    function beats(Move first, Move second) public pure returns (bool) {
        return uint8(first) == (uint8(second) % 3) + 1;
    }
}

/// A sound first to 2, with a deposit, a fee, custom errors, a resignation and an owner.
contract Match {
    struct Game {
        address[2] players;
        bytes32[2] commitments;
        Move[2] moves;
        uint8[2] scores;
        uint256 deadline;
        bool isOver;
    }

    uint256 public constant BET = 0.5 ether;
    uint256 public constant DEPOSIT = 0.1 ether;
    uint256 private constant FEE = 0.02 ether;
    uint256 private constant COMMIT_PERIOD = 1 hours;
    uint256 private constant REVEAL_PERIOD = 10 minutes;
    address private immutable OWNER = msg.sender;
    uint256 private fees;
    uint256 private gameCount;
    mapping(uint256 id => Game game) private games;
    mapping(address player => uint256 amount) public credits;

    error Refused(string cause);
    error TooEarly(uint256 deadline);

    function openTable() external payable {
        check(msg.value == BET + DEPOSIT, "wrong stake");
        games[++gameCount].players[0] = msg.sender;
    }

    function joinTable(uint256 id) external payable {
        Game storage game = live(id);
        check(msg.value == BET + DEPOSIT, "wrong stake");
        check(game.players[1] == address(0) && msg.sender != game.players[0], "no free seat");
        game.players[1] = msg.sender;
        game.deadline = block.timestamp + COMMIT_PERIOD;
    }

    function commitMove(uint256 id, bytes32 digest) external {
        Game storage game = live(id);
        uint256 seat = seatOf(game);
        check(block.timestamp <= game.deadline && game.commitments[seat] == 0, "not now");
        game.commitments[seat] = digest;
        if (game.commitments[1 - seat] != 0) game.deadline = block.timestamp + REVEAL_PERIOD;
    }

    function revealMove(uint256 id, Move move, uint256 nonce) external {
        Game storage game = live(id);
        uint256 seat = seatOf(game);
        check(block.timestamp <= game.deadline && game.commitments[1 - seat] != 0, "not now");
        check(move != Move.None && game.moves[seat] == Move.None, "cannot be revealed");
        bytes32 digest = keccak256(abi.encode(address(this), block.chainid, id, msg.sender, move, nonce));
        check(digest == game.commitments[seat], "wrong reveal");
        game.moves[seat] = move;
        if (game.moves[1 - seat] != Move.None) endRound(game);
    }

    function claimCommitTimeout(uint256 id) external {
        Game storage game = overdue(id);
        check(game.commitments[0] == 0 || game.commitments[1] == 0, "both have committed");
        forfeit(game, game.commitments[0] != 0, game.commitments[1] != 0);
    }

    function claimRevealTimeout(uint256 id) external {
        Game storage game = overdue(id);
        check(game.commitments[0] != 0 && game.commitments[1] != 0, "not all have committed");
        forfeit(game, game.moves[0] != Move.None, game.moves[1] != Move.None);
    }

    function leave(uint256 id) external {
        Game storage game = live(id);
        check(msg.sender == game.players[0] && game.players[1] == address(0), "not your offer");
        game.isOver = true;
        credits[msg.sender] += BET + DEPOSIT;
    }

    function concede(uint256 id) external {
        Game storage game = live(id);
        check(game.players[1] != address(0), "nobody has joined");
        award(game, 1 - seatOf(game));
    }

    function withdraw(uint256 amount) external {
        check(amount != 0 && amount <= credits[msg.sender], "not owed");
        credits[msg.sender] -= amount;
        (bool paid,) = msg.sender.call{value: amount}("");
        check(paid, "the payment failed");
    }

    function withdrawFees(address to) external {
        check(msg.sender == OWNER, "not the owner");
        credits[to] += fees;
        fees = 0;
    }

    function endRound(Game storage game) private {
        for (uint256 seat = 0; seat < 2; ++seat) {
            if (Rules.beats(game.moves[seat], game.moves[1 - seat]) && ++game.scores[seat] == 2) award(game, seat);
        }
        delete game.commitments;
        delete game.moves;
        game.deadline = block.timestamp + COMMIT_PERIOD;
    }

    function forfeit(Game storage game, bool firstActed, bool secondActed) private {
        if (firstActed || secondActed) return award(game, firstActed ? 0 : 1);
        game.isOver = true;
        credits[game.players[0]] += BET + DEPOSIT;
        credits[game.players[1]] += BET + DEPOSIT;
    }

    function award(Game storage game, uint256 seat) private {
        game.isOver = true;
        fees += FEE;
        credits[game.players[seat]] += 2 * BET + DEPOSIT - FEE;
        credits[game.players[1 - seat]] += DEPOSIT;
    }

    function live(uint256 id) private view returns (Game storage game) {
        game = games[id];
        check(game.players[0] != address(0) && !game.isOver, "no such game");
    }

    function overdue(uint256 id) private view returns (Game storage game) {
        game = live(id);
        if (game.players[1] == address(0) || block.timestamp <= game.deadline) revert TooEarly(game.deadline);
    }

    function seatOf(Game storage game) private view returns (uint256 seat) {
        seat = msg.sender == game.players[0] ? 0 : 1;
        check(msg.sender == game.players[seat], "not a player");
    }

    function check(bool condition, string memory cause) private pure {
        if (!condition) revert Refused(cause);
    }
}
