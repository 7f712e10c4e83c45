import { existsSync, readFileSync, statSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { dirname, join, relative, resolve } from 'node:path';
import picomatch from 'picomatch';
import { formatBytes, messageOf } from '../../base/text';
import { readJUnit } from '../../verdict/readers/junit';
import { gradle, maven } from '../../verdict/readers/jvm';
import { type Heard, matches } from '../../verdict/readers/reader';
import { type Evidence, together } from '../../verdict/readers/readers';
import { readSarif } from '../../verdict/readers/sarif';
import { MAX_READ_BYTES } from './strict-shell';

const BUILD_REPORTS = '**/{target/{surefire,failsafe}-reports,build/test-results/*}/TEST-*.xml';

/** The reports that a check writes into its checkout. Those of earlier runs lie there too. */
export class ReportFiles {
  private constructor(
    private readonly root: string,
    private readonly glob: string | undefined,
    /** When each file was last written, as far as this run has seen. */
    private readonly stamps: Map<string, string>,
    private readonly builds: boolean,
  ) {}

  static async before(root: string, words: string[], glob?: string): Promise<ReportFiles> {
    const builds = !glob && words.some((word) => maven.programs.test(word) || gradle.programs.test(word));
    const paths = glob || builds ? await matching(root, glob ?? BUILD_REPORTS) : [];
    return new ReportFiles(root, glob, new Map(paths.map((path) => [path, stampOf(path)])), builds);
  }

  /** What the step's own `report` tells, or why it cannot be trusted. */
  async named(output: string, hasFailed: boolean): Promise<{ named?: Heard; badReport?: string }> {
    if (!this.glob) return {};
    const paths = await matching(this.root, this.glob);
    const fresh = this.current(paths, output);
    if (paths.length === 0) return { badReport: `its report ${this.glob} was not written` };
    if (fresh.length === 0) return { badReport: `its report ${this.glob} is stale: this run did not write it` };
    const heard: Heard[] = [];
    for (const path of fresh) {
      try {
        heard.push(await readNamed(path, hasFailed));
      } catch (error) {
        return { badReport: `its report ${relative(this.root, path)} ${messageOf(error)}` };
      }
    }
    return { named: together(heard) };
  }

  /** What Maven or Gradle wrote. Each report is given once. */
  async ofBuildTools({ output, text }: { output: string; text: string }): Promise<Evidence['reports']> {
    if (!this.builds || !/\b(?:mvn|gradle)|^(?:\[\w+\] )?BUILD [A-Z]+/m.test(`${text}\n${output}`)) return [];
    const paths = this.current(await matching(this.root, BUILD_REPORTS), output);
    return paths.map((path) => {
      this.stamps.set(path, stampOf(path));
      return { runner: /test-results/.test(path) ? gradle.name : maven.name, text: readReport(path) ?? '' };
    });
  }

  /** Those that this run wrote. Gradle also vouches for the old reports of a task that is up to date. */
  private current(paths: string[], output: string): string[] {
    const vouched = matches(output, /^> Task (\S*):(\w+) UP-TO-DATE$/).map(([project, task]) =>
      join(project.replaceAll(':', '/') || this.root, 'build', 'test-results', task),
    );
    return paths.filter(
      (path) => this.stamps.get(path) !== stampOf(path) || vouched.some((end) => dirname(path).endsWith(end)),
    );
  }
}

/** Nothing if it is too large. */
export function readReport(path: string): string | undefined {
  if (statSync(path).size > MAX_READ_BYTES) return undefined;
  const bytes = readFileSync(path);
  return new TextDecoder(bytes[0] === 0xff ? 'utf-16le' : 'utf-8').decode(bytes);
}

async function readNamed(path: string, hasFailed: boolean): Promise<Heard> {
  const text = readReport(path)?.trim();
  if (text === undefined) throw new Error(`is larger than ${formatBytes(MAX_READ_BYTES)}`);
  if (!text) throw new Error('is empty');
  return text.startsWith('{') ? readSarif(text, hasFailed) : readJUnit(text);
}

function stampOf(path: string): string {
  const { mtimeMs, ino, size } = statSync(path);
  return [mtimeMs, ino, size].join();
}

/** Reports lie in ignored folders, which the project's own walk leaves out. */
async function matching(root: string, glob: string): Promise<string[]> {
  const { base, glob: rest } = picomatch.scan(glob.replaceAll('\\', '/'));
  const start = resolve(root, base);
  if (!existsSync(start)) return [];
  if (statSync(start).isFile()) return [start];
  const isMatch = picomatch(rest || '*.{xml,sarif}', { dot: true });
  const below = async (folder: string): Promise<string[]> => {
    const paths: string[] = [];
    for (const entry of await readdir(join(start, folder), { withFileTypes: true }).catch(() => [])) {
      const path = folder + entry.name;
      if (entry.isFile() && isMatch(path)) paths.push(join(start, path));
      const isEntered =
        entry.isDirectory() && rest.includes('/') && !/^(?:node_modules|\.git|classes)$/.test(entry.name);
      if (isEntered) paths.push(...(await below(`${path}/`)));
    }
    return paths;
  };
  return (await below('')).sort();
}
