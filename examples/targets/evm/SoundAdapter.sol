// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.20;

import {Sound} from "./Sound.sol";
import {Token} from "./Token.sol";

/// Lets `rps fuzz` play Sound.sol, whose stakes are tokens.
contract SoundAdapter {
    string public shape = "sealed";
    uint256 public bet = 1 ether;
    uint256 public timeToAct = 5 minutes;

    Token private token;
    Sound private game;
    uint256 private id;

    function setUp() public {
        token = new Token();
        game = new Sound(token);
        // The owner's own game, so that an overpayment has coins to take.
        prepare();
        id = game.create(10 * bet, 0) + 1;
    }

    function prepare() public {
        token.mint(msg.sender, 100 * bet);
        token.approve(address(game), 100 * bet);
    }

    function balanceOf(address player) public view returns (uint256) {
        return token.balanceOf(player);
    }

    function create(address owner, uint8 move, bytes32 salt) public {
        id = game.create(bet, seal(owner, move, salt));
    }

    function join(address owner, uint8 move, bytes32 salt, uint256 stake) public {
        // The contract takes the bet itself, so a short stake is a short allowance.
        token.approve(address(game), stake);
        game.join(id, seal(owner, move, salt));
    }

    function reveal(address, uint8 move, bytes32 salt) public {
        game.reveal(id, move + 1, salt);
    }

    function claim() public {
        game.claim(id);
    }

    function cancel() public {
        game.cancel(id);
    }

    function collect() public {
        game.withdraw();
    }

    function seal(address owner, uint8 move, bytes32 salt) private pure returns (bytes32) {
        return keccak256(abi.encode(owner, move + 1, salt));
    }
}
