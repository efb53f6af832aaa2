import type { Channels } from "../../channels/index.ts";
import { OWNER, type People } from "../people/people.ts";
import type { Access } from "./access.ts";
import type { ChatRecord, Directory } from "./directory.ts";

interface Parts {
  channels: Channels;
  people: People;
  directory: Directory;
  access: Access;
}

/** What chats are called, in lists and in messages. */
export class Names {
  constructor(private readonly parts: Parts) {}

  /** For a list: "Ann", or "Family". */
  titleOf(chat: ChatRecord): string {
    const { kind, title, person, address, connection } = chat;
    if (kind === "self") return "Your own chat";
    const unnamed = this.parts.channels.of(connection).linking ? address : "Someone";
    const name = title ?? this.#personsName(chat) ?? this.#shownAddress(chat);
    return name ?? (person === OWNER ? "The owner" : unnamed);
  }

  titleAt(connection: string, address: string): string | undefined {
    const chat = this.parts.directory.find(connection, [address]);
    return chat ? this.titleOf(chat) : this.parts.channels.of(connection).linking?.display(address);
  }

  /** For the owner: "Ann (+1 202 555 0142) on WhatsApp". */
  nameOf(chatId: string): string {
    const chat = this.parts.directory.get(chatId);
    if (!chat) return "an unknown chat";
    const { title } = this.parts.channels.of(chat.connection);
    if (chat.kind === "self") return `your own chat on ${title}`;
    if (!chat.person) return `the group ${chat.title ?? chat.address} on ${title}`;
    const [name, shown] = [this.#personsName(chat), this.#shownAddress(chat)];
    return `${name && shown ? `${name} (${shown})` : (name ?? shown ?? "someone")} on ${title}`;
  }

  /** For its own people: "on Telegram", or "in the group Family". */
  placeOf(chatId: string): string {
    const chat = this.parts.directory.get(chatId);
    if (!chat) return "in another chat";
    const { linking, title } = this.parts.channels.of(chat.connection);
    if (!linking) return `in ${title}`;
    if (chat.kind === "group") return `in the group ${chat.title ?? ""}`.trim();
    return `on ${title}`;
  }

  #personsName({ person }: ChatRecord): string | undefined {
    return (person && this.parts.people.get(person)?.name) ?? undefined;
  }

  #shownAddress({ connection, person }: ChatRecord): string | undefined {
    const { name, linking } = this.parts.channels.of(connection);
    const addresses = person ? this.parts.access.addressesOn(name, person) : [];
    return addresses.map((address) => linking?.display(address)).find(Boolean);
  }
}
