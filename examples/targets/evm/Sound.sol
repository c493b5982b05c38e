// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.20;

import {Token} from "./Token.sol";

/// Rock-paper-scissors for an ERC-20 token, in which `rps fuzz` finds nothing. It is an example,
/// and has had no audit.
contract Sound {
    struct Game {
        address[2] players;
        bytes32[2] commitments;
        uint8[2] moves; // 0 until revealed, then rock 1, paper 2 or scissors 3
        uint256 bet;
        uint256 deadline;
        bool over;
    }

    uint256 public constant TIMEOUT = 5 minutes;
    Token public immutable TOKEN;
    mapping(address player => uint256 amount) public credits;
    Game[] private games;

    constructor(Token token) {
        TOKEN = token;
    }

    function create(uint256 bet, bytes32 commitment) external returns (uint256 id) {
        id = games.length;
        Game storage game = games.push();
        (game.players[0], game.commitments[0], game.bet) = (msg.sender, commitment, bet);
        require(TOKEN.transferFrom(msg.sender, address(this), bet), "the bet was not paid");
    }

    function join(uint256 id, bytes32 commitment) external {
        Game storage game = live(id);
        require(game.players[1] == address(0) && msg.sender != game.players[0], "no free seat");
        (game.players[1], game.commitments[1]) = (msg.sender, commitment);
        game.deadline = block.timestamp + TIMEOUT;
        require(TOKEN.transferFrom(msg.sender, address(this), game.bet), "the bet was not paid");
    }

    function reveal(uint256 id, uint8 move, bytes32 salt) external {
        Game storage game = live(id);
        uint256 seat = msg.sender == game.players[0] ? 0 : 1;
        require(msg.sender == game.players[seat], "not a player");
        require(block.timestamp <= game.deadline, "not now");
        require(move >= 1 && move <= 3 && game.moves[seat] == 0, "cannot be revealed");
        // A commitment names its maker, so a copy can never be opened.
        bytes32 opened = keccak256(abi.encode(msg.sender, move, salt));
        require(opened == game.commitments[seat], "wrong reveal");
        game.moves[seat] = move;
        if (game.moves[1 - seat] == 0) return;
        uint256 lead = (3 + game.moves[0] - game.moves[1]) % 3;
        if (lead == 0) refund(game);
        else award(game, lead - 1);
    }

    function claim(uint256 id) external {
        Game storage game = live(id);
        require(game.players[1] != address(0) && block.timestamp > game.deadline, "too early");
        // Every game has a way out, even if both players have gone.
        if (game.moves[0] + game.moves[1] == 0) refund(game);
        else award(game, game.moves[0] != 0 ? 0 : 1);
    }

    function cancel(uint256 id) external {
        Game storage game = live(id);
        require(msg.sender == game.players[0], "not the creator");
        // Once there is an opponent, the creator may have seen their move.
        require(game.players[1] == address(0), "someone has joined");
        refund(game);
    }

    function withdraw() external {
        uint256 amount = credits[msg.sender];
        require(amount != 0, "nothing is owed");
        credits[msg.sender] = 0;
        require(TOKEN.transfer(msg.sender, amount), "the payment failed");
    }

    function live(uint256 id) private view returns (Game storage game) {
        game = games[id];
        require(!game.over, "the game is over");
    }

    function award(Game storage game, uint256 seat) private {
        game.over = true;
        credits[game.players[seat]] += 2 * game.bet;
    }

    function refund(Game storage game) private {
        game.over = true;
        credits[game.players[0]] += game.bet;
        if (game.players[1] != address(0)) credits[game.players[1]] += game.bet;
    }
}
