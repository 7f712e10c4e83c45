// All that the editor calls, each with the window's services first. The command `darn.<name>` is the function of that name.
export { answerChat } from './chat/chat';
export * from './chat/tools';
export * from './commands/backlog';
export * from './commands/fix';
export * from './commands/hunks';
export * from './commands/lessons';
export * from './commands/models';
export * from './commands/review';
export * from './commands/runs';
export * from './commands/show';
export * from './commands/start';
export * from './commands/sweeps';
export * from './documents/config-file';
export { readLesson, writeLesson } from './lessons/text';
export { setApiKey } from './models/keys';
export { readVersion } from './review/diffs';
export * from './tasks/offer';
export * from './verify/commands';
