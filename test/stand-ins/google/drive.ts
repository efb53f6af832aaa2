import { Buffer } from "node:buffer";
import { type Context, Hono } from "hono";
import PostalMime from "postal-mime";
import * as z from "zod";
import { allowing, type Api, ApiError, bodyOf, found, must, nextId, pageOf } from "./rules.ts";
import type { DriveFile } from "./user.ts";

const STRING = /'((?:[^'\\]|\\['\\])*)'/g;

const reader = (c: Context<Api>) => allowing(c, "drive", "drive.readonly");
const fileOf = (c: Context<Api>) =>
  found(reader(c).files.find(({ id }) => id === c.req.param("id")));
const textOf = ({ tabs, bytes = new Uint8Array() }: DriveFile) =>
  tabs?.join("") ?? new TextDecoder().decode(bytes);

/** Terms joined by `and` and `or`, with one level of brackets. */
function matches(file: DriveFile, query: string) {
  const strings: string[] = [];
  const shape = query.replace(
    STRING,
    (_, it) => `$${strings.push(it.replace(/\\(.)/g, "$1")) - 1}`,
  );
  const holds = (term: string) => {
    const value = strings[Number(/\$(\d+)/.exec(term)?.[1])]!;
    const outcome = {
      "trashed = false": () => !file.trashed,
      "name contains $": () => file.name.includes(value),
      "fullText contains $": () => textOf(file).includes(value),
      "mimeType = $": () => file.mimeType === value,
      "$ in parents": () => file.parents?.includes(value),
    }[term.replace(/\d+/, "")];
    must(outcome, "Invalid Value");
    return outcome();
  };
  const groups = shape.split(" and ").map((it) => it.replace(/^\((.*)\)$/, "$1").split(" or "));
  return groups.map((terms) => terms.map(holds).some(Boolean)).every(Boolean);
}

/** Without `fields`, Drive gives little. */
function resourceOf(file: DriveFile, fields = "id,name,mimeType") {
  const whole = {
    ...file,
    size: file.bytes && String(file.bytes.length),
    modifiedTime: new Date().toISOString(),
    webViewLink: `https://drive.google.com/file/d/${file.id}/view`,
  };
  const names: string[] = fields.match(/\w+/g)!;
  return Object.fromEntries(Object.entries(whole).filter(([name]) => names.includes(name)));
}

export const drive = new Hono<Api>()
  .get("/drive/v3/files", (c) => {
    const { q, orderBy, fields } = c.req.query();
    if (orderBy && q?.replace(STRING, "").includes("fullText")) {
      throw new ApiError(403, "Sorting is not supported for queries with fullText terms");
    }
    const files = reader(c).files.filter((it) => !q || matches(it, q));
    const page = pageOf(
      c,
      files.map((it) => resourceOf(it, fields)),
      "files",
    );
    return c.json(fields && !fields.includes("nextPageToken") ? { files: page.files } : page);
  })
  .get("/drive/v3/files/:id", (c) => {
    const file = fileOf(c);
    if (c.req.query("alt") !== "media") return c.json(resourceOf(file, c.req.query("fields")));
    if (!file.bytes) throw new ApiError(403, "Use Export", "fileNotDownloadable");
    return new Response(file.bytes);
  })
  .get("/drive/v3/files/:id/export", (c) => {
    const file = fileOf(c);
    if (file.bytes) throw new ApiError(403, "Export only supports Docs", "fileNotExportable");
    must(file.tabs && c.req.query("mimeType") === "text/plain", "Conversion is not supported");
    return c.text(`\ufeff${textOf(file)}`);
  })
  .put("/upload/drive/v3/files", async (c) => {
    const user = allowing(c, "drive", "drive.file");
    const { name, mimeType } = found(user.uploads.get(c.req.query("upload_id")!));
    const bytes = new Uint8Array(await c.req.arrayBuffer());
    return c.json(resourceOf(user.addFile(name, { mimeType, bytes }), c.req.query("fields")));
  })
  .post("/upload/drive/v3/files", async (c) => {
    const user = allowing(c, "drive", "drive.file");
    const type = c.req.header("content-type") ?? "";
    if (c.req.query("uploadType") === "resumable") {
      const { name } = await bodyOf(c, z.strictObject({ name: z.string() }));
      const session = nextId();
      user.uploads.set(session, { name, mimeType: c.req.header("x-upload-content-type")! });
      return c.body(null, 200, { location: `${c.req.url}&upload_id=${session}` });
    }
    must(c.req.query("uploadType") === "multipart", "Invalid upload type");
    const boundary = /^multipart\/related; boundary=(\S+)$/.exec(type)?.[1];
    must(boundary, "The body must be multipart/related");
    const body = Buffer.from(await c.req.arrayBuffer()).toString("latin1");
    const [before, ...parts] = `\r\n${body}`.split(`\r\n--${boundary}`);
    must(!before && parts.length === 3 && parts[2]!.trim() === "--", "There must be two parts");
    const [metadata, media] = parts.map((it) =>
      Buffer.from(it.slice(it.indexOf("\r\n\r\n") + 4), "latin1"),
    );
    const { headers } = await PostalMime.parse(parts[1]!.slice(2, parts[1]!.indexOf("\r\n\r\n")));
    must(headers.length === 1 && headers[0]!.key === "content-type", "The media needs one header");
    must(media!.length <= 5 * 2 ** 20, "A multipart upload is for 5 MB or less");
    const { name, parents } = JSON.parse(metadata!.toString());
    const file = user.addFile(name, {
      parents,
      mimeType: headers[0]!.value,
      bytes: new Uint8Array(media!),
    });
    return c.json(resourceOf(file, c.req.query("fields")));
  });
