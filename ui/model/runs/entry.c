#include "model/runs/entry.h"

#include "model/job-changes.h"
#include "model/option-kinds.h"

#include <math.h>

G_DEFINE_FINAL_TYPE(RunEntry, run_entry, G_TYPE_OBJECT)

static void run_entry_init(RunEntry *self) {}

static void finalize(GObject *object) {
  RunEntry *self = RIFFLE_RUN_ENTRY(object);
  char *texts[] = {self->id,
                   self->problem,
                   self->name,
                   self->title,
                   self->devices,
                   self->verdict,
                   self->program.command,
                   self->program.folder,
                   self->program.environment};
  for (gsize i = 0; i < G_N_ELEMENTS(texts); i++)
    g_free(texts[i]);
  g_clear_pointer(&self->spec, job_spec_free);
  G_OBJECT_CLASS(run_entry_parent_class)->finalize(object);
}

static void run_entry_class_init(RunEntryClass *class) {
  G_OBJECT_CLASS(class)->finalize = finalize;
}

/* JSON holds only UTF-8, and a file's name may be any bytes, so names and what may hold them are percent-encoded. */
static json_object *new_bytes(const char *bytes) {
  g_autofree char *encoded = g_uri_escape_string(bytes, G_URI_RESERVED_CHARS_ALLOWED_IN_PATH " \"", TRUE);
  return json_new_text(encoded);
}

static json_object *new_path(const char *path) {
  g_autofree char *folder = g_get_current_dir();
  gboolean stays = g_path_is_absolute(path) || g_str_equal(path, "-");
  g_autofree char *absolute = stays ? g_strdup(path) : g_build_filename(folder, path, NULL);
  return new_bytes(absolute);
}

json_object *run_document_new(guint number, const char *title, LinkRate link) {
  json_object *document = json_new_document(RUN_ENTRY_FORMAT);
  json_set_count(document, "number", number);
  json_set_integer(document, "made", g_get_real_time() / G_USEC_PER_SEC);
  json_set_text(document, "title", title);
  json_set_number(document, "link_upload", link.upload);
  json_set_number(document, "link_download", link.download);
  return document;
}

/* Output files are left out, so that running a restored job overwrites nothing. */
void run_document_set_job(json_object *document, const JobSpec *spec) {
  json_object *job = json_add_object(document, "job"), *gallery = json_add_array(job, "gallery");
  for (GStrv path = spec->galleries; *path; path++)
    json_object_array_add(gallery, new_path(*path));
  if (spec->probes)
    json_set(job, "probes", new_path(spec->probes[0]));
  json_object *more_probes = spec->probes && spec->probes[1] ? json_add_array(job, "more_probes") : NULL;
  for (gsize i = 1; more_probes && spec->probes[i]; i++)
    json_object_array_add(more_probes, new_path(spec->probes[i]));
  json_object *options = json_add_object(job, "options");
  for (gsize i = 0; i < option_choices.count; i++) {
    const Option *option = choices_get(&option_choices, i);
    const char *text = options_get_text(spec->options, option->choice.name);
    if (text && option->group != OPTIONS_OUTPUT)
      json_set(options, option->choice.name, option_names_file(option, text) ? new_path(text) : new_bytes(text));
  }
}

void run_document_set_program(json_object *document, const RecordedProgram *program) {
  json_object *object = json_add_object(document, "program");
  json_set(object, "command", new_bytes(program->command));
  json_set(object, "folder", new_bytes(program->folder));
  json_set(object, "environment", new_bytes(program->environment));
  json_set_boolean(object, "hashes_contents", program->hashes_contents);
}

void run_document_set_outcome(json_object *document, const char *devices, const char *verdict, gboolean is_partial) {
  json_set_text(document, "devices", devices);
  json_set_text(document, "verdict", verdict);
  json_set_boolean(document, "partial", is_partial);
}

void run_document_set_timing(json_object *document, const Timing *timing) {
  json_object *time = json_add_object(document, "time");
  json_set_count(time, "count", timing->count);
  json_set_number(time, "low", timing->low);
  json_set_number(time, "high", timing->high);
  json_object *samples = json_add_array(time, "samples"), *shares = json_add_object(time, "shares");
  for (guint i = 0; i < timing->sample_count; i++)
    json_object_array_add(samples, json_new_number(timing->samples[i]));
  for (TimingPart part = 0; part < TIMING_PART_COUNT; part++)
    json_set_number(shares, timing_part_name(part), timing->shares[part]);
}

void run_document_set_name(json_object *document, const char *name) {
  json_set_text_or_null(document, "name", name);
}

void run_document_set_baseline(json_object *document, gint64 since) {
  json_set_integer(document, "baseline_since", since);
}

/* NULL where the member is missing or of another type. */
static json_object *member_of(json_object *object, const char *key, json_type type) {
  json_object *member = json_object_object_get(object, key);
  return json_object_is_type(member, type) ? member : NULL;
}

static char *dup_text(json_object *object, const char *key) {
  json_object *text = member_of(object, key, json_type_string);
  return g_utf8_make_valid(text ? json_object_get_string(text) : "", -1);
}

static char *dup_bytes(json_object *text) {
  char *bytes =
      json_object_is_type(text, json_type_string) ? g_uri_unescape_string(json_object_get_string(text), NULL) : NULL;
  return bytes ? bytes : g_strdup("");
}

/* What is missing, negative or not finite reads as 0. */
static double amount_of(json_object *number) {
  double amount = json_object_get_double(number);
  return isfinite(amount) && amount > 0 ? amount : 0;
}

static double amount_at(json_object *object, const char *key) {
  return amount_of(json_object_object_get(object, key));
}

static Timing read_timing(json_object *time) {
  json_object *list = member_of(time, "samples", json_type_array);
  guint count = list ? MIN(json_object_array_length(list), TIMING_MAX_SAMPLES) : 0;
  double samples[TIMING_MAX_SAMPLES] = {0};
  for (guint i = 0; i < count; i++)
    samples[i] = amount_of(json_object_array_get_idx(list, i));
  Timing timing = timing_of(samples, count);
  if (count == 0)
    return timing;
  timing.count = (guint)CLAMP(amount_at(time, "count"), count, G_MAXUINT);
  timing.low = amount_at(time, "low");
  timing.high = amount_at(time, "high");
  for (TimingPart part = 0; part < TIMING_PART_COUNT; part++)
    timing.shares[part] = amount_at(json_object_object_get(time, "shares"), timing_part_name(part));
  return timing;
}

static JobSpec *read_job(json_object *job) {
  json_object *gallery = member_of(job, "gallery", json_type_array);
  json_object *options = member_of(job, "options", json_type_object);
  if (!gallery || json_object_array_length(gallery) == 0 || !options)
    return NULL;
  g_autoptr(JobSpec) spec = job_spec_new();
  spec->galleries = g_new0(char *, json_object_array_length(gallery) + 1);
  for (gsize i = 0; i < json_object_array_length(gallery); i++)
    spec->galleries[i] = dup_bytes(json_object_array_get_idx(gallery, i));
  json_object *probes = member_of(job, "probes", json_type_string);
  json_object *more_probes = member_of(job, "more_probes", json_type_array);
  gsize more_count = more_probes ? json_object_array_length(more_probes) : 0;
  spec->probes = probes ? g_new0(char *, more_count + 2) : NULL;
  for (gsize i = 0; probes && i <= more_count; i++)
    spec->probes[i] = dup_bytes(i == 0 ? probes : json_object_array_get_idx(more_probes, i - 1));
  json_object_object_foreach(options, name, value) {
    g_autofree char *text = dup_bytes(value);
    const Option *option = choices_find(&option_choices, name, NULL);
    if (!option || option->group == OPTIONS_OUTPUT || !riffle_options_set(spec->options, name, text, NULL))
      return NULL;
  }
  return g_steal_pointer(&spec);
}

static RecordedProgram read_program(json_object *program) {
  return (RecordedProgram){.command = dup_bytes(json_object_object_get(program, "command")),
                           .folder = dup_bytes(json_object_object_get(program, "folder")),
                           .environment = dup_bytes(json_object_object_get(program, "environment")),
                           .hashes_contents =
                               json_object_get_boolean(json_object_object_get(program, "hashes_contents"))};
}

RunEntry *run_entry_new_unreadable(const char *id, const char *problem) {
  RunEntry *self = g_object_new(run_entry_get_type(), NULL);
  self->id = g_strdup(id);
  self->state = ENTRY_UNREADABLE;
  self->problem = g_utf8_make_valid(problem, -1);
  return self;
}

RunEntry *run_entry_new(const char *id, json_object *document) {
  int format = json_object_get_int(member_of(document, "format", json_type_int));
  json_object *job = member_of(document, "job", json_type_object);
  json_object *program = member_of(document, "program", json_type_object);
  if (format > RUN_ENTRY_FORMAT)
    return run_entry_new_unreadable(id, "A later Riffle kept it; upgrade to open it");
  if (format < 1 || (!job && !program))
    return run_entry_new_unreadable(id, "Its file is damaged");

  RunEntry *self = g_object_new(run_entry_get_type(), NULL);
  self->id = g_strdup(id);
  self->number = (guint)MIN(amount_at(document, "number"), G_MAXINT);
  self->name = member_of(document, "name", json_type_string) ? dup_text(document, "name") : NULL;
  self->baseline_since = json_object_get_int64(json_object_object_get(document, "baseline_since"));
  self->made = json_object_get_int64(json_object_object_get(document, "made"));
  self->title = dup_text(document, "title");
  self->devices = dup_text(document, "devices");
  self->verdict = dup_text(document, "verdict");
  self->is_partial = json_object_get_boolean(json_object_object_get(document, "partial"));
  self->timing = read_timing(json_object_object_get(document, "time"));
  self->link =
      (LinkRate){.upload = amount_at(document, "link_upload"), .download = amount_at(document, "link_download")};
  if (program)
    self->program = read_program(program);
  else
    self->spec = read_job(job);
  return self;
}

/* An entry that cannot be read may well have a name. */
gboolean run_entry_is_protected(const RunEntry *self) {
  return self->name || self->baseline_since != 0 || self->state == ENTRY_UNREADABLE;
}

gboolean run_entries_compare(const RunEntry *self, const RunEntry *other) {
  if (self->is_partial || other->is_partial || self->timing.count == 0 || other->timing.count == 0)
    return FALSE;
  if (self->spec && other->spec)
    return jobs_do_same_work(self->spec, other->spec);
  return self->program.command && g_strcmp0(self->program.command, other->program.command) == 0 &&
         g_str_equal(self->program.folder, other->program.folder);
}

char *run_entry_dup_heading(const RunEntry *self) {
  if (self->state == ENTRY_UNREADABLE)
    return g_strdup("Unreadable Run");
  if (self->name)
    return g_strdup(self->name);
  return g_strdup_printf("%s %u", self->program.command ? "Recording" : "Run", self->number);
}
