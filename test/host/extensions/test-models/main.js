const vscode = require('vscode');

/** A test sets `answer(messages, options, progress, token)` on what this returns. */
exports.activate = (context) => {
  const model = { answer: (_messages, _options, progress) => progress.report(new vscode.LanguageModelTextPart('OK.')) };
  const facts = { name: 'Scripted', family: 'scripted', version: '1', maxInputTokens: 100_000, maxOutputTokens: 4000 };
  context.subscriptions.push(
    vscode.commands.registerCommand('test.callRunTool', async () => {
      const { content } = await vscode.lm.invokeTool('darn_run_pipeline', { input: { pipeline: 'Job' } });
      vscode.window.showInformationMessage(content[0].value);
    }),
    vscode.lm.registerLanguageModelChatProvider('test', {
      provideLanguageModelChatInformation: () => [
        { ...facts, id: 'scripted', capabilities: { toolCalling: true }, isDefault: true, isUserSelectable: true },
      ],
      provideLanguageModelChatResponse: async (_model, ...request) => model.answer(...request),
      provideTokenCount: async () => 1,
    }),
  );
  return model;
};
