import { draw } from "../../../core/model/media.ts";
import { Refusal } from "../../../core/refusal.ts";
import { imageType } from "../../../features/media/formats.ts";
import type { ChatMedia } from "../../../features/media/services.ts";
import type { Payer } from "../../../features/budget/budget.ts";
import type { Parts } from "../parts.ts";
import { checkMaySend, fileService } from "./file-service.ts";
import { paidCall } from "./paid-call.ts";
import { pieceOf, readFile } from "./reader.ts";
import { TurnFiles } from "./turn-files.ts";

/** What `read_file`, `make_image` and `/voice` do, for inbox event `seq`. */
export function mediaService(parts: Parts, seq: number): ChatMedia {
  const { files, turns } = parts;
  const payerOf = (person: string): Payer => {
    const turn = turns.open;
    return { person, job: turn?.id === seq ? turn.job?.id : undefined };
  };

  return {
    hasFiles: () => files.hasAny,
    setVoice: ({ person }, isOn) => parts.voice.set(person.id, isOn),

    async open({ actor, signal }, id, piece) {
      const file = files.inReach(actor, id);
      const reading = await readFile(parts, file, { payer: payerOf(actor.person.id), signal });
      if ("text" in reading) return pieceOf(reading.text, id, piece);
      const turnFiles = new TurnFiles(parts, seq);
      const known = turnFiles.all().find((it) => it.id === id);
      if (known?.problem) throw new Refusal("invalid", known.problem);
      turnFiles.checkRoomFor(id, reading.imageBytes);
      turnFiles.add([{ name: file.name, from: "earlier", ...known, id, shown: "image" }]);
      return "The picture is now shown with their message.";
    },

    async draw(call, prompt, caption) {
      const made = files.madeBy(call.id);
      if (made) {
        files.enclose(made.id, seq, caption);
        return made.id;
      }
      await checkMaySend(parts, seq);
      const order = { use: "image", payer: payerOf(call.actor.person.id), units: 1 } as const;
      const bytes = await paidCall(parts, order, (target) => draw(target, prompt, call.signal));
      const mime = imageType(bytes);
      if (!mime) throw new Refusal("invalid", "The image model did not give a picture.");
      const name = mime.replace("/", ".");
      return fileService(parts, seq).send(call, { bytes, name, mime, caption });
    },
  };
}
