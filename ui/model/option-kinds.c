#include "model/option-kinds.h"

#include "gallery/sets/groups.h"

gboolean option_gives_groups(const Option *option) {
  return g_str_has_suffix(option->choice.name, "-groups");
}

gboolean option_names_file(const Option *option, const char *text) {
  return text && (option->kind == VALUE_PATH || (option_gives_groups(option) && groups_source_is_path(text)));
}
