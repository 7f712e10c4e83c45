import { existsSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { SurfaceError } from '../../base/errors';
import { homePath } from '../../base/paths';

export const RUNTIME_VERSION = '3.21.1';

export interface HubModel {
  /** `local/<name>`, as it is written in `models`. */
  id: string;
  title: string;
  downloadBytes: number;
  licence: string;
  repository: string;
  /** Absent when the repository holds only safetensors, which are then converted. */
  gguf?: string;
  contextTokens: number;
  /** The default is `whole-file`. */
  edits?: 'tools';
}

/** The models that can be installed, the default first. */
export const HUB_MODELS: readonly HubModel[] = [
  {
    id: 'local/qwen2.5-coder-1.5b',
    title: 'Qwen2.5-Coder 1.5B Instruct',
    downloadBytes: 1_120_000_000,
    licence: 'Apache-2.0',
    repository: 'Qwen/Qwen2.5-Coder-1.5B-Instruct-GGUF',
    gguf: 'qwen2.5-coder-1.5b-instruct-q4_k_m.gguf',
    contextTokens: 16_384,
  },
  {
    id: 'local/granite-3.3-2b',
    title: 'Granite 3.3 2B Instruct, with tools',
    downloadBytes: 1_546_000_000,
    licence: 'Apache-2.0',
    repository: 'ibm-granite/granite-3.3-2b-instruct-GGUF',
    gguf: 'granite-3.3-2b-instruct-Q4_K_M.gguf',
    contextTokens: 16_384,
    edits: 'tools',
  },
  {
    id: 'local/smollm2-1.7b',
    title: 'SmolLM2 1.7B Instruct',
    downloadBytes: 3_425_000_000,
    licence: 'Apache-2.0',
    repository: 'HuggingFaceTB/SmolLM2-1.7B-Instruct',
    contextTokens: 8192,
  },
  {
    id: 'local/smollm2-135m',
    title: 'SmolLM2 135M Instruct',
    downloadBytes: 271_000_000,
    licence: 'Apache-2.0',
    repository: 'HuggingFaceTB/SmolLM2-135M-Instruct',
    contextTokens: 8192,
  },
];

export const bareName = (name: string): string => name.replace(/^local\//, '');

export const findHubModel = (name: string): HubModel | undefined =>
  HUB_MODELS.find(({ id }) => bareName(id) === bareName(name).toLowerCase());

/** The hub answered, and did not give a file. */
export class NotServed extends SurfaceError {}

/** The model to offer in place of one that the hub refuses. An outage or a full disk would stop that one too. */
export function modelInPlaceOf(name: string, error: unknown): HubModel | undefined {
  const refused = error instanceof NotServed && !error.retryable ? findHubModel(name) : undefined;
  return refused && HUB_MODELS[HUB_MODELS.indexOf(refused) + 1];
}

/** Where a model's file is, or will be. The one slash in `local/home/x.gguf` serves as the path's first too. */
export function modelFile(name: string): string | undefined {
  const known = findHubModel(name);
  if (known) return homePath('local', 'models', `${bareName(known.id)}.gguf`);
  const path = bareName(name);
  if (!/\.gguf$/i.test(path)) return undefined;
  return isAbsolute(path) ? path : `/${path}`;
}

/** A home folder may be shared by machines of several kinds. */
export const runtimeFolder = (): string =>
  homePath('local', `runtime-${RUNTIME_VERSION}-${process.platform}-${process.arch}`);

/** Whether a model, named with or without `local/`, can be run. Its parts get their names only when they are whole. */
export function isLocalModelReady(name: string): boolean {
  const file = modelFile(name);
  return file !== undefined && existsSync(file) && existsSync(runtimeFolder());
}
