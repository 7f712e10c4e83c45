import type { CommandSetting } from '../../base/command-setting';
import { redact } from '../../base/redact';
import { oneLine } from '../../base/text';
import type { Message } from '../../providers/provider';
import type { AgentAction, AgentTask } from '../../providers/agent-access';
import type { GuardedShell, PutBack } from '../../workspace/shell/guarded-shell';
import { relocated } from '../../workspace/checkout/checkout';
import { Refusal } from '../../workspace/files/refusal';
import { GIVE_UP } from '../prompts';
import { type PermissionRules, Permissions, Remark } from './permissions';

const MAX_NOTES = 10;

export interface TaskOptions extends PermissionRules {
  /** Lends the checkout for one turn. */
  withShell: <T>(signal: AbortSignal, use: (shell: GuardedShell) => Promise<T>) => Promise<T>;
  /** Counts a refusal, and throws if it is one too many. */
  refused: (refusal: Refusal) => void;
  onAction: (action: AgentAction, shown: string) => void;
  onPutBack: (putBack: PutBack) => void;
  record: (messages: Message[]) => void;
}

/** One unit's work as an outside agent does it. Each turn is watched and guarded as one long command. */
export class OutsideTask implements AgentTask {
  readonly isWriter: boolean;
  hasRemark = false;
  private readonly permissions: Permissions;
  /** The protocol has no room for a reason in a refusal, so these wait for the next prompt. */
  private readonly notes = new Set<string>();
  private root: string;

  constructor(private readonly options: TaskOptions) {
    this.isWriter = options.isWriter;
    this.permissions = new Permissions(options);
    this.root = options.workspace;
  }

  turn<T>(
    signal: AbortSignal,
    work: (setting: CommandSetting) => Promise<T>,
  ): Promise<{ result: T; hasChanged: boolean }> {
    this.permissions.excused.clear();
    return this.options.withShell(signal, async (shell) => {
      const { result, putBack, hasChanged } = await shell.guardTurn(
        signal,
        { keepsChanges: this.isWriter, excused: this.permissions.excused },
        (setting) => {
          this.root = setting.cwd;
          return work(setting);
        },
      );
      for (const change of putBack) {
        this.notes.add(`Put back: ${change.why}`);
        this.options.onPutBack(change);
      }
      return { result, hasChanged };
    });
  }

  promptFor(text: string): string {
    const notes = [...this.notes].slice(-MAX_NOTES);
    const wayOut = this.isWriter ? [GIVE_UP] : [];
    this.notes.clear();
    this.hasRemark = false;
    return relocated([text, ...notes.map(redact), ...wayOut].join('\n\n'), this.options.workspace, this.root);
  }

  async allows(action: AgentAction): Promise<boolean> {
    try {
      await this.permissions.check(action, this.root);
      return true;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.options.refused(error);
      this.notes.add(`Refused: ${this.describe(action)}\n${error.message}`);
      this.hasRemark ||= error instanceof Remark;
      return false;
    }
  }

  began(action: AgentAction): void {
    this.options.onAction(action, this.describe(action));
  }

  record(messages: Message[]): void {
    this.options.record(messages.map((message) => ({ ...message, text: this.shown(message.text) })));
  }

  shown(text: string): string {
    return relocated(text, this.root, this.options.workspace);
  }

  private describe({ kind, command, title, paths }: AgentAction): string {
    const isOnFiles = kind !== 'other' && paths.length > 0;
    const text = command ?? (isOnFiles ? `${kind} ${paths.join(', ')}` : title);
    return oneLine(redact(text).replaceAll(`${this.root}/`, ''));
  }
}
