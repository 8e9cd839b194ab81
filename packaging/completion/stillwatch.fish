# Completion for stillwatch in fish. The program itself says what may come next; where it has nothing, files do.
function __stillwatch_has_words
    set -l words (commandline -opc)
    set -l typed (commandline -ct)
    set -l program (string replace -r '^~' $HOME -- $words[1])
    set -g __stillwatch_words ($program __complete $words[2..] "$typed" 2>/dev/null)
    set -q __stillwatch_words[1]
end
complete -c stillwatch -n __stillwatch_has_words -f -a '$__stillwatch_words'
