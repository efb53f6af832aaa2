/** An object as seen from another one: its methods answer later, and so do those of its parts. */
export type Remote<Target> = {
  [Key in keyof Target]: Target[Key] extends (...input: infer Input) => infer Output
    ? (...input: Input) => Promise<Awaited<Output>>
    : Remote<Target[Key]>;
};
