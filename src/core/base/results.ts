/** One test's outcome, or one finding of a linter or a compiler. */
export interface Result {
  kind: 'test' | 'finding';
  /** A test's name, after those of its suites. A finding's message and rule, without its place. */
  name: string;
  /** Relative to the workspace, with forward slashes. Absent where the tool does not say. */
  file?: string;
  line?: number;
  /** A finding has always failed. A test that is expected to fail, or is marked to do, is skipped. */
  outcome: 'passed' | 'failed' | 'skipped';
  /** Why a test failed: the assertion, and the frames in the project's own code. */
  message?: string;
}

/** What the output and the reports of one check tell. */
export interface Reading {
  results: Result[];
  /** How many tests ran and were not skipped, by the runners' own count. Absent if no test runner spoke. */
  testsRun?: number;
  /** Why there may be failures that `results` lacks. The words follow "because". */
  gap?: string;
  /** Why a report cannot be trusted, so that the check has not passed. The words follow "because". */
  badReport?: string;
  /** The program, runner or script that the check needs and that is not there. */
  missing?: string;
}
