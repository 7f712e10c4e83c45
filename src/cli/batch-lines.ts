import {
  batchAccountOf,
  BRANCH_COLUMNS,
  branchCells,
  branchResults,
  describeForecast,
  describeGroup,
  describeModel,
  drawFunnel,
  drawSweeps,
  exampleOf,
  forecastOf,
  oneLine,
  printable,
  type RunState,
} from '../core';
import { indent, type Line, paint, table } from './style';

/** The table of a run that gives each unit a branch. Nothing for any other. */
export function branchLines(state: RunState): Line[] {
  const rows = branchResults(state).map((result) =>
    branchCells(result).map((cell, column) => oneLine(printable(cell), column === 0 ? 50 : 120)),
  );
  return rows.length > 0 ? ['', ...table([BRANCH_COLUMNS.map((title) => paint('bold', title)), ...rows]), ''] : [];
}

/** How a run's batches stand: the funnel, the sweeps so far, what is left by cause, the models and the forecast. */
export function batchLines(state: RunState, mostGroups: number): Line[] {
  const { funnels, groups, models } = batchAccountOf(state);
  const forecast = state.status === 'running' ? undefined : forecastOf(state);
  const section = (title: string, lines: Line[]): Line[] =>
    lines.length > 0 ? ['', paint('bold', title), ...lines] : [];
  const causes = groups
    .slice(0, mostGroups)
    .flatMap((group, index) => [
      `  ${index + 1}. ${describeGroup(group)}`,
      paint('dim', `     ${oneLine(printable(exampleOf(group)), 200)}`),
    ]);
  const more =
    groups.length > mostGroups ? [paint('dim', `  … and ${groups.length - mostGroups} more (darn show --full)`)] : [];
  const isWhole = ({ stages }: (typeof funnels)[number]): boolean =>
    stages.every(({ count }) => count === stages[0]?.count);
  return [
    ...funnels
      .filter((one) => !isWhole(one))
      .flatMap(({ step, stages }) =>
        section(
          `Stages of ${step}`,
          drawFunnel(stages).map((line) => indent(line)),
        ),
      ),
    ...section(
      'Sweeps',
      drawSweeps(state.sweeps).map((line) => indent(line)),
    ),
    ...section('Failures by cause', [...causes, ...more]),
    ...section(
      'Models',
      (models.length > 1 ? models : []).map((model) => indent(describeModel(model))),
    ),
    ...(forecast ? ['', describeForecast(forecast)] : []),
  ];
}
