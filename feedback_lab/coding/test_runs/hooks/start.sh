# Read before a command's line, and again by `tool.sh`, since a script may have set these variables afresh.
case ":$PYTHONPATH:" in
  *":$FEEDBACK_LAB_HOOKS:"*) ;;
  *) export PYTHONPATH="$FEEDBACK_LAB_HOOKS${PYTHONPATH:+:$PYTHONPATH}" ;;
esac
case "$NODE_OPTIONS" in
  *preload.cjs*) ;;
  *) export NODE_OPTIONS="--require \"$FEEDBACK_LAB_HOOKS/_feedback_lab/preload.cjs\"${NODE_OPTIONS:+ $NODE_OPTIONS}" ;;
esac
