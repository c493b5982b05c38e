// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.20;

import {Naive} from "./Naive.sol";

/// Lets `rps fuzz` play Naive.sol. Each call in an action comes from the player.
contract NaiveAdapter {
    string public shape = "sealed";
    uint256 public bet = 1 ether;
    uint256 public timeToAct = 5 minutes;

    Naive private game;
    uint256 private id;

    function setUp() public {
        game = new Naive();
        // The owner's own game, so that an overpayment has coins to take.
        id = game.create{value: 10 ether}(0) + 1;
    }

    function create(address, uint8 move, bytes32 salt) public {
        id = game.create{value: bet}(seal(move, salt));
    }

    function join(address, uint8 move, bytes32 salt, uint256 stake) public {
        game.join{value: stake}(id, seal(move, salt));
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

    function seal(uint8 move, bytes32 salt) private pure returns (bytes32) {
        return keccak256(abi.encode(move + 1, salt));
    }
}
