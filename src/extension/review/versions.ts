import * as vscode from 'vscode';
import type { RunState } from '../../core';
import { fileIn } from '../folders';
import type { RunRef } from '../running/history';

const SCHEME = 'darn-version';

interface Version {
  run: RunRef;
  path: string;
  hash: string | null;
}

/** A version of a file in a run's journal. The address says all that is needed to read it, so its tab outlasts a reload. */
export function versionUri({ workspace, runId, job }: RunState, path: string, hash: string | null): vscode.Uri {
  // With any other path than the real file's, a diff would show the file as renamed.
  const real = fileIn(workspace, path).path;
  return vscode.Uri.from({
    scheme: SCHEME,
    path: real,
    // The manifest's menus test for this.
    fragment: job.branch ? 'on-branch' : '',
    query: JSON.stringify({ run: { workspace, runId }, path, hash }),
  });
}

export function versionIn(uri: vscode.Uri | undefined): Version | undefined {
  return uri?.scheme === SCHEME && uri.query ? (JSON.parse(uri.query) as Version) : undefined;
}
