import { shellLine } from "../base/text.ts";
import type { Manual } from "./manual.ts";

export const SHELLS = ["bash", "zsh", "fish"] as const;

/**
 * The scripts contain no command names. For each completion they run `APP completion __complete -- WORDS…`, which
 * prints one candidate per line, with a tab before its description. If it prints none, they complete file names.
 */
export const COMPLETE = "__complete";

type Script = (program: string, name: string, ask: string) => string;

const SCRIPTS: Record<(typeof SHELLS)[number], Script> = {
  bash: (program, name, ask) => `${name}() {
  # Bash splits words at = and :, and replaces only the last piece.
  local words=() piece last= head= line joins=
  for piece in "\${COMP_WORDS[@]:1:COMP_CWORD}"; do
    if [[ \${#words[@]} -gt 0 && ($piece == [=:] || -n $joins) ]]; then
      head=$last last=$last$piece
      words[\${#words[@]}-1]=\${last//\\\\/}
    else
      head= last=$piece
      words+=("\${last//\\\\/}")
    fi
    if [[ $piece == [=:] ]]; then joins=1 head=$last; else joins=; fi
  done
  COMPREPLY=()
  while IFS= read -r line; do
    line=\${line%%$'\\t'*}
    printf -v line %q "\${line#"$head"}"
    COMPREPLY+=("$line")
  done < <(${ask} "\${words[@]}" 2>/dev/null)
}
complete -o default -F ${name} ${program}`,

  zsh: (program, name, ask) => `#compdef ${program}
${name}() {
  local line word
  local -a found
  for line in \${(f)"$(${ask} "\${(@Q)words[2,CURRENT-1]}" "\${(Q)PREFIX}" 2>/dev/null)"}; do
    word=\${\${\${line%%$'\\t'*}//\\\\/\\\\\\\\}//:/\\\\:}
    if [[ $line == *$'\\t'* ]]; then found+=("$word:\${line#*$'\\t'}"); else found+=("$word"); fi
  done
  if (( $#found )); then _describe ${program} found; else compset -P '--*='; _files; fi
}
if [[ $zsh_eval_context[-1] == loadautofunc ]]; then ${name} "$@"; else compdef ${name} ${program}; fi`,

  fish: (program, name, ask) => `function ${name}
    set -l words (commandline -opc)
    set -e words[1]
    set -l current (commandline -ct)
    set -l found (${ask} $words (string unescape -- "$current"; or echo) 2>/dev/null)
    if set -q found[1]
        printf '%s\\n' $found
    else
        __fish_complete_path "$current"
    end
end
complete -c ${program} -e
complete -c ${program} -f -a '(${name})'`,
};

export function completionScript(shell: (typeof SHELLS)[number], { name, bin }: Pick<Manual, "name" | "bin">): string {
  // A completion is registered for one word. For `reins NAME` that is `reins`, which passes the request to the app.
  const ownWord = bin.includes(" ") ? name : bin;
  const word = bin === `reins ${name}` ? "reins" : ownWord;
  const program = shellLine([word]);
  const ask = `command ${program} completion ${COMPLETE} --`;
  return SCRIPTS[shell](program, `_${word.replace(/\W/g, "_")}_completion`, ask);
}
