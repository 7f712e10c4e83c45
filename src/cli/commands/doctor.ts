import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import {
  addressOf,
  assertSandbox,
  confinement,
  Deadline,
  didYouMean,
  type ErrorCode,
  failureOf,
  findCheckCommand,
  findKey,
  formatBytes,
  formatDuration,
  freeKeptCopies,
  getFailureLessonStore,
  homePath,
  isLocalModelReady,
  isSurfaceError,
  KEPT_COPIES,
  knownFlakes,
  listed,
  listKeptCopies,
  listModelsOf,
  listPipelines,
  loadSettings,
  nameOf,
  oneLine,
  openProvider,
  plural,
  type Provider,
  ProviderFault,
  readGates,
  runsFolder,
  type Settings,
  splitModel,
  TimedOut,
} from '../../core';
import type { Outcome } from '../outcome';
import { paintStatus, table } from '../style';
import type { Terminal } from '../terminal';
import { isWritable } from '../writable';
import { describeGate, stoppedModelsOf } from './gate';

const AGENT_START_MS = 120_000;

/** `code` is set where a run could not work. */
interface Finding {
  status: 'ok' | 'warning' | 'failed';
  detail: string;
  code?: ErrorCode;
}

const ok = (detail: string): Finding => ({ status: 'ok', detail });
const warning = (detail: string): Finding => ({ status: 'warning', detail });
const failed = (code: ErrorCode, detail: string): Finding => ({ status: 'failed', detail, code });

/** Looks at all that a run depends on. It spends nothing: providers are only asked for their lists of models. */
export async function doctor({ freeCopies = false }, { signal }: Terminal): Promise<Outcome> {
  const examinations: Record<string, () => Finding[] | Promise<Finding[]>> = {
    node,
    config,
    pipelines,
    models: () => models(signal),
    sandbox,
    gate,
    tests,
    flaky,
    lessons,
    copies: () => copies(freeCopies),
  };
  const checks = [];
  for (const [name, examine] of Object.entries(examinations)) {
    checks.push(...(await findingsOf(examine)).map((finding) => ({ name, ...finding })));
  }
  signal.throwIfAborted();
  const faults = checks.filter(({ code }) => code);
  const message = `Something is wrong with: ${[...new Set(faults.map(({ name }) => name))].join(', ')}.`;
  return {
    result: { checks },
    lines: table(checks.map(({ name, status, detail }) => [paintStatus(status), name, detail])),
    error: faults[0]?.code && { code: faults[0].code, message, hint: faults[0].detail, retryable: false },
  };
}

async function findingsOf(examine: () => Finding[] | Promise<Finding[]>): Promise<Finding[]> {
  try {
    return await examine();
  } catch (error) {
    if (!isSurfaceError(error)) throw error;
    return [failed(error.code, oneLine(`${error.message} ${error.hint}`, 600))];
  }
}

function node(): Finding[] {
  const [major = 0, minor = 0] = process.versions.node.split('.').map(Number);
  const isRecent = major > 20 || (major === 20 && minor >= 19);
  return [
    isRecent
      ? ok(process.version)
      : failed('dependency_missing', `${process.version} is too old. Install 20.19 or later.`),
  ];
}

function config(): Finding[] {
  const path = homePath('config.json');
  const { mode } = loadSettings();
  if (!isWritable(homePath('runs'), 'folder')) {
    return [
      failed('path_not_allowed', `Runs cannot be recorded in ${homePath()}. Make it writable, or set DARN_HOME.`),
    ];
  }
  return [ok(`${existsSync(path) ? path : `The defaults, as there is no ${path}`}; ${mode} mode`)];
}

function pipelines(): Finding[] {
  const own = listPipelines(process.cwd()).filter(({ builtIn }) => !builtIn);
  const broken = own.filter(({ problems }) => problems.length > 0).map(({ id }) => id);
  if (broken.length > 0)
    return [failed('validation_error', `Not valid: ${broken.join(', ')}. \`darn validate\` says why.`)];
  return [ok(own.length > 0 ? `${own.length} valid` : 'Only the built-in ones. `darn init` writes your first.')];
}

async function models(signal: AbortSignal): Promise<Finding[]> {
  const settings = loadSettings();
  if (settings.models.length === 0)
    return [failed('provider_unavailable', 'None is chosen. Run `darn models choose`.')];
  const findings = await Promise.all(
    settings.models.map((id) => findingsOf(async () => [await model(id, settings, signal)])),
  );
  return findings.flat();
}

async function model(id: string, settings: Settings, signal: AbortSignal): Promise<Finding> {
  const { provider, name } = splitModel(id);
  // This refuses a provider that does not exist.
  const opened = await openProvider(provider, { settings });
  if (opened.isAgent) return agent(id, opened, settings, signal);
  const address = addressOf(provider, settings);
  if (!address && provider === 'vscode') return warning(`${id} works only in the editor.`);
  if (!address) {
    return isLocalModelReady(id)
      ? ok(`${id} is installed.`)
      : failed('dependency_missing', `Run \`darn models install ${id}\`.`);
  }
  if (address.needsKey && !(await findKey(address, { settings }))) {
    return failed('provider_unavailable', `${id} has no key. Set ${address.keyVariables[0]}.`);
  }
  const { models: listed, problem } = await listModelsOf(provider, { settings }, signal);
  if (problem !== undefined) return warning(`${id}: ${oneLine(problem, 200)} Try \`darn models test\`.`);
  if (listed.includes(name) || listed.includes(`${name}:latest`)) return ok(`${id} is offered by its provider.`);
  return warning(`${id} is not on its provider's list.${didYouMean(name, listed)} Try \`darn models test\`.`);
}

async function agent(id: string, provider: Provider, { sandbox }: Settings, signal: AbortSignal): Promise<Finding> {
  const deadline = new Deadline(AGENT_START_MS, signal);
  try {
    const offered = await provider.examine?.(splitModel(id).name, confinement(process.cwd(), sandbox), deadline.signal);
    return ok(
      `${id} starts and opens a session.${offered?.length ? ` Its models: ${oneLine(offered.join(', '), 200)}` : ''}`,
    );
  } catch (error) {
    if (error instanceof TimedOut) return warning(`${id} did not start within ${formatDuration(error.ms)}.`);
    if (!(error instanceof ProviderFault)) throw error;
    const { message, detail, nextStep = '' } = failureOf(id, error);
    const told = detail?.includes(nextStep) ? `${message} ${nextStep || detail}` : `${message} ${nextStep} (${detail})`;
    return failed('provider_unavailable', oneLine(told, 600));
  } finally {
    deadline.dispose();
  }
}

async function sandbox(): Promise<Finding[]> {
  const settings = loadSettings();
  if (!settings.sandbox) return [];
  await assertSandbox();
  return [ok(`It works. Commands have ${settings.network ? 'the' : 'no'} network.`)];
}

function gate(): Finding[] {
  const held = readGates()
    .flatMap((one) => [one, ...stoppedModelsOf(one)])
    .filter(({ state }) => state !== 'healthy');
  if (held.length === 0) return [ok('No provider is stopped.')];
  return held.map((one) => warning(`${one.provider} is ${one.state}: ${describeGate(one)}. See \`darn gate\`.`));
}

function flaky(): Finding[] {
  const names = knownFlakes(runsFolder(process.cwd())).map(nameOf);
  return names.length > 0 ? [warning(`These tests have flaked: ${listed(names.reverse())}.`)] : [];
}

function tests(): Finding[] {
  const command = findCheckCommand(process.cwd());
  return [command ? ok(command) : warning('No test command was found. Give one with --check.')];
}

function lessons(): Finding[] {
  const store = getFailureLessonStore();
  const { totalLessons } = store.getStats(process.cwd());
  const notices = store.takeNotices();
  if (!isWritable(store.path, 'file')) notices.push(`${store.path} cannot be written, so nothing new is learnt.`);
  return notices.length > 0
    ? notices.map(warning)
    : [ok(`${plural(totalLessons, 'lesson')} for this folder, in ${store.path}`)];
}

async function copies(frees: boolean): Promise<Finding[]> {
  const freed = frees ? `Freed ${formatBytes(await freeKeptCopies())}. ` : '';
  const kept = await listKeptCopies();
  if (!kept[0]) return [ok(`${freed}None is kept.`)];
  const size = formatBytes(kept.reduce((bytes, copy) => bytes + copy.bytes, 0));
  const where = `${size} of at most ${formatBytes(KEPT_COPIES.bytes)}, in ${dirname(kept[0].folder)}`;
  return [ok(`${freed}${kept.length} kept, with ${where}. \`darn doctor --free-copies\` removes those not in use.`)];
}
