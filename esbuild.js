// Bundles the surfaces into dist/. Code behind a dynamic import lands in a chunk of its own, so that a provider's SDK
// is read only when it is called. esbuild splits only ES modules and the editor loads only CommonJS: hence two passes.
// The command is one file but for its libraries, since finding and linking a hundred chunks was a third of a short run.
const { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } = require('node:fs');
const Module = require('node:module');
const { dirname, join, relative, resolve } = require('node:path');
const { setFlagsFromString } = require('node:v8');
const { Script } = require('node:vm');
const esbuild = require('esbuild');

const watch = process.argv.includes('--watch');
const shared = { platform: 'node', target: 'node20.19', minify: !watch };
const entries = {
  index: 'src/index.ts',
  cli: 'src/cli/bytecode.ts',
  hook: 'src/cli/hook.ts',
  extension: 'src/extension/main.ts',
  'local-worker': 'src/core/providers/local/worker.ts',
};

/** The large libraries, which the command shares with the other surfaces and reads only if it needs them. */
const LIBRARY = /^(@|zod$)/;
const chunkOf = (library) => `chunks/${library.replace('@', '').replaceAll('/', '-')}`;

for (const name of readdirSync('src', { recursive: true }).filter((some) => some.endsWith('.ts'))) {
  for (const [, library] of readFileSync(join('src', name), 'utf8').matchAll(/(?:from |import\()'([^']+)'/g))
    if (LIBRARY.test(library)) entries[chunkOf(library)] = library;
}

async function writeAsCommonJs({ path, text }) {
  const { code } = await esbuild.transform(text, {
    ...shared,
    format: 'cjs',
    supported: { 'dynamic-import': false },
    sourcemap: watch && 'inline',
  });
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, code, { mode: code.startsWith('#!') ? 0o755 : 0o644 });
}

/** The bundle holds other people's code, so it carries their licences. */
function writeLicences(...metafiles) {
  const paths = metafiles.flatMap(({ inputs }) => Object.keys(inputs));
  const folders = paths.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []);
  const notices = [...new Set(folders)].sort().map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
    const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
    return [`${name} ${version} (${license})`, ...files.map((file) => readFileSync(join(folder, file), 'utf8'))].join(
      '\n\n',
    );
  });
  writeFileSync('dist/licences.txt', notices.join('\n\n---\n\n'));
}

/** For src/cli/bytecode.ts: the command, with all its functions compiled. */
function writeBytecode() {
  setFlagsFromString('--no-lazy');
  const script = new Script(Module.wrap(readFileSync('dist/command.js', 'utf8')));
  // V8 refuses bytecode that was written under other flags.
  setFlagsFromString('--lazy');
  writeFileSync(`dist/command-${process.version}-${process.platform}-${process.arch}.bin`, script.createCachedData());
}

const commonJs = {
  name: 'commonjs',
  setup(build) {
    build.onStart(() => void (watch && console.log('build started')));
    build.onEnd(async ({ outputFiles = [], metafile }) => {
      rmSync('dist', { recursive: true, force: true });
      if (outputFiles.length > 0) {
        const [command] = await Promise.all([esbuild.build(commandOptions), ...outputFiles.map(writeAsCommonJs)]);
        writeLicences(metafile, command.metafile);
        if (!watch) writeBytecode();
      }
      if (watch) console.log('build finished');
    });
  },
};

/** The SDKs keep all of zod alive, and its translations would be read at every start. */
const englishZod = {
  name: 'english-zod',
  setup(build) {
    const contents = "export { default as en } from './en.js';";
    build.onLoad({ filter: /zod[\\/]v4[\\/]locales[\\/]index\.js$/ }, () => ({ contents }));
  },
};

/** The parts of zod that the core uses. To use another without listing it fails the build. */
const ZOD_PARTS = `array boolean enum int lazy literal number object preprocess prettifyError record strictObject string
  toJSONSchema union unknown url`.split(/\s+/);

/** For the same reason the core has a copy of zod to itself, which is half the size. */
const leanZod = {
  name: 'lean-zod',
  setup(build) {
    build.onResolve({ filter: /^zod$/ }, ({ importer }) =>
      importer.startsWith(resolve('src', 'core'))
        ? { path: resolve('node_modules/zod/index.js'), suffix: '?core' }
        : undefined,
    );
    build.onLoad({ filter: /zod[\\/]index\.js$/ }, async ({ suffix }) => {
      if (!suffix) return undefined;
      const stdin = { contents: `export { ${ZOD_PARTS} } from 'zod';`, resolveDir: '.' };
      const { outputFiles } = await esbuild.build({ stdin, bundle: true, format: 'esm', write: false });
      return { contents: outputFiles[0].text };
    });
  },
};

/** Electron's `fs` shows an .asar file as a folder, so a snapshot or a copy would never see its bytes. */
const plainFs = {
  name: 'plain-fs',
  setup(build) {
    build.onResolve({ filter: /^node:fs(\/promises)?$/ }, ({ path, importer }) =>
      importer.startsWith(resolve('src', 'core', 'workspace')) ? { path, namespace: 'plain-fs' } : undefined,
    );
    build.onLoad({ filter: /./, namespace: 'plain-fs' }, ({ path }) => {
      const fs = "(process.versions.electron ? require('original-fs') : require('node:fs'))";
      return { contents: `module.exports = ${fs}${path.endsWith('promises') ? '.promises' : ''};` };
    });
  },
};

/**
 * esbuild loads with a module all that it re-exports. So each file of the terminal and MCP gets a front door of its own,
 * with only the names that it imports. The editor loads the core in one piece, and its files share a door,
 * but for the one that every window loads at start-up.
 */
const frontDoor = {
  name: 'front-door',
  setup(build) {
    const editor = resolve('src', 'extension');
    const sharesDoor = (file) => file.startsWith(editor) && !file.endsWith('has-runs.ts');
    const door = resolve('src', 'core', 'index.ts');
    build.onResolve({ filter: /^[./]+\/core$/ }, ({ importer }) =>
      !importer.startsWith(resolve('src'))
        ? undefined
        : { path: door, suffix: `?${relative('.', sharesDoor(importer) ? editor : importer)}` },
    );
    build.onLoad({ filter: /core[\\/]index\.ts$/ }, ({ suffix }) => {
      const user = suffix.slice(1);
      const files = user.endsWith('.ts')
        ? [user]
        : readdirSync(user, { recursive: true }).map((name) => join(user, name));
      const texts = files.filter((file) => file.endsWith('.ts')).map((file) => readFileSync(file, 'utf8'));
      const wanted = new Set(
        texts
          .join('')
          .match(/\{[^{}]*\} from '[./]+core'/g)
          .join()
          .match(/\w+/g),
      );
      const isWanted = (specifier) => wanted.has(/\w+$/.exec(specifier.trim())?.[0]) && !/\btype /.test(specifier);
      const contents = readFileSync(door, 'utf8')
        .replace(/^export const (\w+) = onFirstUse[^']*('[^']+')\)\)\.(\w+)[^;]*;/gm, (whole, name, path, own) => {
          if (!isWanted(name)) return '';
          // A command is itself loaded on first use, and a second step would only split it into more chunks.
          return user.startsWith(join('src', 'cli')) ? `export { ${own} as ${name} } from ${path};` : whole;
        })
        .replace(/^export \{([^}]*)\}( from .*)/gm, (_, specifiers, from) => {
          const kept = specifiers.split(',').filter(isWanted);
          return kept.length > 0 ? `export {${kept}}${from}` : '';
        });
      return { contents, loader: 'ts', watchFiles: [door, ...files] };
    });
  },
};

const options = {
  ...shared,
  entryPoints: entries,
  outdir: 'dist',
  chunkNames: 'chunks/[name]-[hash]',
  bundle: true,
  splitting: true,
  format: 'esm',
  mainFields: ['module', 'main'],
  external: ['vscode', 'original-fs'],
  define: { 'import.meta.url': '__filename' },
  sourcemap: watch && 'inline',
  write: false,
  metafile: true,
  logLevel: 'warning',
  logOverride: { 'import-is-undefined': 'error' },
  plugins: [frontDoor, englishZod, leanZod, plainFs, commonJs],
};

const sharedLibraries = {
  name: 'shared-libraries',
  setup(build) {
    build.onResolve({ filter: LIBRARY }, ({ path, importer }) =>
      importer.startsWith(resolve('src')) ? { path: `./${chunkOf(path)}.js`, external: true } : undefined,
    );
  },
};

const commandOptions = {
  ...options,
  entryPoints: { command: 'src/cli/main.ts' },
  splitting: false,
  format: 'cjs',
  supported: { 'dynamic-import': false },
  write: true,
  plugins: [frontDoor, leanZod, sharedLibraries, plainFs],
};

(watch ? esbuild.context(options).then((context) => context.watch()) : esbuild.build(options)).catch((error) => {
  if (!error.errors) console.error(error);
  process.exitCode = 1;
});
