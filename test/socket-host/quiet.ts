import { vi } from "vitest";

/** The log of a host in this process, kept out of the test report. */
export const logged = vi.spyOn(console, "log").mockImplementation(() => {});
