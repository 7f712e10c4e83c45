import * as vscode from 'vscode';
import type { Uses } from '../services';
import { asPlainText } from '../words/screen-text';

type Report = (message: string, share?: number) => void;

/** Does work under a progress notification. Resolves to nothing if the user cancels it or the window closes. */
export async function withProgress<T>(
  darn: Uses<'lifetime'>,
  title: string,
  work: (signal: AbortSignal, report: Report) => Promise<T>,
): Promise<T | undefined> {
  const options = { location: vscode.ProgressLocation.Notification, title: asPlainText(title), cancellable: true };
  return vscode.window.withProgress(options, (progress, token) =>
    darn.lifetime.track(async (closing) => {
      const signal = AbortSignal.any([closing, signalOf(token)]);
      let shown = 0;
      const report: Report = (message, share = shown) => {
        progress.report({ message: asPlainText(message), increment: (share - shown) * 100 || undefined });
        shown = share;
      };
      try {
        const result = await work(signal, report);
        return signal.aborted ? undefined : result;
      } catch (error) {
        if (signal.aborted) return undefined;
        throw error;
      }
    }),
  );
}

export function signalOf(token: vscode.CancellationToken): AbortSignal {
  const controller = new AbortController();
  if (token.isCancellationRequested) controller.abort();
  token.onCancellationRequested(() => controller.abort());
  return controller.signal;
}
