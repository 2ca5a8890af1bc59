# To use this in another repository, change the install step, the targets and the --known file.
name: Nightly fuzz

on:
  schedule:
    - cron: "23 3 * * *"
  workflow_dispatch:
    inputs:
      seconds:
        description: Seconds of search for each target
        default: "900"
      seed:
        description: The seed of a run to repeat (a new one if empty)
        default: ""

permissions:
  contents: read

env:
  FUZZSPEC_CACHE: ${{ github.workspace }}/.cache/fuzzspec
  FUZZ_SECONDS: ${{ inputs.seconds || '900' }}
  FUZZ_SEED: ${{ inputs.seed || github.run_id }}

jobs:
  cpu:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        target:
          - torch@2.16.0
          - torch:compile@2.16.0
          - pytensor:py@3.4.1
          - pytensor:c@3.4.1
          - pytensor:numba@3.4.1
          - pytensor:jax@3.4.1
          - mxnet@2.0.0b1
          - mxnet:hybrid@2.0.0b1
          - jax@0.12.1
    steps: &steps
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          # The last is the default. Newer releases of PyTensor and JAX need the other.
          python-version: |
            3.12
            3.11
      - name: Install fuzzspec
        run: python -m pip install .
      - uses: actions/cache@v4
        with:
          path: .cache/fuzzspec
          key: environments-${{ runner.os }}-${{ matrix.target }}
      - uses: actions/cache/restore@v4
        with:
          path: .cache/corpus
          key: corpus-${{ matrix.target }}-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: corpus-${{ matrix.target }}-
      - name: Fuzz
        env:
          TARGET: ${{ matrix.target }}
        run: >-
          fuzzspec run --target "$TARGET" --seed "$FUZZ_SEED" --max-time "$FUZZ_SECONDS"
          --known reports/known.toml --corpus .cache/corpus --out reports/latest
      - name: Summarise
        if: always()
        run: cat reports/latest/summary.md >> "$GITHUB_STEP_SUMMARY"
      # A red night is the one that adds to the corpus, so it is saved whatever the result.
      - uses: actions/cache/save@v4
        if: always()
        with:
          path: .cache/corpus
          key: corpus-${{ matrix.target }}-${{ github.run_id }}-${{ github.run_attempt }}
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: report-${{ github.job }}-${{ strategy.job-index }}
          path: reports/latest

  # Opt in by setting the repository variable FUZZSPEC_GPU_RUNNER to the label of a GPU runner.
  gpu:
    if: vars.FUZZSPEC_GPU_RUNNER != ''
    runs-on: ${{ vars.FUZZSPEC_GPU_RUNNER }}
    timeout-minutes: 90
    strategy:
      fail-fast: false
      max-parallel: 1
      matrix:
        target:
          - torch:gpu@2.16.0
          - torch:compile:gpu@2.16.0
          - pytensor:jax:gpu@3.4.1
          - mxnet:gpu@1.9.1
          - jax:gpu@0.12.1
    steps: *steps
