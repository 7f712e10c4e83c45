import * as vscode from 'vscode';
import type { DarnApi } from './api';
import { registerFiles } from './documents/files';
import { whenRunsExist } from './has-runs';
import type { Services } from './services';
import { fixActions, isFailedCheck, whenPipelineOpens } from './triggers';
import { isForLostRow, Tree } from './views/tree';

// The editor loads this file at start-up, so it only registers. All the work is behind `import()`.

type Handlers = typeof import('./handlers');
type Name = keyof Handlers;
type Handler = (services: Services, ...args: unknown[]) => unknown;
/** A handler as the editor calls it: without the services. */
type Bound<T> = T extends (services: Services, ...args: infer Args) => infer Result
  ? (...args: Args) => Promise<Awaited<Result>>
  : never;

let opening: Promise<Services> | undefined;

export function activate(context: vscode.ExtensionContext): DarnApi {
  const open = (): Promise<Services> => (opening ??= loadDarn().then((darn) => darn.openWindow(context, trees)));
  const trees = {
    runs: new Tree('darn.runs', open),
    pipelines: new Tree('darn.pipelines', open),
    lessons: new Tree('darn.lessons', open),
    gate: new Tree('darn.gate', open),
  };

  function lazy<N extends Name>(name: N): Bound<Handlers[N]> {
    return (async (...args: unknown[]) => {
      const services = await open();
      const handler = (await import('./handlers'))[name] as Handler;
      try {
        return await handler(services, ...args);
      } finally {
        services.redraw.soon();
      }
    }) as Bound<Handlers[N]>;
  }

  const { commands, menus } = (context.extension.packageJSON as { contributes: Manifest }).contributes;
  for (const { command } of commands) {
    const handle = lazy(command.replace('darn.', '') as Name) as (...args: unknown[]) => Promise<unknown>;
    const guarded = async (...args: unknown[]): Promise<unknown> =>
      isForLostRow(menus, command, args) ? undefined : handle(...args).catch(report);
    context.subscriptions.push(vscode.commands.registerCommand(command, guarded));
  }

  const chat = vscode.chat.createChatParticipant('darn.chat', lazy('answerChat'));
  chat.iconPath = vscode.Uri.joinPath(context.extensionUri, 'media', 'icon.png');
  const serversChanged = new vscode.EventEmitter<void>();
  context.subscriptions.push(
    ...Object.values(trees),
    chat,
    vscode.lm.registerTool('darn_list_pipelines', { invoke: lazy('listPipelinesTool') }),
    vscode.lm.registerTool('darn_search_lessons', { invoke: lazy('searchLessonsTool') }),
    vscode.lm.registerTool('darn_run_pipeline', {
      prepareInvocation: lazy('confirmPipelineTool'),
      invoke: lazy('runPipelineTool'),
    }),
    vscode.lm.registerTool('darn_verify', {
      prepareInvocation: () => ({
        invocationMessage: 'Verifying the changes',
        confirmationMessages: { title: 'Verify the changes?', message: "Darn runs this project's checks, in a copy." },
      }),
      invoke: lazy('verifyTool'),
    }),
    vscode.lm.registerMcpServerDefinitionProvider('darn.mcp', {
      onDidChangeMcpServerDefinitions: serversChanged.event,
      provideMcpServerDefinitions: async () => (await import('./chat/mcp-servers')).mcpServers(context),
      resolveMcpServerDefinition: lazy('withStoredKeys'),
    }),
    vscode.workspace.onDidChangeWorkspaceFolders(() => serversChanged.fire()),
    vscode.workspace.onDidGrantWorkspaceTrust(() => serversChanged.fire()),
    vscode.languages.registerCodeActionsProvider({ scheme: 'file' }, fixActions, {
      providedCodeActionKinds: [vscode.CodeActionKind.QuickFix],
    }),
    registerFiles('darn-lesson', lazy('readLesson'), lazy('writeLesson')),
    registerFiles('darn-version', lazy('readVersion')),
    registerFiles('darn-schema', lazy('readSchema')),
    vscode.tasks.onDidEndTaskProcess((ended) => isFailedCheck(ended) && lazy('offerFix')(ended.execution.task)),
    whenRunsExist(() => open().catch(report)),
  );
  whenPipelineOpens(context, () => {
    import('./authoring/language').then((language) => language.registerPipelineLanguage(context)).catch(report);
  });

  return {
    runPipeline: (options) => lazy('runForExtension')(options, context.languageModelAccessInformation),
    listPipelines: lazy('pipelinesIn'),
    searchLessons: lazy('lessonsMatching'),
  };
}

/** Ends every run as Stop would, so that each can be resumed and leaves no process behind. */
export async function deactivate(): Promise<void> {
  await (await opening)?.lifetime.close();
}

/** Code loads without a break, so the largest library, the core and the views each get a turn of their own. */
async function loadDarn(): Promise<typeof import('./darn')> {
  for (const load of [() => import('yaml'), () => import('../core')]) {
    await load();
    await new Promise(setImmediate);
  }
  return import('./darn');
}

async function report(error: unknown): Promise<void> {
  (await import('./dialogs/problems')).showProblem(error);
}

interface Manifest {
  commands: vscode.Command[];
  menus: Record<string, vscode.Command[]>;
}
