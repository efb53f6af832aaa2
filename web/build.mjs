/** Builds the dashboard into dist/web. wrangler runs this, with whichever Node is on the PATH. */
import { mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { basename, extname } from "node:path";
import { build } from "esbuild";

const FOLDER = "dist/web";

const { outputFiles } = await build({
  entryPoints: ["web/main.tsx", "web/styles/main.css", "web/icon.svg"],
  outdir: `${FOLDER}/assets`,
  entryNames: "[name]-[hash]",
  loader: { ".svg": "copy", ".woff2": "file" },
  bundle: true,
  minify: true,
  format: "esm",
  target: ["chrome123", "firefox128", "safari17.5"],
  write: false,
});

const names = outputFiles.map(({ path }) => basename(path));
await mkdir(`${FOLDER}/assets`, { recursive: true });
for (const { path, contents } of outputFiles) await writeFile(path, contents);
for (const name of await readdir(`${FOLDER}/assets`)) {
  if (!names.includes(name)) await rm(`${FOLDER}/assets/${name}`, { force: true });
}

const page = (await readFile("web/index.html", "utf8")).replace(
  /"\.\/[\w/]+(\.\w+)"/g,
  (_, extension) =>
    `"/assets/${names.find((name) => extname(name) === extension.replace("tsx", "js"))}"`,
);
await writeFile(`${FOLDER}/index.html`, page);
