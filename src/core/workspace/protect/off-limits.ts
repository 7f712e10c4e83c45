// What no step's agent may change, whatever its check is and whatever `protect` says.
import { hasRedaction, REDACTION_MARK } from '../../base/redact';
import { isAmongPackages } from '../checkout/copy/listing';

const AGENT_SETTINGS =
  /(?:^|\/)(?:\.(?:claude|codex|gemini|cursor|copilot|opencode|windsurf|roo|kiro|continue|amazonq|qwen|junie|clinerules\/hooks|github\/hooks)\/|(?:\.mcp\.json|\.claude\.json|\.?opencode\.jsonc?|\.aider\.conf\.yml|\.vscode\/(?:mcp|tasks)\.json)$)/i;

/** Those of them that are often ignored, and must be watched all the same. */
export const LOCAL_SETTINGS = [
  '.claude/settings.json',
  '.claude/settings.local.json',
  '.codex/config.toml',
  '.cursor/hooks.json',
  '.cursor/mcp.json',
  '.gemini/settings.json',
  '.mcp.json',
  '.vscode/mcp.json',
  '.vscode/tasks.json',
  'opencode.json',
];

export function isAgentSetting(path: string): boolean {
  return AGENT_SETTINGS.test(path);
}

/** Why a change is off limits, in words for the agent. Nothing if it is not. */
export function offLimits(path: string, before: Buffer | undefined, after: Buffer | undefined): string | undefined {
  if (isAgentSetting(path)) return `${path} is protected, since other agents run what it says: leave it.`;
  if (isAmongPackages(path))
    return `${path} is an installed package, which the next install replaces: change the project instead.`;
  const isMarked = hasRedaction(path) || (after?.includes(REDACTION_MARK) && !before?.includes(REDACTION_MARK));
  return isMarked ? `${path} would hold ${REDACTION_MARK}, which stands for a secret: leave that out.` : undefined;
}
