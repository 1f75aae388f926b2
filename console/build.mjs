// Bundles the console into the folder that the argument names.
import fs from "node:fs";
import path from "node:path";
import process from "node:process";
import zlib from "node:zlib";
import { build } from "esbuild";

const home = path.dirname(path.resolve(process.argv[1]));
const out = path.resolve(process.argv[2]);

fs.rmSync(out, { recursive: true, force: true });
const { metafile } = await build({
  absWorkingDir: home,
  entryPoints: ["src/main.tsx", "src/style.css", "src/icon.svg"],
  loader: { ".svg": "copy" },
  outdir: out,
  entryNames: "[name]-[hash]",
  bundle: true,
  splitting: true,
  format: "esm",
  target: "es2022",
  minify: true,
  metafile: true,
});

// The libraries' licences ask that their notices go with every copy.
const libraries = new Set(
  Object.keys(metafile.inputs).flatMap((file) => /^node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []),
);
const notices = [...libraries].sort().map((library) => {
  const folder = path.join(home, library);
  const licence = fs.readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
  return `${library.replace("node_modules/", "")}\n\n${fs.readFileSync(path.join(folder, licence), "utf8")}`;
});
fs.writeFileSync(path.join(out, "licenses.txt"), notices.join("\n\n"));

const names = fs.readdirSync(out);
for (const name of names) {
  fs.writeFileSync(path.join(out, `${name}.gz`), zlib.gzipSync(fs.readFileSync(path.join(out, name)), { level: 9 }));
}

// Last, since make takes it for the whole.
const page = fs.readFileSync(path.join(home, "src/index.html"), "utf8");
fs.writeFileSync(
  path.join(out, "index.html"),
  page.replace(/\{(\w+)\}/g, (_, stem) => names.find((name) => name.startsWith(`${stem}-`))),
);
