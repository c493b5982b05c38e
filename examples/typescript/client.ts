// A node's routes, as docs/http.md gives them. The types hold only the fields in use here.
import { bytesToHex, hexToBytes, randomBytes } from "@noble/hashes/utils.js";
import { addressOf, seal, sign, txHash, unseal } from "./encoding.js";
import type { Action, Context, Key, Move } from "./encoding.js";

interface Status { chain_id: string; time_ms: number }
type Commitment = { scheme: "bound"; digest: string; hint: string } | { scheme: "portable" };
export interface Receipt { tx: string; events: { type: string; game?: number }[] }
export interface Summary {
  game: number; round: number; score: [number, number]; outcome: string | null;
  player1: string; player2: string | null; winner: string | null;
  commitments: [Commitment | null, Commitment | null];
}

const ATTEMPTS = 10;
const TIMEOUT_MS = 30_000; // A validator may take 25 s to answer.
const TRY_LATER = [408, 429, 502, 503, 504]; // 502 and 504 are a proxy losing the reply.

const MOST_PAUSE_S = 60;

const sleep = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));

/** The node's final answer, which sending again would not change. */
export class Refusal extends Error {}

/** The transaction may have landed. Look in the account's history before you sign it anew. */
export class InDoubt extends Error {}

class TryLater extends Error {
  constructor(message: string, readonly pauseMs: number) {
    super(message);
  }
}

async function requestOnce<T>(url: URL, body: string | undefined): Promise<T> {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body };
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const reply = await fetch(url, body === undefined ? { signal } : { ...post, signal });
  if (reply.ok) return (await reply.json()) as T;
  const message = `${url.pathname}: ${reply.status} ${await reply.text()}`;
  if (!TRY_LATER.includes(reply.status)) throw new Refusal(message);
  throw new TryLater(message, Math.min(Number(reply.headers.get("Retry-After")) || 0, MOST_PAUSE_S) * 1000);
}

export class Client {
  constructor(private readonly node: URL) {}

  /** Resends the same bytes when a reply is lost: signing anew could pay twice. */
  private async request<T>(path: string, json?: object): Promise<T> {
    const body = json && JSON.stringify(json);
    for (let attempt = 1; ; attempt++) {
      try {
        return await requestOnce<T>(new URL(this.node.pathname.replace(/\/$/, "") + path, this.node), body);
      } catch (error) {
        if (error instanceof Refusal || attempt === ATTEMPTS) throw error;
        await sleep(Math.max(200 * attempt, error instanceof TryLater ? error.pauseMs : 0));
      }
    }
  }

  /** The request id makes a resent call pay only once. */
  fund(key: Key): Promise<Receipt> {
    return this.request("/v1/faucet", { address: addressOf(key), request_id: bytesToHex(randomBytes(32)) });
  }

  summary(game: number): Promise<Summary> {
    return this.request(`/v1/games/${game}/summary`);
  }

  async submit(key: Key, action: Action): Promise<Receipt> {
    const { nonce } = await this.request<{ nonce: number }>(`/v1/accounts/${addressOf(key)}`);
    const { chain_id, time_ms } = await this.request<Status>("/v1/status");
    const signed = sign(key, { chain_id: hexToBytes(chain_id), nonce, expires_ms: time_ms + 60_000, action });
    const tx = txHash(signed);
    const sent = this.request<Receipt>("/v1/transactions", { transaction: bytesToHex(signed) });
    const receipt = await sent.catch((cause: unknown) => {
      // A node could say either of a transaction that it has landed, to be paid again.
      const isFinal = cause instanceof Refusal && !/"(bad_nonce|expired)"/.test(cause.message);
      throw isFinal ? cause : new InDoubt(`${tx} may have landed`, { cause });
    });
    if (receipt.tx !== tx) throw new InDoubt(`sent ${tx}, but the receipt is for ${receipt.tx}`);
    return receipt;
  }

  async commit(key: Key, game: number, round: number, move: Move): Promise<Receipt> {
    const bound = seal(key, await this.context(game, round), move);
    return this.submit(key, { commit_move: { game, round, commitment: { bound } } });
  }

  /** Needs nothing kept from the commit: the hint is on the ledger. */
  async reveal(key: Key, game: number): Promise<Receipt> {
    const { round, player1, commitments } = await this.summary(game);
    const mine = commitments[player1 === addressOf(key) ? 0 : 1];
    if (mine?.scheme !== "bound") throw new Error(`no bound commitment in game ${game}`);
    if (commitments.includes(null)) throw new Error(`in game ${game}, the opponent has yet to commit`);
    const bound = { digest: hexToBytes(mine.digest), hint: hexToBytes(mine.hint) };
    const opening = unseal(key, await this.context(game, round), bound);
    return this.submit(key, { reveal_move: { game, ...opening } });
  }

  private async context(game: number, round: number): Promise<Context> {
    const { chain_id } = await this.request<Status>("/v1/status");
    return { chain_id: hexToBytes(chain_id), game, round };
  }
}
