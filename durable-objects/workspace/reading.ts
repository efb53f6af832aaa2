import type { Inbound, Party } from "../../core/channel.ts";
import type { ChatEvent, Speaker } from "../../core/delivery.ts";
import { type Command, commandIn, Name, tidyName } from "../../core/policy/addressing.ts";
import type { Connection } from "../../features/connections/connections.ts";
import { COMMAND_NAMES } from "../../features/index.ts";
import { OWNER } from "../../features/people/people.ts";
import type { Parts } from "./parts.ts";

const MAX_QUOTE_LENGTH = 1000;
const MAX_MENTIONS = 50;

/** Reads one event: whether it is meant for the assistant, and what its chat should be told. */
export class Reading {
  readonly isAddressed: boolean;
  readonly #text: string;
  readonly #command: Command | undefined;

  constructor(
    private readonly parts: Parts,
    private readonly connection: Connection,
    private readonly inbound: Inbound,
    private readonly agentName: string,
  ) {
    const { body, chat, mentions = [], forwarded, commandFor } = inbound;
    const name = Name.of(agentName);
    this.#text = this.#withNames("text" in body ? body.text : "");

    // Forwarded words are not the sender's, so they command nothing.
    const isForUs = !commandFor || !connection.self || this.#isSelf({ addresses: [commandFor] });
    const command =
      body.kind === "message" && !forwarded && isForUs
        ? (commandIn(name.strippedFrom(body.text)) ?? commandIn(name.strippedFrom(this.#text)))
        : undefined;
    // In a group, a command that is not ours is probably another bot's.
    const isOurs = command && (chat.audience === "person" || COMMAND_NAMES.has(command.name));
    this.#command = isOurs ? command : undefined;
    this.isAddressed =
      chat.audience === "person" ||
      Boolean(isOurs) ||
      this.#quotesAssistant() ||
      mentions.some((party) => this.#isSelf(party)) ||
      name.isIn(this.#text);
  }

  toEvent(speaker: Speaker, agent: string, wantsAnswer: boolean): ChatEvent | undefined {
    const { key, ref, at, body, chat, forwarded } = this.inbound;
    const { channel } = this.connection;
    const spoken = { key, ref, at, speaker, agent, channel, isInGroup: chat.audience === "group" };
    switch (body.kind) {
      case "message":
        if (this.#command && wantsAnswer) return { ...spoken, ...this.#command, kind: "command" };
        return {
          ...spoken,
          kind: "message",
          text: this.#text,
          quote: this.#quote(),
          forwarded,
          wantsAnswer,
        };
      case "edit":
        return { ...spoken, kind: "revision", target: body.target, text: this.#text, wantsAnswer };
      case "delete":
        return { ...spoken, kind: "revision", target: body.target, wantsAnswer: false };
      default:
        return undefined;
    }
  }

  /** The model is shown names, where the channel writes digits. */
  #withNames(text: string): string {
    const mentions = (this.inbound.mentions ?? []).slice(0, MAX_MENTIONS);
    return mentions
      .filter(({ token }) => token)
      .toSorted((one, other) => other.token.length - one.token.length)
      .reduce(
        (result, it) =>
          result.replaceAll(
            it.token,
            () => `@${this.#isSelf(it) ? this.agentName : this.#nameOf(it)}`,
          ),
        text,
      );
  }

  #quote(): { name: string; text: string } | undefined {
    const { quote } = this.inbound;
    if (!quote) return undefined;
    const name = this.#quotesAssistant()
      ? "you"
      : quote.sender
        ? this.#nameOf(quote.sender)
        : "someone";
    return { name, text: quote.text.slice(0, MAX_QUOTE_LENGTH).toWellFormed() };
  }

  #nameOf(party: Party): string {
    const { people, channels } = this.parts;
    const { linking, name: channel } = channels.of(this.connection.channel);
    const known = this.#isSelf(party) ? people.get(OWNER) : people.peek(channel, party.addresses);
    const shown = party.addresses.map((address) => linking?.display(address)).find(Boolean);
    return known?.name ?? (tidyName(party.name ?? "") || shown || "someone");
  }

  /** On the owner's own number, a reply to what the owner typed is meant for the owner. */
  #quotesAssistant(): boolean {
    const { isOwn, sender } = this.inbound.quote ?? {};
    if (isOwn) return true;
    return !!sender && this.#isSelf(sender) && !this.parts.access.isOwnersAccount(this.connection);
  }

  #isSelf({ addresses }: Party): boolean {
    const self = this.connection.self ?? [];
    return self.some((own) => addresses.includes(own.toLowerCase()));
  }
}
