// SPDX-License-Identifier: UNLICENSED
pragma solidity ^0.8.0;

import {Naive} from "./Naive.sol";

// Lets `rps fuzz` play Naive. This is a draft, which rps never overwrites.
// Each call in an action comes from the player, and an action that reverts is refused.
//
// The draft assumed, for Naive with code hash 50e92636:
// - The creator commits with create, and the joiner with join.
// - A game is one round for 1 ether, with no fee.
// - Rock is 1, paper 2 and scissors 3.
// - A commitment is keccak256(abi.encode(move, salt)).
// - A player has 5 minutes to commit or reveal.
// - To claim a timeout, a player calls claim.
// - To cancel, a player calls cancel.
// - No separate function was found to collect.
contract NaiveAdapter {
    string public shape = "sealed";
    uint256 public bet = 1 ether;
    uint256 public timeToAct = 5 minutes;

    Naive game;
    uint256 id;

    function setUp() public {
        game = new Naive();
        // The owner's own stakes, so that an overpayment has coins to take.
        for (uint256 i = 1; i <= 3; i++) {
            create(msg.sender, 0, bytes32(i));
        }
        id = 3;
    }

    // What the contract takes for rock, paper, scissors, and a move out of range.
    function code(uint8 move) internal pure returns (uint8) {
        return [1, 2, 3, 4][move];
    }

    // The commitment to a hand, as its owner would make it.
    function seal(address /* owner */, uint8 move, bytes32 salt) internal pure returns (bytes32) {
        return keccak256(abi.encode(code(move), salt));
    }

    function create(address owner, uint8 move, bytes32 salt) public {
        id = game.create{value: bet}(seal(owner, move, salt));
    }

    function join(address owner, uint8 move, bytes32 salt, uint256 stake) public {
        game.join{value: stake}(id, seal(owner, move, salt));
    }

    function reveal(address /* owner */, uint8 move, bytes32 salt) public {
        game.reveal(id, code(move), salt);
    }

    function claim() public {
        game.claim(id);
    }

    function cancel() public {
        game.cancel(id);
    }
}
