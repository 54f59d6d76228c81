#!/bin/sh
# Stands first on PATH under the name of each tool, and starts the real one so that it reports on each test.
name=${0##*/} shims=${0%/*}
FEEDBACK_LAB_HOOKS=${shims%/*}
results=$FEEDBACK_LAB_HOOKS/_feedback_lab/results
. "$FEEDBACK_LAB_HOOKS/_feedback_lab/start.sh"
if ! real=$(PATH=${PATH##*"$shims":}; command -v "$name"); then
  echo "sh: $name: not found" >&2
  exit 127
fi
[ -n "$FEEDBACK_LAB_REPORT" ] || exec "$real" "$@"

if [ "$name" = node ]; then
  tests="" reporter="" destination="" takes_value=""
  for word; do
    case $word in
      --test) tests=asked ;;
      --test-reporter-destination*) destination=1 ;;
      --test-reporter*) reporter=1 ;;
      -*) ;;
      *)
        [ -f "$word" ] && grep -qE "(from|require\() *['\"]node:test['\"]" "$word" && tests=${tests:-imported}
        [ -n "$takes_value" ] || break
        ;;
    esac
    case $word in --test | *=*) takes_value="" ;; -*) takes_value=1 ;; *) takes_value="" ;; esac
  done
  case $NODE_OPTIONS in *--test-reporter*) tests="" ;; esac
  if [ -n "$tests" ]; then
    version=$("$real" -v) version=${version#v} version=${version%%.*}
    if [ "$version" -ge 20 ]; then
      [ "$version" -ge 23 ] && usual=spec || usual=tap
      [ -n "$reporter" ] || set -- --test-reporter=$usual "$@"
      [ -n "$destination" ] || set -- --test-reporter-destination=stdout "$@"
      file=$results/$(printf %04d $(($(ls "$results" | wc -l))))-$$.node
      # A script that only imports node:test may never run a test.
      [ "$tests" = imported ] || : > "$file"
      set -- --test-reporter=tap --test-reporter-destination="$file" "$@"
      unset FEEDBACK_LAB_REPORT
    fi
  fi
elif [ "$name" = cargo ]; then
  case " $* " in
    *" --no-run "* | *" --list "*) ;;
    *" test "* | *" t "*)
      : > "$results/$$.cargo"
      unset FEEDBACK_LAB_REPORT
      # A quiet run names no test that passes, and tests that print side by side garble the lines that do.
      for word; do
        shift
        case $word in
          -q | --quiet | --format=terse) ;;
          --nocapture | --no-capture) export RUST_TEST_THREADS=1; set -- "$@" "$word" ;;
          *) set -- "$@" "$word" ;;
        esac
      done
      ;;
  esac
fi
exec "$real" "$@"
