export * from './core/errors';
export { classifyError, terminalReason } from './core/diagnosis/classify';
export { diagnoseFailure } from './core/diagnosis/diagnose';
