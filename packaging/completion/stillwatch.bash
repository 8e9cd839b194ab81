# Completion for stillwatch in bash. The program itself says what may come next; where it has nothing, files do.
_stillwatch() {
  local word words=()
  # Bash makes three words of --option=value.
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do [[ $word == = ]] || words+=("$word"); done
  mapfile -t COMPREPLY < <("${1/#\~/$HOME}" __complete "${words[@]}" "$2" 2>/dev/null | cut -f1)
}
complete -o default -F _stillwatch stillwatch
