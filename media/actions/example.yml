# Copy this to .github/workflows/. It takes Darn to be a development dependency, and the pipeline `migrate` to have a forEach.
name: Migrate
on: workflow_dispatch
permissions:
  contents: read
jobs:
  shard:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v4
        with: { persist-credentials: false }
      - uses: actions/setup-node@v4
        with: { node-version: 22 }
      - run: npm ci
      - uses: ./node_modules/darn/media/actions/shard
        with:
          pipeline: migrate
          shard: ${{ matrix.shard }}/4
          arguments: |
            --model=${{ vars.DARN_MODEL }}
            --max-cost=5
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
  merge:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with: { persist-credentials: false }
      - uses: actions/setup-node@v4
        with: { node-version: 22 }
      - run: npm ci
      - uses: ./node_modules/darn/media/actions/merge
        with:
          branch: darn/migrate-${{ github.run_id }}
  # Only this job can write, and it runs nothing that a model wrote.
  publish:
    needs: merge
    if: ${{ !cancelled() && needs.merge.result == 'success' }}
    runs-on: ubuntu-latest
    permissions:
      contents: write
      pull-requests: write
    steps:
      - uses: actions/checkout@v4
        with: { persist-credentials: false }
      - uses: actions/setup-node@v4
        with: { node-version: 22 }
      - run: npm ci --ignore-scripts
      - uses: ./node_modules/darn/media/actions/publish
        with:
          branch: darn/migrate-${{ github.run_id }}
          title: Migrate
