import { DurableObject } from "cloudflare:workers";
import { migrated } from "../../db/migrate.ts";
import { writeReports } from "../../db/reports.ts";
import type { IndexerApi, RunReport } from "../../protocol/execution.ts";
import { tellingBoards } from "../board/questions.ts";
import type { Env } from "../env.ts";
import { tellStore } from "../store/reports.ts";
import { Batcher } from "./batcher.ts";
import { SharedAlarm } from "./shared-alarm.ts";

/** Turns the reports of many runs into few writes to D1. It stores none: a run reports until it is acknowledged. */
export class Indexer extends DurableObject<Env> implements IndexerApi {
  readonly #batcher = new Batcher<RunReport>({
    write: async (reports) => {
      const erased = reports.flatMap(({ id, erased, onlyCostsKept }) => (erased || onlyCostsKept ? id : []));
      if (erased.length) await (await import("../workspace/retention.ts")).eraseWorkspacesOf(this.env, erased);
      const d1 = await migrated(this.env.DB);
      if (reports.some(({ error, newTasks }) => error !== undefined || newTasks?.length)) {
        await (await import("./alerts.ts")).announce(this.env, reports);
      }
      await tellingBoards(this.env, reports, () => writeReports(d1, reports));
    },
    probe: () => this.env.DB.prepare("SELECT 1 FROM runs LIMIT 1").run(),
  });

  readonly #alarm = new SharedAlarm(this.ctx.storage, (run) => this.env.EXECUTION.getByName(run).ring());

  async report(report: RunReport, urgent: boolean): Promise<void> {
    // A report that is still with the run's caller would put it back.
    if (report.erased || report.onlyCostsKept) this.#alarm.ignore(report.id);
    if (report.queues || report.usd || report.unpricedCalls) await tellStore(this.env, report);
    await this.#batcher.add(report, urgent);
    if (report.sleepsUntil !== undefined) this.#alarm.letSleep(report.id, report.sleepsUntil);
  }

  async passOn(reports: RunReport[]): Promise<void> {
    await Promise.all(
      reports.filter(({ id }) => this.#alarm.listensTo(id)).map((report) => this.report(report, false)),
    );
  }

  async watch(runs: string[]): Promise<number> {
    return this.#alarm.watch(runs);
  }

  override alarm(): Promise<void> {
    return this.#alarm.ring();
  }

  async lag(): Promise<number> {
    return this.#batcher.lag;
  }

  async hurry(): Promise<void> {
    this.#batcher.hurry();
  }
}
