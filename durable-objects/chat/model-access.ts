import type { Clearance } from "../../core/delivery.ts";
import { complete } from "../../core/model/complete.ts";
import type { ModelTarget } from "../../core/model/types.ts";
import type { ModelAccess } from "../../core/turn/ask.ts";
import type { Payer } from "../../features/budget/budget.ts";
import type { Parts } from "./parts.ts";

/** Models whose every call is reserved and settled with the workspace. */
export function modelAccess(
  parts: Parts,
  targets: ModelTarget[],
  payer: Payer,
  onSettled?: (clearance: Clearance) => void,
): ModelAccess {
  return {
    targets,
    complete,
    async reserve({ provider, model }, most) {
      const ticket = await parts.workspace.budget.reserve(payer, { provider, model }, most);
      if ("overBudget" in ticket) return ticket;
      return {
        async settle(settlement) {
          const clearance = await parts.workspace.desk.settle(
            parts.id,
            payer.person,
            ticket,
            settlement,
          );
          onSettled?.(clearance);
        },
      };
    },
  };
}
