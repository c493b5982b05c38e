// The TypeScript client in a page of another origin.

import { execSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { assert, button, launch, listen, open, rps, run, sees, serve } from "./support.js";

const example = new URL("../../examples/typescript/", import.meta.url);

await run({
  async typescript() {
    execSync("npm run --silent bundle", { cwd: example });
    const port = await listen(createServer(({ url }, reply) => {
      const [file, type] = url.endsWith(".js") ? ["dist/browser.js", "text/javascript"] : ["index.html", "text/html"];
      reply.setHeader("content-type", type).end(readFileSync(new URL(file, example)));
    }));
    const [node, page] = [await serve("node --listen 127.0.0.1:0"), await open(await launch(), `http://127.0.0.1:${port}/`)];
    const sent = [];
    page.on("request", (request) => sent.push(request.url(), request.postData()));
    await page.getByLabel("Node").fill(node.url);
    await button(page, "Play").click();
    await sees(page, "You won game 1");

    const { winner, score } = rps("show 1");
    await page.reload();
    await sees(page, winner);
    const secret = await page.evaluate(() => localStorage.getItem("rps-secret"));
    assert.deepEqual([score, secret.length, sent.join().includes(secret)], [[2, 1], 64, false]);
  },
});
