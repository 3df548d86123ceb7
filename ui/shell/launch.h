/* What the command line asks of the window. */
#pragma once

#include "job/job.h"

typedef struct {
  JobSpec *spec;
  GStrv traces;     /* or NULL; they stand in place of the spec's files */
  GStrv opened;     /* or NULL; a file manager's files, of any kind and number */
  gboolean is_bare; /* there is no file and no option */
  gboolean runs, is_demo, prints_version;
} StartupRequest;

/* The first of `arguments` is the program's name. */
gboolean launch_parse(StartupRequest *launch, const char *const *arguments, GError **error);
/* The same for arguments as a shell would split them, without the program's name. */
gboolean launch_parse_line(StartupRequest *launch, const char *line, GError **error);
void launch_clear(StartupRequest *launch);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(StartupRequest, launch_clear)
