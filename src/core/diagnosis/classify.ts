import { categoryOf, type ErrorCategory, type FaultKind } from '../failure';
import { plainText, statedStatus, wordsOf } from './body';
import { anyOf } from './concepts';
import { diagnoseFailure } from './diagnose';
import { kindOf } from './signals';

/** The category of an error known only by its text. A failure whose source is known should be typed there instead. */
export function classifyError(error: string | undefined | null): ErrorCategory {
  return read(error ?? '').category;
}

/** Why no retry can help, if the message says that the key is refused or the quota is spent; else null. */
export function terminalReason(message: string): string | null {
  const { kind } = read(message);
  if (kind === 'auth') return 'the provider refused the API key or the account';
  return kind === 'quota' ? "the provider's quota or credit is spent" : null;
}

function read(message: string): { category: ErrorCategory; kind?: FaultKind } {
  const fault = (kind: FaultKind): { category: ErrorCategory; kind: FaultKind } => ({
    category: categoryOf(kind),
    kind,
  });
  const plain = plainText(message).trim();
  const leading = LEADING_STATUS.exec(plain);
  if (leading && !COUNT.test(plain.slice(leading[0].length))) {
    const { kind } = diagnoseFailure({ status: Number(leading[1]), body: message });
    if (kind !== 'unknown') return fault(kind);
  }
  if (PROCESS.test(plain) && !ENVELOPE.test(plain.slice(0, 1) === '{' ? plain : ''))
    return { category: 'process-error' };
  if (PROGRAM_OUTPUT.test(plain)) return { category: BAD_JSON.test(plain) ? 'llm-error' : 'unknown' };

  const prose = plain.replace(/\S+/g, (word) => (FILE_NAME.test(word) ? '' : word));
  const words = wordsOf(prose);
  const own = OWN_SIGNALS.find(([, ...ideas]) => ideas.every((idea) => idea.test(words)));
  if (own) return { category: own[0] };

  const isFromProvider = ENVELOPE.test(plain) || statedStatus(prose) !== undefined || PROVIDER_NAME.test(words);
  const kind = isFromProvider ? diagnoseFailure({ body: prose }).kind : kindOf({ words, hasWait: false }, false);
  if (kind !== 'unknown') return fault(kind);
  return { category: BAD_JSON.test(plain) || BAD_ANSWER.every((idea) => idea.test(words)) ? 'llm-error' : 'unknown' };
}

const LEADING_STATUS = /^(?:\w*Error: )?[<[(]?(200|4[0-2]\d|451|49[89]|50\d|52\d|530)(?:[>\])]|:? |:?$|:?\n)/;

/** What follows a number that counts things: "401 items", "500 passing". */
const COUNT =
  /^(?:[a-z]*[a-rtv-z]s(?![\w.:[]| (?:must|is|has|cannot|should|does)\b)|(?:passing|failing|passed|failed|of|ms)\b(?! to))/;

const PROCESS =
  /\bexit(?:ed)?(?: with)?(?: exit)?[ _-]?(?:code|status):? ?-?[1-9]|\bexited (?:with )?[1-9]|non-?zero (?:exit|status|code)|command (?:failed|not found)|\bspawn\w* \S{1,200} E[A-Z]{4}|\bSIG(?:SEGV|KILL|ABRT|TERM|BUS)\b|segmentation fault|core dumped|\b(?:sub|child[ _])?process (?:\w+ )?(?:crashed|died|killed|exited|failed)|\bnpm (?:ERR!|error)/i;

/** Marks of a compiler, a test runner or the file system, whose text may quote anything. */
const PROGRAM_OUTPUT =
  /\bTS\d{4,5}\b|\bassert(?:ion)?(?:Error)?\b|\bexpect\(|\bexpected\b[^\n]{0,200}\b(?:to|but|got|received|actual|items)\b|^ *(?:Expected|Received):|^ *(?:not ok|✗|✕|✖|×|●) |\b\d+ (?:failing|failed)\b|\btests? fail|\b(?:Reference|Syntax|Name|Attribute|Import|Key)Error\b|is not (?:defined|a function)|cannot (?:read propert|find (?:name|module))|\bE(?:NOENT|ACCES|PERM|NOSPC|DQUOT)\b|disk quota/im;

const FILE_NAME =
  /^\W{0,3}(?:\.{0,2}\/|(?:src|lib|app|tests?|packages|dist)\/)|\.(?:[cm]?[jt]sx?|py|go|rs|java|rb|cs|cpp|php|json|ya?ml|md|sql)\b/;

const ENVELOPE = /["'](?:error|promptFeedback|blockReason|finish_?[rR]eason)["'] ?:|^event: ?error/m;

const PROVIDER_NAME = anyOf(`
  open ?ai | anthropic | claude | gemini | vertex | bedrock | open ?router | groq | mistral | deep ?seek | ollama | copilot
  lite ?llm | hugging ?face | language model error | api ?call error | api error | api status error | provider error
  invoke model | converse stream | throttling exception | validation exception
`);

const BAD_JSON =
  /\bJSON\b[^\n]{0,60}\b(?:pars|position|input|invalid|malformed)|\b(?:pars\w*|invalid|malformed|valid|unexpected \w+)\b[^\n]{0,60}\bJSON\b|JSONDecodeError/i;

const BAD_ANSWER = [
  anyOf('output | response | answer | reply | completion | tool call | llm | model'),
  anyOf(
    'invalid | malformed | empty | unpars* | pars* | truncated | cut off | schema | format | hallucinat* | repetit*',
  ),
];

/** Failures that the caller's own machinery reports. */
const OWN_SIGNALS: [ErrorCategory, ...RegExp[]][] = [
  [
    'budget-exhausted',
    anyOf('repair budget | retry budget | repair attempts | max* repairs'),
    anyOf('exhaust* | exceed* | used up | spent | reached | no | out of'),
  ],
  ['budget-exhausted', /^\W*budget (?:is )?(?:exhausted|used up)/],
  [
    'injection-blocked',
    anyOf('prompt injection | injection attempt | injection detected | injection blocked | jailbreak*'),
    not(/\b(?:dependency|sql) injection/),
  ],
  [
    'injection-blocked',
    anyOf('guardrails? | injection guard | security guard | security policy'),
    anyOf('block* | trigger* | violat* | trip* | reject* | refus* | interven*'),
    not(/content security policy/),
  ],
];

function not(pattern: RegExp): RegExp {
  return new RegExp(`^(?!.*${pattern.source})`);
}
