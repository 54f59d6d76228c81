# Replays the recorded model calls on each pull request, and shows the reviewer what changed. It needs no model's key.
name: feedback-lab

on: pull_request

permissions:
  contents: read
  pull-requests: write

jobs:
  gate:
    runs-on: ubuntu-latest
    defaults:
      run:
        working-directory: __FOLDER__
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # The base branch holds the baseline to compare with.
          persist-credentials: false

      - uses: actions/setup-python@v6
        with:
          python-version: __PYTHON__

      - name: Install
        # Add whatever your own checks, critics and agents import.
        env:
          FEEDBACK_LAB: __REQUIREMENT__
        run: python -m pip install --quiet pytest "$FEEDBACK_LAB"

      - name: Replay and compare
        run: >-
          python -m pytest test_feedback*.py
          --feedback-base "origin/$GITHUB_BASE_REF"
          --feedback-markdown "$RUNNER_TEMP/review.md"

      - name: Write the job summary
        if: ${{ !cancelled() }}
        run: if [ -s "$RUNNER_TEMP/review.md" ]; then cat "$RUNNER_TEMP/review.md" >> "$GITHUB_STEP_SUMMARY"; fi

      - name: Comment on the pull request
        # A pull request from a fork may not comment. Its job summary has the same text.
        if: ${{ !cancelled() && github.event.pull_request.head.repo.full_name == github.repository }}
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.number }}
        run: |
          [ -s "$RUNNER_TEMP/review.md" ] || exit 0
          issues="repos/$GITHUB_REPOSITORY/issues"
          ours='.[] | select(.user.type == "Bot" and (.body | startswith("### feedback-lab"))) | .id'
          earlier=$(gh api "$issues/$NUMBER/comments" --paginate --jq "$ours" | tail -n 1)
          if [ -n "$earlier" ]; then
            gh api --silent --method PATCH "$issues/comments/$earlier" --field "body=@$RUNNER_TEMP/review.md"
          else
            gh api --silent --method POST "$issues/$NUMBER/comments" --field "body=@$RUNNER_TEMP/review.md"
          fi
