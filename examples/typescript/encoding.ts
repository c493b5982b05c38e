// Keys, transactions and commitments, as docs/formats.md gives them.
import { ed25519 } from "@noble/curves/ed25519.js";
import { sha3_256 } from "@noble/hashes/sha3.js";
import { bytesToHex, concatBytes, randomBytes, utf8ToBytes } from "@noble/hashes/utils.js";
import { serialize, type Schema } from "borsh";

export const Move = { rock: 0, paper: 1, scissors: 2, spock: 3, lizard: 4 } as const;
export type Move = (typeof Move)[keyof typeof Move];

export interface Key { secret: Uint8Array; publicKey: Uint8Array; address: Uint8Array }
export interface Bound { digest: Uint8Array; hint: Uint8Array }
export interface Context { chain_id: Uint8Array; game: number; round: number }
export interface Terms {
  bet: bigint; bond: bigint; wins: number; rounds: number; gestures: number;
  commit_timeout_ms: number; reveal_timeout_ms: number; join_timeout_ms: number | null;
  fee_bps: number;
}
export type Action =
  | { transfer: { to: Uint8Array; amount: bigint } }
  | { create_game: { terms: Terms; opponent: Uint8Array | null } }
  | { join_game: { game: number; terms: Terms } }
  | { commit_move: { game: number; round: number; commitment: { bound: Bound } } }
  | { reveal_move: { game: number; move: Move; salt: Uint8Array } };
export interface Unsigned { chain_id: Uint8Array; nonce: number; expires_ms: number; action: Action }

const bytes = (len: number): Schema => ({ array: { type: "u8", len } });
const variant = (name: string, struct: Record<string, Schema>): { struct: Record<string, Schema> } =>
  ({ struct: { [name]: { struct } } });

const CONTEXT: Schema = { struct: { chain_id: bytes(32), game: "u64", round: "u16" } };
const COMMITMENT: Schema = { enum: [variant("bound", { digest: bytes(32), hint: bytes(16) })] };
const TERMS: Schema = {
  struct: {
    bet: "u64", bond: "u64", wins: "u32", rounds: "u32", gestures: "u32",
    commit_timeout_ms: "u64", reveal_timeout_ms: "u64", join_timeout_ms: { option: "u64" },
    fee_bps: "u32",
  },
};
// A variant's tag is its index, so later actions may be left out, but none before them.
const ACTION: Schema = {
  enum: [
    variant("transfer", { to: bytes(32), amount: "u64" }),
    variant("create_game", { terms: TERMS, opponent: { option: bytes(32) } }),
    variant("join_game", { game: "u64", terms: TERMS }),
    variant("commit_move", { game: "u64", round: "u16", commitment: COMMITMENT }),
    variant("reveal_move", { game: "u64", move: "u8", salt: { array: { type: "u8" } } }),
  ],
};
const TRANSACTION: Schema = {
  struct: { chain_id: bytes(32), public_key: bytes(32), nonce: "u64", expires_ms: "u64", action: ACTION },
};

/** The domain is bare ASCII, with no borsh length before it. */
function hash(domain: string, ...parts: Uint8Array[]): Uint8Array {
  return sha3_256(concatBytes(utf8ToBytes(domain), ...parts));
}

export function newKey(secret: Uint8Array = randomBytes(32)): Key {
  const publicKey = ed25519.getPublicKey(secret);
  return { secret, publicKey, address: sha3_256(concatBytes(publicKey, Uint8Array.of(0))) };
}

export const addressOf = (key: Key): string => `0x${bytesToHex(key.address)}`;
export const txHash = (signed: Uint8Array): string => bytesToHex(hash("rps/tx-hash/v1", signed));

export function sign(key: Key, unsigned: Unsigned): Uint8Array {
  const body = serialize(TRANSACTION, { ...unsigned, public_key: key.publicKey });
  const message = concatBytes(Uint8Array.of(0x09), utf8ToBytes("rps/tx/v1"), body);
  return concatBytes(body, ed25519.sign(message, key.secret));
}

function saltOf(key: Key, context: Context, hint: Uint8Array): Uint8Array {
  return hash("rps/salt/v1", key.secret, serialize(CONTEXT, context), hint);
}

function digestOf(key: Key, context: Context, move: Move, salt: Uint8Array): Uint8Array {
  return hash("rps/commitment/v1", serialize(CONTEXT, context), key.address, Uint8Array.of(move), salt);
}

/** The hint is fresh each time, so that two commitments in one round never share a salt. */
export function seal(key: Key, context: Context, move: Move): Bound {
  const hint = randomBytes(16);
  return { digest: digestOf(key, context, move, saltOf(key, context, hint)), hint };
}

/** Recovers the move and the salt from the key and the public commitment alone. */
export function unseal(key: Key, context: Context, bound: Bound): { move: Move; salt: Uint8Array } {
  const salt = saltOf(key, context, bound.hint);
  const digest = bytesToHex(bound.digest);
  const move = Object.values(Move).find((m) => bytesToHex(digestOf(key, context, m, salt)) === digest);
  if (move === undefined) throw new Error("this key did not make that commitment");
  return { move, salt };
}
