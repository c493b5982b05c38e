// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.20;

/// Rock-paper-scissors for ether, with four mistakes that are often made. Do not deploy it:
/// `rps fuzz` finds all four, and Sound.sol has the fixes.
contract Naive {
    struct Game {
        address[2] players;
        bytes32[2] commitments;
        uint8[2] moves; // 0 until revealed, then rock 1, paper 2 or scissors 3
        uint256 bet;
        uint256 deadline;
        bool over;
    }

    uint256 public constant TIMEOUT = 5 minutes;
    Game[] private games;

    function create(bytes32 commitment) external payable returns (uint256 id) {
        id = games.length;
        Game storage game = games.push();
        (game.players[0], game.commitments[0], game.bet) = (msg.sender, commitment, msg.value);
    }

    function join(uint256 id, bytes32 commitment) external payable {
        Game storage game = live(id);
        require(game.players[1] == address(0) && msg.sender != game.players[0], "no free seat");
        require(msg.value == game.bet, "wrong bet");
        (game.players[1], game.commitments[1]) = (msg.sender, commitment);
        game.deadline = block.timestamp + TIMEOUT;
    }

    function reveal(uint256 id, uint8 move, bytes32 salt) external {
        Game storage game = live(id);
        uint256 seat = msg.sender == game.players[0] ? 0 : 1;
        require(msg.sender == game.players[seat], "not a player");
        require(block.timestamp <= game.deadline, "not now");
        require(move >= 1 && move <= 3, "no such move");
        require(keccak256(abi.encode(move, salt)) == game.commitments[seat], "wrong reveal");
        game.moves[seat] = move;
        if (game.moves[1 - seat] == 0) return;
        uint256 lead = (3 + game.moves[0] - game.moves[1]) % 3;
        if (lead == 0) refund(game);
        else award(game, lead - 1);
    }

    function claim(uint256 id) external {
        Game storage game = live(id);
        require(block.timestamp > game.deadline, "too early");
        require(game.moves[0] + game.moves[1] != 0, "nobody has revealed");
        award(game, game.moves[0] != 0 ? 0 : 1);
    }

    function cancel(uint256 id) external {
        Game storage game = live(id);
        require(msg.sender == game.players[0], "not the creator");
        require(game.moves[0] == 0, "you have revealed");
        require(game.players[1] == address(0) || block.timestamp <= game.deadline, "too late");
        refund(game);
    }

    function live(uint256 id) private view returns (Game storage game) {
        game = games[id];
        require(!game.over, "the game is over");
    }

    function award(Game storage game, uint256 seat) private {
        game.over = true;
        pay(game.players[seat], 2 * game.bet);
    }

    function refund(Game storage game) private {
        game.over = true;
        pay(game.players[0], game.bet);
        if (game.players[1] != address(0)) pay(game.players[1], game.bet);
    }

    function pay(address player, uint256 amount) private {
        (bool paid,) = player.call{value: amount}("");
        require(paid, "the payment failed");
    }
}
