// Wraps a built Worker, and counts what the platform bills for. Locally it and all its objects share one isolate.
import worker, * as built from "./main.js";

export * from "./main.js";

const counts = { rowsWritten: 0, objectRequests: 0, activeMs: 0, erased: 0 };

function watch(owner, method, see) {
  const original = owner[method];
  owner[method] = function (...args) {
    const result = original.apply(this, args);
    see(result);
    return result;
  };
}

/** Gives what keeps an object active until a promise settles. Work that overlaps is billed once. */
function activity() {
  let [underWay, since] = [0, 0];
  return async (work) => {
    if (underWay++ === 0) since = Date.now();
    await Promise.allSettled([work]);
    if (--underWay === 0) counts.activeMs += Date.now() - since;
  };
}

/** A run's object stays active for as long as it waits for its report to be answered. */
const runs = new Map();

function counted(Base, methods) {
  class Counted extends Base {
    constructor(state, env) {
      const { storage } = state;
      const rows = () => [...storage.kv.list()].length;
      // The platform makes a table for the rows and one for the alarm, and each counts as two rows.
      const tables = new Set(rows() ? ["rows", "alarm"] : []);
      const wrote = (table) => () => {
        counts.rowsWritten += tables.has(table) ? 1 : 3;
        tables.add(table);
      };
      for (const method of ["put", "delete"]) watch(storage.kv, method, wrote("rows"));
      for (const method of ["setAlarm", "deleteAlarm"]) watch(storage, method, wrote("alarm"));
      const deleteAll = storage.deleteAll.bind(storage);
      storage.deleteAll = () => {
        counts.rowsWritten += rows() + 1;
        counts.erased++;
        return deleteAll();
      };
      super(state, env);
      this.keepActive = activity();
      runs.set(state.id.name, this.keepActive);
    }
  }
  for (const method of methods) {
    Counted.prototype[method] = function (...args) {
      // `passOn` calls `report` itself, before it first waits.
      if (this.isInCall) return Base.prototype[method].apply(this, args);
      counts.objectRequests++;
      const { promise, resolve } = Promise.withResolvers();
      this.keepActive(promise);
      if (method === "report") runs.get(args[0].id)?.(promise);
      this.isInCall = true;
      const result = Base.prototype[method].apply(this, args);
      this.isInCall = false;
      return result.finally(resolve);
    };
  }
  return Counted;
}

// A call of `ring` is counted as the `alarm` that it leads to.
export const Execution = counted(built.Execution, ["call", "alarm"]);
export const Indexer = counted(built.Indexer, ["report", "passOn", "watch", "alarm"]);

let watchingIndex = false;

export default {
  fetch(request, env, context) {
    if (!watchingIndex) {
      watch(Object.getPrototypeOf(env.DB), "batch", async (results) => {
        for (const { meta } of await results) counts.rowsWritten += meta.rows_written;
      });
    }
    watchingIndex = true;
    return request.url.endsWith("/counts") ? Response.json(counts) : worker.fetch(request, env, context);
  },
};
