// Plays the match in a page. The key is made and kept in this browser, and only signatures leave it.
import { bytesToHex, hexToBytes } from "@noble/hashes/utils.js";
import { Client } from "./client.js";
import { addressOf, newKey } from "./encoding.js";
import { play } from "./match.js";

const kept = localStorage.getItem("rps-secret");
const key = kept === null ? newKey() : newKey(hexToBytes(kept));
localStorage.setItem("rps-secret", bytesToHex(key.secret));

const say = (line: string): void => document.querySelector("pre")?.append(`${line}\n`);
say(`You are ${addressOf(key)}`);

async function playOn(node: string): Promise<void> {
  const { game, winner } = await play(new Client(new URL(node)), key, newKey(), say);
  say(`You ${winner === addressOf(key) ? "won" : "did not win"} game ${game}.`);
}

document.addEventListener("submit", (event) => {
  event.preventDefault();
  playOn(document.querySelector("input")?.value ?? "").catch((why: unknown) => {
    say(String(why));
  });
});
