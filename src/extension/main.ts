import * as vscode from 'vscode';
import type { DarnApi } from './api';
import { lessonFiles } from './lessons/files';
import { registerReadOnlyFiles } from './documents/read-only-files';
import type { Services } from './services';
import { fixActions, isFailedCheck, whenPipelineOpens } from './triggers';
import { isForLostRow, Tree } from './views/tree';

// The editor loads this file at start-up, so it only registers. All the work is behind `import()`.

let opening: Promise<Services> | undefined;

export function activate(context: vscode.ExtensionContext): DarnApi {
  const open = (): Promise<Services> =>
    (opening ??= loadDarn().then(({ startServices, showViews, showReview }) => {
      const services = startServices(context);
      showViews(services, trees);
      showReview(services);
      return services;
    }));
  const trees = {
    runs: new Tree('darn.runs', open),
    pipelines: new Tree('darn.pipelines', open),
    lessons: new Tree('darn.lessons', open),
    gate: new Tree('darn.gate', open),
  };

  /** One of a module's functions, loaded at its first call and handed the window's services. */
  function lazy<Module extends Record<Name, Handler>, Name extends string>(
    load: () => Promise<Module>,
    name: Name,
  ): Bound<Module[Name]> {
    const call = async (...args: never[]): Promise<unknown> => (await load())[name](await open(), ...args);
    return call as Bound<Module[Name]>;
  }

  for (const [load, names] of COMMANDS) {
    for (const name of names) {
      const command = lazy(load, name);
      const guarded = async (...args: never[]): Promise<unknown> =>
        isForLostRow(context, name, args) ? undefined : command(...args).catch(report);
      context.subscriptions.push(vscode.commands.registerCommand(`darn.${name}`, guarded));
    }
  }

  const agents = (): Promise<typeof import('./chat/tools')> => import('./chat/tools');
  const chat = vscode.chat.createChatParticipant(
    'darn.chat',
    lazy(() => import('./chat/chat'), 'answerChat'),
  );
  chat.iconPath = vscode.Uri.joinPath(context.extensionUri, 'media', 'icon.png');
  const serversChanged = new vscode.EventEmitter<void>();
  const mcp: vscode.McpServerDefinitionProvider<vscode.McpStdioServerDefinition> = {
    onDidChangeMcpServerDefinitions: serversChanged.event,
    provideMcpServerDefinitions: async () => (await import('./chat/mcp-servers')).mcpServers(context),
    resolveMcpServerDefinition: lazy(agents, 'withStoredKeys'),
  };
  context.subscriptions.push(
    ...Object.values(trees),
    chat,
    vscode.lm.registerTool<object>('darn_list_pipelines', {
      invoke: async (call) => (await agents()).listPipelinesTool(call),
    }),
    vscode.lm.registerTool<{ query: string }>('darn_search_lessons', {
      invoke: async (call) => (await agents()).searchLessonsTool(call),
    }),
    vscode.lm.registerTool<{ pipeline: string }>('darn_run_pipeline', {
      prepareInvocation: async (call) => (await agents()).confirmPipelineTool(call),
      invoke: lazy(agents, 'runPipelineTool'),
    }),
    vscode.lm.registerTool<{ base?: string }>('darn_verify', {
      prepareInvocation: () => ({
        invocationMessage: 'Verifying the changes',
        confirmationMessages: { title: 'Verify the changes?', message: "Darn runs this project's checks, in a copy." },
      }),
      invoke: lazy(() => import('./verify/tool'), 'verifyTool'),
    }),
    vscode.lm.registerMcpServerDefinitionProvider('darn.mcp', mcp),
    vscode.workspace.onDidChangeWorkspaceFolders(() => serversChanged.fire()),
    vscode.workspace.onDidGrantWorkspaceTrust(() => serversChanged.fire()),
    vscode.languages.registerCodeActionsProvider({ scheme: 'file' }, fixActions, {
      providedCodeActionKinds: [vscode.CodeActionKind.QuickFix],
    }),
    vscode.workspace.registerFileSystemProvider('darn-lesson', lessonFiles, { isCaseSensitive: true }),
    registerReadOnlyFiles('darn-version', async (uri) => (await import('./review/diffs')).readVersion(uri)),
    registerReadOnlyFiles('darn-schema', async () => (await import('./documents/config-file')).readSchema()),
    vscode.tasks.onDidEndTaskProcess((ended) => {
      if (isFailedCheck(ended))
        import('./tasks/offer').then(({ offerFix }) => offerFix(ended.execution.task)).catch(report);
    }),
  );

  whenPipelineOpens(context, () => {
    import('./authoring/language').then((language) => language.registerPipelineLanguage(context)).catch(report);
  });

  /** What the last window left: runs to act on, hooks to follow, and runs that were cut short. */
  async function pickUp(): Promise<void> {
    if (['isInUse', 'isHooked'].some((key) => context.workspaceState.get(key))) await open();
    const offer = lazy(() => import('./running/offer-resume'), 'offerResume');
    const { LeftOpen } = await import('./running/left-open');
    await Promise.allSettled(new LeftOpen(context).list().map((run) => offer(run)));
  }
  setImmediate(() => void pickUp().catch(report));

  return {
    runPipeline: (options) => lazy(agents, 'runPipeline')(options, context.languageModelAccessInformation),
    listPipelines: async (workspace) => (await agents()).listPipelines(workspace),
    searchLessons: async (query, workspace) => (await agents()).searchLessons(query, workspace),
  };
}

/** Ends every run as Stop would, so that each can be resumed and leaves no process behind. */
export async function deactivate(): Promise<void> {
  await (await opening)?.lifetime.close();
}

/** Code loads without a break, so the two largest libraries and the core each get a turn of their own. */
async function loadDarn(): Promise<typeof import('./darn')> {
  for (const load of [() => import('zod'), () => import('yaml'), () => import('../core')]) {
    await new Promise(setImmediate);
    await load();
  }
  await new Promise(setImmediate);
  return import('./darn');
}

async function report(error: unknown): Promise<void> {
  (await import('./dialogs/problems')).showProblem(error);
}

type Handler = (services: Services, ...args: never[]) => unknown;
type Handlers<Name extends string> = () => Promise<Record<Name, Handler>>;
type Bound<T> = T extends (services: Services, ...args: infer Args) => infer Result
  ? (...args: Args) => Promise<Awaited<Result>>
  : never;

const group = <Name extends string>(load: Handlers<NoInfer<Name>>, ...names: Name[]): [Handlers<string>, string[]] => [
  load,
  names,
];

/** `darn.<name>` runs the function of that name. */
const COMMANDS = [
  group(() => import('./commands/start'), 'runPipeline', 'tryPipeline', 'runGoal', 'followUp', 'runOnEachFile'),
  group(() => import('./verify/commands'), 'verifyChanges', 'fixVerdict', 'installHooks'),
  group(() => import('./commands/fix'), 'fixFailingTests', 'fixTest', 'fixProblems'),
  group(() => import('./commands/runs'), 'stop', 'resumeRun', 'retryFailed', 'approve', 'deny', 'showApproval'),
  group(
    () => import('./commands/review'),
    'reviewChanges',
    'keepFile',
    'keepAllFiles',
    'keepProvenFiles',
    'revertFile',
    'reapplyChanges',
    'undoRun',
  ),
  group(() => import('./commands/sweeps'), 'editPrompt', 'tryMore', 'runTheRest', 'retryWithHint'),
  group(
    () => import('./commands/backlog'),
    'runBacklog',
    'showBranch',
    'followUpBranch',
    'mergeBranch',
    'discardBranch',
    'copyPullRequest',
  ),
  group(() => import('./commands/hunks'), 'keepHunk', 'revertHunk', 'nextHunk'),
  group(() => import('./documents/config-file'), 'openConfig'),
  group(() => import('./commands/models'), 'chooseModels', 'setApiKey', 'retryProvider', 'resetProvider'),
  group(
    () => import('./commands/lessons'),
    'searchLessons',
    'addLesson',
    'editLesson',
    'deleteLesson',
    'distilLessons',
    'clearLessons',
    'exportLessons',
    'importLessons',
    'pinLesson',
    'unpinLesson',
    'disableLesson',
    'enableLesson',
    'shareLesson',
    'unshareLesson',
    'moveLessonToAgents',
    'restoreLesson',
  ),
  group(
    () => import('./commands/show'),
    'openRow',
    'showReport',
    'newPipeline',
    'showLog',
    'openExample',
    'askBeforeRepairs',
  ),
];
