import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import type { FaultKind } from '../base/failure';
import { homePath } from '../base/paths';

/** Why a provider, or one of its models, is not being called. */
export interface Trouble {
  /** In Darn's own words. */
  reason?: string;
  /** What the provider said, redacted. */
  detail?: string;
  kind?: FaultKind;
  /** What the user can do, where the usual advice for the kind would mislead. */
  nextStep?: string;
  /** When the wait ends, or when it said that it would answer again. */
  until?: number;
  /** When a run that has gone on with a fallback tries it again. */
  retryAt?: number;
}

/** A provider's gate as every window and process sees it. */
export interface GateState extends Trouble {
  provider: string;
  state: 'healthy' | 'waiting' | 'stopped';
  /** Models that have stopped by themselves, by their names without the provider's. */
  stoppedModels?: Record<string, Trouble>;
  /** The failed calls and the skipped units of the run that wrote last. */
  failed: number;
  skipped: number;
  /** 0 for a provider that has never been called. */
  updatedAt: number;
}

// Each provider has a file of its own that is replaced whole, so writers need no lock and readers never see half.
const folder = (): string => homePath('gate');
const fileOf = (provider: string): string => homePath('gate', `${encodeURIComponent(provider)}.json`);

/** Every provider that has been called, and those of `also` that have not. */
export function readGates(also: string[] = []): GateState[] {
  let known: string[] = [];
  try {
    known = readdirSync(folder()).filter((file) => file.endsWith('.json'));
  } catch {
    // No provider has been called yet.
  }
  const providers = new Set([...also, ...known.map((file) => decodeURIComponent(file.slice(0, -'.json'.length)))]);
  return [...providers].map((provider) => {
    const shared = readGate(provider);
    const hasLapsed = shared?.state === 'waiting' && (shared.until ?? 0) < Date.now() - LAPSE_MS;
    if (shared && !hasLapsed) return shared;
    const { stoppedModels, updatedAt = 0 } = shared ?? {};
    return { provider, state: 'healthy', failed: 0, skipped: 0, updatedAt, ...(stoppedModels && { stoppedModels }) };
  });
}

/** A wait that ended this long ago with no news was left behind by a run that is gone. */
const LAPSE_MS = 60_000;

export function readGate(provider: string): GateState | undefined {
  try {
    const shared = JSON.parse(readFileSync(fileOf(provider), 'utf8')) as GateState;
    return ['healthy', 'waiting', 'stopped'].includes(shared.state) ? shared : undefined;
  } catch {
    return undefined;
  }
}

export function writeGate(state: GateState): void {
  try {
    mkdirSync(folder(), { recursive: true, mode: 0o700 });
    // Not write-file-atomic, whose signal handlers would let a limit on file size kill the process in mid-run.
    const draft = homePath('gate', `${process.pid}.tmp`);
    writeFileSync(draft, JSON.stringify(state));
    renameSync(draft, fileOf(state.provider));
  } catch {
    // Sharing is a courtesy to other runs. This one keeps its own count.
  }
}

/** Forgets what is known about a provider. Runs that are waiting for it go on at once. */
export function resetGate(provider: string): void {
  rmSync(fileOf(provider), { force: true });
}

/** Ends a provider's wait, so that the runs held by it send their probe now. */
export function endWait(provider: string): void {
  const shared = readGate(provider);
  if (shared?.state === 'waiting') writeGate({ ...shared, until: Date.now(), updatedAt: Date.now() });
}
