import { existsSync, realpathSync } from 'node:fs';
import { isAbsolute, join, posix, relative, resolve, sep } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { stripVTControlCharacters } from 'node:util';
import type { Result } from '../../base/results';

import { briefOf } from '../../verdict/excerpt';
import type { Told } from '../../verdict/readers/reader';
import { entriesOf, textOrNothing } from '../../workspace/files/disk';
import { projectFiles } from '../../workspace/search/find';

/** Makes results the same in whichever folder their check ran. */
export class Locator {
  private readonly roots: string[];
  private readonly prefixes: string[];
  private filesByName?: Map<string, string[]>;

  constructor(
    private readonly root: string,
    workspace: string,
  ) {
    this.roots = [...new Set([root, existsSync(root) ? realpathSync.native(root) : root, workspace])];
    const longestFirst = this.roots.toSorted((a, b) => b.length - a.length);
    this.prefixes = longestFirst.flatMap((some) => [`${pathToFileURL(some).href}/`, some + sep]);
  }

  /** `folder` is where the tool ran. */
  async place(told: Told[], folder: string): Promise<Result[]> {
    const files = new Map<string, string | undefined>();
    const packages = new Map<string, Map<string, Pick<Result, 'file' | 'line'>>>();
    const results: Result[] = [];
    for (const { kind, name, outcome, file: given, line, message, goPackage, isGuess } of told) {
      if (given && !files.has(given)) files.set(given, await this.find(given, folder));
      if (goPackage && !packages.has(goPackage)) packages.set(goPackage, await this.goTests(goPackage, folder));
      if (isGuess && !files.get(given ?? '')) continue;
      const declared = goPackage ? packages.get(goPackage)?.get(name.replace(/\/.*/, '')) : undefined;
      const file = given ? (files.get(given) ?? this.shorten(given)) : declared?.file;
      const result: Result = { kind, name: name === given && file ? file : this.shorten(name), outcome };
      if (file) result.file = file;
      if (line ?? declared) result.line = line ?? declared?.line;
      if (message && outcome === 'failed') result.message = briefOf(this.shorten(stripVTControlCharacters(message)));
      results.push(result);
    }
    return results;
  }

  /** Text with its paths from the checkout's root. */
  shorten(text: string): string {
    return this.prefixes.reduce((rest, prefix) => rest.replaceAll(prefix, ''), text);
  }

  /** A script may have run the tool in any folder, so the end of a path is enough. */
  private async find(given: string, folder: string): Promise<string | undefined> {
    const path = given.startsWith('file:///') ? fileURLToPath(given) : given;
    const found = [resolve(folder, path), resolve(this.root, path)].find((some) => existsSync(some));
    if (found) {
      const fromRoots = this.roots.map((root) => relative(root, found));
      return (fromRoots.find((some) => !some.startsWith('..')) ?? relative(this.root, found)).replaceAll(sep, '/');
    }
    if (isAbsolute(path)) return undefined;
    const tail = posix.normalize(path.replaceAll('\\', '/'));
    const endings = tail.endsWith('.java') ? ['.java', '.kt', '.groovy', '.scala'] : ['.java'];
    const matches = await Promise.all(endings.map((ending) => this.endingIn(tail.replace(/\.java$/, ending))));
    const [first, second] = matches.flat();
    return second ? tail : first;
  }

  private async endingIn(tail: string): Promise<string[]> {
    if (!this.filesByName) {
      const byName = new Map<string, string[]>();
      for (const file of await projectFiles(this.root)) {
        const name = posix.basename(file);
        if (!byName.get(name)?.push(file)) byName.set(name, [file]);
      }
      this.filesByName = byName;
    }
    return (this.filesByName.get(posix.basename(tail)) ?? []).filter((file) => `/${file}`.endsWith(`/${tail}`));
  }

  /** Where each test function of a Go package is declared. */
  private async goTests(name: string, folder: string): Promise<Map<string, Pick<Result, 'file' | 'line'>>> {
    const modules = (await this.endingIn('go.mod')).flatMap((file) => {
      const module = /^module\s+"?([^\s"]+)/m.exec(textOrNothing(join(this.root, file)))?.[1] ?? '';
      return `${name}/`.startsWith(`${module}/`) ? [join(this.root, file, '..', name.slice(module.length))] : [];
    });
    // The module may begin above the workspace.
    const tails = name.split('/').map((_, n, all) => join(folder, ...all.slice(n + 1)));
    const home = [...modules, ...tails].find((some) => existsSync(some)) ?? folder;
    const tests = new Map<string, Pick<Result, 'file' | 'line'>>();
    for (const entry of entriesOf(home).filter((some) => some.name.endsWith('_test.go'))) {
      const file = await this.find(entry.name, home);
      for (const [index, text] of textOrNothing(join(home, entry.name)).split('\n').entries()) {
        const declared = /^func ([^\s(]+)\(/.exec(text);
        if (declared?.[1]) tests.set(declared[1], { file, line: index + 1 });
      }
    }
    return tests;
  }
}
