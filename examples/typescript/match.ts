// Two keys play a best-of-three.
import type { Client, Summary } from "./client.js";
import { Move, type Key, type Terms } from "./encoding.js";

// Drawn rounds count towards `rounds`, so a best-of-three is 2 wins with rounds to spare.
const TERMS: Terms = {
  bet: 100_000_000n, bond: 0n, wins: 2, rounds: 1000, gestures: 3,
  commit_timeout_ms: 300_000, reveal_timeout_ms: 300_000, join_timeout_ms: 600_000, fee_bps: 0,
};
const MOVES: [Move, Move][] = [
  [Move.rock, Move.rock],
  [Move.paper, Move.rock],
  [Move.paper, Move.scissors],
  [Move.rock, Move.scissors],
];

async function start(client: Client, one: Key, two: Key): Promise<number> {
  await Promise.all([client.fund(one), client.fund(two)]);
  const { events } = await client.submit(one, { create_game: { terms: TERMS, opponent: two.address } });
  const game = events.find((event) => event.type === "game_created")?.game;
  if (game === undefined) throw new Error("the receipt names no game");
  await client.submit(two, { join_game: { game, terms: TERMS } });
  return game;
}

export async function play(client: Client, one: Key, two: Key, say: (line: string) => void): Promise<Summary> {
  const game = await start(client, one, two);
  for (const [index, [first, second]] of MOVES.entries()) {
    const round = index + 1;
    await Promise.all([client.commit(one, game, round, first), client.commit(two, game, round, second)]);
    await Promise.all([client.reveal(one, game), client.reveal(two, game)]);
    say(`Round ${round}: ${(await client.summary(game)).score.join("-")}`);
  }
  return client.summary(game);
}
