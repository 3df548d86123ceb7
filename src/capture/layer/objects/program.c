#include "capture/layer/objects/program.h"

#include "layer/table.h"

#include <stdlib.h>

typedef struct {
  HandleKey key;
  guint references;
  ProgramFacts facts;
} TracedProgram;

static HandleTable programs;

void programs_forget(void) {
  programs = (HandleTable){0};
}

void program_add(cl_program handle, ProgramFacts facts) {
  TracedProgram *program = malloc(sizeof *program);
  if (!program)
    return;
  *program = (TracedProgram){.key = key_of(handle, 1), .references = 1, .facts = facts};
  layer_lock();
  /* The callback of a link may have released a program before it was added. */
  TracedProgram *stale = table_find(&programs, handle);
  if (stale)
    *stale = *program;
  if (stale || !table_add(&programs, &program->key))
    free(program);
  layer_unlock();
}

ProgramFacts program_get_facts(cl_program handle) {
  layer_lock();
  const TracedProgram *program = table_find(&programs, handle);
  ProgramFacts facts = program ? program->facts : (ProgramFacts){0};
  layer_unlock();
  return facts;
}

void program_set_facts(cl_program handle, ProgramFacts facts) {
  layer_lock();
  TracedProgram *program = table_find(&programs, handle);
  if (program)
    program->facts = facts;
  layer_unlock();
}

void program_count_reference(cl_program handle, int change) {
  layer_lock();
  TracedProgram *program = table_find(&programs, handle);
  if (program)
    program->references += change;
  if (program && program->references == 0) {
    table_remove(&programs, &program->key);
    free(program);
  }
  layer_unlock();
}
