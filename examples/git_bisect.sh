#!/usr/bin/env bash
# git bisect run bash git_bisect.sh BUILD_COMMAND FINDING [FLAGS OF fuzzspec replay]
# With FIND=fix, a commit on which the case passes counts as the new state.
SKIP=125

bash -c "$1" || exit $SKIP
fuzzspec replay "${@:2}"
status=$?
((status <= 1)) || exit $SKIP
if [[ $FIND == fix ]]; then
  exit $((1 - status))
fi
exit $status
