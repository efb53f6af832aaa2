// Preloaded into the host. The test sends pieces of SQL over IPC. Once statements with each have
// come in turn, the process is killed just before the last of them runs.
import { StatementSync } from "node:sqlite";

const { run } = StatementSync.prototype;
let awaited = [];

process.on("message", (pieces) => {
  awaited = pieces;
  process.send("armed");
});

StatementSync.prototype.run = function (...values) {
  if (awaited.length > 0 && this.sourceSQL.includes(awaited[0])) {
    awaited.shift();
    if (awaited.length === 0) process.kill(process.pid, "SIGKILL");
  }
  return run.apply(this, values);
};
