import * as z from "zod";

export const Email = z
  .string()
  .overwrite((typed) => typed.normalize("NFKC").trim().toLowerCase())
  .max(254, "It is longer than 254 characters.")
  .regex(/^[^\s@\p{C}]+@[^\s@\p{C}]+$/u, "Give an email address, such as ann@example.com.");

/** Taken as typed, spaces included. */
export const Password = z.string().max(1000, "It is longer than 1000 characters.");

export const NewPassword = Password.min(8, "A password needs 8 characters or more.");

export const LinkToken = z.string().trim().max(200).describe("What follows # in the link.");
