/* How the user wants another program to be run. It never changes, so any thread may read it. */
#pragma once

#include <glib.h>

typedef enum {
  FIELD_COMMAND,
  FIELD_FOLDER,
  FIELD_ENVIRONMENT,
  FIELD_COUNT
} Field;

typedef struct {
  char *typed[FIELD_COUNT];
  GStrv arguments;
  GStrv variables; /* NAME=VALUE, on top of our own environment */
  char *folder;    /* or NULL */
} Invocation;

/* Takes the texts as a user typed them: words as a shell splits them, with nothing expanded but a leading ~/. */
Invocation *invocation_new(const char *command, const char *folder, const char *variables, GError **error);
Invocation *invocation_ref(Invocation *invocation);
void invocation_unref(Invocation *invocation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Invocation, invocation_unref)

GStrv invocation_dup_environment(const Invocation *invocation);
/* A line for a shell that runs the program under `riffle_command`, such as "riffle cure". */
char *invocation_dup_line(const Invocation *invocation, const char *riffle_command);
