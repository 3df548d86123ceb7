/* Control characters in names, ids and traces are shown, and never reach a terminal. */
#include "shell-case.h"

/* Clears the screen in two ways, and rings the bell. */
#define NASTY "N=$'a\\033[2J\\302\\2332J\\007z'; "
#define SHOWN "'a\\u001b[2J\\u009b2J\\u0007z'"
#define IS_SHOWN(file) "grep -qF " SHOWN " " file "; ! LC_ALL=C grep -q $'\\[2J\\302\\|\\007' " file
#define WITH_IDS NASTY "for i in {1..20}; do echo \"$N\"; done >ids; "
#define ON_TERMINAL(line) "script -qec '" line "' /dev/null </dev/null >screen"

static const ShellCase shell_cases[] = {
    {"error", NASTY "riffle match \"$N\" --self", 2, "", IS_SHOWN("errors")},
    {"unknown-option", NASTY "riffle devices \"--$N\"", 2, "", IS_SHOWN("errors")},
    {"info", NASTY "cp probes.npy \"$N.npy\"; riffle info \"$N.npy\" | cat >said", 0, "", IS_SHOWN("said")},
    {"diagnosis",
     MATCH "-q --trace trace.json; name=" SHOWN "; sed -i '/riffle_device/s/\"args\":.*\"name\":\"/&@@/' trace.json; "
           "text=$(<trace.json); echo \"${text//@@/\"$name\"}\" >trace.json; riffle diagnose trace.json >said",
     0, "", "grep -qF 'u009b2J' said; ! LC_ALL=C grep -q $'\\033\\|\\302\\233' said"},
    {"ids-on-a-terminal", WITH_IDS ON_TERMINAL(SEARCH "-q --probe-ids ids"), 0, "", IS_SHOWN("screen")},
    {"ids-on-a-named-terminal", WITH_IDS ON_TERMINAL(SEARCH "-q --probe-ids ids -o /dev/tty >/dev/null"), 0, "",
     IS_SHOWN("screen")},
    {"ids-in-a-pipe-stay-as-they-are", WITH_IDS SEARCH "-k 1 --probe-ids ids | tail -n +2 | cut -f 5 >piped", 0, "",
     "cmp piped ids"},
    {"suggested-command", NASTY "riffle generate \"$N.npy\" --records 3 >said; eval \"$(<said)\" >found", 0, "",
     "test $(wc -l <found) = 7; ! LC_ALL=C grep -q '[^ -~]' said"},
};

int main(int argc, char **argv) {
  shell_cases_init(&argc, &argv);
  shell_cases_add("terminal", shell_cases, G_N_ELEMENTS(shell_cases));
  return harness_run();
}
