#compdef stillwatch
# Completion for stillwatch in zsh. The program itself says what may come next; where it has nothing, files do.
_stillwatch() {
  local -a found
  found=(${(f)"$(${(Q)~words[1]} __complete "${(@Q)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null)"})
  if (($#found)); then
    found=("${(@)${(@)found%$'\t'}/$'\t'/:}")
    _describe stillwatch found
  else
    compset -P '--*='
    _files
  fi
}
if [[ $zsh_eval_context[-1] == loadautofunc ]]; then _stillwatch; else compdef _stillwatch stillwatch; fi
