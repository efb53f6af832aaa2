import type { Reporter, TestModule } from "vitest/node";

/** Ends a run by naming each test that skipped itself with a reason. In CI that fails the run. */
export class LeftOutReporter implements Reporter {
  /** `slow` are the files that this run leaves to `npm run test:slow`. */
  constructor(private readonly slow: string[]) {}

  onTestRunEnd(modules: readonly TestModule[]) {
    if (this.slow.length > 0) console.log(`npm run test:slow runs ${this.slow.length} more files.`);
    const leftOut = modules
      .flatMap((module) => [...module.children.allTests("skipped")])
      .flatMap((test) => {
        const result = test.result();
        return result.state === "skipped" && result.note
          ? [`${test.fullName}: ${result.note}`]
          : [];
      });
    if (leftOut.length === 0) return console.log("No test was left out for want of a program.");
    console.log(["These tests could not run:", ...leftOut].join("\n  "));
    if (process.env.CI) process.exitCode = 1;
  }
}
