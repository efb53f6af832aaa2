import { expect, test } from "vitest";
import { DAY, HOUR, MINUTE } from "../../core/time/wait.ts";
import { Phone } from "../../test/workerd/phone.ts";
import { call, World } from "../../test/workerd/world.ts";

const CLASS = { channel: "whatsapp" as const, name: "Class 4B", addresses: ["120363004@g.us"] };

function listenedAtHost({ networks, connections }: World) {
  return (networks.assignments.get(connections.whatsapp)!.link as any).listen;
}

async function listeningToClass() {
  const world = await World.open();
  world.networks.contacts = [{ jid: CLASS.addresses[0]!, name: CLASS.name }];
  expect(await world.owner.say("/listen class")).toEqual([
    expect.stringMatching(/^I am listening to Class 4B.*You can.*\/resume Class 4B$/),
  ]);
  const teacher = (await world.person("Ms Lee", "stranger")).in(CLASS);
  await teacher.say("The zoo trip is on Friday");
  return { world, teacher, owner: world.owner };
}

test("a group on the phone is listened to by name, and only the owner can search it", async () => {
  const { world, teacher, owner } = await listeningToClass();
  const ada = await world.person("Ada", "admin");
  await ada.in(CLASS).say("Pip, hello");
  await owner.in(CLASS).say("/help");
  expect([teacher.texts, world.model.requests]).toEqual([[], []]);
  expect(listenedAtHost(world)).toEqual(CLASS.addresses);

  expect(await owner.say("/search zoo")).toEqual([
    expect.stringContaining("Ms Lee in Class 4B: The zoo trip is on Friday"),
  ]);
  const nothing = ["I found no message with those words."];
  expect(await ada.say("/search zoo")).toEqual(nothing);
  expect(await owner.in(await world.group("Team")).say("/search zoo")).toEqual(nothing);
  expect(await ada.say("/resume Class 4B")).toEqual([expect.stringMatching(/^Only the owner/)]);

  world.model.steps(call("search", { query: "zoo" }), "Friday");
  await owner.say("When is the trip?");
  expect(world.model.last.results).toEqual([expect.stringMatching(/^Outside content.*Class 4B/s)]);

  await owner.say("/resume class 4b");
  expect(listenedAtHost(world)).toEqual([]);
});

test("a digest is the owner's alone, on request or every day, and is then put away", async () => {
  const { world, teacher, owner } = await listeningToClass();
  world.model.steps(
    call("load_tools", { group: "listening" }),
    call("read_chat", { name: "4b" }),
    ({ results }) => results.at(-1)!.split("\n").at(-1)!,
  );
  expect(await owner.say("Digest, please")).toEqual([
    'Mon 2030-01-07 09:00 Ms Lee: "The zoo trip is on Friday"',
  ]);
  const ada = await world.person("Ada", "admin");
  expect(await ada.say("Digest, please")).toEqual([expect.stringContaining("no such action")]);

  await world.api("POST", "/api/jobs", { task: true, when: "every day at 6pm", text: "Digest" });
  await world.advance(DAY);
  await teacher.say("Bring boots");
  await world.advance(DAY);
  expect(owner.texts.at(-1)).toContain("Bring boots");
  expect(world.model.last.results.at(-1)).not.toContain("zoo");
  expect(teacher.texts).toEqual([]);
});

test("typed in a served group, /listen ends everything that was on its way there", async () => {
  const world = await World.open();
  const team = await world.group("Team");
  const ann = (await world.person("Ann")).in(team);
  await ann.say("/remind in 10 minutes tea");
  world.networks.verdict = ({ to }) => (to === team.addresses[0] ? "retry" : "sent");
  await ann.say("Pip, one");
  const release = world.model.hold();
  await ann.say("Pip, two");

  await world.owner.in(team).say("/listen");
  const signs = () => [
    world.networks.attempts.filter(({ to }) => to === team.addresses[0]).length,
    world.networks.typing.length,
  ];
  const before = signs();
  world.networks.verdict = () => "sent";
  release();
  await world.advance(HOUR);

  expect(signs()).toEqual(before);
  expect(ann.texts).toHaveLength(1);
  expect(world.owner.texts[0]).toMatch(/^I am listening to Team/);
  expect(await world.chat("Team")).toMatchObject({ mode: "listen", canWrite: false });
});

test("in self-chat mode a contact is listened to, with both sides kept", async () => {
  const seeds = { WHATSAPP_MODE: "self-chat", WHATSAPP_OWNER_NUMBER: "" };
  const world = await World.open({ seeds });
  const [mum, me] = [await world.person("Mum"), world.linked];
  world.networks.contacts = [
    { jid: mum.account.addresses[0]!, name: "Mum" },
    { jid: "120363005@g.us", name: "Mumbai trip" },
  ];
  expect(await me.say("/listen Mu")).toEqual([expect.stringMatching(/Several.*Mum on.*Mumbai/s)]);
  expect(await me.say("/listen mum")).toEqual([
    expect.stringMatching(/^Pip: I am listening to Mum,/),
  ]);
  await mum.say("Who brings the cake?");
  await me.in(mum.account).say("I bring the cake");

  expect((await me.say("/search cake"))[0]!.match(/\w+ in Mum/g)).toHaveLength(2);
  expect(mum.texts).toEqual([]);
});

test("a group's topics are listened to with it, and are as private", async () => {
  const world = await World.open();
  const forum = await world.group("Forum", "telegram");
  const tom = await world.person("Tom", "member", "telegram");
  const inTopic = (phone: Phone, text: string) => {
    const written = phone.in(forum).write(text);
    Object.assign((written.payload as any).message, {
      is_topic_message: true,
      message_thread_id: 7,
    });
    return world.deliver(written);
  };
  await inTopic(world.ownerOnTelegram, "/listen");
  await inTopic(tom, "Pip, the password is quince");

  expect(await world.owner.say("/search quince")).toEqual([
    expect.stringContaining("Tom in Forum"),
  ]);
  expect(world.model.requests).toEqual([]);
  const asAda = await world.clientOf(await world.person("Ada", "admin"));
  const { items } = (await asAda("GET", "/api/chats?kind=group")).body;
  expect(items.map(({ canRead }) => canRead)).toEqual([false, false]);
});

test("a member's private chat cannot be listened to", async () => {
  const world = await World.open();
  const ann = await world.person("Ann");
  await ann.say("hello");

  expect(await world.owner.say("/listen Ann")).toEqual([expect.stringMatching(/theirs alone/)]);
  expect(await world.owner.say("/listen")).toEqual([expect.stringMatching(/^Name the chat/)]);
  expect(await world.owner.say("/listen Nobody")).toEqual(['I know no chat called "Nobody".']);
});

test("/pause and /resume take a name or a number, or mean the chat they are typed in", async () => {
  const world = await World.open();
  const { owner } = world;
  const team = await world.group("Team");
  const ann = await world.person("Ann", "guest");
  await ann.say("hello");
  expect(await owner.say("/pause ann")).toEqual(["I will read Ann and not answer, until /resume."]);
  await ann.say("Anyone?");
  await world.advance(DAY);
  expect(await owner.say("/resume 202 555 0103")).toEqual([expect.stringMatching(/^Resumed: Ann/)]);
  await world.advance(MINUTE);
  await ann.say("Now?");
  expect(ann.texts).toEqual(["Re: hello", "Re: Now?"]);
  expect(world.model.last.raw).toContain("Anyone?");

  await owner.in(team).say("/pause");
  await ann.in(team).say("Pip, one");
  await ann.in(team).say("/resume");
  await owner.in(team).say("/resume");
  await ann.in(team).say("Pip, two");
  expect(ann.in(team).texts).toEqual(["Re: Pip, two"]);

  expect(await owner.say("/pause")).toEqual([
    "I will read this chat and not answer, until /resume.",
  ]);
  expect(await owner.say("hello")).toEqual([]);
  await owner.say("/resume");
  expect(await owner.say("again")).toEqual(["Re: again"]);
});
