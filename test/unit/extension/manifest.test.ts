import assert from 'node:assert/strict';
import manifest from '../../../package.json';
import { configJsonSchema } from '../../../src/core/base/settings-schema';

describe("The editor's settings", () => {
  const settings = manifest.contributes.configuration.properties;
  const inFile = configJsonSchema().properties as Record<string, { additionalProperties?: object }>;

  it('cover those of config.json', () => {
    const names = Object.keys(settings).map((name) => name.split('.').at(-1));
    assert.deepEqual(
      Object.keys(inFile).filter((name) => !names.includes(name)),
      ['$schema'],
    );
  });

  it('take the same providers and model options, from the user alone', () => {
    for (const name of ['providers', 'modelOptions']) {
      assert.deepEqual(settings[`darn.${name}`].additionalProperties, inFile[name].additionalProperties);
      assert.equal(settings[`darn.${name}`].scope, 'application');
    }
  });
});

describe('The palette', () => {
  const { commands, menus } = manifest.contributes;

  it('always has at most 15 commands', () => {
    const hidden = menus.commandPalette.map(({ command }) => command);
    assert.ok(commands.filter(({ command }) => !hidden.includes(command)).length <= 15);
  });
});
