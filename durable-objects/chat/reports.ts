import type { JobRun, Report } from "../../core/delivery.ts";
import type { Reason } from "../../core/policy/admission.ts";
import type { Chore } from "../../features/chore.ts";
import type { Store } from "../../features/store.ts";

/** What a chat has yet to tell its workspace. It is queued with the write that it is about. */
export class Reports implements Chore {
  constructor(
    private readonly store: Store,
    private readonly deliver: (reports: Report[]) => Promise<void>,
  ) {}

  add(report: Report): void {
    this.store.run("INSERT INTO reports (report) VALUES (?)", JSON.stringify(report));
  }

  decision(key: string, reason: Reason, sender?: string): void {
    this.add({ kind: "decision", key, reason, sender });
  }

  alert(topic: string, text: string, oncePerMs: number): void {
    this.add({ kind: "alert", topic, text, oncePerMs });
  }

  job(run: JobRun, failure?: Reason): void {
    this.add({ kind: "job", run, failure });
  }

  due(): number | undefined {
    return this.store.one("SELECT 1 FROM reports LIMIT 1") ? 0 : undefined;
  }

  async work(): Promise<void> {
    const query = "SELECT seq, report FROM reports ORDER BY seq LIMIT 100";
    const rows = this.store.all<{ seq: number; report: string }>(query);
    await this.deliver(rows.map(({ report }) => JSON.parse(report)));
    this.store.run("DELETE FROM reports WHERE seq <= ?", rows.at(-1)?.seq);
  }
}
