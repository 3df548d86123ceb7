#include "page/option-purpose.h"

#include "model/option-words.h"

/* An option that is not listed gets its line of --help. */
static const Choice purposes[] = {
    {"device", "Where the search runs"},
    {"chunk", "How much is sent at a time"},
    {"buffers", "Chunks in flight; one means no overlap"},
    {"kernel", "The code that scans"},
    {"device-memory", "The most to hold on a device"},
    {"host-memory", "The most to hold on the host"},
    {"update-rows", "The numbers of rows to replace"},
    {"update-records", "The records that replace them"},
    {"repeat", "Passes in one run"},
    {"metric", "How records are compared"},
    {"k", "Matches for each probe"},
    {"threshold", "The worst score to keep; squared for l2"},
    {"self", "Find the gallery’s own duplicates"},
    {"limit", "Search only this many records"},
    {"truth", "Known answers, for recall and errors"},
    {"clusters", "With Self: join the duplicates into sets"},
    {"record-groups", "Which records are one subject"},
    {"probe-groups", "Which probes are one subject"},
    {"group-score", "How a group is scored"},
    {"ratio", "Keep a best match under this times the second’s distance"},
    {"mutual", "Keep pairs that are each other’s best"},
    {"only", "Search only these: their numbers, or a flag for each"},
    {"except", "Search all but these"},
    {"record-masks", "The bits of each record that count"},
    {"probe-masks", "The bits of each probe that count"},
    {"shifts", "Steps to rotate a probe, either way"},
    {"shift-bits", "The bits of one step"},
    {"row-bits", "The bits of each row that rotates"},
    {"separator", "Between cells: tab, space, comma or a mark"},
    {"column", "The hashes’ or lists’ column, or their key"},
    {"id-column", "The ids’ column: name, number or none"},
    {"output", "Matches, as .tsv, .csv, .json, .ivecs, .ibin or .npy"},
    {"scores", "Scores, as a .npy"},
    {"trace", "The timeline, as JSON"},
};

char *option_dup_purpose(const Option *option) {
  static const Choices table = CHOICES("option", purposes);
  const char *name = option->choice.name;
  /* Where an option has a form for the probes, the two have one purpose. */
  const Option *general =
      g_str_has_prefix(name, "probe-") ? choices_find(&option_choices, name + strlen("probe-"), NULL) : NULL;
  const Choice *own = general ? &general->choice : &option->choice, *listed = choices_find(&table, own->name, NULL);
  return message_dup_for_window(listed ? listed->summary : own->summary);
}
