// Plays the match under Node.js, with two fresh keys, on the node at the given URL.
import { Client } from "./client.js";
import { newKey } from "./encoding.js";
import { play } from "./match.js";

const url = process.argv[2];
if (url === undefined) throw new Error("usage: npm run play -- URL");
const { game, player1, player2, winner } = await play(new Client(new URL(url)), newKey(), newKey(), console.log);
console.log(JSON.stringify({ game, player1, player2, winner }));
