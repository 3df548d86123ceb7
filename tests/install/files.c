/* What is installed beside the programs keeps up with them. tools/check-install tries a real installation. */
#include "harness.h"

#define DESKTOP "data/desktop/local.riffle.Workbench"

/* Shell functions over every program that was built. A "line" is a program with its command, if it takes one. Open MPI
 * leaks even under --help. */
#define PRELUDE                                                                                                        \
  "export LC_ALL=C; PATH=$RIFFLE_BUILD/ui:$PATH; . \"$RIFFLE_SOURCE/data/riffle.bash\";"                               \
  "riffle-mpi() { ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 command riffle-mpi \"$@\"; };"                             \
  "lines() { for p in $RIFFLE_PROGRAMS; do echo $p; [[ $p == *-workbench ]] ||"                                        \
  "  $p --help | awk -v p=$p '/^  [a-z]/ { print p, $1 }'; done; };"                                                   \
  "flags() { grep -oE -- '(^|[ [{])--?[a-z][a-z-]*' | tr -d ' [{' | sort -u; };"                                       \
  "offered() { $1 --help </dev/null | grep -E '^  -' | sed 's/^  //; s/  .*//' | flags; };"                            \
  "page() { sed 's/\\\\f[BIR]//g; s/\\\\-/-/g' \"$RIFFLE_BUILD/data/$1.1\"; };"                                        \
  "tab() { COMP_WORDS=(\"$@\"); COMP_CWORD=$(($# - 1)); COMPREPLY=(); _riffle $1 \"${@: -1}\" \"${@: -2:1}\";"         \
  "  printf '%%s\\n' \"${COMPREPLY[@]}\"; } </dev/null;"

/* The script prints what is amiss. */
static void assert_silent(const char *script) {
  g_autoptr(Outcome) outcome = harness_shell(PRELUDE "%s", script);
  g_assert_cmpstr(outcome->out, ==, "");
  assert_outcome(outcome, 0, "");
}

/* The other pages leave the options of `match` to riffle(1). */
static void test_man_pages_have_every_flag(void) {
  assert_silent("offered 'riffle match' | grep -qx -- --transfer || echo no flags were found;"
                "section() { page riffle | awk -v name=\"$1\" '/^\\.S[HS] / { on = /^\\.SH OPTIONS/ ||"
                "  $0 == \".SS \" name || /Reading options/ && name ~ /match|info/ } on'; };"
                "lines | while read -r program command; do"
                "  { [[ $program == riffle ]] && section \"riffle $command\" ||"
                "    { page $program; section 'riffle match'; }; } | flags >documented;"
                "  offered \"$program $command\" | comm -23 - documented | sed \"s/^/$program $command lacks /\";"
                "done");
}

static void test_man_pages_have_no_other_flag(void) {
  assert_silent("{ lines | while read -r line; do offered \"$line\"; done; echo --version; } | sort -u >real;"
                "for p in $RIFFLE_PROGRAMS; do page $p; done | grep -v mpirun | flags | comm -23 - real");
}

static void test_the_man_page_has_every_choice(void) {
  assert_silent(
      "page riffle | tr -s ' ,.;' '\\n' | sort -u >words;"
      "{ tab riffle ''; tab riffle bench ''; for option in metric transfer readback update kernel format type;"
      "  do tab riffle match --$option '' | grep . || echo no $option; done; } | sort -u | comm -23 - words");
}

static void test_every_flag_is_completed(void) {
  assert_silent("lines | while read -r line; do"
                "  offered \"$line\" | comm -23 - <(tab $line - | sort) | sed \"s/^/$line lacks /\"; done");
}

static void test_words_are_completed(void) {
  static const char *const cases[][2] = {
      {"riffle d", "diagnose\ndevices\n"},
      {"riffle --v", "--version\n"},
      {"riffle bench --quick m", "memory\nmatch\n"},
      {"riffle match --transfer p", "pageable\npinned\npersistent\n"},
      {"riffle match --metric = t", "tanimoto\n"},
      {"riffle match --self h", "\n"},
      {"riffle bench --device m", "\n"},
      {"riffle trace -o trace.json -- program --", "\n"},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(Outcome) outcome = harness_shell(PRELUDE "tab %s", cases[i][0]);
    g_assert_cmpstr(outcome->out, ==, cases[i][1]);
  }
}

static gboolean can_validate(const char *tool) {
  g_autofree char *path = g_find_program_in_path(tool);
  if (!path || !g_getenv("RIFFLE_WORKBENCH"))
    g_test_skip_printf("needs the window and %s", tool);
  return !g_test_failed();
}

static void test_the_desktop_file_is_valid(void) {
  if (can_validate("desktop-file-validate"))
    assert_silent("desktop-file-validate \"$RIFFLE_BUILD/" DESKTOP ".desktop\"");
}

/* Riffle has no licence and no home page to name. */
static void test_the_metainfo_is_valid(void) {
  if (can_validate("appstreamcli"))
    assert_silent("appstreamcli validate --no-net \"$RIFFLE_SOURCE/" DESKTOP ".metainfo.xml\" >said;"
                  "grep -q Validation said || cat said;"
                  "! grep -E '^[EW]:' said | grep -vE 'metadata-license-missing|url-homepage-missing'");
}

static void test_the_packages_have_this_version(void) {
  assert_silent("head -n 1 \"$RIFFLE_SOURCE/debian/changelog\" | grep -qF 'riffle (" RIFFLE_VERSION ")'");
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  g_test_add_func("/install/man-pages-have-every-flag", test_man_pages_have_every_flag);
  g_test_add_func("/install/man-pages-have-no-other-flag", test_man_pages_have_no_other_flag);
  g_test_add_func("/install/the-man-page-has-every-choice", test_the_man_page_has_every_choice);
  g_test_add_func("/install/every-flag-is-completed", test_every_flag_is_completed);
  g_test_add_func("/install/words-are-completed", test_words_are_completed);
  g_test_add_func("/install/the-desktop-file-is-valid", test_the_desktop_file_is_valid);
  g_test_add_func("/install/the-metainfo-is-valid", test_the_metainfo_is_valid);
  g_test_add_func("/install/the-packages-have-this-version", test_the_packages_have_this_version);
  return harness_run();
}
