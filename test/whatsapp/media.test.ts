/** Real audio and files of the largest size, through the whole stack and the socket host. */
import { execFileSync, spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { expect, test } from "vitest";
import { secondsOf } from "../../features/media/formats.ts";
import { startProxy } from "../socket-host/proxy.ts";
import { photo } from "../stand-ins/model/media.ts";
import { imagesOf } from "../stand-ins/model/rules.ts";
import { startTelegram } from "../stand-ins/telegram.ts";
import { until } from "../support/until.ts";
import { startWhatsApp } from "../support/whatsapp.ts";

const HAS_FFMPEG = spawnSync("ffprobe", ["-version"]).status === 0;
const MB = 2 ** 20;

function ffmpeg(command: string, input?: Buffer) {
  const [program, ...words] = command.split(" ");
  return execFileSync(program!, ["-v", "error", ...words], { input });
}

test("voice notes, photos and files go both ways on WhatsApp, and through Telegram's relay", async ({
  skip,
  onTestFinished,
}) => {
  skip(!HAS_FFMPEG, "needs the programs `ffmpeg` and `ffprobe`");
  const telegram = await startTelegram();
  const olga = telegram.user({ name: "Olga" });
  const env = {
    TELEGRAM_API_ROOT: telegram.url,
    TELEGRAM_BOT_TOKEN: telegram.token,
    TELEGRAM_OWNER_ID: String(olga.id),
    TELEGRAM_PROXY: (await startProxy("http")).url,
  };
  const wa = await startWhatsApp({ env });
  onTestFinished(() => wa.close().finally(telegram.close));
  const { owner, model, whatsapp } = wa;
  const [{ id: provider }] = (await wa.api("GET", "/api/providers")).items;
  await wa.api("PATCH", "/api/media-models", { image: { provider, model: "painter", price: 0 } });

  const tone = ffmpeg("ffmpeg -f lavfi -i sine=duration=1.5 -ac 1 -c:a libopus -f ogg -");
  // Without its stated length, it is measured by its packets.
  const unstated = Buffer.from(tone);
  for (let at = 0; at >= 0; at = unstated.indexOf("OggS", at + 1))
    unstated.fill(0, at + 6, at + 14);
  expect(secondsOf(unstated)).toBeCloseTo(1.5, 1);
  const largest = Buffer.concat([photo(""), randomBytes(8 * MB - 4)]);
  const snapshot = Buffer.from(photo("snapshot"));
  model.media.speech = () => tone;
  model.media.picture = () => largest;
  model.media.wordsIn = (audio) => (tone.equals(audio) ? "draw me" : "");
  wa.when("draw me", ({ results }) =>
    results[0]
      ? "Here you are"
      : { calls: [{ name: "make_image", arguments: { prompt: "x", caption: "**You**" } }] },
  );

  await wa.ask(owner, "/voice");
  await owner.send(wa.linked, { imageMessage: await whatsapp.media.upload(snapshot, "image") });
  await owner.send(wa.linked, {
    audioMessage: { ...(await whatsapp.media.upload(tone, "audio")), ptt: true },
  });
  await until(() => wa.replies(owner)[2], "a voice note and an image");
  const [, { content: spoken }, { content: drawn }] = wa.replies(owner) as any;
  expect(imagesOf(model.requests.at(-1)!.body)).toEqual([
    `data:image/jpeg;base64,${snapshot.toString("base64")}`,
  ]);
  expect(spoken.audioMessage).toMatchObject({
    ptt: true,
    seconds: 2,
    mimetype: "audio/ogg; codecs=opus",
  });
  const note = await whatsapp.media.download(spoken.audioMessage, "audio");
  const probed = ffmpeg(
    "ffprobe -show_entries stream=codec_name,channels:format=format_name -of csv=p=0 -",
    note,
  );
  expect(probed.toString().trim().split("\n")).toEqual(["opus,1", "ogg"]);
  expect(drawn.imageMessage.caption).toBe("*You*");
  expect(largest.equals(await whatsapp.media.download(drawn.imageMessage, "image"))).toBe(true);

  await wa.ask(owner, "/voice off");
  const damaged = await whatsapp.media.upload(Buffer.from("lost"), "document");
  whatsapp.media.damage(damaged, "corrupt");
  const understated = {
    ...(await whatsapp.media.upload(Buffer.alloc(20 * MB + 1), "document")),
    fileLength: 1,
  };
  const files = {
    "a.txt": await whatsapp.media.upload(Buffer.from("rent is 900"), "document"),
    "b.txt": damaged,
    "c.txt": understated,
  };
  for (const [fileName, file] of Object.entries(files)) {
    await owner.send(wa.linked, { documentMessage: { ...file, fileName } });
  }
  const { text } = await wa.ask(owner, "sum up");
  expect(text).toMatch(/b\.txt”\. It arrived damaged.*c\.txt”\. The file is over 20 MB/s);
  expect(model.requests.at(-1)!.raw).toContain("rent is 900");

  olga.send("/voice");
  await olga.nextMessage();
  olga.send({ voice: { ...telegram.store(tone, "voice/file_1.oga"), duration: 2 } });
  expect(tone.equals((await olga.nextMessage()).upload!)).toBe(true);
  const picture = await olga.nextMessage();
  expect([picture.text, largest.equals(picture.upload!)]).toEqual(["You", true]);
  expect(telegram.calls.map(({ method }) => method)).toEqual(
    expect.arrayContaining(["sendVoice", "sendPhoto"]),
  );
});
