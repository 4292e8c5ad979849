import { expect, test } from "vitest";
import { limitDatabaseRows, limitObjectRows, limitQueries } from "./local-limits.ts";

class Store {
  exec() {}
}
class Rows {
  put() {}
}
class Statement {
  bind() {}
}
const storage = { sql: new Store(), kv: new Rows() };
limitObjectRows(storage);
limitDatabaseRows({ prepare: () => new Statement() });

test.each([
  ["SQL", (text) => new Store().exec("INSERT", text, text), "é".repeat(500_000)],
  ["D1", (text) => new Statement().bind(new Uint8Array(text.length)), "x".repeat(2_000_000)],
  ["a stored text", (text) => new Rows().put("key", text), "語".repeat(1_000_000)],
  ["a stored object", (text) => new Rows().put("key", { list: [text] }), "x".repeat(2_000_000)],
])("%s takes a row of 2 MB and no more", (_, write, text) => {
  write(text);
  expect(() => write(`${text}x`)).toThrow("SQLITE_TOOBIG");
});

test("each request makes 1,000 queries of D1 and no more", async () => {
  const d1 = new (class {
    prepare = () => Object.create(statement);
    batch() {}
  })();
  const statement = { first() {} };
  const request = (queries) =>
    limitQueries(d1, async () => {
      for (let made = 0; made < queries; made++) await (made % 2 ? d1.batch([]) : d1.prepare().first());
    });
  await Promise.all([request(1000), request(1000)]);
  await expect(request(1001)).rejects.toThrow("1000 queries");
});
